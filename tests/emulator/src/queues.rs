//! Streams, which run their work as late as they can.

use crate::driver::{Driver, Handle, dead};
use crate::failure::{Result, require};
use crate::graph::Graph;
use crate::work::Work;
use std::collections::{BTreeMap, VecDeque};

pub const DEFAULT_STREAM: Handle = 0;
const LEGACY_STREAM: Handle = 1;
const PER_THREAD_STREAM: Handle = 2;

/// A full queue makes the caller wait, as the hardware's does.
const QUEUE_DEPTH: usize = 1024;

/// A point in a stream: after this many pieces of work.
#[derive(Clone, Copy)]
pub struct Mark {
    stream: Handle,
    position: usize,
}

#[derive(Default)]
pub struct Stream {
    queued: VecDeque<Work>,
    done: usize,
    /// Whether it and the default stream wait for each other.
    blocking: bool,
    /// A destroyed stream still finishes its work.
    destroyed: bool,
    pub capture: Option<Graph>,
}

pub struct Queues(BTreeMap<Handle, Stream>);

impl Default for Queues {
    fn default() -> Self {
        let mut queues = Self(BTreeMap::new());
        queues.create(DEFAULT_STREAM, true);
        queues.create(PER_THREAD_STREAM, true);
        queues
    }
}

fn canonical(stream: Handle) -> Handle {
    if stream == LEGACY_STREAM { DEFAULT_STREAM } else { stream }
}

impl Queues {
    pub fn create(&mut self, stream: Handle, blocking: bool) {
        self.0.retain(|_, stream| !stream.destroyed || !stream.queued.is_empty());
        self.0.insert(stream, Stream { blocking, ..Stream::default() });
    }

    pub fn destroy(&mut self, stream: Handle) -> Result {
        require!(
            stream > PER_THREAD_STREAM,
            INVALID_HANDLE,
            "a default stream cannot be destroyed"
        );
        self.find(stream)?.destroyed = true;
        Ok(())
    }

    pub fn find(&mut self, stream: Handle) -> Result<&mut Stream> {
        self.0.get_mut(&canonical(stream)).filter(|it| !it.destroyed).ok_or_else(|| dead(stream))
    }

    /// How many streams the caller has yet to destroy.
    pub fn live(&self) -> usize {
        self.0.range(PER_THREAD_STREAM + 1..).filter(|(_, stream)| !stream.destroyed).count()
    }

    pub fn any_capturing(&self) -> bool {
        self.0.values().any(|stream| stream.capture.is_some())
    }

    /// The ends of the chosen streams that have work to do.
    fn ends(&self, chosen: impl Fn(Handle, &Stream) -> bool) -> Vec<Mark> {
        let busy =
            self.0.iter().filter(|(handle, it)| !it.queued.is_empty() && chosen(**handle, it));
        busy.map(|(&stream, it)| Mark { stream, position: it.done + it.queued.len() }).collect()
    }

    /// What new work in `stream` waits for without being asked to.
    fn implicit_waits(&mut self, stream: Handle) -> Result<Vec<Mark>> {
        let blocking = self.find(stream)?.blocking;
        let is_default = stream == DEFAULT_STREAM;
        Ok(self
            .ends(|other, it| blocking && it.blocking && is_default != (other == DEFAULT_STREAM)))
    }
}

impl Driver {
    /// Returns the point after the work, or `None` if it went into a capture.
    pub fn enqueue(&mut self, stream: Handle, work: Work) -> Result<Option<Mark>> {
        let stream = canonical(stream);
        let waits = self.queues.implicit_waits(stream)?;
        let queue = self.queues.find(stream)?;
        if let Some(capture) = &mut queue.capture {
            capture.work.push(work);
            return Ok(None);
        }
        queue.queued.extend(waits.into_iter().map(Work::Wait).chain([work]));
        let end = Mark { stream, position: queue.done + queue.queued.len() };
        if queue.queued.len() > QUEUE_DEPTH {
            self.run_until(end)?;
        }
        Ok(Some(end))
    }

    pub fn run_until(&mut self, mark: Mark) -> Result {
        while let Some(stream) = self.queues.0.get_mut(&mark.stream)
            && stream.done < mark.position
            && let Some(work) = stream.queued.pop_front()
        {
            stream.done += 1;
            self.run(work)?;
        }
        Ok(())
    }

    pub fn run_stream(&mut self, stream: Handle) -> Result {
        let stream = canonical(stream);
        let captured = self.queues.find(stream)?.capture.is_some();
        require!(!captured, CAPTURE_UNSUPPORTED, "the stream is being captured");
        let mut ends = self.queues.implicit_waits(stream)?;
        ends.extend(self.queues.ends(|other, _| other == stream));
        ends.into_iter().try_for_each(|end| self.run_until(end))?;
        self.memory.trim_pools();
        Ok(())
    }

    /// The newest stream goes first, which is the least likely order to be right by luck.
    pub fn run_all(&mut self) -> Result {
        self.queues.ends(|_, _| true).into_iter().rev().try_for_each(|end| self.run_until(end))
    }
}
