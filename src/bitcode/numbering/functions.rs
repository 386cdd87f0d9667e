//! The part of the walk that goes through function bodies, and each function's own numbers.

use alloc::vec::Vec;
use core::mem::replace;

use dxil_ir::*;

use super::{Ends, Numbering, Reached, UNNUMBERED, UNSEEN};
use crate::error::{Result, ensure};

#[inline(never)]
fn count_uses(
    operands: &[Value],
    uses: &mut [u32],
    slot: &impl Fn(Value) -> usize,
    reached: &mut Vec<Reached>,
) {
    for &operand in operands {
        let count = &mut uses[slot(operand)];
        *count += 1;
        if *count == 1 {
            reached.push(Reached::Operand(operand));
        }
    }
}

impl Numbering {
    #[inline(never)]
    pub(super) fn visit_body(&mut self, module: &Module, function: FunctionId) -> Result<()> {
        for &(_, node) in &module.function(function).attachments {
            self.visit_metadata(module, node)?;
        }
        let first_operand = self.operands.len();
        self.scan_body(module, function)?;
        for position in 0..self.reached.len() {
            match self.reached[position] {
                Reached::Operand(value) => self.visit_new_operand(module, value)?,
                Reached::Type(ty) => self.visit_type(module, ty),
                Reached::Attrs(list) => self.visit_attrs(module, Some(list)),
                Reached::Node(node) => self.visit_metadata(module, node)?,
            }
        }
        for (id, uses) in &mut self.operands[first_operand..] {
            *uses = core::mem::take(&mut self.uses[(*id).into()]);
        }
        self.ends.push(Ends {
            operands: self.operands.len(),
            results: self.results.len(),
            local_metadata: self.local_metadata.len(),
        });
        Ok(())
    }

    /// Counts uses, and lists in order what needs a visit. It sees every operand of the module, so
    /// the visits come afterwards.
    ///
    /// Neighbouring instructions' operands lie side by side unless they were edited. They are
    /// counted in one run, which ends only where something else is reached.
    #[inline(never)]
    fn scan_body(&mut self, module: &Module, function: FunctionId) -> Result<()> {
        let (uses, slot) = self.uses.slots();
        let (result_types, reached) = (&mut self.result_types[..], &mut self.reached);
        let (has_metadata, mut has_branched, mut last_attrs) =
            (module.has_inst_metadata(), false, None);
        let (pool, mut run) = (module.operand_pool(), 0..0);
        reached.clear();
        macro_rules! end_run {
            ($next:expr) => {
                count_uses(&pool[replace(&mut run, $next..$next)], uses, &slot, reached)
            };
        }
        macro_rules! reach {
            ($item:expr) => {{
                let end = run.end;
                end_run!(end);
                reached.push($item);
            }};
        }
        for (number, block) in (0..).zip(module.blocks(function)) {
            self.blocks[block.index()] = number;
            ensure!(module.terminator(block).is_some(), "block {number} has no terminator");
            for inst in module.inst_refs(block) {
                if inst.operand_range().start != run.end {
                    end_run!(inst.operand_range().start);
                }
                run.end = inst.operand_range().end;
                if !has_branched && inst.is_last() && !inst.block_operands().is_empty() {
                    has_branched = true;
                    reach!(Reached::Type(TypeId::LABEL));
                }
                if !replace(&mut result_types[inst.ty().index()], true) {
                    reach!(Reached::Type(inst.ty()));
                }
                if inst.ty() != TypeId::VOID {
                    uses[slot(inst.id().into())] = 1;
                    self.results.push(inst.id());
                }
                if let Some(list) = inst.call_attrs()
                    && last_attrs.replace(list) != Some(list)
                {
                    reach!(Reached::Attrs(list));
                }
                if has_metadata {
                    let mut reach_node = |node: MdId| {
                        if uses[slot(node.into())] == 0 {
                            reach!(Reached::Node(node));
                            uses[slot(node.into())] = 1;
                        }
                    };
                    module.attachments(inst.id()).iter().for_each(|&(_, node)| reach_node(node));
                    if let Some(loc) = module.debug_loc(inst.id()) {
                        reach_node(loc.scope);
                        loc.inlined_at.into_iter().for_each(reach_node);
                    }
                }
            }
        }
        count_uses(&pool[run], uses, &slot, reached);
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
            self.uses[operand] = 0;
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
    /// with a body. Returns the number of its first instruction.
    pub(crate) fn enter_function(
        &mut self,
        module: &Module,
        function: FunctionId,
        index: usize,
    ) -> Result<u32> {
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
                self.count(id.into(), uses - 1);
            }
        }
        self.sort_constants(module);
        let first_result = self.first_constant + self.constants.len() as u32;
        let (values, slot) = self.values.slots();
        for (number, &inst) in (first_result..).zip(&self.results[start.results..end.results]) {
            values[slot(inst.into())] = number;
        }
        for &id in &self.local_metadata[start.local_metadata..end.local_metadata] {
            if self.values[id.into()] >= UNNUMBERED {
                self.values[id.into()] = self.metadata.len() as u32;
                self.metadata.push(id);
            }
        }
        Ok(first_result)
    }

    /// The instructions with a result in the `index`th function with a body.
    pub(crate) fn results(&self, index: usize) -> &[InstId] {
        &self.results[self.ends[index].results..self.ends[index + 1].results]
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
        let results = &self.results[self.ends[index].results..self.ends[index + 1].results];
        results.iter().for_each(|&inst| self.values[inst.into()] = UNNUMBERED);
        module.arguments(function).for_each(|argument| self.values[argument] = UNNUMBERED);
        self.constants.drain(..).for_each(|constant| self.values[constant.id.into()] = UNNUMBERED);
        self.metadata.drain(module_metadata..).for_each(|id| self.values[id.into()] = UNNUMBERED);
    }
}
