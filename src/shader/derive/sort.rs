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

#[cfg(test)]
mod tests {
    use super::sort_like_dxc;

    /// The expected orders are those of `std::sort` in GNU's library.
    fn order(keys: &[u8]) -> Vec<usize> {
        let mut positions: Vec<_> = (0..keys.len()).collect();
        sort_like_dxc(&mut positions, |&position| keys[position]);
        positions
    }

    #[test]
    fn ties_move_as_partitioning_moves_them() {
        let expected = [
            10, 20, 25, 15, 30, 35, 5, 0, 33, 8, 28, 13, 3, 38, 23, 18, 31, 1, 36, 26, 21, 6, 16,
            11, 39, 19, 4, 34, 9, 29, 14, 24, 12, 27, 32, 7, 17, 37, 2, 22,
        ];
        assert_eq!(order(&[0, 2, 4, 1, 3].repeat(8)), expected);
    }

    #[test]
    fn keys_that_defeat_the_pivot_end_in_heapsort() {
        let keys = [
            27, 1, 29, 3, 27, 5, 27, 7, 28, 9, 30, 11, 30, 13, 28, 15, 26, 17, 26, 19, 30, 21, 24,
            23, 28, 26, 29, 27, 30, 28, 26, 29, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 30, 27,
            28, 30, 26, 28, 29, 26, 27, 29, 30, 27, 28, 30, 26, 28, 29, 25, 27, 29,
        ];
        let expected = [
            32, 1, 33, 3, 34, 5, 35, 7, 36, 9, 37, 11, 38, 13, 39, 15, 40, 17, 41, 19, 42, 21, 43,
            23, 22, 61, 51, 25, 18, 48, 16, 58, 30, 27, 62, 45, 4, 6, 0, 55, 52, 56, 59, 46, 29,
            49, 8, 14, 24, 31, 60, 63, 2, 50, 26, 53, 57, 20, 28, 44, 47, 10, 12, 54,
        ];
        assert_eq!(order(&keys), expected);
    }
}
