//! The vector kernel: [`field::pack`] for AVX-512 and for AVX2, chosen at run time.
//!
//! The portable twin adds one pair of fields after another to a word. Here each pair has a lane of
//! its own. A running sum of the widths says where each lane starts, so all are shifted into place at
//! once, and each only needs the unfinished byte of the lane before it.
#![allow(unsafe_code, reason = "vector loads and stores, and the calls after detection")]

use core::arch::x86_64::*;
use core::mem::transmute;

use crate::field::{self, Field, GROUP, MAX_WIDTH, QUEUE, SMALL};

cpufeatures::new!(has_avx512, "avx512f", "avx512bw", "avx512cd", "avx512vbmi", "avx512vbmi2");
cpufeatures::new!(has_avx2, "avx2");

/// Does what [`field::pack`] does.
#[inline]
pub(crate) fn pack(fields: &mut [[Field; GROUP]], out: &mut [u8], position: u64) -> u64 {
    if has_avx512::get() {
        // SAFETY: the processor has the features that the function enables.
        unsafe { pack_avx512(fields, out, position) }
    } else if has_avx2::get() {
        // SAFETY: as above.
        unsafe { pack_avx2(fields, out, position) }
    } else {
        field::pack(fields, out, position)
    }
}

/// What VBR6 chunk `index` adds to a field: its width, and the mark in the chunk before it.
const fn chunk(index: u32) -> i32 {
    6 << MAX_WIDTH | (1 << (6 * index)) >> 1
}

/// By a field's leading zeros, modulo 32: the sum of its chunks, or nothing for a fixed field.
const CHUNKS: [[i32; 16]; 2] = {
    let (mut sums, mut zeros) = ([[0; 16]; 2], 12);
    sums[0][0] = chunk(0);
    while zeros < 32 {
        let mut index = 0;
        while 5 * index < 32 - zeros {
            sums[zeros as usize / 16][zeros as usize % 16] += chunk(index);
            index += 1;
        }
        zeros += 1;
    }
    sums
};

/// Truth tables: `a & b | c`, and `a` where `b` is set and `c` elsewhere.
const AND_OR: i32 = 0xea;
const SELECT: i32 = 0xe2;

/// A one in each byte.
const ONES: u64 = u64::MAX / 255;

