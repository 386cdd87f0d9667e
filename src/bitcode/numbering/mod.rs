//! Gives types, values, metadata and attributes the numbers that DXC would.
//!
//! One walk over the module fixes all of them; `docs/architecture.md` has its order. Every part of
//! it uses an explicit stack, since metadata and pointer types can nest without bound.

mod functions;
mod scan;

use alloc::vec::Vec;
use core::ops::Range;

use dxil_ir::*;

use self::scan::Reached;
use crate::Short;
use crate::error::{Result, error};

/// Not reached by the walk.
const UNSEEN: u32 = UNNUMBERED | 1 << 30;
/// Reached, but without a number: in progress, or local to a function that is not being written.
/// It is far from every number, whichever way a distance wraps. An instruction has this plus the
/// count of results before it.
pub(crate) const UNNUMBERED: u32 = 1 << 31;

/// Uses are counted from here, so that the first one gives zero.
const UNUSED: u32 = u32::MAX;

/// The types in the order of their numbers, and the numbers by handle index.
#[derive(Clone, Debug, Default)]
pub(crate) struct Types {
    pub(crate) order: Vec<TypeId>,
    numbers: Vec<u32>,
}

impl Types {
    #[inline]
    pub(crate) fn number(&self, index: usize) -> u32 {
        self.numbers[index]
    }
}

/// The same for items that a module has few of.
#[derive(Clone, Debug)]
pub(crate) struct Sequence<Id> {
    pub(crate) order: Short<Id, 8>,
    numbers: Short<u32, 8>,
}

impl<Id> Default for Sequence<Id> {
    fn default() -> Self {
        Self { order: Short::new(), numbers: Short::new() }
    }
}

impl<Id> Sequence<Id> {
    fn clear(&mut self) {
        self.order.clear();
        self.numbers.clear();
    }

    /// Numbers an item, unless it has a number. Returns whether it was new.
    #[inline]
    fn add(&mut self, index: usize, id: Id) -> bool {
        while self.numbers.len() <= index {
            self.numbers.push(UNSEEN);
        }
        let new = self.numbers[index] == UNSEEN;
        if new {
            self.numbers[index] = self.order.len() as u32;
            self.order.push(id);
        }
        new
    }

    #[inline]
    pub(crate) fn number(&self, index: usize) -> u32 {
        self.numbers[index]
    }
}

/// A constant and how often it is used.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counted {
    pub(crate) id: ConstId,
    /// For sorting: its type's number above `u32::MAX` less its uses, and then its own number.
    rank: u64,
    first_number: u32,
}

/// Where a function's share of the lists ends.
#[derive(Clone, Copy, Debug, Default)]
struct Ends {
    operands: usize,
    inst_runs: usize,
    with_attachments: usize,
    local_metadata: usize,
    /// Not an end: how many blocks the function has.
    blocks: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Numbering {
    order: ConstantOrder,
    pub(crate) types: Types,
    pub(crate) attr_lists: Sequence<AttrsId>,
    pub(crate) attr_groups: Sequence<AttrGroupId>,
    pub(crate) comdats: Sequence<ComdatId>,
    /// Value numbers, and for metadata its own numbers, which is how calls refer to it. An
    /// instruction without a result has the number of the next result.
    pub(crate) values: ValueTable<u32>,
    pub(crate) blocks: Vec<u32>,
    pub(crate) metadata: Vec<MdId>,
    pub(crate) has_strings: bool,
    /// The constants of the module, or of the current function, and the first one's number.
    pub(crate) constants: Vec<Counted>,
    pub(crate) first_constant: u32,
    module_values: u32,

    /// For each function: the constants that are its operands with their further uses, the indices of
    /// its instructions, those with attachments after their positions, and the local metadata.
    operands: Vec<(ConstId, u32)>,
    inst_runs: Short<Range<usize>, 2>,
    with_attachments: Vec<(u32, InstId)>,
    local_metadata: Vec<MdId>,
    ends: Short<Ends, 2>,
    /// How often the current function has used a constant, less one. For other values only
    /// [`UNUSED`] matters: it means that their type has not been visited.
    uses: ValueTable<u32>,
    /// By function: the number of its type, if it has a fixed number of parameters, or else
    /// [`UNNUMBERED`].
    pub(crate) plain_callees: Vec<u32>,

    /// By type: whether an instruction has had it as its result.
    result_types: Vec<bool>,
    reached: Vec<Reached>,
    type_stack: Short<(TypeId, u32), 8>,
    constant_stack: Vec<(ConstId, usize)>,
    metadata_stack: Short<(MdId, u32), 8>,
}

impl Numbering {
    /// Numbers everything but the functions' local values.
    pub(crate) fn number_module(&mut self, module: &Module, order: ConstantOrder) -> Result<()> {
        self.reset(module, order);
        for &id in module.globals() {
            self.add_symbol(module, id.into(), module.global(id).symbol.comdat);
        }
        for &id in module.functions() {
            self.add_symbol(module, id.into(), module.function(id).symbol.comdat);
            self.visit_attrs(module, module.function(id).attrs);
            let ty = module.value_type(id);
            if let Type::Function { variadic: false, .. } = module.ty(ty) {
                self.plain_callees[id.index()] = self.types.number(ty.index());
            }
        }
        for &id in module.aliases() {
            self.add_symbol(module, id.into(), None);
        }

        let functions = || module.functions().iter().map(|&id| module.function(id));
        let initializers = module.globals().iter().filter_map(|&id| module.global(id).initializer);
        let roots = initializers
            .chain(module.aliases().iter().map(|&id| module.alias(id).target))
            .chain(functions().filter_map(|function| function.prefix))
            .chain(functions().filter_map(|function| function.prologue))
            .chain(functions().filter_map(|function| function.personality));
        for value in roots {
            self.visit_constant(module, value)?;
        }
        self.visit_type(module, TypeId::METADATA);
        for &node in module.named_metadata().flat_map(|(_, nodes)| nodes) {
            self.visit_metadata(module, node)?;
        }
        for &function in module.functions().iter().filter(|&&id| !module.is_declaration(id)) {
            self.visit_body(module, function)?;
        }
        self.sort_constants(module);
        self.module_values = self.first_constant + self.constants.len() as u32;
        Ok(())
    }

