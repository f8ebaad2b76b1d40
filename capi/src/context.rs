//! Contexts.

use crate::array::write_if_wanted;
use crate::backend::fk_backend;
use crate::boundary::guard;
use crate::handle::{destroy, hand_over};
use crate::options::{self, Options};
use crate::outcome::{Outcome, Result, fk_error};
use ferrokern::{Backend, Context};
use std::ptr;
use std::sync::OnceLock;

/// A back end, a GPU and CPU threads. Any number of threads may share one.
pub struct fk_context(Context);

/// As the `device` of fk_context_create: the GPU that the variable FERROKERN_DEVICE names, or else 0.
pub const FK_DEFAULT_DEVICE: usize = -1_isize as usize;

fn chosen_backend(backend: i32) -> Result<Option<Backend>> {
    match backend {
        _ if backend == fk_backend::FK_BACKEND_DEFAULT as i32 => Ok(None),
        _ if backend == fk_backend::FK_BACKEND_AUTO as i32 => Ok(Some(Backend::Auto)),
        _ if backend == fk_backend::FK_BACKEND_CPU as i32 => Ok(Some(Backend::Cpu)),
        _ if backend == fk_backend::FK_BACKEND_CUDA as i32 => Ok(Some(Backend::Cuda)),
        _ => Err(Outcome::invalid(format!("backend is {backend}: use an FK_BACKEND_ constant"))),
    }
}

/// Refuses the huge size that a negative int becomes.
fn plausible(name: &str, count: usize) -> Result<usize> {
    match i32::try_from(count) {
        Ok(_) => Ok(count),
        Err(_) => Err(Outcome::invalid(format!("{name} is {count}: no machine has so many"))),
    }
}

/// The context behind a handle, or the process's own for null.
///
/// # Safety
///
/// `context` is null or lives for `'a`.
pub(crate) unsafe fn resolve<'a>(context: *const fk_context) -> Result<&'a Context> {
    // Never dropped, so that exit handlers can use it. A failure to make it is not remembered.
    static DEFAULT: OnceLock<Context> = OnceLock::new();
    if !context.is_aligned() {
        return Err(Outcome::invalid("context: the pointer is misaligned"));
    }
    // SAFETY: the caller's promise.
    if let Some(context) = unsafe { context.as_ref() }.map(|handle| &handle.0).or(DEFAULT.get()) {
        return Ok(context);
    }
    let context = Context::new()?;
    Ok(DEFAULT.get_or_init(|| context))
}

/// Makes a context and stores it in `*out`, or null if it fails. `backend` is an fk_backend,
/// and `device` counts GPUs from 0. 0 `threads` means as many as the variable FERROKERN_THREADS says,
/// or else one for each processor. FK_BACKEND_CUDA opens the GPU now; the others open it when it is
/// needed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fk_context_create(
    backend: i32,
    device: usize,
    threads: usize,
    out: *mut *mut fk_context,
    error: *mut fk_error,
) -> i32 {
    let (size, device_memory_limit) = (size_of::<fk_context_options>(), 0);
    let options = fk_context_options { size, threads, device_memory_limit };
    // SAFETY: the header's contract.
    unsafe { fk_context_create_with(backend, device, &options, out, error) }
}

/// The options of fk_context_create_with.
#[repr(C)]
pub struct fk_context_options {
    /// sizeof(fk_context_options).
    pub size: usize,
    /// As for fk_context_create.
    pub threads: usize,
    /// The most bytes that the context's calls take on the GPU together, beyond the caller's own
    /// arrays. A matrix in host memory that needs more is streamed through the GPU in blocks. 0 means
    /// what the variable FERROKERN_DEVICE_MEMORY says, or else no limit.
    pub device_memory_limit: usize,
}

// SAFETY: it holds only integers.
unsafe impl Options for fk_context_options {
    const FIRST_BYTES: usize = 24;
}

/// As fk_context_create, with more settings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fk_context_create_with(
    backend: i32,
    device: usize,
    options: *const fk_context_options,
    out: *mut *mut fk_context,
    error: *mut fk_error,
) -> i32 {
    // SAFETY: the header's contract.
    unsafe {
        hand_over(out, error, || {
            let fk_context_options { threads, device_memory_limit, .. } = options::read(options)?;
            let mut builder = Context::builder().threads(plausible("threads", threads)?);
            if device != FK_DEFAULT_DEVICE {
                builder = builder.device(plausible("device", device)?);
            }
            if let Some(backend) = chosen_backend(backend)? {
                builder = builder.backend(backend);
            }
            Ok(fk_context(builder.device_memory_limit(device_memory_limit).build()?))
        })
    }
}

/// Frees a context that no call is using. Null is ignored. Its device memory stays valid until
/// fk_cuda_free. It may be called after `main` has returned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fk_context_destroy(context: *mut fk_context) {
    // SAFETY: by the header's contract, a context came from `fk_context_create`.
    unsafe { destroy(context) }
}

/// Reads a context's settings, with the defaults filled in. Any of the three pointers may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fk_context_settings(
    context: *const fk_context,
    backend: *mut i32,
    device: *mut usize,
    threads: *mut usize,
    error: *mut fk_error,
) -> i32 {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let context = resolve(context)?;
            write_if_wanted("backend", backend, fk_backend::from(context.backend()) as i32)?;
            write_if_wanted("device", device, context.device_ordinal())?;
            write_if_wanted("threads", threads, context.threads())
        })
    }
}

/// Returns the number of GPUs that the driver sees, and 0 if there is no working driver.
#[unsafe(no_mangle)]
pub extern "C" fn fk_gpu_count() -> usize {
    let mut count = 0;
    // SAFETY: there is no `fk_error` to fill.
    unsafe {
        guard(ptr::null_mut(), || {
            count = ferrokern::gpu_count();
            Ok(())
        })
    };
    count
}
