//! Device memory, and the ways to free it.

use super::context::{Bound, Primary};
use super::pool::{Pool, Purpose};
use super::queue::{Event, OwnedStream, Queue, StreamHandle};
use super::status::{call, twice};
use crate::error::{Error, ErrorKind, Result};
use crate::threads::lock;
use std::sync::Mutex;
use std::{mem, ptr};

/// Each GPU's, by its number.
static HEAPS: Mutex<Vec<Heap>> = Mutex::new(Vec::new());

#[derive(Default)]
struct Heap {
    pools: Vec<(Purpose, Pool)>,
    /// Where frees wait for the last work on their memory.
    frees: Option<OwnedStream>,
    /// Unused memory that was let go where the driver could not be called.
    orphans: Vec<Block>,
}

fn with_heap<T>(primary: &Primary, act: impl FnOnce(&mut Heap) -> T) -> T {
    let mut heaps = lock(&HEAPS);
    let count = heaps.len().max(primary.ordinal + 1);
    heaps.resize_with(count, Heap::default);
    act(&mut heaps[primary.ordinal])
}

#[derive(Clone, Copy, Debug)]
struct Block {
    primary: &'static Primary,
    address: u64,
    /// `None` for ordinary memory.
    pool: Option<Pool>,
}

/// Device memory. It may be dropped once no work uses it; until then, use a `free_` method.
#[derive(Debug)]
pub struct Allocation {
    block: Block,
    pub bytes: usize,
}

impl Allocation {
    pub fn address(&self) -> u64 {
        self.block.address
    }

    /// Frees it after the work in `queue`, which is all that uses it.
    pub fn free_behind(self, queue: &Queue) {
        // SAFETY: the stream is alive, and the address is not used again.
        let enqueue = || unsafe { call!(cuMemFreeAsync(self.address(), queue.raw())) };
        if self.block.pool.is_some() && enqueue().is_ok() {
            mem::forget(self);
        } else {
            let _ = queue.finish();
        }
    }

    /// Frees it once the events have happened, which end all the work that uses it.
    pub fn free_after(self, events: &[Event]) {
        let enqueue = |bound: Bound| bound.enqueue_free(self.address(), events);
        if self.block.pool.is_some() && self.block.primary.bind().and_then(enqueue).is_ok() {
            mem::forget(self);
        } else {
            self.free_when_gpu_is_idle();
        }
    }

    /// Waits for every stream and frees it, for when nobody knows which of them use it.
    pub fn free_when_gpu_is_idle(self) {
        if self.block.pool.is_some() {
            self.block.primary.clean_up(Bound::wait_beside_captures);
        }
    }

    /// Leaves it for a later call to free, and does not call the driver. No work uses it.
    pub(super) fn abandon(self) {
        with_heap(self.block.primary, |heap| heap.orphans.push(self.block));
        mem::forget(self);
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let Block { primary, pool, .. } = self.block;
        primary.clean_up(|bound| bound.free(self.block));
        // A reset frees only ordinary memory.
        if pool.is_some() && primary.is_known_to_be_reset() {
            with_heap(primary, |heap| heap.orphans.push(self.block));
        }
    }
}

