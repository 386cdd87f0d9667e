use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use crate::wire::{Cursor, fit, pad};
use crate::{Error, ShaderHash};

/// The ILDN part: the name of the PDB file that holds a shader's debug info.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct DebugName<'a> {
    /// The file's name or path. Bytes that are not UTF-8 are read as U+FFFD.
    pub name: Cow<'a, str>,
    /// Zero in every known compiler.
    pub flags: u16,
}

impl<'a> DebugName<'a> {
    /// A part with this name.
    pub fn new(name: impl Into<Cow<'a, str>>) -> Self {
        Self { name: name.into(), flags: 0 }
    }

    /// The name that DXC chooses when it is given none.
    pub fn from_hash(hash: &ShaderHash) -> Self {
        Self::new(alloc::format!("{}.pdb", hash.digest))
    }

    /// Reads a payload.
    pub fn parse(data: &'a [u8]) -> Result<Self, Error> {
        let mut cursor = Cursor::new(data);
        let header = cursor.u32("the name's length")?;
        let name = String::from_utf8_lossy(cursor.bytes(header >> 16, "the name")?);
        Ok(Self { name, flags: header as u16 })
    }

    /// Writes a payload. This fails if the name has more than 65,535 bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let length: u16 = fit(self.name.len(), "the debug name")?;
        let header = [self.flags, length].map(u16::to_le_bytes);
        let mut out = [header.as_flattened(), self.name.as_bytes(), &[0]].concat();
        pad(&mut out);
        Ok(out)
    }
}
