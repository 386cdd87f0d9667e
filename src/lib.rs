//! Read, inspect, patch, build, validate and write Direct3D 12 shaders.
#![no_std]

pub use dxil_base as base;
#[cfg(feature = "bitcode")]
pub use dxil_bitcode as bitcode;
#[cfg(feature = "bitcode")]
pub use dxil_bitstream as bitstream;
pub use dxil_container as container;
#[cfg(feature = "edit")]
pub use dxil_edit as edit;
#[cfg(feature = "bitcode")]
pub use dxil_ir as ir;
#[cfg(feature = "metadata")]
pub use dxil_metadata as metadata;
#[cfg(feature = "metadata")]
pub use dxil_ops as ops;
pub use dxil_psv as psv;
pub use dxil_rdat as rdat;
#[cfg(feature = "shader")]
pub use dxil_shader as shader;
#[cfg(feature = "text")]
pub use dxil_text as text;
#[cfg(feature = "validate")]
pub use dxil_validate as validate;
