//! Allocation in stream order.

use super::{Out, give};
use crate::driver::{Driver, Handle, find, in_context};
use crate::failure::{Code, Result, require};
use crate::memory::{Origin, Pool};
use crate::work::Work;

impl Driver {
    fn allocate_in(&mut self, stream: Handle, bytes: usize, origin: Origin) -> Result<u64> {
        let address = self.memory.allocate(bytes, origin)?;
        // What gets there before the stream does is lost. So is all of a graph's last launch.
        self.enqueue(stream, Work::Fill { address, value: 0xC3, bytes })?;
        Ok(address)
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuMemPoolCreate(pool: Out<Handle>, _properties: usize) -> Code {
    in_context("cuMemPoolCreate", |driver| {
        driver.outside_capture()?;
        require!(driver.settings.memory_pools != 0, NOT_SUPPORTED, "the GPU has no memory pools");
        let handle = driver.new_handle();
        driver.memory.pools.insert(handle, Pool::default());
        give(pool, handle)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemPoolSetAttribute(pool: Handle, attribute: u32, value: &u64) -> Code {
    const RELEASE_THRESHOLD: u32 = 4;
    in_context("cuMemPoolSetAttribute", |driver| {
        require!(attribute == RELEASE_THRESHOLD, INVALID_VALUE, "{attribute} is not emulated");
        find(&mut driver.memory.pools, pool)?.release_threshold = *value as usize;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemPoolTrimTo(pool: Handle, bytes: usize) -> Code {
    in_context("cuMemPoolTrimTo", |driver| {
        driver.outside_capture()?;
        find(&mut driver.memory.pools, pool).map(|pool| pool.trim_to(bytes))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocFromPoolAsync(
    address: Out<u64>,
    bytes: usize,
    pool: Handle,
    stream: Handle,
) -> Code {
    in_context("cuMemAllocFromPoolAsync", |driver| {
        driver.outside_capture()?;
        let captured = driver.queues.find(stream)?.capture.is_some();
        require!(!captured, CAPTURE_UNSUPPORTED, "the memory would be the graph's");
        find(&mut driver.memory.pools, pool)?;
        give(address, driver.allocate_in(stream, bytes, Origin::Pool(pool))?)
    })
}

/// It is emulated only in a capture. The memory is the graph's, and is kept for good.
#[unsafe(no_mangle)]
extern "C" fn cuMemAllocAsync(address: Out<u64>, bytes: usize, stream: Handle) -> Code {
    in_context("cuMemAllocAsync", |driver| {
        let possible = driver.settings.driver_version >= 11040;
        let graph = driver.queues.find(stream)?.capture.as_mut();
        require!(possible && graph.is_some(), NOT_SUPPORTED, "it needs a capture and CUDA 11.4");
        graph.into_iter().for_each(|graph| graph.allocates = true);
        give(address, driver.allocate_in(stream, bytes, Origin::Graph)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFreeAsync(address: u64, stream: Handle) -> Code {
    in_context("cuMemFreeAsync", |driver| {
        let is_a_graphs = *driver.memory.origin(address)? == Origin::Graph;
        if driver.queues.find(stream)?.capture.is_some() {
            require!(is_a_graphs, INVALID_VALUE, "a graph can free only its own");
            return Ok(());
        }
        driver.outside_capture()?;
        driver.enqueue(stream, Work::Free { address }).map(drop)
    })
}
