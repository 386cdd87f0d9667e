//! Reading an input and recognising it by its content.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::sync::OnceLock;

use dxil::base::Limits;
use dxil::bitcode::Reader;
use dxil::container::{Container, FourCc, Part, Pdb};
use dxil::ir::Module;

use crate::c_array;
use crate::failure::{Failure, Result};
use crate::output::{is_standard, path_name};

static SIZE_LIMIT: OnceLock<usize> = OnceLock::new();

pub(crate) fn set_size_limit(bytes: usize) {
    SIZE_LIMIT.get_or_init(|| bytes);
}

/// The limits that the command line chose.
pub(crate) fn limits() -> Limits {
    let mut limits = Limits::DEFAULT;
    if let Some(&bytes) = SIZE_LIMIT.get() {
        (limits.input_bytes, limits.decompressed_bytes) = (bytes, bytes);
    }
    limits
}

/// What an input holds. A C header counts as the container in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Container,
    Pdb,
    Bitcode,
    Listing,
}

impl Kind {
    /// Recognises the binary kinds by their first 32 bytes.
    pub(crate) fn of_binary(start: &[u8]) -> Option<Self> {
        let magics: [(&[u8], _); 4] = [
            (&Container::MAGIC, Self::Container),
            (&Pdb::MAGIC, Self::Pdb),
            (b"BC\xc0\xde", Self::Bitcode),
            (b"\xde\xc0\x17\x0b", Self::Bitcode),
        ];
        magics.into_iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, kind)| kind)
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Container => "a shader container",
            Self::Pdb => "a PDB file",
            Self::Bitcode => "bare bitcode",
            Self::Listing => "a listing",
        })
    }
}

#[derive(Debug)]
pub(crate) struct Input {
    /// The path, or `<stdin>`, escaped for a terminal.
    pub(crate) name: String,
    pub(crate) kind: Kind,
    /// The file; for a C header, its container; for a listing, UTF-8 with no byte order mark.
    pub(crate) bytes: Vec<u8>,
    pdb: Option<Pdb<'static>>,
}

impl Input {
    /// Reads a file, or standard input for `-`.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let name = name_of(path);
        if !crate::output::is_standard(path) && path.is_dir() {
            // Windows would say "access is denied".
            return Err(Failure::usage(format_args!("{name} is a folder, and a file is needed")));
        }
        let reject = |cause: &dyn Display| Failure::rejected(format_args!("{name}: {cause}"));
        let (kind, bytes) = recognise(read_bytes(path)?).map_err(|cause| reject(&cause))?;
        let pdb = (kind == Kind::Pdb).then(|| Pdb::parse(&bytes).map(Pdb::into_owned));
        let pdb = pdb.transpose().map_err(|error| reject(&error))?;
        Ok(Self { name, kind, bytes, pdb })
    }

    /// A failure that names this input, with exit code 1.
    pub(crate) fn reject(&self, cause: impl Display) -> Failure {
        Failure::rejected(format_args!("{}: {cause}", self.name))
    }

    /// The container, or the one inside a PDB.
    pub(crate) fn container(&self) -> Result<Container<'_>> {
        match (&self.pdb, self.kind) {
            (Some(pdb), _) => pdb.container().map_err(|error| self.reject(error)),
            (None, Kind::Container) => Container::parse(&self.bytes).map_err(|e| self.reject(e)),
            (None, kind) => Err(self.reject(format_args!(
                "this is {kind}, not a container; `dxil as` makes one of it"
            ))),
        }
    }

    /// The part with the module: DXIL, or else ILDB or STAT, which is all that a PDB has.
    pub(crate) fn module_part(&self) -> Result<Part<'_>> {
        let container = self.container()?;
        let substitute = || container.part(FourCc::ILDB).or_else(|| container.part(FourCc::STAT));
        container.require(FourCc::DXIL).or_else(|error| {
            substitute().filter(|_| !container.is_legacy()).ok_or_else(|| self.reject(error))
        })
    }

    /// Bare bitcode, or that of [`module_part`](Self::module_part).
    pub(crate) fn bitcode(&self) -> Result<&[u8]> {
        if self.kind == Kind::Bitcode {
            return Ok(&self.bytes);
        }
        Ok(self.module_part()?.program().map_err(|error| self.reject(error))?.bitcode())
    }

    /// Decodes [`bitcode`](Self::bitcode). Errors name the part, and count from the file's start.
    pub(crate) fn module(&self) -> Result<Module> {
        let (place, start) = match self.kind {
            Kind::Bitcode => (String::new(), 0),
            _ => {
                let part = self.module_part()?;
                let program = part.program().map_err(|error| self.reject(error))?;
                (format!("{} part, ", part.code()), program.bitcode_offset())
            }
        };
        let mut module = Module::new();
        match Reader::with_limits(limits()).read_into(self.bitcode()?, &mut module) {
            Ok(()) => Ok(module),
            Err(error) => Err(self.reject(format_args!("{place}{}", error.offset_by(start)))),
        }
    }

    /// Puts an edited container back into the PDB that it came from, if it came from one.
    pub(crate) fn wrap(&self, container: Vec<u8>) -> Result<Vec<u8>> {
        let Some(mut pdb) = self.pdb.clone() else { return Ok(container) };
        pdb.set_container(container);
        pdb.to_bytes().map_err(|error| self.reject(error))
    }
}

