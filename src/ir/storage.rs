//! The containers that the arenas are made of.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};
use core::ops::Range;

use hashbrown::DefaultHashBuilder;

/// Like `extend_from_slice`, without its call of `memcpy` for the few items that most lists have.
#[inline(always)]
pub(crate) fn append<T: Copy>(pool: &mut Vec<T>, items: &[T]) {
    match *items {
        [a] => pool.push(a),
        [a, b] => {
            pool.push(a);
            pool.push(b);
        }
        _ => pool.extend_from_slice(items),
    }
}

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
///
/// It probes one flat list, because a table with separate tags misses the cache twice for each
/// constant of a large shader.
#[derive(Clone, Debug, Default)]
pub(crate) struct Interner {
    hasher: DefaultHashBuilder,
    /// A hash and one more than its item's index, or zeros. A quarter or more are empty.
    slots: Vec<[u32; 2]>,
    len: usize,
}

impl Interner {
    #[inline]
    pub(crate) fn hash(&self, key: impl Hash) -> u32 {
        (self.hasher.hash_one(key).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
    }

    #[inline]
    pub(crate) fn find(&self, hash: u32, mut equals: impl FnMut(usize) -> bool) -> Option<usize> {
        let mut at = self.home(hash);
        loop {
            let [stored, number] = *self.slots.get(at)?;
            let index = (number as usize).checked_sub(1)?;
            if stored == hash && equals(index) {
                return Some(index);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    #[inline]
    pub(crate) fn insert(&mut self, hash: u32, index: usize) {
        self.reserve(1);
        self.place([hash, index as u32 + 1]);
        self.len += 1;
    }

    #[inline]
    pub(crate) fn reserve(&mut self, count: usize) {
        if (self.len + count) * 4 > self.slots.len() * 3 {
            self.grow(self.len + count);
        }
    }

    pub(crate) fn clear(&mut self) {
        if core::mem::take(&mut self.len) > 0 {
            self.slots.fill([0; 2]);
        }
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        let slots = alloc::vec![[0; 2]; (len * 4 / 3 + 1).next_power_of_two().max(64)];
        for slot in core::mem::replace(&mut self.slots, slots) {
            if slot[1] > 0 {
                self.place(slot);
            }
        }
    }

    /// Keeps the order of hashes, so that growing writes in sequence.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline]
    fn place(&mut self, slot: [u32; 2]) {
        let mut at = self.home(slot[0]);
        while self.slots[at][1] > 0 {
            at = (at + 1) & (self.slots.len() - 1);
        }
        self.slots[at] = slot;
    }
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

    /// The first of these indices that has an item.
    #[inline]
    pub(crate) fn first_in(&self, indices: Range<usize>) -> Option<usize> {
        let slots = self.slots.get(indices.start..indices.end.min(self.slots.len()))?;
        let empty = slots.as_chunks::<8>().0.iter().take_while(|&group| *group == [0; 8]).count();
        let position = slots[8 * empty..].iter().position(|&slot| slot > 0)?;
        Some(indices.start + 8 * empty + position)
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
