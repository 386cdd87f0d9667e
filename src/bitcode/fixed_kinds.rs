//! The records of LLVM's fourteen fixed metadata kinds. They are the same in every module, so
//! they are encoded at compile time, and recognised as a whole.

use dxil_bitstream::UNABBREVIATED;
use dxil_ir::MdKind;

use crate::abbrevs::id_width;
use crate::codes::block;
use crate::codes::metadata::KIND;

pub(crate) const ID_WIDTH: u32 = id_width(block::METADATA);
const BYTES: usize = encode::<512>().1.div_ceil(8) as usize;

/// The bytes, and how many of their bits count.
pub(crate) static FIXED_KIND_RECORDS: ([u8; BYTES], u64) = encode();

const fn encode<const N: usize>() -> ([u8; N], u64) {
    let (mut out, mut kind) = (([0; N], 0), 0);
    while kind < MdKind::FIXED_NAMES.len() {
        let mut name = MdKind::FIXED_NAMES[kind].as_bytes();
        put(&mut out, UNABBREVIATED as u64, ID_WIDTH);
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

const fn put_vbr6<const N: usize>(out: &mut ([u8; N], u64), mut value: u64) {
    while value >= 32 {
        put(out, value & 31 | 32, 6);
        value >>= 5;
    }
    put(out, value, 6);
}

const fn put<const N: usize>((bytes, position): &mut ([u8; N], u64), mut value: u64, width: u32) {
    let end = *position + width as u64;
    while *position < end {
        bytes[(*position / 8) as usize] |= (value as u8 & 1) << (*position % 8);
        (value, *position) = (value >> 1, *position + 1);
    }
}
