//! Shader PDB files: a container inside a multi-stream file (MSF 7.00).

use alloc::borrow::Cow;
use alloc::vec;
use alloc::vec::Vec;

use crate::wire::{Cursor, fit, put_words};
use crate::{Container, Digest, Error, ErrorKind};

const INFO_STREAM: usize = 1;
const CONTAINER_STREAM: usize = 5;
/// The size that marks a stream as deleted.
const NO_STREAM: u32 = u32::MAX;
/// The header and two free-block maps come first.
const FIRST_FREE_BLOCK: usize = 3;

/// A shader's PDB file, which wraps a container of debug parts.
///
/// It is written in DXC's layout, so a PDB from DXC comes out byte for byte.
///
/// ```
/// use dxil_container::{FourCc, Pdb};
///
/// # let bytes = dxil_test_support::fixture("debug_modes.pdb.pdb");
/// let pdb = Pdb::parse(&bytes)?;
/// assert!(pdb.container()?.part(FourCc::ILDB).is_some());
/// # Ok::<(), dxil_container::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pdb<'a> {
    block_size: usize,
    /// Reaches at least to `CONTAINER_STREAM`.
    streams: Vec<Option<Cow<'a, [u8]>>>,
}

impl<'a> Pdb<'a> {
    /// The first bytes of every PDB file.
    pub const MAGIC: [u8; 32] = *b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0";

    /// A PDB for the shader whose HASH part holds `hash`.
    pub fn new(hash: Digest, container: impl Into<Cow<'a, [u8]>>) -> Self {
        let (version, age, table_capacity) = (20_000_404, 1, 1);
        let mut info = Vec::new();
        put_words(&mut info, &[version, 0, age]);
        info.extend(hash.to_bytes());
        put_words(&mut info, &[0, 0, table_capacity, 0, 0, 0, 0]);

        let mut streams = vec![Some(Cow::default()); CONTAINER_STREAM + 1];
        streams[INFO_STREAM] = Some(info.into());
        streams[CONTAINER_STREAM] = Some(container.into());
        Self { block_size: 512, streams }
    }

    /// Reads the file's streams. They are borrowed unless their blocks are scattered.
    pub fn parse(file: &'a [u8]) -> Result<Self, Error> {
        if !file.starts_with(&Self::MAGIC) {
            return Err(Error::at(ErrorKind::WrongMagic, 0, "not a PDB file"));
        }
        let mut header = Cursor::at(file, Self::MAGIC.len() as u32, "the PDB header")?;
        let [block_size, _, _, directory_size, _, list_block] = header.words("the PDB header")?;
        if !block_size.is_power_of_two() || !(512..=32768).contains(&block_size) {
            return Err(Error::malformed(32, format_args!("{block_size} is not a PDB block size")));
        }
        let mut blocks = Blocks { file, size: block_size, budget: file.len() };
        let what = "the list of the PDB directory's blocks";
        let mut list = Cursor::at(file, list_block.saturating_mul(block_size), what)?;
        let directory = blocks.gather(&mut list, directory_size)?;
        let streams = blocks.streams(&directory).map_err(|e| e.inside("the PDB directory"))?;
        if streams.get(CONTAINER_STREAM).is_none_or(|stream| stream.is_none()) {
            return Err(Error::new(ErrorKind::MissingPart, "this PDB file holds no shader"));
        }
        Ok(Self { block_size: block_size as usize, streams })
    }

    fn stream(&self, index: usize) -> &[u8] {
        self.streams[index].as_deref().unwrap_or_default()
    }

    /// The hash that ties this PDB to its shader's HASH part.
    pub fn hash(&self) -> Option<Digest> {
        self.stream(INFO_STREAM).get(12..)?.first_chunk().copied().map(Digest::new)
    }

