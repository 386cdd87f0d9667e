//! Resources and their bindings.

use alloc::vec::Vec;

use dxil_base::{ComponentType, ResourceClass, ResourceKind, open_enum};
use dxil_ir::{GlobalId, Module, Type, TypeId, Value};

use crate::codec::*;
use crate::error::{Error, ErrorKind, Result, Step};
use crate::{TagLayout, Text};

open_enum! {
    /// How a sampler filters.
    pub struct SamplerKind(u32) {
        DEFAULT = 0 => "default",
        COMPARISON = 1 => "comparison",
        MONO = 2 => "mono",
    }
}

open_enum! {
    /// What a feedback texture records.
    pub struct SamplerFeedback(u32) {
        MIN_MIP = 0 => "min_mip",
        MIP_REGION_USED = 1 => "mip_region_used",
    }
}

/// A module's resources, by class.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    /// Shader resource views.
    pub srvs: Vec<Resource>,
    /// Unordered access views.
    pub uavs: Vec<Resource>,
    /// Constant buffers.
    pub cbvs: Vec<Resource>,
    /// Samplers.
    pub samplers: Vec<Resource>,
}

impl Resources {
    /// The resources of one class; none if the class is unknown.
    pub fn of_class(&self, class: ResourceClass) -> &[Resource] {
        match class {
            ResourceClass::SRV => &self.srvs,
            ResourceClass::UAV => &self.uavs,
            ResourceClass::CBV => &self.cbvs,
            ResourceClass::SAMPLER => &self.samplers,
            _ => &[],
        }
    }

    /// The list of one class, for editing.
    pub fn of_class_mut(&mut self, class: ResourceClass) -> Option<&mut Vec<Resource>> {
        let lists = [&mut self.srvs, &mut self.uavs, &mut self.cbvs, &mut self.samplers];
        lists.into_iter().nth(class.raw() as usize)
    }

    /// All resources in stored order: SRVs, UAVs, constant buffers, samplers.
    pub fn iter(&self) -> impl Iterator<Item = &Resource> + Clone {
        self.srvs.iter().chain(&self.uavs).chain(&self.cbvs).chain(&self.samplers)
    }

    /// All resources in stored order, for editing.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Resource> {
        self.srvs.iter_mut().chain(&mut self.uavs).chain(&mut self.cbvs).chain(&mut self.samplers)
    }

    /// All resources in the order of PSV0, RDAT and reflection: constant buffers, samplers, SRVs,
    /// UAVs.
    pub fn in_binding_order(&self) -> impl Iterator<Item = &Resource> + Clone {
        self.cbvs.iter().chain(&self.samplers).chain(&self.srvs).chain(&self.uavs)
    }

    /// The number of resources.
    pub fn len(&self) -> usize {
        self.srvs.len() + self.uavs.len() + self.cbvs.len() + self.samplers.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl Operand for Resources {
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        let [srvs, uavs, cbvs, samplers] = reader.exactly(md)?;
        let mut read = |name, class, list: Md| {
            reader.within(Step::Field(md, name), |reader| {
                let items = if list.is_some() { reader.tuple(list)? } else { &[] };
                reader.each(list, items.iter(), |reader, &item| Resource::read(reader, class, item))
            })
        };
        Ok(Self {
            srvs: read("srvs", ResourceClass::SRV, srvs)?,
            uavs: read("uavs", ResourceClass::UAV, uavs)?,
            cbvs: read("cbvs", ResourceClass::CBV, cbvs)?,
            samplers: read("samplers", ResourceClass::SAMPLER, samplers)?,
        })
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        let mut lists = [None; 4];
        for (list, &class) in lists.iter_mut().zip(ResourceClass::KNOWN) {
            let items = self.of_class(class).iter().map(|item| item.write(writer, class));
            let items = items.collect::<Result<Vec<_>>>()?;
            *list = writer.tuple_or_null(&items)?;
        }
        writer.tuple_or_null(&lists)
    }
}

