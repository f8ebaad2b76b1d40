//! What a solve does beyond distances.

use crate::error::{Error, ErrorKind, Result};
use crate::method::Method;
use std::fmt;
use std::ops::ControlFlow;

type Callback<'a> = Box<dyn FnMut(f64) -> ControlFlow<()> + 'a>;

/// Options of a shortest-path solve on host memory.
#[derive(Debug, Default)]
#[must_use]
pub struct PathOptions<'a> {
    pub(crate) predecessors: Option<&'a mut [i32]>,
    pub(crate) progress: Progress<'a>,
    pub(crate) method: Method,
    pub(crate) may_overwrite: bool,
}

impl<'a> PathOptions<'a> {
    /// Distances only.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also fills a dense row-major n x n matrix for each graph: `[i * n + j]` is the vertex
    /// before `j` on a shortest path from `i`, or -1 if there is no path or `i == j`.
    /// [`shortest_path`](crate::shortest_path) reads it.
    pub fn predecessors(mut self, predecessors: &'a mut [i32]) -> Self {
        self.predecessors = Some(predecessors);
        self
    }

    /// Forces a method. By default, a large matrix that is mostly "no edge" is solved as a
    /// [`Network`](crate::Network) if that is faster. A batch is always solved densely.
    pub fn method(mut self, method: Method) -> Self {
        self.method = method;
        self
    }

    /// Gives up the promise that an error or a cancel leaves the outputs as they were. The solve
    /// then keeps no copy of them: see
    /// [`floyd_warshall_memory_overwriting`](crate::Context::floyd_warshall_memory_overwriting).
    pub fn overwrite_on_error(mut self, may_overwrite: bool) -> Self {
        self.may_overwrite = may_overwrite;
        self
    }

    /// Calls `callback` on the calling thread with the fraction done, which never falls and ends
    /// at 1. `Break` stops the solve with [`ErrorKind::Cancelled`] and leaves the data as it was.
    pub fn progress(mut self, callback: impl FnMut(f64) -> ControlFlow<()> + 'a) -> Self {
        self.progress = Progress::new(callback);
        self
    }
}

/// The caller's progress callback, if there is one.
#[derive(Default)]
pub(crate) struct Progress<'a> {
    callback: Option<Callback<'a>>,
    done: f64,
}

impl<'a> Progress<'a> {
    pub fn new(callback: impl FnMut(f64) -> ControlFlow<()> + 'a) -> Self {
        Self { callback: Some(Box::new(callback)), done: 0.0 }
    }

    pub fn is_watched(&self) -> bool {
        self.callback.is_some()
    }

    /// The progress of a part of the work, which covers this span of the whole.
    pub fn part(&mut self, from: f64, to: f64) -> Progress<'_> {
        if !self.is_watched() {
            return Progress::default();
        }
        Progress::new(move |fraction| match self.report(from + (to - from) * fraction) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        })
    }

    /// One of `count` equal parts.
    pub fn step(&mut self, index: usize, count: usize) -> Progress<'_> {
        self.part(index as f64 / count as f64, (index + 1) as f64 / count as f64)
    }

    /// Tells the caller, who may cancel. A back end reports 1 just before it changes host data.
    pub fn report(&mut self, fraction: f64) -> Result<()> {
        self.done = fraction.clamp(self.done, 1.0);
        match self.callback.as_mut().map(|callback| callback(self.done)) {
            Some(ControlFlow::Break(())) => {
                Err(Error::new(ErrorKind::Cancelled, "the solve was cancelled"))
            }
            _ => Ok(()),
        }
    }

    /// Repeats the last report, in the middle of a long step.
    pub fn allow_cancel(&mut self) -> Result<()> {
        self.report(self.done)
    }
}

impl fmt::Debug for Progress<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Progress").field("watched", &self.is_watched()).finish()
    }
}
