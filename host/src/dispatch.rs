//! Sends a checked call on host memory to a back end.

#[cfg(feature = "cuda")]
use crate::auto::Work;
use crate::backend::{Backend, Report};
use crate::cpu::{self, Manner};
#[cfg(feature = "cuda")]
use crate::cuda::{Device, offload};
use crate::element::Scalar;
use crate::error::{Error, ErrorKind, Result};
use crate::mean::{Over, WeightedMean};
use crate::paths::{Failure, Graphs, PathOptions, Product};
use crate::raw::{Addition, RawMatrix};
use crate::settings::Settings;
use crate::threads::Threads;
#[cfg(feature = "cuda")]
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

#[derive(Debug)]
pub(crate) struct Dispatcher {
    pub settings: Settings,
    pub threads: Arc<Threads>,
    #[cfg(feature = "cuda")]
    device: std::sync::OnceLock<Device>,
}

impl Dispatcher {
    pub fn new(settings: Settings) -> Result<Self> {
        let dispatcher = Self {
            threads: Arc::new(Threads::new(settings.threads)),
            settings,
            #[cfg(feature = "cuda")]
            device: std::sync::OnceLock::new(),
        };
        if dispatcher.settings.backend == Backend::Cuda {
            dispatcher.device()?;
        }
        Ok(dispatcher)
    }

    #[cfg(feature = "cuda")]
    pub fn device(&self) -> Result<&Device> {
        if let Some(device) = self.device.get() {
            return device.renewed();
        }
        let Settings { device, portable_ptx, device_memory, .. } = self.settings;
        let device = Device::open(device, portable_ptx, device_memory, self.threads.clone())?;
        Ok(self.device.get_or_init(|| device))
    }

    #[cfg(not(feature = "cuda"))]
    fn device(&self) -> Result<()> {
        Err(Error::new(ErrorKind::Unavailable, "ferrokern was built without its feature `cuda`"))
    }

    /// `auto` keeps add and mean on the CPU, which reads memory faster than the link to the GPU.
    ///
    /// # Safety
    ///
    /// The inputs may be read, and the output written.
    pub unsafe fn add(&self, addition: Addition) -> Result<Report> {
        #[cfg(feature = "cuda")]
        if self.settings.backend == Backend::Cuda {
            // SAFETY: the caller's promise.
            return unsafe { offload::add(self.device()?, addition) }.map(|()| Report::GPU);
        }
        // SAFETY: the caller's promise.
        unsafe { cpu::add(&self.threads, addition) }.map(|()| Report::cpu(None))
    }

    /// # Safety
    ///
    /// The matrix may be read and is not empty, and `out` has the length of its means.
    pub unsafe fn mean(&self, matrix: RawMatrix, over: Over, out: &mut [f64]) -> Result<Report> {
        #[cfg(feature = "cuda")]
        if self.settings.backend == Backend::Cuda {
            // SAFETY: the caller's promise.
            return unsafe { offload::mean(self.device()?, matrix, over, out) }
                .map(|()| Report::GPU);
        }
        // SAFETY: the caller's promise.
        unsafe { cpu::mean(&self.threads, matrix, over, out) }.map(|()| Report::cpu(None))
    }

    /// # Safety
    ///
    /// The inputs may be read, and the outputs read and written.
    pub unsafe fn weighted_mean(&self, mean: &WeightedMean) -> Result<Report> {
        #[cfg(feature = "cuda")]
        if self.settings.backend == Backend::Cuda {
            // SAFETY: the caller's promise.
            return unsafe { offload::weighted_mean(self.device()?, mean) }.map(|()| Report::GPU);
        }
        // SAFETY: the caller's promise.
        unsafe { cpu::weighted_mean(&self.threads, mean) }.map(|()| Report::cpu(None))
    }

    /// # Safety
    ///
    /// The graphs may be read and written, and any predecessors have their size.
    pub unsafe fn solve(
        &self,
        graphs: Graphs,
        mut options: PathOptions<'_>,
    ) -> Result<(Report, Vec<Failure>)> {
        if graphs.matrix.is_empty() {
            let forced = self.settings.backend == Backend::Cuda;
            options.progress.report(1.0)?;
            return Ok((if forced { Report::GPU } else { Report::cpu(None) }, Vec::new()));
        }
        #[cfg(not(feature = "cuda"))]
        let fallback = None;
        #[cfg(feature = "cuda")]
        let mut is_spoilt = false;
        #[cfg(feature = "cuda")]
        // SAFETY: the caller's promise.
        let fallback = match self.try_gpu(Work::of_solve(&graphs), |device| unsafe {
            self.solve_on_gpu(device, graphs, &mut options, &mut is_spoilt)
        })? {
            Break(failures) => return Ok((Report::GPU, failures)),
            Continue(Some(error)) if is_spoilt => return Err(error),
            Continue(fallback) => fallback,
        };
        let PathOptions { predecessors, mut progress, may_overwrite, .. } = options;
        let manner = Manner { may_overwrite, relaxer: None };
        // SAFETY: the caller's promise.
        let failures = unsafe {
            cpu::floyd_warshall(&self.threads, graphs, predecessors, manner, &mut progress)
        }?;
        Ok((Report::cpu(fallback), failures))
    }

