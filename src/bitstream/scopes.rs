//! Which abbreviations are in force, for reading and writing alike.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::Range;

use crate::{AbbrevOp, BLOCKINFO, FIRST_ABBREV, abbrev};

/// Block ids below this are their own index in [`Scopes::shared`].
const DIRECT_IDS: u32 = 32;

/// An open block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scope {
    pub(crate) id: Option<u32>,
    pub(crate) width: u32,
    /// Where the block ends when reading, and where its contents start when writing.
    pub(crate) mark: u64,
    shared_list: usize,
    shared_len: usize,
    first_local: usize,
}

const TOP: Scope =
    Scope { id: None, width: 2, mark: 0, shared_list: 0, shared_len: 0, first_local: 0 };

#[derive(Clone, Debug)]
pub(crate) struct Scopes {
    pub(crate) current: Scope,
    outer: Vec<Scope>,
    /// The fields of all abbreviations; those of a new one are pushed here first.
    pub(crate) ops: Vec<AbbrevOp>,
    local: Vec<Range<usize>>,
    /// BLOCKINFO's abbreviations, a list for each block id.
    shared: Vec<Vec<Range<usize>>>,
    large_ids: BTreeMap<u32, usize>,
    selected_list: Option<usize>,
}

impl Scopes {
    pub(crate) const fn new() -> Self {
        Self {
            current: TOP,
            outer: Vec::new(),
            ops: Vec::new(),
            local: Vec::new(),
            shared: Vec::new(),
            large_ids: BTreeMap::new(),
            selected_list: None,
        }
    }

    pub(crate) fn clear(&mut self) {
        (self.current, self.selected_list) = (TOP, None);
        self.outer.clear();
        self.ops.clear();
        self.local.clear();
        self.shared.truncate(DIRECT_IDS as usize);
        self.shared.iter_mut().for_each(Vec::clear);
        self.large_ids.clear();
    }

    pub(crate) fn depth(&self) -> usize {
        self.outer.len()
    }

    pub(crate) fn enter(&mut self, id: u32, width: u32, mark: u64) {
        let list =
            if id < DIRECT_IDS { Some(id as usize) } else { self.large_ids.get(&id).copied() };
        let shared_len = list.and_then(|list| self.shared.get(list)).map_or(0, Vec::len);
        let scope = Scope {
            id: Some(id),
            width,
            mark,
            shared_list: list.unwrap_or(0),
            shared_len,
            first_local: self.local.len(),
        };
        self.outer.push(core::mem::replace(&mut self.current, scope));
        self.selected_list = None;
    }

    /// Closes the current block and returns it.
    pub(crate) fn exit(&mut self) -> Option<Scope> {
        let closed = core::mem::replace(&mut self.current, self.outer.pop()?);
        self.local.truncate(closed.first_local);
        Some(closed)
    }

    #[inline]
    pub(crate) fn in_blockinfo(&self) -> bool {
        self.current.id == Some(BLOCKINFO)
    }

    /// Acts on a record of the BLOCKINFO block.
    #[cold]
    pub(crate) fn note_blockinfo(
        &mut self,
        code: u32,
        first: Option<u64>,
    ) -> Result<(), &'static str> {
        if code == crate::SET_BLOCK_ID {
            let id = first
                .and_then(|id| u32::try_from(id).ok())
                .ok_or("BLOCKINFO selects no valid block id")?;
            let next = DIRECT_IDS as usize + self.large_ids.len();
            let list = if id < DIRECT_IDS {
                id as usize
            } else {
                *self.large_ids.entry(id).or_insert(next)
            };
            if self.shared.len() <= list {
                self.shared.resize_with(list + 1, Vec::new);
            }
            self.selected_list = Some(list);
        }
        Ok(())
    }

    /// Makes an abbreviation of `ops[start..]`, and returns its id in the blocks that get it.
    pub(crate) fn define(&mut self, start: usize) -> Result<u32, &'static str> {
        abbrev::check(&self.ops[start..])?;
        let before = if self.in_blockinfo() {
            let list = self
                .selected_list
                .ok_or("BLOCKINFO has an abbreviation before it selects a block")?;
            self.shared[list].push(start..self.ops.len());
            self.shared[list].len() - 1
        } else {
            self.local.push(start..self.ops.len());
            self.current.shared_len + self.local.len() - 1 - self.current.first_local
        };
        Ok(FIRST_ABBREV.saturating_add(before as u32))
    }

    #[inline]
    pub(crate) fn abbrev(&self, id: u32) -> Option<&[AbbrevOp]> {
        let (index, scope) = (id.checked_sub(FIRST_ABBREV)? as usize, &self.current);
        let range = match index.checked_sub(scope.shared_len) {
            None => self.shared.get(scope.shared_list)?.get(index)?,
            Some(local) => self.local.get(scope.first_local.checked_add(local)?)?,
        };
        self.ops.get(range.clone())
    }
}
