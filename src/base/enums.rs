//! Enumerations that the metadata and several container parts share, with DXIL's numbers.

use crate::open_enum;

open_enum! {
    /// A pipeline stage, or a library.
    pub struct ShaderKind(u32) {
        PIXEL = 0 => "pixel",
        VERTEX = 1 => "vertex",
        GEOMETRY = 2 => "geometry",
        HULL = 3 => "hull",
        DOMAIN = 4 => "domain",
        COMPUTE = 5 => "compute",
        LIBRARY = 6 => "library",
        RAY_GENERATION = 7 => "ray_generation",
        INTERSECTION = 8 => "intersection",
        ANY_HIT = 9 => "any_hit",
        CLOSEST_HIT = 10 => "closest_hit",
        MISS = 11 => "miss",
        CALLABLE = 12 => "callable",
        MESH = 13 => "mesh",
        AMPLIFICATION = 14 => "amplification",
        NODE = 15 => "node",
    }
}

impl ShaderKind {
    /// The prefix of this kind's compiler profile, such as `ps`. Kinds that only occur inside a
    /// library have none.
    pub const fn profile(self) -> Option<&'static str> {
        Some(match self {
            Self::PIXEL => "ps",
            Self::VERTEX => "vs",
            Self::GEOMETRY => "gs",
            Self::HULL => "hs",
            Self::DOMAIN => "ds",
            Self::COMPUTE => "cs",
            Self::LIBRARY => "lib",
            Self::MESH => "ms",
            Self::AMPLIFICATION => "as",
            _ => return None,
        })
    }

    /// The kind whose [`profile`](Self::profile) this is.
    pub fn from_profile(profile: &str) -> Option<Self> {
        Self::KNOWN.iter().copied().find(|kind| kind.profile() == Some(profile))
    }

    /// Whether this is one of the six ray tracing stages.
    pub const fn is_ray_tracing(self) -> bool {
        Self::RAY_GENERATION.0 <= self.0 && self.0 <= Self::CALLABLE.0
    }
}

open_enum! {
    /// The scalar type of a signature element, a typed resource or a buffer member.
    pub struct ComponentType(u32) {
        INVALID = 0 => "invalid",
        I1 = 1 => "i1",
        I16 = 2 => "i16",
        U16 = 3 => "u16",
        I32 = 4 => "i32",
        U32 = 5 => "u32",
        I64 = 6 => "i64",
        U64 = 7 => "u64",
        F16 = 8 => "f16",
        F32 = 9 => "f32",
        F64 = 10 => "f64",
        SNORM_F16 = 11 => "snorm_f16",
        UNORM_F16 = 12 => "unorm_f16",
        SNORM_F32 = 13 => "snorm_f32",
        UNORM_F32 = 14 => "unorm_f32",
        SNORM_F64 = 15 => "snorm_f64",
        UNORM_F64 = 16 => "unorm_f64",
        PACKED_S8X32 = 17 => "packed_s8x32",
        PACKED_U8X32 = 18 => "packed_u8x32",
        I8 = 19 => "i8",
        U8 = 20 => "u8",
        F8_E4M3FN = 21 => "f8_e4m3fn",
        F8_E5M2 = 22 => "f8_e5m2",
    }
}

open_enum! {
    /// The system value that a signature element carries, if any.
    pub struct SemanticKind(u32) {
        ARBITRARY = 0 => "arbitrary",
        VERTEX_ID = 1 => "vertex_id",
        INSTANCE_ID = 2 => "instance_id",
        POSITION = 3 => "position",
        RENDER_TARGET_ARRAY_INDEX = 4 => "render_target_array_index",
        VIEWPORT_ARRAY_INDEX = 5 => "viewport_array_index",
        CLIP_DISTANCE = 6 => "clip_distance",
        CULL_DISTANCE = 7 => "cull_distance",
        OUTPUT_CONTROL_POINT_ID = 8 => "output_control_point_id",
        DOMAIN_LOCATION = 9 => "domain_location",
        PRIMITIVE_ID = 10 => "primitive_id",
        GS_INSTANCE_ID = 11 => "gs_instance_id",
        SAMPLE_INDEX = 12 => "sample_index",
        IS_FRONT_FACE = 13 => "is_front_face",
        COVERAGE = 14 => "coverage",
        INNER_COVERAGE = 15 => "inner_coverage",
        TARGET = 16 => "target",
        DEPTH = 17 => "depth",
        DEPTH_LESS_EQUAL = 18 => "depth_less_equal",
        DEPTH_GREATER_EQUAL = 19 => "depth_greater_equal",
        STENCIL_REF = 20 => "stencil_ref",
        DISPATCH_THREAD_ID = 21 => "dispatch_thread_id",
        GROUP_ID = 22 => "group_id",
        GROUP_INDEX = 23 => "group_index",
        GROUP_THREAD_ID = 24 => "group_thread_id",
        TESS_FACTOR = 25 => "tess_factor",
        INSIDE_TESS_FACTOR = 26 => "inside_tess_factor",
        VIEW_ID = 27 => "view_id",
        BARYCENTRICS = 28 => "barycentrics",
        SHADING_RATE = 29 => "shading_rate",
        CULL_PRIMITIVE = 30 => "cull_primitive",
        START_VERTEX_LOCATION = 31 => "start_vertex_location",
        START_INSTANCE_LOCATION = 32 => "start_instance_location",
    }
}

