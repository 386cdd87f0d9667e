use alloc::vec::Vec;

use dxil_base::Limits;

use crate::Error;
use crate::wire::{Cursor, pad};
use crate::zlib::{Header, Packing};

/// The PDBI part, decompressed. `dxil_shader::PdbTables` reads and writes the tables inside.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PdbInfo {
    /// Sources, arguments and libraries, as tables in the format of RDAT.
    pub tables: Vec<u8>,
    packing: Packing,
}

impl PdbInfo {
    /// A part with these tables, which will be compressed.
    pub fn new(tables: Vec<u8>) -> Self {
        Self { tables, packing: Packing::Fresh }
    }

    /// Reads a payload.
    pub fn parse(data: &[u8]) -> Result<Self, Error> {
        Self::parse_with_limits(data, Limits::DEFAULT)
    }

    /// Reads a payload, decompressing no more than `limits` allow.
    pub fn parse_with_limits(data: &[u8], limits: Limits) -> Result<Self, Error> {
        let mut cursor = Cursor::new(data);
        let (tables, packing) = Header::read(&mut cursor)?.unpack(&mut cursor, limits)?;
        Ok(Self { tables: tables.into_owned(), packing })
    }

    /// Writes a payload. This fails only if it would reach 4 GiB.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut out = Vec::new();
        let stored = self.packing.pack(&self.tables, &mut out)?;
        out.extend_from_slice(&stored);
        pad(&mut out);
        Ok(out)
    }
}
