//! The struct constants that the binding and annotating operations take.

use dxil_base::{ComponentType, ResourceClass, ResourceKind};
use dxil_ir::{Constant, Module, Type, TypeId, Value};

use crate::codec::{Md, Operand, Reader, Writer};
use crate::{Error, ErrorKind, NodeIoFlags, Resource, SamplerFeedback, SamplerKind};

/// The members of a constant struct of `N` integers.
#[inline]
fn members<const N: usize>(module: &Module, value: Value) -> Option<[u32; N]> {
    let mut numbers = [0; N];
    match (module.as_constant(value)?, module.ty(module.type_of(value))) {
        (Constant::Null, Type::Struct { fields, .. }) if fields.len() == N => {}
        (Constant::Aggregate(members), Type::Struct { .. }) if members.len() == N => {
            for (number, &member) in numbers.iter_mut().zip(members) {
                *number = module.as_int(member)? as u32;
            }
        }
        _ => return None,
    }
    Some(numbers)
}

fn named_struct(module: &mut Module, name: &str, fields: &[TypeId]) -> Result<TypeId, Error> {
    if let Some(ty) = module.struct_by_name(name) {
        return Ok(ty);
    }
    let ty = module.add_struct(name);
    module.set_struct_body(ty, fields, false)?;
    Ok(ty)
}

fn constant(module: &mut Module, ty: TypeId, numbers: &[u32]) -> Result<Value, Error> {
    let mut members = alloc::vec::Vec::with_capacity(numbers.len());
    for (index, &number) in (0..).zip(numbers) {
        let misfit = || Error::new(ErrorKind::Module, "a dx.types struct has other members");
        let member = module.ty(ty).member(index).ok_or_else(misfit)?;
        members.push(module.add_constant(member, Constant::Int(number.into()))?);
    }
    Ok(module.add_constant(ty, Constant::Aggregate(&members))?)
}

/// A `dx.types.ResourceProperties` constant, which tells `annotateHandle` what a handle refers to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ResourceProperties([u32; 2]);

const ALIGNMENT_SHIFT: u32 = 8;
const UAV: u32 = 1 << 12;
const RASTERIZER_ORDERED: u32 = 1 << 13;
const GLOBALLY_COHERENT: u32 = 1 << 14;
const COMPARISON_OR_COUNTER: u32 = 1 << 15;
const REORDER_COHERENT: u32 = 1 << 16;

impl ResourceProperties {
    /// The value that is stored as these words.
    pub const fn from_raw(words: [u32; 2]) -> Self {
        Self(words)
    }

    /// The words that are stored.
    pub const fn raw(self) -> [u32; 2] {
        self.0
    }

    /// The properties of a declared resource, whose component count comes from its HLSL type.
    ///
    /// DXC itself marks a counter only on some of a buffer's handles. It also adds an alignment
    /// and a UAV's sample count, which declarations do not store.
    pub fn of_resource(module: &Module, resource: &Resource) -> Self {
        let flag = |set: bool, bit| if set { bit } else { 0 };
        let comparison = resource.sampler_kind == SamplerKind::COMPARISON;
        let basic = resource.kind.raw() & 0xff
            | flag(resource.class == ResourceClass::UAV, UAV)
            | flag(resource.rasterizer_ordered, RASTERIZER_ORDERED)
            | flag(resource.globally_coherent, GLOBALLY_COHERENT)
            | flag(resource.has_counter || comparison, COMPARISON_OR_COUNTER)
            | flag(resource.reorder_coherent, REORDER_COHERENT);
        let detail = match resource.kind {
            _ if resource.class == ResourceClass::CBV => resource.size,
            ResourceKind::STRUCTURED_BUFFER => resource.element_stride(),
            kind if is_feedback(kind) => resource.feedback.unwrap_or_default().raw(),
            kind if is_typed(kind) => {
                let element = module.ty(resource.hlsl_type(module)).member(0);
                u32::from_le_bytes([
                    resource.element_type.unwrap_or_default().raw() as u8,
                    element.map_or(0, |ty| count_components(module, ty)),
                    resource.sample_count as u8,
                    0,
                ])
            }
            _ => 0,
        };
        Self([basic, detail])
    }

