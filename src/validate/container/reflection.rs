//! The warning for a STAT part that no longer describes its shader.
//!
//! STAT is a whole second module, often larger than the shader. Decoding it would cost a fifth of
//! a validation, so only its numbers, strings and tuples are read.

use std::cell::Cell;
use std::ops::Range;

use dxil_base::Limits;
use dxil_bitcode::record_codes::{block, constant, metadata, module};
use dxil_bitstream::{Entry, Reader, Record};
use dxil_container::Part;
use dxil_ir::{MdId, Metadata, Module};

use crate::findings::{Findings, Name, fail};
use crate::metadata::{integer, string};

/// Real properties nest five deep.
const DEEPEST: u32 = 8;

#[derive(Clone, Debug)]
enum Item {
    Integer(i64),
    /// Its bytes in the pool.
    String(Range<usize>),
    /// Its operands in the pool: 0 for null, or else one more than an item's position.
    Tuple(Range<usize>),
    Other,
}

/// The metadata of a STAT part.
#[derive(Debug, Default)]
pub(crate) struct Reflection {
    record: Record,
    /// The module's values, of which only integers are known.
    values: Vec<Option<i64>>,
    items: Vec<Item>,
    pool: Vec<u64>,
    /// The named nodes, as operands in the pool.
    profile: Range<usize>,
    entry_points: Range<usize>,
}

impl Reflection {
    pub(crate) fn check(
        &mut self,
        module: &Module,
        part: Part<'_>,
        limits: Limits,
        findings: &Findings,
    ) {
        let read = part.program().map_err(|error| error.to_string());
        if let Err(cause) = read.and_then(|program| self.read(program.bitcode(), limits)) {
            return fail!(findings, ExtraStaleStat, "STAT cannot be read: {cause}");
        }
        let steps = Cell::new(self.pool.len().saturating_mul(64));
        if let Some(difference) = (Comparison { module, stat: self, steps }).first_difference() {
            fail!(
                findings,
                ExtraStaleStat,
                "STAT differs from the shader in {difference}, which will mislead reflection"
            );
        }
    }

    fn read(&mut self, bitcode: &[u8], limits: Limits) -> Result<(), String> {
        if !bitcode.starts_with(&dxil_bitcode::MAGIC) {
            return Err("it holds no bitcode".into());
        }
        self.values.clear();
        self.items.clear();
        self.pool.clear();
        self.items.reserve(bitcode.len() / 16);
        self.pool.reserve(bitcode.len() / 2);
        (self.profile, self.entry_points) = (0..0, 0..0);

        let (mut reader, mut name) = (Reader::new(bitcode), 0..0);
        reader.set_limits(limits);
        while let Some(entry) = reader.read(&mut self.record).map_err(|error| error.to_string())? {
            match entry {
                Entry::Block(
                    block::BLOCKINFO | block::MODULE | block::CONSTANTS | block::METADATA,
                ) => {}
                Entry::Block(_) => reader.skip_block(),
                Entry::Record => self.take_record(reader.block(), &mut name),
                Entry::End if !self.entry_points.is_empty() => break,
                _ => {}
            }
        }
        Ok(())
    }

    fn take_record(&mut self, block: Option<u32>, name: &mut Range<usize>) {
        let (operands, pool) = (self.record.operands(), &mut self.pool);
        let span = pool.len()..pool.len() + operands.len();
        match (block, self.record.code(), operands) {
            (Some(block::CONSTANTS), constant::SET_TYPE, _)
            | (Some(block::METADATA), metadata::KIND, _) => {}
            (Some(block::CONSTANTS), constant::NULL, _) => self.values.push(Some(0)),
            (Some(block::CONSTANTS), constant::INTEGER, &[raw]) => {
                let magnitude = (raw >> 1) as i64;
                self.values.push(Some(if raw & 1 == 0 { magnitude } else { -magnitude }));
            }
            (Some(block::CONSTANTS), ..)
            | (Some(block::MODULE), module::GLOBAL | module::FUNCTION | module::ALIAS, _) => {
                self.values.push(None);
            }
            (Some(block::METADATA), metadata::VALUE, &[_, value]) => {
                let integer = self.values.get(value as usize).copied().flatten();
                self.items.push(integer.map_or(Item::Other, Item::Integer));
            }
            (
                Some(block::METADATA),
                code @ (metadata::STRING | metadata::TUPLE | metadata::NAME),
                _,
            ) => {
                pool.extend_from_slice(operands);
                match code {
                    metadata::STRING => self.items.push(Item::String(span)),
                    metadata::TUPLE => self.items.push(Item::Tuple(span)),
                    _ => *name = span,
                }
            }
            (Some(block::METADATA), metadata::NAMED_NODES, _) => {
                pool.extend(operands.iter().map(|operand| operand.wrapping_add(1)));
                if spells(&pool[name.clone()], b"dx.shaderModel") {
                    self.profile = span;
                } else if spells(&pool[name.clone()], b"dx.entryPoints") {
                    self.entry_points = span;
                }
            }
            (Some(block::METADATA), ..) => self.items.push(Item::Other),
            _ => {}
        }
    }

