//! The RDAT part as `dxa` shows it: every table, with references followed.

use dxil_rdat::tables::{Row, SectionKind, Table, Tables};
use hashbrown::HashSet;

use super::rdat_schema::{Field, Format, TABLES, TableSchema};
use super::{Out, Printed, enumerator, hex, hex_escaped, nth, unknown};
use crate::Error;

pub(super) fn print(out: &mut Out, payload: &[u8]) -> Printed {
    let tables = Tables::parse(payload)?;
    let mut printer = Printer { tables, shown: HashSet::new() };
    out.section(format_args!("DxilRuntimeData (size = {} bytes):", payload.len()), |out| {
        let size = |kind| tables.section(kind).map_or(0, |section| section.data.len());
        line!(out, "StringBuffer (size = {} bytes)", size(SectionKind::STRINGS))?;
        line!(out, "IndexTable (size = {} bytes)", size(SectionKind::ARRAYS))?;
        line!(out, "RawBytes (size = {} bytes)", size(SectionKind::BYTES))?;
        TABLES.iter().try_for_each(|schema| printer.table(out, schema))
    })
}

struct Printer<'a> {
    tables: Tables<'a>,
    /// Within one row of a table, a record is spelled out only the first time.
    shown: HashSet<(SectionKind, u32)>,
}

/// The little-endian number in these bytes of a record; 0 past its end.
fn number(row: Row<'_>, offset: usize, size: usize) -> u32 {
    let bytes = row.bytes.get(offset..offset + size).unwrap_or_default();
    bytes.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte))
}

fn flags(bits: u32, zero: &str, names: &'static str) -> String {
    let set = (0..32).filter(|bit| bits >> bit & 1 != 0);
    let names = set.map(|bit| nth(names, bit).map_or_else(|| unknown(1 << bit), String::from));
    if bits == 0 { zero.into() } else { format!("({})", names.collect::<Vec<_>>().join(" | ")) }
}

impl<'a> Printer<'a> {
    /// The rows of a table, and the name of their type.
    fn rows(&self, schema: &TableSchema) -> Result<(Table<'a>, String), Error> {
        let table = self.tables.table(schema.kind, 4)?;
        let is_long = schema.kind == SectionKind::FUNCTIONS && table.stride() >= 52;
        Ok((table, format!("{}{}", schema.record, if is_long { "2" } else { "" })))
    }

    fn table(&mut self, out: &mut Out, schema: &TableSchema) -> Printed {
        let (table, record) = self.rows(schema)?;
        let (stride, name, count) = (table.stride(), schema.name, table.rows().len());
        if count == 0 {
            return Ok(());
        }
        out.block(
            format_args!("RecordTable (stride = {stride} bytes) {name}[{count}] = {{"),
            |out| {
                table.rows().enumerate().try_for_each(|(index, row)| {
                    self.shown = HashSet::new();
                    out.block(format_args!("<{index}:{record}> = {{"), |out| {
                        self.fields(out, row, 0, schema.fields)
                    })
                })
            },
        )
    }

    fn fields(
        &mut self,
        out: &mut Out,
        row: Row<'_>,
        mut offset: usize,
        fields: &[Field],
    ) -> Printed {
        for &(name, format) in fields {
            if offset >= row.bytes.len() {
                break;
            }
            self.field(out, row, offset, name, format)?;
            offset += format.size();
        }
        Ok(())
    }

    fn field(
        &mut self,
        out: &mut Out,
        row: Row<'_>,
        offset: usize,
        name: &str,
        format: Format,
    ) -> Printed {
        let value = number(row, offset, format.size().min(4));
        let items = || self.tables.array(value).into_iter().flatten().collect::<Vec<_>>();
        match format {
            Format::Number(_) => out.field(name, value),
            Format::Hex => out.field(name, hex(value.into())),
            Format::Enum(_, names) => out.field(name, enumerator("", names, value)),
            Format::Flags(_, zero, names) => out.field(name, flags(value, zero, names)),
            Format::Text => out.field(name, self.quoted(value)),
            Format::Bytes => line!(out, "{name}: <{value}:bytes[{}]>", number(row, offset + 4, 4)),
            Format::Numbers => {
                let items: Vec<_> = items().iter().map(u32::to_string).collect();
                line!(out, "{name}: <{value}:array[{}]> = {{ {} }}", items.len(), items.join(", "))
            }
            Format::Texts => match items() {
                items if items.is_empty() => line!(out, "{name}: <string[0]> = {{}}"),
                items => out.block(
                    format_args!("{name}: <{value}:string[{}]> = {{", items.len()),
                    |out| {
                        let mut items = items.iter().enumerate();
                        items
                            .try_for_each(|(at, &text)| line!(out, "[{at}]: {}", self.quoted(text)))
                    },
                ),
            },
            Format::Record(schema) => self.reference(out, name, schema, value),
            Format::Records(schema) => {
                let (items, record) = (items(), schema.record);
                let ty = format!("RecordArrayRef<{record}>[{}]", items.len());
                if items.is_empty() {
                    return line!(out, "{name}: <{ty}> = {{}}");
                }
                out.block(format_args!("{name}: <{value}:{ty}>  = {{"), |out| {
                    let mut items = items.iter().enumerate();
                    items.try_for_each(|(at, &row)| {
                        self.reference(out, &format!("[{at}]"), schema, row)
                    })
                })
            }
            Format::Inline(record, fields) => out
                .section(format_args!("{name}: <{record}>"), |out| {
                    self.fields(out, row, offset, fields)
                }),
            Format::Union(selector, cases) => {
                match cases.iter().find(|case| case.0 == row.word(selector)) {
                    Some(&(_, name, format)) => self.field(out, row, offset, name, format),
                    None => Ok(()),
                }
            }
        }
    }

    fn reference(
        &mut self,
        out: &mut Out,
        name: &str,
        schema: &TableSchema,
        index: u32,
    ) -> Printed {
        let (table, record) = self.rows(schema)?;
        match table.row(index) {
            None => line!(out, "{name}: <{index}:{record}> = <nullptr>"),
            Some(row) if self.shown.insert((schema.kind, index)) => out
                .block(format_args!("{name}: <{index}:{record}> = {{"), |out| {
                    self.fields(out, row, 0, schema.fields)
                }),
            Some(_) => line!(out, "{name}: <{index}:{record}>"),
        }
    }

    fn quoted(&self, offset: u32) -> String {
        let quote = |text| format!("\"{}\"", hex_escaped(text));
        self.tables.string(offset).map_or_else(|| "<null string pointer>".into(), quote)
    }
}
