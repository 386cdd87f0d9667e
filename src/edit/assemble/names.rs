//! Gives a stripped module the names and layouts that an earlier STAT part knows, as far as they
//! still apply after resources or functions were added, removed or changed.

use std::hash::Hash;

use dxil_base::Escaped;
use dxil_ir::{Module, Type, TypeId};
use dxil_metadata::{FieldAnnotation, Resource, StructAnnotation, TemplateArgument};
use dxil_shader::DxilModule;
use hashbrown::HashMap;

/// Returns a warning if a layout no longer fits its struct.
pub(super) fn restore(
    new: &mut DxilModule,
    old: &DxilModule,
) -> Result<Option<String>, dxil_ir::Error> {
    let mut unclaimed: Vec<_> = old.metadata.resources.iter().map(Some).collect();
    match_resources(new, &old.module, &mut unclaimed, |r| (r.space, r.lower_bound));
    // One that moved is still known if it is the only one of its type left, or kept its number.
    match_resources(new, &old.module, &mut unclaimed, |_| ());
    match_resources(new, &old.module, &mut unclaimed, |r| r.id);

    let types = import_types(&mut new.module, &old.module)?;
    let mut changed = None;
    for annotation in &old.metadata.struct_annotations {
        let imported = import_struct(annotation, &types);
        changed = changed.or(old.module.struct_name(annotation.ty).filter(|_| imported.is_none()));
        new.metadata.struct_annotations.extend(imported);
    }
    if new.metadata.function_annotations.is_empty() {
        let functions: HashMap<_, _> =
            new.module.functions().iter().map(|&id| (new.module.name(id), id)).collect();
        for mut annotation in old.metadata.function_annotations.iter().cloned() {
            if let Some(&function) = functions.get(old.module.name(annotation.function))
                && types[old.module.type_of(annotation.function).index()]
                    == Some(new.module.type_of(function))
            {
                annotation.function = function;
                let parameters = annotation.parameters.iter_mut().chain([&mut annotation.result]);
                forget_layouts(parameters.map(|parameter| &mut parameter.field));
                new.metadata.function_annotations.push(annotation);
            }
        }
    }
    Ok(changed.map(|name| {
        format!("%{} has changed, so reflection no longer has its layout", Escaped::new(name))
    }))
}

/// Names each nameless resource after the one old resource with its class, type and `key`.
fn match_resources<K: Hash + Eq>(
    new: &mut DxilModule,
    old: &Module,
    unclaimed: &mut [Option<&Resource>],
    key: impl Fn(&Resource) -> K,
) {
    let identity = |module: &Module, resource: &Resource| {
        let type_name = module.struct_name(resource.hlsl_type(module)).map(<[u8]>::to_vec);
        (resource.class, resource.kind, type_name, key(resource))
    };
    let mut groups = HashMap::<_, (Vec<_>, Vec<_>)>::new();
    for slot in unclaimed {
        if let Some(resource) = *slot {
            groups.entry(identity(old, resource)).or_default().0.push(slot);
        }
    }
    for resource in new.metadata.resources.iter_mut().filter(|resource| resource.name.is_empty()) {
        groups.entry(identity(&new.module, resource)).or_default().1.push(resource);
    }
    for (mut before, mut after) in groups.into_values() {
        if let ([before], [after]) = (&mut before[..], &mut after[..]) {
            after.name = before.take().map(|resource| resource.name.clone()).unwrap_or_default();
        }
    }
}

/// The counterpart of each old type. A struct whose name now stands for other fields has none.
fn import_types(new: &mut Module, old: &Module) -> Result<Vec<Option<TypeId>>, dxil_ir::Error> {
    let named = |id| Some((new.struct_name(id).filter(|name| !name.is_empty())?.to_vec(), id));
    let structs: HashMap<_, _> = new.types().filter_map(named).collect();
    let mut types: Vec<Option<TypeId>> = Vec::new();
    for id in old.types() {
        let parts: Option<Vec<_>> =
            old.ty(id).parts().map(|part| *types.get(part.index())?).collect();
        let Some(parts) = parts else {
            types.push(None);
            continue;
        };
        let ty = match old.ty(id) {
            Type::Pointer { address_space, .. } => {
                Type::Pointer { pointee: parts[0], address_space }
            }
            Type::Array { len, .. } => Type::Array { element: parts[0], len },
            Type::Vector { len, .. } => Type::Vector { element: parts[0], len },
            Type::Struct { packed, .. } => Type::Struct { fields: &parts, packed },
            Type::Function { variadic, .. } => {
                Type::Function { result: parts[0], params: &parts[1..], variadic }
            }
            simple => simple,
        };
        types.push(match old.struct_name(id).map(|name| (name, structs.get(name))) {
            None => Some(new.add_type(ty)?),
            Some((_, Some(&known))) => Some(known).filter(|&known| new.ty(known) == ty),
            Some((name, None)) => {
                let added = new.add_struct(name);
                if let Type::Struct { fields, packed } = ty {
                    new.set_struct_body(added, fields, packed)?;
                }
                Some(added)
            }
        });
    }
    Ok(types)
}

fn import_struct(old: &StructAnnotation, types: &[Option<TypeId>]) -> Option<StructAnnotation> {
    let mut annotation = old.clone();
    (annotation.ty, annotation.layout) = (types[old.ty.index()]?, Default::default());
    for argument in &mut annotation.template_arguments {
        match argument {
            TemplateArgument::Type(ty) => *ty = types[ty.index()]?,
            TemplateArgument::Integer(_) => {}
            _ => return None,
        }
    }
    forget_layouts(&mut annotation.fields);
    Some(annotation)
}

/// Unknown tags are handles into the old module.
fn forget_layouts<'a>(fields: impl IntoIterator<Item = &'a mut FieldAnnotation>) {
    let mut pending: Vec<_> = fields.into_iter().collect();
    while let Some(field) = pending.pop() {
        field.layout = Default::default();
        pending.extend(&mut field.bit_fields);
    }
}
