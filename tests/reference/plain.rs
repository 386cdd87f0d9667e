//! [`Item`]s through `bitstream-io`, a field at a time.

use std::collections::HashMap;
use std::io::Cursor;

use bitstream_io::{BitRead, BitReader, BitWrite, BitWriter, LittleEndian};
use dxil_bitstream::AbbrevOp;

use crate::{Item, MAGIC};

const CHAR6: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// An open block: its id, the width of abbreviation ids, its abbreviations and a byte or bit offset.
struct Scope(Option<u32>, u32, Vec<Vec<AbbrevOp>>, u64);

struct Scopes {
    open: Vec<Scope>,
    shared: HashMap<u32, Vec<Vec<AbbrevOp>>>,
    selected: Option<u32>,
}

impl Scopes {
    fn new(mark: u64) -> Self {
        Self {
            open: vec![Scope(None, 2, Vec::new(), mark)],
            shared: HashMap::new(),
            selected: None,
        }
    }

    fn current(&mut self) -> &mut Scope {
        self.open.last_mut().expect("the top level stays open")
    }

    /// Takes note of an item other than a block's end.
    fn apply(&mut self, item: &Item, mark: u64) -> Option<()> {
        let in_blockinfo = self.current().0 == Some(0);
        match item {
            &Item::Block { id, width } => {
                self.open.push(Scope(
                    Some(id),
                    width,
                    self.shared.get(&id).cloned().unwrap_or_default(),
                    mark,
                ));
                self.selected = None;
            }
            Item::Abbrev(ops) if in_blockinfo => {
                self.shared.entry(self.selected?).or_default().push(ops.clone())
            }
            Item::Abbrev(ops) => self.current().2.push(ops.clone()),
            Item::Record { code: 1, operands, .. } if in_blockinfo => {
                self.selected = Some((*operands.first()?).try_into().ok()?)
            }
            _ => {}
        }
        Some(())
    }
}

/// A bit writer with the fields of LLVM's format.
pub struct Encoder(BitWriter<Vec<u8>, LittleEndian>);

impl std::fmt::Debug for Encoder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Encoder")
    }
}

impl Encoder {
    /// Appends to `bytes`.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self(BitWriter::new(bytes))
    }

    /// The bytes, the last one filled up with zeros.
    pub fn into_bytes(mut self) -> Vec<u8> {
        self.0.byte_align().unwrap();
        self.0.into_writer()
    }

    /// Writes a fixed-width field.
    #[inline]
    pub fn fixed(&mut self, value: u64, width: u32) {
        self.0.write_var(width, value).unwrap();
    }

    /// Writes a variable-width field.
    #[inline]
    pub fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    /// Writes an unabbreviated record, with the widths that are known at compile time stated so.
    #[inline]
    pub fn record(&mut self, id_width: u32, code: u32, operands: &[u64]) {
        self.fixed(3, id_width);
        let mut vbr6 = |mut value: u64| {
            while value >= 32 {
                self.0.write::<6, u8>(value as u8 & 31 | 32).unwrap();
                value >>= 5;
            }
            self.0.write::<6, u8>(value as u8).unwrap();
        };
        vbr6(code.into());
        vbr6(operands.len() as u64);
        operands.iter().for_each(|&operand| vbr6(operand));
    }

    fn align32(&mut self) -> &mut Vec<u8> {
        let bytes = self.0.aligned_writer().unwrap();
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        bytes
    }

    fn scalar(&mut self, op: AbbrevOp, value: u64) {
        match op {
            AbbrevOp::Fixed(width @ 1..) => self.fixed(value, width.into()),
            AbbrevOp::Vbr(width @ 1..) => self.vbr(value, width.into()),
            AbbrevOp::Char6 => {
                self.fixed(CHAR6.iter().position(|&c| u64::from(c) == value).unwrap() as u64, 6)
            }
            _ => {}
        }
    }

    fn abbrev_op(&mut self, op: AbbrevOp) {
        self.fixed(matches!(op, AbbrevOp::Literal(_)).into(), 1);
        let (encoding, width) = match op {
            AbbrevOp::Literal(value) => return self.vbr(value, 8),
            AbbrevOp::Fixed(width) => (1, Some(width)),
            AbbrevOp::Vbr(width) => (2, Some(width)),
            AbbrevOp::Array => (3, None),
            AbbrevOp::Char6 => (4, None),
            AbbrevOp::Blob => (5, None),
        };
        self.fixed(encoding, 3);
        width.into_iter().for_each(|width| self.vbr(width.into(), 5));
    }

    fn abbreviated(&mut self, ops: &[AbbrevOp], values: &[u64], blob: &[u8]) {
        for (position, &op) in ops.iter().enumerate() {
            match op {
                AbbrevOp::Array => {
                    self.vbr((values.len() - position) as u64, 6);
                    return values[position..]
                        .iter()
                        .for_each(|&value| self.scalar(ops[position + 1], value));
                }
                AbbrevOp::Blob => {
                    self.vbr(blob.len() as u64, 6);
                    self.align32().extend(blob);
                    self.align32();
                }
                _ => self.scalar(op, values[position]),
            }
        }
    }
}

