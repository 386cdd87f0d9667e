//! A small seeded mutator, for testing without a fuzzer.

/// Numbers that tend to be special.
const EDGES: [u32; 12] =
    [0, 1, 2, 3, 4, 0x7f, 0xff, 0xffff, 0x7fff_ffff, 0x8000_0000, u32::MAX - 1, u32::MAX];

/// Damages inputs a little, the same way for the same seed.
#[derive(Clone, Debug)]
pub struct Mutator(u64);

impl Mutator {
    /// A mutator whose choices follow from `seed`.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// A number below `limit`, or 0. The generator is SplitMix64.
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit.max(1) as u64) as usize
    }

    /// Random bytes.
    pub fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.below(256) as u8).collect()
    }

    /// A copy of `input` with one to three changes. Text is changed a word at a time.
    pub fn mutate(&mut self, input: &[u8]) -> Vec<u8> {
        let mut bytes = input.to_vec();
        let is_text = input.is_ascii() && input.contains(&b'\n') && !input.contains(&0);
        for _ in 0..=self.below(5).saturating_sub(2) {
            if bytes.is_empty() {
                break;
            } else if is_text && self.below(8) > 0 {
                self.change_text(&mut bytes);
            } else {
                self.change_bytes(&mut bytes);
            }
        }
        bytes
    }

    fn change_bytes(&mut self, bytes: &mut Vec<u8>) {
        let (at, from) = (self.below(bytes.len()), self.below(bytes.len()));
        let len = (1 + self.below(16)).min(bytes.len() - at.max(from));
        match self.below(16) {
            0 => bytes.truncate(at),
            1 => drop(bytes.drain(at..at + len)),
            2 => bytes.copy_within(from..from + len, at),
            3..=6 => {
                let word = EDGES[self.below(EDGES.len())].to_le_bytes();
                bytes[at & !3..].iter_mut().zip(word).for_each(|(byte, new)| *byte = new);
            }
            7..=9 => bytes[at] = self.below(256) as u8,
            _ => bytes[at] ^= 1 << self.below(8),
        }
    }

    fn change_text(&mut self, text: &mut Vec<u8>) {
        let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@!._-".contains(byte);
        let is_line = self.below(6) == 0;
        let together =
            |a: &u8, b: &u8| if is_line { *a != b'\n' } else { in_word(a) && in_word(b) };
        let mut pieces: Vec<&[u8]> = text.chunk_by(together).collect();
        let words: Vec<_> =
            (0..pieces.len()).filter(|&at| pieces[at].iter().any(in_word)).collect();
        let Some(&at) = words.get(self.below(words.len())) else { return };

        // A word of the same sort keeps the text parsing more often than any word would.
        let first = pieces[at][0];
        let alike = words.iter().map(|&other| pieces[other]).filter(|word| word[0] == first);
        let alike: Vec<_> = alike.collect();
        let edge = EDGES[self.below(EDGES.len())].cast_signed().to_string();
        let small = self.below(40).to_string();
        pieces[at] = match self.below(8) {
            0 => b"",
            1 => pieces[words[self.below(words.len())]],
            2..=4 if first.is_ascii_digit() => edge.as_bytes(),
            _ if first.is_ascii_digit() => small.as_bytes(),
            _ => alike[self.below(alike.len())],
        };
        *text = pieces.concat();
    }
}
