//! Allocation.
//!
//! A free takes effect first and runs all queued work afterwards, so that work which still needed
//! the memory is caught at the free.

use super::{Out, give};
use crate::driver::{Handle, in_context, initialized};
use crate::failure::{Code, Failure, OUT_OF_MEMORY, require, violation};
use crate::work::Work;
use std::ffi::c_void;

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
        give(address, driver.memory.allocate(bytes, false)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocPitch_v2(
    address: Out<u64>,
    pitch: Out<usize>,
    row_bytes: usize,
    rows: usize,
    element: u32,
) -> Code {
    in_context("cuMemAllocPitch_v2", |driver| {
        driver.outside_capture()?;
        require!(
            [4, 8, 16].contains(&element),
            INVALID_VALUE,
            "elements cannot be {element} bytes"
        );
        let padded = row_bytes.checked_next_multiple_of(512);
        let bytes = padded.and_then(|padded| pitch.write(padded).checked_mul(rows));
        give(address, driver.memory.allocate(bytes.ok_or(Failure::Refusal(OUT_OF_MEMORY))?, false)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFree_v2(address: u64) -> Code {
    in_context("cuMemFree_v2", |driver| {
        driver.outside_capture()?;
        driver.memory.free(address)?;
        driver.run_all()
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

#[unsafe(no_mangle)]
extern "C" fn cuMemFreeHost(start: usize) -> Code {
    in_context("cuMemFreeHost", |driver| {
        driver.outside_capture()?;
        driver.memory.free_pinned(start)?;
        driver.run_all()
    })
}

/// In a capture the memory is the graph's, and is kept for good.
#[unsafe(no_mangle)]
extern "C" fn cuMemAllocAsync(address: Out<u64>, bytes: usize, stream: Handle) -> Code {
    in_context("cuMemAllocAsync", |driver| {
        let capturing = driver.queues.find(stream)?.capture.is_some();
        let start = *address.write(driver.memory.allocate(bytes, capturing)?);
        // Each launch of the graph gets memory with anything in it.
        driver.enqueue(stream, Work::Fill { address: start, value: 0xC3, bytes }).map(drop)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFreeAsync(address: u64, stream: Handle) -> Code {
    in_context("cuMemFreeAsync", |driver| {
        driver.memory.resolve(address, 1)?;
        match driver.queues.find(stream)?.capture {
            Some(_) => Ok(()),
            None => driver.enqueue(stream, Work::Free { address }).map(drop),
        }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuPointerGetAttributes(
    count: u32,
    attributes: *const u32,
    values: *const *mut c_void,
    address: u64,
) -> Code {
    const MEMORY_TYPE: u32 = 2;
    const IS_MANAGED: u32 = 8;
    const DEVICE_ORDINAL: u32 = 9;
    const RANGE_START_ADDR: u32 = 11;
    const RANGE_SIZE: u32 = 12;
    initialized("cuPointerGetAttributes", |driver| {
        let device = driver.memory.range(address).map(|range| (2, range));
        let pinned = driver.memory.pinned_range(address as usize).map(|range| (1, range));
        let (memory_type, (start, size)) = device.or(pinned).unwrap_or_default();
        for index in 0..count as usize {
            // SAFETY: the caller gives `count` attributes, and room of the right type for each.
            unsafe {
                let value = *values.add(index);
                match *attributes.add(index) {
                    MEMORY_TYPE => value.cast::<u32>().write(memory_type),
                    IS_MANAGED | DEVICE_ORDINAL => value.cast::<u32>().write(0),
                    RANGE_START_ADDR => value.cast::<u64>().write(start),
                    RANGE_SIZE => value.cast::<usize>().write(size),
                    other => {
                        return Err(violation!(INVALID_VALUE, "attribute {other} is not emulated"));
                    }
                }
            }
        }
        Ok(())
    })
}
