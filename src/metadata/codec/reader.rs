use alloc::vec::Vec;

use dxil_ir::{Constant, Metadata, Module, Value};

use super::{Md, Operand};
use crate::error::{Error, ErrorKind, Result, Step};

/// Bytes that any module may decode to before its size is looked at.
const FREE_BYTES: usize = 1 << 20;
/// Libraries share signatures and annotations widely, so an operand may stand for a lot.
const BYTES_PER_OPERAND: usize = 1024;
const MOST_IRREGULARITIES: usize = 128;

pub(crate) struct Reader<'a> {
    pub(crate) module: &'a Module,
    pub(crate) irregularities: Vec<Error>,
    /// Counts tuples with operands that the typed value does not hold.
    pub(crate) loose_tuples: usize,
    pub(crate) tag_list_depth: u32,
    budget: usize,
    budget_is_final: bool,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(module: &'a Module) -> Self {
        Self {
            module,
            irregularities: Vec::new(),
            loose_tuples: 0,
            tag_list_depth: 0,
            budget: FREE_BYTES,
            budget_is_final: false,
        }
    }

    /// Accounts for memory or work, since nodes that are shared decode once for each user.
    #[inline]
    pub(crate) fn spend(&mut self, bytes: usize) -> Result<()> {
        if bytes > self.budget {
            self.raise_budget(bytes)?;
        }
        self.budget -= bytes;
        Ok(())
    }

    #[cold]
    fn raise_budget(&mut self, needed: usize) -> Result<()> {
        if !core::mem::replace(&mut self.budget_is_final, true) {
            let module = self.module;
            let allowances = module.all_metadata().map(|id| match module.metadata(id) {
                Metadata::String(text) => text.len().saturating_mul(16),
                Metadata::Value(value) => match module.as_constant(value) {
                    Some(Constant::Data(words)) => words.len().saturating_mul(16),
                    _ => 0,
                },
                _ => module.md_operands(id).len().saturating_mul(BYTES_PER_OPERAND),
            });
            self.budget = allowances.fold(16 * FREE_BYTES, usize::saturating_add);
        }
        if needed > self.budget {
            return Err(Error::new(ErrorKind::Limit, "it expands far beyond the module's size"));
        }
        Ok(())
    }

    /// Records a fault that does not stop decoding.
    #[cold]
    pub(crate) fn tolerate(&mut self, error: Error) {
        // A flood of harmless faults must not crowd out one that matters.
        let room = if error.is_harmless() { MOST_IRREGULARITIES } else { 2 * MOST_IRREGULARITIES };
        if self.irregularities.len() < room {
            self.irregularities.push(error);
        }
    }

    /// Runs `read` and adds `step` to the path of every fault that it finds.
    #[inline]
    pub(crate) fn within<T>(
        &mut self,
        step: Step,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let known = self.irregularities.len();
        let mut result = read(self);
        if self.irregularities.len() > known {
            self.irregularities[known..].iter_mut().for_each(|error| error.reached_by(step));
        }
        if let Err(error) = &mut result {
            error.reached_by(step);
        }
        result
    }

    /// Reads an operand of the tuple `node`.
    #[inline]
    pub(crate) fn field<T: Operand>(&mut self, node: Md, name: &'static str, md: Md) -> Result<T> {
        self.within(Step::Field(node, name), |reader| T::read(reader, md))
    }

    /// Reads each of `items`, which are operands of `node` or groups of them.
    pub(crate) fn each<I, T>(
        &mut self,
        node: Md,
        items: impl ExactSizeIterator<Item = I>,
        mut read: impl FnMut(&mut Self, I) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.spend(items.len().saturating_mul(size_of::<T>()))?;
        let mut values = Vec::with_capacity(items.len());
        for (index, item) in items.enumerate() {
            values.push(self.within(Step::Index(node, index), |reader| read(reader, item))?);
        }
        Ok(values)
    }

    #[inline]
    pub(crate) fn tuple(&self, md: Md) -> Result<&'a [Md]> {
        match md.map(|id| self.module.metadata(id)) {
            Some(Metadata::Tuple { operands, .. }) => Ok(operands),
            _ => Err(self.expected("a tuple", md)),
        }
    }

    #[inline]
    pub(crate) fn exactly<const N: usize>(&self, md: Md) -> Result<[Md; N]> {
        let operands = self.tuple(md)?;
        operands.try_into().map_err(|_| miscount(md, N, operands.len()))
    }

    /// The first operands of a tuple. Any further ones are tolerated.
    pub(crate) fn at_least<const N: usize>(&mut self, md: Md, harmless: bool) -> Result<[Md; N]> {
        let operands = self.tuple(md)?;
        let first = operands.first_chunk().ok_or_else(|| miscount(md, N, operands.len()))?;
        if operands.len() > N {
            self.tolerate_count(md, N, operands.len(), harmless);
        }
        Ok(*first)
    }

    pub(crate) fn tolerate_count(&mut self, md: Md, expected: usize, found: usize, harmless: bool) {
        self.loose_tuples += 1;
        self.tolerate(miscount(md, expected, found).harmless(harmless));
    }

    #[inline]
    pub(crate) fn value(&self, md: Md) -> Option<Value> {
        match self.module.metadata(md?) {
            Metadata::Value(value) => Some(value),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn int(&self, md: Md) -> Result<u64> {
        let int = self.value(md).and_then(|value| self.module.as_int(value));
        int.ok_or_else(|| self.expected("an integer", md))
    }

    #[cold]
    pub(crate) fn expected(&self, what: &str, md: Md) -> Error {
        let found = match md.map(|id| self.module.metadata(id)) {
            None => "null",
            Some(Metadata::String(_)) => "a string",
            Some(Metadata::Tuple { .. }) => "a tuple",
            Some(Metadata::Value(value)) if self.module.as_int(value).is_some() => "an integer",
            Some(Metadata::Value(_)) => "another kind of value",
            Some(_) => "debug information",
        };
        Error::new(ErrorKind::Shape, format_args!("expected {what}, found {found}"))
    }

    #[cold]
    pub(crate) fn miscount(&self, md: Md, expected: usize, found: usize) -> Error {
        miscount(md, expected, found)
    }
}

#[cold]
fn miscount(node: Md, expected: usize, found: usize) -> Error {
    let plural = if expected == 1 { "" } else { "s" };
    let message = format_args!("expected {expected} operand{plural}, found {found}");
    Error::new(ErrorKind::OperandCount, message).at(node)
}