    /// Reads the constant; `None` if `value` is something else.
    #[inline]
    pub fn decode(module: &Module, value: Value) -> Option<Self> {
        members(module, value).map(Self)
    }

    /// Makes the constant, and its type if the module lacks it.
    pub fn encode(self, module: &mut Module) -> Result<Value, Error> {
        let ty = Self::ty(module)?;
        constant(module, ty, &self.0)
    }

    fn ty(module: &mut Module) -> Result<TypeId, Error> {
        named_struct(module, "dx.types.ResourceProperties", &[TypeId::I32; 2])
    }

    /// The shape.
    pub const fn kind(self) -> ResourceKind {
        ResourceKind::from_raw(self.0[0] & 0xff)
    }

    /// The class, unless the kind is invalid.
    pub const fn class(self) -> Option<ResourceClass> {
        Some(match self.kind() {
            ResourceKind::INVALID => return None,
            ResourceKind::CBUFFER => ResourceClass::CBV,
            ResourceKind::SAMPLER => ResourceClass::SAMPLER,
            _ if self.0[0] & UAV != 0 => ResourceClass::UAV,
            _ => ResourceClass::SRV,
        })
    }

    /// The base address's alignment as a power of two; 0 if unknown.
    pub const fn alignment_log2(self) -> u32 {
        self.0[0] >> ALIGNMENT_SHIFT & 0xf
    }

    /// The same properties with another [`alignment_log2`](Self::alignment_log2), cut to four bits.
    pub const fn with_alignment_log2(self, log2: u32) -> Self {
        Self([self.0[0] & !(0xf << ALIGNMENT_SHIFT) | (log2 & 0xf) << ALIGNMENT_SHIFT, self.0[1]])
    }

    /// Whether it is rasterizer ordered.
    pub const fn is_rasterizer_ordered(self) -> bool {
        self.0[0] & RASTERIZER_ORDERED != 0
    }

    /// Whether it is `globallycoherent`.
    pub const fn is_globally_coherent(self) -> bool {
        self.0[0] & GLOBALLY_COHERENT != 0
    }

    /// Whether it is `reordercoherent`.
    pub const fn is_reorder_coherent(self) -> bool {
        self.0[0] & REORDER_COHERENT != 0
    }

    /// Whether it is a buffer whose counter is used.
    pub fn has_counter(self) -> bool {
        self.0[0] & COMPARISON_OR_COUNTER != 0 && self.kind() != ResourceKind::SAMPLER
    }

    /// Whether it is a comparison sampler.
    pub fn is_comparison_sampler(self) -> bool {
        self.0[0] & COMPARISON_OR_COUNTER != 0 && self.kind() == ResourceKind::SAMPLER
    }

    /// The component type of a texture or typed buffer.
    pub fn component_type(self) -> Option<ComponentType> {
        self.typed_byte(0).map(ComponentType::from_raw)
    }

    /// The components in an element of a texture or typed buffer.
    pub fn component_count(self) -> Option<u32> {
        self.typed_byte(1)
    }

    /// The declared samples of a texture, which are 0 unless it is multisampled.
    pub fn sample_count(self) -> Option<u32> {
        self.typed_byte(2)
    }

    /// The bytes of a structured buffer's element.
    pub fn stride(self) -> Option<u32> {
        (self.kind() == ResourceKind::STRUCTURED_BUFFER).then_some(self.0[1])
    }

    /// The bytes of a constant or texture buffer.
    pub fn size(self) -> Option<u32> {
        matches!(self.kind(), ResourceKind::CBUFFER | ResourceKind::TBUFFER).then_some(self.0[1])
    }

    /// What a feedback texture records.
    pub fn feedback(self) -> Option<SamplerFeedback> {
        is_feedback(self.kind()).then_some(SamplerFeedback::from_raw(self.0[1]))
    }

    fn typed_byte(self, index: usize) -> Option<u32> {
        is_typed(self.kind()).then(|| self.0[1].to_le_bytes()[index].into())
    }
}

fn is_typed(kind: ResourceKind) -> bool {
    (ResourceKind::TEXTURE_1D..=ResourceKind::TYPED_BUFFER).contains(&kind)
}