impl SemanticKind {
    /// The canonical HLSL spelling of a system value, such as `SV_Position`.
    pub fn hlsl_name(self) -> Option<&'static str> {
        const NAMES: [&str; 32] = [
            "SV_VertexID",
            "SV_InstanceID",
            "SV_Position",
            "SV_RenderTargetArrayIndex",
            "SV_ViewportArrayIndex",
            "SV_ClipDistance",
            "SV_CullDistance",
            "SV_OutputControlPointID",
            "SV_DomainLocation",
            "SV_PrimitiveID",
            "SV_GSInstanceID",
            "SV_SampleIndex",
            "SV_IsFrontFace",
            "SV_Coverage",
            "SV_InnerCoverage",
            "SV_Target",
            "SV_Depth",
            "SV_DepthLessEqual",
            "SV_DepthGreaterEqual",
            "SV_StencilRef",
            "SV_DispatchThreadID",
            "SV_GroupID",
            "SV_GroupIndex",
            "SV_GroupThreadID",
            "SV_TessFactor",
            "SV_InsideTessFactor",
            "SV_ViewID",
            "SV_Barycentrics",
            "SV_ShadingRate",
            "SV_CullPrimitive",
            "SV_StartVertexLocation",
            "SV_StartInstanceLocation",
        ];
        NAMES.get(self.0.checked_sub(1)? as usize).copied()
    }

    /// The system value with this HLSL name, in any ASCII case and without an index.
    pub fn from_hlsl_name(name: &str) -> Option<Self> {
        let matches = |known: &str| known.eq_ignore_ascii_case(name);
        Self::KNOWN.iter().copied().find(|kind| kind.hlsl_name().is_some_and(matches))
    }
}

open_enum! {
    /// How a signature element varies across a primitive.
    pub struct InterpolationMode(u32) {
        UNDEFINED = 0 => "undefined",
        CONSTANT = 1 => "constant",
        LINEAR = 2 => "linear",
        CENTROID = 3 => "centroid",
        NOPERSPECTIVE = 4 => "noperspective",
        NOPERSPECTIVE_CENTROID = 5 => "noperspective_centroid",
        SAMPLE = 6 => "sample",
        NOPERSPECTIVE_SAMPLE = 7 => "noperspective_sample",
    }
}

open_enum! {
    /// The register class of a resource: `t`, `u`, `b` or `s`.
    pub struct ResourceClass(u32) {
        SRV = 0 => "srv",
        UAV = 1 => "uav",
        CBV = 2 => "cbv",
        SAMPLER = 3 => "sampler",
    }
}

impl ResourceClass {
    /// The letter that HLSL puts before this class's register numbers.
    pub const fn register_letter(self) -> Option<char> {
        Some(match self {
            Self::SRV => 't',
            Self::UAV => 'u',
            Self::CBV => 'b',
            Self::SAMPLER => 's',
            _ => return None,
        })
    }
}

