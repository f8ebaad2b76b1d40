//! Checks of the pointers that C passes, beyond those that the Rust API makes itself.

use crate::outcome::{Outcome, Result};
use ferrokern::{Element, MatMut, MatRef};
use std::ops::Range;
use std::slice;

/// The number of cells in `count` graphs of `n` vertices.
pub(crate) fn cells(count: usize, n: usize) -> Result<usize> {
    count.checked_mul(n).and_then(|rows| rows.checked_mul(n)).ok_or_else(|| {
        Outcome::invalid(format!("{count} x {n} x {n} elements are larger than any memory"))
    })
}

/// Checks a pointer through which one value is passed or returned.
pub(crate) fn check_pointer<T>(name: &str, pointer: *const T) -> Result<()> {
    match pointer {
        _ if pointer.is_null() => Err(Outcome::invalid("the pointer is null").about(name)),
        _ if !pointer.is_aligned() => {
            Err(Outcome::invalid("the pointer is misaligned").about(name))
        }
        _ => Ok(()),
    }
}

/// Returns a value that the caller may decline by passing null.
///
/// # Safety
///
/// `pointer` is null or writable.
pub(crate) unsafe fn write_if_wanted<T>(name: &str, pointer: *mut T, value: T) -> Result<()> {
    if !pointer.is_null() {
        check_pointer(name, pointer)?;
        // SAFETY: the caller's promise.
        unsafe { pointer.write(value) };
    }
    Ok(())
}

/// An array argument whose pointer and size are possible.
#[derive(Clone, Copy)]
pub(crate) struct Array<T> {
    pub name: &'static str,
    pub start: *mut T,
    pub rows: usize,
    pub cols: usize,
    pub pitch_bytes: usize,
    pub is_on_device: bool,
}

impl<T: Element> Array<T> {
    /// A matrix in host memory.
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
        Ok(Self { name, start: start.cast_mut(), rows, cols, pitch_bytes, is_on_device: false })
    }

    pub fn row(name: &'static str, start: *const T, len: usize) -> Result<Self> {
        Self::matrix(name, start, 1, len, 0)
    }

    pub fn on_device(self) -> Self {
        Self { is_on_device: true, ..self }
    }

    /// The same array, known to lie in the same kind of memory as `other`.
    pub fn beside<U>(self, other: &Array<U>) -> Self {
        Self { is_on_device: other.is_on_device, ..self }
    }

    pub fn len(&self) -> usize {
        self.rows * self.cols
    }

    fn row_bytes(&self) -> usize {
        self.cols * size_of::<T>()
    }

    fn pitch(&self) -> usize {
        self.pitch_bytes.max(self.row_bytes())
    }

    /// All the elements as one row, which they are if there is no padding.
    pub fn flat(self) -> Result<Self> {
        if self.rows > 1 && self.cols > 0 && self.pitch() > self.row_bytes() {
            return Err(Outcome::invalid("there must be no padding between rows").about(self.name));
        }
        Ok(Self { rows: 1, cols: self.len(), pitch_bytes: 0, ..self })
    }

    /// Checks that it is host memory.
    pub fn on_host(self) -> Result<Self> {
        match self.is_on_device {
            true => Err(Outcome::invalid("it must be in host memory").about(self.name)),
            false => Ok(self),
        }
    }

    /// The elements as one row of host memory.
    pub fn host_list(self) -> Result<Self> {
        self.on_host()?.flat()
    }

    /// Cuts it into `count` matrices of equal height, from the top down.
    pub fn bands(self, count: usize) -> impl Iterator<Item = Self> {
        (0..count).map(move |band| {
            let rows = self.rows / count;
            Self { start: self.start.wrapping_byte_add(band * rows * self.pitch()), rows, ..self }
        })
    }

    fn addresses(&self) -> Range<usize> {
        let start = self.start.addr();
        match self.len() {
            0 => 0..0,
            _ => start..start + (self.rows - 1) * self.pitch() + self.row_bytes(),
        }
    }

    /// Whether the two are blocks of one larger matrix that share no column.
    fn lies_in_padding_of<U: Element>(&self, other: &Array<U>) -> bool {
        let pitch = self.pitch();
        let column = (self.start.addr() % pitch + pitch - other.start.addr() % pitch) % pitch;
        pitch == other.pitch() && column >= other.row_bytes() && column + self.row_bytes() <= pitch
    }

    pub fn check_apart_from<U: Element>(&self, other: &Array<U>) -> Result<()> {
        let (here, there) = (self.addresses(), other.addresses());
        if here.start.max(there.start) < here.end.min(there.end) && !self.lies_in_padding_of(other)
        {
            return Err(Outcome::invalid(format!("{} overlaps {}", self.name, other.name)));
        }
        Ok(())
    }

    /// Checks that an output lies in the same kind of memory as `other`, and apart from it.
    pub fn check_beside<U: Element>(&self, other: &Array<U>) -> Result<()> {
        if self.is_on_device != other.is_on_device {
            return Err(Outcome::invalid(format!(
                "{} and {} must both be in host memory, or both in device memory",
                self.name, other.name
            )));
        }
        self.check_apart_from(other)
    }

    /// # Safety
    ///
    /// It is live host memory that nothing changes during `'a`.
    pub unsafe fn input<'a>(self) -> Result<MatRef<'a, T>> {
        // SAFETY: the caller's promise.
        Ok(unsafe { MatRef::from_raw_parts(self.start, self.rows, self.cols, self.pitch_bytes) }?)
    }

    /// # Safety
    ///
    /// It is live host memory that nothing else uses during `'a`.
    pub unsafe fn output<'a>(self) -> Result<MatMut<'a, T>> {
        // SAFETY: the caller's promise.
        Ok(unsafe { MatMut::from_raw_parts(self.start, self.rows, self.cols, self.pitch_bytes) }?)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_of_one_matrix_overlap_just_when_they_share_a_cell() {
        const SIDE: usize = 4;
        let matrix = [0_i32; SIDE * SIDE];
        let ranges = || (0..SIDE).flat_map(|start| (start + 1..=SIDE).map(move |end| start..end));
        let blocks = || ranges().flat_map(|rows| ranges().map(move |cols| (rows.clone(), cols)));
        let array = |(rows, cols): &(Range<usize>, Range<usize>)| {
            let start = matrix[rows.start * SIDE + cols.start..].as_ptr();
            Array::matrix("block", start, rows.len(), cols.len(), SIDE * 4).ok().unwrap()
        };
        let meet = |a: &Range<usize>, b: &Range<usize>| a.start.max(b.start) < a.end.min(b.end);
        for (a, b) in blocks().flat_map(|a| blocks().map(move |b| (a.clone(), b))) {
            let overlap = meet(&a.0, &b.0) && meet(&a.1, &b.1);
            assert_eq!(array(&a).check_apart_from(&array(&b)).is_err(), overlap, "{a:?} {b:?}");
        }
    }
}
