//! The order of signature rows.
//!
//! DXC sorts them with an unstable sort, rows do tie, and its validator compares bytes. So this
//! moves ties exactly as the introsort of GNU's C++ library does.

/// Ranges up to this size are left to the final, stable pass.
const SMALL: usize = 16;

pub(super) fn sort_like_dxc<T, K: Ord>(rows: &mut [T], key: impl Fn(&T) -> K) {
    if rows.len() > SMALL {
        roughly_sort(rows, 2 * rows.len().ilog2(), &|a, b| key(a) < key(b));
    }
    rows.sort_by_key(key);
}

fn roughly_sort<T>(rows: &mut [T], depth: u32, less: &impl Fn(&T, &T) -> bool) {
    if rows.len() <= SMALL {
        return;
    }
    let Some(depth) = depth.checked_sub(1) else { return heapsort(rows, less) };
    let cut = partition(rows, less);
    let (low, high) = rows.split_at_mut(cut);
    roughly_sort(low, depth, less);
    roughly_sort(high, depth, less);
}

/// The median of three rows goes first as the pivot, and keeps both scans inside the range.
fn partition<T>(rows: &mut [T], less: &impl Fn(&T, &T) -> bool) -> usize {
    let (second, middle, last) = (1, rows.len() / 2, rows.len() - 1);
    let is_less = |a: usize, b: usize| less(&rows[a], &rows[b]);
    let (lower, upper) = if is_less(second, middle) { (second, middle) } else { (middle, second) };
    let pivot = if is_less(upper, last) {
        upper
    } else if is_less(lower, last) {
        last
    } else {
        lower
    };
    rows.swap(0, pivot);
    let (mut up, mut down) = (1, last);
    loop {
        while less(&rows[up], &rows[0]) {
            up += 1;
        }
        while less(&rows[0], &rows[down]) {
            down -= 1;
        }
        if up >= down {
            return up;
        }
        rows.swap(up, down);
        (up, down) = (up + 1, down - 1);
    }
}

fn heapsort<T>(rows: &mut [T], less: &impl Fn(&T, &T) -> bool) {
    for top in (0..rows.len() / 2).rev() {
        sift(rows, top, less);
    }
    for end in (1..rows.len()).rev() {
        rows.swap(0, end);
        sift(&mut rows[..end], 0, less);
    }
}

/// Sinks a row to a leaf along the greater children, then lets it rise to its place.
fn sift<T>(heap: &mut [T], top: usize, less: &impl Fn(&T, &T) -> bool) {
    let mut at = top;
    while 2 * at + 1 < heap.len() {
        let (left, right) = (2 * at + 1, 2 * at + 2);
        let child =
            if right == heap.len() || less(&heap[right], &heap[left]) { left } else { right };
        heap.swap(at, child);
        at = child;
    }
    while at > top && less(&heap[(at - 1) / 2], &heap[at]) {
        heap.swap(at, (at - 1) / 2);
        at = (at - 1) / 2;
    }
}
