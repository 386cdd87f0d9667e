//! The part of the walk that goes through a function's body.
//!
//! Few instructions reach anything new besides their operands. So a run of instructions is numbered
//! up to the first that does, and the operands of all of them, which lie side by side, are then
//! counted in one loop.

use alloc::vec::Vec;
use core::mem::replace;
use core::ops::Range;

use dxil_ir::*;

use super::{Ends, Numbering, UNNUMBERED, UNSEEN, UNUSED};
use crate::error::{Result, error};

/// How far the walk has come in a function.
struct Scan {
    next_result: u32,
    /// How many instructions came before.
    position: usize,
    /// The index of the instruction that is the first to reach the label type.
    first_branch: Option<usize>,
}

impl Numbering {
    #[inline(never)]
    pub(super) fn visit_body(&mut self, module: &Module, function: FunctionId) -> Result<()> {
        self.visit_metadata(
            module,
            module.function(function).attachments.iter().map(|pair| pair.1),
        )?;
        let (blocks, first_branch) = self.number_blocks(module, function)?;
        let first_operand = self.operands.len();
        let mut scan = Scan { next_result: UNNUMBERED, position: 0, first_branch };
        for run in module.inst_runs(function) {
            self.inst_runs.push(run.clone());
            self.visit_run(module, &mut scan, run)?;
        }
        // Usually the functions have had every list of attributes that a call could have.
        if self.attr_lists.order.len() < module.attrs_table_len() {
            for inst in module.blocks(function).flat_map(|block| module.inst_refs(block)) {
                self.visit_attrs(module, inst.call_attrs());
            }
        }
        for (operand, uses) in &mut self.operands[first_operand..] {
            *uses = replace(&mut self.uses[*operand], UNUSED);
        }
        self.ends.push(Ends {
            operands: self.operands.len(),
            inst_runs: self.inst_runs.len(),
            with_attachments: self.with_attachments.len(),
            blocks,
        });
        Ok(())
    }

    /// Returns the number of blocks, and the index of the first branch.
    fn number_blocks(
        &mut self,
        module: &Module,
        function: FunctionId,
    ) -> Result<(u32, Option<usize>)> {
        let (mut count, mut first_branch) = (0, None);
        for block in module.blocks(function) {
            let last = module
                .terminator(block)
                .ok_or_else(|| error!("block {count} has no terminator"))?;
            if first_branch.is_none() && !module.block_operands(last).is_empty() {
                first_branch = Some(last.index());
            }
            self.blocks[block.index()] = count;
            count += 1;
        }
        Ok((count, first_branch))
    }

    fn visit_run(&mut self, module: &Module, scan: &mut Scan, mut run: Range<usize>) -> Result<()> {
        while !run.is_empty() {
            let branch = scan.first_branch.filter(|branch| run.contains(branch));
            let rest = run.start..branch.map_or(run.end, |branch| branch + 1);
            let with_new_metadata = self.list_attachments(module, scan.position, rest.clone());
            let end = with_new_metadata.map_or(rest.end, |inst| inst.index() + 1);
            scan.position += end - run.start;
            while run.start < end {
                let with_new_type = self.number_results(module, scan, run.start..end);
                let done = with_new_type.map_or(end, |inst| inst.index() + 1);
                self.uses.insts_mut()[run.start..done - 1].fill(0);
                self.visit_operands(module, module.operands_at(run.start..done))?;
                if branch == Some(done - 1) {
                    self.types.visit(module, TypeId::LABEL);
                }
                if let Some(inst) = with_new_type {
                    self.types.visit(module, module.type_of(inst));
                }
                run.start = done;
            }
            if let Some(inst) = with_new_metadata {
                self.visit_metadata(module, metadata_of(module, inst))?;
            }
        }
        Ok(())
    }

