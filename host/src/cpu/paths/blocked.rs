//! The working copy of a graph, and blocked Floyd-Warshall on it.
//!
//! A round takes a run of pivots. It closes their square, extends their rows by one min-plus
//! product with that square, and then improves every other row by one product with those rows.

use super::kernels::{Operands, TILE_ROWS, close, strip};
use super::number::{Length, convert_scaled};
use super::scratch::Scratch;
use super::survey::PASS_ROWS;
use crate::cpu::crew::{Crew, PASS_COST};
use crate::cpu::rows::{Rows, ranges};
use crate::error::Result;
use fearless_simd::Level;
use ferrokern_kernels::paths::rules::Scaling;
use std::ops::Range;

/// Up to this size the textbook loop is faster than rounds.
const UNBLOCKED_MAX: usize = 32;

/// The most rows in one task of a round.
const BAND_ROWS: usize = 32;

/// Pivots in a round. More of them spread the cost of loading a tile, but their square is closed
/// by one thread in the slower loop.
fn depth(n: usize) -> usize {
    if n <= UNBLOCKED_MAX { 0 } else { (n / 16).next_power_of_two().clamp(16, 128) }
}

/// An n x n matrix padded with "no edge" to whole tiles and strips, and the buffers of a round.
pub(super) struct WorkingCopy<'a, C> {
    n: usize,
    strip: usize,
    stride: usize,
    cells: &'a mut [C],
    square: &'a mut [C],
    /// The pivots' rows, strip by strip.
    pivot_rows: &'a mut [C],
    /// The operand that a product overwrites, as it was before.
    before: &'a mut [C],
}

impl<'a, C: Length> WorkingCopy<'a, C> {
    /// The cells of the matrix, of one panel, and of the square.
    fn lengths(level: Level, n: usize) -> [usize; 3] {
        let (strip, depth) = (strip::<C>(level), depth(n));
        let stride = n.next_multiple_of(strip);
        [
            n.next_multiple_of(TILE_ROWS) * stride,
            depth * stride,
            depth * depth.next_multiple_of(strip),
        ]
    }

    /// The memory that it takes.
    pub fn bytes(level: Level, n: usize) -> usize {
        let [cells, panel, square] = Self::lengths(level, n);
        Scratch::bytes_for::<C>(cells + 2 * panel + square)
    }

    /// Its cells hold what the last copy of this shape and type left in `scratch`, or anything.
    pub fn new(level: Level, scratch: &'a mut Scratch, n: usize) -> Result<Self> {
        let (strip, [cells, panel, square]) = (strip::<C>(level), Self::lengths(level, n));
        let stride = n.next_multiple_of(strip);
        let (cells, rest) = scratch.take(cells + 2 * panel + square)?.split_at_mut(cells);
        let (pivot_rows, rest) = rest.split_at_mut(panel);
        let (before, square) = rest.split_at_mut(panel);
        Ok(Self { n, strip, stride, cells, square, pivot_rows, before })
    }

