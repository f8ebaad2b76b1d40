//! Copies between ordinary host memory and the device.
//!
//! The driver alone moves such memory at a fraction of the link's speed. So several threads each
//! pass pieces of a large matrix through a page-locked buffer of their own.

use super::device::Gpu;
use super::driver::{Bound, Direction, OwnedStream, Pinned, Queue};
use super::pieces::{Pieces, copy_rows};
use crate::error::Result;
use crate::raw::RawMatrix;
use crate::threads::lock;
use rayon::prelude::*;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Below this, waking the threads costs more than they gain.
pub const STAGED_FROM_BYTES: usize = 8 << 20;
const PIECE_BYTES: usize = 2 << 20;
const MAX_LANES: usize = 16;

/// The page-locked memory that a copy of `bytes` takes.
pub fn staging_bytes(threads: usize, bytes: usize) -> usize {
    if bytes < STAGED_FROM_BYTES { 0 } else { threads.min(MAX_LANES) * PIECE_BYTES }
}

/// Idle buffers, kept because locking pages is slow.
#[derive(Default)]
pub struct Stagings(Mutex<Vec<Staging>>);

/// A stream and a piece of `buffer` for each thread.
struct Staging {
    streams: Vec<OwnedStream>,
    buffer: Pinned,
}

impl Staging {
    fn new(bound: &Bound, lanes: usize) -> Result<Self> {
        Ok(Self {
            streams: (0..lanes).map(|_| bound.new_stream()).collect::<Result<_>>()?,
            buffer: bound.allocate_pinned(lanes * PIECE_BYTES)?,
        })
    }
}

impl Gpu {
    /// Uploads or downloads after the work in `queue`, and waits until that is done.
    ///
    /// # Safety
    ///
    /// The two have one shape, `from` may be read, and `to` may be written.
    pub unsafe fn transfer(
        &self,
        queue: &Queue,
        direction: Direction,
        from: RawMatrix,
        to: RawMatrix,
    ) -> Result<()> {
        let large = from.dense_bytes() >= STAGED_FROM_BYTES;
        let Some(pool) = large.then(|| self.threads.pool()).flatten() else {
            // SAFETY: the caller's promise.
            return unsafe { copy_now(queue, direction, from, to) };
        };
        queue.finish()?;
        let reused = lock(&self.stagings.0).pop();
        let staging = match reused {
            Some(staging) => staging,
            None => Staging::new(&queue.bound, pool.current_num_threads().min(MAX_LANES))?,
        };
        let (pieces, taken) = (Pieces::new(from, to, PIECE_BYTES), AtomicUsize::new(0));
        let lane = |(index, stream): (usize, &OwnedStream)| {
            let (queue, buffer) = (self.queue(stream.handle)?, &staging.buffer);
            while let Some((from, to)) = pieces.get(taken.fetch_add(1, Ordering::Relaxed)) {
                let staged = from.dense_at(buffer.start.wrapping_add(index * PIECE_BYTES));
                // SAFETY: the caller's promise; this thread alone has the piece and its buffer.
                unsafe {
                    if direction == Direction::Upload {
                        copy_rows(from, staged);
                        copy_now(&queue, direction, staged, to)?;
                    } else {
                        copy_now(&queue, direction, from, staged)?;
                        copy_rows(staged, to);
                    }
                }
            }
            Ok(())
        };
        pool.install(|| staging.streams.par_iter().enumerate().with_max_len(1).try_for_each(lane))?;
        lock(&self.stagings.0).push(staging);
        Ok(())
    }
}

/// # Safety
///
/// As for [`Gpu::transfer`].
unsafe fn copy_now(
    queue: &Queue,
    direction: Direction,
    from: RawMatrix,
    to: RawMatrix,
) -> Result<()> {
    // SAFETY: the caller's promise, and the copy is over on return, even if part of it failed.
    unsafe { queue.copy(direction, from, to) }.and(queue.finish())
}
