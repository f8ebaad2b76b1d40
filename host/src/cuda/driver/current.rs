//! The state that the driver keeps for each thread, changed for the length of a call.

use super::status::{call, twice};
use crate::error::Result;
use cust::sys::{CUcontext, CUstreamCaptureMode};
use std::marker::PhantomData;
use std::ptr;

/// Makes a context current, and lets the thread allocate, free and wait while some stream is being
/// captured in a graph: by default any of those would spoil the capture. Dropping it restores both.
#[derive(Debug)]
pub struct Current {
    pushed: bool,
    callers_mode: CUstreamCaptureMode,
    thread: PhantomData<*const ()>,
}

impl Current {
    /// # Safety
    ///
    /// The context is retained until the result drops.
    pub unsafe fn enter(context: CUcontext) -> Result<Self> {
        let mut callers_context = ptr::null_mut();
        let callers_mode = exchange(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
        let mut current = Self { pushed: false, callers_mode, thread: PhantomData };
        // SAFETY: the caller's promise, and the pointer is to a local.
        unsafe {
            call!(cuCtxGetCurrent(&mut callers_context))?;
            if callers_context != context {
                call!(cuCtxPushCurrent_v2(context))?;
                current.pushed = true;
            }
        }
        Ok(current)
    }
}

impl Drop for Current {
    fn drop(&mut self) {
        if self.pushed {
            // SAFETY: the pointer is to a temporary.
            twice(|| unsafe { call!(cuCtxPopCurrent_v2(&mut ptr::null_mut())) });
        }
        twice(|| exchange(self.callers_mode).map(drop));
    }
}

fn exchange(mut mode: CUstreamCaptureMode) -> Result<CUstreamCaptureMode> {
    // SAFETY: the pointer is to a local.
    unsafe { call!(cuThreadExchangeStreamCaptureMode(&mut mode)) }.map(|()| mode)
}