fn is_feedback(kind: ResourceKind) -> bool {
    matches!(kind, ResourceKind::FEEDBACK_TEXTURE_2D | ResourceKind::FEEDBACK_TEXTURE_2D_ARRAY)
}

/// The scalars in a typed resource's element, which has at most four.
fn count_components(module: &Module, element: TypeId) -> u8 {
    const MOST_TYPES: usize = 64;
    let (mut pending, mut next, mut count) = (alloc::vec::Vec::new(), Some((element, 1u64)), 0u64);
    for _ in 0..MOST_TYPES {
        let Some((ty, times)) = next.take().or_else(|| pending.pop()) else { break };
        match module.ty(ty) {
            Type::Array { element, len } => next = Some((element, times.saturating_mul(len))),
            Type::Vector { element, len } => {
                next = Some((element, times.saturating_mul(len.into())))
            }
            Type::Struct { fields, .. } => {
                pending.extend(fields.iter().take(MOST_TYPES).map(|&field| (field, times)));
            }
            _ => count = count.saturating_add(times),
        }
    }
    u8::try_from(count).unwrap_or(u8::MAX)
}

impl Operand for ResourceProperties {
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self, Error> {
        let properties = reader.value(md).and_then(|value| Self::decode(reader.module, value));
        properties.ok_or_else(|| reader.expected("resource properties", md))
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md, Error> {
        let ty = writer.properties_type.map_or_else(|| Self::ty(writer.module), Ok)?;
        writer.properties_type = Some(ty);
        let value = constant(writer.module, ty, &self.0)?;
        writer.value(value)
    }
}

/// A `dx.types.ResBind` constant: the range that `createHandleFromBinding` indexes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ResourceBinding {
    /// The first register.
    pub lower_bound: u32,
    /// The last register; `u32::MAX` if unbounded.
    pub upper_bound: u32,
    /// The register space.
    pub space: u32,
    /// The register class.
    pub class: ResourceClass,
}

impl ResourceBinding {
    /// The range of a declared resource.
    pub fn of_resource(resource: &Resource) -> Self {
        let Resource { lower_bound, space, class, .. } = *resource;
        Self { lower_bound, upper_bound: resource.upper_bound(), space, class }
    }

    /// Reads the constant; `None` if `value` is something else.
    #[inline]
    pub fn decode(module: &Module, value: Value) -> Option<Self> {
        let [lower_bound, upper_bound, space, class] = members(module, value)?;
        Some(Self { lower_bound, upper_bound, space, class: ResourceClass::from_raw(class) })
    }

    /// Makes the constant, and its type if the module lacks it.
    pub fn encode(self, module: &mut Module) -> Result<Value, Error> {
        let fields = [TypeId::I32, TypeId::I32, TypeId::I32, TypeId::I8];
        let ty = named_struct(module, "dx.types.ResBind", &fields)?;
        constant(module, ty, &[self.lower_bound, self.upper_bound, self.space, self.class.raw()])
    }
}

macro_rules! node_constants {
    ($($(#[$meta:meta])* $name:ident = $type_name:literal;)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name {
            /// What kind it is.
            pub flags: NodeIoFlags,
            /// The bytes of a record.
            pub record_size: u32,
        }

        impl $name {
            /// Reads the constant; `None` if `value` is something else.
            pub fn decode(module: &Module, value: Value) -> Option<Self> {
                let [flags, record_size] = members(module, value)?;
                Some(Self { flags: NodeIoFlags::from_bits_retain(flags), record_size })
            }

            /// Makes the constant, and its type if the module lacks it.
            pub fn encode(self, module: &mut Module) -> Result<Value, Error> {
                let ty = named_struct(module, $type_name, &[TypeId::I32; 2])?;
                constant(module, ty, &[self.flags.bits(), self.record_size])
            }
        }
    )*};
}

node_constants! {
    /// A `dx.types.NodeInfo` constant, which describes an output to `annotateNodeHandle`.
    NodeInfo = "dx.types.NodeInfo";
    /// A `dx.types.NodeRecordInfo` constant, which describes records to `annotateNodeRecordHandle`.
    NodeRecordInfo = "dx.types.NodeRecordInfo";
}