    /// The number of a list from 1, or 0 for none.
    #[inline(always)]
    pub(crate) fn attrs(&self, list: Option<AttrsId>) -> u32 {
        list.map_or(0, |list| self.attr_lists.number(list.index()) + 1)
    }

    fn reset(&mut self, module: &Module, order: ConstantOrder) {
        (self.order, self.first_constant) = (order, 0);
        self.types.order.clear();
        self.types.order.reserve(module.types().len());
        self.types.numbers.clear();
        self.types.numbers.resize(module.types().len(), UNSEEN);
        self.attr_lists.clear();
        self.attr_groups.clear();
        self.comdats.clear();
        self.values.reset(module, UNSEEN);
        self.uses.reset(module, UNUSED);
        self.blocks.clear();
        self.blocks.resize(module.block_table_len(), UNSEEN);
        self.plain_callees.clear();
        self.plain_callees.resize(module.function_table_len(), UNNUMBERED);
        self.metadata.clear();
        self.metadata.reserve_exact(module.all_metadata().len());
        self.constants.clear();
        self.constants.reserve(module.constants().len());
        self.operands.clear();
        self.operands.reserve(module.constants().len());
        self.inst_runs.clear();
        self.with_attachments.clear();
        self.result_types.clear();
        self.result_types.resize(module.types().len(), false);
        self.reached.reserve(128);
        self.has_strings = false;
        self.local_metadata.clear();
        self.ends.clear();
        self.ends.push(Ends::default());
        self.constant_stack.clear();
        self.metadata_stack.clear();
    }

    fn add_symbol(&mut self, module: &Module, symbol: Value, comdat: Option<ComdatId>) {
        if let Some(id) = comdat {
            self.comdats.add(id.index(), id);
        }
        self.visit_type(module, module.type_of(symbol));
        self.values[symbol] = self.first_constant;
        self.first_constant += 1;
    }

    #[inline]
    fn visit_attrs(&mut self, module: &Module, list: Option<AttrsId>) {
        if let Some(list) = list
            && self.attr_lists.add(list.index(), list)
        {
            for &group in module.attr_groups(list) {
                self.attr_groups.add(group.index(), group);
            }
        }
    }

    #[inline(always)]
    fn visit_type(&mut self, module: &Module, ty: TypeId) {
        if self.types.numbers[ty.index()] == UNSEEN {
            self.number_type(module, ty);
        }
    }

    #[inline(never)]
    fn number_type(&mut self, module: &Module, root: TypeId) {
        let Types { order, numbers } = &mut self.types;
        let (numbers, mut ty, mut done) = (&mut numbers[..], root, 0);
        loop {
            // Only a named struct can close a cycle, and only it is guarded against re-entry.
            if module.struct_name(ty).is_some() {
                numbers[ty.index()] = UNNUMBERED;
            }
            let (first, list) = module.ty(ty).split_parts();
            let is_new = |part: &TypeId| numbers[part.index()] == UNSEEN;
            let new_part = first.filter(is_new).or_else(|| {
                done += list[done as usize..].iter().position(is_new)? as u32 + 1;
                Some(list[done as usize - 1])
            });
            if let Some(part) = new_part {
                self.type_stack.push((ty, done));
                (ty, done) = (part, 0);
                continue;
            }
            if numbers[ty.index()] >= UNNUMBERED {
                numbers[ty.index()] = order.len() as u32;
                order.push(ty);
            }
            let Some(parent) = self.type_stack.pop() else { return };
            (ty, done) = parent;
        }
    }

