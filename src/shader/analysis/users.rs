//! Finds the functions of a library that use a symbol.

use dxil_ir::{FunctionId, Module, Value};

use super::Analysis;
use crate::Error;

/// Whether a value is a symbol, or a constant that may hold one.
#[inline]
pub(super) fn leads_to_symbols(module: &Module, value: Value) -> bool {
    match value.as_const() {
        Some(constant) => !module.constant_operands(constant).is_empty(),
        None => value.is_constant(),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    /// The functions whose own body mentions a symbol, also inside constants.
    Body,
    /// Those, and all that call them.
    Callers,
}

pub(crate) struct Users {
    /// Each used value with a function, constant or symbol that uses it, sorted.
    edges: Vec<(Value, Value)>,
    /// At the first edge of each value, the last search that met the value.
    seen: Vec<u32>,
    search: u32,
    /// Many symbols behind one much-used constant would take quadratic time and space.
    steps_left: usize,
}

impl Users {
    pub(crate) fn new(module: &Module, analysis: &Analysis) -> Self {
        let members = module.constants().flat_map(|id| {
            module.constant_operands(id).iter().map(move |&member| (member, Value::from(id)))
        });
        let globals = module.globals().iter();
        let initializers =
            globals.filter_map(|&id| Some((module.global(id).initializer?, id.into())));
        let aliases = module.aliases().iter().map(|&id| (module.alias(id).target, id.into()));
        let others = members.chain(initializers).chain(aliases);
        let mut edges = analysis.mentions.clone();
        edges.extend(others.filter(|&(used, _)| leads_to_symbols(module, used)));
        edges.sort_unstable();
        edges.dedup();
        let steps_left = module.inst_table_len().saturating_mul(256).saturating_add(1 << 22);
        Self { seen: vec![0; edges.len()], edges, search: 0, steps_left }
    }

    pub(crate) fn of(&mut self, symbol: Value, reach: Reach) -> Result<Vec<FunctionId>, Error> {
        self.search += 1;
        let (mut found, mut pending) = (Vec::new(), vec![symbol]);
        while let Some(value) = pending.pop() {
            let first = self.edges.partition_point(|edge| edge.0 < value);
            let is_used = self.edges.get(first).is_some_and(|edge| edge.0 == value);
            if !is_used || std::mem::replace(&mut self.seen[first], self.search) == self.search {
                continue;
            }
            for &(_, user) in self.edges[first..].iter().take_while(|edge| edge.0 == value) {
                self.steps_left = self.steps_left.checked_sub(1).ok_or_else(|| {
                    Error::Unrepresentable("too many functions share too many globals".into())
                })?;
                let function = user.as_function();
                found.extend(function);
                pending.extend((function.is_none() || reach == Reach::Callers).then_some(user));
            }
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }
}
