//! Shortest paths in a matrix of weights.

use crate::array::{Array, cells, check_pointer};
use crate::boundary::guard;
use crate::context::{fk_context, resolve};
use crate::descriptor::{Untyped, fk_array, optional, with_element};
use crate::gpu::Gpu;
use crate::method::method_of;
use crate::options::{self, Options};
use crate::outcome::{Outcome, Result, fk_error, fk_status, ran_on_gpu, try_filled};
use crate::progress::{Progress, fk_progress};
use ferrokern::{BatchReport, Context, Method, PathOptions, Weight, cuda};
use std::ffi::c_void;

/// The options of fk_floyd_warshall.
#[repr(C)]
pub struct fk_solve_options {
    /// sizeof(fk_solve_options).
    pub size: usize,
    /// The stream of a call on device memory.
    pub stream: *mut c_void,
    /// Follows the solve, and can cancel it.
    pub progress: fk_progress,
    /// Is passed to `progress`.
    pub progress_data: *mut c_void,
    /// Gets the predecessors: FK_I32, as many as `dist` has elements, with no padding.
    pub predecessors: fk_array,
    /// Makes the call a batch, and gets the fk_status of each graph: FK_I32, with no padding. `dist`
    /// then has a graph for each status, one below the other, with no padding. The statuses may be
    /// in host memory even if `dist` is not.
    pub statuses: fk_array,
    /// In a batch of different sizes, the vertices of each graph, in host memory. `dist` then has any
    /// shape with no padding, and holds the n x n elements of one graph after another.
    pub sizes: *const usize,
    /// An fk_method, which only a single graph can be forced to.
    pub method: i32,
    /// Nonzero to give up the promise that a failure leaves host memory as it was. The solve then
    /// keeps no copy of it.
    pub overwrite_on_error: i32,
}

// SAFETY: it holds integers, pointers and an optional function.
unsafe impl Options for fk_solve_options {
    const FIRST_BYTES: usize = 112;
}

/// Replaces arc weights by shortest distances, as fk_floyd_warshall_T and its batch and fk_cuda_
/// forms do, and returns when done. `dist` is FK_I32, FK_F32 or FK_F64. After FK_CANCELLED host
/// memory is as it was, and the contents of device memory are unspecified.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fk_floyd_warshall(
    context: *const fk_context,
    dist: *const fk_array,
    options: *const fk_solve_options,
    error: *mut fk_error,
) -> i32 {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let (dist, options) = (Untyped::read("dist", dist)?, options::read(options)?);
            let progress = Progress::new(options.progress, options.progress_data);
            with_element!(dist: i32 | f32 | f64 => {
                Solve::described(dist, &options)?.run(context, options.stream, progress)
            })
        })
    }
}

/// What the distances of a solve hold.
#[derive(Clone, Copy)]
pub(crate) enum Graphs {
    One,
    Batch {
        count: usize,
        n: usize,
    },
    /// The sizes are aligned, and live as long as the arrays.
    Ragged(*const [usize]),
}

impl Graphs {
    pub fn count(self) -> usize {
        match self {
            Self::One => 1,
            Self::Batch { count, .. } => count,
            Self::Ragged(sizes) => sizes.len(),
        }
    }
}

/// The arrays of a solve. No two overlap, and all but a single graph's distances are one row.
pub(crate) struct Solve<T> {
    dist: Array<T>,
    graphs: Graphs,
    predecessors: Option<Array<i32>>,
    statuses: Option<Array<i32>>,
    method: Method,
    may_overwrite: bool,
}

impl<T: Weight> Solve<T> {
    pub fn new(
        dist: Array<T>,
        graphs: Graphs,
        predecessors: Option<Array<i32>>,
        statuses: Option<Array<i32>>,
    ) -> Result<Self> {
        let dist = if let Graphs::One = graphs { dist } else { dist.flat()? };
        let predecessors = predecessors.map(Array::flat).transpose()?;
        let statuses = statuses.map(Array::flat).transpose()?;
        if let Some(predecessors) = predecessors {
            predecessors.check_beside(&dist)?;
        }
        if let Some(statuses) = statuses {
            if statuses.is_on_device {
                statuses.check_beside(&dist)
            } else {
                statuses.check_apart_from(&dist)
            }?;
            predecessors.iter().try_for_each(|other| statuses.check_apart_from(other))?;
        }
        Ok(Self {
            dist,
            graphs,
            predecessors,
            statuses,
            method: Method::Auto,
            may_overwrite: false,
        })
    }

