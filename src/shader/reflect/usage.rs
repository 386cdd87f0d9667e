//! Which bytes of constant buffers the code reads, for shaders whose annotations do not say.

use std::collections::BTreeSet;

use dxil_base::ResourceClass;
use dxil_ir::{BinOp, Constant, GlobalId, Inst, InstId, Module, Uses, Value};
use dxil_metadata::DxilMetadata;
use dxil_ops::{Call, Op};
use hashbrown::{HashMap, HashSet};

use super::source::has_native_16_bit;

/// Buffer ids and byte offsets, or `None` if every byte may be read.
pub(super) struct ConstantReads(Option<BTreeSet<(u32, u32)>>);

impl ConstantReads {
    pub(super) fn find(module: &Module, metadata: &DxilMetadata) -> Self {
        let buffers = metadata.resources.cbvs.iter();
        let mut finder = Finder {
            module,
            uses: Uses::new(module),
            globals: buffers.filter_map(|cbv| Some((cbv.global(module)?, cbv.id))).collect(),
            fixed_parts: HashMap::new(),
            native_16_bit: has_native_16_bit(metadata),
            steps: module.inst_table_len().saturating_mul(16),
            reads: BTreeSet::new(),
        };
        let mut has_handles = metadata.is_library();
        for inst in module.functions().iter().flat_map(|&function| module.function_insts(function))
        {
            has_handles |=
                Call::new(module, inst).is_some_and(|call| call.op() == Op::CREATE_HANDLE);
            if finder.visit(inst).is_none() {
                return Self(None);
            }
        }
        Self(has_handles.then_some(finder.reads))
    }

    /// Whether any read starts within these bytes.
    pub(super) fn touch(&self, buffer: u32, offset: u32, size: u32) -> bool {
        let bytes = (buffer, offset)..(buffer, offset.saturating_add(size));
        self.0.as_ref().is_none_or(|reads| reads.range(bytes).next().is_some())
    }
}

struct Finder<'a> {
    module: &'a Module,
    uses: Uses,
    globals: HashMap<GlobalId, u32>,
    /// The constant term of each sum. A dynamic index counts as 0, the first element of its array.
    fixed_parts: HashMap<InstId, u32>,
    native_16_bit: bool,
    /// Many loads can share one web of phis, so following them is capped.
    steps: usize,
    reads: BTreeSet<(u32, u32)>,
}

impl Finder<'_> {
    /// `None` if it gave up.
    fn visit(&mut self, inst: InstId) -> Option<()> {
        if let Inst::Binary { op: op @ (BinOp::Add | BinOp::Or), lhs, rhs, .. } =
            self.module.inst(inst)
        {
            let (lhs, rhs) = (self.fixed_part(lhs), self.fixed_part(rhs));
            let sum = if op == BinOp::Add { lhs.wrapping_add(rhs) } else { lhs | rhs };
            self.fixed_parts.insert(inst, sum);
        } else if let Some(call) = Call::new(self.module, inst)
            && matches!(call.op(), Op::CBUFFER_LOAD | Op::CBUFFER_LOAD_LEGACY)
            && let [handle, place, ..] = *call.args()
        {
            let (buffer, place) = (self.buffer(handle)?, self.fixed_part(place));
            if call.op() == Op::CBUFFER_LOAD_LEGACY {
                return self.follow_row(inst, buffer, place.wrapping_mul(16));
            }
            self.reads.insert((buffer, place));
        }
        Some(())
    }

    fn fixed_part(&self, value: Value) -> u32 {
        let sum = || self.fixed_parts.get(&value.as_inst()?).copied();
        self.module.as_int(value).map(|int| int as u32).or_else(sum).unwrap_or(0)
    }

    fn buffer(&mut self, handle: Value) -> Option<u32> {
        let (module, call) = (self.module, Call::of_value(self.module, handle)?);
        match (call.op(), call.args()) {
            (Op::CREATE_HANDLE, &[class, id, ..]) => {
                let is_constant = module.as_int(class)? == u64::from(ResourceClass::CBV.raw());
                module.as_int(id).filter(|_| is_constant).map(|id| id as u32)
            }
            (Op::CREATE_HANDLE_FOR_LIB, &[mut value, ..]) => loop {
                self.steps = self.steps.checked_sub(1)?;
                let inst = match (value.as_inst(), module.as_constant(value)) {
                    (Some(inst), _) => module.inst(inst),
                    (_, Some(Constant::Expr(expr))) => expr,
                    _ => return self.globals.get(&value.as_global()?).copied(),
                };
                let (Inst::Load { pointer, .. } | Inst::GetElementPtr { pointer, .. }) = inst
                else {
                    return None;
                };
                value = pointer;
            },
            _ => None,
        }
    }

    /// Records the members that are taken from a loaded row.
    fn follow_row(&mut self, load: InstId, buffer: u32, start: u32) -> Option<()> {
        let (module, mut pending, mut seen) = (self.module, vec![load], HashSet::new());
        while let Some(row) = pending.pop() {
            for user in self.uses.insts(row) {
                self.steps = self.steps.checked_sub(1)?;
                match module.inst(user) {
                    Inst::ExtractValue { indices: &[index], .. } => {
                        let size = match module.ty(module.type_of(user)).bits() {
                            Some(64) => 8,
                            Some(16) if self.native_16_bit => 2,
                            _ => 4,
                        };
                        self.reads.insert((buffer, start.wrapping_add(index.wrapping_mul(size))));
                    }
                    Inst::Phi { .. } if seen.insert(user) => pending.push(user),
                    _ => {}
                }
            }
        }
        Some(())
    }
}
