//! Contexts.

use crate::arguments::check_output;
use crate::boundary::guard;
use crate::outcome::{Outcome, Result, fk_error};
use ferrokern::{Backend, Context};
use std::ptr;
use std::sync::OnceLock;

/// A back end, a GPU and CPU threads. Any number of threads may share one.
pub struct fk_context(Context);

/// Where calls on host memory run.
#[repr(C)]
pub enum fk_backend {
    /// As the environment variable FERROKERN_BACKEND says (auto, cpu or cuda), or else auto.
    FK_BACKEND_DEFAULT,
    /// Whichever is faster for the call, and the CPU if the GPU fails.
    FK_BACKEND_AUTO,
    /// The CPU.
    FK_BACKEND_CPU,
    /// The GPU. It never falls back: it fails and says why.
    FK_BACKEND_CUDA,
}

fn chosen_backend(backend: i32) -> Result<Option<Backend>> {
    match backend {
        _ if backend == fk_backend::FK_BACKEND_DEFAULT as i32 => Ok(None),
        _ if backend == fk_backend::FK_BACKEND_AUTO as i32 => Ok(Some(Backend::Auto)),
        _ if backend == fk_backend::FK_BACKEND_CPU as i32 => Ok(Some(Backend::Cpu)),
        _ if backend == fk_backend::FK_BACKEND_CUDA as i32 => Ok(Some(Backend::Cuda)),
        _ => Err(Outcome::invalid(format!("backend is {backend}: use an FK_BACKEND_ constant"))),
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
/// `device` counts GPUs from 0, and 0 `threads` means one for each processor. FK_BACKEND_CUDA opens
/// the GPU now; the others open it when it is needed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fk_context_create(
    backend: i32,
    device: usize,
    threads: usize,
    out: *mut *mut fk_context,
    error: *mut fk_error,
) -> i32 {
    // SAFETY: the header's contract, and `out` is checked before it is written.
    unsafe {
        guard(error, || {
            check_output("out", out)?;
            out.write(ptr::null_mut());
            // A negative int arrives as a huge size.
            if i32::try_from(device.max(threads)).is_err() {
                return Err(Outcome::invalid(format!(
                    "no machine has device {device} and {threads} threads"
                )));
            }
            let mut builder = Context::builder().device(device).threads(threads);
            if let Some(backend) = chosen_backend(backend)? {
                builder = builder.backend(backend);
            }
            out.write(Box::into_raw(Box::new(fk_context(builder.build()?))));
            Ok(())
        })
    }
}

/// Frees a context that no call is using. Null is ignored. Its device memory stays valid until
/// fk_cuda_free. It may be called after `main` has returned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fk_context_destroy(context: *mut fk_context) {
    // SAFETY: by the header's contract, a context came from `fk_context_create`.
    unsafe {
        guard(ptr::null_mut(), || {
            check_output("context", context)?;
            drop(Box::from_raw(context));
            Ok(())
        })
    };
}
