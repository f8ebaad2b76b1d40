//! The hardware layer: the only code with intrinsics or `asm!`. It has two implementations, the
//! GPU's and an emulator's.

#[cfg_attr(target_arch = "nvptx64", path = "nvptx.rs")]
#[cfg_attr(not(target_arch = "nvptx64"), path = "emulated.rs")]
pub mod target;

pub use target::{global, lanes, launches, shared};

/// Where the running thread is in its launch. Blocks are one-dimensional.
pub mod thread {
    pub use super::target::thread::{block_x, block_y, blocks_x, count, index, sync_threads};
}

/// Data that may be moved as raw bits: between lanes, or through shared memory.
///
/// # Safety
///
/// The type has no padding, and every bit pattern is a value of it.
pub unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($type:ty)*) => {$(
        // SAFETY: a primitive number.
        unsafe impl Plain for $type {}
    )*};
}
plain!(u8 u16 u32 u64 i32 i64 i128 f32 f64);

// SAFETY: an array adds no padding.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

/// The first bytes of `value`, as another type.
#[inline(always)]
pub fn cast<From: Plain, To: Plain>(value: From) -> To {
    // Not a constant assertion: callers choose by size between arms that are all compiled.
    assert!(size_of::<To>() <= size_of::<From>());
    // SAFETY: there are enough initialised bytes, and any bits are a `To`.
    unsafe { core::mem::transmute_copy(&value) }
}

/// 128 bits: the widest access that a thread can make.
pub type Vector = [u32; 4];

/// The bytes of the widest access.
pub const VECTOR_BYTES: u64 = 16;

/// The lesser of each 16-bit half of `best` and of `a + b`, for halves of at most `0x7FFF`, where
/// there is no instruction for it.
#[cfg(not(target_feature = "sm_90"))]
#[inline(always)]
fn add_min_halves_portably(best: u32, a: u32, b: u32) -> u32 {
    let sum = a + b;
    // The high halves decide a comparison of whole words, unless they are equal anyway.
    target::high_halves(best.min(sum), (best << 16).min(sum << 16))
}
