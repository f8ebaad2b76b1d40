//! The settings of a context, from the builder and the environment.

use crate::backend::Backend;
use crate::error::{Error, Result};

/// Settings for a [`Context`](crate::Context).
///
/// ```
/// use ferrokern::{Backend, Context};
///
/// let context = Context::builder().backend(Backend::Cpu).threads(2).build()?;
/// assert_eq!(context.add_assign(&mut [1, 2], &[3, 4])?.backend(), Backend::Cpu);
/// # Ok::<(), ferrokern::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ContextBuilder {
    backend: Option<Backend>,
    device: Option<usize>,
    threads: Option<usize>,
    portable_ptx: Option<bool>,
    device_memory: Option<usize>,
}

#[derive(Debug)]
#[cfg_attr(not(feature = "cuda"), expect(dead_code, reason = "one of them chooses PTX"))]
pub(crate) struct Settings {
    pub backend: Backend,
    pub device: usize,
    pub threads: usize,
    pub portable_ptx: bool,
    pub device_memory: Option<usize>,
}

impl ContextBuilder {
    /// Where calls on host memory run. The default is the environment variable
    /// `FERROKERN_BACKEND`, or else [`Backend::Auto`].
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = Some(backend);
        self
    }

    /// Which GPU to use, in the driver's order. The default is the environment variable
    /// `FERROKERN_DEVICE`, or else 0.
    pub fn device(mut self, ordinal: usize) -> Self {
        self.device = Some(ordinal);
        self
    }

    /// How many CPU threads to use. The default, 0, is the environment variable
    /// `FERROKERN_THREADS`, or else one for each processor.
    pub fn threads(mut self, count: usize) -> Self {
        self.threads = (count > 0).then_some(count);
        self
    }

    /// The most bytes that the context's calls take on the GPU together, beyond the caller's own
    /// buffers. A matrix in host memory that needs more is streamed through the GPU in blocks.
    /// The default, 0, is the environment variable `FERROKERN_DEVICE_MEMORY`, or else no limit.
    pub fn device_memory_limit(mut self, bytes: usize) -> Self {
        self.device_memory = (bytes > 0).then_some(bytes);
        self
    }

    /// Uses the portable PTX even on a GPU that has a tuned build. The default is to do so if the
    /// environment variable `FERROKERN_PTX` is `portable`.
    pub fn portable_ptx(mut self, portable: bool) -> Self {
        self.portable_ptx = Some(portable);
        self
    }

    /// Fills in what the program left open.
    pub(crate) fn resolve(self) -> Result<Settings> {
        let backend = setting(self.backend, "FERROKERN_BACKEND", str::parse)?;
        let portable_ptx = setting(self.portable_ptx, "FERROKERN_PTX", |name| {
            let portable = name.eq_ignore_ascii_case("portable").then_some(true);
            portable
                .ok_or_else(|| Error::invalid(format!("{name:?} is no PTX build: use portable")))
        })?;
        let device = setting(self.device, "FERROKERN_DEVICE", whole_number)?;
        let threads = setting(self.threads, "FERROKERN_THREADS", whole_number)?;
        let bytes = setting(self.device_memory, "FERROKERN_DEVICE_MEMORY", whole_number)?;
        let device_memory = (bytes > 0).then_some(bytes);
        Ok(Settings { backend, device, threads, portable_ptx, device_memory })
    }
}

fn whole_number(text: &str) -> Result<usize> {
    text.parse().map_err(|_| Error::invalid(format!("{text:?} is no whole number from 0 up")))
}

/// What the program chose, or else the environment, or else the default.
fn setting<T: Default>(
    chosen: Option<T>,
    variable: &str,
    parse: fn(&str) -> Result<T>,
) -> Result<T> {
    if let Some(chosen) = chosen {
        return Ok(chosen);
    }
    match std::env::var_os(variable).unwrap_or_default().to_string_lossy().trim() {
        "" => Ok(T::default()),
        text => parse(text).map_err(|error| Error::invalid(format!("{variable}: {error}"))),
    }
}
