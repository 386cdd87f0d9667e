//! Splits a listing into tokens, for colouring.

/// What a stretch of a listing is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TokenKind {
    /// Punctuation and spaces.
    Plain,
    /// From `;` to the end of the line.
    Comment,
    /// An opcode, attribute or other bare word.
    Keyword,
    /// A built-in type.
    Type,
    /// `%name`: a local value, block or struct.
    Local,
    /// `@name`.
    Global,
    /// `!name` or `#0`.
    Metadata,
    /// A number, `true`, `null`, `undef` and the like.
    Literal,
    /// Quoted text.
    String,
}

/// Splits whole lines of a listing into tagged tokens, which together are the text again.
///
/// ```
/// use dxil_text::{TokenKind, tokens};
///
/// let tagged: Vec<_> = tokens(b"ret i32 %7").filter(|t| t.0 != TokenKind::Plain).collect();
/// assert_eq!(tagged[1..], [(TokenKind::Type, &b"i32"[..]), (TokenKind::Local, b"%7")]);
/// ```
pub fn tokens(mut text: &[u8]) -> impl Iterator<Item = (TokenKind, &[u8])> {
    std::iter::from_fn(move || {
        let (&first, rest) = text.split_first()?;
        let name = || if let [b'"', ..] = rest { string_len(rest) } else { word_len(rest) };
        let (kind, len) = match first {
            b';' => (TokenKind::Comment, 1 + run(rest, |byte| byte != b'\n')),
            b'"' => (TokenKind::String, string_len(text)),
            b'%' => (TokenKind::Local, 1 + name()),
            b'@' => (TokenKind::Global, 1 + name()),
            b'!' | b'#' => (TokenKind::Metadata, 1 + word_len(rest)),
            _ if is_in_word(first) => {
                let len = word_len(text);
                (word_kind(&text[..len]), len)
            }
            _ => {
                let is_plain = |byte| !is_in_word(byte) && !b";\"%@!#".contains(&byte);
                (TokenKind::Plain, 1 + run(rest, is_plain))
            }
        };
        Some((kind, text.split_off(..len)?))
    })
}

fn run(text: &[u8], goes_on: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !goes_on(byte)).unwrap_or(text.len())
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-+._$\\".contains(&byte)
}

fn word_len(text: &[u8]) -> usize {
    run(text, is_in_word)
}

fn string_len(text: &[u8]) -> usize {
    let len = 1 + run(&text[1..], |byte| byte != b'"' && byte != b'\n');
    len + usize::from(text.get(len) == Some(&b'"'))
}

fn word_kind(word: &[u8]) -> TokenKind {
    match word {
        b"void" | b"half" | b"float" | b"double" | b"label" | b"metadata" => TokenKind::Type,
        [b'i', b'0'..=b'9', ..] => TokenKind::Type,
        b"true" | b"false" | b"null" | b"undef" | b"zeroinitializer" => TokenKind::Literal,
        [b'-' | b'0'..=b'9', ..] => TokenKind::Literal,
        b"x" => TokenKind::Plain,
        _ => TokenKind::Keyword,
    }
}
