//! The module of STAT.

use dxil_base::ValidatorVersion;
use dxil_ir::{Linkage, Module};
use dxil_metadata::{DxilMetadata, EntryPoint, Resource, SignatureKind, Sources, TagLayout};

use super::counters;
use super::usage::add_missing_facts;
use crate::strip::{emit_again, strip_debug_info};
use crate::{DxilModule, Error};

/// The module that STAT holds: the declarations, names and annotations of `module`, and counts of
/// its instructions in place of the instructions.
///
/// It only knows what `module` knows, so derive it before [`strip_reflection`](crate::strip_reflection).
pub fn reflection_module(module: &Module, metadata: &DxilMetadata) -> Result<Module, Error> {
    let mut metadata = metadata.clone();
    add_missing_facts(module, &mut metadata);
    metadata.validator_version = ValidatorVersion::NONE;
    metadata.counters = counters(module);
    metadata.subobjects.clear();
    metadata.root_signature = None;

    let mut module = module.clone();
    if strip_debug_info(&mut module)? {
        metadata.sources = Sources::default();
    }
    for function in module.functions().to_vec() {
        if !module.is_declaration(function) {
            while let Some(block) = module.entry_block(function) {
                module.remove_block(block)?;
            }
            let function = module.function_mut(function);
            function.symbol.linkage = Linkage::External;
            function.attachments.clear();
        }
    }
    emit_again(&metadata, &mut module)?;
    Ok(module)
}

/// An existing STAT with the bindings, attributes and counts of `module`; `None` unless the two
/// declare the same resources and entry points.
pub(crate) fn updated_reflection(
    old: DxilModule,
    module: &Module,
    new: &DxilMetadata,
) -> Result<Option<Module>, Error> {
    let DxilModule { module: mut reflection, mut metadata } = old;
    let resource = |module: &Module, resource: &Resource| {
        let type_name = module.struct_name(resource.hlsl_type(module)).map(<[u8]>::to_vec);
        (resource.class, resource.kind, resource.size, resource.stride, type_name)
    };
    let old_resources = metadata.resources.iter().map(|old| resource(&reflection, old));
    let export = |entry: &EntryPoint| new.is_library().then(|| entry.name.clone());
    if metadata.kind != new.kind
        || !old_resources.eq(new.resources.iter().map(|new| resource(module, new)))
        || !metadata.entry_points.iter().map(export).eq(new.entry_points.iter().map(export))
    {
        return Ok(None);
    }

    // Handles, which unknown tags hold too, mean nothing in another module.
    for (old, source) in metadata.resources.iter_mut().zip(new.resources.iter()) {
        let before = std::mem::replace(old, source.clone());
        (old.symbol, old.layout) = (before.symbol, before.layout);
        if old.name.is_empty() {
            old.name = before.name;
        }
    }
    for (old, source) in metadata.entry_points.iter_mut().zip(&new.entry_points) {
        let before = std::mem::replace(old, source.clone());
        forget_layouts(old);
        old.function = before.function;
        if let Some(hull) = &mut old.properties.hull {
            hull.patch_constant_function =
                before.properties.hull.and_then(|hull| hull.patch_constant_function);
        }
        // Before validator 1.5 only STAT knows which components are used.
        for kind in SignatureKind::ALL.into_iter().filter(|_| !new.validator_version.at_least(1, 5))
        {
            for (element, before) in old.signatures[kind].iter_mut().zip(&before.signatures[kind]) {
                element.usage_mask = before.usage_mask;
            }
        }
    }
    (metadata.version, metadata.shader_model) = (new.version, new.shader_model);
    metadata.view_id_state.clone_from(&new.view_id_state);
    metadata.counters = counters(module);
    metadata.encode(&mut reflection)?;
    Ok(Some(reflection))
}

fn forget_layouts(entry: &mut EntryPoint) {
    entry.properties.layout = TagLayout::default();
    let node = &mut entry.properties.node;
    for io in node.inputs.iter_mut().chain(&mut node.outputs) {
        io.layout = TagLayout::default();
        io.record.iter_mut().for_each(|record| record.layout = TagLayout::default());
    }
    for kind in SignatureKind::ALL {
        entry.signatures[kind].iter_mut().for_each(|element| element.layout = TagLayout::default());
    }
}
