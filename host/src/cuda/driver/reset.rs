//! Notices a caller's `cudaDeviceReset`.
//!
//! A reset destroys the primary context's modules, streams, events and ordinary memory. The context
//! keeps its handle, and new objects may get the handles of the old ones.

use super::current::Current;
use super::status::{call, check};
use crate::error::{Error, ErrorKind, Result};
use cust::sys::{CUcontext, CUpointer_attribute, CUresult};

unsafe extern "C" {
    fn cuCtxGetId(context: CUcontext, id: *mut u64) -> CUresult;
}

/// A number that the driver never gives out twice, and that a reset changes.
#[derive(Debug)]
pub struct Witness {
    source: Source,
    id: u64,
}

#[derive(Debug)]
enum Source {
    Context(CUcontext),
    /// Before CUDA 12 a context has no number, so a byte of its memory stands in.
    Memory(u64),
}

impl Witness {
    /// # Safety
    ///
    /// The context is retained as long as the result lives.
    pub unsafe fn new(context: CUcontext, driver_version: (u32, u32)) -> Result<Self> {
        let source = if driver_version >= (12, 0) {
            Source::Context(context)
        } else {
            let mut address = 0;
            // SAFETY: the caller's promise, and the pointer is to a local.
            unsafe {
                let _current = Current::enter(context)?;
                call!(cuMemAlloc_v2(&mut address, 1))?;
            }
            Source::Memory(address)
        };
        Ok(Self { id: source.id()?, source })
    }

    pub fn saw_reset(&self) -> Result<bool> {
        const INVALID_CONTEXT: i32 = 201;
        const CONTEXT_IS_DESTROYED: i32 = 709;
        self.source.id().map(|id| id != self.id).or_else(|error| match error.driver_code() {
            Some(INVALID_CONTEXT | CONTEXT_IS_DESTROYED) => Ok(true),
            _ => Err(error),
        })
    }
}

impl Source {
    fn id(&self) -> Result<u64> {
        let mut id = 0_u64;
        let mut attribute = CUpointer_attribute::CU_POINTER_ATTRIBUTE_BUFFER_ID;
        // SAFETY: the context is retained, any address may be asked about, and `id` has the type
        // of both answers.
        unsafe {
            match *self {
                Self::Context(context) => check("cuCtxGetId", cuCtxGetId(context, &mut id)),
                Self::Memory(address) => {
                    let mut value = (&raw mut id).cast();
                    call!(cuPointerGetAttributes(1, &mut attribute, &mut value, address))
                }
            }
        }?;
        Ok(id)
    }
}

/// The error for anything that was made before a reset.
pub fn lost_in_reset() -> Error {
    Error::new(
        ErrorKind::Unavailable,
        "the GPU was reset after this device, stream or memory was made: get the device from the \
         context again, and make new streams and memory",
    )
}
