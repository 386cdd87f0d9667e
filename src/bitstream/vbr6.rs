//! Runs of VBR6 numbers, which are most of a shader's bits.

use crate::bit_writer::Cursor;

/// The most bytes that one number takes.
pub(crate) const MAX_VBR6_BYTES: usize = 10;

/// Numbers below this take up to three chunks, and are encoded by table.
const SHORT: u64 = 1 << 15;

/// By the bits of a short number above its lowest five: what to add to it to get its VBR6 form,
/// and that form's width.
static SHORT_FORMS: ([u32; 1024], [u8; 1024]) = {
    let (mut addends, mut widths, mut high) = ([0; 1024], [6; 1024], 1);
    while high < 1024 {
        let (more, width) = if high < 32 { (0, 12) } else { (32, 18) };
        addends[high as usize] = (32 | (high & 31 | more) << 6 | (high >> 5) << 12) - (high << 5);
        widths[high as usize] = width;
        high += 1;
    }
    (addends, widths)
};

/// The VBR6 form of a number below 2¹⁵, and its width.
#[inline(always)]
pub(crate) fn short_form(value: u64) -> (u64, u32) {
    let high = (value >> 5) as usize & 1023;
    (value.wrapping_add(SHORT_FORMS.0[high].into()), SHORT_FORMS.1[high].into())
}

/// The operands of an unabbreviated record, on their way out; see
/// [`Writer::record_with`](crate::Writer::record_with).
#[derive(Debug)]
pub struct Vbr6Run<'a> {
    pub(crate) cursor: Cursor,
    pub(crate) out: &'a mut [u8],
    pub(crate) written: usize,
}

impl Vbr6Run<'_> {
    /// Appends one number. A constant one is encoded at compile time.
    #[inline(always)]
    pub fn push(&mut self, value: u64) {
        self.written += 1;
        if value < SHORT {
            let (bits, width) = short_form(value);
            self.cursor.put(self.out, bits, width);
        } else if value < SHORT * SHORT {
            let (bits, width) = short_form(value / SHORT);
            self.cursor.put(self.out, continued_chunks(value) | bits << 18, width + 18);
        } else {
            self.cursor = put_all(self.cursor, self.out, &[value]);
        }
    }

    /// Appends two numbers, with one store if the first is below 2¹⁵ and the second below 2³⁰.
    #[inline(always)]
    pub fn push_pair(&mut self, [first, second]: [u64; 2]) {
        if first < SHORT && (SHORT..SHORT * SHORT).contains(&second) {
            let ((low, low_width), (high, high_width)) =
                (short_form(first), short_form(second / SHORT));
            let bits = low | (continued_chunks(second) | high << 18) << low_width;
            self.cursor.put(self.out, bits, low_width + 18 + high_width);
            self.written += 2;
        } else {
            self.push_group([first, second]);
        }
    }

    /// Appends up to three numbers, with one store if they are below 2¹⁵.
    #[inline(always)]
    pub fn push_group<const N: usize>(&mut self, values: [u64; N]) {
        const { assert!(N <= 3, "four numbers may not fit in a word") };
        self.written += N;
        if values.iter().fold(0, |all, value| all | value) < SHORT {
            let (bits, width) = values.iter().rev().fold((0, 0), |(later, later_width), &value| {
                let (bits, width) = short_form(value);
                (bits | later << width, width + later_width)
            });
            self.cursor.put(self.out, bits, width);
        } else {
            self.cursor = put_all(self.cursor, self.out, &{ values });
        }
    }

    /// Appends the number that `map` makes of each item.
    #[inline(always)]
    pub fn extend<T: Copy>(&mut self, mut items: &[T], mut map: impl FnMut(T) -> u64) {
        while let [a, b, c, ref rest @ ..] = *items {
            self.push_group([map(a), map(b), map(c)]);
            items = rest;
        }
        match *items {
            [a, b] => self.push_group([map(a), map(b)]),
            [a] => self.push_group([map(a)]),
            _ => {}
        }
    }

    /// Appends a number for each byte; printable ASCII, which always takes two chunks, goes four
    /// at a time. `widen` gives the number of any other byte.
    #[inline(always)]
    pub fn text(&mut self, text: &[u8], widen: impl Fn(u8) -> u64) {
        let (groups, rest) = text.as_chunks::<4>();
        for group in groups {
            let word = u64::from(u32::from_le_bytes(*group));
            if word & 0x8080_8080 == 0 && (word + 0x6060_6060) & 0x8080_8080 == 0x8080_8080 {
                let pairs = word & 0xffff | word >> 16 << 24;
                let spread = pairs & 0xff00_00ff | (pairs & 0xff_0000_ff00) << 4;
                self.cursor.put(
                    self.out,
                    spread + (spread & 0x0600_6006_0060) + 0x0200_2002_0020,
                    48,
                );
                self.written += 4;
            } else {
                group.iter().for_each(|&byte| self.push(widen(byte)));
            }
        }
        self.extend(rest, widen);
    }

    /// Writes the abbreviation id, code and count that open a record.
    #[inline(always)]
    pub(crate) fn head(&mut self, id_width: u32, code: u64, count: u64) {
        let id = u64::from(crate::UNABBREVIATED);
        if code | count < 1 << 10 {
            let ((code, code_width), (count, count_width)) = (short_form(code), short_form(count));
            self.cursor.put(
                self.out,
                id | (code | count << code_width) << id_width,
                id_width + code_width + count_width,
            );
        } else {
            self.cursor.put(self.out, id, id_width);
            self.cursor = put_all(self.cursor, self.out, &[code, count]);
        }
    }
}

/// The low 15 bits as three chunks that all say that more follow.
#[inline(always)]
fn continued_chunks(value: u64) -> u64 {
    value & 31 | (value & 31 << 5) << 1 | (value & 31 << 10) << 2 | 0x20820
}

#[inline(never)]
fn put_all(mut cursor: Cursor, out: &mut [u8], values: &[u64]) -> Cursor {
    for mut value in values.iter().copied() {
        while value >= SHORT {
            cursor.put(out, continued_chunks(value), 18);
            value /= SHORT;
        }
        let (bits, width) = short_form(value);
        cursor.put(out, bits, width);
    }
    cursor
}
