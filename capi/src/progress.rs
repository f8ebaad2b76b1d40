//! The caller's progress callback.

use crate::boundary::DefaultFloatEnvironment;
use std::ffi::c_void;
use std::ops::ControlFlow;

/// Is told the fraction of the work that is done, which never falls and ends at 1. It returns 0 to
/// go on, and anything else to end the call with FK_CANCELLED. `data` is the `progress_data` of the
/// options.
pub type fk_progress = Option<unsafe extern "C" fn(fraction: f64, data: *mut c_void) -> i32>;

/// A callback with its data.
#[derive(Clone, Copy)]
pub(crate) struct Progress {
    function: unsafe extern "C" fn(f64, *mut c_void) -> i32,
    data: *mut c_void,
}

impl Progress {
    /// # Safety
    ///
    /// `function` may be called with `data` for as long as the result is used.
    pub unsafe fn new(function: fk_progress, data: *mut c_void) -> Option<Self> {
        function.map(|function| Self { function, data })
    }

    /// The callback as the Rust API takes it.
    pub fn closure(self) -> impl FnMut(f64) -> ControlFlow<()> {
        // SAFETY: the promise made to `new`.
        move |fraction| call_back(|| unsafe { (self.function)(fraction, self.data) })
    }
}

/// Runs the caller's code, and undoes what it does to the floating-point settings.
pub(crate) fn call_back(callback: impl FnOnce() -> i32) -> ControlFlow<()> {
    let _environment = DefaultFloatEnvironment::enter();
    if callback() == 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}
