//! Turns an edited shader into a signed container.

use dxil_base::ResourceClass;
use dxil_container::{Container, FourCc};
use dxil_ir::{MdId, Metadata, Module, Uses};
use dxil_metadata::{DxilMetadata, Resource};
use dxil_shader::{Analysis, DxilModule, Packager, SidePart, derive};
use dxil_validate::{Rule, Validator};
use hashbrown::HashSet;

use super::state::{Side, State, keeping_edge_order};
use super::{Editor, mirror};
use crate::error::{Result, error};

/// A shader that was edited, patched or assembled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edited {
    /// The signed container.
    pub bytes: Vec<u8>,
    /// What the user should know, such as a part that was dropped. Names in it are escaped.
    pub warnings: Vec<String>,
}

/// Finishing.
impl Editor {
    /// Removes unused declarations, recomputes the shader flags, derives the parts, brings STAT and
    /// ILDB up to date, validates and signs.
    pub fn finish(self) -> Result<Edited> {
        self.finish_with(true)
    }

    /// Like [`finish`](Self::finish), but signs the shader even if it is not valid. A root signature
    /// that does not cover the bindings is still an error.
    pub fn finish_unvalidated(self) -> Result<Edited> {
        self.finish_with(false)
    }

    fn finish_with(self, validate: bool) -> Result<Edited> {
        let base = Container::parse(&self.base)?;
        let has_root_signature = base.part(FourCc::RTS0).is_some();
        let mut edited = package(self.state, base)?;
        if validate || has_root_signature {
            let report = Validator::with_limits(self.limits).validate(&edited.bytes);
            let uncovered =
                report.errors().find(|f| f.rule == Rule::ContainerRootSignatureIncompatible);
            if let Some(finding) = uncovered {
                let cause = &finding.message;
                return Err(error!(
                    Conflict,
                    "the embedded root signature does not fit the result: {cause}; strip or replace it"
                ));
            }
            if validate {
                let _ = report.into_result()?;
            }
        }
        dxil_container::sign(&mut edited.bytes)?;
        Ok(edited)
    }
}

fn package(mut state: State, base: Container<'_>) -> Result<Edited> {
    let (main, baseline) = (&mut state.main, &state.baseline);
    if state.edited_freely || state.added_resources {
        remove_unused_declarations(main, &mut state.warnings)?;
    }
    if state.edited_freely {
        state.debug.edit(|_| Err(error!(Unsupported, "it has the code from before the edit")));
    }
    // This checks the handles in what the caller changed, before anything follows them.
    encode(main)?;
    let analysis = Analysis::with_subobjects(&main.module, &main.metadata, &state.subobjects);
    if analysis.apply(&mut main.metadata) {
        encode(main)?;
    }

    state.reflection.edit(|side| {
        if !side.metadata.counters.is_empty() {
            side.metadata.counters = derive::counters(&main.module);
        }
        Ok(())
    });
    let mut warnings = state.warnings;
    let sides = [(FourCc::STAT, state.reflection), (FourCc::ILDB, state.debug)];
    let [reflection, debug] = sides.map(|(code, side)| {
        side_part(side, baseline, main).unwrap_or_else(|cause| {
            warnings.push(format!("the {code} part was dropped: {cause}"));
            SidePart::Drop
        })
    });
    let packager = Packager::new().base(base).subobjects(state.subobjects).update_flags(false);
    let package = packager.reflection(reflection).debug(debug).package(&main.module)?;
    Ok(Edited { bytes: package.bytes, warnings })
}

/// The side module after it has caught up, or why it cannot.
fn side_part(side: Side, baseline: &DxilMetadata, main: &DxilModule) -> Result<SidePart> {
    let mut side = match side {
        Side::Absent => return Ok(SidePart::Keep),
        Side::Dropped(cause) => return Err(error!(Input, "{cause}")),
        Side::Following(side) => *side,
    };
    mirror::follow(baseline, main, &mut side)
        .ok_or_else(|| error!(Input, "it lacks a resource or entry that the edit added"))?;
    encode(&mut side)?;
    Ok(SidePart::Replace(dxil_bitcode::write(&side.module)?))
}

/// Brings the metadata nodes up to date.
fn encode(unit: &mut DxilModule) -> Result<()> {
    keeping_edge_order(&mut unit.module, |module| {
        store_registers(module, &unit.metadata)?;
        Ok(unit.metadata.encode(module)?)
    })
}

/// Encoding gives every field the integer width that DXC uses, which other compilers do not always
/// share. So registers are changed in place, and if they are all that changed, nothing else is.
fn store_registers(module: &mut Module, metadata: &DxilMetadata) -> Result<()> {
    const SPACE_AND_REGISTER: [usize; 2] = [3, 4];
    for &class in ResourceClass::KNOWN {
        let nodes = resource_nodes(module, class).unwrap_or_default();
        let mut changes = Vec::new();
        for (node, resource) in nodes.into_iter().zip(metadata.resources.of_class(class)) {
            let numbers = [resource.space, resource.lower_bound];
            for (position, number) in SPACE_AND_REGISTER.into_iter().zip(numbers) {
                let stored = module.md_operands(node).get(position).copied().flatten();
                if let Some(Metadata::Value(old)) = stored.map(|id| module.metadata(id))
                    && module.as_int(old) != Some(number.into())
                {
                    let number = Metadata::Value(module.i32(number));
                    changes.push((node, position, module.add_metadata(number)?));
                }
            }
        }
        for (node, position, number) in changes {
            module.set_md_operand(node, position, Some(number))?;
        }
    }
    Ok(())
}

fn resource_nodes(module: &Module, class: ResourceClass) -> Option<Vec<MdId>> {
    let entry = *module.named_nodes("dx.entryPoints")?.first()?;
    let classes = (*module.md_operands(entry).get(3)?)?;
    let list = (*module.md_operands(classes).get(class.raw() as usize)?)?;
    module.md_operands(list).iter().copied().collect()
}

/// DXIL allows no function or variable that is declared and never used.
fn remove_unused_declarations(main: &mut DxilModule, warnings: &mut Vec<String>) -> Result<()> {
    let DxilModule { module, metadata, .. } = main;
    let uses = Uses::new(module);
    // That includes a library's resources before shader model 6.6, whose symbols are variables.
    let is_unused = |resource: &mut Resource| {
        let global = resource.symbol.as_global().filter(|&id| module.contains(id));
        global.is_some_and(|id| uses.of(id).is_empty())
    };
    if metadata.is_library() {
        for &class in ResourceClass::KNOWN {
            let Some(list) = metadata.resources.of_class_mut(class) else { continue };
            let removed = list.extract_if(.., is_unused);
            warnings.extend(removed.map(|r| format!("nothing uses {}, so it was removed", r.name)));
            list.iter_mut().zip(0..).for_each(|(resource, id)| resource.id = id);
        }
    }
    let resources = metadata.resources.iter().filter(|resource| module.contains(resource.symbol));
    let resources: HashSet<_> = resources.filter_map(|resource| resource.global(module)).collect();

    let mut functions = module.functions().to_vec();
    functions.retain(|&id| !module.is_declaration(id) || !uses.of(id).is_empty());
    let mut globals = module.globals().to_vec();
    globals.retain(|&id| {
        module.global(id).initializer.is_some()
            || !uses.of(id).is_empty()
            || resources.contains(&id)
    });
    module.set_functions(functions)?;
    Ok(module.set_globals(globals)?)
}
