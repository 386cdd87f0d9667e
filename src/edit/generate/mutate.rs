//! Damaging a module's records while its bitstream and container stay sound.

use arbitrary::Unstructured;
use dxil_bitstream::{AbbrevOp, BLOCKINFO, Entry, Reader, Record, Writer};
use dxil_container::{Container, FourCc};

use super::choices::Choices;
use crate::error::{Result, ensure, error};

const MAGIC: [u8; 4] = *b"BC\xc0\xde";

#[derive(Clone)]
enum Item<'a> {
    Block { id: u32, abbrev_width: u32 },
    End,
    Abbrev(Vec<AbbrevOp>),
    Record { code: u32, operands: Vec<u64>, abbrev: Option<u32>, blob: &'a [u8] },
}

/// Changes, drops, repeats or swaps a few bitcode records of a container or of bare bitcode.
///
/// Flipping bits mostly ends in an error from the bit layer. Here the blocks and abbreviations stay
/// well formed, and a signed container is signed again, so the damage reaches whatever reads the
/// module. The result is seldom a valid shader. When `input` has run out, nothing changes.
pub fn mutate_records(shader: &[u8], input: &mut Unstructured<'_>) -> Result<Vec<u8>> {
    let mut choose = Choices(input);
    if shader.starts_with(&MAGIC) {
        return mutate(shader, &mut choose);
    }
    let container = Container::parse(shader)?;
    let program = container.program()?;
    let bitcode = mutate(program.bitcode(), &mut choose)?;
    let mut builder = container.to_builder();
    builder.set(FourCc::DXIL, program.with_bitcode(&bitcode).to_bytes()?);
    Ok(builder.to_bytes()?)
}

fn mutate(bitcode: &[u8], choose: &mut Choices<'_, '_>) -> Result<Vec<u8>> {
    ensure!(bitcode.starts_with(&MAGIC), Input, "the program is not LLVM bitcode");
    let refused = |error| error!(Input, "{error}");
    let (mut items, targets) = read(bitcode).map_err(refused)?;
    // How often each item is written.
    let mut copies = vec![1; items.len()];
    for _ in 0..choose.number(1..=4) {
        if choose.0.is_empty() || targets.is_empty() {
            break;
        }
        let target = choose.index(targets.len());
        let (at, next) = (targets[target], targets[(target + 1) % targets.len()]);
        match choose.number(0..=9) {
            7 => copies[at] = 0,
            8 => copies[at] = 2,
            9 => {
                unabbreviate(&mut items[at]);
                unabbreviate(&mut items[next]);
                items.swap(at, next);
            }
            _ => unabbreviate(&mut items[at])
                .into_iter()
                .for_each(|(code, operands)| change(code, operands, choose)),
        }
    }
    let mut writer = Writer::new(MAGIC);
    for item in
        items.iter().zip(copies).flat_map(|(item, copies)| std::iter::repeat_n(item, copies))
    {
        match item {
            Item::Block { id, abbrev_width } => writer.enter_block(*id, *abbrev_width),
            Item::End => writer.end_block(),
            Item::Abbrev(ops) => drop(writer.define_abbrev(ops)),
            Item::Record { code, operands, abbrev: Some(id), blob } => {
                writer.abbreviated(*id, *code, operands, blob)
            }
            Item::Record { code, operands, .. } => writer.record(*code, operands),
        }
    }
    writer.finish().map_err(refused)
}

/// The items of a stream, and the places of the records that may change.
fn read(bitcode: &[u8]) -> std::result::Result<(Vec<Item<'_>>, Vec<usize>), dxil_bitstream::Error> {
    let (mut reader, mut record) = (Reader::new(bitcode), Record::new());
    let (mut items, mut targets) = (Vec::new(), Vec::new());
    while let Some(entry) = reader.read(&mut record)? {
        if entry == Entry::Record && reader.block() != Some(BLOCKINFO) && reader.blob().is_none() {
            targets.push(items.len());
        }
        items.push(match entry {
            Entry::Block(id) => Item::Block { id, abbrev_width: reader.abbrev_width() },
            Entry::End => Item::End,
            Entry::Abbrev(_) => Item::Abbrev(reader.defined_abbrev().into()),
            Entry::Record => Item::Record {
                code: record.code(),
                operands: record.operands().into(),
                abbrev: record.abbrev(),
                blob: reader.blob().unwrap_or_default(),
            },
        });
    }
    Ok((items, targets))
}

/// Frees a record from its abbreviation, which its new contents or place may not fit.
fn unabbreviate<'a>(item: &'a mut Item<'_>) -> Option<(&'a mut u32, &'a mut Vec<u64>)> {
    let Item::Record { code, operands, abbrev, .. } = item else { return None };
    *abbrev = None;
    Some((code, operands))
}

fn change(code: &mut u32, operands: &mut Vec<u64>, choose: &mut Choices<'_, '_>) {
    let at = choose.index(operands.len());
    match (choose.number(0..=9), operands.get_mut(at)) {
        (0 | 1, Some(operand)) => *operand = operand.wrapping_add(1),
        (2, Some(operand)) => *operand = operand.wrapping_sub(1),
        (3, Some(operand)) => *operand ^= 1 << choose.number(0..=63),
        (4, Some(operand)) => *operand = choose.number(0..=255).into(),
        (5, Some(operand)) => {
            *operand = choose.pick([0, 1 << 31, u32::MAX.into(), 1 << 32, 1 << 63, u64::MAX])
        }
        (6, Some(_)) => drop(operands.remove(at)),
        (7, Some(_)) => operands.truncate(at),
        (8, _) => *code = choose.number(0..=63),
        _ => operands.insert(at, choose.number(0..=255).into()),
    }
}
