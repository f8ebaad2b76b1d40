//! Keeps what a download will overwrite, so that a failure part-way loses nothing.

use super::pieces::{Pieces, copy_rows};
use crate::error::Result;
use crate::host_copy::{HostMatrix, THREADED_FROM_BYTES, in_parts};
use crate::pages::advise_huge_pages;
use crate::raw::RawMatrix;
use crate::threads::Threads;
use rayon::ThreadPool;
use std::cell::OnceCell;

const PIECE_BYTES: usize = 1 << 20;

pub struct Backup<'a> {
    threads: &'a Threads,
    originals: &'a [RawMatrix],
    copies: OnceCell<Vec<HostMatrix>>,
}

impl<'a> Backup<'a> {
    /// # Safety
    ///
    /// The originals are not empty, and may be read and written while the backup lives.
    pub unsafe fn new(threads: &'a Threads, originals: &'a [RawMatrix]) -> Self {
        Self { threads, originals, copies: OnceCell::new() }
    }

    /// The pool, if the backup is large enough to need it.
    fn pool(&self) -> Option<&'a ThreadPool> {
        let large = self.originals.iter().any(|matrix| matrix.dense_bytes() >= THREADED_FROM_BYTES);
        large.then(|| self.threads.pool()).flatten()
    }

    /// Takes the backup on other threads while this one does `work`, which leaves the originals
    /// alone. The copy so hides behind the GPU's time.
    pub fn take_during<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let Self { threads, originals, .. } = *self;
        let room = |like: &RawMatrix| HostMatrix::zeroed(like.rows, like.cols, like.scalar);
        let copies = originals.iter().map(room).collect::<Result<Vec<_>>>()?;
        copies.iter().for_each(|copy| advise_huge_pages(copy.raw.start, copy.raw.span()));
        let take = || {
            for (&original, copy) in originals.iter().zip(&copies) {
                let pieces = Pieces::new(original, copy.raw, PIECE_BYTES);
                in_parts(threads, original.dense_bytes(), pieces.count(), |index| {
                    if let Some((from, to)) = pieces.get(index) {
                        // SAFETY: the promise of `new`, and one thread alone has the piece.
                        unsafe { copy_rows(from, to) };
                    }
                });
            }
        };
        let result = if self.pool().is_some() {
            threads.beside(work, take).0
        } else {
            take();
            work()
        }?;
        self.copies.get_or_init(|| copies);
        Ok(result)
    }

    /// Puts back the window that `part` makes of each original, if the backup was taken.
    pub fn restore(&self, part: impl Fn(RawMatrix) -> RawMatrix) {
        for (&original, copy) in self.originals.iter().zip(self.copies.get().into_iter().flatten())
        {
            // SAFETY: the promise of `new`.
            unsafe { copy_rows(part(copy.raw), part(original)) };
        }
    }
}

impl Drop for Backup<'_> {
    fn drop(&mut self) {
        // Returning a gigabyte to the system takes as long as the download did.
        if let Some(copies) = self.copies.take()
            && let Some(pool) = self.pool()
        {
            pool.spawn(|| drop(copies));
        }
    }
}
