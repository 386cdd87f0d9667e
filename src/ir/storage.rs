//! The containers that the arenas are made of.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};
use core::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

/// A run of items in a pool.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

impl Span {
    #[inline]
    pub(crate) fn push<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> Self {
        let start = pool.len();
        pool.extend_from_slice(items);
        Self::since(start, pool)
    }

    #[inline]
    pub(crate) fn since<T>(start: usize, pool: &[T]) -> Self {
        let end = u32::try_from(pool.len()).expect("the module is too large");
        Self { start: start as u32, len: end - start as u32 }
    }

    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    #[inline]
    pub(crate) fn of<T>(self, pool: &[T]) -> &[T] {
        &pool[self.range()]
    }
}

/// Finds an arena's items by content. It stores hashes, so growing never looks at the items.
#[derive(Clone, Debug, Default)]
pub(crate) struct Interner {
    hasher: DefaultHashBuilder,
    table: HashTable<(u32, u32)>,
}

impl Interner {
    #[inline]
    pub(crate) fn hash(&self, key: impl Hash) -> u32 {
        self.hasher.hash_one(key) as u32
    }

    #[inline]
    pub(crate) fn find(&self, hash: u32, mut equals: impl FnMut(usize) -> bool) -> Option<usize> {
        let found = self.table.find(widen(hash), |&(h, index)| h == hash && equals(index as usize));
        found.map(|&(_, index)| index as usize)
    }

    #[inline]
    pub(crate) fn insert(&mut self, hash: u32, index: usize) {
        if self.table.capacity() == 0 {
            self.reserve(56);
        }
        self.table.insert_unique(widen(hash), (hash, index as u32), |&(hash, _)| widen(hash));
    }

    pub(crate) fn reserve(&mut self, count: usize) {
        self.table.reserve(count, |&(hash, _)| widen(hash));
    }

    pub(crate) fn clear(&mut self) {
        self.table.clear();
    }
}

#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Data that few of an arena's items have. It costs nothing until the first item gets some.
#[derive(Clone, Debug)]
pub(crate) struct SideTable<T> {
    slots: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for SideTable<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), items: Vec::new() }
    }
}

impl<T: Copy> SideTable<T> {
    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<T> {
        let slot = self.slots.get(index)?.checked_sub(1)?;
        self.items.get(slot as usize).copied()
    }

    #[inline]
    pub(crate) fn contains(&self, index: usize) -> bool {
        self.slots.get(index).is_some_and(|&slot| slot > 0)
    }

    #[inline]
    pub(crate) fn set(&mut self, index: usize, item: Option<T>) {
        match (item, self.slots.get_mut(index)) {
            (None, None) => {}
            (None, Some(slot)) => *slot = 0,
            (Some(item), Some(&mut slot @ 1..)) => self.items[slot as usize - 1] = item,
            (Some(item), _) => {
                if self.slots.len() <= index {
                    self.slots.resize(index + 64, 0);
                }
                self.items.push(item);
                self.slots[index] = self.items.len() as u32;
            }
        }
    }

    pub(crate) fn is_unused(&self) -> bool {
        self.items.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        self.slots.clear();
        self.items.clear();
    }
}
