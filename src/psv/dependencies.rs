//! Which outputs depend on the view id, and on each input.

use alloc::vec::Vec;

use dxil_base::ShaderKind;

use crate::RuntimeInfo;

/// Names one table of masks. A mask has a bit for each output component, four to a packed row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum MaskTable {
    /// One mask: the outputs of this stream that depend on the view id.
    ViewIdToOutput(u8),
    /// One mask: the patch constants or per-primitive outputs that depend on the view id.
    ViewIdToPatchOrPrimitive,
    /// For each input component, the outputs of this stream that depend on it.
    InputToOutput(u8),
    /// For each input component of a hull shader, the patch constants that depend on it.
    InputToPatch,
    /// For each patch constant component of a domain shader, the outputs that depend on it.
    PatchToOutput,
}

impl MaskTable {
    /// Every table, in the order in which they are stored.
    pub const ALL: &'static [Self] = &[
        Self::ViewIdToOutput(0),
        Self::ViewIdToOutput(1),
        Self::ViewIdToOutput(2),
        Self::ViewIdToOutput(3),
        Self::ViewIdToPatchOrPrimitive,
        Self::InputToOutput(0),
        Self::InputToOutput(1),
        Self::InputToOutput(2),
        Self::InputToOutput(3),
        Self::InputToPatch,
        Self::PatchToOutput,
    ];

    /// The number of masks that a shader has in this table, and of words in each. Both are 0 if it
    /// has no such table.
    pub fn shape(self, info: &RuntimeInfo) -> (usize, usize) {
        let is = |kind| info.stage.kind() == Some(kind);
        let outputs = |stream: u8| match info.output_vectors.get(usize::from(stream)) {
            Some(&vectors) if stream == 0 || is(ShaderKind::GEOMETRY) => vectors,
            _ => 0,
        };
        let view_id = usize::from(info.uses_view_id);
        let inputs = usize::from(info.input_vectors) * 4;
        let third = info.patch_or_primitive_vectors;
        let (masks, vectors) = match self {
            Self::ViewIdToOutput(stream) => (view_id, outputs(stream)),
            Self::ViewIdToPatchOrPrimitive if is(ShaderKind::HULL) || is(ShaderKind::MESH) => {
                (view_id, third)
            }
            Self::InputToOutput(stream) if !is(ShaderKind::MESH) => (inputs, outputs(stream)),
            Self::InputToPatch if is(ShaderKind::HULL) => (inputs, third),
            Self::PatchToOutput if is(ShaderKind::DOMAIN) => (usize::from(third) * 4, outputs(0)),
            _ => (0, 0),
        };
        if masks == 0 || vectors == 0 { (0, 0) } else { (masks, usize::from(vectors).div_ceil(8)) }
    }
}

/// The contents of one table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Masks {
    /// Which table this is.
    pub table: MaskTable,
    /// Its masks, back to back. [`MaskTable::shape`] gives their size.
    pub words: Vec<u32>,
}

/// A shader's tables of masks. What is left out is written as zeros.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Dependencies(Vec<Masks>);

impl Dependencies {
    /// The words of a table.
    pub fn table(&self, table: MaskTable) -> &[u32] {
        self.iter().find(|masks| masks.table == table).map_or(&[], |masks| &masks.words)
    }

    /// Replaces the words of a table.
    pub fn set(&mut self, table: MaskTable, words: Vec<u32>) {
        self.0.retain(|masks| masks.table != table);
        if !words.is_empty() {
            self.0.push(Masks { table, words });
            self.0.sort_by_key(|masks| MaskTable::ALL.iter().position(|&t| t == masks.table));
        }
    }

    /// The tables that have words, in the order in which they are stored.
    pub fn iter(&self) -> impl Iterator<Item = &Masks> {
        self.0.iter()
    }
}
