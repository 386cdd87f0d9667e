//! Decisions that cannot fail: when the input runs out, each takes its plainest outcome.

use std::ops::RangeInclusive;

use arbitrary::Unstructured;

pub(super) struct Choices<'a, 'data>(pub(super) &'a mut Unstructured<'data>);

impl Choices<'_, '_> {
    pub(super) fn number(&mut self, range: RangeInclusive<u32>) -> u32 {
        let least = *range.start();
        self.0.int_in_range(range).unwrap_or(least)
    }

    pub(super) fn one_in(&mut self, count: u32) -> bool {
        self.number(1..=count) == count
    }

    pub(super) fn index(&mut self, len: usize) -> usize {
        self.0.choose_index(len).unwrap_or(0)
    }

    pub(super) fn pick<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.index(N)]
    }

    pub(super) fn any<T>(&mut self, mut items: impl Iterator<Item = T> + Clone) -> Option<T> {
        items.nth(self.index(items.clone().count()))
    }
}
