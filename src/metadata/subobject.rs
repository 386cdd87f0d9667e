//! Ray tracing state that a library declares.

use alloc::vec::Vec;

use dxil_base::{HitGroupType, SubobjectKind};

use crate::Text;
use crate::codec::{Array, Md, Operand, Reader, Writer};
use crate::error::{Error, ErrorKind, Result};

/// One operand of `dx.subobjects`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subobject {
    /// The name that it is exported under.
    pub name: Text,
    /// What it sets.
    pub value: SubobjectValue,
}

/// The contents of a [`Subobject`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SubobjectValue {
    /// How the state object may be combined with others.
    StateObjectConfig {
        /// `D3D12_STATE_OBJECT_FLAGS`.
        flags: u32,
    },
    /// A root signature.
    RootSignature {
        /// Whether its arguments come from a shader table.
        local: bool,
        /// The serialized form.
        bytes: Vec<u8>,
        /// The source text.
        text: Text,
    },
    /// Ties a subobject to shaders.
    Association {
        /// The subobject's name.
        subobject: Text,
        /// The shaders' names.
        exports: Vec<Text>,
    },
    /// Size limits.
    ShaderConfig {
        /// The most bytes of a payload.
        max_payload_size: u32,
        /// The most bytes of hit attributes.
        max_attribute_size: u32,
    },
    /// Limits of the pipeline.
    PipelineConfig {
        /// How deep rays may recurse.
        max_recursion_depth: u32,
        /// `D3D12_RAYTRACING_PIPELINE_FLAGS`, which only `RaytracingPipelineConfig1` has.
        flags: Option<u32>,
    },
    /// The shaders for one kind of geometry. An empty name means none.
    HitGroup {
        /// The geometry.
        ty: HitGroupType,
        /// The intersection shader.
        intersection: Text,
        /// The any-hit shader.
        any_hit: Text,
        /// The closest-hit shader.
        closest_hit: Text,
    },
}

impl SubobjectValue {
    /// The kind that it is stored as.
    pub fn kind(&self) -> SubobjectKind {
        match self {
            Self::StateObjectConfig { .. } => SubobjectKind::STATE_OBJECT_CONFIG,
            Self::RootSignature { local: false, .. } => SubobjectKind::GLOBAL_ROOT_SIGNATURE,
            Self::RootSignature { local: true, .. } => SubobjectKind::LOCAL_ROOT_SIGNATURE,
            Self::Association { .. } => SubobjectKind::SUBOBJECT_TO_EXPORTS_ASSOCIATION,
            Self::ShaderConfig { .. } => SubobjectKind::SHADER_CONFIG,
            Self::PipelineConfig { flags: None, .. } => SubobjectKind::PIPELINE_CONFIG,
            Self::PipelineConfig { .. } => SubobjectKind::PIPELINE_CONFIG1,
            Self::HitGroup { .. } => SubobjectKind::HIT_GROUP,
        }
    }
}

impl Operand for Subobject {
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        let operands = reader.tuple(md)?;
        let &[name, kind] =
            operands.first_chunk().ok_or_else(|| reader.miscount(md, 2, operands.len()))?;
        macro_rules! read {
            ($variant:ident { $($field:ident),* } $($rest:tt)*) => {{
                let [_, _, $($field),*] = reader.at_least(md, true)?;
                SubobjectValue::$variant {
                    $($field: reader.field(md, stringify!($field), $field)?,)* $($rest)*
                }
            }};
        }
        let value = match reader.field(md, "kind", kind)? {
            SubobjectKind::STATE_OBJECT_CONFIG => read!(StateObjectConfig { flags }),
            kind @ (SubobjectKind::GLOBAL_ROOT_SIGNATURE | SubobjectKind::LOCAL_ROOT_SIGNATURE) => {
                let [_, _, bytes, text] = reader.at_least(md, true)?;
                SubobjectValue::RootSignature {
                    local: kind == SubobjectKind::LOCAL_ROOT_SIGNATURE,
                    bytes: reader.field::<Array<u8>>(md, "bytes", bytes)?.0,
                    text: reader.field(md, "text", text)?,
                }
            }
            SubobjectKind::SUBOBJECT_TO_EXPORTS_ASSOCIATION => {
                read!(Association { subobject, exports })
            }
            SubobjectKind::SHADER_CONFIG => {
                read!(ShaderConfig { max_payload_size, max_attribute_size })
            }
            SubobjectKind::PIPELINE_CONFIG => {
                read!(PipelineConfig { max_recursion_depth } flags: None)
            }
            SubobjectKind::PIPELINE_CONFIG1 => read!(PipelineConfig { max_recursion_depth, flags }),
            SubobjectKind::HIT_GROUP => read!(HitGroup { ty, intersection, any_hit, closest_hit }),
            kind => {
                let message = format_args!("subobjects of kind {kind} are unknown");
                return Err(Error::new(ErrorKind::Value, message).at(md));
            }
        };
        Ok(Self { name: reader.field(md, "name", name)?, value })
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        use SubobjectValue::*;
        let mut operands = Vec::new();
        macro_rules! write {
            ($($value:expr),*) => { operands.extend([$($value.write(writer)?),*]) };
        }
        write!(self.name, self.value.kind());
        match &self.value {
            StateObjectConfig { flags } => write!(flags),
            RootSignature { bytes, text, .. } => write!(Array(bytes.clone()), text),
            Association { subobject, exports } => write!(subobject, exports),
            ShaderConfig { max_payload_size, max_attribute_size } => {
                write!(max_payload_size, max_attribute_size);
            }
            PipelineConfig { max_recursion_depth, flags: None } => write!(max_recursion_depth),
            PipelineConfig { max_recursion_depth, flags } => write!(max_recursion_depth, flags),
            HitGroup { ty, intersection, any_hit, closest_hit } => {
                write!(ty, intersection, any_hit, closest_hit);
            }
        }
        writer.tuple(&operands)
    }
}
