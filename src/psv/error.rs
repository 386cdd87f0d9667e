/// A part that cannot be read, or a value that cannot be written. Offsets count from the start of
/// the part's payload.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    /// The part ends too early.
    #[error("PSV0 part, byte {offset:#x}: {what} needs {needed} bytes, but {left} are left")]
    Truncated { offset: usize, what: &'static str, needed: u64, left: usize },
    /// A record is smaller than its oldest version.
    #[error("PSV0 part, byte {offset:#x}: {what} is {size}, but must be at least {least}")]
    RecordTooSmall { offset: usize, what: &'static str, size: u32, least: usize },
    /// A reference leads outside its table.
    #[error("PSV0 part, byte {offset:#x}: {what} at {target} runs past the end of its table")]
    BadReference { offset: usize, what: &'static str, target: u32 },
    /// Elements share names so heavily that decoding them would take far more than the part.
    #[error("PSV0 part, byte {offset:#x}: the names are out of all proportion to the part")]
    Oversized { offset: usize },
    /// A value has no encoding.
    #[error("PSV0 part: {what} is {value}, but at most {most} can be stored")]
    TooLarge { what: &'static str, value: u64, most: u64 },
    /// A name cannot be stored.
    #[error("PSV0 part: a name contains a NUL character")]
    NulInName,
}

/// Checks that `value` is at most `most` and converts it.
pub(crate) fn fit<T: TryFrom<u64>>(what: &'static str, value: u64, most: u64) -> Result<T, Error> {
    let converted = T::try_from(value).ok().filter(|_| value <= most);
    converted.ok_or(Error::TooLarge { what, value, most })
}

pub(crate) fn byte(what: &'static str, value: u32) -> Result<u8, Error> {
    fit(what, value.into(), u8::MAX.into())
}
