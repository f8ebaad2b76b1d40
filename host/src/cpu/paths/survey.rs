//! One pass over a square matrix, to learn which method suits it.

use super::number::{Length, convert};
use crate::cpu::crew::{Crew, PASS_COST};
use crate::cpu::rows::{Rows, ranges};
use crate::error::Result;
use crate::paths::method::Survey;
use crate::threads::lock;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use std::sync::Mutex;

/// Rows in one task of a pass over a matrix.
pub(super) const PASS_ROWS: usize = 64;

/// Cells that are widened to `f64` at a time: a multiple of every vector's length.
const PIECE: usize = 256;

/// From here on every `f64` is whole, so adding it rounds.
const ALL_WHOLE: f64 = (1_u64 << 52) as f64;

const NOTHING: Survey = Survey { largest: 0.0, smallest: 0.0, whole: true, has_gaps: false };

/// A NaN counts as -infinity, so an invalid weight shows in [`Survey::smallest`].
pub(super) fn survey<T: Length>(crew: &mut Crew, matrix: Rows<T>) -> Result<Survey> {
    let (level, n) = (crew.level, matrix.cols());
    let whole_matrix = Mutex::new(NOTHING);
    crew.run(ranges(n, PASS_ROWS), PASS_ROWS * n * PASS_COST, |rows| {
        let band = matrix.band(rows.clone()).joined();
        let (mut found, mut lengths) = (NOTHING, [0.0; PIECE]);
        // Counted from the start of the next piece.
        let mut diagonal = rows.start;
        for piece in (0..band.rows()).flat_map(|row| band.row(row).chunks(PIECE)) {
            convert(level, piece, &mut lengths);
            while diagonal < piece.len() {
                if lengths[diagonal] > 0.0 {
                    lengths[diagonal] = 0.0;
                }
                diagonal += n + 1;
            }
            diagonal -= piece.len();
            lengths[piece.len()..].fill(0.0);
            found = merge(found, survey_piece(level, &lengths[..piece.len().next_multiple_of(8)]));
        }
        let mut whole_matrix = lock(&whole_matrix);
        *whole_matrix = merge(*whole_matrix, found);
    })?;
    Ok(*lock(&whole_matrix))
}

fn merge(a: Survey, b: Survey) -> Survey {
    Survey {
        largest: a.largest.max(b.largest),
        smallest: a.smallest.min(b.smallest),
        whole: a.whole && b.whole,
        has_gaps: a.has_gaps || b.has_gaps,
    }
}

fn survey_piece(level: Level, lengths: &[f64]) -> Survey {
    #[inline(always)]
    fn generic<S: Simd>(simd: S, lengths: &[f64]) -> Survey {
        let splat = |value| S::f64s::splat(simd, value);
        let (zero, lowest) = (splat(0.0), splat(f64::NEG_INFINITY));
        let (mut largest, mut smallest) = (zero, zero);
        let mut gaps = S::mask64s::splat(simd, false);
        let mut whole = !gaps;
        for lengths in lengths.chunks_exact(S::f64s::LEN) {
            let length = S::f64s::from_slice(simd, lengths);
            let length = length.simd_gt(lowest).select(length, lowest);
            let gap = length.simd_eq(f64::INFINITY);
            gaps |= gap;
            largest = largest.max(gap.select(zero, length));
            smallest = smallest.min(length);
            let magnitude = length.abs().min(ALL_WHOLE);
            whole &= (magnitude + ALL_WHOLE - ALL_WHOLE).simd_eq(magnitude);
        }
        Survey {
            largest: largest.reduce_max(),
            smallest: smallest.reduce_min(),
            whole: whole.all_true(),
            has_gaps: gaps.any_true(),
        }
    }
    dispatch!(level, simd => generic(simd, lengths))
}

/// The first cell in storage order that passes `test`.
pub(super) fn first_cell<T: Length>(
    matrix: Rows<T>,
    test: impl Fn(f64) -> bool,
) -> Option<(usize, usize)> {
    (0..matrix.rows())
        .find_map(|row| Some((row, matrix.row(row).iter().position(|cell| test(cell.widen()))?)))
}
