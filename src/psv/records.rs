//! Resource bindings and signature elements.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use dxil_base::{InterpolationMode, ResourceClass, ResourceKind, SemanticKind, open_enum};

use crate::error::{byte, fit};
use crate::{Error, word};

pub(crate) const SHORT_RESOURCE: usize = 16;
pub(crate) const LONG_RESOURCE: usize = 24;
pub(crate) const ELEMENT: usize = 16;
const ALLOCATED: u8 = 0x40;

open_enum! {
    /// The kind of descriptor that a binding needs.
    pub struct ResourceType(u32) {
        INVALID = 0 => "invalid",
        SAMPLER = 1 => "sampler",
        CBV = 2 => "cbv",
        SRV_TYPED = 3 => "srv_typed",
        SRV_RAW = 4 => "srv_raw",
        SRV_STRUCTURED = 5 => "srv_structured",
        UAV_TYPED = 6 => "uav_typed",
        UAV_RAW = 7 => "uav_raw",
        UAV_STRUCTURED = 8 => "uav_structured",
        UAV_STRUCTURED_WITH_COUNTER = 9 => "uav_structured_with_counter",
    }
}

impl ResourceType {
    /// The register class, if this type is known.
    pub const fn class(self) -> Option<ResourceClass> {
        Some(match self.0 {
            1 => ResourceClass::SAMPLER,
            2 => ResourceClass::CBV,
            3..=5 => ResourceClass::SRV,
            6..=9 => ResourceClass::UAV,
            _ => return None,
        })
    }
}

bitflags::bitflags! {
    /// How a resource is used.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
    pub struct ResourceFlags: u32 {
        /// A 64-bit atomic operation works on it.
        const ATOMIC_64 = 1;
    }
}

/// A range of registers that the shader binds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Resource {
    /// The kind of descriptor.
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pub ty: ResourceType,
    /// The register space.
    pub space: u32,
    /// The first register.
    pub lower_bound: u32,
    /// The last register, or `u32::MAX` for an unbounded array.
    pub upper_bound: u32,
    /// The shape. Invalid before version 2.
    pub kind: ResourceKind,
    /// How it is used. Empty before version 2.
    pub flags: ResourceFlags,
    /// What a newer compiler added to the record.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub tail: Vec<u8>,
}

impl Resource {
    /// A binding with no flags.
    pub fn new(
        ty: ResourceType,
        kind: ResourceKind,
        space: u32,
        registers: RangeInclusive<u32>,
    ) -> Self {
        let (lower_bound, upper_bound) = registers.into_inner();
        Self { ty, space, lower_bound, upper_bound, kind, ..Self::default() }
    }

    pub(crate) fn decode(record: &[u8]) -> Self {
        let long = record.len() >= LONG_RESOURCE;
        let newer = |offset| if long { word(record, offset) } else { 0 };
        Self {
            ty: ResourceType(word(record, 0)),
            space: word(record, 4),
            lower_bound: word(record, 8),
            upper_bound: word(record, 12),
            kind: ResourceKind::from_raw(newer(16)),
            flags: ResourceFlags::from_bits_retain(newer(20)),
            tail: record[if long { LONG_RESOURCE } else { SHORT_RESOURCE }..].into(),
        }
    }

    pub(crate) fn words(&self) -> [u32; 6] {
        let Self { ty, space, lower_bound, upper_bound, kind, flags, .. } = *self;
        [ty.0, space, lower_bound, upper_bound, kind.raw(), flags.bits()]
    }
}

/// One of a shader's three signatures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SignatureKind {
    /// The inputs.
    Input,
    /// The outputs.
    Output,
    /// The patch constants of a hull or domain shader, or a mesh shader's per-primitive outputs.
    PatchOrPrimitive,
}

impl SignatureKind {
    /// All three, in the order in which they are stored.
    pub const ALL: [Self; 3] = [Self::Input, Self::Output, Self::PatchOrPrimitive];
}

/// An element of a signature.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Element {
    /// The semantic. It is empty for a system value.
    pub name: String,
    /// The semantic index of each row.
    pub indices: Vec<u32>,
    /// The system value, if any.
    pub semantic: SemanticKind,
    /// Whether the element is packed into a register, at `start_row` and `start_column`.
    pub allocated: bool,
    /// The first register.
    pub start_row: u8,
    /// The first component, 0 to 3.
    pub start_column: u8,
    /// The number of components.
    pub columns: u8,
    /// The scalar type, numbered as in the signature parts: 1 `uint`, 2 `int`, 3 `float`, then the
    /// same three in 16 and in 64 bits.
    pub component_type: u8,
    /// How the element varies across a primitive.
    pub interpolation: InterpolationMode,
    /// The components that are indexed dynamically.
    pub dynamic_mask: u8,
    /// The geometry shader stream, 0 to 3.
    pub stream: u8,
    /// The spare bits of the record's last word.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "crate::is_default"))]
    unknown_bits: [u8; 3],
    /// What a newer compiler added to the record.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub tail: Vec<u8>,
}

impl Element {
    pub(crate) fn decode(record: &[u8], name: String, indices: Vec<u32>) -> Self {
        Self {
            name,
            indices,
            start_row: record[9],
            columns: record[10] & 0xf,
            start_column: record[10] >> 4 & 3,
            allocated: record[10] & ALLOCATED != 0,
            semantic: SemanticKind::from_raw(record[11].into()),
            component_type: record[12],
            interpolation: InterpolationMode::from_raw(record[13].into()),
            dynamic_mask: record[14] & 0xf,
            stream: record[14] >> 4 & 3,
            unknown_bits: [record[10] & 0x80, record[14] & 0xc0, record[15]],
            tail: record[ELEMENT..].into(),
        }
    }

    /// The bytes that follow the two table offsets.
    pub(crate) fn packed(&self) -> Result<[u8; 8], Error> {
        let bits = |what, value: u8, most| fit::<u8>(what, value.into(), most);
        let place = bits("an element's column count", self.columns, 15)?
            | bits("an element's start column", self.start_column, 3)? << 4
            | if self.allocated { ALLOCATED } else { 0 };
        let indexing = bits("an element's dynamic mask", self.dynamic_mask, 15)?
            | bits("an element's stream", self.stream, 3)? << 4;
        Ok([
            fit("an element's row count", self.indices.len() as u64, 255)?,
            self.start_row,
            place | self.unknown_bits[0],
            byte("an element's semantic kind", self.semantic.raw())?,
            self.component_type,
            byte("an element's interpolation mode", self.interpolation.raw())?,
            indexing | self.unknown_bits[1],
            self.unknown_bits[2],
        ])
    }
}
