//! Owned device memory.

use super::device::Device;
use super::driver::{Allocation, Direction};
use super::usage::Usage;
use super::view::{MatMut, MatRef, Resident};
use crate::element::Element;
use crate::error::Result;
use crate::raw::RawMatrix;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::ptr;

#[derive(Debug)]
struct Storage {
    raw: RawMatrix,
    /// `None` if it is empty.
    allocation: Option<Allocation>,
    usage: Usage,
    device: Device,
}

impl Storage {
    /// Memory with anything in it. Several rows get the driver's pitch.
    fn new<T: Element>(device: &Device, rows: usize, cols: usize) -> Result<Self> {
        let mut raw = RawMatrix::new(ptr::dangling::<T>(), rows, cols, 0)?;
        let mut allocation = None;
        if !raw.is_empty() {
            let bound = device.0.primary.bind()?;
            let (memory, pitch) = device.0.scratch.allocate(|| match rows {
                1 => Ok((bound.allocate(raw.pitch)?, raw.pitch)),
                _ => bound.allocate_rows(rows, raw.row_bytes()),
            })?;
            (raw.start, raw.pitch) = (ptr::without_provenance_mut(memory.address as usize), pitch);
            allocation = Some(memory);
        }
        Ok(Self { raw, allocation, usage: Usage::default(), device: device.clone() })
    }

    fn zeroed(self) -> Result<Self> {
        if let Some(memory) = &self.allocation {
            // SAFETY: nothing else has the memory yet.
            self.device.0.run(|queue| unsafe { queue.zero(memory.address, memory.bytes) })?;
        }
        Ok(self)
    }

    fn resident(&self) -> Resident<'_> {
        Resident { raw: self.raw, device: &self.device, usage: Some(&self.usage) }
    }
}

/// An array in device memory. Dropping it waits for the GPU.
#[derive(Debug)]
pub struct Buffer<T>(Storage, PhantomData<T>);

impl<T: Element> Buffer<T> {
    /// `len` zeros.
    pub fn zeroed(device: &Device, len: usize) -> Result<Self> {
        Ok(Self(Storage::new::<T>(device, 1, len)?.zeroed()?, PhantomData))
    }

    /// A copy of `values`.
    pub fn from_slice(device: &Device, values: &[T]) -> Result<Self> {
        let (storage, gpu) = (Storage::new::<T>(device, 1, values.len())?, &device.0);
        if !values.is_empty() {
            let (from, to) = (RawMatrix::of_slice(values), storage.raw);
            // SAFETY: the lengths are equal, and nothing else has the new memory.
            gpu.run(|queue| unsafe { gpu.transfer(queue, Direction::Upload, from, to) })?;
        }
        Ok(Self(storage, PhantomData))
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.raw.cols
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Lends part of it for reading, as one row.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<MatRef<'_, T>> {
        MatRef::from(self).window(.., range)
    }

    /// Lends part of it for changing, as one row.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<MatMut<'_, T>> {
        MatMut::from(self).window(.., range)
    }
}

/// A row-major matrix in device memory, with the padding that the driver prefers. Dropping it
/// waits for the GPU.
#[derive(Debug)]
pub struct Matrix<T>(Storage, PhantomData<T>);

impl<T: Element> Matrix<T> {
    /// A matrix of zeros.
    pub fn zeroed(device: &Device, rows: usize, cols: usize) -> Result<Self> {
        Ok(Self(Storage::new::<T>(device, rows, cols)?.zeroed()?, PhantomData))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.0.raw.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.0.raw.cols
    }

    /// The bytes from one row to the next.
    pub fn pitch_bytes(&self) -> usize {
        self.0.raw.pitch
    }

    /// Lends it for reading.
    pub fn view(&self) -> MatRef<'_, T> {
        self.into()
    }

    /// Lends it for changing.
    pub fn view_mut(&mut self) -> MatMut<'_, T> {
        self.into()
    }
}

macro_rules! owners {
    ($($owner:ident)*) => {$(
        impl<T: Element> $owner<T> {
            /// Its device address, for other CUDA code. The host cannot read through it.
            pub fn as_ptr(&self) -> *mut T {
                self.0.raw.start.cast()
            }
        }

        impl<'a, T: Element> From<&'a $owner<T>> for MatRef<'a, T> {
            fn from(owner: &'a $owner<T>) -> Self {
                Self::of(owner.0.resident())
            }
        }

        impl<'a, T: Element> From<&'a mut $owner<T>> for MatMut<'a, T> {
            fn from(owner: &'a mut $owner<T>) -> Self {
                Self::of(owner.0.resident())
            }
        }
    )*};
}

owners!(Buffer Matrix);
