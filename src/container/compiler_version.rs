use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use dxil_base::Version;

use crate::Error;
use crate::wire::{Cursor, fit, pad, put_c_string, put_words};

/// The VERS part: which compiler made a library or a PDB.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct CompilerVersion<'a> {
    /// The compiler's version.
    pub version: Version,
    /// Bit 0 marks a debug build, and bit 1 a build that does not sign.
    pub flags: u32,
    /// The number of commits in the compiler's history.
    pub commit_count: u32,
    /// The commit that the compiler was built from.
    pub commit: Cow<'a, str>,
    /// Text that the compiler's builder chose.
    pub custom: Cow<'a, str>,
}

impl<'a> CompilerVersion<'a> {
    /// A part with this version and nothing else.
    pub fn new(version: Version) -> Self {
        Self { version, flags: 0, commit_count: 0, commit: "".into(), custom: "".into() }
    }

    /// Reads a payload.
    pub fn parse(data: &'a [u8]) -> Result<Self, Error> {
        let mut cursor = Cursor::new(data);
        let [version, flags, commit_count, size] = cursor.words("the version")?;
        let mut strings = cursor.nested(size, "the version's strings")?;
        let mut string = |what| match strings.rest() {
            [] => Ok(Cow::default()),
            _ => strings.c_string(what).map(String::from_utf8_lossy),
        };
        Ok(Self {
            version: Version::new(version & 0xffff, version >> 16),
            flags,
            commit_count,
            commit: string("the commit")?,
            custom: string("the custom version")?,
        })
    }

    /// Writes a payload. This fails if a number does not fit, or a string contains a NUL.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut strings = Vec::new();
        put_c_string(&mut strings, &self.commit, "the commit")?;
        put_c_string(&mut strings, &self.custom, "the custom version")?;
        let mut out = Vec::new();
        for number in [self.version.major(), self.version.minor()] {
            out.extend(fit::<u16>(number as usize, "the version")?.to_le_bytes());
        }
        put_words(&mut out, &[self.flags, self.commit_count, fit(strings.len(), "the version")?]);
        out.extend(strings);
        pad(&mut out);
        Ok(out)
    }
}
