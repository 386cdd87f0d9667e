use std::io;

/// Why a listing could not be printed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The writer failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The listing is longer than [`Limits::output_bytes`](dxil_base::Limits::output_bytes).
    #[error("the listing is longer than the limit of {0} bytes")]
    TooLong(usize),
}
