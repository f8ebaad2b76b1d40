//! Allocation that is in no stream.

use super::{Out, give};
use crate::driver::in_context;
use crate::failure::Code;
use crate::memory::Origin;

#[unsafe(no_mangle)]
extern "C" fn cuMemGetInfo_v2(free: Out<usize>, total: Out<usize>) -> Code {
    in_context("cuMemGetInfo_v2", |driver| {
        free.write(driver.memory.free_bytes());
        give(total, driver.memory.limit)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAlloc_v2(address: Out<u64>, bytes: usize) -> Code {
    in_context("cuMemAlloc_v2", |driver| {
        driver.outside_capture()?;
        give(address, driver.memory.allocate(bytes, Origin::Ordinary)?)
    })
}

/// It waits for every stream, unless the memory is a pool's.
#[unsafe(no_mangle)]
extern "C" fn cuMemFree_v2(address: u64) -> Code {
    in_context("cuMemFree_v2", |driver| {
        driver.outside_capture()?;
        if *driver.memory.origin(address)? == Origin::Ordinary {
            driver.run_all()?;
        }
        driver.memory.free(address)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocHost_v2(start: Out<*mut u8>, bytes: usize) -> Code {
    in_context("cuMemAllocHost_v2", |driver| {
        driver.outside_capture()?;
        give(start, driver.memory.allocate_pinned(bytes)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemHostAlloc(start: Out<*mut u8>, bytes: usize, _flags: u32) -> Code {
    cuMemAllocHost_v2(start, bytes)
}

/// The free takes effect before the wait, so that work which still needed the memory is caught.
#[unsafe(no_mangle)]
extern "C" fn cuMemFreeHost(start: usize) -> Code {
    in_context("cuMemFreeHost", |driver| {
        driver.outside_capture()?;
        driver.memory.free_pinned(start)?;
        driver.run_all()
    })
}
