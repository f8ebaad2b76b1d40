//! Advice about memory that is about to be used. It changes no byte, and may be ignored.

use crate::raw::RawMatrix;
use crate::threads::Threads;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// Clearing a fresh page of 4 kB at a time takes longer than finding the distances that fill it.
pub(crate) fn advise_huge_pages(start: *mut u8, bytes: usize) {
    let (start, bytes) = whole_pages(start, bytes);
    if bytes > 0 {
        #[cfg(target_os = "linux")]
        // SAFETY: this advice leaves the contents and the protection of any memory as they are.
        unsafe {
            libc::madvise(start.cast(), bytes, libc::MADV_HUGEPAGE)
        };
    }
}

/// While this thread does `work`, has another fetch the pages of a result that is to be written.
pub(crate) fn prepare_during<T>(
    threads: &Threads,
    result: RawMatrix,
    work: impl FnOnce() -> T,
) -> T {
    const LEAST_BYTES: usize = 8 * HUGE_PAGE;
    let pays = result.is_dense() && result.span() >= LEAST_BYTES && threads.count() > 1;
    let Some(pool) = pays.then(|| threads.pool()).flatten() else { return work() };
    advise_huge_pages(result.start, result.span());
    let (result, is_over) = (&result, &AtomicBool::new(false));
    pool.in_place_scope(|scope| {
        scope.spawn(move |_| {
            let (start, bytes) = whole_pages(result.start, result.span());
            for offset in (0..bytes).step_by(HUGE_PAGE).take_while(|_| !is_over.load(Relaxed)) {
                let _page = start.wrapping_add(offset);
                #[cfg(target_os = "linux")]
                // SAFETY: as above.
                unsafe {
                    libc::madvise(_page.cast(), HUGE_PAGE, libc::MADV_POPULATE_WRITE)
                };
            }
        });
        let outcome = work();
        is_over.store(true, Relaxed);
        outcome
    })
}

/// Asks for a line of memory early. The address may be any.
#[inline(always)]
pub(crate) fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing, and every x86-64 processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

fn whole_pages(start: *mut u8, bytes: usize) -> (*mut u8, usize) {
    let skip = start.addr().wrapping_neg() % HUGE_PAGE;
    (start.wrapping_add(skip), bytes.saturating_sub(skip) / HUGE_PAGE * HUGE_PAGE)
}
