//! Modules made through the API alone.

use dxil_ir::*;

use crate::support::{analyze, listing, round_trip};

type Result<T = ()> = std::result::Result<T, Error>;

fn new_function(
    module: &mut Module,
    name: &str,
    params: &[TypeId],
) -> Result<(FunctionId, BlockId)> {
    let ty = module.function_type(TypeId::VOID, params)?;
    let function = module.add_function(name, ty)?;
    Ok((function, module.append_block(function)?))
}

fn add_symbols(module: &mut Module) -> Result<GlobalId> {
    let table = module.add_type(Type::Array { element: TypeId::I32, len: 3 })?;
    let shared = module.add_global("shared", table, 3)?;
    let comdat = module.add_comdat(Comdat { name: b"group".to_vec(), kind: ComdatKind::Largest });
    let initializer = module.add_constant(table, Constant::Data(&[1, 2, u32::MAX.into()]))?;
    let global = module.global_mut(shared);
    (global.initializer, global.symbol.comdat, global.symbol.section) =
        (Some(initializer), Some(comdat), b"data".to_vec());
    module.add_alias("other name", shared.into())?;

    // The outer struct is reached first, so the inner one holds it by value before it is defined.
    let (outer, inner) = (module.add_struct("outer"), module.add_struct("inner é"));
    let link = module.pointer_type(inner, 6)?;
    module.set_struct_body(outer, &[link, TypeId::HALF], false)?;
    module.set_struct_body(inner, &[outer], true)?;
    let (null, half) = (
        module.add_constant(link, Constant::Null)?,
        module.add_constant(TypeId::HALF, Constant::Float(0x3c00))?,
    );
    let (wide, text) = (
        module.add_type(Type::Int(100))?,
        module.add_type(Type::Array { element: TypeId::I8, len: 3 })?,
    );
    let x87 = module.add_type(Type::X86Fp80)?;
    let indices = [module.i32(0), module.i32(2)];
    let element = module.add_expression(Inst::GetElementPtr {
        in_bounds: true,
        pointer: shared.into(),
        indices: &indices,
    })?;
    let address = module.add_expression(Inst::Cast {
        op: CastOp::PtrToInt,
        value: element,
        to: TypeId::I32,
    })?;
    let test = module.add_expression(Inst::Compare {
        predicate: Predicate::Ult,
        flags: OpFlags::NONE,
        lhs: address,
        rhs: indices[1],
    })?;
    let constants = [
        module.add_constant(outer, Constant::Aggregate(&[null, half]))?,
        module.add_constant(wide, Constant::Wide(&[1 << 63, 5]))?,
        module.add_constant(x87, Constant::Wide(&[1 << 63 | 9, 0x4000]))?,
        module.add_constant(text, Constant::Data(&[104, 105, 0]))?,
        module.add_constant(text, Constant::Data(&[104, 200, 0]))?,
        module.add_constant(text, Constant::Data(&[0, 1, 2]))?,
        module.i64(1 << 63),
        module.add_expression(Inst::Binary {
            op: BinOp::Add,
            flags: OpFlags::NSW,
            lhs: address,
            rhs: address,
        })?,
        module.add_expression(Inst::Select {
            condition: test,
            if_true: address,
            if_false: indices[0],
        })?,
    ];
    for (number, value) in constants.into_iter().enumerate() {
        let id = module.add_global(format!("constant{number}"), module.type_of(value), 0)?;
        module.global_mut(id).initializer = Some(value);
    }
    Ok(shared)
}

