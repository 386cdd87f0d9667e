//! DXIL module and container together: shader flags, derived parts and reflection.

pub mod reflect;
mod rewrite;

#[allow(unused_imports, unreachable_pub)]
pub use rewrite::*;
