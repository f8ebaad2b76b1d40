//! Where a call runs, and the report of the last one.

use crate::error::Result;
use ferrokern::{Backend, Context, Report, cuda};
use pyo3::prelude::*;
use std::cell::RefCell;

/// A context, for host memory, or one of its GPU's streams, for device memory.
#[pyclass(frozen, module = "ferrokern._native")]
pub struct Site {
    pub context: Context,
    stream: Option<usize>,
}

#[pymethods]
impl Site {
    #[new]
    #[pyo3(signature = (backend, device, threads, device_memory_limit))]
    fn new(
        backend: Option<&str>,
        device: Option<usize>,
        threads: usize,
        device_memory_limit: usize,
    ) -> Result<Self> {
        let mut builder =
            Context::builder().threads(threads).device_memory_limit(device_memory_limit);
        if let Some(backend) = backend {
            builder = builder.backend(backend.parse()?);
        }
        if let Some(device) = device {
            builder = builder.device(device);
        }
        Ok(Self { context: builder.build()?, stream: None })
    }

    fn on_stream(&self, stream: usize) -> Self {
        Self { context: self.context.clone(), stream: Some(stream) }
    }

    fn settings(&self) -> (String, usize, usize, usize) {
        let it = &self.context;
        (
            it.backend().to_string(),
            it.device_ordinal(),
            it.threads(),
            it.device_memory_limit().unwrap_or(0),
        )
    }

    fn synchronize(&self, py: Python<'_>) -> Result<()> {
        py.detach(|| self.gpu()?.map_or(Ok(()), |(_, stream)| Ok(stream.synchronize()?)))
    }
}

impl Site {
    /// A call on a GPU may wait for its driver or its stream, however small it is.
    pub fn is_brief_on_small_arrays(&self) -> bool {
        self.stream.is_none() && self.context.backend() != Backend::Cuda
    }

    pub fn gpu(&self) -> Result<Option<(cuda::Device, cuda::Stream)>> {
        let Some(handle) = self.stream else { return Ok(None) };
        let device = self.context.device()?;
        // SAFETY: it is the default stream, or the current one of the library that owns the arrays.
        let stream = unsafe { cuda::Stream::from_raw(&device, handle as *mut _) };
        Ok(Some((device, stream)))
    }
}

thread_local! {
    static LAST: RefCell<Option<Report>> = const { RefCell::new(None) };
}

pub fn note(report: impl Into<Option<Report>>) {
    LAST.set(report.into());
}

#[pyfunction]
pub fn last_report() -> Option<(String, Option<String>, Option<String>)> {
    let report = LAST.with_borrow(Clone::clone)?;
    let method = report.method().map(|method| method.to_string());
    Some((report.backend().to_string(), method, report.fallback_reason().map(ToString::to_string)))
}
