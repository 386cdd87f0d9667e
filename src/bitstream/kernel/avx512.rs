//! The kernel for AVX-512 with VBMI2.

use core::arch::x86_64::*;
use core::mem::transmute;

use super::{CHUNKS, ONES};
use crate::field::{Field, GROUP, MAX_WIDTH, QUEUE, SMALL};

/// Truth tables: `a & b | c`, and `a` where `b` is set and `c` elsewhere.
const AND_OR: i32 = 0xea;
const SELECT: i32 = 0xe2;

/// Makes two passes, because in one the chain of dependent instructions is too long to overlap.
#[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512vbmi,avx512vbmi2")]
pub(super) fn pack(groups: &mut [[Field; GROUP]], out: &mut [u8], position: u64) -> u64 {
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
