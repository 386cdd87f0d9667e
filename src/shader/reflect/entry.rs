//! Shaders: their attributes and signatures.

use dxil_base::*;
use dxil_ir::Module;
use dxil_metadata::{DxilMetadata, EntryPoint, SignatureElement};

use super::{Node, lossy};
use crate::ShaderFlags;

reflected! {
    /// A shader. What its stage does not have is `None` or empty.
    pub struct Entry {
        /// The name in the source.
        pub name: String,
        /// The name in the module, which in a library may be mangled.
        pub symbol: String,
        /// The stage.
        pub kind: ShaderKind,
        /// The threads of a group.
        pub thread_group_size: Option<[u32; 3]>,
        /// The wave sizes that it asks for.
        pub wave_size: Option<WaveSize>,
        /// The bytes of a ray or mesh payload, or of a callable shader's parameter.
        pub payload_size: Option<u32>,
        /// The bytes of hit attributes.
        pub attribute_size: Option<u32>,
        /// Whether a pixel shader runs after the depth and stencil tests.
        pub early_depth_stencil: bool,
        /// The attributes of a geometry shader.
        pub geometry: Option<Geometry>,
        /// The attributes of a hull or domain shader.
        pub tessellation: Option<Tessellation>,
        /// The attributes of a mesh shader.
        pub mesh: Option<Mesh>,
        /// The attributes of a work graph node.
        pub node: Option<Node>,
        /// The input signature.
        pub inputs: Vec<Element>,
        /// The output signature.
        pub outputs: Vec<Element>,
        /// What a hull shader writes, or a domain shader reads, once for each patch.
        pub patch_constants: Vec<Element>,
        /// What a mesh shader writes for each primitive.
        pub primitive_outputs: Vec<Element>,
    }

    /// A range of wave sizes. For a single size, `min` and `max` are equal.
    #[derive(Copy, Eq)]
    pub struct WaveSize {
        /// The least size.
        pub min: u32,
        /// The greatest size.
        pub max: u32,
        /// The preferred size.
        pub preferred: Option<u32>,
    }

    /// The attributes of a geometry shader.
    pub struct Geometry {
        /// What it takes.
        pub input_primitive: InputPrimitive,
        /// What it emits.
        pub topology: PrimitiveTopology,
        /// The most vertices that one instance emits.
        pub max_vertices: u32,
        /// How often it runs for each primitive.
        pub instances: u32,
        /// A bit for each output stream in use.
        pub stream_mask: u32,
    }

    /// The attributes of a hull or domain shader. Only a hull shader has the optional ones.
    pub struct Tessellation {
        /// The shape of a patch.
        pub domain: TessellatorDomain,
        /// The control points that it takes.
        pub input_control_points: u32,
        /// The control points that it makes.
        pub output_control_points: Option<u32>,
        /// How factors are rounded.
        pub partitioning: Option<TessellatorPartitioning>,
        /// What the tessellator makes.
        pub output_primitive: Option<TessellatorOutput>,
        /// The greatest factor.
        pub max_factor: Option<f32>,
        /// The name of the function that runs once for each patch.
        pub patch_constant_function: Option<String>,
    }

    /// The attributes of a mesh shader.
    pub struct Mesh {
        /// The kind of primitive.
        pub topology: MeshTopology,
        /// The most vertices that a group makes.
        pub max_vertices: u32,
        /// The most primitives that a group makes.
        pub max_primitives: u32,
    }

    /// One semantic of a signature.
    pub struct Element {
        /// The semantic without an index, such as `TEXCOORD`.
        pub semantic: String,
        /// The semantic index of each row.
        pub indices: Vec<u32>,
        /// The system value that it carries.
        pub system_value: Option<SemanticKind>,
        /// The type of each value.
        pub component_type: ComponentType,
        /// How it is interpolated.
        pub interpolation: InterpolationMode,
        /// The first register, if it has one.
        pub register: Option<u32>,
        /// The number of registers.
        pub rows: u32,
        /// Its components in each register: 1 for x, up to 8 for w.
        pub mask: u8,
        /// The components that the shader reads or writes. Validators before 1.5 do not record it.
        pub used_mask: Option<u8>,
        /// A geometry shader's output stream.
        pub stream: u32,
    }
}

