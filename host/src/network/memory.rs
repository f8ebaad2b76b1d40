//! Arrays whose size the caller's input decides, and results that are made once.

use crate::error::Result;
pub(crate) use crate::error::reserve;
use std::sync::OnceLock;

pub(crate) fn collect<T>(values: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut all = Vec::new();
    reserve(&mut all, values.len())?;
    all.extend(values);
    Ok(all)
}

pub(crate) fn filled<T: Clone>(len: usize, value: T) -> Result<Vec<T>> {
    collect(std::iter::repeat_n(value, len))
}

/// Threads that come together may each make the value. None waits for another, so neither a
/// cancelled call nor a fork can leave anyone waiting.
pub(super) fn cached<T>(cache: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cache.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cache.get_or_init(|| value)),
    }
}

/// Turns the size of each group into its start. The last element, a 0, becomes the total.
pub(super) fn sizes_to_starts(sizes: &mut [u32]) {
    let mut total = 0;
    for size in sizes {
        total += std::mem::replace(size, total);
    }
}
