//! The one way in from C: it stops panics, and shields the call from the caller's floating-point
//! settings.

use crate::outcome::{Outcome, Result, fk_error, fk_status};
use std::any::Any;
use std::ffi::c_int;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::sync::Once;

/// Runs the body of an exported function, fills `error` and returns the status.
///
/// # Safety
///
/// `error` is null or writable.
pub(crate) unsafe fn guard<T: Into<Outcome>>(
    error: *mut fk_error,
    body: impl FnOnce() -> Result<T>,
) -> i32 {
    let _environment = DefaultFloatEnvironment::enter();
    let outcome = catch(body);
    if !error.is_null() {
        // SAFETY: the caller's promise.
        unsafe { error.write_unaligned(outcome.pack()) };
    }
    outcome.status as i32
}

// Not inlined, so that no arithmetic moves across the change of environment.
#[inline(never)]
fn catch<T: Into<Outcome>>(body: impl FnOnce() -> Result<T>) -> Outcome {
    // The library has a copy of `std` to itself, so this silences no other Rust code.
    static SILENCE: Once = Once::new();
    if cfg!(not(test)) {
        SILENCE.call_once(|| panic::set_hook(Box::new(|_| {})));
    }
    panic::catch_unwind(AssertUnwindSafe(|| body().map_or_else(|failure| failure, T::into)))
        .unwrap_or_else(|payload| internal_error(&*payload))
}

fn internal_error(payload: &dyn Any) -> Outcome {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let cause = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
    Outcome::new(fk_status::FK_INTERNAL, format!("a bug in ferrokern: {cause}"))
}

/// Room for any platform's `fenv_t`.
type FloatEnvironment = [u64; 16];

/// `FE_DFL_ENV`, in glibc and musl.
const DEFAULT_ENVIRONMENT: *const FloatEnvironment = ptr::without_provenance(usize::MAX);

#[link(name = "m")]
unsafe extern "C" {
    fn fegetenv(environment: *mut FloatEnvironment) -> c_int;
    fn fesetenv(environment: *const FloatEnvironment) -> c_int;
}

/// No traps, no flush to zero and rounding to nearest, until dropped. Threads that start
/// meanwhile inherit that for good.
pub(crate) struct DefaultFloatEnvironment {
    callers: FloatEnvironment,
}

impl DefaultFloatEnvironment {
    pub fn enter() -> Self {
        let mut callers = FloatEnvironment::default();
        // SAFETY: there is room for an `fenv_t`, and the default is the one that Rust assumes.
        unsafe {
            fegetenv(&mut callers);
            if cfg!(target_os = "linux") {
                fesetenv(DEFAULT_ENVIRONMENT);
            }
        }
        Self { callers }
    }
}

impl Drop for DefaultFloatEnvironment {
    fn drop(&mut self) {
        // SAFETY: `fegetenv` filled it, and no arithmetic of ours follows.
        unsafe { fesetenv(&self.callers) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::ffi::CStr;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        let mut error = Outcome::from(()).pack();
        let tile = 7;
        // SAFETY: `error` is writable.
        let status = unsafe { guard::<()>(&mut error, || panic!("tile {tile} is missing")) };
        assert_eq!([status, error.status], [fk_status::FK_INTERNAL as i32; 2]);
        // SAFETY: a packed message ends in a NUL.
        let message = unsafe { CStr::from_ptr(error.message.as_ptr()) };
        assert_eq!(message, c"a bug in ferrokern: tile 7 is missing");
    }
}
