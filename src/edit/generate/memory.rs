//! Local, constant and groupshared variables.

use dxil_ir::{AtomicOrdering, Inst, MemoryAccess, RmwOp, TypeId, Value};
use dxil_ops::Op;

use super::program::Program;
use crate::error::Result;

/// `Barrier`'s mode for `GroupMemoryBarrierWithGroupSync`.
const SYNC_GROUP_MEMORY: u32 = 9;

impl Program<'_, '_> {
    /// Declares an array, fills it and reads from it.
    pub(super) fn variable(&mut self) -> Result<Value> {
        let (ty, len) = (self.any_type()?, self.choose.number(2..=6));
        let array = self.b.array_type(ty, len)?;
        let pointer = match self.choose.number(0..=2) {
            0 => self.local_array(array, ty, len)?,
            1 if self.has_group && self.group_shared_left > 0 => {
                self.shared_array(array, ty, len)?
            }
            _ => {
                let (name, element) = (self.name("table"), self.b.module().scalar_type(ty));
                let values: Vec<_> = (0..len).map(|_| self.choose.number(0..=255)).collect();
                self.b.constant_array(&name, element, values)?
            }
        };
        let index = self.index(len)?;
        let member = self.b.member(pointer, [index])?;
        self.b.load(member)
    }

    fn local_array(&mut self, array: TypeId, ty: TypeId, len: u32) -> Result<Value> {
        let pointer = self.b.local(array)?;
        for index in 0..len {
            let (member, value) = (self.b.member(pointer, [index])?, self.value(ty)?);
            self.b.store(member, value)?;
        }
        Ok(pointer)
    }

    fn shared_array(&mut self, array: TypeId, ty: TypeId, len: u32) -> Result<Value> {
        self.group_shared_left -= 1;
        let (name, index, value) = (self.name("shared"), self.index(len)?, self.value(ty)?);
        let pointer = self.b.group_shared(&name, array)?;
        let member = self.b.member(pointer, [index])?;
        self.b.store(member, value)?;
        if ty == TypeId::I32 {
            let op = self.choose.pick([RmwOp::Add, RmwOp::Or, RmwOp::UMax, RmwOp::Xchg]);
            let access =
                MemoryAccess { ordering: AtomicOrdering::SeqCst, ..MemoryAccess::default() };
            self.b.inst(Inst::AtomicRmw { op, pointer: member, value, access })?;
        }
        if self.depth == 0 {
            self.b.op(Op::BARRIER, [SYNC_GROUP_MEMORY])?;
        }
        Ok(pointer)
    }
}
