use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::fmt;

/// A fault in a bitstream that is being read or written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(u64, String)>);

pub(crate) type Result<T> = core::result::Result<T, Error>;

impl Error {
    #[cold]
    pub(crate) fn new(bit_offset: u64, cause: impl fmt::Display) -> Self {
        Self(Box::new((bit_offset, cause.to_string())))
    }

    /// Where the fault is, in bits from the start of the stream.
    pub fn bit_offset(&self) -> u64 {
        self.0.0
    }

    /// What is wrong, without the place.
    pub fn cause(&self) -> &str {
        &self.0.1
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "byte {:#x} bit {}: {}",
            self.bit_offset() / 8,
            self.bit_offset() % 8,
            self.cause()
        )
    }
}

impl core::error::Error for Error {}
