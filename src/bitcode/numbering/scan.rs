//! The pass over a function's instructions that counts uses and lists, in order, what needs a visit.
//!
//! Unless they were edited, neighbouring instructions lie side by side, and so do their operands.
//! Those are counted in one run, which ends only where something else is reached.

use alloc::vec::Vec;
use core::mem::replace;

use dxil_ir::*;

use super::{Numbering, UNNUMBERED, UNUSED};
use crate::error::{Result, error};

/// Something that a function's instructions may be the first to reach.
#[derive(Clone, Copy, Debug)]
pub(super) enum Reached {
    Operand(Value),
    Type(TypeId),
    Node(MdId),
}

/// What the loop over instructions seldom needs.
struct Scan<'a> {
    module: &'a Module,
    uses: &'a mut ValueTable<u32>,
    reached: &'a mut Vec<Reached>,
    with_attachments: &'a mut Vec<(u32, InstId)>,
    /// Where the operands start that are not counted yet, and their instructions.
    first_operand: usize,
    first_inst: usize,
    has_branched: bool,
}

impl Numbering {
    /// Fills `reached`, and returns the number of blocks.
    #[inline(never)]
    pub(super) fn scan_body<const HAS_METADATA: bool>(
        &mut self,
        module: &Module,
        function: FunctionId,
    ) -> Result<u32> {
        let Self { uses, reached, with_attachments, .. } = self;
        reached.clear();
        let mut scan = Scan {
            module,
            uses,
            reached,
            with_attachments,
            first_operand: 0,
            first_inst: 0,
            has_branched: false,
        };
        let (numbers, result_types) = (self.values.insts_mut(), &mut self.result_types[..]);
        let (mut blocks, mut position, mut next_result) = (0, 0, UNNUMBERED);
        let (mut run, mut operands_end) = (0..0, 0);
        for block in module.blocks(function) {
            let terminator = module
                .terminator(block)
                .ok_or_else(|| error!("block {blocks} has no terminator"))?;
            let mut next = module.insts(block).next();
            while let Some(first) = next.map(InstId::index) {
                if first != run.end {
                    scan.count_up_to(run.end, operands_end);
                    scan.first_inst = first;
                    self.inst_runs.extend(
                        Some(replace(&mut run, first..first)).filter(|run| !run.is_empty()),
                    );
                }
                let neighbours = first..module.inst_table_len();
                for (inst, number) in
                    module.inst_refs_at(neighbours.clone()).zip(&mut numbers[neighbours])
                {
                    let operands = inst.operand_range();
                    if operands.start != operands_end {
                        scan.count_up_to(run.end, operands_end);
                        scan.first_operand = operands.start;
                    }
                    operands_end = operands.end;
                    if !result_types[inst.ty().index()] {
                        result_types[inst.ty().index()] = true;
                        scan.reach(run.end, Some(Reached::Type(inst.ty())));
                    }
                    *number = next_result;
                    next_result += u32::from(inst.ty() != TypeId::VOID);
                    if HAS_METADATA {
                        if module.inst_has_metadata(inst.id()) {
                            scan.reach_metadata(inst.id(), position);
                        }
                        position += 1;
                    }
                    (next, run.end) = (inst.next(), run.end + 1);
                    if next.map(InstId::index) != Some(run.end) {
                        break;
                    }
                }
            }
            if !scan.has_branched {
                scan.reach(terminator.index(), None);
            }
            self.blocks[block.index()] = blocks;
            blocks += 1;
        }
        scan.count_up_to(run.end, operands_end);
        self.inst_runs.push(run);
        Ok(blocks)
    }
}

impl Scan<'_> {
    /// Lists `item` of the instruction at `index`, after the operands up to its own and, with the
    /// first branch, the label type.
    #[cold]
    fn reach(&mut self, index: usize, item: Option<Reached>) {
        let Some(inst) = self.module.inst_refs_at(index..index + 1).next() else { return };
        self.count_up_to(index, inst.operand_range().end);
        if !self.has_branched && inst.is_last() && !inst.block_operands().is_empty() {
            self.has_branched = true;
            self.reached.push(Reached::Type(TypeId::LABEL));
        }
        self.reached.extend(item);
    }

    #[cold]
    #[inline(never)]
    fn reach_metadata(&mut self, inst: InstId, position: u32) {
        let (module, pairs) = (self.module, self.module.attachments(inst));
        if !pairs.is_empty() {
            self.with_attachments.push((position, inst));
        }
        let mut reach_node = |node: MdId| {
            if self.uses[node.into()] == UNUSED {
                self.reach(inst.index(), Some(Reached::Node(node)));
                self.uses[node.into()] = 0;
            }
        };
        pairs.iter().for_each(|&(_, node)| reach_node(node));
        if let Some(loc) = module.debug_loc(inst) {
            reach_node(loc.scope);
            loc.inlined_at.into_iter().for_each(reach_node);
        }
    }

    /// The types of the instructions before `insts_end` have been listed, so their uses list nothing.
    #[cold]
    fn count_up_to(&mut self, insts_end: usize, operands_end: usize) {
        self.uses.insts_mut()[replace(&mut self.first_inst, insts_end)..insts_end].fill(0);
        let operands = replace(&mut self.first_operand, operands_end)..operands_end;
        count_uses(&self.module.operand_pool()[operands], self.uses, self.reached);
    }
}

#[inline(never)]
fn count_uses(operands: &[Value], uses: &mut ValueTable<u32>, reached: &mut Vec<Reached>) {
    let mut count = |&operand: &Value| {
        let count = &mut uses[operand];
        *count = count.wrapping_add(1);
        if *count == 0 {
            core::hint::cold_path();
            reached.push(Reached::Operand(operand));
        }
    };
    let (groups, rest) = operands.as_chunks::<4>();
    groups.iter().for_each(|group| group.iter().for_each(&mut count));
    rest.iter().for_each(count);
}
