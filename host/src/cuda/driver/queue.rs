//! Streams and events, and the work that goes into a stream.

use super::context::{Bound, Primary, twice};
use super::status::call;
use crate::cuda::ptx::Build;
use crate::error::Result;
use crate::raw::RawMatrix;
use cust::sys::{self, CUevent_flags, CUmemorytype, CUstream_flags, CUstreamCaptureStatus};
use std::ffi::c_void;
use std::ptr;

/// A `CUstream`, ours or a caller's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamHandle(pub *mut c_void);

// SAFETY: the driver lets any thread use a stream.
unsafe impl Send for StreamHandle {}
// SAFETY: as above.
unsafe impl Sync for StreamHandle {}

/// A stream that does not wait for the default stream.
#[derive(Debug)]
pub struct OwnedStream {
    primary: &'static Primary,
    pub handle: StreamHandle,
}

impl Drop for OwnedStream {
    fn drop(&mut self) {
        // SAFETY: the stream is this value's own.
        self.primary.clean_up(|_| unsafe { call!(cuStreamDestroy_v2(self.handle.0.cast())) });
    }
}

/// A point in a stream that another can wait for.
#[derive(Debug)]
pub struct Event {
    primary: &'static Primary,
    handle: sys::CUevent,
}

// SAFETY: the driver lets any thread use an event.
unsafe impl Send for Event {}
// SAFETY: as above.
unsafe impl Sync for Event {}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is this value's own, and the driver lets pending waits finish.
        self.primary.clean_up(|_| unsafe { call!(cuEventDestroy_v2(self.handle)) });
    }
}

impl Bound {
    pub fn new_stream(&self) -> Result<OwnedStream> {
        let mut stream = ptr::null_mut();
        // SAFETY: the pointer is to a local.
        unsafe {
            call!(cuStreamCreate(&mut stream, CUstream_flags::CU_STREAM_NON_BLOCKING as u32))
        }?;
        Ok(OwnedStream { primary: self.primary, handle: StreamHandle(stream.cast()) })
    }

    pub fn new_event(&self) -> Result<Event> {
        let mut handle = ptr::null_mut();
        // SAFETY: the pointer is to a local.
        unsafe {
            call!(cuEventCreate(&mut handle, CUevent_flags::CU_EVENT_DISABLE_TIMING as u32))
        }?;
        Ok(Event { primary: self.primary, handle })
    }

    /// Marks the work that a live stream holds now.
    pub fn record(&self, event: &Event, stream: StreamHandle) -> Result<()> {
        // SAFETY: both handles are alive.
        unsafe { call!(cuEventRecord(event.handle, stream.0.cast())) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Upload,
    Download,
    OnDevice,
}

/// A live stream, with its context current.
#[derive(Debug)]
pub struct Queue {
    pub bound: Bound,
    pub stream: StreamHandle,
    pub build: Build,
}

impl Queue {
    pub(super) fn raw(&self) -> sys::CUstream {
        self.stream.0.cast()
    }

    /// Waits for the stream. Even on an error, its work no longer touches memory.
    pub fn finish(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        unsafe { call!(cuStreamSynchronize(self.raw())) }
            .inspect_err(|_| twice(|| self.bound.synchronize()))
    }

    /// Holds later work back until the event's work is done.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        // SAFETY: both handles are alive.
        unsafe { call!(cuStreamWaitEvent(self.raw(), event.handle, 0)) }
    }

    /// Whether work is going into a CUDA graph instead of running.
    pub fn is_capturing(&self) -> Result<bool> {
        let mut status = CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
        // SAFETY: the stream is alive, and the pointer is to a local.
        unsafe { call!(cuStreamIsCapturing(self.raw(), &mut status)) }?;
        Ok(status != CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE)
    }

    /// Gives `enqueue` memory that the graph under capture owns.
    pub fn with_graph_memory(
        &self,
        bytes: usize,
        enqueue: impl FnOnce(u64) -> Result<()>,
    ) -> Result<()> {
        let mut address = 0;
        // SAFETY: the memory is freed in stream order, after the work that uses it.
        unsafe {
            call!(cuMemAllocAsync(&mut address, bytes, self.raw()))?;
            enqueue(address).and(call!(cuMemFreeAsync(address, self.raw())))
        }
    }

    /// # Safety
    ///
    /// The device memory may be written until the stream has done so.
    pub unsafe fn zero(&self, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call!(cuMemsetD8Async(address, 0, bytes, self.raw())) }
    }

    /// # Safety
    ///
    /// The two have one shape, are not empty, lie where `direction` says, and are left alone until
    /// the stream has done the copy.
    pub unsafe fn copy(&self, direction: Direction, from: RawMatrix, to: RawMatrix) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            if from.is_dense() && to.is_dense() {
                self.copy_bytes(direction, from.start, to.start, from.span())
            } else if from.pitch.max(to.pitch) > i32::MAX as usize {
                // Too far apart for a 2D copy, so they are few.
                (0..from.rows).try_for_each(|row| {
                    self.copy_bytes(direction, from.row(row), to.row(row), from.row_bytes())
                })
            } else {
                call!(cuMemcpy2DAsync_v2(&rectangle(direction, from, to), self.raw()))
            }
        }
    }

    /// # Safety
    ///
    /// As for [`Self::copy`].
    pub unsafe fn copy_bytes(
        &self,
        direction: Direction,
        from: *const u8,
        to: *mut u8,
        bytes: usize,
    ) -> Result<()> {
        let (source, target, stream) = (from.addr() as u64, to.addr() as u64, self.raw());
        // SAFETY: the caller's promise.
        unsafe {
            match direction {
                Direction::Upload => {
                    call!(cuMemcpyHtoDAsync_v2(target, from.cast(), bytes, stream))
                }
                Direction::Download => {
                    call!(cuMemcpyDtoHAsync_v2(to.cast(), source, bytes, stream))
                }
                Direction::OnDevice => call!(cuMemcpyDtoDAsync_v2(target, source, bytes, stream)),
            }
        }
    }
}

fn rectangle(direction: Direction, from: RawMatrix, to: RawMatrix) -> sys::CUDA_MEMCPY2D {
    let memory = |is_host| match is_host {
        true => CUmemorytype::CU_MEMORYTYPE_HOST,
        false => CUmemorytype::CU_MEMORYTYPE_DEVICE,
    };
    sys::CUDA_MEMCPY2D {
        srcXInBytes: 0,
        srcY: 0,
        srcMemoryType: memory(direction == Direction::Upload),
        srcHost: from.start.cast(),
        srcDevice: from.address(),
        srcArray: ptr::null_mut(),
        srcPitch: from.pitch,
        dstXInBytes: 0,
        dstY: 0,
        dstMemoryType: memory(direction == Direction::Download),
        dstHost: to.start.cast(),
        dstDevice: to.address(),
        dstArray: ptr::null_mut(),
        dstPitch: to.pitch,
        WidthInBytes: from.row_bytes(),
        Height: from.rows,
    }
}