/// Empties the pools when it drops.
#[derive(Debug)]
pub struct PoolUser(pub &'static Primary);

impl Drop for PoolUser {
    fn drop(&mut self) {
        self.0.clean_up(Bound::empty_pools);
    }
}

impl Queue {
    /// Memory for this queue's work, and for other streams once this one has got here. `bytes` is
    /// not 0.
    pub fn allocate(&self, purpose: Purpose, bytes: usize) -> Result<Allocation> {
        // In a capture a pool would give memory that exists only while the graph runs.
        let purpose = if self.is_capturing()? { Purpose::Shareable } else { purpose };
        let bound = &self.bound;
        bound.free_orphans();
        let attempt = match bound.pool(purpose) {
            // SAFETY: a queue's stream is alive, and there is no pool for a captured one.
            Ok(Some(pool)) if bytes <= bound.primary.total_bytes => unsafe {
                pool.allocate(self.stream, bytes).map(|address| (address, Some(pool)))
            },
            pool => pool.and_then(|_| Ok((bound.allocate_ordinary(bytes)?, None))),
        };
        // A pool rounds up, and needs more address space than `ulimit -v` may leave it.
        let (address, pool) = attempt.or_else(|error| {
            if error.kind() != ErrorKind::OutOfMemory {
                return Err(error);
            }
            bound.empty_pools()?;
            let address = bound.allocate_ordinary(bytes);
            Ok((address.map_err(|error| bound.with_sizes(error, bytes))?, None))
        })?;
        Ok(Allocation { block: Block { primary: bound.primary, address, pool }, bytes })
    }
}

impl Bound {
    /// Free and total bytes.
    pub fn memory(&self) -> Result<(usize, usize)> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: the pointers are to locals.
        unsafe { call!(cuMemGetInfo_v2(&mut free, &mut total)) }.map(|()| (free, total))
    }

    fn with_sizes(&self, error: Error, bytes: usize) -> Error {
        match (error.kind(), self.memory()) {
            (ErrorKind::OutOfMemory, Ok((free, total))) => error.reworded(format!(
                "out of GPU memory: {bytes} bytes are needed, and {free} of {total} are free"
            )),
            _ => error,
        }
    }

    fn pool(&self, purpose: Purpose) -> Result<Option<Pool>> {
        let Some(kept_bytes) = purpose.kept_bytes(self.primary) else { return Ok(None) };
        with_heap(self.primary, |heap| {
            if let Some(&(_, pool)) = heap.pools.iter().find(|(known, _)| *known == purpose) {
                return Ok(Some(pool));
            }
            let pool = Pool::new(self.primary.ordinal, kept_bytes)?;
            heap.pools.push((purpose, pool));
            Ok(Some(pool))
        })
    }

    fn allocate_ordinary(&self, bytes: usize) -> Result<u64> {
        let mut address = 0;
        // SAFETY: the pointer is to a local.
        unsafe { call!(cuMemAlloc_v2(&mut address, bytes)) }.map(|()| address)
    }

    /// The block has no other owner. For ordinary memory the driver first waits for every stream.
    fn free(&self, block: Block) -> Result<()> {
        // SAFETY: the block is allocated, and if it is a pool's, no work uses it.
        unsafe { call!(cuMemFree_v2(block.address)) }?;
        // By itself a pool shrinks only at the next wait, which may never come.
        let _ = block.pool.map(|pool| pool.shrink_to(pool.kept_bytes));
        Ok(())
    }

    /// `address` is a pool's, and has no other owner.
    fn enqueue_free(&self, address: u64, events: &[Event]) -> Result<()> {
        let is_ours = |stream: &OwnedStream| ptr::eq(stream.primary, self.primary);
        with_heap(self.primary, |heap| {
            let stream = heap.frees.take().filter(is_ours).map_or_else(|| self.new_stream(), Ok)?;
            let stream: StreamHandle = heap.frees.insert(stream).handle;
            // SAFETY: the heap keeps the stream alive, and the events end the work on the memory.
            unsafe {
                events.iter().try_for_each(|event| event.hold_back(stream))?;
                call!(cuMemFreeAsync(address, stream.0.cast()))
            }
        })
    }

    fn free_orphans(&self) {
        for block in with_heap(self.primary, |heap| mem::take(&mut heap.orphans)) {
            if block.pool.is_some() || ptr::eq(block.primary, self.primary) {
                twice(|| self.free(block));
            }
        }
    }

    /// Waits for the frees that are under way, and returns all idle memory to the system.
    fn empty_pools(&self) -> Result<()> {
        self.free_orphans();
        let (frees, pools) =
            with_heap(self.primary, |heap| (heap.frees.take(), heap.pools.clone()));
        if let Some(stream) = frees {
            stream.primary.clean_up(|_| stream.finish());
        }
        pools.into_iter().try_for_each(|(_, pool)| pool.shrink_to(0))
    }

    /// Waits for every stream. `cuCtxSynchronize` would spoil any capture that is under way, but
    /// the wait with which the driver frees ordinary memory does not.
    fn wait_beside_captures(&self) -> Result<()> {
        let Ok(address) = self.allocate_ordinary(1) else { return self.synchronize() };
        twice(|| self.free(Block { primary: self.primary, address, pool: None }));
        Ok(())
    }
}
