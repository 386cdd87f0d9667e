//! The bit encoder. This is the hot path.

use alloc::vec::Vec;

use crate::vbr6::{MAX_VBR6_BYTES, Vbr6Run};

/// The most bits that one [`Cursor::put`] takes: 64, less 7 that may be waiting and 1 to keep the
/// shift in range.
pub(crate) const MAX_PUT: u32 = 56;

mod sealed {
    pub trait Sealed {}
    impl Sealed for u8 {}
    impl Sealed for u32 {}
    impl Sealed for u64 {}
}

/// A type that operands can be given in: `u8`, `u32` or `u64`.
pub trait Operand: sealed::Sealed + Copy + Into<u64> {}

impl Operand for u8 {}
impl Operand for u32 {}
impl Operand for u64 {}

/// The writer's state, apart from its buffer so that a loop can keep it in registers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cursor {
    /// The bits of the unfinished byte.
    waiting: u64,
    /// In bits from the start of the buffer.
    position: u64,
}

impl Cursor {
    /// The index of the unfinished byte.
    #[inline(always)]
    fn byte(self) -> usize {
        (self.position / 8) as usize
    }

    /// Appends up to [`MAX_PUT`] bits. It always stores a whole word, so there is no branch on
    /// whether one is full.
    #[inline(always)]
    pub(crate) fn put(&mut self, out: &mut [u8], bits: u64, width: u32) {
        let used = self.position as u32 % 8;
        let word = self.waiting | bits << used;
        out[self.byte()..self.byte() + 8].copy_from_slice(&word.to_le_bytes());
        *self = Self {
            waiting: word >> ((used + width) & 56),
            position: self.position + u64::from(width),
        };
    }
}

/// Joins a few fields of `width` bits, and ORs each into `all`.
#[inline(always)]
fn pack<T: Operand>(values: &[T], width: u32, encode: impl Fn(u64) -> u64, all: &mut u64) -> u64 {
    let mut bits = 0;
    for &value in values.iter().rev() {
        *all |= encode(value.into());
        bits = bits << width | encode(value.into());
    }
    bits
}

/// Packs numbers into bytes, lowest bit first.
///
/// ```
/// let mut bits = dxil_bitstream::BitWriter::new();
/// bits.fixed(0b101, 3);
/// bits.vbr(33, 6);
/// assert_eq!(bits.position(), 15);
/// assert_eq!(bits.into_bytes(), [0b0000_1101, 0b0000_0011]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct BitWriter {
    /// Longer than what was written, so that whole words can be stored.
    buffer: Vec<u8>,
    cursor: Cursor,
    start: u64,
}

impl BitWriter {
    /// An empty writer.
    pub fn new() -> Self {
        Self::default()
    }

    /// A writer that appends to `bytes`. Positions and alignment count from their end.
    pub fn appending_to(bytes: Vec<u8>) -> Self {
        let start = bytes.len() as u64 * 8;
        Self { start, cursor: Cursor { waiting: 0, position: start }, buffer: bytes }
    }

    /// The number of bits written.
    #[inline]
    pub fn position(&self) -> u64 {
        self.cursor.position - self.start
    }

    /// The bytes, the last one filled up with zeros.
    pub fn into_bytes(mut self) -> Vec<u8> {
        self.buffer.truncate(self.cursor.position.div_ceil(8) as usize);
        self.buffer
    }

    /// Writes the low `width` bits of `value`.
    ///
    /// # Panics
    /// If `width` is above 64.
    #[inline(always)]
    pub fn fixed(&mut self, value: u64, width: u32) {
        assert!(width <= 64, "a field has at most 64 bits");
        let value = value & !u64::MAX.unbounded_shl(width);
        if width <= MAX_PUT {
            self.put(value, width);
        } else {
            self.put(value & 0xffff_ffff, 32);
            self.put(value >> 32, width - 32);
        }
    }

    /// Writes `value` in as few chunks of `width` bits as it needs.
    ///
    /// # Panics
    /// If `width` is not from 2 to 32.
    #[inline(always)]
    pub fn vbr(&mut self, value: u64, width: u32) {
        if (2..=32).contains(&width) && value >> (width - 1) == 0 {
            self.put(value, width)
        } else {
            self.padded_vbr(value, width, 1)
        }
    }

