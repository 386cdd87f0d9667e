//! The DXIL listing, printed as DXC prints it and parsed back.

#[allow(dead_code)]
mod dwarf;
mod error;
mod parse;
mod print;

pub use error::Error;
#[allow(unused_imports, unreachable_pub)]
pub use parse::*;
pub use print::{Numbering, Printer};