/// A resource, or an array of them. Fields that its class does not have are not written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resource {
    /// The class, which must be that of the list that holds it.
    pub class: ResourceClass,
    /// The id; in a valid shader, its position in its class.
    pub id: u32,
    /// A global, a cast of one, or `undef`: a pointer to the HLSL type.
    pub symbol: Value,
    /// The name; empty once stripped.
    pub name: Text,
    /// The register space; `u32::MAX` for an unbound resource of a library.
    pub space: u32,
    /// The first register; `u32::MAX` for an unbound resource of a library.
    pub lower_bound: u32,
    /// The number of registers; `u32::MAX` if unbounded.
    pub range_size: u32,
    /// The shape. In the constant buffer class it is `CBUFFER`, or `TBUFFER` by tag 0.
    pub kind: ResourceKind,
    /// The samples of a multisampled SRV, if declared.
    pub sample_count: u32,
    /// Whether a UAV is `globallycoherent`.
    pub globally_coherent: bool,
    /// Whether a UAV's counter is used.
    pub has_counter: bool,
    /// Whether a UAV is rasterizer ordered.
    pub rasterizer_ordered: bool,
    /// The bytes of a constant buffer.
    pub size: u32,
    /// The mode of a sampler.
    pub sampler_kind: SamplerKind,
    /// Tag 0: the component type. DXC writes it for every SRV that is neither raw nor structured.
    pub element_type: Option<ComponentType>,
    /// Tag 1: the bytes of a structured buffer's element.
    pub stride: Option<u32>,
    /// Tag 2: what a feedback texture records.
    pub feedback: Option<SamplerFeedback>,
    /// Tag 3: whether a 64-bit atomic uses this UAV.
    pub atomic_64_use: bool,
    /// Tag 4: whether a UAV is `reordercoherent`.
    pub reorder_coherent: bool,
    /// Unknown tags and unusual order.
    pub layout: TagLayout,
}

impl Resource {
    /// An unnamed resource with id 0 in register 0 of space 0.
    pub fn new(class: ResourceClass, kind: ResourceKind, symbol: Value) -> Self {
        Self {
            class,
            id: 0,
            symbol,
            name: Text::default(),
            space: 0,
            lower_bound: 0,
            range_size: 1,
            kind,
            sample_count: 0,
            globally_coherent: false,
            has_counter: false,
            rasterizer_ordered: false,
            size: 0,
            sampler_kind: SamplerKind::DEFAULT,
            element_type: None,
            stride: None,
            feedback: None,
            atomic_64_use: false,
            reorder_coherent: false,
            layout: TagLayout::default(),
        }
    }

    /// The last register, as DXC works it out: `u32::MAX` if unbounded, and wrapping otherwise.
    pub fn upper_bound(&self) -> u32 {
        match self.range_size {
            u32::MAX => u32::MAX,
            size => self.lower_bound.wrapping_add(size).wrapping_sub(1),
        }
    }

    /// The stride, or what DXC assumes without one: 1 for a raw buffer and otherwise 4.
    pub fn element_stride(&self) -> u32 {
        self.stride.unwrap_or(if self.kind == ResourceKind::RAW_BUFFER { 1 } else { 4 })
    }

    /// The global that a library's code loads this resource from.
    pub fn global(&self, module: &Module) -> Option<GlobalId> {
        match self.symbol.as_const().map(|id| module.constant_operands(id)) {
            Some(&[cast]) => cast.as_global(),
            _ => self.symbol.as_global(),
        }
    }

    /// The HLSL type of one resource, without the symbol's pointer and array dimensions.
    pub fn hlsl_type(&self, module: &Module) -> TypeId {
        let pointer = module.type_of(self.symbol);
        let mut ty = module.pointee(pointer).unwrap_or(pointer);
        while let Type::Array { element, .. } = module.ty(ty) {
            ty = element;
        }
        ty
    }

