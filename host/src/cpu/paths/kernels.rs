//! The two cubic loops.

use super::number::Length;
use fearless_simd::{Level, Simd, SimdBase, dispatch};

/// The rows of a register tile, which is two vectors wide. Its 8 sums hide the latency of `min`,
/// and fit in 16 registers with their operands.
pub(super) const TILE_ROWS: usize = 4;

/// Rows are a whole number of strips. A strip is two of the widest vectors, so that the layout is
/// the same on every processor.
pub(super) const fn strip<C>() -> usize {
    128 / size_of::<C>()
}

/// The textbook loop, on `n` rows that lie `stride` apart. It stops at the first pivot whose own
/// diagonal is negative and returns it: no earlier one closed a negative cycle, so this is on one.
pub(super) fn close<C: Length>(
    level: Level,
    cells: &mut [C],
    n: usize,
    stride: usize,
) -> Option<usize> {
    #[inline(always)]
    fn generic<S: Simd, C: Length>(
        simd: S,
        cells: &mut [C],
        n: usize,
        stride: usize,
    ) -> Option<usize> {
        let lanes = C::Vector::<S>::LEN;
        for pivot in 0..n {
            if cells[pivot * stride + pivot] < C::default() {
                return Some(pivot);
            }
            for col in (0..n).step_by(2 * lanes) {
                let onward = load_pair::<S, C>(simd, &cells[pivot * stride + col..]);
                let mut rest = &mut *cells;
                while let Some((row, below)) = rest.split_at_mut_checked(stride) {
                    let to_pivot = C::Vector::<S>::splat(simd, row[pivot]);
                    let row = &mut row[col..][..2 * lanes];
                    let best = relax_pair(load_pair::<S, C>(simd, row), to_pivot, onward);
                    store_pair(best, row);
                    rest = below;
                }
            }
        }
        None
    }
    dispatch!(level, simd => generic(simd, &mut cells[..n * stride], n, stride))
}

/// The operands of `target[i][j] = min(target[i][j], left[i][k] + right[k][j])` for every `k`.
pub(super) struct Product<'a, C> {
    /// A multiple of [`TILE_ROWS`] rows.
    pub target: &'a mut [C],
    pub target_stride: usize,
    /// Columns from here on are padding.
    pub cols: usize,
    /// As many rows, of `depth` cells.
    pub left: &'a [C],
    pub left_stride: usize,
    /// One strip after another, each of `depth` rows.
    pub right: &'a [C],
    pub depth: usize,
}

/// Strips that all rows pass over before the next are read: 128 kB at most, which stays in the
/// second-level cache.
const STRIPS_AT_ONCE: usize = 8;

impl<C: Length> Product<'_, C> {
    pub fn relax(self, level: Level) {
        dispatch!(level, simd => self.relax_with(simd));
    }

    #[inline(always)]
    fn relax_with<S: Simd>(self, simd: S) {
        let Self { target, target_stride, cols, left, left_stride, right, depth } = self;
        let (strip, width) = (strip::<C>(), 2 * C::Vector::<S>::LEN);
        for first in (0..cols).step_by(STRIPS_AT_ONCE * strip) {
            let block = first..cols.min(first + STRIPS_AT_ONCE * strip);
            let targets = target.chunks_exact_mut(TILE_ROWS * target_stride);
            for (target, left) in targets.zip(left.chunks(TILE_ROWS * left_stride)) {
                let left = std::array::from_fn(|row| &left[row * left_stride..][..depth]);
                // In a sparse graph most rows reach none of the early pivots.
                if left.iter().all(|row| row.iter().all(|&cell| cell == C::NO_EDGE)) {
                    continue;
                }
                for col in block.clone().step_by(width) {
                    let right = &right[col / strip * strip * depth..][..strip * depth];
                    relax_tile(simd, &mut target[col..], target_stride, left, right, col % strip);
                }
            }
        }
    }
}

/// Keeps a tile in registers while it passes over columns `offset..` of one strip.
#[inline(always)]
fn relax_tile<S: Simd, C: Length>(
    simd: S,
    target: &mut [C],
    stride: usize,
    left: [&[C]; TILE_ROWS],
    right: &[C],
    offset: usize,
) {
    let mut tile = [[C::Vector::<S>::splat(simd, C::NO_EDGE); 2]; TILE_ROWS];
    for (row, best) in tile.iter_mut().enumerate() {
        *best = load_pair::<S, C>(simd, &target[row * stride..]);
    }
    let [a, b, c, d] = left;
    for ((((right, &a), &b), &c), &d) in
        right.chunks_exact(strip::<C>()).zip(a).zip(b).zip(c).zip(d)
    {
        let onward = load_pair::<S, C>(simd, &right[offset..]);
        for (best, to_pivot) in tile.iter_mut().zip([a, b, c, d]) {
            *best = relax_pair(*best, C::Vector::<S>::splat(simd, to_pivot), onward);
        }
    }
    for (row, best) in tile.into_iter().enumerate() {
        store_pair(best, &mut target[row * stride..]);
    }
}

#[inline(always)]
fn relax_pair<S: Simd, V: SimdBase<S>>(best: [V; 2], to_pivot: V, onward: [V; 2]) -> [V; 2] {
    [best[0].min(to_pivot + onward[0]), best[1].min(to_pivot + onward[1])]
}

#[inline(always)]
fn load_pair<S: Simd, C: Length>(simd: S, cells: &[C]) -> [C::Vector<S>; 2] {
    let lanes = C::Vector::<S>::LEN;
    let (first, second) = cells[..2 * lanes].split_at(lanes);
    [C::Vector::<S>::from_slice(simd, first), C::Vector::<S>::from_slice(simd, second)]
}

#[inline(always)]
fn store_pair<S: Simd, V: SimdBase<S>>(pair: [V; 2], cells: &mut [V::Element]) {
    let (first, second) = cells[..2 * V::LEN].split_at_mut(V::LEN);
    pair[0].store_slice(first);
    pair[1].store_slice(second);
}
