//! An open GPU.

use super::driver::{Primary, Queue, StreamHandle};
use super::partials::Partials;
use super::ptx::Build;
use super::scratch::Scratch;
use super::transfer::Stagings;
use crate::error::Result;
use crate::threads::Threads;
use std::fmt;
use std::sync::Arc;

/// An open GPU, from [`Context::device`](crate::Context::device). Clones share it.
#[derive(Clone)]
pub struct Device(pub(super) Arc<Gpu>);

/// What the users of a device share. Its working memory is freed with the last of them.
pub(super) struct Gpu {
    pub primary: &'static Primary,
    pub build: Build,
    pub threads: Arc<Threads>,
    pub partials: Partials,
    pub scratch: Scratch,
    pub stagings: Stagings,
}

impl Gpu {
    /// `stream` must stay alive as long as the queue.
    pub fn queue(&self, stream: StreamHandle) -> Result<Queue> {
        Ok(Queue { bound: self.primary.bind()?, stream, build: self.build })
    }

    /// Runs `work` on a stream of its own, and waits for it.
    pub fn run<T>(&self, work: impl FnOnce(&Queue) -> Result<T>) -> Result<T> {
        let bound = self.primary.bind()?;
        let stream = bound.new_stream()?;
        let queue = self.queue(stream.handle)?;
        work(&queue).and_then(|result| queue.finish().map(|()| result))
    }
}

impl Device {
    pub(crate) fn open(ordinal: usize, portable: bool, threads: Arc<Threads>) -> Result<Self> {
        let primary = Primary::open(ordinal)?;
        Ok(Self(Arc::new(Gpu {
            primary,
            build: Build::choose(primary.capability, primary.driver_version, portable)?,
            threads,
            partials: Partials::default(),
            scratch: Scratch::default(),
            stagings: Stagings::default(),
        })))
    }

    pub(crate) fn any_is_open() -> bool {
        Primary::any_is_open()
    }

    /// The name that the driver gives it.
    pub fn name(&self) -> &str {
        &self.0.primary.name
    }

    /// Its compute capability, such as `(9, 0)`.
    pub fn compute_capability(&self) -> (u32, u32) {
        self.0.primary.capability
    }

    /// The CUDA version of the driver, such as `(13, 0)`.
    pub fn driver_version(&self) -> (u32, u32) {
        self.0.primary.driver_version
    }

    /// The PTX build in use, such as `sm_90`.
    pub fn ptx_target(&self) -> &'static str {
        self.0.build.target()
    }

    /// Its free and total memory, in bytes.
    pub fn memory(&self) -> Result<(usize, usize)> {
        self.0.primary.bind()?.memory()
    }

    /// Waits for all its streams.
    pub fn synchronize(&self) -> Result<()> {
        self.0.primary.bind()?.synchronize()
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Device")
            .field("ordinal", &self.0.primary.ordinal)
            .field("name", &self.name())
            .field("ptx_target", &self.ptx_target())
            .finish()
    }
}