pub(crate) fn name_of(path: &Path) -> String {
    if is_standard(path) { "<stdin>".into() } else { path_name(path).to_string() }
}

/// Opens a file or standard input, and gives its size if that is known.
pub(crate) fn open(path: &Path) -> Result<(Box<dyn Read>, u64)> {
    if is_standard(path) {
        if io::stdin().is_terminal() {
            return Err(Failure::usage(
                "standard input is a terminal: name a file, or pipe one in",
            ));
        }
        return Ok((Box::new(io::stdin()), 0));
    }
    let file = File::open(path).map_err(|error| Failure::io("read", path, &error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    Ok((Box::new(file), size))
}

/// Reads a file or standard input, whatever it holds, up to the size limit.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let limit = limits().input_bytes as u64;
    let (source, size) = open(path)?;
    if size <= limit {
        let mut bytes = Vec::with_capacity(size as usize);
        let read = source.take(limit.saturating_add(1)).read_to_end(&mut bytes);
        if read.map_err(|error| Failure::io("read", path, &error))? as u64 <= limit {
            return Ok(bytes);
        }
    }
    Err(Failure::rejected(format_args!(
        "{}: larger than the limit of {} MiB; raise --max-input, or search it with `dxil scan`",
        name_of(path),
        limit >> 20
    )))
}

fn recognise(bytes: Vec<u8>) -> std::result::Result<(Kind, Vec<u8>), String> {
    if let Some(kind) = Kind::of_binary(&bytes) {
        return Ok((kind, bytes));
    }
    let text = match bytes.as_slice() {
        [] => return Err("the file is empty".into()),
        [3, 2, 0x23, 7, ..] | [7, 0x23, 2, 3, ..] => {
            return Err("this is SPIR-V, not DXIL; compile without `-spirv`".into());
        }
        [_, _, 0xfe | 0xff, 0xff, ..] if (1..=3).contains(&bytes[1]) => {
            return Err("this is a Direct3D 9 shader, not DXIL".into());
        }
        // Windows PowerShell writes redirected text as UTF-16.
        [0xff, 0xfe, rest @ ..] => {
            let units = rest.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit));
            String::from_utf16_lossy(&units.collect::<Vec<_>>()).into_bytes()
        }
        [0xef, 0xbb, 0xbf, rest @ ..] => rest.to_vec(),
        _ => bytes,
    };
    let start = &text[..text.len().min(256)];
    if start.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()) {
        let magic = start[..start.len().min(4)].escape_ascii();
        return Err(format!(
            "byte 0x0: not a shader: it starts with `{magic}`, not `DXBC`; \
             `dxil scan` finds shaders inside other files"
        ));
    }
    if is_listing(&text) {
        return Ok((Kind::Listing, text));
    }
    let mut arrays = c_array::Decoder::new(limits().input_bytes).feed(&text);
    match arrays.len() {
        0 if text.split(|&byte| byte == b'\n').any(is_listing) && !text.starts_with(b"#") => {
            Ok((Kind::Listing, text))
        }
        0 => Err("not a compiled shader, a listing or a C header that holds a shader".into()),
        1 => Ok((Kind::Container, arrays.remove(0).bytes)),
        many => Err(format!("this header holds {many} shaders; `dxil scan -o` takes them out")),
    }
}

/// Whether the first word is one that a listing starts with and C source does not.
fn is_listing(text: &[u8]) -> bool {
    let starts = [";", "%", "@", "!", "target ", "define ", "declare ", "attributes #"];
    starts.iter().any(|start| text.trim_ascii_start().starts_with(start.as_bytes()))
}
