use dxil_container::FourCc;
use dxil_ir::Module;

/// Why a shader cannot be reflected.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The container has no module, or a damaged header around it.
    #[error(transparent)]
    Container(#[from] dxil_container::Error),
    /// A part's bitcode is damaged.
    #[error("{part} part: {error}")]
    Bitcode {
        /// The part.
        part: FourCc,
        /// The fault.
        error: dxil_bitcode::Error,
    },
    /// The metadata is malformed.
    #[error(transparent)]
    Metadata(#[from] dxil_metadata::Error),
    /// The RDAT part is damaged.
    #[error(transparent)]
    Rdat(#[from] dxil_rdat::Error),
    /// The shader contradicts itself, or describes far more than it holds.
    #[error("{0}")]
    Invalid(String),
}

/// Caps memory, since a few nested structs can describe billions of members.
pub(super) struct Budget(usize);

impl Budget {
    pub(super) fn new(module: &Module) -> Self {
        Self(module.all_metadata().len().saturating_mul(8 << 10).saturating_add(32 << 20))
    }

    pub(super) fn spend(&mut self, bytes: usize, what: &str) -> Result<(), Error> {
        let too_many = || Error::Invalid(format!("the shader's {what} are too many to list"));
        self.0 = self.0.checked_sub(bytes).ok_or_else(too_many)?;
        Ok(())
    }
}
