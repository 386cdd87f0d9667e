//! The DXIL listing, printed as DXC prints it and parsed back.

#[allow(dead_code)]
mod dwarf;
mod parse;

#[allow(unused_imports, unreachable_pub)]
pub use parse::*;