    /// The container inside. Its offsets count from its own start.
    pub fn container(&self) -> Result<Container<'_>, Error> {
        Container::parse(self.stream(CONTAINER_STREAM))
            .map_err(|error| error.inside("the PDB's container"))
    }

    /// Replaces the container inside.
    pub fn set_container(&mut self, container: impl Into<Cow<'a, [u8]>>) {
        self.streams[CONTAINER_STREAM] = Some(container.into());
    }

    /// Copies whatever is still borrowed.
    pub fn into_owned(self) -> Pdb<'static> {
        let own = |stream: Option<Cow<'_, [u8]>>| stream.map(|data| data.into_owned().into());
        Pdb { block_size: self.block_size, streams: self.streams.into_iter().map(own).collect() }
    }

    /// Writes the file. This fails only if it would reach 4 GiB.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let blocks_for = |size: usize| size.div_ceil(self.block_size);
        let data_blocks: usize = self.streams.iter().flatten().map(|s| blocks_for(s.len())).sum();
        let directory_size = 4 * (1 + self.streams.len() + data_blocks);
        let directory_blocks = blocks_for(directory_size);
        let directory_start = FIRST_FREE_BLOCK + blocks_for(4 * directory_blocks);
        let data_start = directory_start + directory_blocks;
        let end = data_start + data_blocks;
        let size: u32 = fit(end.saturating_mul(self.block_size), "the PDB file")?;

        let mut out = Vec::with_capacity(size as usize);
        let end_block = |out: &mut Vec<u8>| out.resize(blocks_for(out.len()) * self.block_size, 0);
        let number = |out: &mut Vec<u8>, blocks: core::ops::Range<usize>| {
            blocks.for_each(|block| put_words(out, &[block as u32]));
            end_block(out);
        };
        // DXC leaves the list of directory blocks out of its count.
        let count = FIRST_FREE_BLOCK + directory_blocks + data_blocks;
        let header = [self.block_size, 1, count, directory_size, 0, FIRST_FREE_BLOCK];
        out.extend(Self::MAGIC);
        put_words(&mut out, &header.map(|field| field as u32));
        out.resize(FIRST_FREE_BLOCK * self.block_size, 0);
        number(&mut out, directory_start..data_start);
        put_words(&mut out, &[self.streams.len() as u32]);
        for stream in &self.streams {
            put_words(&mut out, &[stream.as_ref().map_or(NO_STREAM, |data| data.len() as u32)]);
        }
        number(&mut out, data_start..end);
        for stream in self.streams.iter().flatten() {
            out.extend_from_slice(stream);
            end_block(&mut out);
        }
        Ok(out)
    }
}

struct Blocks<'a> {
    file: &'a [u8],
    size: u32,
    /// Bytes that streams may still claim; block lists could otherwise name one block forever.
    budget: usize,
}

impl<'a> Blocks<'a> {
    fn streams(&mut self, directory: &[u8]) -> Result<Vec<Option<Cow<'a, [u8]>>>, Error> {
        let mut cursor = Cursor::new(directory);
        let count = cursor.u32("the number of streams")?;
        let sizes = cursor.records(count, 4, "the streams' sizes")?.as_chunks().0;
        let stream = |size: &[u8; 4]| match u32::from_le_bytes(*size) {
            NO_STREAM => Ok(None),
            size => self.gather(&mut cursor, size).map(Some),
        };
        sizes.iter().map(stream).collect()
    }

    /// Joins the `size` bytes whose block numbers come next in `list`.
    fn gather(&mut self, list: &mut Cursor<'_>, size: u32) -> Result<Cow<'a, [u8]>, Error> {
        let position = list.position();
        let past_end = || {
            let cause = format_args!("a stream of {size} bytes reaches past the end of the file");
            Error::at(ErrorKind::Truncated, position, cause)
        };
        self.budget = self.budget.checked_sub(size as usize).ok_or_else(past_end)?;
        let numbers = list.records(size.div_ceil(self.size), 4, "a stream's blocks")?.as_chunks().0;
        let numbers = numbers.iter().map(|number| u32::from_le_bytes(*number));
        let slice = |block: u32, length: usize| {
            let start = (block as usize).checked_mul(self.size as usize);
            start.and_then(|start| self.file.get(start..)?.get(..length)).ok_or_else(past_end)
        };

        let first = numbers.clone().next().unwrap_or(0);
        if numbers.clone().zip(0..).all(|(block, index)| block.checked_sub(first) == Some(index)) {
            return slice(first, size as usize).map(Cow::Borrowed);
        }
        let mut joined = Vec::with_capacity(size as usize);
        for block in numbers {
            let wanted = (size as usize - joined.len()).min(self.size as usize);
            joined.extend_from_slice(slice(block, wanted)?);
        }
        Ok(joined.into())
    }
}
