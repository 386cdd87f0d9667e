use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::fmt;

/// Bitcode that cannot be read, or a module that cannot be written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Detail>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Detail {
    cause: String,
    bit_offset: Option<u64>,
    block: Option<u32>,
}

pub(crate) type Result<T> = core::result::Result<T, Error>;

impl Error {
    #[cold]
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self(Box::new(Detail { cause: cause.to_string(), bit_offset: None, block: None }))
    }

    /// Says where the fault is, unless that is known already.
    pub(crate) fn at(mut self, bit_offset: u64, block: Option<u32>) -> Self {
        self.0.bit_offset.get_or_insert(bit_offset);
        self.0.block = self.0.block.or(block);
        self
    }

    /// Where reading failed, in bits from the start of the bitcode. Writing has no offset.
    pub fn bit_offset(&self) -> Option<u64> {
        self.0.bit_offset
    }

    /// What is wrong, without the place.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// Makes the offset count from the start of a file whose bitcode begins at byte `start`.
    pub fn offset_by(mut self, start: usize) -> Self {
        self.0.bit_offset =
            self.0.bit_offset.map(|bits| bits.saturating_add((start as u64).saturating_mul(8)));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.0.block.and_then(crate::block_name) {
            write!(f, "{name} block, ")?;
        }
        if let Some(bits) = self.0.bit_offset {
            write!(f, "byte {:#x} bit {}: ", bits / 8, bits % 8)?;
        }
        f.write_str(&self.0.cause)
    }
}

impl core::error::Error for Error {}

impl From<dxil_ir::Error> for Error {
    #[cold]
    fn from(error: dxil_ir::Error) -> Self {
        Self::new(error)
    }
}

impl From<dxil_bitstream::Error> for Error {
    #[cold]
    fn from(error: dxil_bitstream::Error) -> Self {
        Self::new(error.cause()).at(error.bit_offset(), None)
    }
}

macro_rules! error {
    ($($cause:tt)+) => {
        $crate::Error::new(format_args!($($cause)+))
    };
}

macro_rules! ensure {
    ($condition:expr, $($cause:tt)+) => {
        if !$condition {
            return Err($crate::error::error!($($cause)+));
        }
    };
}

pub(crate) use {ensure, error};
