//! The runtime data part (RDAT) of DXIL libraries: resources, exported functions, work graph nodes
//! and ray tracing subobjects.
//!
//! [`Rdat`] borrows a part and decodes on request. [`RuntimeData`] owns the same facts, and can be
//! edited, built from nothing and written. Both rest on [`tables`], the generic layer of strings,
//! arrays and records, which the PDBI part uses too.
//!
//! ```
//! use dxil_base::{ShaderKind, ValidatorVersion};
//! use dxil_rdat::{Function, Rdat, RuntimeData};
//!
//! let mut data = RuntimeData::new(ValidatorVersion::LATEST);
//! data.functions.push(Function::new("\u{1}?Sky@@YAXUPayload@@@Z", ShaderKind::MISS));
//! let bytes = data.to_bytes()?;
//!
//! let function = Rdat::parse(&bytes)?.functions()?.next().unwrap()?;
//! assert_eq!(function.plain_name, "Sky");
//! # Ok::<(), dxil_rdat::Error>(())
//! ```
#![no_std]

extern crate alloc;

mod data;
mod decoder;
mod error;
mod function;
mod node;
mod resource;
mod stage;
mod subobject;
pub mod tables;

pub use data::{Rdat, RuntimeData};
pub use error::Error;
pub use function::{Function, FunctionFlags, demangle};
pub use node::{IoAttribute, Node, NodeAttribute, NodeId, NodeIo};
pub use resource::{Resource, ResourceFlags};
pub use stage::{Element, StageInfo};
pub use subobject::{Subobject, SubobjectData};

#[cfg(feature = "serde")]
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
