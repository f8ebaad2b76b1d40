//! Arithmetic that the compiler would not choose by itself.

use core::arch::asm;

/// The lesser of each 16-bit half of `best` and of `a + b`. ptxas fuses the pair into one
/// instruction.
#[cfg(target_feature = "sm_90")]
#[inline(always)]
pub fn add_min_halves(best: u32, a: u32, b: u32) -> u32 {
    let (sum, least): (u32, u32);
    // SAFETY: plain arithmetic.
    unsafe {
        asm!("add.u16x2 {}, {}, {};", out(reg32) sum, in(reg32) a, in(reg32) b,
            options(pure, nomem));
        asm!("min.u16x2 {}, {}, {};", out(reg32) least, in(reg32) sum, in(reg32) best,
            options(pure, nomem));
    }
    least
}

#[cfg(not(target_feature = "sm_90"))]
#[inline(always)]
pub fn add_min_halves(best: u32, a: u32, b: u32) -> u32 {
    crate::hardware::add_min_halves_portably(best, a, b)
}

/// `number / by`, where that is an ordinary positive number. It is rounded rightly if `number` is whole
/// and `by` a power of ten, each times a power of two, and else nearly always. The instruction for
/// division is a subroutine, whose calls would spill registers.
#[inline(always)]
pub fn divide(number: f64, by: f64) -> f64 {
    let fused = |a: f64, b: f64, c: f64| {
        let sum: f64;
        // SAFETY: it only computes.
        unsafe {
            asm!("fma.rn.f64 {}, {}, {}, {};", out(reg64) sum, in(reg64) a, in(reg64) b, in(reg64) c,
                options(pure, nomem));
        }
        sum
    };
    let inverse: f64;
    // SAFETY: it only computes.
    unsafe {
        asm!("rcp.approx.ftz.f64 {}, {};", out(reg64) inverse, in(reg64) by, options(pure, nomem))
    };
    let refined = |inverse| fused(fused(-by, inverse, 1.0), inverse, inverse);
    let inverse = refined(refined(inverse));
    let near = number * inverse;
    let near = if near.is_finite() { near } else { f64::MAX.copysign(near) };
    if number.is_finite() { fused(fused(-near, by, number), inverse, near) } else { number }
}

/// The same number, but the compiler can neither fold it nor reuse what it has worked out from it.
#[inline(always)]
pub fn hidden(mut number: u32) -> u32 {
    // SAFETY: it only copies a register.
    unsafe { asm!("mov.u32 {}, {};", out(reg32) number, in(reg32) number, options(pure, nomem)) };
    number
}

/// The high half of `upper` above the high half of `lower`.
#[cfg(not(target_feature = "sm_90"))]
#[inline(always)]
pub fn high_halves(upper: u32, lower: u32) -> u32 {
    let joined;
    // SAFETY: it only moves bytes.
    unsafe {
        asm!("prmt.b32 {}, {}, {}, 0x7632;", out(reg32) joined, in(reg32) lower, in(reg32) upper,
            options(pure, nomem));
    }
    joined
}

/// The low (0) or the high (1) half of a word, in both halves.
#[inline(always)]
pub fn spread_half(word: u32, half: u32) -> u32 {
    let spread;
    // SAFETY: it only moves bytes.
    unsafe {
        asm!("prmt.b32 {}, {}, 0, {};", out(reg32) spread, in(reg32) word,
            in(reg32) 0x1010 + 0x2222 * half, options(pure, nomem));
    }
    spread
}
