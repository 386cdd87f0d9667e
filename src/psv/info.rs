//! The structure that opens the part. Each version extends the one before.

use alloc::vec::Vec;

use dxil_base::{
    InputPrimitive, MeshTopology, PrimitiveTopology, ShaderKind, TessellatorDomain,
    TessellatorOutput,
};

use crate::error::byte;
use crate::{Error, word};

/// The size of the structure in each version.
pub(crate) const INFO_SIZES: [usize; 5] = [24, 36, 48, 52, 56];
pub(crate) const ELEMENT_COUNTS: usize = 28;
pub(crate) const ENTRY_NAME: usize = 48;

/// The bytes whose meaning depends on the stage: 16 at offset 0, then 2 at offset 26.
type StageBytes = [u8; 18];

/// What is particular to a shader's stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(tag = "type", rename_all = "snake_case"))]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named after the HLSL attributes they record")]
pub enum Stage {
    /// A pixel shader.
    Pixel { writes_depth: bool, per_sample: bool },
    /// A vertex shader.
    Vertex { writes_position: bool },
    /// A geometry shader. Version 0 does not store `max_vertices`.
    Geometry {
        input: InputPrimitive,
        topology: PrimitiveTopology,
        stream_mask: u32,
        writes_position: bool,
        max_vertices: u16,
    },
    /// A hull shader.
    Hull {
        input_control_points: u32,
        output_control_points: u32,
        domain: TessellatorDomain,
        output: TessellatorOutput,
    },
    /// A domain shader.
    Domain { input_control_points: u32, writes_position: bool, domain: TessellatorDomain },
    /// A compute shader.
    Compute,
    /// A mesh shader.
    Mesh {
        group_shared_bytes: u32,
        view_dependent_bytes: u32,
        payload_bytes: u32,
        max_vertices: u16,
        max_primitives: u16,
        topology: MeshTopology,
    },
    /// An amplification shader.
    Amplification { payload_bytes: u32 },
    /// Any other stage, or a version 0 part, which does not say what its stage is. Its bytes are
    /// kept as they are. See [`Psv::with_kind`](crate::Psv::with_kind).
    Other { kind: Option<ShaderKind> },
}

impl Stage {
    /// The kind of shader, if it is known.
    pub fn kind(&self) -> Option<ShaderKind> {
        Some(match self {
            Self::Pixel { .. } => ShaderKind::PIXEL,
            Self::Vertex { .. } => ShaderKind::VERTEX,
            Self::Geometry { .. } => ShaderKind::GEOMETRY,
            Self::Hull { .. } => ShaderKind::HULL,
            Self::Domain { .. } => ShaderKind::DOMAIN,
            Self::Compute => ShaderKind::COMPUTE,
            Self::Mesh { .. } => ShaderKind::MESH,
            Self::Amplification { .. } => ShaderKind::AMPLIFICATION,
            Self::Other { kind } => return *kind,
        })
    }

    /// `None` if the kind is unknown or a flag is neither 0 nor 1.
    fn decode(kind: ShaderKind, bytes: &StageBytes) -> Option<Self> {
        let word = |offset| word(bytes, offset);
        let half = |offset: usize| u16::from_le_bytes([bytes[offset], bytes[offset + 1]]);
        let flag = |offset: usize| (bytes[offset] <= 1).then_some(bytes[offset] == 1);
        Some(match kind {
            ShaderKind::PIXEL => Self::Pixel { writes_depth: flag(0)?, per_sample: flag(1)? },
            ShaderKind::VERTEX => Self::Vertex { writes_position: flag(0)? },
            ShaderKind::GEOMETRY => Self::Geometry {
                input: InputPrimitive::from_raw(word(0)),
                topology: PrimitiveTopology::from_raw(word(4)),
                stream_mask: word(8),
                writes_position: flag(12)?,
                max_vertices: half(16),
            },
            ShaderKind::HULL => Self::Hull {
                input_control_points: word(0),
                output_control_points: word(4),
                domain: TessellatorDomain::from_raw(word(8)),
                output: TessellatorOutput::from_raw(word(12)),
            },
            ShaderKind::DOMAIN => Self::Domain {
                input_control_points: word(0),
                writes_position: flag(4)?,
                domain: TessellatorDomain::from_raw(word(8)),
            },
            ShaderKind::COMPUTE => Self::Compute,
            ShaderKind::MESH => Self::Mesh {
                group_shared_bytes: word(0),
                view_dependent_bytes: word(4),
                payload_bytes: word(8),
                max_vertices: half(12),
                max_primitives: half(14),
                topology: MeshTopology::from_raw(bytes[17].into()),
            },
            ShaderKind::AMPLIFICATION => Self::Amplification { payload_bytes: word(0) },
            _ => return None,
        })
    }

    /// The four leading words and the two extra bytes.
    fn encode(&self) -> ([u32; 4], u16) {
        match *self {
            Self::Pixel { writes_depth, per_sample } => {
                ([u32::from(writes_depth) | u32::from(per_sample) << 8, 0, 0, 0], 0)
            }
            Self::Vertex { writes_position } => ([writes_position.into(), 0, 0, 0], 0),
            Self::Geometry { input, topology, stream_mask, writes_position, max_vertices } => {
                ([input.raw(), topology.raw(), stream_mask, writes_position.into()], max_vertices)
            }
            Self::Hull { input_control_points, output_control_points, domain, output } => {
                ([input_control_points, output_control_points, domain.raw(), output.raw()], 0)
            }
            Self::Domain { input_control_points, writes_position, domain } => {
                ([input_control_points, writes_position.into(), domain.raw(), 0], 0)
            }
            Self::Mesh {
                group_shared_bytes,
                view_dependent_bytes,
                payload_bytes,
                max_vertices,
                max_primitives,
                topology,
            } => {
                let limits = u32::from(max_vertices) | u32::from(max_primitives) << 16;
                let words = [group_shared_bytes, view_dependent_bytes, payload_bytes, limits];
                (words, (topology.raw() as u16) << 8)
            }
            Self::Amplification { payload_bytes } => ([payload_bytes, 0, 0, 0], 0),
            Self::Compute | Self::Other { .. } => ([0; 4], 0),
        }
    }
}

