//! The one vector kernel: decoding runs of VBR6 with AVX-512, chosen at run time.
//!
//! The portable twin is `BitReader::vbr6`, which also takes over wherever this stops. It finds each
//! number's end only after the one before it; this finds the ends of 64 chunks at once.
#![allow(unsafe_code, reason = "vector loads and stores, and the call after detection")]

/// The kernel stores whole vectors, so its output needs this many slots beyond the count.
pub(crate) const SPARE_SLOTS: usize = 8;

/// Proof that the processor has the kernel's instructions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel(());

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
impl Kernel {
    pub(crate) fn detect() -> Option<Self> {
        None
    }

    pub(crate) fn decode(self, _: &[u8], position: u64, _: usize, _: &mut [u64]) -> (usize, u64) {
        (0, position)
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86 {
    use core::arch::x86_64::*;

    use super::Kernel;

    cpufeatures::new!(
        support,
        "avx512f",
        "avx512bw",
        "avx512vbmi",
        "avx512vbmi2",
        "bmi2",
        "popcnt"
    );

    impl Kernel {
        pub(crate) fn detect() -> Option<Self> {
            support::get().then_some(Self(()))
        }

        /// Decodes up to `count` numbers from bit `position` into `out`, and returns how many and
        /// the position after them. It stops near the end of either slice, and at a number of more
        /// than eight chunks.
        #[inline(always)]
        pub(crate) fn decode(
            self,
            bytes: &[u8],
            position: u64,
            count: usize,
            out: &mut [u64],
        ) -> (usize, u64) {
            // SAFETY: a `Kernel` is only made after these features were detected.
            unsafe { decode(bytes, position, count, out) }
        }
    }

    /// A vector whose byte `i` is `i / 8 * per_word + i % 8 * per_byte`.
    #[inline]
    #[target_feature(enable = "avx512f")]
    fn ramp(per_word: i64, per_byte: i64) -> __m512i {
        let word = |index: i64| {
            index * per_word * 0x0101_0101_0101_0101 + per_byte * 0x0706_0504_0302_0100
        };
        _mm512_setr_epi64(word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7))
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
    fn decode(bytes: &[u8], mut position: u64, count: usize, out: &mut [u64]) -> (usize, u64) {
        let mut done = 0;
        while let Some(window) =
            bytes.get((position / 8) as usize..).and_then(<[u8]>::first_chunk::<64>)
        {
            // SAFETY: `window` is 64 readable bytes, and the load needs no alignment.
            let raw = unsafe { _mm512_loadu_si512(window.as_ptr().cast()) };
            // Six bytes to a word, and then one chunk to a byte.
            let words = _mm512_srl_epi64(
                _mm512_permutexvar_epi8(ramp(6, 1), raw),
                _mm_cvtsi64_si128(position as i64 % 8),
            );
            let chunks = _mm512_multishift_epi64_epi8(ramp(0, 6), words);
            let ends = _mm512_testn_epi8_mask(chunks, _mm512_set1_epi8(32));

            let too_long = [1, 2, 4].iter().fold(!ends, |run, shift| run & run >> shift);
            let usable = ends & (too_long ^ too_long.wrapping_sub(1));
            let taken = (count - done).min(usable.count_ones() as usize);
            let groups = out.get_mut(done..done + taken.next_multiple_of(8));
            let Some(groups) = groups.filter(|_| taken > 0) else { break };

            let payloads = _mm512_and_si512(chunks, _mm512_set1_epi8(31));
            let firsts = _mm512_maskz_compress_epi8(ends << 1 | 1, ramp(8, 1));
            let lasts = _mm512_maskz_compress_epi8(ends, ramp(8, 1));
            let mut numbers = ramp(1, 0);
            for group in groups.as_chunks_mut::<8>().0 {
                // Each word gets one number's chunks, which are then joined pair by pair.
                let wanted = _mm512_add_epi8(_mm512_permutexvar_epi8(numbers, firsts), ramp(0, 1));
                let within =
                    _mm512_cmple_epu8_mask(wanted, _mm512_permutexvar_epi8(numbers, lasts));
                let spread = _mm512_maskz_permutexvar_epi8(within, wanted, payloads);
                let pairs = _mm512_maddubs_epi16(spread, _mm512_set1_epi16(32 << 8 | 1));
                let halves = _mm512_madd_epi16(pairs, _mm512_set1_epi32(1024 << 16 | 1));
                let high = _mm512_slli_epi64::<20>(_mm512_srli_epi64::<32>(halves));
                let values = _mm512_or_si512(_mm512_maskz_mov_epi32(0x5555, halves), high);
                // SAFETY: `group` is 64 writable bytes, and the store needs no alignment.
                unsafe { _mm512_storeu_si512(group.as_mut_ptr().cast(), values) };
                numbers = _mm512_add_epi8(numbers, _mm512_set1_epi8(8));
            }
            position += 6 * u64::from(_pdep_u64(1 << (taken - 1), ends).trailing_zeros() + 1);
            done += taken;
            if done == count {
                break;
            }
        }
        (done, position)
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;
    use crate::bit_reader::BitReader;

    #[test]
    fn the_kernel_and_its_portable_twin_give_the_same_numbers() {
        let Some(kernel) = Kernel::detect() else {
            return dxil_test_support::skip("this processor has no AVX-512 VBMI2");
        };
        let mut state = 0x9e37_79b9_7f4a_7c15_u64;
        let mut random = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 56) as u8
        };
        let mut decoded = 0;
        for case in 0..3000 {
            // Sparse, even and dense bits give short, mixed and long numbers.
            let byte = |_| [random() & random(), random(), random() | random()][case % 3];
            let bytes: Vec<_> = (0..case % 257).map(byte).collect();
            let (start, count, mut out) = (case as u64 % 29, case % 151, [0; 151 + SPARE_SLOTS]);
            let (done, position) = kernel.decode(&bytes, start, count, &mut out);
            let mut twin = BitReader::new(&bytes, start);
            assert_eq!(out[..done], (0..done).map(|_| twin.vbr6()).collect::<Vec<_>>());
            assert_eq!(position, twin.position);
            decoded += done;
        }
        assert!(decoded > 50_000, "the kernel gave up too often: {decoded}");
    }
}