    fn described(dist: Array<T>, options: &fk_solve_options) -> Result<Self> {
        let predecessors = optional("predecessors", options.predecessors)?;
        let (statuses, n) = (optional("statuses", options.statuses)?, dist.cols);
        let graphs = match (statuses.map(|statuses| statuses.len()), options.sizes.is_null()) {
            (None, true) => Graphs::One,
            (None, false) => return Err(Outcome::invalid("sizes: a batch needs `statuses` too")),
            (Some(count), true) if cells(count, n)? == dist.len() => Graphs::Batch { count, n },
            (Some(count), true) => {
                return Err(Outcome::invalid(format!(
                    "dist: {count} statuses need {count} x {n} rows of {n}, but there are {}",
                    dist.rows
                )));
            }
            (Some(count), false) => {
                check_pointer("sizes", options.sizes)?;
                Graphs::Ragged(std::ptr::slice_from_raw_parts(options.sizes, count))
            }
        };
        let (method, may_overwrite) = (method_of(options.method)?, options.overwrite_on_error != 0);
        Ok(Self { method, may_overwrite, ..Self::new(dist, graphs, predecessors, statuses)? })
    }

    /// # Safety
    ///
    /// The handles are null or live, and so is the memory of each array.
    pub unsafe fn run(
        self,
        context: *const fk_context,
        stream: *mut c_void,
        progress: Option<Progress>,
    ) -> Result<Outcome> {
        // SAFETY: the caller's promise.
        unsafe {
            if self.dist.is_on_device {
                self.run_on_device(&Gpu::open(context, stream)?, progress)
            } else {
                self.run_on_host(resolve(context)?, progress)
            }
        }
    }

    /// # Safety
    ///
    /// Each array is live host memory.
    unsafe fn run_on_host(self, context: &Context, progress: Option<Progress>) -> Result<Outcome> {
        let mut options =
            PathOptions::new().method(self.method).overwrite_on_error(self.may_overwrite);
        if let Some(progress) = progress {
            options = options.progress(progress.closure());
        }
        // SAFETY: the caller's promise, and `new` has checked that the arrays are apart.
        unsafe {
            if let Some(predecessors) = self.predecessors {
                options = options.predecessors(predecessors.slice_mut());
            }
            let batch = match self.graphs {
                Graphs::One => {
                    return Ok(context.floyd_warshall_with(self.dist.output()?, options)?.into());
                }
                Graphs::Batch { count, n } => {
                    context.floyd_warshall_batch(count, n, self.dist.slice_mut(), options)
                }
                Graphs::Ragged(sizes) => {
                    context.floyd_warshall_ragged(&*sizes, self.dist.slice_mut(), options)
                }
            }?;
            if let Some(statuses) = self.statuses {
                list_statuses(&batch, statuses.slice_mut());
            }
            Ok(batch.into())
        }
    }

    /// # Safety
    ///
    /// Each array is live.
    unsafe fn run_on_device(self, gpu: &Gpu, progress: Option<Progress>) -> Result<Outcome> {
        let mut options = cuda::PathOptions::new().method(self.method);
        if let Some(progress) = progress {
            options = options.progress(progress.closure());
        }
        // SAFETY: the caller's promise, and `new` has checked that the arrays are apart.
        unsafe {
            let dist = gpu.output(self.dist)?;
            if let Some(predecessors) = self.predecessors {
                options = options.predecessors(gpu.output(predecessors)?);
            }
            // Whatever can fail for the statuses does so before the distances change.
            let mut staged = None;
            if let Some(statuses) = self.statuses.filter(|statuses| statuses.is_on_device) {
                staged =
                    Some((gpu.output(statuses)?, try_filled("statuses", self.graphs.count(), 0)?));
            }
            let batch = match self.graphs {
                Graphs::One => {
                    return Ok(gpu.stream.floyd_warshall_with(dist, options).map(ran_on_gpu)?);
                }
                Graphs::Batch { count, n } => {
                    gpu.stream.floyd_warshall_batch(count, n, dist, options)
                }
                Graphs::Ragged(sizes) => gpu.stream.floyd_warshall_ragged(&*sizes, dist, options),
            }?;
            if let Some((statuses, mut listed)) = staged {
                list_statuses(&batch, &mut listed);
                gpu.stream.upload(listed.as_slice(), statuses)?;
            } else if let Some(statuses) = self.statuses {
                list_statuses(&batch, statuses.slice_mut());
            }
            Ok(batch.into())
        }
    }
}

fn list_statuses(batch: &BatchReport, statuses: &mut [i32]) {
    statuses.fill(fk_status::FK_OK as i32);
    for (graph, error) in batch.failures() {
        statuses[graph] = fk_status::from(error.kind()) as i32;
    }
}
