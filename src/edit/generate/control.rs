//! Branches, loops and calls.

use dxil_ir::{BlockId, Predicate, TypeId, Value};

use super::program::Program;
use crate::error::Result;

impl Program<'_, '_> {
    /// Some statements whose values go out of scope, but for the one returned with its last block.
    fn nested(&mut self, ty: TypeId) -> Result<(Value, BlockId)> {
        let (outer, count) = (self.values.len(), self.choose.number(1..=4));
        self.depth += 1;
        self.statements(count)?;
        self.depth -= 1;
        let result = self.value(ty)?;
        self.values.truncate(outer);
        Ok((result, self.b.current_block()?))
    }

    /// An `if` with an `else`, or a `switch`, that gives a value.
    pub(super) fn branches(&mut self) -> Result<Value> {
        let ty = self.any_type()?;
        let arms: Result<Vec<_>> =
            (0..self.choose.pick([2, 2, 3, 5])).map(|_| self.b.block()).collect();
        let arms = arms?;
        if let [if_true, if_false] = arms[..] {
            let condition = self.condition()?;
            self.b.branch_if(condition, if_true, if_false)?;
        } else {
            let cases: Vec<_> = (-1..).step_by(3).zip(arms[1..].iter().copied()).collect();
            let selector = self.int()?;
            self.b.switch(selector, arms[0], &cases)?;
        }
        let mut results = Vec::new();
        for arm in arms {
            self.b.switch_to(arm);
            results.push(self.nested(ty)?);
        }
        let join = self.b.block()?;
        self.b.switch_to(join);
        let phi = self.b.phi(ty)?;
        for (value, from) in results {
            self.b.add_incoming(phi, value, from)?;
            self.b.switch_to(from);
            self.b.branch(join)?;
        }
        self.b.switch_to(join);
        Ok(phi)
    }

    /// A loop of at most eight turns that carries a value, and may break early.
    pub(super) fn counted_loop(&mut self) -> Result<Value> {
        let ty = self.any_type()?;
        let (initial, limit) = (self.value(ty)?, self.index(8)?);
        let (before, head) = (self.b.current_block()?, self.b.block()?);
        self.b.branch(head)?;
        self.b.switch_to(head);
        let (carried, counter) = (self.b.phi(ty)?, self.b.phi(TypeId::I32)?);
        self.values.extend([counter, carried]);
        let step = self.nested(ty)?.0;
        let next = self.b.add(carried, step)?;

        let (latch, exit) = (self.b.block()?, self.b.block()?);
        if self.choose.one_in(3) {
            let done = self.condition()?;
            self.b.branch_if(done, exit, latch)?;
        } else {
            self.b.branch(latch)?;
        }
        self.b.switch_to(latch);
        let (count, again) =
            (self.b.add(counter, 1)?, self.b.compare(Predicate::Ult, counter, limit)?);
        self.b.branch_if(again, head, exit)?;
        self.b.add_incoming(carried, initial, before)?;
        self.b.add_incoming(carried, next, latch)?;
        self.b.add_incoming(counter, 0, before)?;
        self.b.add_incoming(counter, count, latch)?;
        self.b.switch_to(exit);
        Ok(next)
    }

    /// Adds a function, which may call the earlier ones.
    pub(super) fn helper(&mut self) -> Result<()> {
        let name = self.name("helper");
        let function = self.b.function(&name, TypeId::FLOAT, &[TypeId::I32, TypeId::FLOAT])?;
        self.values = vec![self.b.parameter(0)?, self.b.parameter(1)?];
        self.body()?;
        let result = self.floats(1)?;
        self.b.ret_value(result)?;
        self.helpers.push(function);
        Ok(())
    }

    pub(super) fn call_helper(&mut self) -> Result<Option<Value>> {
        let Some(function) = self.choose.any(self.helpers.iter().copied()) else { return Ok(None) };
        let args = [self.int()?, self.floats(1)?];
        self.b.call(function, args).map(Some)
    }
}