    fn item(&self, operand: u64) -> Option<&Item> {
        self.items.get(usize::try_from(operand.checked_sub(1)?).ok()?)
    }
}

fn spells(stored: &[u64], text: &[u8]) -> bool {
    stored.iter().copied().eq(text.iter().map(|&byte| u64::from(byte)))
}

/// An operand in the shader, and the one in its place in STAT.
type Pair = (Option<MdId>, u64);

struct Comparison<'a> {
    module: &'a Module,
    stat: &'a Reflection,
    /// How many more operands to look at. Shared nodes could make them exponentially many.
    steps: Cell<usize>,
}

impl Comparison<'_> {
    fn first_difference(&self) -> Option<String> {
        let named = |name, stat: &Range<usize>| {
            let (own, stat) =
                (self.module.named_nodes(name).unwrap_or_default(), &self.stat.pool[stat.clone()]);
            (own.len() == stat.len())
                .then(|| own.iter().copied().map(Some).zip(stat.iter().copied()))
        };
        if !named("dx.shaderModel", &self.stat.profile)
            .is_some_and(|mut all| all.all(|pair| self.same(pair, 0)))
        {
            return Some("its profile".into());
        }
        let Some(mut entry_points) = named("dx.entryPoints", &self.stat.entry_points) else {
            return Some("its number of entry points".into());
        };
        entry_points.find_map(|entry| {
            let (&[_, name, signatures, resources, properties], stat) = self.operands(entry) else {
                return None;
            };
            let of_entry = |what| {
                Some(format!(
                    "the {what} of {}",
                    Name(string(self.module, name).unwrap_or_default())
                ))
            };
            match *stat {
                [_, _, _, other, _] if !self.same_tables((resources, other)) => {
                    Some("its resources".into())
                }
                [_, other, ..] if !self.same((name, other), 0) => of_entry("name"),
                [_, _, other, ..] if !self.same_tables((signatures, other)) => {
                    of_entry("signatures")
                }
                // The flags, binding space and root signature are not what reflection is for.
                [_, _, _, _, other]
                    if self.same_tags((properties, other), |tag| !matches!(tag, 0 | 5 | 12)) =>
                {
                    None
                }
                _ => of_entry("attributes"),
            }
        })
    }

    /// Null counts as an empty tuple, and so does everything once the steps have run out.
    fn operands(&self, (own, stat): Pair) -> (&[Option<MdId>], &[u64]) {
        let own = own.map_or(&[][..], |id| self.module.md_operands(id));
        let stat = match self.stat.item(stat) {
            Some(Item::Tuple(span)) => &self.stat.pool[span.clone()],
            _ => &[],
        };
        if self.spend(own.len() + stat.len()) { (own, stat) } else { (&[], &[]) }
    }

    fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_sub(steps));
        self.steps.get() > 0
    }

    fn all(&self, tuples: Pair, same: impl Fn(Pair) -> bool) -> bool {
        let (own, stat) = self.operands(tuples);
        own.len() == stat.len() && own.iter().copied().zip(stat.iter().copied()).all(same)
    }

    /// Compares integers, and the strings that the shader has not had stripped.
    fn same(&self, pair: Pair, depth: u32) -> bool {
        match (pair.0.map(|id| self.module.metadata(id)), self.stat.item(pair.1)) {
            (Some(Metadata::Value(value)), stat) => match (self.module.as_signed(value), stat) {
                (Some(own), Some(&Item::Integer(stat))) => own == stat,
                (own, _) => own.is_none(),
            },
            (Some(Metadata::String([])), _) => true,
            (Some(Metadata::String(text)), Some(Item::String(span))) => {
                !self.spend(text.len()) || spells(&self.stat.pool[span.clone()], text)
            }
            (Some(Metadata::String(_)), _) => false,
            _ => depth == DEEPEST || self.all(pair, |inner| self.same(inner, depth + 1)),
        }
    }

    /// Compares signatures or resources: lists of records that end with a tag list.
    fn same_tables(&self, tables: Pair) -> bool {
        let same_record = |record| match self.operands(record) {
            ([own @ .., own_tags], [stat @ .., stat_tags]) => {
                own.len() == stat.len()
                    && own.iter().zip(stat).all(|(&own, &stat)| self.same((own, stat), 0))
                    // STAT has the later tags even where the validator version keeps them out of the shader.
                    && self.same_tags((*own_tags, *stat_tags), |tag| tag < 2)
            }
            (own, stat) => own.len() == stat.len(),
        };
        self.all(tables, |list| self.all(list, same_record))
    }

    fn same_tags(&self, lists: Pair, counts: fn(u64) -> bool) -> bool {
        let (own, stat) = self.operands(lists);
        let own = own
            .as_chunks()
            .0
            .iter()
            .filter(|&&[tag, _]| integer(self.module, tag).is_some_and(counts));
        let stat = stat.as_chunks().0.iter().filter(|&&[tag, _]| matches!(self.stat.item(tag), Some(&Item::Integer(tag)) if counts(tag as u64)));
        own.clone().count() == stat.clone().count()
            && own.flatten().zip(stat.flatten()).all(|(&own, &stat)| self.same((own, stat), 0))
    }
}
