//! The state subobjects of a ray-tracing library.

use dxil_base::HitGroupType;
use dxil_container::Part;
use dxil_metadata::{DxilMetadata, SubobjectValue, Text};
use dxil_rdat::{Rdat, SubobjectData};

use super::Header;
use crate::Error;

const STATE_OBJECT_FLAGS: [(u32, &str); 3] = [
    (1, "STATE_OBJECT_FLAG_ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITIONS"),
    (2, "STATE_OBJECT_FLAG_ALLOW_EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS"),
    (4, "STATE_OBJECT_FLAG_ALLOW_STATE_OBJECT_ADDITIONS"),
];

const PIPELINE_FLAGS: [(u32, &str); 3] = [
    (0x100, "RAYTRACING_PIPELINE_FLAG_SKIP_TRIANGLES"),
    (0x200, "RAYTRACING_PIPELINE_FLAG_SKIP_PROCEDURAL_PRIMITIVES"),
    (0x400, "RAYTRACING_PIPELINE_FLAG_ALLOW_OPACITY_MICROMAPS"),
];

impl Header<'_, '_> {
    /// Lists those of RDAT or, if it has none, those of the metadata.
    pub(super) fn subobjects(
        &mut self,
        metadata: &DxilMetadata,
        rdat: Option<Part<'_>>,
    ) -> Result<(), Error> {
        let mut stored = Vec::new();
        if let Some(part) = rdat {
            for subobject in Rdat::parse(part.data())?.subobjects()? {
                let subobject = subobject?;
                stored.extend(convert(subobject.data).map(|value| (subobject.name, value)));
            }
        }
        let mut all: Vec<_> = stored.iter().map(|(name, value)| (name.as_bytes(), value)).collect();
        if all.is_empty() {
            all.extend(metadata.subobjects.iter().map(|each| (&*each.name, &each.value)));
        }
        if !all.is_empty() {
            put!(self, ";\n; Subobjects:\n;\n");
            all.into_iter().for_each(|(name, value)| self.subobject(name, value));
            put!(self, ";\n");
        }
        Ok(())
    }

    fn subobject(&mut self, name: &[u8], value: &SubobjectValue) {
        let mut open = |kind: &str| {
            put!(self, ";  {kind} ");
            self.text(name);
            put!(self, " = {{ ");
        };
        match value {
            SubobjectValue::StateObjectConfig { flags } => {
                open("StateObjectConfig");
                self.flags(*flags, &STATE_OBJECT_FLAGS, "<invalid StateObjectFlag>");
            }
            SubobjectValue::RootSignature { local, bytes, text } => {
                open(if *local { "LocalRootSignature" } else { "GlobalRootSignature" });
                put!(self, "<{} bytes>", bytes.len());
                if !text.is_empty() {
                    self.quoted(", ", text);
                }
            }
            SubobjectValue::Association { subobject, exports } => {
                open("SubobjectToExportsAssociation");
                self.quoted("", subobject);
                put!(self, ", {{ ");
                for (position, export) in exports.iter().enumerate() {
                    self.quoted(if position == 0 { "" } else { ", " }, export);
                }
                put!(self, " }} ");
            }
            SubobjectValue::ShaderConfig { max_payload_size, max_attribute_size } => {
                open("RaytracingShaderConfig");
                put!(self, "MaxPayloadSizeInBytes = {max_payload_size}, ");
                put!(self, "MaxAttributeSizeInBytes = {max_attribute_size}");
            }
            SubobjectValue::PipelineConfig { max_recursion_depth, flags: None } => {
                open("RaytracingPipelineConfig");
                put!(self, "MaxTraceRecursionDepth = {max_recursion_depth}");
            }
            SubobjectValue::PipelineConfig { max_recursion_depth, flags: Some(flags) } => {
                open("RaytracingPipelineConfig1");
                put!(self, "MaxTraceRecursionDepth = {max_recursion_depth}, Flags = ");
                self.flags(*flags, &PIPELINE_FLAGS, "<invalid RaytracingPipelineFlags>");
            }
            SubobjectValue::HitGroup { ty, intersection, any_hit, closest_hit } => {
                open("HitGroup");
                let ty = match *ty {
                    HitGroupType::TRIANGLES => "Triangle",
                    HitGroupType::PROCEDURAL => "ProceduralPrimitive",
                    _ => "<invalid HitGroupType>",
                };
                put!(self, "HitGroupType = {ty}");
                self.quoted(", Anyhit = ", any_hit);
                self.quoted(", Closesthit = ", closest_hit);
                self.quoted(", Intersection = ", intersection);
            }
            _ => open("<invalid kind>"),
        }
        put!(self, " }};\n");
    }

    fn quoted(&mut self, lead: &str, text: &[u8]) {
        put!(self, "{lead}\"");
        self.text(text);
        put!(self, "\"");
    }

    fn flags(&mut self, flags: u32, names: &[(u32, &str)], unknown: &str) {
        let set = (0..32).map(|bit| 1 << bit).filter(|flag| flags & flag != 0);
        let name = |flag| names.iter().find(|name| name.0 == flag).map_or(unknown, |name| name.1);
        match flags {
            0 => put!(self, "0"),
            _ => put!(self, "{}", set.map(name).collect::<Vec<_>>().join(" | ")),
        }
    }
}

/// An RDAT record in the metadata's terms, if its kind is known.
fn convert(data: SubobjectData) -> Option<SubobjectValue> {
    let root_signature =
        |local, bytes| SubobjectValue::RootSignature { local, bytes, text: Text::default() };
    Some(match data {
        SubobjectData::StateObjectConfig { flags } => SubobjectValue::StateObjectConfig { flags },
        SubobjectData::GlobalRootSignature { bytes } => root_signature(false, bytes),
        SubobjectData::LocalRootSignature { bytes } => root_signature(true, bytes),
        SubobjectData::Association { subobject, exports } => SubobjectValue::Association {
            subobject: subobject.into(),
            exports: exports.into_iter().map(Text::from).collect(),
        },
        SubobjectData::ShaderConfig { max_payload_bytes, max_attribute_bytes } => {
            SubobjectValue::ShaderConfig {
                max_payload_size: max_payload_bytes,
                max_attribute_size: max_attribute_bytes,
            }
        }
        SubobjectData::PipelineConfig { max_recursion_depth } => {
            SubobjectValue::PipelineConfig { max_recursion_depth, flags: None }
        }
        SubobjectData::PipelineConfig1 { max_recursion_depth, flags } => {
            SubobjectValue::PipelineConfig { max_recursion_depth, flags: Some(flags) }
        }
        SubobjectData::HitGroup { geometry, any_hit, closest_hit, intersection } => {
            SubobjectValue::HitGroup {
                ty: geometry,
                intersection: intersection.into(),
                any_hit: any_hit.into(),
                closest_hit: closest_hit.into(),
            }
        }
        _ => return None,
    })
}
