//! What HLSL knew about structs and functions, and LLVM's types do not say.

use alloc::vec::Vec;

use dxil_base::{ComponentType, InterpolationMode, open_enum};
use dxil_ir::{FunctionId, Type, TypeId};

use crate::codec::*;
use crate::error::{Error, ErrorKind, Result, Step};
use crate::{ResourceProperties, TagLayout, Text};

open_enum! {
    /// How a matrix is laid out.
    pub struct MatrixOrientation(u32) {
        UNDEFINED = 0 => "undefined",
        ROW_MAJOR = 1 => "row_major",
        COLUMN_MAJOR = 2 => "column_major",
    }
}

open_enum! {
    /// The role of a function's parameter.
    pub struct ParameterQualifier(u32) {
        IN = 0 => "in",
        OUT = 1 => "out",
        INOUT = 2 => "inout",
        INPUT_PATCH = 3 => "input_patch",
        OUTPUT_PATCH = 4 => "output_patch",
        STREAM_0 = 5 => "stream_0",
        STREAM_1 = 6 => "stream_1",
        STREAM_2 = 7 => "stream_2",
        STREAM_3 = 8 => "stream_3",
        INPUT_PRIMITIVE = 9 => "input_primitive",
        INDICES = 10 => "indices",
        VERTICES = 11 => "vertices",
        PRIMITIVES = 12 => "primitives",
        PAYLOAD = 13 => "payload",
        NODE_IO = 14 => "node_io",
    }
}

/// The layout of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StructAnnotation {
    /// The struct.
    pub ty: TypeId,
    /// Its bytes in a constant buffer.
    pub size: u32,
    /// One annotation for each member.
    pub fields: Vec<FieldAnnotation>,
    /// Tag 0: the arguments of a template.
    pub template_arguments: Vec<TemplateArgument>,
    /// Unknown tags and unusual order.
    pub layout: TagLayout,
}

tag_list! {
    StructAnnotation {
        0 => template_arguments,
    }
}

impl StructAnnotation {
    /// The annotation of a struct that is no template.
    pub fn new(ty: TypeId, size: u32, fields: Vec<FieldAnnotation>) -> Self {
        Self { ty, size, fields, template_arguments: Vec::new(), layout: TagLayout::default() }
    }

    pub(crate) fn read(reader: &mut Reader<'_>, &[ty, md]: &[Md; 2]) -> Result<Self> {
        let (ty, members) = read_struct_type(reader, ty)?;
        let operands = reader.tuple(md)?;
        let (size, fields, tags) = match operands {
            // An empty HLSL struct has a padding member that early compilers did not annotate.
            [size] => (*size, &[][..], None),
            [size, fields @ ..] if fields.len() == members => (*size, fields, None),
            [size, fields @ .., tags] if fields.len() == members => (*size, fields, *tags),
            _ => return Err(reader.miscount(md, members + 1, operands.len())),
        };
        let size = reader.field(md, "size", size)?;
        let fields = reader.within(Step::Field(md, "fields"), |reader| {
            reader.each(md, fields.iter().copied(), Operand::read)
        })?;
        let mut annotation = Self::new(ty, size, fields);
        if tags.is_some() {
            let read = |reader: &mut Reader<'_>| read_tags(&mut annotation, reader, tags);
            annotation.layout = reader.within(Step::Field(md, "tags"), read)?;
        }
        Ok(annotation)
    }

    pub(crate) fn write(&self, writer: &mut Writer<'_>) -> Result<[Md; 2]> {
        let mut operands = alloc::vec![self.size.write(writer)?];
        operands.extend(writer.all(&self.fields)?);
        let tags = write_tags(self, &self.layout, writer)?;
        operands.extend(writer.tuple_or_null(&tags)?.map(Some));
        Ok([self.ty.write(writer)?, writer.tuple(&operands)?])
    }
}

/// A struct type and the number of its members.
fn read_struct_type(reader: &mut Reader<'_>, md: Md) -> Result<(TypeId, usize)> {
    let ty = TypeId::read(reader, md)?;
    match reader.module.ty(ty) {
        Type::Struct { fields, .. } => Ok((ty, fields.len())),
        Type::Opaque => Ok((ty, 0)),
        _ => Err(reader.expected("a struct", md)),
    }
}