/// The shader's stage, sizes and limits. Fields that the part's version lacks read as zero and are
/// not written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct RuntimeInfo {
    /// The stage and its properties.
    pub stage: Stage,
    /// The least wave size, or 0 for any.
    pub min_wave_size: u32,
    /// The greatest wave size, or `u32::MAX` for any.
    pub max_wave_size: u32,
    /// Whether the shader reads `SV_ViewID`. From version 1.
    pub uses_view_id: bool,
    /// The number of packed input rows. From version 1.
    pub input_vectors: u8,
    /// The number of packed output rows of each stream. From version 1.
    pub output_vectors: [u8; 4],
    /// The number of packed patch constant or per-primitive rows. From version 1.
    pub patch_or_primitive_vectors: u8,
    /// The thread group size. From version 2.
    pub threads: [u32; 3],
    /// The size of all groupshared variables. From version 4.
    pub group_shared_bytes: u32,
    /// Stage bytes that `stage` does not explain.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "crate::is_default"))]
    unknown_stage_bytes: StageBytes,
    /// The stored form of `uses_view_id`, where that is above 1.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "crate::is_default"))]
    view_id_byte: u8,
    /// What a newer compiler added to the structure.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub tail: Vec<u8>,
}

impl RuntimeInfo {
    /// A shader with no signatures and no wave size.
    pub fn new(stage: Stage) -> Self {
        Self { stage, max_wave_size: u32::MAX, ..Self::decode(&[], None) }
    }

    /// Decodes the known fields. `kind` stands in for the one that version 0 lacks.
    pub(crate) fn decode(known: &[u8], kind: Option<ShaderKind>) -> Self {
        let mut bytes = [0; INFO_SIZES[4]];
        bytes[..known.len()].copy_from_slice(known);
        let kind = known.get(24).map(|&raw| ShaderKind::from_raw(raw.into())).or(kind);
        let mut stage_bytes: StageBytes =
            core::array::from_fn(|index| bytes[stage_byte_offset(index)]);
        let patch_or_primitive_vectors =
            if has_third_signature(kind) { core::mem::take(&mut stage_bytes[16]) } else { 0 };
        let stage = kind.and_then(|kind| Stage::decode(kind, &stage_bytes));
        let stage = stage.unwrap_or(Stage::Other { kind });
        Self {
            stage,
            min_wave_size: word(&bytes, 16),
            max_wave_size: word(&bytes, 20),
            uses_view_id: bytes[25] != 0,
            input_vectors: bytes[31],
            output_vectors: word(&bytes, 32).to_le_bytes(),
            patch_or_primitive_vectors,
            threads: [36, 40, 44].map(|offset| word(&bytes, offset)),
            group_shared_bytes: word(&bytes, 52),
            unknown_stage_bytes: toggle(stage_bytes, &stage),
            view_id_byte: if bytes[25] > 1 { bytes[25] } else { 0 },
            tail: Vec::new(),
        }
    }

    /// The newest version's bytes, without the element counts and the entry's name.
    pub(crate) fn encode(&self) -> Result<[u8; INFO_SIZES[4]], Error> {
        if let Stage::Mesh { topology, .. } = self.stage {
            byte("the mesh topology", topology.raw())?;
        }
        let mut bytes = [0; INFO_SIZES[4]];
        for (index, value) in toggle(self.unknown_stage_bytes, &self.stage).into_iter().enumerate()
        {
            bytes[stage_byte_offset(index)] = value;
        }
        bytes[24] = byte("the shader kind", self.stage.kind().map_or(16, ShaderKind::raw))?;
        bytes[25] = if self.uses_view_id { self.view_id_byte.max(1) } else { 0 };
        if has_third_signature(self.stage.kind()) {
            bytes[26] = self.patch_or_primitive_vectors;
        }
        bytes[31] = self.input_vectors;
        let [x, y, z] = self.threads;
        for (offset, value) in [
            (16, self.min_wave_size),
            (20, self.max_wave_size),
            (32, u32::from_le_bytes(self.output_vectors)),
            (36, x),
            (40, y),
            (44, z),
            (52, self.group_shared_bytes),
        ] {
            bytes[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
        }
        Ok(bytes)
    }
}

fn has_third_signature(kind: Option<ShaderKind>) -> bool {
    matches!(kind, Some(ShaderKind::HULL | ShaderKind::DOMAIN | ShaderKind::MESH))
}

fn stage_byte_offset(index: usize) -> usize {
    if index < 16 { index } else { index + 10 }
}

/// Takes the stage's fields out of the bytes that hold them, or puts them into bytes that do not.
fn toggle(mut bytes: StageBytes, stage: &Stage) -> StageBytes {
    let (words, extra) = stage.encode();
    let encoded = words.into_iter().flat_map(u32::to_le_bytes).chain(extra.to_le_bytes());
    bytes.iter_mut().zip(encoded).for_each(|(byte, field)| *byte ^= field);
    bytes
}
