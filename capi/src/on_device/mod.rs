//! The functions on device memory.

mod memory;
mod operations;

use crate::arguments::Array;
use crate::context::{fk_context, resolve};
use crate::outcome::{Outcome, Result};
use ferrokern::Element;
use ferrokern::cuda::{Device, MatMut, MatRef, Stream};
use std::ffi::c_void;

/// A context's GPU and the caller's stream on it, for the length of one call.
struct Gpu {
    device: Device,
    stream: Stream,
}

impl Gpu {
    /// # Safety
    ///
    /// Each handle is null or live.
    unsafe fn open(context: *const fk_context, stream: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let device = resolve(context)?.device()?;
            Ok(Self { stream: Stream::from_raw(&device, stream), device })
        }
    }

    /// # Safety
    ///
    /// If the array is device memory, it stays allocated until the stream has done with it.
    unsafe fn input<T: Element>(&self, array: Array<T>) -> Result<MatRef<'_, T>> {
        let Array { name, start, rows, cols, pitch_bytes } = array;
        // SAFETY: the caller's promise.
        unsafe { MatRef::from_raw_parts(&self.device, start, rows, cols, pitch_bytes) }
            .map_err(|error| Outcome::from(error).about(name))
    }

    /// # Safety
    ///
    /// As for [`Self::input`].
    unsafe fn output<T: Element>(&self, array: Array<T>) -> Result<MatMut<'_, T>> {
        let Array { name, start, rows, cols, pitch_bytes } = array;
        // SAFETY: the caller's promise.
        unsafe { MatMut::from_raw_parts(&self.device, start, rows, cols, pitch_bytes) }
            .map_err(|error| Outcome::from(error).about(name))
    }
}
