use crate::tables::SectionKind;

/// A part that cannot be read, or a value that cannot be written. Offsets count from the start of
/// the part's payload.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    /// The first word is not a version.
    #[error("RDAT part, byte 0x0: version {0:#x} is older than the first released one, 0x10")]
    Version(u32),
    /// The part, or a section, ends too early.
    #[error("RDAT part, byte {offset:#x}: {what} needs {needed} bytes, but {left} are left")]
    Truncated { offset: usize, what: &'static str, needed: u64, left: usize },
    /// A table's records are smaller than their oldest version.
    #[error("RDAT part, byte {offset:#x}: {table} records have {size} bytes, but need {least}")]
    RecordTooSmall { offset: usize, table: SectionKind, size: usize, least: usize },
    /// A reference leads outside its section.
    #[error("RDAT part, byte {offset:#x}: reference {target} leads outside the {section} section")]
    BadReference { offset: usize, section: SectionKind, target: u32 },
    /// Records or sections share so much that decoding them would take far more than the part.
    #[error("RDAT part, byte {offset:#x}: the contents are out of all proportion to the part")]
    Oversized { offset: usize },
    /// A value has no encoding.
    #[error("RDAT part: {what} is {value}, but at most {most} can be stored")]
    TooLarge { what: &'static str, value: u64, most: u64 },
    /// A string cannot be stored.
    #[error("RDAT part: a string contains a NUL character")]
    NulInString,
}

/// Checks that a value fits in a field of `bits` bits, at most 32.
pub(crate) fn fit(what: &'static str, value: impl Into<u64>, bits: u32) -> Result<u32, Error> {
    let (value, most) = (value.into(), (1 << bits) - 1);
    if value > most { Err(Error::TooLarge { what, value, most }) } else { Ok(value as u32) }
}
