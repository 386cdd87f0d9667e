//! The records of LLVM's fourteen fixed metadata kinds. They are the same in every module, so
//! they are encoded at compile time.

use dxil_ir::MdKind;

use crate::codes::metadata::KIND;

/// How many bits each word holds.
pub(super) const WORD_BITS: u32 = 56;

const UNABBREVIATED: u64 = 3;
const ID_WIDTH: u32 = 3;
const BITS: u32 = encode::<64>().1;
const WORDS: usize = BITS.div_ceil(WORD_BITS) as usize;

/// The bits, and how many of them the last word holds.
pub(super) static FIXED_KIND_RECORDS: ([u64; WORDS], u32) =
    (encode().0, (BITS - 1) % WORD_BITS + 1);

const fn encode<const N: usize>() -> ([u64; N], u32) {
    let (mut out, mut kind) = (([0; N], 0), 0);
    while kind < MdKind::FIXED_NAMES.len() {
        let mut name = MdKind::FIXED_NAMES[kind].as_bytes();
        put(&mut out, UNABBREVIATED, ID_WIDTH);
        put_vbr6(&mut out, KIND as u64);
        put_vbr6(&mut out, name.len() as u64 + 1);
        put_vbr6(&mut out, kind as u64);
        while let [character, rest @ ..] = name {
            put_vbr6(&mut out, *character as u64);
            name = rest;
        }
        kind += 1;
    }
    out
}

const fn put_vbr6<const N: usize>(out: &mut ([u64; N], u32), mut value: u64) {
    while value >= 32 {
        put(out, value & 31 | 32, 6);
        value >>= 5;
    }
    put(out, value, 6);
}

const fn put<const N: usize>((words, position): &mut ([u64; N], u32), mut value: u64, width: u32) {
    let end = *position + width;
    while *position < end {
        words[(*position / WORD_BITS) as usize] |= (value & 1) << (*position % WORD_BITS);
        (value, *position) = (value >> 1, *position + 1);
    }
}