open_enum! {
    /// The shape of a resource.
    pub struct ResourceKind(u32) {
        INVALID = 0 => "invalid",
        TEXTURE_1D = 1 => "texture_1d",
        TEXTURE_2D = 2 => "texture_2d",
        TEXTURE_2D_MS = 3 => "texture_2d_ms",
        TEXTURE_3D = 4 => "texture_3d",
        TEXTURE_CUBE = 5 => "texture_cube",
        TEXTURE_1D_ARRAY = 6 => "texture_1d_array",
        TEXTURE_2D_ARRAY = 7 => "texture_2d_array",
        TEXTURE_2D_MS_ARRAY = 8 => "texture_2d_ms_array",
        TEXTURE_CUBE_ARRAY = 9 => "texture_cube_array",
        TYPED_BUFFER = 10 => "typed_buffer",
        RAW_BUFFER = 11 => "raw_buffer",
        STRUCTURED_BUFFER = 12 => "structured_buffer",
        CBUFFER = 13 => "cbuffer",
        SAMPLER = 14 => "sampler",
        TBUFFER = 15 => "tbuffer",
        ACCELERATION_STRUCTURE = 16 => "acceleration_structure",
        FEEDBACK_TEXTURE_2D = 17 => "feedback_texture_2d",
        FEEDBACK_TEXTURE_2D_ARRAY = 18 => "feedback_texture_2d_array",
    }
}

open_enum! {
    /// The patch shape that hull and domain shaders work on.
    pub struct TessellatorDomain(u32) {
        UNDEFINED = 0 => "undefined",
        ISOLINE = 1 => "isoline",
        TRI = 2 => "tri",
        QUAD = 3 => "quad",
    }
}

open_enum! {
    /// How the tessellator rounds its factors.
    pub struct TessellatorPartitioning(u32) {
        UNDEFINED = 0 => "undefined",
        INTEGER = 1 => "integer",
        POW2 = 2 => "pow2",
        FRACTIONAL_ODD = 3 => "fractional_odd",
        FRACTIONAL_EVEN = 4 => "fractional_even",
    }
}

open_enum! {
    /// The primitives that the tessellator makes.
    pub struct TessellatorOutput(u32) {
        UNDEFINED = 0 => "undefined",
        POINT = 1 => "point",
        LINE = 2 => "line",
        TRIANGLE_CW = 3 => "triangle_cw",
        TRIANGLE_CCW = 4 => "triangle_ccw",
    }
}

open_enum! {
    /// What a geometry shader takes. Values 8 to 39 are patches of 1 to 32 control points.
    pub struct InputPrimitive(u32) {
        UNDEFINED = 0 => "undefined",
        POINT = 1 => "point",
        LINE = 2 => "line",
        TRIANGLE = 3 => "triangle",
        LINE_WITH_ADJACENCY = 6 => "line_with_adjacency",
        TRIANGLE_WITH_ADJACENCY = 7 => "triangle_with_adjacency",
    }
}

impl InputPrimitive {
    /// The number of control points, if this is a patch.
    pub const fn patch_control_points(self) -> Option<u32> {
        match self.0 {
            raw @ 8..=39 => Some(raw - 7),
            _ => None,
        }
    }
}

open_enum! {
    /// What a geometry shader emits.
    pub struct PrimitiveTopology(u32) {
        UNDEFINED = 0 => "undefined",
        POINT_LIST = 1 => "point_list",
        LINE_LIST = 2 => "line_list",
        LINE_STRIP = 3 => "line_strip",
        TRIANGLE_LIST = 4 => "triangle_list",
        TRIANGLE_STRIP = 5 => "triangle_strip",
    }
}

open_enum! {
    /// What a mesh shader emits.
    pub struct MeshTopology(u32) {
        UNDEFINED = 0 => "undefined",
        LINE = 1 => "line",
        TRIANGLE = 2 => "triangle",
    }
}

open_enum! {
    /// How a work graph node turns records into threads.
    pub struct NodeLaunchType(u32) {
        INVALID = 0 => "invalid",
        BROADCASTING = 1 => "broadcasting",
        COALESCING = 2 => "coalescing",
        THREAD = 3 => "thread",
    }
}

open_enum! {
    /// The kind of a ray tracing state subobject.
    pub struct SubobjectKind(u32) {
        STATE_OBJECT_CONFIG = 0 => "state_object_config",
        GLOBAL_ROOT_SIGNATURE = 1 => "global_root_signature",
        LOCAL_ROOT_SIGNATURE = 2 => "local_root_signature",
        SUBOBJECT_TO_EXPORTS_ASSOCIATION = 8 => "subobject_to_exports_association",
        SHADER_CONFIG = 9 => "shader_config",
        PIPELINE_CONFIG = 10 => "pipeline_config",
        HIT_GROUP = 11 => "hit_group",
        PIPELINE_CONFIG1 = 12 => "pipeline_config1",
    }
}

open_enum! {
    /// The geometry that a hit group handles.
    pub struct HitGroupType(u32) {
        TRIANGLES = 0 => "triangles",
        PROCEDURAL = 1 => "procedural",
    }
}
