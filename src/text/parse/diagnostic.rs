//! Errors, and the lines that they point at.

use std::fmt;
use std::ops::Range;

use dxil_base::Escaped;

use super::lexer::Span;

/// A message about a place in a listing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// What is wrong.
    pub message: String,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The line's text, safe for a terminal. Of a very long line, the part around the place.
    pub source: String,
    /// The bytes of `source` that the message is about.
    pub highlight: Range<usize>,
}

/// Prints `line:column: message`, and below it the source line with the place marked.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { message, line, column, source, highlight } = self;
        let width = |range| source.get(range).map_or(0, |text: &str| text.chars().count());
        let (indent, marks) =
            (" ".repeat(width(0..highlight.start)), "^".repeat(width(highlight.clone()).max(1)));
        write!(f, "{line}:{column}: {message}\n  | {source}\n  | {indent}{marks}")
    }
}

/// Why a listing could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError(Vec<Diagnostic>);

impl ParseError {
    /// Reading stops at this many errors.
    pub const MAX_DIAGNOSTICS: usize = 100;

    pub(super) fn new(text: &[u8], mut errors: Vec<(Span, String)>) -> Self {
        errors.sort_by_key(|(at, _)| at.start);
        errors.dedup_by_key(|(at, _)| at.start);
        let lines = Lines::new(text);
        Self(errors.into_iter().map(|(at, message)| lines.diagnose(text, at, message)).collect())
    }

    /// The errors, at least one, in the order of the text.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        self.0
            .iter()
            .try_for_each(|error| write!(f, "{}{error}", std::mem::replace(&mut separator, "\n")))
    }
}

impl std::error::Error for ParseError {}

/// The offsets at which lines start.
#[derive(Debug)]
pub(super) struct Lines(Vec<u32>);

impl Lines {
    /// How many bytes are shown before a place, of it, and after it.
    const CONTEXT: usize = 160;

    pub(super) fn new(text: &[u8]) -> Self {
        let ends =
            memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
        Self(std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect())
    }

    pub(super) fn diagnose(&self, text: &[u8], at: Span, message: String) -> Diagnostic {
        let line = self.0.partition_point(|&start| start <= at.start);
        let before = &text[self.0[line - 1] as usize..at.start as usize];
        let rest = &text[at.start as usize..];
        let rest = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        let (place, after) = rest.split_at(at.range().len().min(rest.len()).min(Self::CONTEXT));

        let show = |bytes: &[u8]| {
            let spaced: Vec<u8> =
                bytes.iter().map(|&byte| if byte == b'\t' { b' ' } else { byte }).collect();
            Escaped::new(&spaced).to_string()
        };
        let cut = |bytes: &[u8]| if bytes.len() > Self::CONTEXT { "…" } else { "" };
        let lead = format!(
            "{}{}",
            cut(before),
            show(&before[before.len().saturating_sub(Self::CONTEXT)..])
        );
        let (place, tail) = (show(place), show(&after[..after.len().min(Self::CONTEXT)]));
        Diagnostic {
            message,
            line,
            column: 1 + before.iter().filter(|&byte| byte & 0xc0 != 0x80).count(),
            source: format!("{lead}{place}{tail}{}", cut(after)),
            highlight: lead.len()..lead.len() + place.len(),
        }
    }
}
