//! How Rust values map to metadata operands: scalars, tuples and tag lists.

mod operands;
mod reader;
mod tags;

use alloc::vec::Vec;

use dxil_ir::{MdId, Metadata, Module, TypeId, Value};

pub(crate) use operands::{Array, Byte, Loose, OrNull, record};
pub(crate) use reader::Reader;
pub use tags::TagLayout;
pub(crate) use tags::{TagList, read_tags, tag_list, write_tags};

use crate::error::{Error, ErrorKind, Result};

/// An operand of a tuple; `None` is `null`.
pub(crate) type Md = Option<MdId>;

/// A value that one operand holds.
pub(crate) trait Operand: Sized {
    fn read(reader: &mut Reader<'_>, md: Md) -> Result<Self>;
    fn write(&self, writer: &mut Writer<'_>) -> Result<Md>;
}

pub(crate) struct Writer<'a> {
    pub(crate) module: &'a mut Module,
    /// `dx.types.ResourceProperties`, which is slow to look up.
    pub(crate) properties_type: Option<TypeId>,
}

impl Writer<'_> {
    pub(crate) fn value(&mut self, value: Value) -> Result<Md> {
        if !self.module.contains(value) || !value.is_constant() || self.module.is_removed(value) {
            return Err(Error::new(ErrorKind::Module, "the symbol is not in this module"));
        }
        Ok(Some(self.module.add_metadata(Metadata::Value(value))?))
    }

    pub(crate) fn tuple(&mut self, operands: &[Md]) -> Result<Md> {
        Ok(Some(self.module.add_metadata(Metadata::Tuple { distinct: false, operands })?))
    }

    pub(crate) fn all<T: Operand>(&mut self, items: &[T]) -> Result<Vec<Md>> {
        items.iter().map(|item| item.write(self)).collect()
    }

    pub(crate) fn list<T: Operand>(&mut self, items: &[T]) -> Result<Md> {
        let operands = self.all(items)?;
        self.tuple(&operands)
    }

    /// A tuple, or null if all its operands are null.
    pub(crate) fn tuple_or_null(&mut self, operands: &[Md]) -> Result<Md> {
        if operands.iter().all(Option::is_none) { Ok(None) } else { self.tuple(operands) }
    }
}
