//! Writing the fields of records, whatever block they are in.

use crate::abbrev::CHAR6_CODES;
use crate::{AbbrevOp, BitWriter, Error, Operand, UNABBREVIATED};

/// The bits, and the first misuse.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stream {
    pub(crate) bits: BitWriter,
    pub(crate) error: Option<Error>,
}

impl Stream {
    #[cold]
    pub(crate) fn fail(&mut self, cause: &str) {
        self.error.get_or_insert_with(|| Error::new(self.bits.position(), cause));
    }

    /// Writes what follows the id in an abbreviation's definition.
    #[inline(never)]
    pub(crate) fn definition(&mut self, ops: &[AbbrevOp]) {
        self.bits.vbr(ops.len() as u64, 5);
        for (tag, tag_width, value, chunk_width) in ops.iter().map(|op| op.definition()) {
            self.bits.fixed(tag, tag_width);
            if chunk_width > 0 {
                self.bits.vbr(value, chunk_width);
            }
        }
    }

    /// Writes any unabbreviated record.
    #[inline(never)]
    pub(crate) fn record(
        &mut self,
        id_width: u32,
        code: u32,
        first: &[u32],
        rest: impl ExactSizeIterator<Item: Operand>,
    ) {
        self.bits.fixed(UNABBREVIATED.into(), id_width);
        self.bits.vbr(code.into(), 6);
        self.bits.vbr((first.len() + rest.len()) as u64, 6);
        first.iter().for_each(|&operand| self.bits.vbr(operand.into(), 6));
        rest.for_each(|operand| self.bits.vbr(operand.into(), 6));
    }

    /// Writes any abbreviated record. `id` comes with its width.
    pub(crate) fn abbreviated<T: Operand>(
        &mut self,
        (id, id_width): (u32, u32),
        ops: &[AbbrevOp],
        code: u32,
        mut operands: &[T],
        blob: &[u8],
    ) {
        let Some((&first, mut ops)) = ops.split_first() else {
            return self.fail("the abbreviation is not defined");
        };
        self.scalar(AbbrevOp::Fixed(id_width as u8), id.into());
        self.scalar(first, code.into());
        loop {
            match (ops, operands) {
                ([], []) if blob.is_empty() => return,
                ([AbbrevOp::Array, element], _) if blob.is_empty() => {
                    self.bits.vbr(operands.len() as u64, 6);
                    return self.elements(*element, operands);
                }
                ([AbbrevOp::Blob], []) => return self.blob(blob),
                ([op, more_ops @ ..], [value, more @ ..]) => {
                    self.scalar(*op, (*value).into());
                    (ops, operands) = (more_ops, more);
                }
                _ => return self.fail("the record does not have the abbreviation's fields"),
            }
        }
    }

    /// Writes all of an abbreviated record but the `len` elements of its array.
    #[inline(never)]
    pub(crate) fn head(&mut self, id: (u32, u32), ops: &[AbbrevOp], values: &[u64], len: usize) {
        self.scalar(AbbrevOp::Fixed(id.1 as u8), id.0.into());
        ops.iter().zip(values).for_each(|(&op, &value)| self.scalar(op, value));
        if ops.len() > values.len() {
            self.bits.vbr(len as u64, 6);
        }
    }

    #[inline]
    fn scalar(&mut self, op: AbbrevOp, value: u64) {
        match op {
            AbbrevOp::Literal(literal) if value == literal => {}
            AbbrevOp::Vbr(0) if value == 0 => {}
            AbbrevOp::Fixed(width @ ..=64) if value.unbounded_shr(width.into()) == 0 => {
                self.bits.fixed(value, width.into())
            }
            AbbrevOp::Vbr(width @ 2..=32) => self.bits.vbr(value, width.into()),
            AbbrevOp::Char6 if char6(value) < 64 => self.bits.fixed(char6(value), 6),
            _ => self.fail("a value does not fit its field of the abbreviation"),
        }
    }

    #[inline(always)]
    pub(crate) fn elements<T: Operand>(&mut self, element: AbbrevOp, values: &[T]) {
        let same = |value| value;
        let fits = match element {
            AbbrevOp::Vbr(6) => return self.bits.vbr6_run(values),
            AbbrevOp::Char6 => self.bits.fixed_run::<4, T>(values, 6, char6),
            AbbrevOp::Fixed(8) if size_of::<T>() == 1 => {
                self.bits.fixed_run::<3, T>(values, 8, same)
            }
            AbbrevOp::Fixed(width @ 1..=24) => {
                self.bits.fixed_run::<1, T>(values, width.into(), same)
            }
            _ => return values.iter().for_each(|&value| self.scalar(element, value.into())),
        };
        if !fits {
            self.fail("an element does not fit its array's field");
        }
    }

    fn blob(&mut self, bytes: &[u8]) {
        self.bits.vbr(bytes.len() as u64, 6);
        self.bits.align32();
        self.bits.aligned_bytes(bytes);
        self.bits.align32();
    }
}

/// The six-bit code of a character, or 64 if it has none.
#[inline(always)]
fn char6(value: u64) -> u64 {
    CHAR6_CODES[value.min(255) as usize].into()
}