fn add_every_instruction(module: &mut Module, shared: GlobalId) -> Result {
    use Inst::*;
    let vector = module.add_type(Type::Vector { element: TypeId::I32, len: 2 })?;
    let (main, entry) = new_function(module, "main", &[TypeId::I32, vector])?;
    let [late, pad, exit] = [(); 3].map(|()| module.append_block(main).unwrap());
    let [x, v] = [0, 1].map(|position| module.argument(main, position).unwrap());
    let (zero, one, mask) =
        (module.i32(0), module.i32(1), module.add_constant(vector, Constant::Data(&[3, 0]))?);
    let variadic = module.add_type(Type::Function {
        result: TypeId::I32,
        params: &[TypeId::I32],
        variadic: true,
    })?;
    let callee = Value::from(module.add_function("callee", variadic)?);
    let group = module.add_attr_group(
        AttrSlot::Function,
        &[Attribute::String(b"key", b"v"), Attribute::Flag(AttrKind::NoUnwind)],
    )?;
    let attrs = module.add_attrs(&[group])?;
    let byte_pointer = module.pointer_type(TypeId::I8, 0)?;
    let address = module.add_constant(byte_pointer, Constant::BlockAddress(main, exit))?;
    let plain = MemoryAccess { align: Align::new(4).unwrap(), ..MemoryAccess::default() };
    let atomic = MemoryAccess {
        ordering: AtomicOrdering::SeqCst,
        volatile: true,
        ..MemoryAccess::default()
    };

    let mut add =
        |block, inst: Inst<'_>| module.insert(Position::End(block), inst).map(Value::from);
    // These come late in the function, so their uses in the entry block refer forward.
    let ahead = add(late, Binary { op: BinOp::Mul, flags: OpFlags::NONE, lhs: x, rhs: x })?;
    let pointer = add(
        late,
        GetElementPtr { in_bounds: false, pointer: shared.into(), indices: &[zero, ahead] },
    )?;
    add(late, Invoke { callee, args: &[x], attrs, convention: 8, normal: exit, unwind: pad })?;
    add(entry, Binary { op: BinOp::Shl, flags: OpFlags::NUW, lhs: ahead, rhs: x })?;
    add(entry, Binary { op: BinOp::SDiv, flags: OpFlags::EXACT, lhs: x, rhs: ahead })?;
    let float = add(entry, Cast { op: CastOp::SiToFp, value: ahead, to: TypeId::FLOAT })?;
    let test = add(
        entry,
        Compare { predicate: Predicate::FOlt, flags: OpFlags::FAST, lhs: float, rhs: float },
    )?;
    add(entry, Select { condition: test, if_true: ahead, if_false: ahead })?;
    add(entry, ExtractElement { vector: v, index: ahead })?;
    add(entry, InsertElement { vector: v, element: ahead, index: one })?;
    add(entry, ShuffleVector { lhs: v, rhs: v, mask })?;
    let slot = add(
        entry,
        Alloca { allocated: TypeId::I32, count: one, align: plain.align, in_alloca: false },
    )?;
    add(entry, Load { pointer, access: plain })?;
    add(entry, Load { pointer: slot, access: MemoryAccess { align: plain.align, ..atomic } })?;
    add(
        entry,
        Store { value: ahead, pointer, access: MemoryAccess { single_thread: true, ..atomic } },
    )?;
    add(entry, AtomicRmw { op: RmwOp::UMin, pointer, value: ahead, access: atomic })?;
    let pair = add(
        entry,
        CmpXchg {
            pointer,
            expected: x,
            replacement: ahead,
            access: atomic,
            failure: AtomicOrdering::Acquire,
            weak: true,
        },
    )?;
    add(entry, InsertValue { aggregate: pair, element: test, indices: &[1] })?;
    add(entry, ExtractValue { aggregate: pair, indices: &[0] })?;
    add(entry, Fence { ordering: AtomicOrdering::Release, single_thread: false })?;
    add(
        entry,
        Call {
            callee,
            args: &[ahead, ahead, float],
            attrs,
            convention: 9,
            tail: TailCall::MustTail,
        },
    )?;
    add(entry, VaArg { list: slot, ty: TypeId::DOUBLE })?;
    add(entry, Switch { condition: x, default: late, cases: &[one], targets: &[exit] })?;
    add(pad, LandingPad { ty: TypeId::I32, cleanup: true, clauses: &[callee] })?;
    add(pad, IndirectBr { address, targets: &[exit] })?;
    let merged = add(exit, Phi { ty: TypeId::I32, values: &[x, ahead], blocks: &[entry, late] })?;
    add(exit, Resume { value: merged })?;
    module.set_name(ahead, "ahead")?;
    module.set_name(exit, "the exit")
}