    /// Lists the instructions with attachments up to the first with new metadata, which it returns.
    #[inline(always)]
    fn list_attachments(
        &mut self,
        module: &Module,
        first_position: usize,
        run: Range<usize>,
    ) -> Option<InstId> {
        let mut start = run.start;
        loop {
            let inst = module.first_with_metadata(start..run.end)?;
            if !module.attachments(inst).is_empty() {
                let position = first_position + inst.index() - run.start;
                self.with_attachments.push((position as u32, inst));
            }
            if metadata_of(module, inst).any(|node| self.is_new_metadata(node)) {
                return Some(inst);
            }
            start = inst.index() + 1;
        }
    }

    /// Numbers instructions up to the first with a new type, which it returns.
    #[inline(never)]
    fn number_results(
        &mut self,
        module: &Module,
        scan: &mut Scan,
        run: Range<usize>,
    ) -> Option<InstId> {
        let numbers = &mut self.values.insts_mut()[run.clone()];
        let mut next = scan.next_result;
        let position = module.inst_refs_at(run.clone()).zip(numbers).position(|(inst, number)| {
            *number = next;
            next += u32::from(inst.ty() > TypeId::VOID);
            self.types.is_new(inst.ty())
        });
        scan.next_result = next;
        module.inst_refs_at(run.start + position?..run.end).next().map(InstRef::id)
    }

    /// Counts the uses of operands, and visits those that are used for the first time.
    fn visit_operands(&mut self, module: &Module, operands: &[Value]) -> Result<()> {
        let mut done = self.operands.len();
        count_uses(operands, &mut self.uses, &mut self.operands);
        while let Some(position) = self.operands[done..].iter().position(|&(operand, _)| {
            let ty = operand.as_const().and_then(|id| module.leaf_type(id));
            ty.is_none_or(|ty| self.types.is_new(ty))
        }) {
            self.visit_new_operand(module, self.operands[done + position].0)?;
            done += position + 1;
        }
        Ok(())
    }

    /// Visits an operand's type and, for a constant, its operands' types, without numbering it.
    #[inline(never)]
    fn visit_new_operand(&mut self, module: &Module, operand: Value) -> Result<()> {
        if let Some(id) = operand.as_metadata() {
            let is_local = module.md_value(id).is_some_and(Value::is_local);
            return if is_local { Ok(()) } else { self.visit_metadata(module, [id]) };
        }
        if operand.as_const().is_none_or(|id| module.leaf_type(id).is_some()) {
            self.types.visit(module, module.type_of(operand));
            return Ok(());
        }
        let mut next = Some(operand);
        loop {
            if let Some(value) = next.filter(|&value| self.values[value] == UNSEEN) {
                self.values[value] = UNNUMBERED;
                self.types.visit(module, module.type_of(value));
                self.constant_stack.extend(value.as_const().map(|id| (id, 0)));
            }
            let Some((id, done)) = self.constant_stack.pop() else { return Ok(()) };
            next = module.constant_operands(id).get(done).copied();
            self.constant_stack.extend(next.map(|_| (id, done + 1)));
        }
    }
}

#[inline(never)]
fn count_uses(operands: &[Value], uses: &mut ValueTable<u32>, first_used: &mut Vec<(Value, u32)>) {
    let mut count = |&operand: &Value| {
        let count = &mut uses[operand];
        *count = count.wrapping_add(1);
        if *count == 0 {
            core::hint::cold_path();
            first_used.push((operand, 0));
        }
    };
    let (groups, rest) = operands.as_chunks::<4>();
    groups.iter().for_each(|group| group.iter().for_each(&mut count));
    rest.iter().for_each(count);
}

/// An instruction's attachments, and then the nodes of its source position.
#[inline(always)]
fn metadata_of(module: &Module, inst: InstId) -> impl Iterator<Item = MdId> {
    let loc = module.debug_loc(inst);
    let attached = module.attachments(inst).iter().map(|pair| pair.1);
    attached.chain(loc.map(|loc| loc.scope)).chain(loc.and_then(|loc| loc.inlined_at))
}
