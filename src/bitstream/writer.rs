use alloc::vec::Vec;

use crate::abbrev::{self, CHAR6_CODES};
use crate::bit_writer::MAX_PUT;
use crate::error::Result;
use crate::scopes::Scopes;
use crate::vbr6::{Vbr6Run, short_form};
use crate::{AbbrevOp, BitWriter, DEFINE_ABBREV, END_BLOCK, ENTER_BLOCK, Error, Operand};

/// Writes blocks, abbreviations and records.
///
/// Writing never fails on the spot. The first misuse, such as a value that does not fit its field,
/// is remembered and returned by [`finish`](Self::finish).
#[derive(Clone, Debug)]
pub struct Writer {
    stream: Stream,
    scopes: Scopes,
}

#[derive(Clone, Debug, Default)]
struct Stream {
    bits: BitWriter,
    error: Option<Error>,
}

impl Writer {
    /// Starts a stream with its magic number.
    pub fn new(magic: [u8; 4]) -> Self {
        let mut writer = Self::default();
        writer.restart(Vec::new(), magic);
        writer
    }

    /// Starts another stream at the end of `bytes`, keeping this writer's allocations.
    pub fn restart(&mut self, bytes: Vec<u8>, magic: [u8; 4]) {
        self.scopes.clear();
        self.stream = Stream { bits: BitWriter::appending_to(bytes), error: None };
        self.stream.bits.aligned_bytes(&magic);
    }