    /// Like [`vbr`](Self::vbr), with at least `chunks` chunks: the form that leaves room to patch
    /// a number in place.
    pub fn padded_vbr(&mut self, mut value: u64, width: u32, mut chunks: u32) {
        assert!((2..=32).contains(&width), "a VBR chunk has 2 to 32 bits");
        let more = 1 << (width - 1);
        while value >= more || chunks > 1 {
            self.put(value & (more - 1) | more, width);
            (value, chunks) = (value >> (width - 1), chunks.saturating_sub(1));
        }
        self.put(value, width);
    }

    /// Writes each value as `vbr(value, 6)` would, but faster.
    #[inline]
    pub fn vbr6_run<T: Operand>(&mut self, values: &[T]) {
        self.with_vbr6_run(values.len(), |run| run.extend(values, Into::into));
    }

    /// Lends a run that has room for `count` numbers and a record's head.
    #[inline(always)]
    pub(crate) fn with_vbr6_run(&mut self, count: usize, write: impl FnOnce(&mut Vbr6Run<'_>)) {
        self.with_room(
            (count + 3) * MAX_VBR6_BYTES,
            #[inline(always)]
            |cursor, out| {
                let mut run = Vbr6Run { cursor: *cursor, out, written: 0 };
                write(&mut run);
                *cursor = run.cursor;
            },
        );
    }

    /// Writes `width` bits, at most 8, of what `encode` makes of each value, seven values to a
    /// store. Returns all those results ORed, for the caller to check that they fit.
    #[inline(always)]
    pub(crate) fn narrow_run<T: Operand>(
        &mut self,
        values: &[T],
        width: u32,
        encode: impl Fn(u64) -> u64,
    ) -> u64 {
        let mut all = 0;
        self.with_room(
            values.len(),
            #[inline(always)]
            |cursor, out| {
                let (groups, rest) = values.as_chunks::<7>();
                for group in groups {
                    cursor.put(out, pack(group, width, &encode, &mut all), width * 7);
                }
                cursor.put(out, pack(rest, width, &encode, &mut all), width * rest.len() as u32);
            },
        );
        all
    }

    /// Writes zeros up to a multiple of 32 bits.
    #[inline]
    pub fn align32(&mut self) {
        self.put(0, self.position().wrapping_neg() as u32 % 32);
    }

    /// Writes bytes at a byte boundary.
    pub(crate) fn aligned_bytes(&mut self, bytes: &[u8]) {
        self.with_room(bytes.len(), |cursor, out| {
            out[cursor.byte()..][..bytes.len()].copy_from_slice(bytes);
            cursor.position += bytes.len() as u64 * 8;
        });
    }

    /// Overwrites the 32 bits that end at `position`, a byte boundary.
    pub(crate) fn patch_word_before(&mut self, position: u64, word: u32) {
        self.buffer[((self.start + position) / 8) as usize - 4..][..4]
            .copy_from_slice(&word.to_le_bytes());
    }

    /// Appends up to [`MAX_PUT`] bits.
    #[inline(always)]
    pub(crate) fn put(&mut self, bits: u64, width: u32) {
        let mut cursor = self.cursor;
        if self.buffer.len() < cursor.byte() + 8 {
            return self.grow_and_put(bits, width);
        }
        cursor.put(&mut self.buffer, bits, width);
        self.cursor = cursor;
    }

    #[cold]
    #[inline(never)]
    fn grow_and_put(&mut self, bits: u64, width: u32) {
        self.with_room(0, |cursor, out| cursor.put(out, bits, width));
    }

    #[inline(always)]
    fn with_room(&mut self, bytes: usize, write: impl FnOnce(&mut Cursor, &mut [u8])) {
        let needed = self.cursor.byte() + bytes + 8;
        if self.buffer.len() < needed {
            self.grow(needed);
        }
        let mut cursor = self.cursor;
        write(&mut cursor, &mut self.buffer);
        self.cursor = cursor;
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        self.buffer.resize(needed + 2048, 0);
    }
}
