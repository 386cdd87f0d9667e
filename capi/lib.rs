//! The C library of `dxil`, declared in `include/dxil_capi.h`.
//!
//! ```
//! use dxil_capi::*;
//!
//! # let file = dxil_test_support::fixture("vs_minimal.default.dxil");
//! let mut shader = std::ptr::null_mut();
//! unsafe {
//!     assert_eq!(dxil_shader_open(file.as_ptr().cast(), file.len(), &mut shader), Status::Ok);
//!     assert!(dxil_shader_is_signed(shader.as_ref()));
//!     dxil_shader_free(shader);
//! }
//! ```
//!
//! # Safety
//!
//! Every pointer must be null or valid for what its function states, strings must end in a zero,
//! and a handle must come from this library and not have been freed.
#![allow(unsafe_code, reason = "C passes raw pointers")]
#![allow(clippy::missing_safety_doc, reason = "all functions share the contract above")]

mod boundary;
mod patch;
mod reflect;
mod shader;
mod text;
mod validate;

pub use boundary::{Status, dxil_last_error, dxil_last_warnings, dxil_version};
pub use patch::*;
pub use reflect::*;
pub use shader::*;
pub use text::*;
pub use validate::*;