fn add_every_debug_node(module: &mut Module) -> Result {
    let cycle = module.push_metadata(Metadata::Tuple { distinct: true, operands: &[None] })?;
    module.set_md_operand(cycle, 0, Some(cycle))?;
    let mut nodes = Vec::new();
    for &kind in DebugKind::ALL {
        let (operands, numbers) = kind.shape();
        let texts: Vec<_> = (0..operands)
            .map(|n| module.add_metadata(Metadata::String(&[b'a' + n as u8])).ok())
            .collect();
        let operands = if kind == DebugKind::Generic { vec![None, Some(cycle)] } else { texts };
        let numbers: Vec<_> = (0..numbers as u64)
            .map(|n| if kind == DebugKind::Generic { 0 } else { n + 1 })
            .collect();
        nodes.push(module.add_metadata(Metadata::Debug {
            kind,
            distinct: false,
            operands: &operands,
            numbers: &numbers,
        })?);
    }
    module.set_named_nodes("nodes", &nodes)
}

#[test]
fn a_module_with_everything_reads_back_as_built() -> Result {
    let mut module = Module::new();
    module.target_mut().triple = Target::TRIPLE.into();
    let shared = add_symbols(&mut module)?;
    add_every_instruction(&mut module, shared)?;
    add_every_debug_node(&mut module)?;
    let bitcode = round_trip(&module);
    assert!(listing(&module).contains("shl nuw i32 %ahead, %0"));
    if let Some(dump) = analyze(&bitcode) {
        for record in
            ["INST_INVOKE", "INST_SWITCH", "INST_PHI", "GENERIC_DEBUG", "OBJC_PROPERTY", "<TRIPLE"]
        {
            assert!(dump.contains(record), "{record} is missing");
        }
    }
    Ok(())
}

#[test]
fn what_bitcode_cannot_express_is_an_error_and_writes_nothing() -> Result {
    type Damage = fn(&mut Module, [FunctionId; 2], [InstId; 3]) -> Result;
    let cases: [(&str, Damage); 7] = [
        ("was removed", |module, _, [sum, ..]| module.remove_inst(sum)),
        ("no terminator", |module, _, [.., ret]| module.remove_inst(ret)),
        ("middle of a block", |module, _, [sum, ..]| {
            module.insert(Position::Before(sum), Inst::Unreachable).map(drop)
        }),
        ("given twice", |module, [_, other], _| module.set_name(other, "main")),
        ("was removed", |module, [main, _], _| module.set_functions(vec![main])),
        ("another function", |module, [_, other], [sum, ..]| {
            module.set_operand(sum, 0, module.argument(other, 0).unwrap())
        }),
        ("local value", |module, _, [sum, ..]| {
            let wrapped = module.add_metadata(Metadata::Value(sum.into()))?;
            let node = module
                .add_metadata(Metadata::Tuple { distinct: false, operands: &[Some(wrapped)] })?;
            module.set_named_nodes("nodes", &[node])
        }),
    ];
    let mut writer = dxil_bitcode::Writer::new();
    for (cause, damage) in cases {
        let mut module = Module::new();
        let (other, block) = new_function(&mut module, "other", &[TypeId::I32])?;
        module.insert(Position::End(block), Inst::Unreachable)?;
        let (main, block) = new_function(&mut module, "main", &[])?;
        let (end, one) = (Position::End(block), module.i32(1));
        let sum = module.insert(
            end,
            Inst::Binary { op: BinOp::Add, flags: OpFlags::NONE, lhs: one, rhs: one },
        )?;
        let insts = [
            sum,
            module.insert(end, Inst::call(other, &[sum.into()]))?,
            module.insert(end, Inst::Ret { value: None })?,
        ];
        writer.write_into(&module, &mut Vec::new()).unwrap();

        damage(&mut module, [main, other], insts)?;
        let mut bytes = b"kept".to_vec();
        let error = writer.write_into(&module, &mut bytes).unwrap_err();
        assert!(error.cause().contains(cause), "{error}");
        assert_eq!(bytes, b"kept");
    }
    Ok(())
}
