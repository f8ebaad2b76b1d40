//! Page-locked host memory.

use super::context::{Bound, Primary};
use super::status::call;
use crate::error::Result;
use std::ptr;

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
    pub fn allocate_pinned(&self, bytes: usize) -> Result<Pinned> {
        let mut start = ptr::null_mut();
        // SAFETY: the pointer is to a local.
        unsafe { call!(cuMemAllocHost_v2(&mut start, bytes)) }?;
        Ok(Pinned { primary: self.primary, start: start.cast() })
    }
}
