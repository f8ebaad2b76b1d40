//! Device memory and page-locked host memory.

use super::context::{Bound, Primary};
use super::status::call;
use crate::error::{Error, ErrorKind, Result};
use crate::raw::RawMatrix;
use cust::sys::{CUmemorytype, CUpointer_attribute as Attribute};
use std::ffi::c_void;
use std::ptr;

/// Device memory. Dropping it waits for the GPU, so no enqueued work outlives it.
#[derive(Debug)]
pub struct Allocation {
    primary: &'static Primary,
    pub address: u64,
    pub bytes: usize,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.primary.clean_up(|bound| {
            bound.synchronize()?;
            // SAFETY: it is this allocation's own address, and no work is left to use it.
            unsafe { call!(cuMemFree_v2(self.address)) }
        });
    }
}

/// Host memory that the GPU can copy at full speed. No copy may be in flight when it drops.
#[derive(Debug)]
pub struct Pinned {
    primary: &'static Primary,
    pub start: *mut u8,
}

// SAFETY: it owns the memory, and each access through `start` is `unsafe`.
unsafe impl Send for Pinned {}
// SAFETY: as above.
unsafe impl Sync for Pinned {}

impl Drop for Pinned {
    fn drop(&mut self) {
        // SAFETY: it is this allocation's own address.
        self.primary.clean_up(|_| unsafe { call!(cuMemFreeHost(self.start.cast())) });
    }
}

impl Bound {
    /// Free and total bytes.
    pub fn memory(&self) -> Result<(usize, usize)> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: the pointers are to locals.
        unsafe { call!(cuMemGetInfo_v2(&mut free, &mut total)) }.map(|()| (free, total))
    }

    /// `bytes` is not 0.
    pub fn allocate(&self, bytes: usize) -> Result<Allocation> {
        let mut address = 0;
        // SAFETY: the pointer is to a local.
        unsafe { call!(cuMemAlloc_v2(&mut address, bytes)) }
            .map_err(|error| self.with_sizes(error, bytes))?;
        Ok(Allocation { primary: self.primary, address, bytes })
    }

    /// Rows with the padding that the driver prefers, and their pitch. Neither size is 0.
    pub fn allocate_rows(&self, rows: usize, row_bytes: usize) -> Result<(Allocation, usize)> {
        const WIDEST_ACCESS: u32 = 16;
        let (mut address, mut pitch) = (0, 0);
        // SAFETY: the pointers are to locals.
        unsafe {
            call!(cuMemAllocPitch_v2(&mut address, &mut pitch, row_bytes, rows, WIDEST_ACCESS))
        }
        .map_err(|error| self.with_sizes(error, rows * row_bytes))?;
        Ok((Allocation { primary: self.primary, address, bytes: rows * pitch }, pitch))
    }

    fn with_sizes(&self, error: Error, bytes: usize) -> Error {
        match (error.kind(), self.memory()) {
            (ErrorKind::OutOfMemory, Ok((free, total))) => error.reworded(format!(
                "out of GPU memory: {bytes} bytes are needed, and {free} of {total} are free"
            )),
            _ => error,
        }
    }

    pub fn allocate_pinned(&self, bytes: usize) -> Result<Pinned> {
        let mut start = ptr::null_mut();
        // SAFETY: the pointer is to a local.
        unsafe { call!(cuMemAllocHost_v2(&mut start, bytes)) }?;
        Ok(Pinned { primary: self.primary, start: start.cast() })
    }

    /// Checks that a caller's matrix lies in one allocation on this GPU. A kernel that left it
    /// would poison the context for the whole process.
    pub fn check_resident(&self, matrix: &RawMatrix) -> Result<()> {
        let (mut kind, mut managed, mut ordinal) = (0_u32, 0_u32, 0_i32);
        let (mut first, mut bytes) = (0_u64, 0_usize);
        let mut attributes = [
            Attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            Attribute::CU_POINTER_ATTRIBUTE_IS_MANAGED,
            Attribute::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
            Attribute::CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
            Attribute::CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        ];
        let mut values: [*mut c_void; 5] = [
            (&raw mut kind).cast(),
            (&raw mut managed).cast(),
            (&raw mut ordinal).cast(),
            (&raw mut first).cast(),
            (&raw mut bytes).cast(),
        ];
        let (start, address) = (matrix.start, matrix.address());
        // SAFETY: each value is a local of its attribute's type.
        unsafe {
            call!(cuPointerGetAttributes(5, attributes.as_mut_ptr(), values.as_mut_ptr(), address))
        }?;

        let room = (first + bytes as u64).saturating_sub(address);
        let fault = if managed == 0 && kind != CUmemorytype::CU_MEMORYTYPE_DEVICE as u32 {
            "is not device memory".into()
        } else if managed == 0 && ordinal as usize != self.primary.ordinal {
            format!("is on GPU {ordinal}, not on GPU {}", self.primary.ordinal)
        } else if matrix.span() as u64 > room {
            format!("has {room} bytes left in its allocation, but {} are needed", matrix.span())
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("the pointer {start:p} {fault}")))
    }
}
