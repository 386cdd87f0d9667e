//! MD5's block function (RFC 1321), arranged to keep its chain of dependent operations short.

/// The integer parts of 2^32 times the sines of 1 to 64.
static SINES: [u32; 64] = [
    0xd76a_a478,
    0xe8c7_b756,
    0x2420_70db,
    0xc1bd_ceee,
    0xf57c_0faf,
    0x4787_c62a,
    0xa830_4613,
    0xfd46_9501,
    0x6980_98d8,
    0x8b44_f7af,
    0xffff_5bb1,
    0x895c_d7be,
    0x6b90_1122,
    0xfd98_7193,
    0xa679_438e,
    0x49b4_0821,
    0xf61e_2562,
    0xc040_b340,
    0x265e_5a51,
    0xe9b6_c7aa,
    0xd62f_105d,
    0x0244_1453,
    0xd8a1_e681,
    0xe7d3_fbc8,
    0x21e1_cde6,
    0xc337_07d6,
    0xf4d5_0d87,
    0x455a_14ed,
    0xa9e3_e905,
    0xfcef_a3f8,
    0x676f_02d9,
    0x8d2a_4c8a,
    0xfffa_3942,
    0x8771_f681,
    0x6d9d_6122,
    0xfde5_380c,
    0xa4be_ea44,
    0x4bde_cfa9,
    0xf6bb_4b60,
    0xbebf_bc70,
    0x289b_7ec6,
    0xeaa1_27fa,
    0xd4ef_3085,
    0x0488_1d05,
    0xd9d4_d039,
    0xe6db_99e5,
    0x1fa2_7cf8,
    0xc4ac_5665,
    0xf429_2244,
    0x432a_ff97,
    0xab94_23a7,
    0xfc93_a039,
    0x655b_59c3,
    0x8f0c_cc92,
    0xffef_f47d,
    0x8584_5dd1,
    0x6fa8_7e4f,
    0xfe2c_e6e0,
    0xa301_4314,
    0x4e08_11a1,
    0xf753_7e82,
    0xbd3a_f235,
    0x2ad7_d2bb,
    0xeb86_d391,
];

/// The state before the first block.
pub(crate) const START: [u32; 4] = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];

/// Runs the block function over `blocks`.
pub(crate) fn compress(state: &mut [u32; 4], blocks: &[[u8; 64]]) {
    for block in blocks {
        [*state] = compress_each([*state], [block]);
    }
}

/// Compresses two messages in little more time than one, as each fills the other's waits.
pub(crate) fn compress_both(states: &mut [[u32; 4]; 2], blocks: [&[[u8; 64]]; 2]) {
    for (first, second) in blocks[0].iter().zip(blocks[1]) {
        *states = compress_each(*states, [first, second]);
    }
    let done = blocks[0].len().min(blocks[1].len());
    states.iter_mut().zip(blocks).for_each(|(state, blocks)| compress(state, &blocks[done..]));
}

#[inline(always)]
fn compress_each<const N: usize>(before: [[u32; 4]; N], blocks: [&[u8; 64]; N]) -> [[u32; 4]; N] {
    // A constant that the optimiser can see is added last, where each step has to wait for it.
    let (sines, mut states) = (core::hint::black_box(&SINES), before);

    // Step `i` of a round takes word `first + stride * i`. Only the `late` term depends on `b`, the
    // result of the step before.
    macro_rules! steps {
        ($($i:literal)*; $round:expr, $first:expr, $stride:expr, $shifts:expr,
         |$b:ident, $c:ident, $d:ident| $early:expr, $late:expr) => {$(
            for lane in 0..N {
                let [a, $b, $c, $d] = states[lane];
                let word = u32::from_le_bytes(blocks[lane].as_chunks().0[($first + $stride * $i) % 16]);
                let sum = a.wrapping_add(word).wrapping_add(sines[16 * $round + $i]);
                let sum = sum.wrapping_add($early).wrapping_add($late);
                states[lane] = [$d, $b.wrapping_add(sum.rotate_left($shifts[$i % 4])), $b, $c];
            }
        )*};
    }
    macro_rules! round {
        ($($how:tt)*) => { steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15; $($how)*) };
    }
    round!(0, 0, 1, [7, 12, 17, 22], |b, c, d| 0, d ^ (b & (c ^ d)));
    round!(1, 1, 5, [5, 9, 14, 20], |b, c, d| c & !d, b & d);
    round!(2, 5, 3, [4, 11, 16, 23], |b, c, d| 0, b ^ (c ^ d));
    round!(3, 0, 7, [6, 10, 15, 21], |b, c, d| 0, c ^ (b | !d));

    for (total, part) in states.as_flattened_mut().iter_mut().zip(before.as_flattened()) {
        *total = total.wrapping_add(*part);
    }
    states
}

/// Ends plain MD5 of `message`, whose whole blocks gave `state`.
pub(crate) fn finish(mut state: [u32; 4], message: &[u8]) -> [u8; 16] {
    let (tail, mut blocks) = (message.as_chunks::<64>().1, [[0; 64]; 2]);
    let blocks = &mut blocks[usize::from(tail.len() < 56)..];
    blocks[0][..tail.len()].copy_from_slice(tail);
    blocks[0][tail.len()] = 0x80;
    blocks[blocks.len() - 1][56..].copy_from_slice(&(message.len() as u64 * 8).to_le_bytes());
    compress(&mut state, blocks);
    core::array::from_fn(|index| state[index / 4].to_le_bytes()[index % 4])
}

#[cfg(test)]
mod tests {
    use md5::{Digest, Md5};

    use super::*;

    #[test]
    fn it_agrees_with_the_md5_crate() {
        let bytes: [u8; 300] = core::array::from_fn(|index| (index as u8).wrapping_mul(101));
        for len in 0..bytes.len() {
            let (messages, mut states) = (<[_; 2]>::from(bytes.split_at(len)), [START; 2]);
            compress_both(&mut states, messages.map(|message| message.as_chunks().0));
            for (state, message) in states.into_iter().zip(messages) {
                assert_eq!(finish(state, message), Md5::digest(message)[..], "split at {len}");
            }
        }
    }
}