    /// Takes the bytes, or reports the first misuse.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        self.check().map(|()| self.take_bytes())
    }

    /// Reports the first misuse, or a block that is still open.
    pub fn check(&mut self) -> Result<()> {
        if self.scopes.depth() > 0 {
            self.stream.fail("a block was not ended");
        }
        self.stream.error.clone().map_or(Ok(()), Err)
    }

    /// Takes the bytes without [checking](Self::check) them, and leaves the writer to be restarted.
    #[doc(hidden)]
    pub fn take_bytes(&mut self) -> Vec<u8> {
        self.scopes.clear();
        core::mem::take(&mut self.stream).bits.into_bytes()
    }

    /// The bit encoder, for records that need a form of their own, such as padded VBR.
    pub fn bits(&mut self) -> &mut BitWriter {
        &mut self.stream.bits
    }

    /// Opens a block whose abbreviation ids take `abbrev_width` bits, from 2 to 32.
    pub fn enter_block(&mut self, id: u32, abbrev_width: u32) {
        if !(2..=32).contains(&abbrev_width) {
            self.stream.fail("abbreviation ids take 2 to 32 bits");
        }
        let bits = &mut self.stream.bits;
        let head = u64::from(ENTER_BLOCK);
        if id < 128 && abbrev_width < 8 {
            bits.put(
                head | u64::from(id | abbrev_width << 8) << self.scopes.current.width,
                self.scopes.current.width + 12,
            );
        } else {
            bits.put(head, self.scopes.current.width);
            bits.vbr(id.into(), 8);
            bits.vbr(abbrev_width.into(), 4);
        }
        bits.align32();
        bits.put(0, 32);
        self.scopes.enter(id, abbrev_width.clamp(2, 32), bits.position());
    }

    /// Closes the innermost block and fills in its length.
    pub fn end_block(&mut self) {
        let Some(block) = self.scopes.exit() else { return self.stream.fail("no block is open") };
        let bits = &mut self.stream.bits;
        bits.put(END_BLOCK.into(), block.width);
        bits.align32();
        match u32::try_from((bits.position() - block.mark) / 32) {
            Ok(words) => bits.patch_word_before(block.mark, words),
            Err(_) => self.stream.fail("a block is longer than 16 GiB"),
        }
    }

    /// Defines an abbreviation and returns its id. Inside BLOCKINFO it goes to the block that the
    /// last [`SET_BLOCK_ID`](crate::SET_BLOCK_ID) record selected.
    #[inline(always)]
    pub fn define_abbrev(&mut self, ops: &[AbbrevOp]) -> u32 {
        // These come before any call, so that they fold for an abbreviation that is a constant.
        let (packed, checked) = (abbrev::packed_definition(ops), abbrev::check(ops));
        self.stream.bits.put(DEFINE_ABBREV.into(), self.scopes.current.width);
        match packed {
            Some((bits, width)) => self.stream.bits.fixed(bits, width),
            None => self.stream.definition(ops),
        }
        let start = self.scopes.begin_abbrev();
        self.scopes.ops.extend_from_slice(ops);
        checked.and_then(|()| self.scopes.define(start)).unwrap_or_else(|cause| {
            self.stream.fail(cause);
            u32::MAX
        })
    }

    /// Writes an unabbreviated record.
    #[inline]
    pub fn record<T: Operand>(&mut self, code: u32, operands: &[T]) {
        self.note_blockinfo(code, operands);
        self.record_with(
            code,
            operands.len(),
            #[inline(always)]
            |run| run.extend(operands, Into::into),
        );
    }

    /// Writes an unabbreviated record of a few operands, with one store if they are small. It is not
    /// for BLOCKINFO's own records.
    #[inline(always)]
    pub fn short_record<const N: usize>(&mut self, code: u32, operands: [u32; N]) {
        let id_width = self.scopes.current.width;
        let (mut word, mut width, mut all) = (0u64, id_width, 0);
        for index in (0..N + 2).rev() {
            let value = match index {
                0 => code,
                1 => N as u32,
                _ => operands[index - 2],
            };
            let (bits, bit_count) = short_form(value.into());
            (word, width, all) = (word << bit_count | bits, width + bit_count, all | value);
        }
        if all < 1 << 15 && width <= MAX_PUT {
            self.stream.bits.put(word << id_width | u64::from(crate::UNABBREVIATED), width);
        } else {
            self.outlined_record(code, &{ operands });
        }
    }

    #[inline(never)]
    fn outlined_record(&mut self, code: u32, operands: &[u32]) {
        self.record(code, operands);
    }

    /// Writes an unabbreviated record whose `count` operands come from `write`, so that they need
    /// no buffer. It is not for BLOCKINFO's own records.
    ///
    /// # Panics
    /// It may, if `write` gives far more operands than `count`.
    #[inline(always)]
    pub fn record_with(&mut self, code: u32, count: usize, write: impl FnOnce(&mut Vbr6Run<'_>)) {
        let (id_width, mut written) = (self.scopes.current.width, 0);
        self.stream.bits.with_vbr6_run(
            count,
            #[inline(always)]
            |run| {
                run.head(id_width, code.into(), count as u64);
                write(run);
                written = run.written;
            },
        );
        if written != count {
            self.stream.fail("the record has another number of operands than was announced");
        }
    }

    #[inline(always)]
    fn note_blockinfo<T: Operand>(&mut self, code: u32, operands: &[T]) {
        if self.scopes.in_blockinfo()
            && let Err(cause) =
                self.scopes.note_blockinfo(code, operands.first().map(|&id| id.into()))
        {
            self.stream.fail(cause);
        }
    }

    /// Writes a record with the abbreviation `id`, which is looked up and interpreted. `blob` is
    /// empty unless the abbreviation ends in one.
    pub fn abbreviated<T: Operand>(&mut self, id: u32, code: u32, operands: &[T], blob: &[u8]) {
        self.note_blockinfo(code, operands);
        let stream = &mut self.stream;
        let Some((&first, ops)) = self.scopes.abbrev(id).and_then(<[_]>::split_first) else {
            return stream.fail("the abbreviation is not defined");
        };
        stream.scalar(AbbrevOp::Fixed(self.scopes.current.width as u8), id.into());
        stream.scalar(first, code.into());
        let (mut ops, mut operands) = (ops, operands);
        loop {
            match (ops, operands) {
                ([], []) if blob.is_empty() => return,
                ([AbbrevOp::Array, element], _) if blob.is_empty() => {
                    return stream.array(*element, operands);
                }
                ([AbbrevOp::Blob], []) => return stream.blob(blob),
                ([op, more_ops @ ..], [value, more @ ..]) => {
                    stream.scalar(*op, (*value).into());
                    (ops, operands) = (more_ops, more);
                }
                _ => return stream.fail("the record does not have the abbreviation's fields"),
            }
        }
    }

    /// Writes a record with an abbreviation that the caller knows at compile time, so that nothing
    /// is looked up or interpreted. `ops` must be what `id` was defined as.
    ///
    /// `scalars` are the code and the operands of the scalar fields, and `elements` those of a
    /// closing array.
    #[inline(always)]
    pub fn abbreviated_as<T: Operand, const OPS: usize, const SCALARS: usize>(
        &mut self,
        id: u32,
        ops: [AbbrevOp; OPS],
        scalars: [u64; SCALARS],
        elements: &[T],
    ) {
        const { assert!(OPS == SCALARS || OPS == SCALARS + 2, "one value for each scalar field") };
        let stream = &mut self.stream;
        if cfg!(debug_assertions) && self.scopes.abbrev(id) != Some(&ops) {
            return stream.fail("the abbreviation was defined otherwise");
        }
        // Small fields are merged in a register and leave in one store.
        let (mut word, mut width, mut excess) = (0u64, 0, 0);
        for index in (0..SCALARS).rev() {
            let value = scalars[index];
            let (bits, bit_count, overflow) = match ops[index] {
                AbbrevOp::Literal(literal) => (0, 0, value ^ literal),
                AbbrevOp::Fixed(size @ ..=32) => (value, size.into(), value >> size),
                AbbrevOp::Vbr(6) => (short_form(value).0, short_form(value).1, value >> 15),
                AbbrevOp::Vbr(size @ 2..=16) => {
                    let (size, high) = (u32::from(size), value >> (size - 1));
                    let bits = value.wrapping_add(high.wrapping_add(high.min(1)) << (size - 1));
                    (bits, size << high.min(1), high >> (size - 1))
                }
                _ => (0, 0, 1),
            };
            word = word << bit_count | bits;
            (width, excess) = (width + bit_count, excess | overflow);
        }
        let id_width = self.scopes.current.width;
        if excess | u64::from(id) >> id_width == 0 && width + id_width <= MAX_PUT {
            stream.bits.put(word << id_width | u64::from(id), width + id_width);
        } else {
            stream.scalars(id, self.scopes.current.width, &{ ops }, &{ scalars });
        }
        match ops[SCALARS..] {
            [AbbrevOp::Array, element] => stream.array(element, elements),
            [] if elements.is_empty() => {}
            _ => stream.fail("the record does not have the abbreviation's fields"),
        }
    }
}

