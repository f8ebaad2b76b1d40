//! Structs of options, which start with their own size so that a release can add fields.

use crate::array::check_pointer;
use crate::outcome::{Outcome, Result};
use std::{mem, ptr, slice};

/// A larger size is a mistake, such as a struct that was never initialised.
const MAX_BYTES: usize = 4096;

/// A `repr(C)` struct whose first field is its size.
///
/// # Safety
///
/// Any bytes are a valid value. Zeros mean the defaults.
pub(crate) unsafe trait Options: Sized {
    /// Its size in the release that introduced it. New fields go at the end and leave no padding.
    const FIRST_BYTES: usize;
}

/// Copies the options of a caller that may have been compiled against an older or a newer header.
///
/// # Safety
///
/// `options` is null, or points to as many readable bytes as its size says.
pub(crate) unsafe fn read<T: Options>(options: *const T) -> Result<T> {
    // SAFETY: the trait's promise.
    let mut known: T = unsafe { mem::zeroed() };
    if options.is_null() {
        return Ok(known);
    }
    check_pointer("options", options)?;
    // SAFETY: the caller's promise.
    let size = unsafe { options.cast::<usize>().read() };
    if !(T::FIRST_BYTES..=MAX_BYTES).contains(&size) {
        return Err(Outcome::invalid(format!(
            "options: the size is {size}: set it to the size of the struct"
        )));
    }
    let shared = size.min(size_of::<T>());
    // SAFETY: both promises. Both structs have `shared` bytes.
    let unknown = unsafe {
        ptr::copy_nonoverlapping(options.cast::<u8>(), (&raw mut known).cast(), shared);
        slice::from_raw_parts(options.cast::<u8>().add(shared), size - shared)
    };
    if unknown.iter().any(|&byte| byte != 0) {
        return Err(Outcome::invalid(concat!(
            "options: a field is set that needs a newer library than ",
            env!("CARGO_PKG_VERSION")
        )));
    }
    Ok(known)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Its first release had one field after the size.
    #[repr(C)]
    struct Grown([usize; 3]);

    // SAFETY: it holds only integers.
    unsafe impl Options for Grown {
        const FIRST_BYTES: usize = 16;
    }

    #[test]
    fn older_and_newer_callers_are_understood() {
        let fields = |words: [usize; 4]| {
            // SAFETY: no size below is both accepted and larger than the four words.
            unsafe { read(words.as_ptr().cast::<Grown>()) }.ok().map(|Grown([_, a, b])| (a, b))
        };
        assert_eq!(fields([16, 1, 2, 3]), Some((1, 0)));
        assert_eq!(fields([24, 1, 2, 3]), Some((1, 2)));
        assert_eq!(fields([32, 1, 2, 0]), Some((1, 2)));
        assert_eq!(fields([32, 1, 2, 3]), None);
        assert_eq!(fields([8, 1, 2, 3]), None);
        assert_eq!(fields([usize::MAX, 0, 0, 0]), None);
    }
}
