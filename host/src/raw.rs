//! The checked, untyped description of an array that every view wraps and every back end takes.

use crate::element::{Element, Scalar};
use crate::error::{Error, Result};
use std::ops::{Bound, Range, RangeBounds};

/// Rows of elements in host or device memory. Its extent is known to fit the address space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RawMatrix {
    pub start: *mut u8,
    pub rows: usize,
    pub cols: usize,
    /// Bytes from one row to the next: a multiple of the element size, and at least a row.
    pub pitch: usize,
    pub scalar: Scalar,
}

// SAFETY: it is only a description; each access through it is `unsafe`.
unsafe impl Send for RawMatrix {}
// SAFETY: as above.
unsafe impl Sync for RawMatrix {}

/// No machine addresses more, so a larger extent is a mistake such as a negative length.
const MAX_BYTES: u128 = if usize::BITS < 64 { isize::MAX as u128 } else { 1 << 47 };

impl RawMatrix {
    /// Checks a shape. A `pitch` of 0 means no padding.
    pub fn new<T: Element>(
        start: *const T,
        rows: usize,
        cols: usize,
        pitch: usize,
    ) -> Result<Self> {
        let (size, name) = (size_of::<T>(), T::SCALAR.name());
        let row_bytes = cols as u128 * size as u128;
        let stride = if pitch == 0 { row_bytes } else { pitch as u128 };
        if row_bytes.max(stride).max(rows as u128) > MAX_BYTES
            || rows.saturating_sub(1) as u128 * stride + row_bytes > MAX_BYTES
        {
            return Err(Error::invalid(format!(
                "{rows} x {cols} {name} with a pitch of {pitch} bytes is larger than any memory"
            )));
        }
        if stride < row_bytes || !pitch.is_multiple_of(size) {
            return Err(Error::invalid(format!(
                "the pitch is in bytes: {cols} {name} in a row need a multiple of {size} that is \
                 at least {row_bytes}, or 0 for no padding, but it is {pitch}"
            )));
        }
        let start = start.cast_mut();
        let matrix =
            Self { start: start.cast(), rows, cols, pitch: stride as usize, scalar: T::SCALAR };
        if matrix.is_empty() {
            return Ok(matrix);
        }
        if start.is_null() || start.addr().checked_add(matrix.span()).is_none() {
            let what = if start.is_null() { "is null" } else { "runs off the end of memory" };
            return Err(Error::invalid(format!("the pointer to {rows} x {cols} {name} {what}")));
        }
        if !start.is_aligned() {
            return Err(Error::invalid(format!("the pointer {start:p} is misaligned for {name}")));
        }
        Ok(matrix)
    }

    /// One row, over memory that is known to exist.
    pub fn of_slice<T: Element>(slice: *const [T]) -> Self {
        let (cols, start) = (slice.len(), slice.cast_mut().cast());
        Self { start, rows: 1, cols, pitch: cols * size_of::<T>(), scalar: T::SCALAR }
    }

    /// Checks a shape, and that `slice` holds it.
    pub fn within<T: Element>(
        slice: *const [T],
        rows: usize,
        cols: usize,
        pitch: usize,
    ) -> Result<Self> {
        let matrix = Self::new(slice.cast::<T>(), rows, cols, pitch)?;
        let (needed, given) = (matrix.span() / size_of::<T>(), slice.len());
        if needed > given {
            return Err(Error::invalid(format!(
                "{rows} x {cols} with a pitch of {} bytes needs {needed} elements, but there are \
                 {given}",
                matrix.pitch
            )));
        }
        Ok(matrix)
    }

    pub fn len(&self) -> usize {
        self.rows * self.cols
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0 || self.cols == 0
    }

    pub fn row_bytes(&self) -> usize {
        self.cols * self.scalar.size()
    }

    /// Whether the elements follow each other with no padding between rows.
    pub fn is_dense(&self) -> bool {
        self.rows <= 1 || self.cols == 0 || self.pitch == self.row_bytes()
    }

