use dxil_ir::Module;

use crate::Error;

/// Caps memory, since a few nested structs can describe billions of members.
pub(super) struct Budget(usize);

impl Budget {
    pub(super) fn new(module: &Module) -> Self {
        Self(module.all_metadata().len().saturating_mul(2 << 10).saturating_add(32 << 20))
    }

    pub(super) fn spend(&mut self, bytes: usize, what: &str) -> Result<(), Error> {
        let too_many =
            || Error::Unrepresentable(format!("the shader's {what} are too many to list"));
        self.0 = self.0.checked_sub(bytes).ok_or_else(too_many)?;
        Ok(())
    }
}
