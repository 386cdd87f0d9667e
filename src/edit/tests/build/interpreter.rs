//! Runs scalar integer DXIL on one byte address buffer, to check what lowered code computes.

use std::collections::HashMap;

use dxil_ir::{BinOp, CastOp, Inst, Predicate, Value};
use dxil_ops::{Call, Op};
use dxil_shader::Shader;

pub(crate) fn run(shader: &[u8], buffer: &mut [u32]) {
    let shader = Shader::open(shader).unwrap();
    let module = shader.module();
    let mut block =
        module.entry_block(shader.metadata().entry_points[0].function.unwrap()).unwrap();
    let (mut values, mut memory) = (HashMap::<Value, u64>::new(), HashMap::new());
    let mut previous = block;
    loop {
        let before = values.clone();
        for inst in module.insts(block) {
            let known = |all: &HashMap<Value, u64>, value: Value| {
                let global = value.as_global().map(|id| (id.index() as u64) << 16);
                module.as_int(value).or(global).unwrap_or_else(|| all[&value])
            };
            let get = |value| known(&values, value);
            let result = match module.inst(inst) {
                Inst::Binary { op, lhs, rhs, .. } => match (op, get(lhs), get(rhs)) {
                    (BinOp::Add, a, b) => a.wrapping_add(b),
                    (BinOp::Mul, a, b) => a.wrapping_mul(b),
                    (BinOp::And, a, b) => a & b,
                    (BinOp::Or, a, b) => a | b,
                    (BinOp::Shl, a, b) => a << b,
                    (BinOp::LShr, a, b) => a >> b,
                    other => panic!("{other:?}"),
                },
                Inst::Compare { predicate: Predicate::Eq, lhs, rhs, .. } => {
                    (get(lhs) == get(rhs)).into()
                }
                Inst::Compare { predicate: Predicate::Ult, lhs, rhs, .. } => {
                    (get(lhs) < get(rhs)).into()
                }
                Inst::Select { condition, if_true, if_false } => {
                    get(if get(condition) == 1 { if_true } else { if_false })
                }
                Inst::Cast { op: CastOp::ZExt | CastOp::Trunc, value, .. } => get(value),
                Inst::Phi { values, blocks, .. } => known(
                    &before,
                    values[blocks.iter().position(|&from| from == previous).unwrap()],
                ),
                Inst::Alloca { .. } => (1000 + inst.index() as u64) << 16,
                Inst::GetElementPtr { pointer, indices: &[_, index], .. } => {
                    get(pointer) + get(index)
                }
                Inst::Load { pointer, .. } => memory[&get(pointer)],
                Inst::Store { value, pointer, .. } => {
                    memory.insert(get(pointer), get(value)).unwrap_or(0)
                }
                // A load gives its address, and each member is read from there.
                Inst::ExtractValue { aggregate, indices } => {
                    buffer[get(aggregate) as usize / 4 + indices[0] as usize].into()
                }
                Inst::Call { .. } => {
                    let call = Call::new(module, inst).unwrap();
                    let arg = |index: usize| get(call.args()[index]);
                    match call.op() {
                        Op::CREATE_HANDLE
                        | Op::CREATE_HANDLE_FROM_BINDING
                        | Op::ANNOTATE_HANDLE => 0,
                        Op::UMAX => arg(0).max(arg(1)),
                        Op::IMAD => arg(0).wrapping_mul(arg(1)).wrapping_add(arg(2)),
                        Op::BUFFER_LOAD | Op::RAW_BUFFER_LOAD => arg(1),
                        Op::BUFFER_STORE | Op::RAW_BUFFER_STORE => {
                            for lane in (0..4).filter(|lane| arg(7) >> lane & 1 == 1) {
                                buffer[arg(1) as usize / 4 + lane] = arg(3 + lane) as u32;
                            }
                            0
                        }
                        other => panic!("{other}"),
                    }
                }
                Inst::Br { target } => {
                    (previous, block) = (block, target);
                    0
                }
                Inst::CondBr { condition, if_true, if_false } => {
                    (previous, block) =
                        (block, if get(condition) == 1 { if_true } else { if_false });
                    0
                }
                Inst::Ret { .. } => return,
                other => panic!("{other:?}"),
            };
            let bits = module.ty(module.type_of(inst)).bits().unwrap_or(64);
            values.insert(inst.into(), result & u64::MAX >> (64 - bits));
        }
    }
}
