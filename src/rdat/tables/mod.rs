//! The generic layer: a directory of sections, which hold strings, arrays of words, raw bytes, or
//! tables of records that refer to all of those.
//!
//! ```
//! use dxil_rdat::tables::{SectionKind, Tables, TablesBuilder};
//!
//! let mut builder = TablesBuilder::new();
//! let name = builder.string(b"main.hlsl")?;
//! builder.push_row(SectionKind::PDB_SOURCES, &[name, name])?;
//! let bytes = builder.to_bytes()?;
//!
//! let tables = Tables::parse(&bytes)?;
//! let source = tables.table(SectionKind::PDB_SOURCES, 8)?.rows().next().unwrap();
//! assert_eq!(tables.string(source.word(0)), Some(&b"main.hlsl"[..]));
//! # Ok::<(), dxil_rdat::Error>(())
//! ```

mod builder;
mod view;

pub use builder::TablesBuilder;
pub use view::{Row, Section, Table, Tables};

/// The reference to nothing.
pub const NONE: u32 = u32::MAX;

const VERSION: u32 = 0x10;

dxil_base::open_enum! {
    /// What a section holds.
    pub struct SectionKind(u32) {
        STRINGS = 1 => "strings",
        ARRAYS = 2 => "arrays",
        RESOURCES = 3 => "resources",
        FUNCTIONS = 4 => "functions",
        BYTES = 5 => "bytes",
        SUBOBJECTS = 6 => "subobjects",
        NODE_IDS = 7 => "node_ids",
        IO_ATTRIBUTES = 8 => "io_attributes",
        NODE_ATTRIBUTES = 9 => "node_attributes",
        NODE_IO = 10 => "node_io",
        NODES = 11 => "nodes",
        ELEMENTS = 13 => "elements",
        VERTEX_STAGES = 14 => "vertex_stages",
        PIXEL_STAGES = 15 => "pixel_stages",
        HULL_STAGES = 16 => "hull_stages",
        DOMAIN_STAGES = 17 => "domain_stages",
        GEOMETRY_STAGES = 18 => "geometry_stages",
        COMPUTE_STAGES = 19 => "compute_stages",
        MESH_STAGES = 20 => "mesh_stages",
        AMPLIFICATION_STAGES = 21 => "amplification_stages",
        PDB_INFO = 0x10001 => "pdb_info",
        PDB_SOURCES = 0x10002 => "pdb_sources",
        PDB_LIBRARIES = 0x10003 => "pdb_libraries",
    }
}

impl SectionKind {
    /// The position among [`KNOWN`](Self::KNOWN).
    fn slot(self) -> Option<usize> {
        Self::KNOWN.binary_search(&self).ok()
    }

    fn is_pool(self) -> bool {
        matches!(self, Self::STRINGS | Self::ARRAYS | Self::BYTES)
    }
}

fn words(bytes: &[u8]) -> impl ExactSizeIterator<Item = u32> + Clone + '_ {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes)
}