impl Entry {
    pub(super) fn new(module: &Module, metadata: &DxilMetadata, entry: &EntryPoint) -> Self {
        let (properties, kind) = (&entry.properties, metadata.kind_of(entry));
        let has_usage = metadata.validator_version.at_least(1, 5);
        let reflect = |elements: &[SignatureElement]| -> Vec<_> {
            elements.iter().map(|element| Element::new(element, has_usage)).collect()
        };
        let third = reflect(&entry.signatures.patch_constant_or_primitive);
        let (patch_constants, primitive_outputs) =
            if kind == ShaderKind::MESH { (Vec::new(), third) } else { (third, Vec::new()) };
        let hull = properties.hull.as_ref();
        let patch = hull.map(|hull| (hull.domain, hull.input_control_points));
        let patch =
            patch.or(properties.domain.map(|state| (state.domain, state.input_control_points)));
        let symbol = lossy(&entry.name);
        Self {
            name: dxil_rdat::demangle(&symbol).into(),
            symbol,
            kind,
            thread_group_size: properties.thread_group_size(),
            wave_size: properties.wave_sizes().filter(|size| size.min > 0).map(|size| WaveSize {
                min: size.min,
                max: if size.max == 0 { size.min } else { size.max },
                preferred: Some(size.preferred).filter(|&preferred| preferred > 0),
            }),
            payload_size: (properties.ray_payload_size)
                .or(properties.mesh.map(|mesh| mesh.payload_size))
                .or(properties.amplification.map(|state| state.payload_size)),
            attribute_size: properties.ray_attribute_size,
            early_depth_stencil: properties.flags & ShaderFlags::EARLY_DEPTH_STENCIL.bits() != 0,
            geometry: properties.geometry.map(|state| Geometry {
                input_primitive: state.input_primitive,
                topology: state.topology,
                max_vertices: state.max_vertex_count,
                instances: state.instance_count,
                stream_mask: state.stream_mask,
            }),
            tessellation: patch.map(|(domain, input_control_points)| Tessellation {
                domain,
                input_control_points,
                output_control_points: hull.map(|hull| hull.output_control_points),
                partitioning: hull.map(|hull| hull.partitioning),
                output_primitive: hull.map(|hull| hull.output_primitive),
                max_factor: hull.map(|hull| hull.max_tess_factor),
                patch_constant_function: hull.and_then(|hull| hull.patch_constant_function).map(
                    |function| {
                        // Many entries can share one function, and so one very long name.
                        let name = module.name(function);
                        dxil_rdat::demangle(&lossy(&name[..name.len().min(4096)])).into()
                    },
                ),
            }),
            mesh: properties.mesh.map(|mesh| Mesh {
                topology: mesh.topology,
                max_vertices: mesh.max_vertex_count,
                max_primitives: mesh.max_primitive_count,
            }),
            node: (kind == ShaderKind::NODE).then(|| Node::new(entry)),
            inputs: reflect(&entry.signatures.input),
            outputs: reflect(&entry.signatures.output),
            patch_constants,
            primitive_outputs,
        }
    }
}

impl Element {
    fn new(element: &SignatureElement, has_usage: bool) -> Self {
        let first = if element.is_allocated() { element.start_column.clamp(0, 3) } else { 0 };
        let in_register = |columns: u32| ((columns & 0xf) << first & 0xf) as u8;
        Self {
            semantic: lossy(element.semantic_name()),
            indices: element.indices.clone(),
            system_value: Some(element.semantic).filter(|&kind| kind != SemanticKind::ARBITRARY),
            component_type: element.component_type,
            interpolation: element.interpolation,
            register: element.start_row.try_into().ok(),
            rows: element.rows,
            mask: in_register((1 << element.columns.min(4)) - 1),
            used_mask: has_usage.then(|| in_register(element.usage_mask)),
            stream: element.stream,
        }
    }
}
