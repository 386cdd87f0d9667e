//! The SRCI part.

use alloc::string::String;
use alloc::vec::Vec;

use dxil_base::Limits;

use crate::Error;
use crate::wire::{Cursor, fit, pad, put_c_string, put_words};
use crate::zlib::{Header, Packing};

const CONTENTS: u16 = 0;
const NAMES: u16 = 1;
const ARGUMENTS: u16 = 2;

/// A file that a shader was compiled from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct SourceFile {
    /// The path that the compiler saw. It can be absolute or contain `..`, so check it before use.
    pub name: String,
    /// The text, in whatever encoding it had.
    pub content: Vec<u8>,
}

impl SourceFile {
    /// A file with this name and text.
    pub fn new(name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), content: content.into() }
    }
}

/// One compiler argument: `-T ps_6_0` has the name `T` and the value `ps_6_0`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Argument {
    /// The option without its dash; empty for an input file.
    pub name: String,
    /// The value; empty for a switch.
    pub value: String,
}

impl Argument {
    /// An argument with this name and value.
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into() }
    }
}

/// The SRCI part of a PDB: source files and compiler arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SourceInfo {
    /// The main file, then those it includes.
    pub files: Vec<SourceFile>,
    /// The compiler's arguments.
    pub arguments: Vec<Argument>,
    /// The type and data of sections from a newer compiler.
    unknown_sections: Vec<(u16, Vec<u8>)>,
    #[cfg_attr(feature = "serde", serde(skip))]
    packing: Packing,
}

impl SourceInfo {
    /// A part with these files and arguments, which will be compressed.
    pub fn new(files: Vec<SourceFile>, arguments: Vec<Argument>) -> Self {
        Self { files, arguments, ..Self::default() }
    }

    /// Reads a payload.
    pub fn parse(data: &[u8]) -> Result<Self, Error> {
        Self::parse_with_limits(data, Limits::DEFAULT)
    }

    /// Reads a payload, decompressing no more than `limits` allow.
    pub fn parse_with_limits(data: &[u8], limits: Limits) -> Result<Self, Error> {
        let mut cursor = Cursor::new(data);
        let (header, mut sections) = read_record::<1>(&mut cursor, "the source info")?;
        let mut info = Self::default();
        let mut known = [None; 3];
        for _ in 0..header[0] >> 16 {
            let ([tag], section) = read_record(&mut sections, "a section")?;
            let kind = (tag >> 16) as u16;
            match known.get_mut(usize::from(kind)) {
                Some(slot @ None) => *slot = Some(section),
                Some(_) => {
                    let cause = format_args!("a second section has type {kind}");
                    return Err(Error::malformed(section.position(), cause));
                }
                None => {
                    // It is written with its padding, so that belongs to the value.
                    let mut data = Vec::from(section.rest());
                    pad(&mut data);
                    info.unknown_sections.push((kind, data));
                }
            }
        }
        let [contents, names, arguments] = known;
        names.map(|section| info.read_names(section)).transpose()?;
        arguments.map(|section| info.read_arguments(section)).transpose()?;
        match contents {
            Some(section) => info.read_contents(section, limits)?,
            None if info.files.is_empty() => {}
            None => return Err(Error::malformed(0, "the files have names but no contents")),
        }
        Ok(info)
    }

    fn read_names(&mut self, mut section: Cursor<'_>) -> Result<(), Error> {
        let [_, count] = section.words("the names' header")?;
        // A 16-bit size, which overflows when there are many files.
        section.bytes(2, "the names' header")?;
        for _ in 0..count {
            let ([_, size, _], mut entry) = read_record(&mut section, "a file's name")?;
            let name = String::from_utf8_lossy(read_text(&mut entry, size, "a file's name")?);
            self.files.push(SourceFile::new(name, []));
        }
        Ok(())
    }

    fn read_contents(&mut self, mut section: Cursor<'_>, limits: Limits) -> Result<(), Error> {
        section.u32("the contents' header")?;
        let header = Header::read(&mut section)?;
        let position = section.position();
        let (count, names) = (section.u32("the contents' header")?, self.files.len());
        if count as usize != names {
            let cause = format_args!("{count} files have contents, but {names} have names");
            return Err(Error::malformed(position, cause));
        }
        let entries;
        (entries, self.packing) = header.unpack(&mut section, limits)?;
        let mut entries = Cursor::new(&entries);
        let read = self.files.iter_mut().try_for_each(|file| {
            let ([_, size], mut entry) = read_record(&mut entries, "a file's text")?;
            file.content = read_text(&mut entry, size, "a file's text")?.into();
            Ok(())
        });
        read.map_err(|error: Error| error.inside("the decompressed sources"))
    }