/// An argument of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TemplateArgument {
    /// A type.
    Type(TypeId),
    /// A number.
    Integer(i64),
    /// A kind of argument from a newer compiler: its tuple.
    Unknown(dxil_ir::MdId),
}

impl Operand for TemplateArgument {
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        let kind = reader.tuple(md)?.first().copied().flatten();
        match (reader.field::<u32>(md, "kind", kind)?, md) {
            (kind @ 2.., Some(node)) => {
                let message = format_args!("template arguments of kind {kind} are unknown");
                reader.tolerate(Error::new(ErrorKind::Value, message).at(md));
                Ok(Self::Unknown(node))
            }
            (kind, _) => match reader.exactly(md)? {
                [_, ty] if kind == 0 => reader.field(md, "type", ty).map(Self::Type),
                [_, number] => reader.field(md, "integer", number).map(Self::Integer),
            },
        }
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        let operands = match self {
            Self::Type(ty) => [0u32.write(writer)?, ty.write(writer)?],
            Self::Integer(number) => [1u32.write(writer)?, number.write(writer)?],
            Self::Unknown(node) => return Ok(Some(*node)),
        };
        writer.tuple(&operands)
    }
}

/// What is known of a struct's member or a function's parameter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldAnnotation {
    /// Tag 6: the name.
    pub name: Option<Text>,
    /// Tag 8: whether it is `precise`.
    pub precise: bool,
    /// Tag 2: the shape of a matrix.
    pub matrix: Option<MatrixAnnotation>,
    /// Tag 3: the byte offset in a constant buffer.
    pub offset: Option<u32>,
    /// Tag 4: the semantic.
    pub semantic: Option<Text>,
    /// Tag 5: how it is interpolated.
    pub interpolation: Option<InterpolationMode>,
    /// Tag 7: the scalar type.
    pub component_type: Option<ComponentType>,
    /// Tag 9: whether the shader reads this member of a constant buffer.
    pub used: bool,
    /// Tag 10: what kind of resource it is.
    pub resource: Option<ResourceProperties>,
    /// Tag 11: the bit-fields that share this member.
    pub bit_fields: Vec<FieldAnnotation>,
    /// Tag 12: the bits of a bit-field.
    pub bit_width: u32,
    /// Tag 13: the length of a vector.
    pub vector_size: u32,
    /// Unknown tags and unusual order.
    pub layout: TagLayout,
}

tag_list! {
    FieldAnnotation {
        6 => name,
        8 => precise,
        2 => matrix,
        3 => offset,
        4 => semantic,
        5 => interpolation,
        7 => component_type,
        9 => used,
        10 => resource,
        11 => bit_fields,
        12 => bit_width,
        13 => vector_size,
    }
}
tag_list!(impl Operand for FieldAnnotation);

/// The shape of a matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MatrixAnnotation {
    /// The number of rows.
    pub rows: u32,
    /// The number of columns.
    pub columns: u32,
    /// Which of them are contiguous.
    pub orientation: MatrixOrientation,
}
record!(MatrixAnnotation { rows, columns, orientation });

/// The HLSL view of a function's result and parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionAnnotation {
    /// The function.
    pub function: FunctionId,
    /// Its result.
    pub result: ParameterAnnotation,
    /// One annotation for each parameter.
    pub parameters: Vec<ParameterAnnotation>,
}

impl FunctionAnnotation {
    /// What DXC writes for a function without result or parameters.
    pub fn new(function: FunctionId) -> Self {
        let result = ParameterAnnotation { qualifier: ParameterQualifier::OUT, ..<_>::default() };
        Self { function, result, parameters: Vec::new() }
    }

    pub(crate) fn read(reader: &mut Reader<'_>, &[function, md]: &[Md; 2]) -> Result<Self> {
        let (function, module) = (FunctionId::read(reader, function)?, reader.module);
        let count = match module.pointee(module.type_of(function)).map(|ty| module.ty(ty)) {
            Some(Type::Function { params, .. }) => params.len(),
            _ => 0,
        };
        match reader.tuple(md)? {
            [result, parameters @ ..] if parameters.len() == count => Ok(Self {
                function,
                result: reader.field(md, "result", *result)?,
                parameters: reader.within(Step::Field(md, "parameters"), |reader| {
                    reader.each(md, parameters.iter().copied(), Operand::read)
                })?,
            }),
            operands => Err(reader.miscount(md, count + 1, operands.len())),
        }
    }

