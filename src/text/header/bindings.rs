//! The table of resources and their registers.

use dxil_base::{ComponentType, ResourceClass, ResourceKind};
use dxil_metadata::{Resource, Resources};

use super::Header;

/// By [`ResourceKind`].
#[rustfmt::skip]
const DIMENSIONS: [&str; 19] = [
    "invalid", "1d", "2d", "2dMS", "3d", "cube", "1darray", "2darray", "2darrayMS", "cubearray",
    "buf", "rawbuf", "structbuf", "cbuffer", "sampler", "tbuffer", "ras", "fbtex2d", "fbtex2darray",
];

impl Header<'_, '_> {
    pub(super) fn bindings(&mut self, resources: &Resources) {
        put!(
            self,
            ";\n; Resource Bindings:\n;\n\
             ; Name                                 Type  Format         Dim      ID      HLSL Bind  Count\n\
             ; ------------------------------ ---------- ------- ----------- ------- -------------- ------\n"
        );
        for (list, class, id_prefix, register_prefix) in [
            (&resources.cbvs, "cbuffer", "CB", "cb"),
            (&resources.samplers, "sampler", "S", "s"),
            (&resources.srvs, "texture", "T", "t"),
            (&resources.uavs, "UAV", "U", "u"),
        ] {
            for resource in list {
                let (format, dimension) = shape(resource);
                let id = format!("{id_prefix}{}", resource.id);
                let register = match resource.space {
                    0 => format!("{register_prefix}{}", resource.lower_bound),
                    space => format!("{register_prefix}{},space{space}", resource.lower_bound),
                };
                put!(self, "; ");
                self.padded(&resource.name, 31);
                put!(self, "{class:>10}{format:>8}{dimension:>12}{id:>8}{register:>15}");
                match resource.range_size {
                    u32::MAX => put!(self, "unbounded\n"),
                    count => put!(self, "{count:6}\n"),
                }
            }
        }
        put!(self, ";\n");
    }
}

/// The format and dimension columns.
fn shape(resource: &Resource) -> (&'static str, String) {
    let access = match resource.class {
        ResourceClass::SRV => "r/o",
        ResourceClass::UAV if resource.has_counter => "r/w+cnt",
        ResourceClass::UAV => "r/w",
        _ => return ("NA", "NA".into()),
    };
    let format = match resource.element_type {
        Some(ComponentType::PACKED_S8X32) => "p32i8",
        Some(ComponentType::PACKED_U8X32) => "p32u8",
        element => element.and_then(ComponentType::name).unwrap_or("invalid"),
    };
    let dimension = *DIMENSIONS.get(resource.kind.raw() as usize).unwrap_or(&"invalid");
    match resource.kind {
        ResourceKind::RAW_BUFFER => ("byte", access.into()),
        ResourceKind::STRUCTURED_BUFFER => ("struct", access.into()),
        ResourceKind::TEXTURE_2D_MS | ResourceKind::TEXTURE_2D_MS_ARRAY
            if resource.sample_count != 0 =>
        {
            (format, format!("{dimension}{}", resource.sample_count))
        }
        _ => (format, dimension.into()),
    }
}
