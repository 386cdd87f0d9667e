//! The pipeline state validation part (PSV0) of DXIL containers: what Direct3D needs to know about
//! a shader to build a pipeline, without reading its code.
//!
//! [`Psv`] borrows a part and decodes on request. [`PipelineState`] owns the same facts, and can be
//! edited, built from nothing and written.
//!
//! ```
//! use dxil_base::{ResourceKind, ValidatorVersion};
//! use dxil_psv::{PipelineState, Psv, Resource, ResourceType, Stage};
//!
//! let mut state = PipelineState::new(ValidatorVersion::LATEST, Stage::Compute);
//! state.entry_name = "main".into();
//! state.info.threads = [8, 8, 1];
//! state.resources.push(Resource::new(ResourceType::UAV_RAW, ResourceKind::RAW_BUFFER, 0, 3..=3));
//! let bytes = state.to_bytes()?;
//!
//! let psv = Psv::parse(&bytes)?;
//! assert_eq!(psv.entry_name()?, Some(&b"main"[..]));
//! assert_eq!(psv.resources().next().unwrap().lower_bound, 3);
//! assert_eq!(psv.decode()?, state);
//! # Ok::<(), dxil_psv::Error>(())
//! ```
#![no_std]

extern crate alloc;

mod dependencies;
mod error;
mod info;
mod records;
mod state;
mod view;

pub use dependencies::{Dependencies, MaskTable, Masks};
pub use error::Error;
pub use info::{RuntimeInfo, Stage};
pub use records::{Element, Resource, ResourceFlags, ResourceType, SignatureKind};
pub use state::PipelineState;
pub use view::Psv;

/// The little-endian word at `offset` of a record whose size is already checked.
fn word(record: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(core::array::from_fn(|byte| record[offset + byte]))
}

fn words(bytes: &[u8]) -> impl ExactSizeIterator<Item = u32> + '_ {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes)
}

#[cfg(feature = "serde")]
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
