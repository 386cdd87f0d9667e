//! The stages, with the attributes that each cannot do without.

use dxil_base::{NodeLaunchType, ShaderKind, ShaderModel};
use dxil_ir::{DataLayout, Module, TypeId};
use dxil_metadata::{
    AmplificationState, DomainState, EntryProperties, GeometryState, HullState, MeshState, NodeId,
};

use crate::error::{Result, error};

/// What an entry point is. Optional attributes are in [`properties_mut`](crate::ShaderBuilder::properties_mut).
///
/// The types of the ray tracing stages are structs, which the entry takes by pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Stage {
    /// A vertex shader.
    Vertex,
    /// A hull shader. Its patch constant function is made with it.
    Hull(HullState),
    /// A domain shader.
    Domain(DomainState),
    /// A geometry shader. Its stream mask follows from its outputs, and no instances means one.
    Geometry(GeometryState),
    /// A pixel shader.
    Pixel,
    /// A compute shader with this thread group.
    Compute([u32; 3]),
    /// An amplification shader with this thread group. Its payload size follows from its code.
    Amplification([u32; 3]),
    /// A mesh shader. Its payload size grows to what its code reads.
    Mesh(MeshState),
    /// A work graph node with this thread group.
    Node(NodeLaunchType, [u32; 3]),
    /// A ray generation shader.
    RayGeneration,
    /// An intersection shader.
    Intersection,
    /// An any-hit shader with this payload and these attributes.
    AnyHit(TypeId, TypeId),
    /// A closest-hit shader with this payload and these attributes.
    ClosestHit(TypeId, TypeId),
    /// A miss shader with this payload.
    Miss(TypeId),
    /// A callable shader with this parameter.
    Callable(TypeId),
}

impl Stage {
    /// Its kind.
    pub fn kind(&self) -> ShaderKind {
        match self {
            Self::Vertex => ShaderKind::VERTEX,
            Self::Hull(_) => ShaderKind::HULL,
            Self::Domain(_) => ShaderKind::DOMAIN,
            Self::Geometry(_) => ShaderKind::GEOMETRY,
            Self::Pixel => ShaderKind::PIXEL,
            Self::Compute(_) => ShaderKind::COMPUTE,
            Self::Amplification(_) => ShaderKind::AMPLIFICATION,
            Self::Mesh(_) => ShaderKind::MESH,
            Self::Node(..) => ShaderKind::NODE,
            Self::RayGeneration => ShaderKind::RAY_GENERATION,
            Self::Intersection => ShaderKind::INTERSECTION,
            Self::AnyHit(..) => ShaderKind::ANY_HIT,
            Self::ClosestHit(..) => ShaderKind::CLOSEST_HIT,
            Self::Miss(_) => ShaderKind::MISS,
            Self::Callable(_) => ShaderKind::CALLABLE,
        }
    }

    pub(super) fn min_model(&self) -> ShaderModel {
        let minor = match self {
            Self::Node(..) => 8,
            Self::Amplification(_) | Self::Mesh(_) => 5,
            _ if self.kind().is_ray_tracing() => 3,
            _ => 0,
        };
        ShaderModel::new(6, minor)
    }

    /// The structs that the entry's parameters point to.
    pub(super) fn parameters(&self) -> Vec<TypeId> {
        match *self {
            Self::AnyHit(payload, hit) | Self::ClosestHit(payload, hit) => vec![payload, hit],
            Self::Miss(payload) | Self::Callable(payload) => vec![payload],
            _ => Vec::new(),
        }
    }

    pub(super) fn properties(
        &self,
        name: &str,
        module: &Module,
        in_library: bool,
    ) -> Result<EntryProperties> {
        let mut all = if in_library {
            EntryProperties::for_library(self.kind())
        } else {
            EntryProperties::default()
        };
        match *self {
            Self::Hull(state) => all.hull = Some(state),
            Self::Domain(state) => all.domain = Some(state),
            Self::Geometry(state) => {
                all.geometry =
                    Some(GeometryState { instance_count: state.instance_count.max(1), ..state });
            }
            Self::Compute(threads) => all.num_threads = Some(threads),
            Self::Amplification(num_threads) => {
                all.amplification = Some(AmplificationState { num_threads, payload_size: 0 });
            }
            Self::Mesh(state) => all.mesh = Some(state),
            Self::Node(launch, threads) => {
                all = EntryProperties::for_node(launch, NodeId::new(name, 0), threads)
            }
            _ => {}
        }
        if let parameters @ [_, ..] = &self.parameters()[..] {
            let layout = DataLayout::new(module);
            let mut sizes = parameters.iter().map(|&ty| size_of(&layout, ty));
            all.ray_payload_size = sizes.next().transpose()?;
            all.ray_attribute_size = sizes.next().transpose()?;
        }
        Ok(all)
    }
}

pub(super) fn size_of(layout: &DataLayout, ty: TypeId) -> Result<u32> {
    let size = layout.size(ty).and_then(|size| size.try_into().ok());
    size.ok_or_else(|| error!(Unsupported, "a payload or record has no size that fits 32 bits"))
}
