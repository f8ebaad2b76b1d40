//! Unrolling that does not depend on the optimiser's mood.

/// Repeats `body` for each index below a constant count. An array stays in registers
/// only if every index into it is a constant, and LLVM declines to unroll large bodies.
#[cfg(target_arch = "nvptx64")]
macro_rules! unroll {
    ($index:ident < $count:expr => $body:block) => {{
        const { assert!($count <= 8) };
        unroll!(@copies $index, $count, $body, 0 1 2 3 4 5 6 7);
    }};
    ($index:ident < $count:expr, up to 16 => $body:block) => {{
        const { assert!($count <= 16) };
        unroll!(@copies $index, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }};
    (@copies $index:ident, $count:expr, $body:block, $($value:literal)*) => {$({
        // Not a literal, so that the copies beyond the count are not reported as out of bounds.
        let $index = $crate::unroll::index($value);
        if $index < $count $body
    })*};
}

/// The emulator gains nothing from copies, and would take minutes to compile them.
#[cfg(not(target_arch = "nvptx64"))]
macro_rules! unroll {
    ($index:ident < $count:expr $(, up to 16)? => $body:block) => {
        #[allow(clippy::needless_range_loop)]
        for $index in 0..$count $body
    };
}

#[cfg(target_arch = "nvptx64")]
#[inline(always)]
pub const fn index(value: usize) -> usize {
    value
}
