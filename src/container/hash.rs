use alloc::vec::Vec;

use crate::md5_block::{START, compress, finish};
use crate::wire::Cursor;
use crate::{Digest, Error};

/// The HASH part: an MD5 that identifies the shader to debuggers and caches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ShaderHash {
    /// What was hashed; see [`includes_source`](Self::includes_source).
    pub flags: u32,
    /// The MD5.
    pub digest: Digest,
}

impl ShaderHash {
    /// A hash with these fields.
    pub const fn new(flags: u32, digest: Digest) -> Self {
        Self { flags, digest }
    }

    /// The hash of a DXIL part's bitcode, without its program header.
    pub fn of_bitcode(bitcode: &[u8]) -> Self {
        let mut state = START;
        compress(&mut state, bitcode.as_chunks().0);
        Self::new(0, Digest::new(finish(state, bitcode)))
    }

    /// Whether the debug module was hashed, sources and all (`-Zss`), and not the DXIL part.
    pub const fn includes_source(&self) -> bool {
        self.flags & 1 != 0
    }

    /// Reads a payload.
    pub fn parse(data: &[u8]) -> Result<Self, Error> {
        let mut cursor = Cursor::new(data);
        let hash = Self::new(cursor.u32("the flags")?, Digest::new(*cursor.read("the hash")?));
        cursor.finish("the hash").map(|()| hash)
    }

    /// Writes a payload.
    pub fn to_bytes(&self) -> Vec<u8> {
        [&self.flags.to_le_bytes()[..], &self.digest.to_bytes()].concat()
    }
}
