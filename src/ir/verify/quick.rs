//! A quick test that passes most instructions. What it does not pass gets the full rules.

use super::Pass;
use crate::operation::Form;
use crate::storage::Span;
use crate::{AtomicOrdering, BlockId, FunctionId, InstRef, MemoryAccess, TailCall, TypeId, Value};

/// Bounds the copies of a long parameter list that many functions share.
const MAX_PLAIN_PARAMS: usize = 32;

impl Pass<'_> {
    /// Notes the functions whose calls need nothing but arguments of the right types.
    pub(super) fn find_plain_callees(&mut self) {
        let module = self.module;
        super::refill(&mut self.state.plain_callees, module.function_table_len(), None);
        self.state.plain_params.clear();
        self.state.plain_params.reserve(8 * module.functions().len().min(32));
        for &function in module.functions() {
            let params = module.signature(function).1;
            if params.len() <= MAX_PLAIN_PARAMS && !self.is_intrinsic(function) {
                self.state.plain_callees[function.index()] =
                    Some(Span::push(&mut self.state.plain_params, params));
            }
        }
    }

    /// Whether an instruction of a reachable block is certain to be well-formed. `position` is where
    /// the span of the blocks that its own dominates starts.
    #[inline(always)]
    pub(super) fn is_plainly_sound(
        &self,
        function: FunctionId,
        position: u32,
        inst: InstRef<'_>,
    ) -> bool {
        const PLAIN: AtomicOrdering = AtomicOrdering::NotAtomic;
        let operands = inst.operands();
        match inst.form() {
            Form::Call(TailCall::None, _, None) => {
                operands.split_last().is_some_and(|(callee, args)| {
                    callee
                        .as_function()
                        .is_some_and(|callee| self.is_plain_call(position, callee, args))
                })
            }
            Form::Binary(..)
            | Form::Compare(..)
            | Form::Cast(_)
            | Form::Select
            | Form::ExtractMember(_)
            | Form::ExtractElement
            | Form::InsertElement
            | Form::Load(MemoryAccess { ordering: PLAIN, .. })
            | Form::Store(MemoryAccess { ordering: PLAIN, .. }) => {
                operands.iter().all(|&operand| self.usable_type(operand, position).is_some())
            }
            Form::Br(_) | Form::CondBr(_) => {
                let stays =
                    |&target: &BlockId| self.module.block_function(target) == Some(function);
                inst.is_last()
                    && inst.block_operands().iter().all(stays)
                    && operands.iter().all(|&operand| self.usable_type(operand, position).is_some())
            }
            _ => false,
        }
    }

    #[inline(always)]
    fn is_plain_call(&self, position: u32, callee: FunctionId, args: &[Value]) -> bool {
        let Some(params) = self.state.plain_callees[callee.index()] else { return false };
        let params = params.of(&self.state.plain_params);
        args.len() == params.len()
            && args
                .iter()
                .zip(params)
                .all(|(&arg, &ty)| self.usable_type(arg, position) == Some(ty))
    }

    /// The type of a sound constant, or of an instruction that dominates the current one.
    #[inline(always)]
    fn usable_type(&self, value: Value, position: u32) -> Option<TypeId> {
        let module = self.module;
        if let Some(id) = value.as_const() {
            let ty = module.constants.entries.get(id.index())?.ty;
            return (!self.state.has_faulty_constants).then_some(ty);
        }
        let (ty, dominated) = (*self.state.visited.get(value.as_inst()?.index())?)?;
        (position.wrapping_sub(dominated.start) < dominated.len).then_some(ty)
    }
}
