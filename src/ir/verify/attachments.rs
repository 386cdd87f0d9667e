//! The metadata that is attached to functions and instructions.

use super::{Pass, Shared};
use crate::*;

const PROF: MdKind = MdKind::new(2);
const FPMATH: MdKind = MdKind::new(3);
const RANGE: MdKind = MdKind::new(4);
const NONNULL: MdKind = MdKind::new(11);

impl Pass<'_> {
    pub(super) fn function_attachments(&mut self, attachments: &[(MdKind, MdId)]) {
        for &(kind, node) in attachments {
            self.metadata(node);
            if kind == PROF {
                let valid = matches!(*self.module.md_operands(node), [name, count]
                    if self.md_string(name) == Some(b"function_entry_count") && self.md_constant(count).is_some());
                check!(
                    self,
                    valid,
                    "a function's !prof must be \"function_entry_count\" and a constant"
                );
            }
        }
    }

    /// Like LLVM, this does not look into the nodes of kinds that it does not know.
    pub(super) fn inst_metadata(&mut self, function: FunctionId, id: InstId) {
        let module = self.module;
        if let Some(loc) = module.debug_loc(id) {
            self.source_position(function, loc);
        }
        let ty = module.type_of(id);
        for &(kind, node) in module.attachments(id) {
            let (inst, operands) = (module.inst(id), module.md_operands(node));
            match kind {
                FPMATH => {
                    check!(
                        self,
                        module.ty(module.scalar_type(ty)).is_float(),
                        "!fpmath needs a floating-point result"
                    );
                    let valid = matches!(*operands, [accuracy] if self.is_positive_float(accuracy));
                    check!(self, valid, "!fpmath must hold one positive floating-point number");
                }
                RANGE => {
                    let valid =
                        matches!(inst, Inst::Load { .. } | Inst::Call { .. } | Inst::Invoke { .. });
                    check!(self, valid, "!range can only be on a load or call");
                    if self.is_due(operands.len(), Shared::Range(node, ty)) {
                        check!(
                            self,
                            self.check_ranges(operands, ty).is_some(),
                            "!range must hold rising, separate, non-empty intervals of the result's type"
                        );
                    }
                }
                NONNULL => {
                    let valid = matches!(inst, Inst::Load { .. }) && module.pointee(ty).is_some();
                    check!(self, valid, "!nonnull can only be on the load of a pointer");
                }
                _ => {}
            }
        }
    }

    fn is_positive_float(&self, operand: Option<MdId>) -> bool {
        let Some(value) = self.md_constant(operand) else { return false };
        let infinity = match self.module.type_of(value) {
            TypeId::HALF => 0x7c00,
            TypeId::FLOAT => f32::INFINITY.to_bits().into(),
            _ => f64::INFINITY.to_bits(),
        };
        matches!(self.module.as_constant(value), Some(Constant::Float(bits @ 1..)) if bits < infinity)
    }

    fn check_ranges(&self, operands: &[Option<MdId>], ty: TypeId) -> Option<()> {
        let module = self.module;
        let (pairs @ [first, ..], []) = operands.as_chunks::<2>() else { return None };
        let bound =
            |operand| self.md_constant(operand).filter(|&value| module.type_of(value) == ty);
        if module.ty(ty).bits()? > 64 {
            return operands.iter().try_for_each(|&operand| bound(operand).map(drop));
        }
        // An interval that wraps ends one full turn later.
        let turn = 1i128 << module.ty(ty).bits()?;
        let interval = |pair: &[Option<MdId>; 2]| {
            let [low, high] = pair.map(|operand| module.as_signed(bound(operand)?).map(i128::from));
            let (low, high) = low.zip(high).filter(|(low, high)| low != high)?;
            Some((low, if high < low { high + turn } else { high }))
        };
        let (start, mut end) = interval(first)?;
        for pair in &pairs[1..] {
            end = interval(pair).filter(|&(low, _)| low > end)?.1;
        }
        (end < start + turn).then_some(())
    }
}
