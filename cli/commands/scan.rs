//! `dxil scan`.

use std::io::Read;
use std::path::{Path, PathBuf};

use dxil::container::{Container, DigestState};
use serde::Serialize;

use crate::c_array::Decoder;
use crate::failure::{Failure, Result};
use crate::{file, input, output, parts};

/// How much is read at a time.
const CHUNK: usize = 1 << 20;
/// The container's header and the offset of its first part.
const PROLOGUE: usize = 36;

/// Find shaders inside an archive, a cache, an executable or a C header
///
/// The file is streamed, so it can be of any size. Compressed data is not unpacked. Each shader
/// gets a line with its offset, size, profile and digest state. Exits 1 if there is none.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  dxil scan game.pak
  dxil scan pipeline.cache -o shaders")]
pub(crate) struct Args {
    /// The file to search, or `-` for standard input
    file: PathBuf,
    /// Write each shader into this folder, named after the file and its offset
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Print a line of JSON for each shader
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Found {
    offset: u64,
    size: usize,
    profile: String,
    digest: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
}

pub(crate) fn run(args: Args) -> Result {
    if args.output.as_deref().is_some_and(output::is_standard) {
        return Err(Failure::usage("-o needs a folder here"));
    }
    let size_limit = input::limits().input_bytes;
    let mut scanner = Scanner {
        args: &args,
        source: input::open(&args.file)?.0,
        size_limit,
        window: Vec::new(),
        window_offset: 0,
        position: 0,
        damaged_until: 0,
        arrays: Decoder::new(size_limit),
        count: 0,
    };
    scanner.scan()?;
    let name = input::name_of(&args.file);
    match scanner.count {
        0 => return Err(Failure::rejected(format_args!("{name}: no shaders found"))),
        _ if output::is_closed() => {}
        count => output::note(format_args!("{name}: {} found", output::count(count, "shader"))),
    }
    Ok(())
}

struct Scanner<'a> {
    args: &'a Args,
    source: Box<dyn Read>,
    size_limit: usize,
    /// The piece of the file that is in memory, and where in the file it starts.
    window: Vec<u8>,
    window_offset: u64,
    /// How much of the window has been searched.
    position: usize,
    /// Where the last container with a wrong digest ends.
    damaged_until: u64,
    arrays: Decoder,
    count: usize,
}

impl Scanner<'_> {
    fn scan(&mut self) -> Result {
        let finder = memchr::memmem::Finder::new(&Container::MAGIC);
        while self.fill(PROLOGUE)? && (self.args.output.is_some() || !output::is_closed()) {
            match finder.find(self.unsearched()) {
                Some(distance) => {
                    self.position += distance;
                    let skip = self.candidate()?;
                    self.position += skip.unwrap_or(Container::MAGIC.len());
                }
                // The window may end in the first bytes of a magic number.
                None => self.position = self.window.len() - (Container::MAGIC.len() - 1),
            }
        }
        Ok(())
    }

    fn unsearched(&self) -> &[u8] {
        &self.window[self.position..]
    }

    /// Reads until `wanted` bytes are unsearched, and says whether the file had that many.
    fn fill(&mut self, wanted: usize) -> Result<bool> {
        while self.unsearched().len() < wanted {
            // Waiting for half keeps the cost of moving bytes linear.
            if self.position > self.window.len() / 2 {
                self.window.drain(..self.position);
                self.window_offset += std::mem::take(&mut self.position) as u64;
            }
            let old = self.window.len();
            let read = self.source.by_ref().take(CHUNK as u64).read_to_end(&mut self.window);
            if read.map_err(|error| Failure::io("read", &self.args.file, &error))? == 0 {
                return Ok(false);
            }
            for array in self.arrays.feed(&self.window[old..]) {
                if let Ok(container) = Container::parse(&array.bytes) {
                    report(self.args, array.offset, &container, container.digest_state())?;
                    self.count += 1;
                }
            }
        }
        Ok(true)
    }

    /// Reports the container at the position, if there is one, and says how much to skip.
    fn candidate(&mut self) -> Result<Option<usize>> {
        self.fill(PROLOGUE)?;
        let offset = self.window_offset + self.position as u64;
        let Some(size) = declared_size(self.unsearched()) else { return Ok(None) };
        if size > self.size_limit {
            output::warn(format_args!("skipped {size} bytes at {offset:#x}: see --max-input"));
            return Ok(None);
        }
        self.fill(size)?;
        let Ok(container) = Container::parse(&self.window[self.position..]) else {
            return Ok(None);
        };
        let state = container.digest_state();
        report(self.args, offset, &container, state)?;
        self.count += 1;
        // A container that was cut short may overlap the next, so its bytes are searched, once.
        if matches!(state, DigestState::Mismatch(_)) && offset >= self.damaged_until {
            self.damaged_until = offset + size as u64;
            return Ok(None);
        }
        Ok(Some(size))
    }
}

/// The size in a header that is plausible enough to read that much for.
fn declared_size(bytes: &[u8]) -> Option<usize> {
    let words: &[[u8; 4]; 4] = bytes.get(20..PROLOGUE)?.as_chunks().0.try_into().ok()?;
    let [version, size, part_count, first_part] = words.map(|w| u64::from(u32::from_le_bytes(w)));
    let gap = first_part.checked_sub(32 + 4 * part_count)?;
    (version == 1 && part_count > 0 && gap < 256 && first_part < size).then_some(size as usize)
}

fn report(args: &Args, offset: u64, container: &Container<'_>, state: DigestState) -> Result {
    let save = |folder| save(folder, &args.file, offset, container);
    let path = args.output.as_deref().map(save).transpose()?;
    let (size, profile) = (container.bytes().len(), parts::describe(container));
    if args.json {
        let path = path.map(|path| path.to_string_lossy().into_owned());
        return output::print_json_line(&Found {
            offset,
            size,
            profile,
            digest: state.name(),
            path,
        });
    }
    output::print(|out| {
        write!(out, "{offset:#010x} {size:>9}  {profile:<14}  ")?;
        match path {
            Some(path) => writeln!(out, "{state:<8}  {}", output::path_name(&path)),
            None => writeln!(out, "{state}"),
        }
    })
}

fn save(folder: &Path, source: &Path, offset: u64, container: &Container<'_>) -> Result<PathBuf> {
    let stem = source.file_stem().filter(|_| !output::is_standard(source));
    let mut name = stem.unwrap_or("stdin".as_ref()).to_owned();
    name.push(format!(".{offset:08x}.{}", if container.is_legacy() { "dxbc" } else { "dxil" }));
    let path = folder.join(name);
    file::create_folder(folder)?;
    file::replace(&path, container.bytes()).map(|()| path)
}