impl Default for Writer {
    /// A writer with no magic number, which is meant to be [restarted](Self::restart).
    fn default() -> Self {
        Self { stream: Stream::default(), scopes: Scopes::new() }
    }
}

impl Stream {
    #[cold]
    fn fail(&mut self, cause: &str) {
        self.error.get_or_insert_with(|| Error::new(self.bits.position(), cause));
    }

    #[inline(never)]
    fn definition(&mut self, ops: &[AbbrevOp]) {
        self.bits.vbr(ops.len() as u64, 5);
        for (tag, tag_width, value, chunk_width) in ops.iter().map(|op| op.definition()) {
            self.bits.put(tag, tag_width);
            if chunk_width > 0 {
                self.bits.vbr(value, chunk_width);
            }
        }
    }

    #[inline(never)]
    fn scalars(&mut self, id: u32, id_width: u32, ops: &[AbbrevOp], values: &[u64]) {
        self.scalar(AbbrevOp::Fixed(id_width as u8), id.into());
        ops.iter().zip(values).for_each(|(&op, &value)| self.scalar(op, value));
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
            AbbrevOp::Char6 if char6(value) < 64 => self.bits.put(char6(value), 6),
            _ => self.fail("a value does not fit its field of the abbreviation"),
        }
    }

    #[inline(always)]
    fn array<T: Operand>(&mut self, element: AbbrevOp, values: &[T]) {
        self.bits.vbr(values.len() as u64, 6);
        let excess = match element {
            AbbrevOp::Vbr(6) => return self.bits.vbr6_run(values),
            AbbrevOp::Char6 => self.bits.narrow_run(values, 6, char6) >> 6,
            AbbrevOp::Fixed(width @ ..=8) => {
                self.bits.narrow_run(values, width.into(), |value| value) >> width
            }
            _ => return values.iter().for_each(|&value| self.scalar(element, value.into())),
        };
        if excess != 0 {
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
