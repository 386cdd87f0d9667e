//! How code gets at the declared resources: by range id, or in a library through their globals.

use dxil_base::ResourceClass;
use dxil_ir::{CastOp, Inst, InstId, Module, Value};
use dxil_metadata::{Resource, ResourceProperties};
use hashbrown::{HashMap, HashSet};

use super::instructions::definition;
use crate::context::Context;
use crate::findings::{Place, fail};
use crate::resources::Label;

/// More steps of indexing than an array can have dimensions. It ends the cycles of dead code.
const LONGEST_PATH: usize = 1024;

#[derive(Default)]
pub(super) struct Resources {
    /// By class and range id, for the shader models that have range ids.
    ranges: [Vec<ResourceProperties>; 4],
    /// By their symbols, in a library.
    symbols: HashMap<Value, ResourceProperties>,
    /// Whether a symbol may go to something that is not allowed.
    is_suspect: bool,
}

fn symbol_of(module: &Module, resource: &Resource) -> Value {
    resource.global(module).map_or(resource.symbol, Value::from)
}

impl Resources {
    pub(super) fn new(cx: &Context<'_>) -> Self {
        let (module, declared, mut all) = (cx.module, &cx.metadata.resources, Self::default());
        let properties = |resource| ResourceProperties::of_resource(module, resource);
        if !cx.is_library {
            for (ranges, &class) in all.ranges.iter_mut().zip(ResourceClass::KNOWN) {
                ranges.extend(declared.of_class(class).iter().map(properties));
            }
            return all;
        }
        for resource in declared.iter() {
            let own = properties(resource);
            if *all.symbols.entry(symbol_of(module, resource)).or_insert(own) != own {
                fail!(
                    cx,
                    InstrResourceMapToSingleEntry,
                    "{} shares its global with a different resource",
                    Label(resource)
                );
            }
        }
        let is_address = |id: Value| {
            matches!(
                definition(module, id),
                Some(Inst::GetElementPtr { .. } | Inst::Cast { op: CastOp::BitCast, .. })
            )
        };
        let others = module
            .constants()
            .filter(|&id| !is_address(id.into()))
            .flat_map(|id| module.constant_operands(id));
        let initializers = module.globals().iter().filter_map(|&id| module.global(id).initializer);
        all.is_suspect = others
            .copied()
            .chain(initializers)
            .any(|part| module.pointee(module.type_of(part)).is_some());
        all
    }

    pub(super) fn of_range(&self, class: u64, range: u64) -> Option<ResourceProperties> {
        self.ranges.get(class as usize)?.get(range as usize).copied()
    }

    /// The resource that `value` comes from by indexing and loading.
    pub(super) fn behind(&self, module: &Module, mut value: Value) -> Option<ResourceProperties> {
        for _ in 0..LONGEST_PATH {
            match definition(module, value) {
                Some(Inst::GetElementPtr { pointer, .. } | Inst::Load { pointer, .. }) => {
                    value = pointer
                }
                _ if value.is_local() => return None,
                _ => return self.symbols.get(&value).copied(),
            }
        }
        None
    }

    pub(super) fn note_use(&mut self, module: &Module, user: InstId, operand: Value) {
        let is_allowed = matches!(
            module.inst(user),
            Inst::GetElementPtr { .. } | Inst::Load { .. } | Inst::Call { .. }
        );
        let is_cast =
            operand.is_constant() && matches!(definition(module, operand), Some(Inst::Cast { .. }));
        self.is_suspect |= is_cast || !is_allowed && self.behind(module, operand).is_some();
    }

    /// Follows each resource forward, which takes a table of uses and so needs a suspicion.
    pub(super) fn check_users(&self, cx: &Context<'_>) {
        if !self.is_suspect {
            return;
        }
        let (module, mut seen, mut pending) = (cx.module, HashSet::new(), Vec::new());
        for resource in cx.metadata.resources.iter() {
            pending.push(symbol_of(module, resource));
            while let Some(value) = pending.pop() {
                let uses = if seen.insert(value) { cx.uses().of(value) } else { &[] };
                for user in uses.iter().map(|found| found.user) {
                    match definition(module, user) {
                        Some(Inst::GetElementPtr { .. } | Inst::Load { .. }) => pending.push(user),
                        Some(Inst::Call { .. }) => {}
                        Some(Inst::Cast { op: CastOp::BitCast, .. })
                            if cx.uses().of(user).is_empty() => {}
                        other => {
                            let place = user.as_inst().map_or(Place::Shader, Place::Inst);
                            let what = other.map_or("a constant", |inst| inst.name());
                            fail!(
                                cx,
                                place,
                                InstrResourceUser,
                                "{} goes to {what}, but can only be indexed, loaded and made into \
                                 a handle",
                                Label(resource)
                            );
                        }
                    }
                }
            }
        }
    }
}
