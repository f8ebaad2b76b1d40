//! Reductions across the 32 lanes of a warp.

use crate::hardware::{Plain, cast, lanes, thread};

/// The number of lanes in a warp.
pub const LANES: u32 = 32;

/// The running thread's index in its warp.
#[inline(always)]
pub fn lane() -> u32 {
    thread::index() % LANES
}

/// Combines one value of 4, 8 or 16 bytes from each lane, and gives every lane the result.
///
/// `combine` must be commutative. The order is fixed, so a float sum has the same bits each time.
///
/// # Safety
///
/// All 32 lanes of the warp reach this same call.
#[inline(always)]
pub unsafe fn reduce<T: Plain>(value: T, combine: impl Fn(T, T) -> T) -> T {
    // SAFETY: the caller's promise.
    unsafe { reduce_groups(value, LANES, combine) }
}

/// As [`reduce`], within each aligned group of `width` lanes, a power of two.
///
/// # Safety
///
/// As for [`reduce`], and every lane gives the same `width`.
#[inline(always)]
pub(crate) unsafe fn reduce_groups<T: Plain>(
    mut value: T,
    width: u32,
    combine: impl Fn(T, T) -> T,
) -> T {
    const { assert!(matches!(size_of::<T>(), 4 | 8 | 16)) };
    let mut distance = width / 2;
    while distance > 0 {
        let mut words = [0; 4];
        unroll!(word < size_of::<T>() / 4 => {
            // SAFETY: `T` has this word, and the whole warp is here.
            words[word] = unsafe {
                let own = (&raw const value).cast::<u32>().add(word).read_unaligned();
                lanes::shuffle_xor(own, distance)
            };
        });
        value = combine(value, cast(words));
        distance /= 2;
    }
    value
}

/// Numbers the lanes that vote true: this lane's rank among them, and how many they are.
///
/// # Safety
///
/// All 32 lanes of the warp reach this same call.
#[inline(always)]
pub(crate) unsafe fn rank(vote: bool) -> (u32, u32) {
    // SAFETY: the caller's promise that the whole warp is here.
    let votes = unsafe { lanes::ballot(vote) };
    ((votes & ((1 << lane()) - 1)).count_ones(), votes.count_ones())
}

/// This warp's index along the grid's first dimension, and the number of warps there.
#[inline(always)]
pub(crate) fn position() -> (u64, u64) {
    let warps = u64::from(thread::count() / LANES);
    let index = u64::from(thread::block_x()) * warps + u64::from(thread::index() / LANES);
    (index, u64::from(thread::blocks_x()) * warps)
}
