use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::fmt;

/// Why the module refused a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A handle is from another module, or names something that was removed.
    Handle,
    /// The types do not fit together.
    Type,
    /// Types or constants nest deeper than the module's limit.
    Limit,
    /// The item cannot exist in LLVM 3.7, or not in this place.
    Invalid,
}

/// A refused change to a [`Module`](crate::Module).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

pub(crate) type Result<T> = core::result::Result<T, Error>;

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new((kind, message.to_string())))
    }

    /// The kind of fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl core::error::Error for Error {}

macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+))
    };
}

macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            return Err($crate::error::error!($($error)+));
        }
    };
}

pub(crate) use {ensure, error};
