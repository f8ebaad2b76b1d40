//! Objects that the library allocates and the caller frees.

use crate::array::check_pointer;
use crate::boundary::guard;
use crate::outcome::{Result, fk_error};
use std::ptr;

/// The whole of an exported function that stores a new object in `*out`, or null if it fails.
///
/// # Safety
///
/// Each pointer is null or writable.
pub(crate) unsafe fn hand_over<T>(
    out: *mut *mut T,
    error: *mut fk_error,
    make: impl FnOnce() -> Result<T>,
) -> i32 {
    // SAFETY: the caller's promise, and `out` is checked before it is written.
    unsafe {
        guard(error, || {
            check_pointer("out", out)?;
            out.write(ptr::null_mut());
            out.write(Box::into_raw(Box::new(make()?)));
            Ok(())
        })
    }
}

/// # Safety
///
/// `handle` is null, or is a `Box` that nothing uses any more.
pub(crate) unsafe fn destroy<T>(handle: *mut T) {
    // SAFETY: the caller's promise.
    unsafe {
        guard(ptr::null_mut(), || {
            check_pointer("handle", handle)?;
            drop(Box::from_raw(handle));
            Ok(())
        })
    };
}
