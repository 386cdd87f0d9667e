//! The state of a shader being generated, and the choice of its statements.

use dxil_base::ShaderKind;
use dxil_ir::{FunctionId, TypeId, Value};

use super::choices::Choices;
use super::resources::Bound;
use crate::ShaderBuilder;
use crate::error::Result;

pub(super) struct Program<'a, 'data> {
    pub(super) b: ShaderBuilder,
    pub(super) choose: Choices<'a, 'data>,
    /// The values that the next statement can use. None is a constant, because the validator
    /// refuses some constant arguments, such as a zero divisor.
    pub(super) values: Vec<Value>,
    pub(super) resources: Vec<Bound>,
    /// Functions from `(i32, float)` to `float`.
    pub(super) helpers: Vec<FunctionId>,
    /// The payload of rays, in a ray tracing library.
    pub(super) payload: Option<TypeId>,
    pub(super) has_group: bool,
    pub(super) depth: u32,
    pub(super) statements_left: u32,
    pub(super) group_shared_left: u32,
    max_statements: u32,
    names: u32,
}

impl<'a, 'data> Program<'a, 'data> {
    pub(super) fn new(b: ShaderBuilder, choose: Choices<'a, 'data>, max_statements: u32) -> Self {
        Self {
            b,
            choose,
            values: Vec::new(),
            resources: Vec::new(),
            helpers: Vec::new(),
            payload: None,
            has_group: false,
            depth: 0,
            statements_left: 0,
            group_shared_left: 8,
            max_statements,
            names: 0,
        }
    }

    pub(super) fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub(super) fn has_model(&self, minor: u32) -> bool {
        self.b.model().at_least(6, minor)
    }

    pub(super) fn is_stage(&self, stage: ShaderKind) -> bool {
        self.b.stage == Some(stage)
    }

    /// Starts the current function's code with one value to compute from.
    pub(super) fn begin(&mut self) -> Result<()> {
        let seed = self.load_constant(TypeId::I32)?;
        self.values = vec![seed];
        Ok(())
    }

    pub(super) fn body(&mut self) -> Result<()> {
        self.statements_left = self.choose.number(0..=self.max_statements);
        self.statements(u32::MAX)?;
        self.store_buffer()
    }

    pub(super) fn statements(&mut self, most: u32) -> Result<()> {
        for _ in 0..most {
            let Some(left) = self.statements_left.checked_sub(1) else { break };
            self.statements_left = left;
            let value = self.statement()?;
            self.values.extend(value.filter(|value| !value.is_constant()));
        }
        Ok(())
    }

    fn statement(&mut self) -> Result<Option<Value>> {
        const MAX_DEPTH: u32 = 3;
        let may_nest = self.depth < MAX_DEPTH;
        match self.choose.number(0..=23) {
            0..=2 => self.operation(),
            3 => self.selection().map(Some),
            4 => self.conversion().map(Some),
            5 | 6 => self.vector_work().map(Some),
            7 | 8 => self.load_buffer().map(Some),
            9..=11 => self.store_buffer().map(|()| None),
            12 | 13 => self.texture(),
            14 => self.atomic().map(Some),
            15 => self.variable().map(Some),
            16 if may_nest => self.branches().map(Some),
            17 if may_nest => self.counted_loop().map(Some),
            18 => self.call_helper(),
            19 => self.stage_effect(),
            20 if self.has_model(5) => self.ray_query().map(Some),
            _ => self.arithmetic().map(Some),
        }
    }
}
