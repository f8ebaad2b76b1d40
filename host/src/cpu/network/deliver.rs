//! Takes the wanted rows out of a stripe.

use super::Stripe;
use super::rows::Row;
use crate::cpu::CACHE_LINE;
use crate::cpu::paths::number::Length;
use crate::element::for_weight;
use crate::network::pass::Pass;
use crate::network::plan::LANES;
use crate::pages::prefetch;
use crate::raw::RawMatrix;
use fearless_simd::{Level, Simd, SimdBase, dispatch, f64x4};
use ferrokern_kernels::network::totals::Totals;
use ferrokern_kernels::paths::rules::lesser;
use std::hint::select_unpredictable;
use std::slice;

/// The rows of a stripe that are turned into columns together. They stay in the first-level cache
/// while each row of the result gets a run that is long enough for memory.
const BAND: usize = 64;

/// Writes the cells of row `others[i]` to column `i` of the rows `anchors` of `out`; or, unless
/// `lanes_are_rows`, to those columns of row `i`.
///
/// # Safety
///
/// `out` is host memory that has those cells, and nothing else uses them.
pub(super) unsafe fn write(
    level: Level,
    pass: &Pass,
    stripe: &Stripe,
    anchors: &[u32],
    others: &[u32],
    out: RawMatrix,
    lanes_are_rows: bool,
) {
    for_weight!(out.scalar, T => {
        let writer = Writer { anchors, others, out, largest: pass.largest_kept(), none: pass.none() };
        // SAFETY: the caller's promise.
        dispatch!(level, simd => unsafe {
            match (stripe.lanes, lanes_are_rows) {
                (1, true) => writer.row::<T>(stripe.cells),
                (_, true) => writer.rows::<_, T>(simd, stripe.cells.as_chunks().0),
                (_, false) => writer.columns::<T>(stripe),
            }
        })
    })
}

/// Its methods have the safety rules of [`write`].
#[derive(Clone, Copy)]
struct Writer<'a> {
    anchors: &'a [u32],
    others: &'a [u32],
    out: RawMatrix,
    largest: f64,
    none: f64,
}

impl Writer<'_> {
    #[inline(always)]
    fn convert<T: Length>(&self, cell: f64) -> T {
        T::narrow(select_unpredictable(cell <= self.largest, cell, self.none))
    }

    /// # Safety
    ///
    /// As for [`write`].
    #[inline(always)]
    unsafe fn row<T: Length>(&self, cells: &[f64]) {
        let start = self.out.row::<T>(self.anchors[0] as usize);
        // SAFETY: the caller's promise.
        let row = unsafe { slice::from_raw_parts_mut(start, self.others.len()) };
        for (to, &other) in row.iter_mut().zip(self.others) {
            *to = self.convert(cells[other as usize]);
        }
    }

    /// # Safety
    ///
    /// As for [`write`].
    #[inline(always)]
    unsafe fn rows<S: Simd, T: Length>(self, simd: S, rows: &[Row]) {
        let (fours, rest) = self.others.as_chunks::<4>();
        for (first, band) in (0..).step_by(BAND / 4).zip(fours.chunks(BAND / 4)) {
            for (group, anchors) in (0..LANES / 4).zip(self.anchors.chunks(4)) {
                // A short last group writes its last row more than once, and the right cells last.
                let mut to = [std::ptr::null_mut::<[T; 4]>(); 4];
                for (lane, to) in to.iter_mut().enumerate() {
                    *to = self.out.row(anchors[lane.min(anchors.len() - 1)] as usize);
                }
                for (index, others) in (first..).zip(band) {
                    // The processor cannot foresee so many streams.
                    if let Some(later) = fours.get(index + BAND / 4) {
                        let row = rows.as_ptr().wrapping_add(later[group] as usize);
                        prefetch(row);
                        prefetch(row.wrapping_byte_add(CACHE_LINE));
                    }
                    to.iter().for_each(|to| prefetch(to.wrapping_add(index + BAND / 4)));
                    let columns = transposed(simd, rows, others, 4 * group);
                    for lane in (0..4).rev() {
                        let mut cells = [T::NO_EDGE; 4];
                        for (cell, from) in cells.iter_mut().zip(columns[lane].to_array()) {
                            *cell = self.convert(from);
                        }
                        // SAFETY: the caller's promise.
                        unsafe { to[lane].add(index).write(cells) };
                    }
                }
            }
        }
        for (col, &other) in (4 * fours.len()..).zip(rest) {
            for (&cell, &anchor) in rows[other as usize].iter().zip(self.anchors) {
                // SAFETY: the caller's promise.
                unsafe { self.out.row::<T>(anchor as usize).add(col).write(self.convert(cell)) };
            }
        }
    }

    /// # Safety
    ///
    /// As for [`write`].
    #[inline(always)]
    unsafe fn columns<T: Length>(&self, stripe: &Stripe) {
        for (row, &other) in self.others.iter().enumerate() {
            let cells = &stripe.cells[other as usize * stripe.lanes..];
            for (&cell, &anchor) in cells.iter().zip(self.anchors) {
                // SAFETY: the caller's promise.
                unsafe { self.out.row::<T>(row).add(anchor as usize).write(self.convert(cell)) };
            }
        }
    }
}

/// Four lanes from `first` on, of four rows: one vector for each lane.
#[inline(always)]
fn transposed<S: Simd>(simd: S, rows: &[Row], others: &[u32; 4], first: usize) -> [f64x4<S>; 4] {
    let mut four = [f64x4::splat(simd, 0.0); 4];
    for (vector, &other) in four.iter_mut().zip(others) {
        *vector = f64x4::from_slice(simd, &rows[other as usize][first..][..4]);
    }
    let [a, b, c, d] = four;
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let (low, high) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [low.0, low.1, high.0, high.1]
}

/// The totals of each lane over the rows `others`. `cutoff` is finite.
pub(super) fn totals(
    level: Level,
    stripe: &Stripe,
    others: &[u32],
    cutoff: f64,
) -> [Totals; LANES] {
    if stripe.lanes == 1 {
        let each = others.iter().map(|&other| Totals::of_one(stripe.cells[other as usize], cutoff));
        return [each.fold(Totals::NONE, Totals::join); LANES];
    }
    let rows: &[Row] = stripe.cells.as_chunks().0;
    dispatch!(level, _ => {
        // A vector for each field, which an array of totals would not give.
        let (mut reached, mut sum) = ([0.0; LANES], [0.0; LANES]);
        let (mut least_negated, mut least) = ([f64::INFINITY; LANES], [f64::INFINITY; LANES]);
        for &other in others {
            for (lane, &cell) in rows[other as usize].iter().enumerate() {
                let if_kept = |kept: f64, not: f64| select_unpredictable(cell <= cutoff, kept, not);
                reached[lane] += if_kept(1.0, 0.0);
                sum[lane] += if_kept(cell, 0.0);
                least_negated[lane] = lesser(if_kept(-cell, f64::INFINITY), least_negated[lane]);
                least[lane] = lesser(if_kept(cell, f64::INFINITY), least[lane]);
            }
        }
        std::array::from_fn(|lane| Totals {
            reached: reached[lane],
            sum: sum[lane],
            largest: -least_negated[lane],
            smallest: least[lane],
        })
    })
}