/// Makes two passes, because in one the chain of dependent instructions is too long to overlap.
#[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512vbmi,avx512vbmi2")]
fn pack_avx512(groups: &mut [[Field; GROUP]], out: &mut [u8], position: u64) -> u64 {
    let (each, each_lane) = (_mm512_set1_epi32, |lane: u64| _mm512_set1_epi64(lane as i64));
    let lanes = |lane: fn(i64) -> i64| {
        _mm512_setr_epi64(lane(0), lane(1), lane(2), lane(3), lane(4), lane(5), lane(6), lane(7))
    };
    // SAFETY: all these types are 64 bytes that may hold any bits.
    let (chunks, load, store) = unsafe {
        (
            transmute::<[[i32; 16]; 2], [__m512i; 2]>(CHUNKS),
            |group: &[Field; GROUP]| transmute::<[Field; GROUP], __m512i>(*group),
            |lanes| transmute::<__m512i, [Field; GROUP]>(lanes),
        )
    };

    // Each group becomes eight pairs, and a word gets their widths.
    let mut all_widths = [0; QUEUE / GROUP];
    for (group, widths) in groups.iter_mut().zip(&mut all_widths) {
        let given = load(group);
        let numbers = _mm512_cmplt_epi32_mask(given, each(SMALL as i32));
        let halves =
            _mm512_ternarylogic_epi32::<SELECT>(given, each(0x3ff), _mm512_slli_epi32::<2>(given));
        let spread = _mm512_ternarylogic_epi32::<SELECT>(
            halves,
            each(0x1_f01f),
            _mm512_add_epi32(halves, halves),
        );
        let marks = _mm512_permutex2var_epi32(chunks[0], _mm512_lzcnt_epi32(given), chunks[1]);
        let encoded =
            _mm512_mask_or_epi32(given, numbers, _mm512_and_si512(spread, each(0x7d_f7df)), marks);

        let highs = _mm512_shuffle_epi8(
            encoded,
            lanes(|lane| lane % 2 * 0x08_0808 + 0x06_0504 - (1 << 24)),
        );
        let low_widths = _mm512_srli_epi64::<MAX_WIDTH>(encoded);
        let highs = _mm512_rolv_epi64(highs, low_widths);
        *group = store(_mm512_ternarylogic_epi64::<AND_OR>(encoded, each_lane(0xff_ffff), highs));
        let both = _mm512_add_epi8(low_widths, _mm512_srli_epi64::<56>(encoded));
        *widths = _mm_cvtsi128_si64(_mm512_cvtepi64_epi8(both)) as u64;
    }

    let byte_per_lane =
        |bytes| _mm512_shuffle_epi8(each_lane(bytes), lanes(|lane| lane * ONES as i64));
    let (mut byte, mut used_before) = ((position / 8) as usize, position % 8);
    let mut earlier_rests = each_lane(out[byte].into());
    for (pairs, &widths) in groups.iter().zip(&all_widths) {
        // Only a start's place in its byte matters, so one multiplication sums all the widths.
        let ends = ((widths & (7 * ONES)) + used_before).wrapping_mul(ONES) & (7 * ONES);
        let used = ends << 8 | used_before;
        let finished = (used + widths) & (56 * ONES);
        let placed = _mm512_rolv_epi64(load(pairs), byte_per_lane(used));
        let rest_of = |lanes| _mm512_rorv_epi64(lanes, byte_per_lane(finished));
        let join = |rests| {
            let before = _mm512_alignr_epi64::<7>(rests, earlier_rests);
            _mm512_ternarylogic_epi64::<AND_OR>(before, each_lane(255), placed)
        };

        // A lane that finishes no byte hands on what it was handed, which takes another round.
        let (mut waiting, mut rests) = (!(finished + 56 * ONES) & (64 * ONES), rest_of(placed));
        while waiting != 0 {
            (rests, waiting) = (rest_of(join(rests)), waiting & waiting << 8);
        }
        let kept =
            _mm512_cmplt_epi8_mask(each_lane(0x3830_2820_1810_0800), byte_per_lane(finished));
        let (target, bytes) =
            (&mut out[byte..byte + 64], _mm512_maskz_compress_epi8(kept, join(rests)));
        // SAFETY: `target` is 64 writable bytes, and the store needs no alignment.
        unsafe { _mm512_storeu_si512(target.as_mut_ptr().cast(), bytes) };
        byte += ((finished / 8).wrapping_mul(ONES) >> 56) as usize;
        (used_before, earlier_rests) = (ends >> 56, rests);
    }
    out[byte] = _mm_extract_epi8::<8>(_mm512_extracti32x4_epi32::<3>(earlier_rests)) as u8;
    byte as u64 * 8 + used_before
}

#[target_feature(enable = "avx2")]
fn pack_avx2(groups: &mut [[Field; GROUP]], out: &mut [u8], position: u64) -> u64 {
    let (zero, each, each_lane) = (_mm256_setzero_si256(), _mm256_set1_epi32, _mm256_set1_epi64x);
    // Moves each lane up by one, and the last of `before` into the first.
    let after = |before, lanes| {
        _mm256_permute4x64_epi64::<0b10_01_00_11>(_mm256_blend_epi32::<0xc0>(lanes, before))
    };
    // SAFETY: both types are 32 bytes that may hold any bits.
    let to_array = |lanes| unsafe { transmute::<__m256i, [u64; 4]>(lanes) };
    let mut start = each_lane(position as i64);
    let mut earlier_rests = each_lane(out[(position / 8) as usize].into());
    for group in groups.as_flattened().as_chunks::<8>().0 {
        // SAFETY: `group` is 32 readable bytes, and the load needs no alignment.
        let given = unsafe { _mm256_loadu_si256(group.as_ptr().cast()) };

        let numbers = _mm256_cmpgt_epi32(each(SMALL as i32), given);
        let mut added = each(chunk(0));
        for index in 1..4 {
            let upper = _mm256_and_si256(given, each(-1 << (5 * index)));
            let long = _mm256_and_si256(_mm256_cmpgt_epi32(upper, zero), each(chunk(index)));
            let moved = _mm256_sllv_epi32(upper, each(index as i32 - 1));
            added = _mm256_add_epi32(added, _mm256_add_epi32(long, moved));
        }
        let encoded = _mm256_add_epi32(given, _mm256_and_si256(added, numbers));

        let bits_of = |lanes| _mm256_and_si256(lanes, each_lane((1 << MAX_WIDTH) - 1));
        let low_widths = _mm256_and_si256(_mm256_srli_epi64::<24>(encoded), each_lane(255));
        let highs = _mm256_sllv_epi64(bits_of(_mm256_srli_epi64::<32>(encoded)), low_widths);
        let pairs = _mm256_or_si256(bits_of(encoded), highs);
        let widths = _mm256_add_epi64(low_widths, _mm256_srli_epi64::<56>(encoded));

        let sums = _mm256_add_epi64(widths, after(zero, widths));
        let sums = _mm256_add_epi64(sums, _mm256_permute2x128_si256::<0x08>(sums, sums));
        let starts = _mm256_add_epi64(start, _mm256_sub_epi64(sums, widths));
        start = _mm256_add_epi64(start, _mm256_permute4x64_epi64::<0xff>(sums));
        let used = _mm256_and_si256(starts, each_lane(7));
        let placed = _mm256_sllv_epi64(pairs, used);
        let finished = _mm256_and_si256(_mm256_add_epi64(used, widths), each_lane(56));

        let mut waiting = _mm256_movemask_epi8(_mm256_cmpeq_epi64(finished, zero));
        let mut rests = _mm256_srlv_epi64(placed, finished);
        let join = |rests| _mm256_or_si256(placed, after(earlier_rests, rests));
        while waiting != 0 {
            rests = _mm256_srlv_epi64(join(rests), finished);
            waiting &= waiting << 8;
        }
        // There is no instruction to close the gaps, so each word overwrites the end of the last.
        let bytes = to_array(_mm256_srli_epi64::<3>(starts));
        for (byte, word) in bytes.into_iter().zip(to_array(join(rests))) {
            out[byte as usize..byte as usize + 8].copy_from_slice(&word.to_le_bytes());
        }
        earlier_rests = rests;
    }
    to_array(start)[0]
}

