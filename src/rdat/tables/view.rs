use super::{NONE, SectionKind, VERSION, words};
use crate::Error;

/// The sections of a payload, borrowed.
#[derive(Clone, Copy, Debug)]
pub struct Tables<'a> {
    payload: &'a [u8],
    directory: &'a [u8],
    /// Where each known kind's section starts, or 0.
    known: [u32; SectionKind::KNOWN.len()],
}

/// One section.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Section<'a> {
    /// What it holds.
    pub kind: SectionKind,
    /// Where its data starts in the payload.
    pub offset: usize,
    /// Its data, padding included.
    pub data: &'a [u8],
}

impl<'a> Tables<'a> {
    /// Checks the directory of a payload. It allocates nothing.
    pub fn parse(payload: &'a [u8]) -> Result<Self, Error> {
        let (version, count) = pair(payload, 0, "the header")?;
        if version < VERSION {
            return Err(Error::Version(version));
        }
        let directory = slice(payload, 8, u64::from(count) * 4, "the section directory")?;
        let mut known = [0; SectionKind::KNOWN.len()];
        let mut unclaimed = payload.len();
        for start in words(directory) {
            let Section { kind, offset, data } = section(payload, start)?;
            unclaimed = unclaimed.checked_sub(data.len()).ok_or(Error::Oversized { offset })?;
            if let Some(slot) = kind.slot() {
                known[slot] = start;
            }
        }
        Ok(Self { payload, directory, known })
    }

    pub(crate) fn payload(&self) -> &'a [u8] {
        self.payload
    }

    /// Every section, in the directory's order.
    pub fn sections(&self) -> impl Iterator<Item = Section<'a>> + use<'a> {
        let payload = self.payload;
        words(self.directory).filter_map(move |start| section(payload, start).ok())
    }

    /// The section of a kind. If there are several, the last counts.
    pub fn section(&self, kind: SectionKind) -> Option<Section<'a>> {
        match kind.slot().map(|slot| self.known[slot]) {
            Some(0) => None,
            Some(start) => section(self.payload, start).ok(),
            None => self.sections().filter(|section| section.kind == kind).last(),
        }
    }

    fn pool(&self, kind: SectionKind) -> &'a [u8] {
        self.section(kind).map_or(&[], |section| section.data)
    }

    /// The string at a byte offset, or `None` if it runs outside its section.
    pub fn string(&self, offset: u32) -> Option<&'a [u8]> {
        let rest = self.pool(SectionKind::STRINGS).get(offset as usize..)?;
        Some(core::ffi::CStr::from_bytes_until_nul(rest).ok()?.to_bytes())
    }

    /// The array at a word offset, or `None` if it runs outside its section. [`NONE`] is empty.
    pub fn array(
        &self,
        offset: u32,
    ) -> Option<impl ExactSizeIterator<Item = u32> + Clone + use<'a>> {
        if offset == NONE {
            return Some(words(&[]));
        }
        let rest = self.pool(SectionKind::ARRAYS).get((offset as usize).checked_mul(4)?..)?;
        let (length, rest) = rest.split_first_chunk()?;
        rest.get(..(u32::from_le_bytes(*length) as usize).checked_mul(4)?).map(words)
    }

    /// A run of raw bytes, or `None` if it runs outside its section.
    pub fn bytes(&self, offset: u32, size: u32) -> Option<&'a [u8]> {
        let offset = if size == 0 { 0 } else { offset as usize };
        self.pool(SectionKind::BYTES).get(offset..)?.get(..size as usize)
    }

    /// The table of a kind, whose records must have at least `least` bytes. A missing table is empty.
    pub fn table(&self, kind: SectionKind, least: usize) -> Result<Table<'a>, Error> {
        let Some(Section { offset, data, .. }) = self.section(kind) else {
            return Ok(Table { offset: 0, stride: 0, records: &[] });
        };
        let within = &self.payload[..offset + data.len()];
        let (count, stride) = pair(within, offset, "a table's header")?;
        let (size, least) = (stride as usize, least.max(1));
        if count > 0 && size < least {
            return Err(Error::RecordTooSmall { offset: offset + 4, table: kind, size, least });
        }
        let records = slice(within, offset + 8, u64::from(count) * u64::from(stride), "a table")?;
        Ok(Table { offset: offset + 8, stride: size, records })
    }
}

/// The records of one section.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    offset: usize,
    stride: usize,
    records: &'a [u8],
}

impl<'a> Table<'a> {
    /// The size of a record.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// Every record.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'a>> + use<'a> {
        let Self { offset, stride, records } = *self;
        let rows = records.chunks_exact(stride.max(1)).enumerate();
        rows.map(move |(index, bytes)| Row { offset: offset + index * stride, bytes })
    }

    /// The record at an index.
    pub fn row(&self, index: u32) -> Option<Row<'a>> {
        let bytes = self.records.chunks_exact(self.stride.max(1)).nth(index as usize)?;
        Some(Row { offset: self.offset + index as usize * self.stride, bytes })
    }
}

/// One record of a table.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Row<'a> {
    /// Where it starts in the payload.
    pub offset: usize,
    /// Its bytes.
    pub bytes: &'a [u8],
}

impl Row<'_> {
    /// The word at an index, or 0 if the record is too short to have it.
    pub fn word(&self, index: usize) -> u32 {
        self.bytes.as_chunks().0.get(index).copied().map_or(0, u32::from_le_bytes)
    }
}

fn section(payload: &[u8], start: u32) -> Result<Section<'_>, Error> {
    let (kind, size) = pair(payload, start as usize, "a section's header")?;
    let offset = start as usize + 8;
    let data = slice(payload, offset, size.into(), "a section")?;
    Ok(Section { kind: SectionKind::from_raw(kind), offset, data })
}

fn pair(bytes: &[u8], offset: usize, what: &'static str) -> Result<(u32, u32), Error> {
    let row = Row { offset, bytes: slice(bytes, offset, 8, what)? };
    Ok((row.word(0), row.word(1)))
}

fn slice<'a>(
    bytes: &'a [u8],
    offset: usize,
    needed: u64,
    what: &'static str,
) -> Result<&'a [u8], Error> {
    let rest = bytes.get(offset..).unwrap_or_default();
    let found = usize::try_from(needed).ok().and_then(|size| rest.get(..size));
    found.ok_or(Error::Truncated { offset, what, needed, left: rest.len() })
}