    /// Counts a use of a constant, after numbering it and its operands if it is new.
    #[inline(always)]
    fn visit_constant(&mut self, module: &Module, value: Value) -> Result<()> {
        match value.as_const() {
            Some(id)
                if self.values[value] >= UNNUMBERED && module.constant_operands(id).is_empty() =>
            {
                self.visit_type(module, module.type_of(id));
                self.add_constant(module, id);
                Ok(())
            }
            _ => self.visit_compound(module, value),
        }
    }

    #[inline(never)]
    fn visit_compound(&mut self, module: &Module, root: Value) -> Result<()> {
        self.enter_constant(module, root)?;
        while let Some((id, done)) = self.constant_stack.pop() {
            match module.constant_operands(id).get(done) {
                Some(&operand) => {
                    self.constant_stack.push((id, done + 1));
                    self.enter_constant(module, operand)?;
                }
                None => self.add_constant(module, id),
            }
        }
        Ok(())
    }

    #[inline]
    fn enter_constant(&mut self, module: &Module, value: Value) -> Result<()> {
        if self.values[value] < UNNUMBERED {
            self.count(value, 1);
            return Ok(());
        }
        let id = value.as_const().ok_or_else(|| match value.is_local() {
            true => error!("a metadata node holds a function's local value"),
            false => error!(
                "@{} was removed but is still used",
                dxil_base::Escaped::new(module.name(value))
            ),
        })?;
        self.visit_type(module, module.type_of(id));
        match module.constant_operands(id) {
            [] => self.add_constant(module, id),
            _ => self.constant_stack.push((id, 0)),
        }
        Ok(())
    }

    #[inline(always)]
    fn add_constant(&mut self, module: &Module, id: ConstId) {
        let first_number = self.first_constant + self.constants.len() as u32;
        self.values[id.into()] = first_number;
        let ty = self.types.number(module.type_of(id).index());
        self.constants.push(Counted {
            id,
            rank: u64::from(ty) << 32 | u64::from(u32::MAX),
            first_number,
        });
    }

    #[inline]
    fn count(&mut self, value: Value, uses: u32) {
        let position = self.values[value].wrapping_sub(self.first_constant);
        if let Some(constant) = self.constants.get_mut(position as usize) {
            constant.rank -= u64::from(uses.min(constant.rank as u32));
        }
    }

    #[inline]
    fn visit_metadata(&mut self, module: &Module, root: MdId) -> Result<()> {
        if self.values[root.into()] == UNSEEN { self.number_metadata(module, root) } else { Ok(()) }
    }

    #[inline(never)]
    fn number_metadata(&mut self, module: &Module, root: MdId) -> Result<()> {
        let (mut id, mut done) = (root, 0);
        if let Metadata::Value(_) | Metadata::String(_) = module.metadata(root) {
            return self.add_leaf(module, root).map(drop);
        }
        'node: loop {
            self.values[id.into()] = UNNUMBERED;
            for &operand in &module.md_operands(id)[done as usize..] {
                done += 1;
                if let Some(operand) = operand
                    && self.values[operand.into()] == UNSEEN
                    && !self.add_leaf(module, operand)?
                {
                    self.metadata_stack.push((id, done));
                    (id, done) = (operand, 0);
                    continue 'node;
                }
            }
            self.add_metadata(id);
            let Some(parent) = self.metadata_stack.pop() else { return Ok(()) };
            (id, done) = parent;
        }
    }

    /// Numbers a string or a wrapped value. Returns `false` for a node.
    #[inline(always)]
    fn add_leaf(&mut self, module: &Module, id: MdId) -> Result<bool> {
        match module.metadata(id) {
            Metadata::Value(value) => self.visit_constant(module, value)?,
            Metadata::String(_) => self.has_strings = true,
            _ => return Ok(false),
        }
        self.add_metadata(id);
        Ok(true)
    }

    #[inline(always)]
    fn add_metadata(&mut self, id: MdId) {
        self.values[id.into()] = self.metadata.len() as u32;
        self.metadata.push(id);
    }

    /// By type and frequency, then integers first by the *unstable* partition of the C++ library.
    fn sort_constants(&mut self, module: &Module) {
        if self.order != ConstantOrder::Sorted {
            return;
        }
        let constants = &mut self.constants[..];
        constants.sort_unstable_by_key(|c| u128::from(c.rank) << 64 | u128::from(c.first_number));
        let is_integer = |c: &Counted| match self.types.order[(c.rank >> 32) as usize] {
            TypeId::I32 => true,
            TypeId::FLOAT => false,
            ty => matches!(module.ty(module.scalar_type(ty)), Type::Int(_)),
        };
        let mut rest = constants.iter_mut();
        while let Some(front) = rest.find(|c| !is_integer(c))
            && let Some(back) = rest.rfind(|c| is_integer(c))
        {
            core::mem::swap(front, back);
        }
        for (number, constant) in (self.first_constant..).zip(&self.constants) {
            self.values[constant.id.into()] = number;
        }
    }
}
