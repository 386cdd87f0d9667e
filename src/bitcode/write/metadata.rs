use dxil_ir::{DebugKind, FieldSlot, FunctionId, MdId, MdKind, Metadata, Module, Value};

use super::Writer;
use super::abbrevs::{MD_GENERIC, MD_LOCATION, MD_NAME, MD_STRING, emit};
use super::fixed_kinds::{FIXED_KIND_RECORDS, WORD_BITS};
use crate::codes::{block, metadata};
use crate::error::{Result, error};

/// The ids of the abbreviations that the module's metadata block defined.
#[derive(Clone, Copy, Default)]
struct Abbrevs {
    string: u32,
    location: u32,
    generic: u32,
    name: u32,
}

impl Writer {
    #[inline(never)]
    pub(super) fn write_module_metadata(&mut self, module: &Module) -> Result<()> {
        if self.numbers.metadata.is_empty() && module.named_metadata().len() == 0 {
            return Ok(());
        }
        self.out.enter_block(block::METADATA, 3);
        let abbrevs = self.define_metadata_abbrevs(module);
        for number in 0..self.numbers.metadata.len() {
            match module.metadata(self.numbers.metadata[number]) {
                Metadata::String(text) => emit!(self.out, (abbrevs.string, MD_STRING), [] text),
                Metadata::Value(value) => self.write_wrapped_value(module, value),
                Metadata::Tuple { distinct, operands } => {
                    let code = if distinct { metadata::DISTINCT_TUPLE } else { metadata::TUPLE };
                    let number = |operand: Option<MdId>| {
                        operand.map_or(0, |id| u64::from(self.numbers.values[id.into()]) + 1)
                    };
                    self.out.record_with(code, operands.len(), |run| run.extend(operands, number));
                }
                Metadata::Debug { kind: DebugKind::Location, operands: [None, ..], .. } => {
                    return Err(error!("a DILocation has no scope"));
                }
                Metadata::Debug { kind, distinct, operands, numbers } => {
                    self.write_debug_node(abbrevs, kind, distinct, operands, numbers)
                }
                _ => unreachable!("dxil-ir has no other metadata"),
            }
        }
        for (name, nodes) in module.named_metadata() {
            emit!(self.out, (abbrevs.name, MD_NAME), [] name);
            let number = |node: MdId| self.numbers.values[node.into()].into();
            self.out
                .record_with(metadata::NAMED_NODES, nodes.len(), |run| run.extend(nodes, number));
        }
        self.out.end_block();
        Ok(())
    }

    fn define_metadata_abbrevs(&mut self, module: &Module) -> Abbrevs {
        let (mut locations, mut generics) = (false, false);
        for &id in self.numbers.metadata.iter().take_while(|_| self.numbers.has_debug_nodes) {
            let item = module.metadata(id);
            locations |= matches!(item, Metadata::Debug { kind: DebugKind::Location, .. });
            generics |= matches!(item, Metadata::Debug { kind: DebugKind::Generic, .. });
        }
        let mut define = |used, ops| if used { self.out.define_abbrev(ops) } else { 0 };
        Abbrevs {
            string: define(self.numbers.has_strings, &MD_STRING[..]),
            location: define(locations, &MD_LOCATION),
            generic: define(generics, &MD_GENERIC),
            name: define(module.named_metadata().len() > 0, &MD_NAME),
        }
    }

    #[inline(always)]
    fn write_wrapped_value(&mut self, module: &Module, value: Value) {
        let fields = [self.type_number_of(module, value), self.checked_number(value)];
        self.out.short_record(metadata::VALUE, fields);
    }

    fn write_debug_node(
        &mut self,
        abbrevs: Abbrevs,
        kind: DebugKind,
        distinct: bool,
        operands: &[Option<MdId>],
        numbers: &[u64],
    ) {
        let (values, fields) = (&self.numbers.values, &mut self.wide_fields);
        let reference =
            |operand: &Option<MdId>| operand.map_or(0, |id| u64::from(values[id.into()]) + 1);
        fields.clear();
        fields.push(distinct.into());
        fields.extend(kind.fields().iter().map(|field| match field.slot {
            FieldSlot::Operand(index) => reference(&operands[usize::from(index)]),
            FieldSlot::Number(index) => numbers[usize::from(index)],
            FieldSlot::Signed(index) => {
                let value = numbers[usize::from(index)] as i64;
                (value << 1 ^ value >> 63) as u64
            }
        }));
        match kind {
            DebugKind::Location => {
                // The scope cannot be null (`write_module_metadata` checks), so it has no + 1.
                let scope = fields[3].wrapping_sub(1);
                return emit!(
                    self.out,
                    (abbrevs.location, MD_LOCATION),
                    [distinct, fields[1], fields[2], scope, fields[4]]
                );
            }
            DebugKind::Generic => {
                fields.extend(operands.iter().map(reference));
                // The abbreviation has one scalar more than the node; DXC then fills it with the first operand.
                if fields.len() > 3 && fields[2] < 2 {
                    return self.out.abbreviated(abbrevs.generic, kind as u32, fields, &[]);
                }
            }
            DebugKind::Expression => fields.extend(numbers),
            _ => {}
        }
        self.out.record(kind as u32, fields);
    }

    #[inline(never)]
    pub(super) fn write_metadata_kinds(&mut self, module: &Module) {
        self.out.enter_block(block::METADATA, 3);
        let (words, last_width) = &FIXED_KIND_RECORDS;
        for (index, &word) in words.iter().enumerate() {
            self.out
                .bits()
                .fixed(word, if index + 1 == words.len() { *last_width } else { WORD_BITS });
        }
        for kind in module.md_kinds().skip(MdKind::FIXED_NAMES.len()) {
            let name = module.md_kind_name(kind);
            self.out.record_with(metadata::KIND, name.len() + 1, |run| {
                run.push(kind.index() as u64);
                run.text(name, |byte| byte as i8 as u64);
            });
        }
        self.out.end_block();
    }

    /// Writes the wrapped arguments and instructions, which follow the module's metadata.
    #[inline(never)]
    pub(super) fn write_local_metadata(&mut self, module: &Module, first: usize) {
        if self.numbers.metadata.len() > first {
            self.out.enter_block(block::METADATA, 3);
            for number in first..self.numbers.metadata.len() {
                if let Metadata::Value(value) = module.metadata(self.numbers.metadata[number]) {
                    self.write_wrapped_value(module, value);
                }
            }
            self.out.end_block();
        }
    }

    #[inline(never)]
    pub(super) fn write_attachments(&mut self, module: &Module, function: FunctionId) {
        self.out.enter_block(block::ATTACHMENTS, 3);
        self.write_attachment(None, &module.function(function).attachments);
        for index in 0..self.with_attachments.len() {
            match (
                self.with_attachments[index].0,
                module.attachments(self.with_attachments[index].1),
            ) {
                (position, &[(kind, node)]) => self.out.short_record(
                    metadata::ATTACHMENT,
                    [position, kind.index() as u32, self.number(node)],
                ),
                (position, pairs) => self.write_attachment(Some(position), pairs),
            }
        }
        self.out.end_block();
    }

    #[inline]
    fn write_attachment(&mut self, inst: Option<u32>, pairs: &[(MdKind, MdId)]) {
        if !pairs.is_empty() {
            self.fields.clear();
            self.fields.extend(inst);
            self.fields.extend(
                pairs.iter().flat_map(|&(kind, node)| {
                    [kind.index() as u32, self.numbers.values[node.into()]]
                }),
            );
            self.out.record(metadata::ATTACHMENT, &self.fields);
        }
    }
}