    pub(crate) fn write(&self, writer: &mut Writer<'_>) -> Result<[Md; 2]> {
        let mut operands = alloc::vec![self.result.write(writer)?];
        operands.extend(writer.all(&self.parameters)?);
        Ok([self.function.write(writer)?, writer.tuple(&operands)?])
    }
}

/// A parameter or result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParameterAnnotation {
    /// Its role.
    pub qualifier: ParameterQualifier,
    /// Its type and semantic.
    pub field: FieldAnnotation,
    /// The semantic index of each row.
    pub semantic_indices: Vec<u32>,
}
record!(ParameterAnnotation { qualifier, field, semantic_indices });

/// Which ray tracing stages may touch each member of a payload.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PayloadAnnotation {
    /// The payload's struct.
    pub ty: TypeId,
    /// One annotation for each member.
    pub fields: Vec<PayloadField>,
}

impl PayloadAnnotation {
    pub(crate) fn read(reader: &mut Reader<'_>, &[ty, md]: &[Md; 2]) -> Result<Self> {
        let (ty, members) = read_struct_type(reader, ty)?;
        match Vec::read(reader, md)? {
            fields if fields.len() == members => Ok(Self { ty, fields }),
            fields => Err(reader.miscount(md, members, fields.len())),
        }
    }

    pub(crate) fn write(&self, writer: &mut Writer<'_>) -> Result<[Md; 2]> {
        Ok([self.ty.write(writer)?, self.fields.write(writer)?])
    }
}

/// One member of a ray payload.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PayloadField {
    /// Tag 0: who may read and write it.
    pub access: Option<PayloadAccess>,
    /// Unknown tags and unusual order.
    pub layout: TagLayout,
}

impl From<PayloadAccess> for PayloadField {
    fn from(access: PayloadAccess) -> Self {
        Self { access: Some(access), layout: TagLayout::default() }
    }
}

tag_list! {
    PayloadField {
        0 => access,
    }
}
tag_list!(impl Operand for PayloadField);

bitflags::bitflags! {
    /// The access qualifiers of a payload's member. Unknown bits are kept.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct PayloadAccess: u32 {
        /// `read(caller)`.
        const CALLER_READ = 0x1;
        /// `write(caller)`.
        const CALLER_WRITE = 0x2;
        /// `read(closesthit)`.
        const CLOSEST_HIT_READ = 0x10;
        /// `write(closesthit)`.
        const CLOSEST_HIT_WRITE = 0x20;
        /// `read(miss)`.
        const MISS_READ = 0x100;
        /// `write(miss)`.
        const MISS_WRITE = 0x200;
        /// `read(anyhit)`.
        const ANY_HIT_READ = 0x1000;
        /// `write(anyhit)`.
        const ANY_HIT_WRITE = 0x2000;
    }
}

impl Operand for PayloadAccess {
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        let bits = u32::read(reader, md)?;
        if Self::from_bits(bits).is_none() {
            let message = format_args!("the access mask {bits:#x} has unknown bits");
            reader.tolerate(Error::new(ErrorKind::Value, message));
        }
        Ok(Self::from_bits_retain(bits))
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        self.bits().write(writer)
    }
}

/// The shape of a linear algebra matrix type, from shader model 6.10.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetType {
    /// The type that stands for such a matrix.
    pub ty: TypeId,
    /// The type of each value.
    pub component_type: ComponentType,
    /// The number of rows.
    pub rows: u32,
    /// The number of columns.
    pub columns: u32,
    /// 0 for a left operand, 1 for a right operand and 2 for an accumulator.
    pub usage: u32,
    /// Who holds one together: 0 a thread, 1 a wave and 2 a group.
    pub scope: u32,
}
record!(TargetType { ty, component_type, rows, columns, usage, scope });
