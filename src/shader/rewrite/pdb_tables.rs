use dxil_container::{Argument, FourCc, SourceFile};
use dxil_rdat::tables::{NONE, Row, SectionKind, Tables, TablesBuilder};

use super::PartError;

/// Records share strings, so what they decode to is capped at this multiple of their size.
const GREATEST_GROWTH: usize = 64;

/// What the tables of a PDBI part hold; see [`dxil_container::PdbInfo`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PdbTables {
    /// The main file, then those it includes.
    pub files: Vec<SourceFile>,
    /// The name and the PDB of each library that was linked in.
    pub libraries: Vec<SourceFile>,
    /// The compiler's arguments.
    pub arguments: Vec<Argument>,
    /// The payload of the shader's HASH part.
    pub hash: Vec<u8>,
    /// The PDB's own name.
    pub pdb_name: String,
    /// A number that the toolchain chose for itself.
    pub toolchain_id: u32,
    /// The toolchain's own data.
    pub toolchain_data: Vec<u8>,
    /// The whole compiled container, or nothing.
    pub container: Vec<u8>,
}

impl PdbTables {
    /// Reads decompressed tables.
    pub fn parse(data: &[u8]) -> Result<Self, PartError> {
        let tables = Tables::parse(data).map_err(fault)?;
        let mut reader = Reader { tables, budget: data.len().saturating_mul(GREATEST_GROWTH) };
        let info = reader.row(SectionKind::PDB_INFO, 44, 0)?;
        let mut read = Self {
            hash: reader.bytes(info, 3)?,
            pdb_name: reader.text(info.word(5))?,
            toolchain_id: info.word(6),
            toolchain_data: reader.bytes(info, 7)?,
            container: reader.bytes(info, 9)?,
            ..Self::default()
        };
        for index in reader.array(info.word(0))? {
            let row = reader.row(SectionKind::PDB_SOURCES, 8, index)?;
            read.files
                .push(SourceFile::new(reader.text(row.word(0))?, reader.string(row.word(1))?));
        }
        for index in reader.array(info.word(1))? {
            let row = reader.row(SectionKind::PDB_LIBRARIES, 12, index)?;
            read.libraries.push(SourceFile::new(reader.text(row.word(0))?, reader.bytes(row, 1)?));
        }
        for &[name, value] in reader.array(info.word(2))?.as_chunks().0 {
            read.arguments.push(Argument::new(reader.text(name)?, reader.text(value)?));
        }
        Ok(read)
    }

    /// Writes the tables, uncompressed. This fails if a name or a source file contains a NUL.
    pub fn to_bytes(&self) -> Result<Vec<u8>, PartError> {
        self.build().map_err(fault)
    }

    fn build(&self) -> Result<Vec<u8>, dxil_rdat::Error> {
        let mut tables = TablesBuilder::new();
        let (mut files, mut libraries, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
        for file in &self.files {
            let row = [tables.string(file.name.as_bytes())?, tables.string(&file.content)?];
            files.push(tables.push_row(SectionKind::PDB_SOURCES, &row)?);
        }
        for library in &self.libraries {
            let name = tables.string(library.name.as_bytes())?;
            let [offset, size] = tables.bytes(&library.content)?;
            libraries.push(tables.push_row(SectionKind::PDB_LIBRARIES, &[name, offset, size])?);
        }
        for text in self.arguments.iter().flat_map(|argument| [&argument.name, &argument.value]) {
            arguments.push(tables.string(text.as_bytes())?);
        }
        let mut info = Vec::new();
        for array in [files, libraries, arguments] {
            info.push(tables.array(&array)?);
        }
        info.extend(tables.bytes(&self.hash)?);
        info.extend([tables.string(self.pdb_name.as_bytes())?, self.toolchain_id]);
        info.extend(tables.bytes(&self.toolchain_data)?);
        info.extend(tables.bytes(&self.container)?);
        tables.push_row(SectionKind::PDB_INFO, &info)?;
        tables.to_bytes()
    }
}

fn fault(cause: impl std::fmt::Display) -> PartError {
    PartError::within(FourCc::PDBI, format_args!("in its tables: {cause}"))
}

struct Reader<'a> {
    tables: Tables<'a>,
    budget: usize,
}

impl<'a> Reader<'a> {
    fn row(&self, table: SectionKind, size: usize, index: u32) -> Result<Row<'a>, PartError> {
        let row = self.tables.table(table, size).map_err(fault)?.row(index);
        row.ok_or_else(|| fault(format_args!("{table} has no record {index}")))
    }

    fn array(&self, offset: u32) -> Result<Vec<u32>, PartError> {
        let array = self.tables.array(offset).map(Iterator::collect);
        array.ok_or_else(|| fault(format_args!("the array at {offset} is out of range")))
    }

    fn string(&mut self, offset: u32) -> Result<Vec<u8>, PartError> {
        self.copy(if offset == NONE { Some(&[]) } else { self.tables.string(offset) }, offset)
    }

    fn text(&mut self, offset: u32) -> Result<String, PartError> {
        Ok(String::from_utf8_lossy(&self.string(offset)?).into_owned())
    }

    /// The bytes whose offset and size are at `word` of `row`.
    fn bytes(&mut self, row: Row<'_>, word: usize) -> Result<Vec<u8>, PartError> {
        let (offset, size) = (row.word(word), row.word(word + 1));
        self.copy(if size == 0 { Some(&[]) } else { self.tables.bytes(offset, size) }, offset)
    }

    fn copy(&mut self, data: Option<&[u8]>, offset: u32) -> Result<Vec<u8>, PartError> {
        let data =
            data.ok_or_else(|| fault(format_args!("the data at {offset} is out of range")))?;
        let left = self.budget.checked_sub(data.len());
        self.budget = left.ok_or_else(|| fault("the contents are out of all proportion"))?;
        Ok(data.into())
    }
}
