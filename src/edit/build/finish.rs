//! From a builder to a module, and on to a signed container.

use dxil_base::{Escaped, ResourceClass, ShaderKind};
use dxil_ir::{DataLayout, Inst, Metadata, Module, Position, TypeId};
use dxil_metadata::{DxilMetadata, EntryPoint, NodeIo, NodeIoFlags, SignatureKind};
use dxil_ops::{Call, Op};
use dxil_shader::{Analysis, Packager, ShaderFlags};

use super::stage::size_of;
use super::{ShaderBuilder, view_id};
use crate::error::{Result, ensure};

impl ShaderBuilder {
    /// Lowers the code, derives the container's parts, validates and signs.
    ///
    /// A function without a result returns where its code left off.
    pub fn finish(self) -> Result<Vec<u8>> {
        let mut bytes = Packager::new().package(&self.into_module()?)?.bytes;
        let _ = dxil_validate::validate(&bytes).into_result()?;
        dxil_container::sign(&mut bytes)?;
        Ok(bytes)
    }

    /// The lowered module with all its metadata, not yet validated.
    pub fn into_module(mut self) -> Result<Module> {
        self.end_functions()?;
        let (model, native_16_bit) = (self.model(), self.has_native_16_bit());
        let (mut module, mut metadata) = (std::mem::take(self.code.module_mut()), self.metadata);

        crate::lower(&mut module, model)?;

        let layout = DataLayout::new(&module);
        let validator = metadata.validator_version;
        for entry in metadata.shaders_mut() {
            complete_entry(&module, &layout, entry, validator.at_least(1, 5))?;
        }
        if metadata.is_library() {
            drop_unused_resources(&module, &mut metadata);
            metadata.shaders_mut().sort_by(|a, b| a.name.cmp(&b.name));
        }
        if let Some(first) = metadata.entry_points.first_mut().filter(|_| native_16_bit) {
            first.properties.flags |= ShaderFlags::NATIVE_LOW_PRECISION.bits();
        }
        Analysis::new(&module, &metadata).apply(&mut metadata);
        if let Some(entry) = metadata.entry_points.first()
            && validator.at_least(1, 1)
            && !matches!(
                metadata.kind,
                ShaderKind::COMPUTE | ShaderKind::AMPLIFICATION | ShaderKind::LIBRARY
            )
        {
            metadata.view_id_state = view_id::state(&module, metadata.kind, &entry.signatures);
        }
        identify(&mut module)?;
        metadata.encode(&mut module)?;
        Ok(module)
    }

    fn end_functions(&mut self) -> Result<()> {
        self.suspend();
        let module = self.code.module_mut();
        for function in module.functions().to_vec() {
            if let Some(Position::End(block)) =
                self.bodies.get(&function).and_then(|body| body.position)
                && module.contains(block)
                && module.terminator(block).is_none()
                && module.signature(function).0 == TypeId::VOID
            {
                module.insert(Position::End(block), Inst::Ret { value: None })?;
            }
            let open = module.blocks(function).position(|block| module.terminator(block).is_none());
            let name = Escaped::new(module.name(function));
            ensure!(
                open.is_none(),
                Ir,
                "block {} of `{name}` ends without a branch or return",
                open.unwrap_or(0)
            );
        }
        Ok(())
    }
}

/// Fills in what follows from an entry's code.
fn complete_entry(
    module: &Module,
    layout: &DataLayout,
    entry: &mut EntryPoint,
    has_usage: bool,
) -> Result<()> {
    let EntryPoint { function, signatures, properties, .. } = entry;
    let functions = function
        .iter()
        .copied()
        .chain(properties.hull.and_then(|hull| hull.patch_constant_function));
    let mut payload = 0;
    for call in functions.flat_map(|function| Call::in_function(module, function)) {
        if let Some(access) = view_id::Access::of(module, &call)
            && let Some(element) = signatures[access.signature].get_mut(access.element)
        {
            element.usage_mask |= u32::from(has_usage) << access.column;
            element.dynamic_index_mask |= u32::from(access.row.is_none()) << access.column;
        } else if let Op::GET_MESH_PAYLOAD | Op::DISPATCH_MESH = call.op()
            && let Some(ty) = call.overloads().and_then(|overloads| module.pointee(overloads[0]))
        {
            payload = size_of(layout, ty)?;
        }
    }
    if let Some(mesh) = &mut properties.mesh {
        mesh.payload_size = mesh.payload_size.max(payload);
    }
    if let Some(amplification) = &mut properties.amplification {
        amplification.payload_size = payload;
    }
    if let Some(geometry) = &mut properties.geometry {
        let streams =
            signatures[SignatureKind::Output].iter().map(|element| 1 << (element.stream & 3));
        geometry.stream_mask = streams.fold(geometry.stream_mask, |mask, bit| mask | bit).max(1);
    }
    if properties.node.launch.is_some() && properties.node.inputs.is_empty() {
        properties.node.inputs.push(NodeIo::input(NodeIoFlags::INPUT | NodeIoFlags::EMPTY, None));
    }
    Ok(())
}

/// A library's code names resources by their variables, so their ids are free to change.
fn drop_unused_resources(module: &Module, metadata: &mut DxilMetadata) {
    for &class in ResourceClass::KNOWN {
        if let Some(list) = metadata.resources.of_class_mut(class) {
            list.retain(|resource| {
                resource.global(module).is_some_and(|global| !module.is_removed(global))
            });
            (0..).zip(list).for_each(|(id, resource)| resource.id = id);
        }
    }
}

/// Names the producer, unless the caller has.
fn identify(module: &mut Module) -> Result<()> {
    if module.named_nodes("llvm.ident").is_none() {
        let name = concat!("dxil ", env!("CARGO_PKG_VERSION")).as_bytes();
        let operands = &[Some(module.add_metadata(Metadata::String(name))?)];
        let node = module.add_metadata(Metadata::Tuple { distinct: false, operands })?;
        module.set_named_nodes("llvm.ident", &[node])?;
    }
    Ok(())
}