/// Encodes a well-formed stream.
pub fn encode(items: &[Item]) -> Vec<u8> {
    let (mut out, mut scopes) = (Encoder::new(MAGIC.to_vec()), Scopes::new(0));
    for item in items {
        let (id_width, mut mark) = (scopes.current().1, 0);
        match item {
            &Item::Block { id, width } => {
                out.fixed(1, id_width);
                out.vbr(id.into(), 8);
                out.vbr(width.into(), 4);
                out.align32().extend([0; 4]);
                mark = out.align32().len() as u64;
            }
            Item::End => {
                out.fixed(0, id_width);
                let (bytes, start) = (out.align32(), scopes.open.pop().unwrap().3 as usize);
                let words = (bytes.len() - start) as u32 / 4;
                bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
            }
            Item::Abbrev(ops) => {
                out.fixed(2, id_width);
                out.vbr(ops.len() as u64, 5);
                ops.iter().for_each(|&op| out.abbrev_op(op));
            }
            Item::Record { abbrev: None, code, operands, .. } => {
                out.record(id_width, *code, operands)
            }
            Item::Record { abbrev: Some(id), code, operands, blob } => {
                out.fixed((*id).into(), id_width);
                let values = [&[u64::from(*code)], &operands[..]].concat();
                out.abbreviated(
                    &scopes.current().2[*id as usize - 4],
                    &values,
                    blob.as_deref().unwrap_or_default(),
                );
            }
        }
        scopes.apply(item, mark).unwrap();
    }
    out.into_bytes()
}

struct Decoder<'a>(BitReader<Cursor<&'a [u8]>, LittleEndian>);