    /// A graph that does not fit takes the CPU's steps, with its cubic part streamed through the
    /// GPU. `is_spoilt` is set once a failure would lose the weights.
    ///
    /// # Safety
    ///
    /// As for [`Self::solve`], and the graphs are not empty.
    #[cfg(feature = "cuda")]
    unsafe fn solve_on_gpu(
        &self,
        device: &Device,
        graphs: Graphs,
        options: &mut PathOptions<'_>,
        is_spoilt: &mut bool,
    ) -> Result<Vec<Failure>> {
        // SAFETY: the caller's promise.
        match unsafe { offload::floyd_warshall(device, graphs, options, is_spoilt) } {
            Err(error)
                if error.kind() == ErrorKind::OutOfMemory
                    && graphs.count == 1
                    && !*is_spoilt
                    && offload::can_stream(device, graphs.n) => {}
            whole => return whole,
        }
        let PathOptions { predecessors, progress, may_overwrite, .. } = options;
        *is_spoilt = *may_overwrite;
        // SAFETY: the CPU lends its working cells.
        let relaxer: cpu::Relaxer = &|cells, is_signed, advance| unsafe {
            offload::relax_streamed(device, cells, is_signed, advance)
        };
        let manner = Manner { may_overwrite: *may_overwrite, relaxer: Some(relaxer) };
        // SAFETY: the caller's promise.
        unsafe {
            cpu::floyd_warshall(
                &self.threads,
                graphs,
                predecessors.as_deref_mut(),
                manner,
                progress,
            )
        }
    }

    /// The most host memory that the solve of one graph allocates.
    pub fn solve_bytes(
        &self,
        scalar: Scalar,
        n: usize,
        predecessors: bool,
        may_overwrite: bool,
    ) -> u64 {
        // No memory holds a larger graph, and below this no count of its bytes overflows.
        if n > 1 << (usize::BITS / 2 - 4) {
            return u64::MAX;
        }
        let on_cpu = match may_overwrite {
            true => cpu::overwriting_solve_bytes(n),
            false => cpu::solve_bytes(&self.threads, n, predecessors),
        };
        #[cfg(not(feature = "cuda"))]
        let (on_gpu, _) = (0, scalar);
        #[cfg(feature = "cuda")]
        let on_gpu = offload::solve_bytes(&self.threads, scalar, n, predecessors, may_overwrite);
        // A matrix that is streamed takes the CPU's memory, and the buffers of the copies.
        #[cfg(feature = "cuda")]
        let on_gpu =
            on_gpu.max(on_cpu + offload::solve_bytes(&self.threads, scalar, n, false, true));
        let bytes = match self.settings.backend {
            Backend::Cpu => on_cpu,
            Backend::Cuda | Backend::Auto => on_cpu.max(on_gpu),
        };
        bytes as u64
    }

    /// # Safety
    ///
    /// The factors may be read, and `c` read and written.
    pub unsafe fn minplus(&self, product: &Product) -> Result<Report> {
        #[cfg(not(feature = "cuda"))]
        let fallback = None;
        #[cfg(feature = "cuda")]
        // SAFETY: the caller's promise.
        let fallback = match self.try_gpu(Work::of_product(product), |device| unsafe {
            offload::minplus(device, product)
        })? {
            Break(()) => return Ok(Report::GPU),
            Continue(fallback) => fallback,
        };
        // SAFETY: the caller's promise.
        unsafe { cpu::minplus(&self.threads, product) }.map(|()| Report::cpu(fallback))
    }

    /// Runs the call if it is for the GPU. `Continue` leaves it to the CPU, with the reason if the
    /// GPU was chosen and failed.
    #[cfg(feature = "cuda")]
    fn try_gpu<T>(
        &self,
        work: Work,
        call: impl FnOnce(&Device) -> Result<T>,
    ) -> Result<ControlFlow<T, Option<Error>>> {
        let threads = self.threads.count();
        let tried = match self.settings.backend {
            Backend::Cuda => return call(self.device()?).map(Break),
            Backend::Auto if work.may_suit_gpu(threads, Device::any_is_open()) => {
                self.device().and_then(|device| {
                    work.suits(threads, offload::speed(device)).then(|| call(device)).transpose()
                })
            }
            _ => Ok(None),
        };
        match tried {
            Ok(done) => Ok(done.map_or(Continue(None), Break)),
            // The CPU would say the same of a cell, and must not go on after a cancel.
            Err(error) if error.cell().is_some() || error.kind() == ErrorKind::Cancelled => {
                Err(error)
            }
            Err(error) => Ok(Continue(Some(error))),
        }
    }
}