#[cfg(test)]
mod tests {
    use alloc::vec;
    use alloc::vec::Vec;

    use proptest::prelude::*;
    use proptest::test_runner::{RngSeed, TestRunner};

    use super::*;

    /// Many are so narrow that several lanes in a row finish no byte.
    fn fields() -> impl Strategy<Value = Vec<[Field; GROUP]>> {
        let fixed = |(bits, width): (u32, u32)| Field::fixed(bits >> (32 - width), width);
        let any_field = prop_oneof![
            (any::<u32>(), 1..=MAX_WIDTH).prop_map(fixed),
            (any::<u32>(), 12..32u32).prop_map(|(bits, shift)| Field::vbr6(bits >> shift)),
        ];
        let narrow = (any::<u32>(), 1..3u32).prop_map(fixed);
        let group = prop_oneof![prop::array::uniform(any_field), prop::array::uniform(narrow)];
        prop::collection::vec(group, 0..5)
    }

    fn assert_same_bits_as_the_twin(kernel: impl Fn(&mut [[Field; GROUP]], &mut [u8], u64) -> u64) {
        let config = ProptestConfig {
            cases: 2000,
            rng_seed: RngSeed::Fixed(5),
            failure_persistence: None,
            ..Default::default()
        };
        let check = |(mut fields, position): (Vec<[Field; GROUP]>, u64)| {
            let mut ours = vec![0xff; 3 + fields.len() * GROUP * 3 + field::OVERRUN];
            ours[position as usize / 8] = (1 << (position % 8)) - 1;
            let mut twins = ours.clone();
            let end = kernel(&mut fields.clone(), &mut ours, position);
            prop_assert_eq!(end, field::pack(&mut fields, &mut twins, position));
            prop_assert_eq!(&ours[..=end as usize / 8], &twins[..=end as usize / 8]);
            Ok(())
        };
        TestRunner::new(config).run(&(fields(), 0..24u64), check).unwrap();
    }

    #[test]
    fn avx512_gives_the_bits_of_the_portable_twin() {
        if !has_avx512::get() {
            return dxil_test_support::skip("this processor has no AVX-512 VBMI2");
        }
        // SAFETY: the features were detected.
        assert_same_bits_as_the_twin(|fields, out, at| unsafe { pack_avx512(fields, out, at) });
    }

    #[test]
    fn avx2_gives_the_bits_of_the_portable_twin() {
        if !has_avx2::get() {
            return dxil_test_support::skip("this processor has no AVX2");
        }
        // SAFETY: the feature was detected.
        assert_same_bits_as_the_twin(|fields, out, at| unsafe { pack_avx2(fields, out, at) });
    }
}