    /// Bytes from the first element to the end of the last.
    pub fn span(&self) -> usize {
        if self.is_empty() { 0 } else { (self.rows - 1) * self.pitch + self.row_bytes() }
    }

    /// The bytes of its elements, without the padding.
    pub fn dense_bytes(&self) -> usize {
        self.rows * self.row_bytes()
    }

    /// A matrix of this shape with no padding, somewhere else.
    #[cfg(feature = "cuda")]
    pub fn dense_at(&self, start: *mut u8) -> Self {
        Self { start, pitch: self.row_bytes(), ..*self }
    }

    /// A dense matrix as one row.
    pub fn flat(&self) -> Self {
        Self { rows: 1, cols: self.len(), pitch: self.dense_bytes(), ..*self }
    }

    /// Its start, as the driver and the kernels take a device pointer.
    #[cfg(feature = "cuda")]
    pub fn address(&self) -> u64 {
        self.start.addr() as u64
    }

    /// The start of a row. Padding may belong to someone else, so no slice may span two rows of
    /// a matrix that is not dense.
    pub fn row<T>(&self, row: usize) -> *mut T {
        self.start.wrapping_add(row * self.pitch).cast()
    }

    pub fn window(
        &self,
        rows: impl RangeBounds<usize>,
        cols: impl RangeBounds<usize>,
    ) -> Result<Self> {
        let (rows, cols) = (resolve(rows, self.rows)?, resolve(cols, self.cols)?);
        let start = self.row::<u8>(rows.start).wrapping_add(cols.start * self.scalar.size());
        Ok(Self { start, rows: rows.len(), cols: cols.len(), ..*self })
    }

    /// Whether the spans of the two share a byte.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (here, there) = (self.start.addr(), other.start.addr());
        here.max(there) < (here + self.span()).min(there + other.span())
    }

    /// As [`Self::overlaps`], but windows that lie side by side in one matrix are apart.
    pub fn may_share_cells(&self, other: &Self) -> bool {
        let (first, second) = if self.start <= other.start { (self, other) } else { (other, self) };
        let side_by_side = || {
            let offset = (second.start.addr() - first.start.addr()) % first.pitch;
            first.row_bytes() <= offset && offset + second.row_bytes() <= first.pitch
        };
        self.overlaps(other) && !(self.pitch == other.pitch && side_by_side())
    }
}

/// Cuts `0..len` into ranges of `step`, and a shorter one at the end.
pub(crate) fn ranges(len: usize, step: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    (0..len).step_by(step).map(move |start| start..len.min(start + step))
}

fn resolve(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    if start > end || end > len {
        return Err(Error::invalid(format!(
            "the range {start}..{end} does not lie within 0..{len}"
        )));
    }
    Ok(start..end)
}

/// The three arrays of an add: dense, of one length, and with `out` either exactly an input or
/// apart from it.
#[derive(Clone, Copy)]
pub(crate) struct Addition {
    pub a: RawMatrix,
    pub b: RawMatrix,
    pub out: RawMatrix,
}

impl Addition {
    pub fn new(a: RawMatrix, b: RawMatrix, out: RawMatrix) -> Result<Self> {
        if a.len() != out.len() || b.len() != out.len() {
            return Err(Error::invalid(format!(
                "add needs arrays of one length, but a has {}, b has {} and out has {} elements",
                a.len(),
                b.len(),
                out.len()
            )));
        }
        if ![a, b, out].iter().all(RawMatrix::is_dense) {
            return Err(Error::invalid("add needs arrays with no padding between their rows"));
        }
        if [a, b].iter().any(|input| input.start != out.start && input.overlaps(&out)) {
            return Err(Error::invalid(
                "the output of add partly overlaps an input: it must be that input exactly, or \
                 apart from it",
            ));
        }
        Ok(Self { a, b, out })
    }
}
