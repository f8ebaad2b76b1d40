//! Cuts a large copy into pieces for several threads.

use crate::raw::RawMatrix;
use std::ptr;

/// # Safety
///
/// `from` may be read and `to` written. They are apart, and have one shape.
pub unsafe fn copy_rows(from: RawMatrix, to: RawMatrix) {
    let (from, to) = flatten(from, to);
    for row in 0..from.rows {
        // SAFETY: the caller's promise.
        unsafe { ptr::copy_nonoverlapping(from.row::<u8>(row), to.row(row), from.row_bytes()) };
    }
}

fn flatten(from: RawMatrix, to: RawMatrix) -> (RawMatrix, RawMatrix) {
    if from.is_dense() && to.is_dense() { (from.flat(), to.flat()) } else { (from, to) }
}

/// A copy between two matrices of one shape, cut into windows of a bounded size.
pub struct Pieces {
    from: RawMatrix,
    to: RawMatrix,
    rows: usize,
    cols: usize,
}

impl Pieces {
    /// The matrices are not empty.
    pub fn new(from: RawMatrix, to: RawMatrix, max_bytes: usize) -> Self {
        let (from, to) = flatten(from, to);
        let cols = from.cols.min(max_bytes / from.scalar.size());
        Self { from, to, rows: (max_bytes / from.row_bytes()).max(1), cols }
    }

    pub fn count(&self) -> usize {
        self.from.rows.div_ceil(self.rows) * self.from.cols.div_ceil(self.cols)
    }

    pub fn get(&self, index: usize) -> Option<(RawMatrix, RawMatrix)> {
        let across = self.from.cols.div_ceil(self.cols);
        let (row, col) = (index / across * self.rows, index % across * self.cols);
        let window = |matrix: RawMatrix| {
            let (rows, cols) = (matrix.rows.min(row + self.rows), matrix.cols.min(col + self.cols));
            matrix.window(row..rows, col..cols).ok()
        };
        window(self.from).zip(window(self.to)).filter(|_| index < self.count())
    }
}