    fn read_arguments(&mut self, mut section: Cursor<'_>) -> Result<(), Error> {
        let [_, size, count] = section.words("the arguments' header")?;
        let mut strings = section.nested(size, "the arguments")?;
        let mut string = || strings.c_string("an argument").map(String::from_utf8_lossy);
        for _ in 0..count {
            self.arguments.push(Argument::new(string()?, string()?));
        }
        Ok(())
    }

    /// Writes a payload. This fails if an argument contains a NUL.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let known =
            [(NAMES, self.names()?), (CONTENTS, self.contents()?), (ARGUMENTS, self.pairs()?)];
        let count: u16 = fit(known.len() + self.unknown_sections.len(), "the section count")?;
        let mut sections = Vec::new();
        for (kind, data) in known.iter().chain(&self.unknown_sections) {
            put_record(&mut sections, &[u32::from(*kind) << 16], &[data])?;
        }
        let mut out = Vec::new();
        put_record(&mut out, &[u32::from(count) << 16], &[&sections])?;
        Ok(out)
    }

    fn names(&self) -> Result<Vec<u8>, Error> {
        let mut entries = Vec::new();
        for SourceFile { name, content } in &self.files {
            let fields = [0, text_size(name.as_bytes())?, text_size(content)?];
            put_record(&mut entries, &fields, &[name.as_bytes(), &[0]])?;
        }
        let mut out = Vec::new();
        put_words(&mut out, &[0, self.files.len() as u32]);
        out.extend((entries.len() as u16).to_le_bytes());
        out.extend(entries);
        Ok(out)
    }

    fn contents(&self) -> Result<Vec<u8>, Error> {
        let mut entries = Vec::new();
        for file in &self.files {
            put_record(&mut entries, &[0, text_size(&file.content)?], &[&file.content, &[0]])?;
        }
        let mut out = alloc::vec![0; 4];
        let stored = self.packing.pack(&entries, &mut out)?;
        put_words(&mut out, &[self.files.len() as u32]);
        out.extend_from_slice(&stored);
        Ok(out)
    }

    fn pairs(&self) -> Result<Vec<u8>, Error> {
        let mut strings = Vec::new();
        for text in self.arguments.iter().flat_map(|argument| [&argument.name, &argument.value]) {
            put_c_string(&mut strings, text, "an argument")?;
        }
        let mut out = Vec::new();
        put_words(
            &mut out,
            &[0, fit(strings.len(), "the arguments")?, self.arguments.len() as u32],
        );
        out.extend(strings);
        Ok(out)
    }
}

/// Reads a record: its size, which counts all of it, `N` more words, and the data.
fn read_record<'a, const N: usize>(
    cursor: &mut Cursor<'a>,
    what: &str,
) -> Result<([u32; N], Cursor<'a>), Error> {
    let size = { *cursor }.u32(what)?;
    let mut record = cursor.nested(size, what)?;
    record.u32(what)?;
    Ok((record.words(what)?, record))
}

fn put_record(out: &mut Vec<u8>, fields: &[u32], data: &[&[u8]]) -> Result<(), Error> {
    let size = 4 + size_of_val(fields) + data.iter().map(|piece| piece.len()).sum::<usize>();
    put_words(out, &[fit(size.next_multiple_of(4), "the source info")?]);
    put_words(out, fields);
    data.iter().for_each(|piece| out.extend_from_slice(piece));
    pad(out);
    Ok(())
}

/// Reads text whose size counts a closing NUL.
fn read_text<'a>(cursor: &mut Cursor<'a>, size: u32, what: &str) -> Result<&'a [u8], Error> {
    let text = cursor.bytes(size, what)?;
    Ok(text.strip_suffix(&[0]).unwrap_or(text))
}

fn text_size(text: &[u8]) -> Result<u32, Error> {
    fit(text.len() + 1, "a source file")
}
