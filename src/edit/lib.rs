//! Patch DXIL shaders and build them from nothing.
//!
//! | To | Use |
//! |---|---|
//! | move bindings, replace constants, set attributes, rename entries | [`patch`] |
//! | change a compiled shader's code or metadata | [`Editor`] |
//! | emit a shader from a compiler | [`ShaderBuilder`] |
//! | turn a listing into a shader | [`Assembler`] |
//!
//! ```
//! use dxil_edit::Editor;
//! use dxil_edit::patch::Patch;
//!
//! # let shader = dxil_test_support::read(dxil_test_support::root().join("tests/fixtures/patch/constant.before.dxil"));
//! let mut editor = Editor::open(&shader)?;
//! editor.apply(&[Patch::bind("Albedo=t20,space3")?, Patch::constant("i32:0x4B1D0001=-77")?])?;
//! let patched = editor.finish()?.bytes;
//!
//! assert_eq!(Editor::open(&patched)?.bindings()[0].to_string(), "Albedo at t20,space3");
//! # Ok::<(), dxil_edit::Error>(())
//! ```

mod assemble;
mod build;
mod editor;
mod error;
#[cfg(feature = "arbitrary")]
mod generate;
mod lower;
pub mod patch;

pub use assemble::*;
pub use build::*;
pub use editor::{Binding, Edited, Editor};
pub use error::{Error, ErrorKind};
#[cfg(feature = "arbitrary")]
pub use generate::*;
pub use lower::*;