    fn read(reader: &mut Reader<'_>, class: ResourceClass, md: Md) -> Result<Self> {
        let operands = reader.tuple(md)?;
        let expected = match class {
            ResourceClass::SRV => 9,
            ResourceClass::UAV => 11,
            _ => 8,
        };
        if operands.len() != expected {
            return Err(reader.miscount(md, expected, operands.len()));
        }
        let symbol = reader.field(md, "symbol", operands[1])?;
        let mut resource = Self::new(class, ResourceKind::INVALID, symbol);
        macro_rules! read {
            ($($position:literal $field:ident),*) => {{
                $(resource.$field = reader.field(md, stringify!($field), operands[$position])?;)*
            }};
        }
        read!(0 id, 2 name, 3 space, 4 lower_bound, 5 range_size);
        match class {
            ResourceClass::SRV => read!(6 kind, 7 sample_count),
            ResourceClass::UAV => {
                read!(6 kind, 7 globally_coherent, 8 has_counter, 9 rasterizer_ordered);
            }
            ResourceClass::CBV => {
                resource.kind = ResourceKind::CBUFFER;
                read!(6 size);
            }
            _ => {
                resource.kind = ResourceKind::SAMPLER;
                read!(6 sampler_kind);
            }
        }
        if let tags @ Some(_) = operands[expected - 1] {
            let read = |reader: &mut Reader<'_>| read_tags(&mut resource, reader, tags);
            resource.layout = reader.within(Step::Field(md, "tags"), read)?;
        }
        Ok(resource)
    }

    fn write(&self, writer: &mut Writer<'_>, class: ResourceClass) -> Result<Md> {
        if self.class != class {
            let message = format_args!("a {} is in the list of each {class}", self.class);
            return Err(Error::new(ErrorKind::Value, message));
        }
        let mut operands = Vec::with_capacity(11);
        macro_rules! write {
            ($($field:ident),*) => { operands.extend([$(self.$field.write(writer)?),*]) };
        }
        write!(id, symbol, name, space, lower_bound, range_size);
        match class {
            ResourceClass::SRV => write!(kind, sample_count),
            ResourceClass::UAV => write!(kind, globally_coherent, has_counter, rasterizer_ordered),
            ResourceClass::CBV => write!(size),
            _ => write!(sampler_kind),
        }
        let tags = write_tags(self, &self.layout, writer)?;
        operands.push(writer.tuple_or_null(&tags)?);
        writer.tuple(&operands)
    }
}

impl TagList for Resource {
    fn order(&self) -> &'static [u32] {
        match self.class {
            ResourceClass::SRV => &[0, 1],
            ResourceClass::UAV => &[0, 1, 2, 3, 4],
            ResourceClass::CBV => &[0],
            _ => &[],
        }
    }

    fn is_ignored(&self, _tag: u32) -> bool {
        self.class == ResourceClass::SAMPLER
    }

    fn has(&self, tag: u32) -> bool {
        match tag {
            0 if self.class == ResourceClass::CBV => self.kind == ResourceKind::TBUFFER,
            0 => self.element_type.is_some(),
            1 => self.stride.is_some(),
            2 => self.feedback.is_some(),
            3 => self.atomic_64_use,
            _ => self.reorder_coherent,
        }
    }

    fn read_tag(&mut self, reader: &mut Reader<'_>, tag: u32, md: Md) -> Result<()> {
        match tag {
            0 if self.class == ResourceClass::CBV => {
                let is_tbuffer = bool::read(reader, md)?;
                self.kind = if is_tbuffer { ResourceKind::TBUFFER } else { ResourceKind::CBUFFER };
            }
            0 => self.element_type = Operand::read(reader, md)?,
            1 => self.stride = Operand::read(reader, md)?,
            2 => self.feedback = Operand::read(reader, md)?,
            3 => self.atomic_64_use = Operand::read(reader, md)?,
            _ => self.reorder_coherent = Operand::read(reader, md)?,
        }
        Ok(())
    }

    fn write_tag(&self, writer: &mut Writer<'_>, tag: u32) -> Result<Md> {
        match tag {
            0 if self.class == ResourceClass::CBV => true.write(writer),
            0 => self.element_type.write(writer),
            1 => self.stride.write(writer),
            2 => self.feedback.write(writer),
            // The one flag that DXC stores in an `i32`.
            3 => u32::from(self.atomic_64_use).write(writer),
            _ => self.reorder_coherent.write(writer),
        }
    }
}
