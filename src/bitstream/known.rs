//! Writing in a block whose id width and abbreviations are known at compile time, so that nothing
//! is looked up or interpreted.

use core::iter::empty;

use crate::field::{Field, MAX_WIDTH, SMALL};
use crate::head::Head;
use crate::{AbbrevOp, DEFINE_ABBREV, Operand, UNABBREVIATED, Writer, abbrev};

/// For the bitcode writer: a [`Writer`] that is told the width of ids and the abbreviations' fields.
/// Only builds with debug assertions keep track of them, and check what they are told.
///
/// The `try_` methods make no call. They write nothing if a number is 2²⁰ or more, or if the queue
/// of fields is full; any other method empties it.
#[doc(hidden)]
#[derive(Debug)]
pub struct KnownBlock<'a> {
    writer: &'a mut Writer,
    id_width: u32,
}

impl<'a> KnownBlock<'a> {
    /// The innermost block of `writer`, whose ids take `id_width` bits.
    #[inline(always)]
    pub fn new(writer: &'a mut Writer, id_width: u32) -> Self {
        debug_assert_eq!(id_width, writer.scopes.current.width);
        Self { writer, id_width }
    }

    /// Writes the definition of the abbreviation `id`.
    #[inline(always)]
    pub fn define(&mut self, id: u32, ops: &[AbbrevOp]) {
        if cfg!(debug_assertions) {
            assert_eq!(self.writer.register(ops), id);
        }
        // This comes before any call, so that it folds for an abbreviation that is a constant.
        let (packed, stream) = (abbrev::packed_definition(ops), &mut self.writer.stream);
        match packed {
            Some((bits, width)) if width + self.id_width <= 64 => {
                let bits = u64::from(DEFINE_ABBREV) | bits << self.id_width;
                stream.bits.fixed(bits, width + self.id_width)
            }
            _ => {
                stream.bits.fixed(DEFINE_ABBREV.into(), self.id_width);
                stream.definition(ops)
            }
        }
    }

    /// Writes an unabbreviated record of a few operands.
    #[inline(always)]
    pub fn short_record<const N: usize>(&mut self, code: u32, operands: [u32; N]) {
        if self.try_short_record(code, operands).is_none() {
            self.writer.stream.record(self.id_width, code, &{ operands }, empty::<u32>());
        }
    }

    /// The fast route of [`short_record`](Self::short_record).
    #[inline(always)]
    pub fn try_short_record<const N: usize>(
        &mut self,
        code: u32,
        operands: [u32; N],
    ) -> Option<()> {
        let head = self.id_and_code(code)?.then_vbr6(N as u32)?;
        self.writer.stream.bits.try_push([&[head], &small(operands)?], empty())
    }

    /// Writes an unabbreviated record of one operand, which is likely to be large.
    #[inline(always)]
    pub fn number_record(&mut self, code: u32, operand: u64) {
        let bits = &mut self.writer.stream.bits;
        bits.fixed(UNABBREVIATED.into(), self.id_width);
        [code.into(), 1, operand].into_iter().for_each(|number| bits.vbr(number, 6));
    }

    /// Writes an unabbreviated record whose operands are `first` and then `rest`.
    #[inline(always)]
    pub fn record<const N: usize>(
        &mut self,
        code: u32,
        first: [u32; N],
        rest: impl ExactSizeIterator<Item: Operand> + Clone,
    ) {
        if self.try_record(code, first, rest.clone()).is_none() {
            self.writer.stream.record(self.id_width, code, &{ first }, rest);
        }
    }

    /// The fast route of [`record`](Self::record).
    #[inline(always)]
    pub fn try_record<const N: usize>(
        &mut self,
        code: u32,
        first: [u32; N],
        rest: impl ExactSizeIterator<Item: Operand>,
    ) -> Option<()> {
        let head = [self.id_and_code(code)?, Field::vbr6((N + rest.len()) as u32)];
        self.writer.stream.bits.try_push([&head, &small(first)?], rest.map(Into::into))
    }

    #[inline(always)]
    fn id_and_code(&self, code: u32) -> Option<Field> {
        (self.id_width <= MAX_WIDTH)
            .then(|| Field::fixed(UNABBREVIATED, self.id_width))?
            .then_vbr6(code)
    }

    /// Writes a record with an abbreviation that is a constant. `scalars` are the code and the
    /// operands of the scalar fields, and `elements` those of a closing array.
    #[inline(always)]
    pub fn abbreviated<T: Operand, const OPS: usize, const SCALARS: usize>(
        &mut self,
        id: u32,
        ops: [AbbrevOp; OPS],
        scalars: [u64; SCALARS],
        elements: &[T],
    ) {
        const { assert!(OPS == SCALARS || OPS == SCALARS + 2, "one value for each scalar field") };
        debug_assert_eq!(self.writer.scopes.abbrev(id), Some(&ops[..]));
        let (id, stream) = ((id, self.id_width), &mut self.writer.stream);
        let head = Head::new(id, &ops, scalars, elements.len());
        if head.fields().and_then(|fields| stream.bits.try_push([fields, &[]], empty())).is_none() {
            stream.head(id, &{ ops }, &{ scalars }, elements.len());
        }
        match ops[SCALARS..] {
            [AbbrevOp::Array, element] => stream.elements(element, elements),
            [] if elements.is_empty() => {}
            _ => stream.fail("the record does not have the abbreviation's fields"),
        }
    }

    /// The fast route of [`abbreviated`](Self::abbreviated), for no array or one of VBR6.
    #[inline(always)]
    pub fn try_abbreviated<const OPS: usize, const SCALARS: usize, const N: usize>(
        &mut self,
        id: u32,
        ops: [AbbrevOp; OPS],
        scalars: [u64; SCALARS],
        elements: [u32; N],
    ) -> Option<()> {
        debug_assert_eq!(self.writer.scopes.abbrev(id), Some(&ops[..]));
        debug_assert!(matches!(
            (&ops[SCALARS..], N),
            ([], 0) | ([AbbrevOp::Array, AbbrevOp::Vbr(6)], _)
        ));
        let head = Head::new((id, self.id_width), &ops, scalars, N);
        self.writer.stream.bits.try_push([head.fields()?, &small(elements)?], empty())
    }

    /// Writes a record with an abbreviation that is chosen at run time.
    pub fn interpreted<T: Operand>(
        &mut self,
        id: u32,
        ops: &[AbbrevOp],
        code: u32,
        operands: &[T],
    ) {
        debug_assert_eq!(self.writer.scopes.abbrev(id), Some(ops));
        self.writer.stream.abbreviated((id, self.id_width), ops, code, operands, &[]);
    }

    /// Writes the first `len` bits of `bytes`, whose other bits are zero, as the block's first
    /// records.
    pub fn encoded_records(&mut self, bytes: &[u8], len: u64) {
        self.writer.stream.bits.aligned_bits(bytes, len);
    }
}

#[inline(always)]
fn small<const N: usize>(numbers: [u32; N]) -> Option<[Field; N]> {
    let all = numbers.iter().fold(0, |all, number| all | number);
    (u64::from(all) < SMALL).then(|| numbers.map(Field::vbr6))
}
