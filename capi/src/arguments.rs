//! Checks of what C passes, beyond those that the Rust API makes itself.

use crate::outcome::{Outcome, Result};
use ferrokern::{Element, MatRef, Over};
use std::ops::Range;
use std::slice;

/// Which means to take of a matrix.
#[repr(C)]
pub enum fk_over {
    /// One mean, of every element.
    FK_ALL,
    /// A mean for each row.
    FK_EACH_ROW,
    /// A mean for each column.
    FK_EACH_COLUMN,
}

/// What a mean is over, and how many values it gives.
fn means(over: i32, rows: usize, cols: usize) -> Result<(Over, usize)> {
    match over {
        _ if over == fk_over::FK_ALL as i32 => Ok((Over::All, 1)),
        _ if over == fk_over::FK_EACH_ROW as i32 => Ok((Over::EachRow, rows)),
        _ if over == fk_over::FK_EACH_COLUMN as i32 => Ok((Over::EachColumn, cols)),
        _ => Err(Outcome::invalid(format!(
            "over is {over}: use FK_ALL, FK_EACH_ROW or FK_EACH_COLUMN"
        ))),
    }
}

/// The number of cells in `count` graphs of `n` vertices.
pub(crate) fn cells(count: usize, n: usize) -> Result<usize> {
    count.checked_mul(n).and_then(|rows| rows.checked_mul(n)).ok_or_else(|| {
        Outcome::invalid(format!("{count} x {n} x {n} elements are larger than any memory"))
    })
}

/// Checks a pointer through which one value is returned.
pub(crate) fn check_output<T>(name: &str, pointer: *mut T) -> Result<()> {
    match pointer {
        _ if pointer.is_null() => Err(Outcome::invalid("the pointer is null").about(name)),
        _ if !pointer.is_aligned() => {
            Err(Outcome::invalid("the pointer is misaligned").about(name))
        }
        _ => Ok(()),
    }
}

/// An array argument in host or device memory, whose pointer and size are possible.
#[derive(Clone, Copy)]
pub(crate) struct Array<T> {
    pub name: &'static str,
    pub start: *mut T,
    pub rows: usize,
    pub cols: usize,
    pub pitch_bytes: usize,
}

impl<T: Element> Array<T> {
    pub fn matrix(
        name: &'static str,
        start: *const T,
        rows: usize,
        cols: usize,
        pitch_bytes: usize,
    ) -> Result<Self> {
        // SAFETY: the view is made for its checks alone, and nothing is read through it.
        unsafe { MatRef::from_raw_parts(start, rows, cols, pitch_bytes) }
            .map_err(|error| Outcome::from(error).about(name))?;
        Ok(Self { name, start: start.cast_mut(), rows, cols, pitch_bytes })
    }

    pub fn row(name: &'static str, start: *const T, len: usize) -> Result<Self> {
        Self::matrix(name, start, 1, len, 0)
    }

    /// An array that the caller may leave out by passing null.
    pub fn optional(name: &'static str, start: *const T, len: usize) -> Result<Option<Self>> {
        (!start.is_null()).then(|| Self::row(name, start, len)).transpose()
    }

    fn addresses(&self) -> Range<usize> {
        let (start, row_bytes) = (self.start.addr(), self.cols * size_of::<T>());
        match self.rows {
            rows if rows == 0 || row_bytes == 0 => 0..0,
            rows => start..start + (rows - 1) * self.pitch_bytes.max(row_bytes) + row_bytes,
        }
    }

    pub fn check_apart_from<U: Element>(&self, other: &Array<U>) -> Result<()> {
        let (here, there) = (self.addresses(), other.addresses());
        if here.start.max(there.start) < here.end.min(there.end) {
            return Err(Outcome::invalid(format!("{} overlaps {}", self.name, other.name)));
        }
        Ok(())
    }

    /// # Safety
    ///
    /// It is one row of live host memory that nothing changes during `'a`.
    pub unsafe fn slice<'a>(self) -> &'a [T] {
        // SAFETY: the pointer of an array that is not empty was checked.
        if self.cols == 0 { &[] } else { unsafe { slice::from_raw_parts(self.start, self.cols) } }
    }

    /// # Safety
    ///
    /// It is one row of live host memory that nothing else uses during `'a`.
    pub unsafe fn slice_mut<'a>(self) -> &'a mut [T] {
        match self.cols {
            0 => &mut [],
            // SAFETY: the pointer of an array that is not empty was checked.
            len => unsafe { slice::from_raw_parts_mut(self.start, len) },
        }
    }
}

/// The arrays of an add. The Rust API checks how they overlap.
pub(crate) fn addition<T: Element>(
    n: usize,
    a: *const T,
    b: *const T,
    out: *mut T,
) -> Result<[Array<T>; 3]> {
    Ok([Array::row("a", a, n)?, Array::row("b", b, n)?, Array::row("out", out, n)?])
}

/// The arguments of a mean.
pub(crate) struct Mean<T> {
    pub a: Array<T>,
    pub over: Over,
    pub out: Array<f64>,
}

impl<T: Element> Mean<T> {
    pub fn new(
        rows: usize,
        cols: usize,
        a: *const T,
        pitch_bytes: usize,
        over: i32,
        out: *mut f64,
    ) -> Result<Self> {
        let (over, len) = means(over, rows, cols)?;
        let (a, out) =
            (Array::matrix("a", a, rows, cols, pitch_bytes)?, Array::row("out", out, len)?);
        out.check_apart_from(&a)?;
        Ok(Self { a, over, out })
    }
}

/// The arrays of a solve, no two of which overlap.
pub(crate) struct Solve<T> {
    pub dist: Array<T>,
    pub predecessors: Option<Array<i32>>,
    pub statuses: Option<Array<i32>>,
}

impl<T: Element> Solve<T> {
    pub fn single(n: usize, dist: *mut T, pitch: usize, predecessors: *mut i32) -> Result<Self> {
        Self::new(Array::matrix("dist", dist, n, n, pitch)?, predecessors, None)
    }

    pub fn batch(
        count: usize,
        n: usize,
        dist: *mut T,
        predecessors: *mut i32,
        statuses: *mut i32,
    ) -> Result<Self> {
        let dist = Array::row("dist", dist, cells(count, n)?)?;
        Self::new(dist, predecessors, Array::optional("statuses", statuses, count)?)
    }

    fn new(dist: Array<T>, predecessors: *mut i32, statuses: Option<Array<i32>>) -> Result<Self> {
        let predecessors = Array::optional("predecessors", predecessors, dist.rows * dist.cols)?;
        for output in predecessors.iter().chain(&statuses) {
            output.check_apart_from(&dist)?;
        }
        if let (Some(statuses), Some(predecessors)) = (statuses, predecessors) {
            statuses.check_apart_from(&predecessors)?;
        }
        Ok(Self { dist, predecessors, statuses })
    }
}
