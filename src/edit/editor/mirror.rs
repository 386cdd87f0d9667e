//! Carries changes of the DXIL part's metadata over to STAT and ILDB.
//!
//! Those modules have their own handles, keep names that the DXIL part lost, and may be written for
//! another validator version. So only what an edit changed is copied.

use dxil_base::ResourceClass;
use dxil_ir::FunctionId;
use dxil_metadata::{DxilMetadata, EntryPoint, Resource, Text};
use dxil_shader::DxilModule;
use hashbrown::HashMap;

/// Whether `side` has the resources and entries of `main`, in the same order.
pub(super) fn corresponds(main: &DxilMetadata, side: &DxilMetadata) -> bool {
    let place = |r: &Resource| (r.class, r.id, r.space, r.lower_bound, r.range_size);
    let has_function = |entry: &EntryPoint| entry.function.is_some();
    main.resources.iter().map(place).eq(side.resources.iter().map(place))
        && main.entry_points.iter().map(has_function).eq(side.entry_points.iter().map(has_function))
}

/// Makes `side`, which [`corresponds`] to `before`, correspond to `main`. It fails if `main` has a
/// resource or function that `side` knows nothing about.
pub(super) fn follow(
    before: &DxilMetadata,
    main: &DxilModule,
    side: &mut DxilModule,
) -> Option<()> {
    let after = &main.metadata;
    for &class in ResourceClass::KNOWN {
        let (old, new) = (before.resources.of_class(class), after.resources.of_class(class));
        let list = side.metadata.resources.of_class_mut(class)?;
        *list = follow_resources(old, new, list)?;
    }
    side.metadata.entry_points = follow_entries(before, main, side)?;

    let metadata = &mut side.metadata;
    (metadata.version, metadata.kind) = (after.version, after.kind);
    metadata.shader_model = after.shader_model;
    if metadata.validator_version == before.validator_version {
        metadata.validator_version = after.validator_version;
    }
    if after.view_id_state != before.view_id_state {
        metadata.view_id_state.clone_from(&after.view_id_state);
    }
    Some(())
}

/// The name in `side` of each resource of `after`, or an empty one.
pub(super) fn names(before: &DxilMetadata, after: &DxilMetadata, side: &DxilModule) -> Vec<Text> {
    let of_class = |&class| {
        let origins = origins(before.resources.of_class(class), after.resources.of_class(class));
        let named = side.metadata.resources.of_class(class);
        origins.into_iter().map(|at| at.map(|at| named[at].name.clone()).unwrap_or_default())
    };
    ResourceClass::KNOWN.iter().flat_map(of_class).collect()
}

/// Where each resource was before. If the list was rearranged, a library's variable tells, or
/// else the register.
fn origins(old: &[Resource], new: &[Resource]) -> Vec<Option<usize>> {
    let identity = |resource: &Resource| (resource.id, resource.symbol);
    if old.iter().map(identity).eq(new.iter().map(identity)) {
        return (0..new.len()).map(Some).collect();
    }
    let key = |resource: &Resource| {
        let has_variable = resource.symbol.as_global().is_some();
        (resource.symbol, (!has_variable).then_some((resource.space, resource.lower_bound)))
    };
    let positions: HashMap<_, _> = old.iter().map(key).zip(0..).collect();
    new.iter().map(|resource| positions.get(&key(resource)).copied()).collect()
}

fn follow_resources(
    old: &[Resource],
    new: &[Resource],
    side: &[Resource],
) -> Option<Vec<Resource>> {
    let origins = origins(old, new).into_iter().collect::<Option<Vec<_>>>()?;
    let follow = |(new, origin): (&Resource, usize)| {
        let (old, side) = (&old[origin], &side[origin]);
        let mut resource = new.clone();
        resource.symbol = side.symbol;
        if new.name == old.name {
            resource.name = side.name.clone();
        }
        if new.atomic_64_use == old.atomic_64_use {
            resource.atomic_64_use = side.atomic_64_use;
        }
        resource
    };
    Some(new.iter().zip(origins).map(follow).collect())
}

fn follow_entries(
    before: &DxilMetadata,
    main: &DxilModule,
    side: &DxilModule,
) -> Option<Vec<EntryPoint>> {
    let pairs = before.entry_points.iter().zip(&side.metadata.entry_points);
    let origins: HashMap<_, _> = pairs.map(|pair| (pair.0.function, pair)).collect();
    let functions = side.module.functions().iter();
    let functions: HashMap<_, _> = functions.map(|&id| (side.module.name(id), id)).collect();
    let counterpart = |id: FunctionId| functions.get(main.module.name(id)).copied();

    let follow = |new: &EntryPoint| {
        let &(old, side) = origins.get(&new.function)?;
        let mut entry = side.clone();
        entry.name = new.name.clone();
        if new.signatures != old.signatures {
            entry.signatures = new.signatures.clone();
        }
        if new.properties != old.properties {
            entry.properties = new.properties.clone();
            if let Some(hull) = &mut entry.properties.hull
                && let Some(function) = &mut hull.patch_constant_function
            {
                *function = counterpart(*function)?;
            }
        }
        Some(entry)
    };
    main.metadata.entry_points.iter().map(follow).collect()
}
