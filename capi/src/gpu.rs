//! The way from a call's arguments to the GPU.

use crate::array::Array;
use crate::context::{fk_context, resolve};
use crate::outcome::{Outcome, Result};
use ferrokern::Element;
use ferrokern::cuda::{Device, MatMut, MatRef, Stream};
use std::ffi::c_void;

/// A context's GPU and the caller's stream on it, for the length of one call.
pub(crate) struct Gpu {
    device: Device,
    pub stream: Stream,
}

impl Gpu {
    /// # Safety
    ///
    /// Each handle is null or live.
    pub unsafe fn open(context: *const fk_context, stream: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let device = resolve(context)?.device()?;
            Ok(Self { stream: Stream::from_raw(&device, stream), device })
        }
    }

    /// # Safety
    ///
    /// If the array is device memory, it stays allocated until the stream has done with it.
    pub unsafe fn input<T: Element>(&self, array: Array<T>) -> Result<MatRef<'_, T>> {
        let Array { name, start, rows, cols, pitch_bytes, .. } = array;
        // SAFETY: the caller's promise.
        unsafe { MatRef::from_raw_parts(&self.device, start, rows, cols, pitch_bytes) }
            .map_err(|error| Outcome::from(error).about(name))
    }

    /// # Safety
    ///
    /// As for [`Self::input`].
    pub unsafe fn output<T: Element>(&self, array: Array<T>) -> Result<MatMut<'_, T>> {
        let Array { name, start, rows, cols, pitch_bytes, .. } = array;
        // SAFETY: the caller's promise.
        unsafe { MatMut::from_raw_parts(&self.device, start, rows, cols, pitch_bytes) }
            .map_err(|error| Outcome::from(error).about(name))
    }
}
