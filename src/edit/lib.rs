//! Patch DXIL shaders and build them from nothing.

mod assemble;
mod build;
mod error;
#[cfg(feature = "arbitrary")]
mod generate;
mod lower;

pub use assemble::*;
pub use build::*;
pub use error::{Error, ErrorKind};
#[cfg(feature = "arbitrary")]
pub use generate::*;
pub use lower::*;
