//! The vector loops that sum the small pieces of a matrix.

use super::summation::Summation;
use crate::cpu::rows::Rows;
use fearless_simd::{Level, dispatch};
use std::any::TypeId;
use std::array;
use std::hint::black_box;

/// The most elements that [`sum`] takes, or one row of [`row_means`].
pub(super) const LEAF_LEN: usize = 8192;

/// The most rows that are summed into one value.
pub(super) const LEAF_ROWS: usize = 256;

/// The most rows that [`column_sum`] takes.
pub(super) const COLUMN_ROWS: usize = 2048;

/// Independent sums: enough to hide the latency of an add, and the same on every processor.
const LANES: usize = 16;

/// Rows that are added up before a column's sum is stored again.
const ROWS_AT_ONCE: usize = 4;

pub(super) fn sum<S: Summation>(level: Level, matrix: Rows<S::Element>) -> S::Sum {
    dispatch!(level, _ => {
        let mut sum = S::Sum::default();
        for row in 0..matrix.rows() {
            sum = S::plus(sum, row_sum::<S>(matrix.row(row)));
        }
        sum
    })
}

/// As [`sum`] for one column with padding, which no vector can load.
pub(super) fn column_sum<S: Summation>(column: Rows<S::Element>) -> S::Sum {
    let (mut even, mut odd) = (S::Sum::default(), S::Sum::default());
    for element in column.first_column() {
        (even, odd) = (odd, S::plus(even, S::term(element)));
    }
    S::plus(even, odd)
}

/// The means of rows of one element.
pub(super) fn copy_column<T: Copy + Into<f64>>(level: Level, column: Rows<T>, out: &mut [f64]) {
    match column.as_slice() {
        Some(all) => dispatch!(level, _ => {
            out.iter_mut().zip(all).for_each(|(mean, &element)| *mean = element.into());
        }),
        None => out
            .iter_mut()
            .zip(column.first_column())
            .for_each(|(mean, element)| *mean = element.into()),
    }
}

pub(super) fn row_means<S: Summation>(level: Level, matrix: Rows<S::Element>, out: &mut [f64]) {
    dispatch!(level, _ => {
        for (row, mean) in out.iter_mut().enumerate() {
            *mean = S::leaf_mean(row_sum::<S>(matrix.row(row)), matrix.cols());
        }
    });
}

#[inline(always)]
fn row_sum<S: Summation>(row: &[S::Element]) -> S::Sum {
    let (chunks, rest) = row.as_chunks::<LANES>();
    let mut sum = S::Sum::default();
    for &element in rest {
        sum = S::plus(sum, S::term(element));
    }
    if chunks.is_empty() {
        return sum;
    }
    let mut lanes = [S::Sum::default(); LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            lanes[lane] = S::plus(lanes[lane], S::term(chunk[lane]));
        }
    }
    if TypeId::of::<S::Sum>() == TypeId::of::<f64>() {
        // Floats must be added in order, and the compiler would narrow the loop's vectors to suit.
        lanes = black_box(lanes);
    }
    let [a, b, c, d] = array::from_fn(|lane| {
        S::plus(S::plus(lanes[lane], lanes[lane + 8]), S::plus(lanes[lane + 4], lanes[lane + 12]))
    });
    S::plus(sum, S::plus(S::plus(a, c), S::plus(b, d)))
}

/// Adds each column to its cell of `sums`.
pub(super) fn column_sums<S: Summation>(
    level: Level,
    matrix: Rows<S::Element>,
    sums: &mut [S::Sum],
) {
    dispatch!(level, _ => {
        let (matrix, sums) = (matrix, &mut sums[..matrix.cols()]);
        let grouped = matrix.rows() - matrix.rows() % ROWS_AT_ONCE;
        for first in (0..grouped).step_by(ROWS_AT_ONCE) {
            let [a, b, c, d]: [_; ROWS_AT_ONCE] = array::from_fn(|row| matrix.row(first + row));
            for ((((sum, &a), &b), &c), &d) in sums.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                let pairs = (S::plus(S::term(a), S::term(b)), S::plus(S::term(c), S::term(d)));
                *sum = S::plus(*sum, S::plus(pairs.0, pairs.1));
            }
        }
        for row in grouped..matrix.rows() {
            for (sum, &element) in sums.iter_mut().zip(matrix.row(row)) {
                *sum = S::plus(*sum, S::term(element));
            }
        }
    });
}

/// `zeros` is room for the sums.
pub(super) fn column_means<S: Summation>(
    level: Level,
    matrix: Rows<S::Element>,
    zeros: &mut [S::Sum],
    out: &mut [f64],
) {
    column_sums::<S>(level, matrix, zeros);
    let count = matrix.rows();
    dispatch!(level, _ => {
        for (mean, &sum) in out.iter_mut().zip(&*zeros) {
            *mean = S::leaf_mean(sum, count);
        }
    });
}