    pub fn rows(&self) -> Rows<'_, C> {
        Rows::within(self.cells, self.n, self.n, self.stride)
    }

    /// Copies the weights, without positive self loops.
    pub fn load<T: Length>(
        &mut self,
        crew: &mut Crew,
        weights: Rows<T>,
        scaling: Scaling,
    ) -> Result<()> {
        let (level, n, stride) = (crew.level, self.n, self.stride);
        let bands = self.cells.chunks_mut(PASS_ROWS * stride).zip(ranges(n, PASS_ROWS));
        crew.run(bands, PASS_ROWS * n * PASS_COST, |(band, rows)| {
            band.fill(C::NO_EDGE);
            for (cells, row) in band.chunks_mut(stride).zip(rows) {
                convert_scaled(level, weights.row(row), cells, scaling);
                if cells[row] > C::default() {
                    cells[row] = C::default();
                }
            }
        })
    }

    /// Turns weights into distances, or returns a vertex on a negative cycle.
    pub fn solve(&mut self, crew: &mut Crew) -> Result<Option<usize>> {
        if self.n <= UNBLOCKED_MAX {
            if let Some(vertex) = close(crew.level, self.cells, self.n, self.stride) {
                return Ok(Some(vertex));
            }
        } else {
            for pivots in ranges(self.n, depth(self.n)) {
                if let Some(vertex) = self.close_square(crew, &pivots) {
                    return Ok(Some(vertex));
                }
                self.extend_pivot_rows(crew, &pivots)?;
                self.improve_all_rows(crew, &pivots)?;
            }
        }
        // Rounding round a cycle of weight zero may have left a trace.
        self.cells.iter_mut().step_by(self.stride + 1).take(self.n).for_each(|cell| {
            *cell = C::default();
        });
        Ok(None)
    }

    fn close_square(&mut self, crew: &Crew, pivots: &Range<usize>) -> Option<usize> {
        let (depth, stride) = (pivots.len(), pivots.len().next_multiple_of(self.strip));
        self.square.fill(C::NO_EDGE);
        for (square, pivot) in self.square.chunks_mut(stride).zip(pivots.clone()) {
            square[..depth].copy_from_slice(&self.cells[pivot * self.stride..][pivots.clone()]);
        }
        close(crew.level, self.square, depth, stride).map(|pivot| pivots.start + pivot)
    }

    fn extend_pivot_rows(&mut self, crew: &mut Crew, pivots: &Range<usize>) -> Result<()> {
        let (level, n, stride, strip) = (crew.level, self.n, self.stride, self.strip);
        let (depth, square) = (pivots.len().next_multiple_of(TILE_ROWS), &*self.square);
        let rows = &self.cells[pivots.start * stride..][..depth * stride];
        let strips = (self.pivot_rows.chunks_mut(depth * strip))
            .zip(self.before.chunks_mut(depth * strip))
            .zip(ranges(n, strip));
        crew.run(strips, depth * depth * strip, |((target, before), cols)| {
            for (before, row) in before.chunks_exact_mut(strip).zip(rows.chunks(stride)) {
                before.copy_from_slice(&row[cols.start..][..strip]);
            }
            target.copy_from_slice(before);
            let (cols, left_stride) = (cols.len(), depth.next_multiple_of(strip));
            let (target_stride, left, right) = (strip, square, &*before);
            Operands { target, target_stride, cols, left, left_stride, right, depth }.relax(level);
        })
    }

    fn improve_all_rows(&mut self, crew: &mut Crew, pivots: &Range<usize>) -> Result<()> {
        let (level, n, stride, strip) = (crew.level, self.n, self.stride, self.strip);
        let (depth, right) = (pivots.len().next_multiple_of(TILE_ROWS), &*self.pivot_rows);
        // It divides a full round, so a band has only pivots or none.
        let band_rows = BAND_ROWS.min(self::depth(n));
        let bands = (self.cells.chunks_mut(band_rows * stride))
            .zip(self.before.chunks_mut(band_rows * depth))
            .zip((0..n).step_by(band_rows));
        crew.run(bands, band_rows * depth * n, |((target, left), first)| {
            if pivots.contains(&first) {
                for (row, pivot) in target.chunks_mut(stride).zip(first - pivots.start..) {
                    for (index, cells) in row.chunks_exact_mut(strip).enumerate() {
                        cells.copy_from_slice(&right[(index * depth + pivot) * strip..][..strip]);
                    }
                }
                return;
            }
            for (left, row) in left.chunks_mut(depth).zip(target.chunks(stride)) {
                left.copy_from_slice(&row[pivots.start..][..depth]);
            }
            let (target_stride, left_stride) = (stride, depth);
            Operands { target, target_stride, cols: n, left, left_stride, right, depth }
                .relax(level);
        })
    }
}
