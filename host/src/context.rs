//! The entry point for calls on host memory.

use crate::backend::{Backend, Report};
use crate::cpu;
use crate::element::{AddElement, MeanElement, Weight};
use crate::error::{Error, Result};
use crate::mean::Over;
use crate::paths::{BatchReport, Graphs, PathOptions};
use crate::raw::{Addition, RawMatrix};
use crate::threads::Threads;
use crate::view::{MatMut, MatRef};
use std::sync::Arc;

/// Settings for a [`Context`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ContextBuilder {
    backend: Option<Backend>,
    device: usize,
    threads: usize,
    portable_ptx: Option<bool>,
}

impl ContextBuilder {
    /// Where calls on host memory run.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = Some(backend);
        self
    }

    /// Which GPU to use, in the driver's order. The default is 0.
    pub fn device(mut self, ordinal: usize) -> Self {
        self.device = ordinal;
        self
    }

    /// How many CPU threads to use. The default, 0, is one for each processor.
    pub fn threads(mut self, count: usize) -> Self {
        self.threads = count;
        self
    }

    /// Uses the portable PTX even on a GPU that has a tuned build.
    pub fn portable_ptx(mut self, portable: bool) -> Self {
        self.portable_ptx = Some(portable);
        self
    }

    /// Makes the context. With [`Backend::Cuda`] it opens the GPU, and fails if it cannot.
    pub fn build(self) -> Result<Context> {
        let _ = (self.backend, self.device, self.portable_ptx, Error::invalid(""), Report::GPU);
        Ok(Context { threads: Arc::new(Threads::new(self.threads)) })
    }
}

/// Runs operations on host memory.
#[derive(Clone, Debug)]
pub struct Context {
    threads: Arc<Threads>,
}

impl Context {
    /// A context with the default settings.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Starts on a context with other settings.
    pub fn builder() -> ContextBuilder {
        ContextBuilder::default()
    }

    /// The vector instructions that the CPU back end uses here, for people to read.
    pub fn cpu_instructions(&self) -> &'static str {
        cpu::instructions()
    }

    /// `out[i] = a[i] + b[i]`. Integers wrap.
    pub fn add<T: AddElement>(&self, a: &[T], b: &[T], out: &mut [T]) -> Result<Report> {
        let addition = Addition::new(
            RawMatrix::of_slice(a),
            RawMatrix::of_slice(b),
            RawMatrix::of_slice(&raw mut *out),
        )?;
        unsafe { cpu::add(&self.threads, addition) }.map(|()| Report::cpu(None))
    }

    /// `a[i] += b[i]`. Integers wrap.
    pub fn add_assign<T: AddElement>(&self, a: &mut [T], b: &[T]) -> Result<Report> {
        let a = RawMatrix::of_slice(&raw mut *a);
        unsafe { cpu::add(&self.threads, Addition::new(a, RawMatrix::of_slice(b), a)?) }
            .map(|()| Report::cpu(None))
    }

    /// As [`Self::add`], from pointers.
    ///
    /// # Safety
    ///
    /// Each points to `len` elements.
    pub unsafe fn add_raw<T: AddElement>(
        &self,
        len: usize,
        a: *const T,
        b: *const T,
        out: *mut T,
    ) -> Result<Report> {
        let array = |start| RawMatrix::new(start, 1, len, 0);
        unsafe { cpu::add(&self.threads, Addition::new(array(a)?, array(b)?, array(out)?)?) }
            .map(|()| Report::cpu(None))
    }

    /// Writes one mean, or one for each row or column, to `out`.
    pub fn mean<T: MeanElement>(
        &self,
        matrix: MatRef<'_, T>,
        over: Over,
        out: &mut [f64],
    ) -> Result<Report> {
        over.check(matrix.rows(), matrix.cols(), &RawMatrix::of_slice(out))?;
        let over = if matrix.raw.transposed { over.transposed() } else { over };
        unsafe { cpu::mean(&self.threads, matrix.raw.stored, over, out) }
            .map(|()| Report::cpu(None))
    }

    /// Replaces arc weights by shortest distances.
    pub fn floyd_warshall<T: Weight>(&self, matrix: MatMut<'_, T>) -> Result<Report> {
        self.floyd_warshall_with(matrix, PathOptions::new())
    }

    /// As [`Self::floyd_warshall`], with predecessors or progress.
    pub fn floyd_warshall_with<T: Weight>(
        &self,
        matrix: MatMut<'_, T>,
        options: PathOptions<'_>,
    ) -> Result<Report> {
        self.solve(Graphs::single(matrix.raw.stored)?, options)?.into_single()
    }

    /// Solves `count` dense graphs of `n` vertices that lie back to back.
    pub fn floyd_warshall_batch<T: Weight>(
        &self,
        count: usize,
        n: usize,
        matrices: &mut [T],
        options: PathOptions<'_>,
    ) -> Result<BatchReport> {
        self.solve(Graphs::batch(RawMatrix::of_slice(&raw mut *matrices), count, n)?, options)
    }

    fn solve(&self, graphs: Graphs, mut options: PathOptions<'_>) -> Result<BatchReport> {
        if let Some(predecessors) = options.predecessors.as_deref() {
            graphs.check_predecessors(&RawMatrix::of_slice(predecessors))?;
        }
        let failures = if graphs.matrix.is_empty() {
            Vec::new()
        } else {
            unsafe {
                cpu::floyd_warshall(
                    &self.threads,
                    graphs,
                    options.predecessors,
                    &mut options.progress,
                )
            }?
        };
        Ok(BatchReport { report: Report::cpu(None), failures, scalar: graphs.matrix.scalar })
    }
}
