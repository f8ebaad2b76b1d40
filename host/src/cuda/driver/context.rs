//! Opens a GPU, and makes its context current for the length of a call.

use super::forward::LIBRARY;
use super::module::Kernels;
use super::status::{call, last_failure};
use crate::error::{Error, ErrorKind, Result};
use crate::threads::lock;
use cust::device::{Device, DeviceAttribute};
use cust::sys::CUcontext;
use std::marker::PhantomData;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, Once};

/// A GPU's primary context, which PyTorch and the CUDA runtime use too. It is kept, with the
/// kernels loaded into it, until the process ends: making it again is slow.
#[derive(Debug)]
pub struct Primary {
    context: CUcontext,
    pub(super) kernels: Kernels,
    pub ordinal: usize,
    pub name: String,
    pub capability: (u32, u32),
    pub driver_version: (u32, u32),
    pub multiprocessors: u32,
    /// The peak clock of a multiprocessor.
    pub clock_khz: u32,
    /// How many times faster it is in `f32` than in `f64`: 2 to 64 on today's GPUs.
    pub f64_ratio: u32,
}

// SAFETY: the driver lets any thread use a context.
unsafe impl Send for Primary {}
// SAFETY: as above.
unsafe impl Sync for Primary {}

static OPEN: Mutex<Vec<&'static Primary>> = Mutex::new(Vec::new());
static STARTED: AtomicBool = AtomicBool::new(false);
static FORKED: AtomicBool = AtomicBool::new(false);

/// Starts the driver, and asks it how many GPUs there are.
pub fn gpu_count() -> Result<usize> {
    require_driver()?;
    // SAFETY: it takes no pointer.
    unsafe { call!(cuInit(0)) }?;
    Ok(Device::num_devices().map_err(|_| last_failure("cuDeviceGetCount"))? as usize)
}

fn require_driver() -> Result<()> {
    if let Err(cause) = &*LIBRARY {
        let advice = "install the NVIDIA driver, or in a container pass the GPU in";
        let message = format!("no NVIDIA driver was found: {advice} ({cause})");
        return Err(Error::new(ErrorKind::Unavailable, message));
    }
    watch_for_forks();
    refuse_after_fork()
}

impl Primary {
    pub fn open(ordinal: usize) -> Result<&'static Self> {
        require_driver()?;
        let mut open = lock(&OPEN);
        if let Some(primary) = open.iter().find(|primary| primary.ordinal == ordinal) {
            return Ok(primary);
        }
        let primary = Box::leak(Box::new(Self::retain(ordinal)?));
        open.push(primary);
        STARTED.store(true, Ordering::Relaxed);
        Ok(primary)
    }

    /// Whether the driver's slow start is already paid for.
    pub fn any_is_open() -> bool {
        STARTED.load(Ordering::Relaxed)
    }

    fn retain(ordinal: usize) -> Result<Self> {
        let (mut version, mut context) = (0, ptr::null_mut());
        let count = gpu_count()?;
        // SAFETY: the one pointer is to a local.
        unsafe { call!(cuDriverGetVersion(&mut version)) }?;
        if ordinal >= count {
            let message = format!("there is no GPU number {ordinal}: the driver sees {count}");
            return Err(Error::new(ErrorKind::Unavailable, message));
        }
        let device = Device::get_device(ordinal as u32).map_err(|_| last_failure("cuDeviceGet"))?;
        let attribute = |attribute| match device.get_attribute(attribute) {
            Ok(value) => Ok(value.cast_unsigned()),
            Err(_) => Err(last_failure("cuDeviceGetAttribute")),
        };
        let name = device.name().map_err(|_| last_failure("cuDeviceGetName"))?;
        let capability = (
            attribute(DeviceAttribute::ComputeCapabilityMajor)?,
            attribute(DeviceAttribute::ComputeCapabilityMinor)?,
        );
        let multiprocessors = attribute(DeviceAttribute::MultiprocessorCount)?;
        let clock_khz = attribute(DeviceAttribute::ClockRate)?;
        let f64_ratio = attribute(DeviceAttribute::SingleToDoublePrecisionPerfRatio)?;
        let driver_version = (version as u32 / 1000, version as u32 % 1000 / 10);
        // SAFETY: the pointer is to a local.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut context, device.as_raw())) }?;
        let kernels = Kernels::default();
        Ok(Self {
            context,
            kernels,
            ordinal,
            name,
            capability,
            driver_version,
            multiprocessors,
            clock_khz,
            f64_ratio,
        })
    }

    /// Makes this the thread's context until the guard drops, which restores the caller's.
    pub fn bind(&'static self) -> Result<Bound> {
        refuse_after_fork()?;
        let mut current = ptr::null_mut();
        // SAFETY: the pointer is to a local, and the context is never released.
        unsafe {
            call!(cuCtxGetCurrent(&mut current))?;
            let pushed = current != self.context;
            if pushed {
                call!(cuCtxPushCurrent_v2(self.context))?;
            }
            Ok(Bound { primary: self, pushed, thread: PhantomData })
        }
    }

    /// Runs clean-up in this context. It has nobody to report to: the process may be exiting.
    pub(super) fn clean_up(&'static self, release: impl Fn(&Bound) -> Result<()>) {
        twice(|| release(&self.bind()?));
    }
}

/// Gives a step that must not be skipped a second chance. After two failures the context is lost,
/// and with it all its work and memory.
pub(super) fn twice(step: impl Fn() -> Result<()>) {
    let _ = step().or_else(|_| step());
}

/// Proof that a GPU's context is current on this thread.
#[derive(Debug)]
pub struct Bound {
    pub primary: &'static Primary,
    pushed: bool,
    thread: PhantomData<*const ()>,
}

impl Bound {
    /// Waits for every stream.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: it takes no argument.
        unsafe { call!(cuCtxSynchronize()) }
    }
}

impl Drop for Bound {
    fn drop(&mut self) {
        if self.pushed {
            // SAFETY: the pointer is to a temporary.
            twice(|| unsafe { call!(cuCtxPopCurrent_v2(&mut ptr::null_mut())) });
        }
    }
}

fn watch_for_forks() {
    extern "C" fn in_child() {
        FORKED.store(true, Ordering::Relaxed);
    }
    static REGISTERED: Once = Once::new();
    // SAFETY: the handler only stores to an atomic.
    REGISTERED.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
}

/// A forked child has the driver's locks but not its threads, so a call could hang.
fn refuse_after_fork() -> Result<()> {
    if FORKED.load(Ordering::Relaxed) {
        return Err(Error::new(
            ErrorKind::Unavailable,
            "the GPU cannot be used in a child that was forked after its parent used it: fork \
             first, or start a new program",
        ));
    }
    Ok(())
}
