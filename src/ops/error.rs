use alloc::string::String;

use crate::Op;

/// Why an operation could not be declared.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The opcode is reserved or unknown.
    #[error("there is no operation {0}")]
    UnknownOp(Op),
    /// The operation does not have this overload.
    #[error("{op} has no overload for {given}; it takes {allowed}")]
    #[non_exhaustive]
    Overload {
        /// The operation.
        op: Op,
        /// The types that were asked for.
        given: String,
        /// The types that it has.
        allowed: String,
    },
    /// The module uses the name of an operation's function or struct for something else.
    #[error("the module already has a different `{}`", dxil_base::Escaped::new(.0.as_bytes()))]
    NameTaken(String),
    /// The module refused a change.
    #[error(transparent)]
    Ir(#[from] dxil_ir::Error),
}
