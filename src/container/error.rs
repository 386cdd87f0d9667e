use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::fmt;

use crate::{FourCc, Part};

/// Why bytes could not be read or written, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(Box<Detail>);

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is some other kind of file.
    WrongMagic,
    /// A size, count or offset reaches past the end of the data.
    Truncated,
    /// A field holds a value that the format does not allow.
    Malformed,
    /// The data has a version whose layout is unknown.
    Unsupported,
    /// The data exceeds a limit, or a value does not fit its field.
    TooLarge,
    /// The container lacks a part that is needed.
    MissingPart,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Detail {
    kind: ErrorKind,
    part: Option<FourCc>,
    offset: Option<usize>,
    cause: String,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        Self(Box::new(Detail { kind, part: None, offset: None, cause: cause.to_string() }))
    }

    #[cold]
    pub(crate) fn at(kind: ErrorKind, offset: usize, cause: impl fmt::Display) -> Self {
        let mut error = Self::new(kind, cause);
        error.0.offset = Some(offset);
        error
    }

    #[cold]
    pub(crate) fn malformed(offset: usize, cause: impl fmt::Display) -> Self {
        Self::at(ErrorKind::Malformed, offset, cause)
    }

    pub(crate) fn with_part(mut self, code: FourCc) -> Self {
        self.0.part = Some(code);
        self
    }

    /// Moves the offset into the cause, for data that is not stored as one run of the input.
    pub(crate) fn inside(mut self, what: &str) -> Self {
        if let Some(offset) = self.0.offset.take() {
            self.0.cause = alloc::format!("byte {offset:#x} of {what}: {}", self.0.cause);
        }
        self
    }

    /// Places an error from parsing `part`'s payload in the container: it then names the part, and
    /// its offset counts from the container's start.
    pub fn in_part(mut self, part: Part<'_>) -> Self {
        self.0.offset = self.0.offset.map(|offset| offset.saturating_add(part.offset()));
        self.with_part(part.code())
    }

    /// What kind of fault this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The part at fault, if it is known.
    pub fn part(&self) -> Option<FourCc> {
        self.0.part
    }

    /// The position of the fault in the bytes that were parsed.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }
}

impl fmt::Display for Detail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.part, self.offset) {
            (Some(part), Some(offset)) => write!(f, "{part} part, byte {offset:#x}: ")?,
            (Some(part), None) => write!(f, "{part} part: ")?,
            (None, Some(offset)) => write!(f, "byte {offset:#x}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.cause)
    }
}
