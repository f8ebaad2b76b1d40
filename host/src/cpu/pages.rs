//! Asks the system for large pages.

/// Clearing a fresh page of 4 kB at a time takes longer than finding the distances that fill it.
/// It is only advice: it changes no byte, and may be ignored.
pub(crate) fn advise_huge_pages(start: *mut u8, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let skip = start.addr().wrapping_neg() % HUGE_PAGE;
    let whole = bytes.saturating_sub(skip) / HUGE_PAGE * HUGE_PAGE;
    if whole > 0 {
        #[cfg(target_os = "linux")]
        // SAFETY: this advice leaves the contents and the protection of any memory as they are.
        unsafe {
            libc::madvise(start.wrapping_add(skip).cast(), whole, libc::MADV_HUGEPAGE)
        };
    }
}
