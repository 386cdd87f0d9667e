//! The values that pass between stages.

use alloc::vec::Vec;

use dxil_base::{ComponentType, InterpolationMode, SemanticKind};

use crate::codec::*;
use crate::error::{Result, Step};
use crate::{TagLayout, Text};

/// One of an entry point's three signatures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SignatureKind {
    /// What the stage reads.
    Input,
    /// What the stage writes.
    Output,
    /// The patch constants of hull and domain shaders, or a mesh shader's primitive outputs.
    PatchConstantOrPrimitive,
}

impl SignatureKind {
    /// All three, in stored order.
    pub const ALL: [Self; 3] = [Self::Input, Self::Output, Self::PatchConstantOrPrimitive];
}

/// The signatures of an entry point. Index it by [`SignatureKind`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signatures {
    /// What the stage reads.
    pub input: Vec<SignatureElement>,
    /// What the stage writes.
    pub output: Vec<SignatureElement>,
    /// The patch constants of hull and domain shaders, or a mesh shader's primitive outputs.
    pub patch_constant_or_primitive: Vec<SignatureElement>,
}

impl core::ops::Index<SignatureKind> for Signatures {
    type Output = Vec<SignatureElement>;

    fn index(&self, kind: SignatureKind) -> &Self::Output {
        match kind {
            SignatureKind::Input => &self.input,
            SignatureKind::Output => &self.output,
            SignatureKind::PatchConstantOrPrimitive => &self.patch_constant_or_primitive,
        }
    }
}

impl core::ops::IndexMut<SignatureKind> for Signatures {
    fn index_mut(&mut self, kind: SignatureKind) -> &mut Self::Output {
        match kind {
            SignatureKind::Input => &mut self.input,
            SignatureKind::Output => &mut self.output,
            SignatureKind::PatchConstantOrPrimitive => &mut self.patch_constant_or_primitive,
        }
    }
}

impl Operand for Signatures {
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        let [input, output, third] = reader.exactly(md)?;
        let mut read = |name, list| reader.field(md, name, list).map(|OrNull(elements)| elements);
        Ok(Self {
            input: read("input", input)?,
            output: read("output", output)?,
            patch_constant_or_primitive: read("patch_constant_or_primitive", third)?,
        })
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        let mut lists = [None; 3];
        for (list, kind) in lists.iter_mut().zip(SignatureKind::ALL) {
            let elements = writer.all(&self[kind])?;
            *list = writer.tuple_or_null(&elements)?;
        }
        writer.tuple_or_null(&lists)
    }
}

/// One semantic of a signature: a rectangle of rows and columns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SignatureElement {
    /// The stored id. Operations name an element by its position, whatever this says.
    pub id: u32,
    /// The semantic as stored. See also [`Self::semantic_name`].
    pub name: Text,
    /// The type of each value.
    pub component_type: ComponentType,
    /// The system value, if any.
    pub semantic: SemanticKind,
    /// The semantic index of each row.
    pub indices: Vec<u32>,
    /// How it is interpolated.
    pub interpolation: InterpolationMode,
    /// The number of rows.
    pub rows: u32,
    /// The number of columns.
    pub columns: u8,
    /// The first register, or −1 if it has none.
    pub start_row: i32,
    /// The first component, or −1 if it has none.
    pub start_column: i8,
    /// Tag 0: a geometry shader's output stream.
    pub stream: u32,
    /// Tag 2: the columns that are indexed dynamically.
    pub dynamic_index_mask: u32,
    /// Tag 3: the columns that are read or written, counted from the start column.
    pub usage_mask: u32,
    /// Unknown tags and unusual order.
    pub layout: TagLayout,
}

impl SignatureElement {
    /// One unallocated row for a semantic such as `TEXCOORD2` or `SV_Position`.
    pub fn new(semantic: &str, component_type: ComponentType, columns: u8) -> Self {
        let name = semantic.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let kind = SemanticKind::from_hlsl_name(name).unwrap_or_default();
        Self {
            name: kind.hlsl_name().unwrap_or(name).into(),
            component_type,
            semantic: kind,
            indices: alloc::vec![semantic[name.len()..].parse().unwrap_or(0)],
            rows: 1,
            columns,
            start_row: -1,
            start_column: -1,
            ..Self::default()
        }
    }

    /// Whether it has a register.
    pub fn is_allocated(&self) -> bool {
        self.start_row != -1 && self.start_column != -1
    }

    /// The name that DXC goes by: a system value's canonical one, or else the stored name without
    /// any digits at its end.
    pub fn semantic_name(&self) -> &[u8] {
        let digits = self.name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        self.semantic.hlsl_name().map_or(&self.name[..self.name.len() - digits], str::as_bytes)
    }
}

tag_list! {
    SignatureElement {
        0 => stream,
        2 => dynamic_index_mask,
        3 => usage_mask,
    }

    fn order(&self) -> &'static [u32] {
        Self::TAGS
    }

    /// Tag 1 is left over from the compiler's high-level form.
    fn is_ignored(&self, tag: u32) -> bool {
        tag == 1
    }
}

impl Operand for SignatureElement {
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self> {
        let [id, name, ty, semantic, indices, mode, rows, columns, row, column, tags] =
            reader.exactly(md)?;
        let mut byte = |name, operand| reader.field(md, name, operand).map(|Byte(raw)| raw);
        let mut element = Self {
            component_type: ComponentType::from_raw(byte("component_type", ty)?),
            semantic: SemanticKind::from_raw(byte("semantic", semantic)?),
            interpolation: InterpolationMode::from_raw(byte("interpolation", mode)?),
            id: reader.field(md, "id", id)?,
            name: reader.field(md, "name", name)?,
            indices: reader.field(md, "indices", indices)?,
            rows: reader.field(md, "rows", rows)?,
            columns: reader.field(md, "columns", columns)?,
            start_row: reader.field(md, "start_row", row)?,
            start_column: reader.field(md, "start_column", column)?,
            ..Self::default()
        };
        if tags.is_some() {
            let read = |reader: &mut Reader<'_>| read_tags(&mut element, reader, tags);
            element.layout = reader.within(Step::Field(md, "tags"), read)?;
        }
        Ok(element)
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<Md> {
        let tags = write_tags(self, &self.layout, writer)?;
        let operands = [
            self.id.write(writer)?,
            self.name.write(writer)?,
            Byte(self.component_type.raw()).write(writer)?,
            Byte(self.semantic.raw()).write(writer)?,
            self.indices.write(writer)?,
            Byte(self.interpolation.raw()).write(writer)?,
            self.rows.write(writer)?,
            self.columns.write(writer)?,
            self.start_row.write(writer)?,
            self.start_column.write(writer)?,
            writer.tuple_or_null(&tags)?,
        ];
        writer.tuple(&operands)
    }
}
