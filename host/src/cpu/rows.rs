//! A typed, read-only view of pitched rows that never forms a slice over padding.

use crate::raw::RawMatrix;
pub(super) use crate::raw::ranges;
use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

/// At least one row of at least one element.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a, T> {
    start: *const T,
    rows: usize,
    cols: usize,
    /// Elements from one row to the next.
    stride: usize,
    memory: PhantomData<&'a [T]>,
}

// SAFETY: it stands for shared slices of `T`.
unsafe impl<T: Sync> Send for Rows<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Rows<'_, T> {}

impl<'a, T: Copy> Rows<'a, T> {
    /// # Safety
    ///
    /// `matrix` is live host memory that holds `T`, and is not written while a row is in use.
    pub unsafe fn new(matrix: RawMatrix) -> Self {
        let (start, stride) = (matrix.row(0), matrix.pitch / size_of::<T>());
        Self { start, rows: matrix.rows, cols: matrix.cols, stride, memory: PhantomData }
    }

    pub fn within(cells: &'a [T], rows: usize, cols: usize, stride: usize) -> Self {
        assert!((rows - 1) * stride + cols <= cells.len());
        Self { start: cells.as_ptr(), rows, cols, stride, memory: PhantomData }
    }

    pub fn rows(self) -> usize {
        self.rows
    }

    pub fn cols(self) -> usize {
        self.cols
    }

    pub fn len(self) -> usize {
        self.rows * self.cols
    }

    #[inline(always)]
    pub fn row(self, row: usize) -> &'a [T] {
        assert!(row < self.rows);
        // SAFETY: every constructor makes sure that each row is readable.
        unsafe { slice::from_raw_parts(self.start.add(row * self.stride), self.cols) }
    }

    /// The first element of each row.
    #[inline(always)]
    pub fn first_column(self) -> impl Iterator<Item = T> {
        // SAFETY: every row is readable, and has an element.
        (0..self.rows).map(move |row| unsafe { *self.start.add(row * self.stride) })
    }

    /// Every element, if there is no padding between them.
    pub fn as_slice(self) -> Option<&'a [T]> {
        // SAFETY: the rows are readable, and they adjoin.
        (self.rows == 1 || self.stride == self.cols)
            .then(|| unsafe { slice::from_raw_parts(self.start, self.len()) })
    }

    /// The same elements in the same order, as one row if there is no padding.
    pub fn joined(self) -> Self {
        self.as_slice().map_or(self, |all| Self::within(all, 1, all.len(), all.len()))
    }

    pub fn band(self, rows: Range<usize>) -> Self {
        assert!(rows.start < rows.end && rows.end <= self.rows);
        Self { start: self.start.wrapping_add(rows.start * self.stride), rows: rows.len(), ..self }
    }

    pub fn split_rows(self, at: usize) -> (Self, Self) {
        (self.band(0..at), self.band(at..self.rows))
    }

    pub fn split_cols(self, at: usize) -> (Self, Self) {
        assert!(0 < at && at < self.cols);
        let right = Self { start: self.start.wrapping_add(at), cols: self.cols - at, ..self };
        (Self { cols: at, ..self }, right)
    }
}
