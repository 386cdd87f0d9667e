use dxil_base::{ComponentType, ResourceClass, ResourceKind};
use dxil_ir::Module;
use dxil_metadata::{DxilMetadata, ResourceProperties, SamplerFeedback, SamplerKind};

use super::layout::Layouts;
use super::{Budget, Error, Layout, lossy};

reflected! {
    /// A resource, or an array of them.
    pub struct Binding {
        /// The name; empty if it was stripped.
        pub name: String,
        /// The register class.
        pub class: ResourceClass,
        /// The shape.
        pub kind: ResourceKind,
        /// The id within its class.
        pub id: u32,
        /// The first register, unless a library leaves it to the linker.
        pub register: Option<u32>,
        /// The register space, unless a library leaves it to the linker.
        pub space: Option<u32>,
        /// The number of registers, unless it is unbounded.
        pub count: Option<u32>,
        /// The scalar type of a texture or typed buffer.
        pub component_type: Option<ComponentType>,
        /// The scalars in an element of a texture or typed buffer.
        pub components: Option<u32>,
        /// The samples of a multisampled texture, if declared.
        pub sample_count: Option<u32>,
        /// The bytes of a structured buffer's element.
        pub stride: Option<u32>,
        /// The mode of a sampler.
        pub sampler: Option<SamplerKind>,
        /// What a feedback texture records.
        pub feedback: Option<SamplerFeedback>,
        /// Whether the buffer's counter is used.
        pub has_counter: bool,
        /// Whether it is `globallycoherent`.
        pub globally_coherent: bool,
        /// Whether it is `reordercoherent`.
        pub reorder_coherent: bool,
        /// Whether it is rasterizer ordered.
        pub rasterizer_ordered: bool,
        /// The contents of a constant, texture or structured buffer.
        pub layout: Option<Layout>,
    }
}

pub(super) fn reflect(
    module: &Module,
    metadata: &DxilMetadata,
    budget: &mut Budget,
) -> Result<Vec<Binding>, Error> {
    let mut layouts = Layouts::new(module, metadata, budget);
    let known = |number: u32| (number != u32::MAX).then_some(number);
    let resources = metadata.resources.in_binding_order();
    resources
        .map(|resource| {
            let properties = ResourceProperties::of_resource(module, resource);
            Ok(Binding {
                name: lossy(&resource.name),
                class: resource.class,
                kind: resource.kind,
                id: resource.id,
                register: known(resource.lower_bound),
                space: known(resource.space),
                count: known(resource.range_size),
                component_type: properties.component_type(),
                components: properties.component_count(),
                sample_count: Some(resource.sample_count).filter(|&count| count > 0),
                stride: properties.stride(),
                sampler: (resource.class == ResourceClass::SAMPLER)
                    .then_some(resource.sampler_kind),
                feedback: resource.feedback,
                has_counter: resource.has_counter,
                globally_coherent: resource.globally_coherent,
                reorder_coherent: resource.reorder_coherent,
                rasterizer_ordered: resource.rasterizer_ordered,
                layout: layouts.of(resource)?,
            })
        })
        .collect()
}