impl Decoder<'_> {
    fn position(&mut self) -> u64 {
        self.0.position_in_bits().unwrap()
    }

    fn fixed(&mut self, width: u32) -> Option<u64> {
        if width == 0 { Some(0) } else { self.0.read_var(width).ok() }
    }

    fn vbr(&mut self, width: u32) -> Option<u64> {
        let (mut value, mut shift) = (0u128, 0);
        loop {
            let (chunk, more) = (self.fixed(width)?, 1 << (width - 1));
            value |= u128::from(chunk & (more - 1)) << shift;
            shift = (shift + width - 1).min(64);
            if chunk & more == 0 {
                return value.try_into().ok();
            }
        }
    }

    fn align32(&mut self) -> Option<()> {
        let padding = self.position().wrapping_neg() % 32;
        self.fixed(padding as u32).map(drop)
    }

    fn scalar(&mut self, op: AbbrevOp) -> Option<u64> {
        match op {
            AbbrevOp::Literal(value) => Some(value),
            AbbrevOp::Fixed(width) | AbbrevOp::Vbr(width @ 0) => self.fixed(width.into()),
            AbbrevOp::Vbr(width) => self.vbr(width.into()),
            AbbrevOp::Char6 => Some(CHAR6[self.fixed(6)? as usize].into()),
            AbbrevOp::Array | AbbrevOp::Blob => None,
        }
    }

    fn abbrev(&mut self) -> Option<Vec<AbbrevOp>> {
        let (count, mut ops) = (self.vbr(5)?, Vec::new());
        for position in 0..count {
            let after_array = ops.last() == Some(&AbbrevOp::Array);
            ops.push(match if self.fixed(1)? == 1 { None } else { Some(self.fixed(3)?) } {
                None => AbbrevOp::Literal(self.vbr(8)?),
                Some(1) => AbbrevOp::Fixed(self.vbr(5).filter(|&width| width <= 64)? as u8),
                Some(2) => {
                    AbbrevOp::Vbr(self.vbr(5).filter(|&width| width <= 32 && width != 1)? as u8)
                }
                Some(3) if position > 0 && position + 2 == count => AbbrevOp::Array,
                Some(4) => AbbrevOp::Char6,
                Some(5) if position > 0 && position + 1 == count && !after_array => AbbrevOp::Blob,
                _ => return None,
            });
        }
        (count > 0).then_some(ops)
    }

    fn record(&mut self, abbrev: Option<u32>, ops: &[AbbrevOp]) -> Option<Item> {
        let (mut values, mut blob) = (Vec::new(), None);
        for (position, &op) in ops.iter().enumerate() {
            match op {
                AbbrevOp::Array => {
                    for _ in 0..self.vbr(6)? {
                        values.push(self.scalar(ops[position + 1])?);
                    }
                    break;
                }
                AbbrevOp::Blob => {
                    let len = self.vbr(6)?;
                    self.align32()?;
                    blob =
                        Some((0..len).map(|_| Some(self.fixed(8)? as u8)).collect::<Option<_>>()?);
                    self.align32()?;
                }
                _ => values.push(self.scalar(op)?),
            }
        }
        Some(Item::Record {
            abbrev,
            code: values.remove(0).try_into().ok()?,
            operands: values,
            blob,
        })
    }
}

/// Decodes a whole stream; `None` if it is malformed.
pub fn decode(bytes: &[u8]) -> Option<Vec<Item>> {
    let (mut input, end) = (Decoder(BitReader::new(Cursor::new(bytes))), bytes.len() as u64 * 8);
    let (mut scopes, mut items) = (Scopes::new(end), Vec::new());
    input.fixed(32)?;
    while scopes.open.len() > 1 || input.position() < end {
        let (limit, mut mark) = (scopes.current().3, 0);
        let item = match input.fixed(scopes.current().1)? as u32 {
            0 => {
                input.align32()?;
                scopes
                    .open
                    .pop()
                    .filter(|block| block.0.is_some() && input.position() == limit)
                    .map(|_| Item::End)?
            }
            1 => {
                let (id, width) = (
                    input.vbr(8)?.try_into().ok()?,
                    input.vbr(4).filter(|width| (2..=32).contains(width))?,
                );
                input.align32()?;
                mark =
                    Some(input.fixed(32)? * 32 + input.position()).filter(|&end| end <= limit)?;
                Item::Block { id, width: width as u32 }
            }
            2 => Item::Abbrev(input.abbrev()?),
            3 => input.record(None, &[AbbrevOp::Vbr(6), AbbrevOp::Array, AbbrevOp::Vbr(6)])?,
            id => input.record(Some(id), scopes.current().2.get(id as usize - 4)?)?,
        };
        (input.position() <= limit).then_some(())?;
        scopes.apply(&item, mark)?;
        items.push(item);
    }
    Some(items)
}
