use std::io;

use dxil_container::FourCc;

/// Why a listing, or a section of its header, could not be printed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The writer failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The input is larger than [`Limits::input_bytes`](dxil_base::Limits::input_bytes).
    #[error("the input is larger than the limit of {0} bytes")]
    TooLarge(usize),
    /// The listing is longer than [`Limits::output_bytes`](dxil_base::Limits::output_bytes).
    #[error("the listing is longer than the limit of {0} bytes")]
    TooLong(usize),
    /// The container or PDB is damaged, or has no module.
    #[error(transparent)]
    Container(#[from] dxil_container::Error),
    /// The bitcode is damaged.
    #[error("{}{cause}", in_part(*part))]
    Bitcode {
        /// The part that holds it, unless it is bare.
        part: Option<FourCc>,
        /// What is wrong.
        cause: dxil_bitcode::Error,
    },
    /// A global, function or alias was given a value that does not fit it or is not in the module.
    #[error(transparent)]
    Ir(#[from] dxil_ir::Error),
    /// The `dx.*` metadata is malformed.
    #[error(transparent)]
    Metadata(#[from] dxil_metadata::Error),
    /// The PSV0 part is damaged.
    #[error(transparent)]
    Psv(#[from] dxil_psv::Error),
    /// The RDAT part is damaged.
    #[error(transparent)]
    Rdat(#[from] dxil_rdat::Error),
}

fn in_part(part: Option<FourCc>) -> String {
    part.map(|part| format!("{part} part: ")).unwrap_or_default()
}
