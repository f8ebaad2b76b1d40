//! Compares the two triangles of a square matrix, or copies one to the other.

use super::survey::PASS_ROWS;
use crate::cpu::rows::{Rows, ranges};
use crate::crew::{Crew, PASS_COST};
use crate::error::Result;
use bytemuck::{Pod, bytes_of};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};

/// The columns that are walked down together. Their mirror images are as many streams of memory.
const COLUMNS: usize = 16;

/// Calls `visit` with each of these rows and some of its columns, until it has had all the cells
/// below the diagonal.
#[inline(always)]
fn below_diagonal(rows: Range<usize>, mut visit: impl FnMut(usize, Range<usize>)) {
    for cols in ranges(rows.end, COLUMNS) {
        rows.clone().for_each(|row| visit(row, cols.start..cols.end.min(row)));
    }
}

/// Whether each cell has the bits of its mirror image.
pub(super) fn is_symmetric<T: Pod + Sync>(crew: &mut Crew, matrix: Rows<T>) -> Result<bool> {
    let (n, differs) = (matrix.rows(), AtomicBool::new(false));
    let compare = |rows| {
        let mut is_same = true;
        if !differs.load(Relaxed) {
            below_diagonal(rows, |row, cols| {
                let cells = matrix.row(row);
                cols.for_each(|col| {
                    is_same &= bytes_of(&cells[col]) == bytes_of(&matrix.row(col)[row])
                });
            });
        }
        differs.fetch_or(!is_same, Relaxed);
    };
    // Most matrices show it in their first corner, with no thread woken.
    compare(0..n.min(COLUMNS));
    if !differs.load(Relaxed) {
        crew.run(ranges(n, PASS_ROWS), PASS_ROWS * n * PASS_COST, compare)?;
    }
    Ok(!differs.into_inner())
}

/// Copies the cells below the diagonal of `n` rows to those above it.
pub(super) fn mirror<C: Copy>(
    crew: &mut Crew,
    cells: &mut [C],
    n: usize,
    stride: usize,
) -> Result<()> {
    assert!(n <= stride && n * stride <= cells.len());
    let shared = AtomicPtr::new(cells.as_mut_ptr());
    crew.run(ranges(n, PASS_ROWS), PASS_ROWS * n * PASS_COST, |rows| {
        let cells = shared.load(Relaxed);
        below_diagonal(rows, |row, cols| {
            // SAFETY: both are in the slice. No cell that is read is written, and each that is has
            // one task.
            cols.for_each(|col| unsafe {
                *cells.add(col * stride + row) = *cells.add(row * stride + col)
            });
        });
    })
}
