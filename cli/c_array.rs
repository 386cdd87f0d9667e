//! Finds containers written as array initialisers in C source, as `dxc -Fh` and `fxc /Fh` do.

use dxil::container::Container;

/// The bytes of an array that starts like a container.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Array {
    /// The position of its opening brace.
    pub(crate) offset: u64,
    pub(crate) bytes: Vec<u8>,
}

/// Takes text in pieces of any size, and holds at most one array.
#[derive(Debug, Default)]
pub(crate) struct Decoder {
    size_limit: usize,
    position: u64,
    state: State,
    token: Vec<u8>,
    start: u64,
    bytes: Vec<u8>,
    /// Whether the elements are 32-bit words and not bytes.
    words: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Outside,
    Elements,
    Slash,
    LineComment,
    BlockComment,
    BlockCommentStar,
}

impl Decoder {
    pub(crate) fn new(size_limit: usize) -> Self {
        Self { size_limit, ..Self::default() }
    }

    /// Returns the arrays that end within `text`.
    pub(crate) fn feed(&mut self, text: &[u8]) -> Vec<Array> {
        let mut found = Vec::new();
        for (&byte, position) in text.iter().zip(self.position..) {
            self.state = match (self.state, byte) {
                (State::Outside | State::Elements | State::Slash, b'{') => self.open(position),
                (State::Outside, _) => continue,
                (State::Elements, _) => self.element(byte, &mut found),
                (State::Slash, b'/') => State::LineComment,
                (State::Slash, b'*') => State::BlockComment,
                // In a binary file, what only looks like a comment must not hide what follows.
                (State::Slash, _) | (_, 0) => State::Outside,
                (State::LineComment, b'\n') | (State::BlockCommentStar, b'/') => State::Elements,
                (State::LineComment, _) => State::LineComment,
                (_, b'*') => State::BlockCommentStar,
                (_, _) => State::BlockComment,
            };
        }
        self.position += text.len() as u64;
        found
    }

    fn open(&mut self, position: u64) -> State {
        self.token.clear();
        self.bytes.clear();
        self.start = position;
        State::Elements
    }

    fn element(&mut self, byte: u8, found: &mut Vec<Array>) -> State {
        if (byte.is_ascii_alphanumeric() || byte == b'-') && self.token.len() < 16 {
            self.token.push(byte);
            return State::Elements;
        }
        if !self.token.is_empty() && self.end_number().is_none() {
            return State::Outside;
        }
        match byte {
            b',' | b' ' | b'\t' | b'\r' | b'\n' => State::Elements,
            b'/' => State::Slash,
            b'}' if self.bytes.starts_with(&Container::MAGIC) => {
                found.push(Array { offset: self.start, bytes: std::mem::take(&mut self.bytes) });
                State::Outside
            }
            _ => State::Outside,
        }
    }

    /// Stores the token, unless it shows that this array is no container.
    fn end_number(&mut self) -> Option<()> {
        let token = std::str::from_utf8(&self.token).ok()?.trim_end_matches(['u', 'U', 'l', 'L']);
        let number = match token.strip_prefix("0x").or(token.strip_prefix("0X")) {
            Some(digits) => i64::from_str_radix(digits, 16),
            None if token.starts_with('0') => i64::from_str_radix(token, 8),
            None => token.parse(),
        };
        let number = number.ok()?;
        self.token.clear();
        if self.bytes.is_empty() {
            self.words = number > 0xff;
        }
        match number {
            _ if self.words => self.bytes.extend(u32::try_from(number).ok()?.to_le_bytes()),
            -0x80..=0xff => self.bytes.push(number as u8),
            _ => return None,
        }
        let plausible = self.bytes.iter().zip(Container::MAGIC).all(|(&a, b)| a == b);
        (plausible && self.bytes.len() <= self.size_limit).then_some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "struct s { int a; }; int t[] = {1, 2};\n\
        BYTE a[] = { 68, 0x58, /* B */ 0102, // C }\r\n 67u, -1, };\n\
        DWORD b[] = {0x43425844, 0x00000102};";

    #[test]
    fn arrays_are_found_however_the_text_is_cut() {
        for piece in [1, 2, 7, TEXT.len()] {
            let mut decoder = Decoder::new(100);
            let found = TEXT.as_bytes().chunks(piece).flat_map(|text| decoder.feed(text));
            let found: Vec<_> = found.map(|array| (array.offset, array.bytes)).collect();
            assert_eq!(found, [(50, b"DXBC\xff".to_vec()), (109, b"DXBC\x02\x01\0\0".to_vec())]);
        }
    }

    #[test]
    fn an_array_over_the_limit_is_dropped() {
        assert_eq!(Decoder::new(5).feed(TEXT.as_bytes()).len(), 1);
    }
}
