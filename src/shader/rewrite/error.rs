use std::fmt::Display;

use dxil_container::{ErrorKind, FourCc, Part};

/// A file, or a part of one, that could not be decoded or encoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct PartError {
    part: Option<FourCc>,
    unsupported: bool,
    message: Box<str>,
}

impl PartError {
    #[cold]
    pub(super) fn new(message: impl Display) -> Self {
        Self { part: None, unsupported: false, message: message.to_string().into() }
    }

    pub(super) fn within(code: FourCc, cause: impl Display) -> Self {
        Self { part: Some(code), ..Self::new(format_args!("{code} part: {cause}")) }
    }

    pub(super) fn bitcode(code: FourCc, error: dxil_bitcode::Error) -> Self {
        Self { part: Some(code), ..Self::new(format_args!("{code} part, {error}")) }
    }

    /// For the errors of PSV0 and RDAT, whose offsets count from the payload.
    pub(super) fn in_payload(part: Part<'_>, error: impl Display) -> Self {
        let error = match part.offset() {
            0 => Self::new(error),
            start => Self::new(format_args!("{error} (counting from the payload at {start:#x})")),
        };
        Self { part: Some(part.code()), ..error }
    }

    /// The part at fault, if one is.
    pub fn part(&self) -> Option<FourCc> {
        self.part
    }

    /// Whether the data may be sound, but has a version that is newer than this crate.
    pub fn is_unsupported(&self) -> bool {
        self.unsupported
    }
}

impl From<dxil_container::Error> for PartError {
    fn from(error: dxil_container::Error) -> Self {
        let unsupported = error.kind() == ErrorKind::Unsupported;
        Self { part: error.part(), unsupported, ..Self::new(error) }
    }
}
