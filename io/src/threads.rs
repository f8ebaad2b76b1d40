//! Shares work among the threads that a reading may use.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

/// Enough to make the start of a thread negligible.
const ITEMS_A_TASK: usize = 1 << 16;
/// Reading and merging are serial, so more threads would only wait.
const MOST_THREADS: usize = 16;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How many threads may work. 0 is one for each processor.
#[derive(Clone, Copy)]
pub struct Threads(pub usize);

impl Threads {
    pub const ONE: Self = Self(1);

    /// Runs `work` on this thread and, at the same time, on the others.
    pub fn run(self, work: impl Fn() + Sync) {
        let count = match self.0 {
            0 => thread::available_parallelism().map_or(1, usize::from),
            chosen => chosen,
        };
        thread::scope(|scope| {
            for _ in 1..count.min(MOST_THREADS) {
                // Where no thread can start, this one does all the work.
                let _ = thread::Builder::new().spawn_scoped(scope, &work);
            }
            work();
        });
    }

    /// Gives `change` each piece of the list, and the index at which it starts.
    pub fn for_each_piece<T: Send>(self, list: &mut [T], change: impl Fn(usize, &mut [T]) + Sync) {
        if list.len() <= ITEMS_A_TASK {
            return change(0, list);
        }
        let pieces = Mutex::new(list.chunks_mut(ITEMS_A_TASK).enumerate());
        let next = || lock(&pieces).next();
        self.run(|| {
            std::iter::from_fn(next).for_each(|(task, piece)| change(task * ITEMS_A_TASK, piece));
        });
    }
}
