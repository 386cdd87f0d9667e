//! [`Item`]s through `dxil-bitstream`.

use dxil_bitstream::{Entry, Error, Reader, Record, Writer};

use crate::{Item, MAGIC};

/// Decodes a whole stream.
pub fn decode(bytes: &[u8]) -> Result<Vec<Item>, Error> {
    let (mut reader, mut record, mut items) = (Reader::new(bytes), Record::new(), Vec::new());
    while let Some(entry) = reader.read(&mut record)? {
        items.push(match entry {
            Entry::Block(id) => Item::Block { id, width: reader.abbrev_width() },
            Entry::End => Item::End,
            Entry::Abbrev(_) => Item::Abbrev(reader.defined_abbrev().to_vec()),
            Entry::Record => Item::Record {
                abbrev: record.abbrev(),
                code: record.code(),
                operands: record.operands().to_vec(),
                blob: reader.blob().map(<[u8]>::to_vec),
            },
        });
    }
    Ok(items)
}

/// Encodes a whole stream.
pub fn encode(items: &[Item]) -> Result<Vec<u8>, Error> {
    let mut writer = Writer::new(MAGIC);
    for item in items {
        match item {
            Item::Block { id, width } => writer.enter_block(*id, *width),
            Item::End => writer.end_block(),
            Item::Abbrev(ops) => _ = writer.define_abbrev(ops),
            Item::Record { abbrev: None, code, operands, .. } => writer.record(*code, operands),
            Item::Record { abbrev: Some(id), code, operands, blob } => {
                writer.abbreviated(*id, *code, operands, blob.as_deref().unwrap_or_default())
            }
        }
    }
    writer.finish()
}
