//! Orders the streams that use one buffer, so that safe code cannot race on the GPU.
//!
//! A borrow ends when a call has enqueued its work, long before that work runs. So each buffer
//! remembers the streams that used it, and a later call on another stream waits for them.

use super::driver::{Event, OwnedStream, Queue};
use crate::error::Result;
use crate::threads::lock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// A stream of ours. Its owner finishes its work before letting it go.
#[derive(Debug)]
pub struct Timeline {
    pub stream: OwnedStream,
    event: Event,
    /// The waits for it that have begun, and the latest of them to have ended.
    waits_begun: AtomicU64,
    waits_ended: AtomicU64,
}

impl Timeline {
    pub fn new(stream: OwnedStream, event: Event) -> Arc<Self> {
        Arc::new(Self { stream, event, waits_begun: 0.into(), waits_ended: 0.into() })
    }

    /// Waits for its work, and so releases every buffer that it has used.
    pub fn finish(&self, queue: &Queue) -> Result<()> {
        let wait = self.waits_begun.fetch_add(1, Ordering::SeqCst) + 1;
        queue.finish()?;
        self.waits_ended.fetch_max(wait, Ordering::SeqCst);
        Ok(())
    }
}

#[derive(Debug)]
struct Use {
    timeline: Weak<Timeline>,
    access: Access,
    /// Any later wait covers this use.
    waits_begun: u64,
}

impl Use {
    /// Its stream, unless the work is known to be done.
    fn pending(&self) -> Option<Arc<Timeline>> {
        let timeline = self.timeline.upgrade()?;
        (timeline.waits_ended.load(Ordering::SeqCst) <= self.waits_begun).then_some(timeline)
    }
}

/// A buffer's last write and the reads since.
#[derive(Debug, Default)]
pub struct Usage(Mutex<Vec<Use>>);

impl Usage {
    /// Makes `queue` wait for the work of other streams that conflicts with `access`.
    pub fn await_turn(&self, queue: &Queue, access: Access) -> Result<()> {
        for earlier in lock(&self.0).iter() {
            if (access == Access::Write || earlier.access == Access::Write)
                && let Some(other) = earlier.pending()
                && other.stream.handle != queue.stream
            {
                queue.bound.record(&other.event, other.stream.handle)?;
                queue.wait_for(&other.event)?;
            }
        }
        Ok(())
    }

    /// Notes work that has been enqueued after [`Self::await_turn`].
    pub fn note(&self, timeline: &Arc<Timeline>, access: Access) {
        let mut uses = lock(&self.0);
        uses.retain(|earlier| {
            let same_stream = earlier.timeline.as_ptr() == Arc::as_ptr(timeline);
            let replaced = access == Access::Write || (same_stream && earlier.access == access);
            !replaced && earlier.timeline.strong_count() > 0
        });
        let waits_begun = timeline.waits_begun.load(Ordering::SeqCst);
        uses.push(Use { timeline: Arc::downgrade(timeline), access, waits_begun });
    }
}
