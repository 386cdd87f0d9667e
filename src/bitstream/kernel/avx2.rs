//! The kernel for AVX2.

use core::arch::x86_64::*;
use core::mem::transmute;

use super::{CHUNKS, ONES};
use crate::field::{Field, GROUP};

/// Four strings of up to 64 bits.
#[derive(Clone, Copy)]
struct Lanes {
    bits: __m256i,
    widths: __m256i,
}

/// Where the next bits go.
struct Output<'a> {
    /// At least eight.
    bytes: &'a mut [u8],
    /// The bit position, in every lane.
    position: __m256i,
    /// In the last lane, the byte that is not finished.
    rests: __m256i,
}

/// Makes two passes, because in one the chain of dependent instructions is too long to overlap.
#[target_feature(enable = "avx2")]
pub(super) fn pack(groups: &mut [[Field; GROUP]], out: &mut [u8], position: u64) -> u64 {
    // SAFETY: both types are 64 bytes that may hold any bits.
    let (load, store) = unsafe {
        (
            |group: &[Field; GROUP]| transmute::<[Field; GROUP], [__m256i; 2]>(*group),
            |halves| transmute::<[__m256i; 2], [Field; GROUP]>(halves),
        )
    };
    for group in &mut *groups {
        let [first, second] = load(group);
        *group = store([encode(first), encode(second)]);
    }

    let mut output = Output::new(&mut out[(position / 8) as usize..], position % 8);
    for group in &*groups {
        let [first, second] = load(group);
        let (first, second) = (join_pairs(first), join_pairs(second));
        match join_fours(first, second) {
            Some(fours) => output.write(fours),
            None => {
                output.write(first);
                output.write(second);
            }
        }
    }
    position / 8 * 8 + output.finish()
}

/// Turns the numbers among eight fields into fixed fields.
#[inline]
#[target_feature(enable = "avx2")]
fn encode(fields: __m256i) -> __m256i {
    let reaches = |bit: u32| _mm256_cmpgt_epi32(fields, _mm256_set1_epi32((1 << bit) - 1));
    let free_bit = |bits, bit: u32| {
        _mm256_add_epi32(bits, _mm256_and_si256(bits, _mm256_set1_epi32(-1 << bit)))
    };
    // Each comparison that holds gives -1, so the table is read from its end.
    let [one, two, three, four] = [15, 10, 5, 0].map(|zeros| CHUNKS[1][zeros]);
    let marks = _mm256_permutevar8x32_epi32(
        _mm256_setr_epi32(one, 0, 0, 0, 0, four, three, two),
        _mm256_add_epi32(_mm256_add_epi32(reaches(5), reaches(10)), reaches(15)),
    );
    let spread = free_bit(free_bit(free_bit(fields, 5), 11), 17);
    _mm256_blendv_epi8(_mm256_or_si256(spread, marks), fields, reaches(20))
}

/// Joins the two fixed fields in each lane.
#[inline]
#[target_feature(enable = "avx2")]
fn join_pairs(fields: __m256i) -> Lanes {
    // Takes the bytes of each lane that `order` names, and zeros for 0xff.
    let pick = |order: u64| {
        let [even, odd] = [order as i64, (order | (8 * ONES)) as i64];
        _mm256_shuffle_epi8(fields, _mm256_setr_epi64x(even, odd, even, odd))
    };
    let low_widths = pick(!0xff | 3);
    let highs = _mm256_sllv_epi64(pick(!0xff_ffff | 0x06_0504), low_widths);
    Lanes {
        bits: _mm256_or_si256(_mm256_and_si256(fields, _mm256_set1_epi64x(0xff_ffff)), highs),
        widths: _mm256_add_epi64(low_widths, _mm256_srli_epi64::<56>(fields)),
    }
}

/// Joins neighbouring lanes, if all of them fit. They nearly always do.
#[inline]
#[target_feature(enable = "avx2")]
fn join_fours(first: Lanes, second: Lanes) -> Option<Lanes> {
    let low_widths = _mm256_unpacklo_epi64(first.widths, second.widths);
    let widths = _mm256_add_epi64(low_widths, _mm256_unpackhi_epi64(first.widths, second.widths));
    if _mm256_movemask_epi8(_mm256_cmpgt_epi32(widths, _mm256_set1_epi32(64))) != 0 {
        return None;
    }
    let highs = _mm256_sllv_epi64(_mm256_unpackhi_epi64(first.bits, second.bits), low_widths);
    let bits = _mm256_or_si256(_mm256_unpacklo_epi64(first.bits, second.bits), highs);
    let in_order = |lanes| _mm256_permute4x64_epi64::<0b11_01_10_00>(lanes);
    Some(Lanes { bits: in_order(bits), widths: in_order(widths) })
}

/// Moves each lane up by one, and the last of `before` into the first.
#[inline]
#[target_feature(enable = "avx2")]
fn after(before: __m256i, lanes: __m256i) -> __m256i {
    _mm256_permute4x64_epi64::<0b10_01_00_11>(_mm256_blend_epi32::<0xc0>(lanes, before))
}

#[inline]
fn to_array(lanes: __m256i) -> [u64; 4] {
    // SAFETY: both types are 32 bytes that may hold any bits.
    unsafe { transmute(lanes) }
}

impl<'a> Output<'a> {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn new(bytes: &'a mut [u8], position: u64) -> Self {
        assert!(bytes.len() >= 8);
        let rests = _mm256_set1_epi64x(bytes[0].into());
        Self { bytes, position: _mm256_set1_epi64x(position as i64), rests }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn write(&mut self, Lanes { bits, widths }: Lanes) {
        let each = _mm256_set1_epi64x;
        let sums = _mm256_add_epi64(widths, after(each(0), widths));
        let sums = _mm256_add_epi64(sums, _mm256_permute2x128_si256::<0x08>(sums, sums));
        let ends = _mm256_add_epi64(self.position, sums);
        let starts = _mm256_sub_epi64(ends, widths);
        let placed = _mm256_sllv_epi64(bits, _mm256_and_si256(starts, each(7)));
        let join = |rests| _mm256_or_si256(placed, after(self.rests, rests));

        // A lane that finishes no byte hands on what it was handed, which takes another round.
        let finished = _mm256_sub_epi64(_mm256_andnot_si256(each(7), ends), starts);
        let finishes_none = _mm256_cmpgt_epi64(each(1), finished);
        let mut rests = _mm256_srlv_epi64(bits, finished);
        let mut waiting = _mm256_movemask_epi8(finishes_none);
        while waiting != 0 {
            rests = _mm256_blendv_epi8(rests, join(rests), finishes_none);
            waiting &= waiting << 8;
        }

        // There is no instruction to close the gaps, so each word overwrites the end of the last.
        let last = each((self.bytes.len() - 8).min(u32::MAX as usize) as i64);
        let offsets = _mm256_min_epu32(_mm256_srli_epi64::<3>(starts), last);
        for (offset, word) in to_array(offsets).into_iter().zip(to_array(join(rests))) {
            // SAFETY: no offset is above `last`, which leaves eight bytes. With the room that
            // `pack` asks for, that bound changes nothing.
            unsafe {
                self.bytes.as_mut_ptr().add(offset as usize).cast::<u64>().write_unaligned(word)
            };
        }
        (self.position, self.rests) = (_mm256_permute4x64_epi64::<0xff>(ends), rests);
    }

    /// Returns the position.
    #[inline]
    fn finish(self) -> u64 {
        let position = to_array(self.position)[0];
        self.bytes[(position / 8) as usize] = to_array(self.rests)[3] as u8;
        position
    }
}
