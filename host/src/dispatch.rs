//! Sends a checked call on host memory to a back end.

use crate::backend::{Backend, Report};
use crate::cpu;
#[cfg(feature = "cuda")]
use crate::cuda::{Device, offload};
use crate::error::{Error, ErrorKind, Result};
use crate::mean::Over;
use crate::paths::{Failure, Graphs, PathOptions};
use crate::raw::{Addition, RawMatrix};
use crate::settings::Settings;
use crate::threads::Threads;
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
        let Settings { device, portable_ptx, .. } = self.settings;
        let device = Device::open(device, portable_ptx, self.threads.clone())?;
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
        // SAFETY: the caller's promise.
        let fallback = match unsafe { self.solve_on_gpu(graphs, &mut options) } {
            None => None,
            Some(Ok(failures)) => return Ok((Report::GPU, failures)),
            Some(Err(error)) if self.falls_back_from(&error) => Some(error),
            Some(Err(error)) => return Err(error),
        };
        let PathOptions { predecessors, progress } = &mut options;
        // SAFETY: the caller's promise.
        let failures =
            unsafe { cpu::floyd_warshall(&self.threads, graphs, predecessors.take(), progress) }?;
        Ok((Report::cpu(fallback), failures))
    }

    fn falls_back_from(&self, error: &Error) -> bool {
        self.settings.backend == Backend::Auto && error.kind() != ErrorKind::Cancelled
    }

    /// `None` if the solve is not for the GPU.
    #[cfg(feature = "cuda")]
    unsafe fn solve_on_gpu(
        &self,
        graphs: Graphs,
        options: &mut PathOptions<'_>,
    ) -> Option<Result<Vec<Failure>>> {
        let chosen = match self.settings.backend {
            Backend::Auto => {
                crate::auto::prefers_gpu(&graphs, self.threads.count(), Device::any_is_open())
            }
            backend => backend == Backend::Cuda,
        };
        let PathOptions { predecessors, progress } = options;
        // SAFETY: the caller's promise.
        chosen.then(|| unsafe {
            offload::floyd_warshall(self.device()?, graphs, predecessors.as_deref_mut(), progress)
        })
    }

    #[cfg(not(feature = "cuda"))]
    unsafe fn solve_on_gpu(
        &self,
        _: Graphs,
        _: &mut PathOptions<'_>,
    ) -> Option<Result<Vec<Failure>>> {
        None
    }
}
