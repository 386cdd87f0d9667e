//! The part of the walk that goes through function bodies, and each function's own numbers.

use core::ops::Range;

use dxil_ir::*;

use super::scan::Reached;
use super::{Ends, Numbering, UNNUMBERED, UNSEEN, UNUSED};
use crate::error::Result;

impl Numbering {
    #[inline(never)]
    pub(super) fn visit_body(&mut self, module: &Module, function: FunctionId) -> Result<()> {
        for &(_, node) in &module.function(function).attachments {
            self.visit_metadata(module, node)?;
        }
        let first_operand = self.operands.len();
        let blocks = match module.has_inst_metadata() {
            true => self.scan_body::<true>(module, function)?,
            false => self.scan_body::<false>(module, function)?,
        };
        for position in 0..self.reached.len() {
            match self.reached[position] {
                Reached::Operand(value) => self.visit_new_operand(module, value)?,
                Reached::Type(ty) => self.visit_type(module, ty),
                Reached::Node(node) => self.visit_metadata(module, node)?,
            }
        }
        // Usually the functions have had every list of attributes that a call could have.
        if self.attr_lists.order.len() < module.attrs_table_len() {
            for inst in module.blocks(function).flat_map(|block| module.inst_refs(block)) {
                self.visit_attrs(module, inst.call_attrs());
            }
        }
        for (id, uses) in &mut self.operands[first_operand..] {
            *uses = core::mem::replace(&mut self.uses[(*id).into()], UNUSED);
        }
        self.ends.push(Ends {
            operands: self.operands.len(),
            inst_runs: self.inst_runs.len(),
            with_attachments: self.with_attachments.len(),
            local_metadata: self.local_metadata.len(),
            blocks,
        });
        Ok(())
    }

    /// Visits an operand's type and, for a constant, its operands' types, without numbering it.
    #[inline]
    fn visit_new_operand(&mut self, module: &Module, operand: Value) -> Result<()> {
        if let Some(id) = operand.as_metadata() {
            if !matches!(module.metadata(id), Metadata::Value(value) if value.is_local()) {
                return self.visit_metadata(module, id);
            }
            // It stays unused, so that each function that uses it lists it.
            self.uses[operand] = UNUSED;
            self.local_metadata.push(id);
            return Ok(());
        }
        self.operands.extend(operand.as_const().map(|id| (id, 0)));
        if operand.as_const().is_none_or(|id| module.constant_operands(id).is_empty()) {
            self.visit_type(module, module.type_of(operand));
            return Ok(());
        }
        let mut next = Some(operand);
        loop {
            if let Some(value) = next.filter(|&value| self.values[value] == UNSEEN) {
                self.values[value] = UNNUMBERED;
                self.visit_type(module, module.type_of(value));
                self.constant_stack.extend(value.as_const().map(|id| (id, 0)));
            }
            let Some((id, done)) = self.constant_stack.pop() else { return Ok(()) };
            next = module.constant_operands(id).get(done).copied();
            self.constant_stack.extend(next.map(|_| (id, done + 1)));
        }
    }

    /// Numbers the arguments, constants, instructions and local metadata of the `index`th function
    /// with a body.
    pub(crate) fn enter_function(
        &mut self,
        module: &Module,
        function: FunctionId,
        index: usize,
    ) -> Result<()> {
        let (start, end) = (self.ends[index], self.ends[index + 1]);
        self.first_constant = self.module_values;
        for argument in module.arguments(function) {
            self.values[argument] = self.first_constant;
            self.first_constant += 1;
        }
        self.constants.clear();
        for slot in start.operands..end.operands {
            let (id, uses) = self.operands[slot];
            // The module's constants are sorted already.
            if self.values[id.into()] >= self.module_values {
                self.visit_constant(module, id.into())?;
                self.count(id.into(), uses);
            }
        }
        self.sort_constants(module);
        let first_result = self.first_constant + self.constants.len() as u32;
        for run in &self.inst_runs[start.inst_runs..end.inst_runs] {
            for number in &mut self.values.insts_mut()[run.clone()] {
                *number = *number - UNNUMBERED + first_result;
            }
        }
        for &id in &self.local_metadata[start.local_metadata..end.local_metadata] {
            if self.values[id.into()] >= UNNUMBERED {
                self.values[id.into()] = self.metadata.len() as u32;
                self.metadata.push(id);
            }
        }
        Ok(())
    }

    /// The number of blocks in the `index`th function with a body.
    pub(crate) fn block_count(&self, index: usize) -> u32 {
        self.ends[index + 1].blocks
    }

    /// The indices of that function's instructions, in order.
    pub(crate) fn inst_runs(&self, index: usize) -> &[Range<usize>] {
        &self.inst_runs[self.ends[index].inst_runs..self.ends[index + 1].inst_runs]
    }

    /// That function's instructions that have attachments, each after its position.
    pub(crate) fn with_attachments(&self, index: usize) -> &[(u32, InstId)] {
        &self.with_attachments
            [self.ends[index].with_attachments..self.ends[index + 1].with_attachments]
    }

    /// Forgets the function's numbers, so that a use from another function is noticed.
    /// `module_metadata` is the length that `metadata` had before it was entered.
    pub(crate) fn leave_function(
        &mut self,
        module: &Module,
        function: FunctionId,
        index: usize,
        module_metadata: usize,
    ) {
        if index + 2 == self.ends.len() {
            return;
        }
        for run in &self.inst_runs[self.ends[index].inst_runs..self.ends[index + 1].inst_runs] {
            self.values.insts_mut()[run.clone()].fill(UNNUMBERED);
        }
        module.arguments(function).for_each(|argument| self.values[argument] = UNNUMBERED);
        self.constants.drain(..).for_each(|constant| self.values[constant.id.into()] = UNNUMBERED);
        self.metadata.drain(module_metadata..).for_each(|id| self.values[id.into()] = UNNUMBERED);
    }
}
