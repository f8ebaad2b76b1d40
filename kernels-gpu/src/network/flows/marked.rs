//! Walks the marked arcs of a row, in the running block's lane.

use super::Lists;
use crate::network::NONE;
use crate::network::customize::span;
use ferrokern_std::hardware::global;
use ferrokern_std::thread;
use ferrokern_std::warp::LANES;

/// Calls `visit` with each word's worth of a row's slots: the first, and from there the bits of the
/// marked ones.
///
/// # Safety
///
/// There is such a row.
#[inline(always)]
pub(super) unsafe fn for_each_word(lists: Lists, row: u32, mut visit: impl FnMut(u32, u32)) {
    // SAFETY: every index is in its list.
    unsafe {
        let [mut at, end] = span(lists.starts, row);
        while at < end {
            let word: u32 = global::load(lists.used.word(thread::block_idx_x(), at));
            let slots = (end - at).min(LANES - at % LANES);
            visit(at, word >> (at % LANES) & u32::MAX >> (LANES - slots));
            at += slots;
        }
    }
}

/// Calls `visit` with the row at the other end of each marked arc of a list, and what `fetch` gave for it.
///
/// # Safety
///
/// There is such a row.
#[inline(always)]
pub(super) unsafe fn for_each_marked(
    lists: Lists,
    row: u32,
    fetch: impl Fn(u32) -> u64,
    mut visit: impl FnMut(u32, u64),
) {
    /// Arcs whose loads are in flight together.
    const BATCH: usize = 4;
    // SAFETY: every index is in its list.
    unsafe {
        for_each_word(
            lists,
            row,
            #[inline(always)]
            |first, mut bits| {
                while bits != 0 {
                    let (mut others, mut fetched) = ([NONE; BATCH], [0; BATCH]);
                    unroll!(turn < BATCH => {
                        if bits != 0 {
                            others[turn] = global::load(lists.arcs + 8 * u64::from(first + bits.trailing_zeros()));
                        }
                        bits &= bits.wrapping_sub(1);
                    });
                    unroll!(turn < BATCH => {
                        if others[turn] != NONE {
                            fetched[turn] = fetch(others[turn]);
                        }
                    });
                    unroll!(turn < BATCH => {
                        if others[turn] != NONE {
                            visit(others[turn], fetched[turn]);
                        }
                    });
                }
            },
        );
    }
}

/// # Safety
///
/// As for [`for_each_marked`], and there is an `f64` at the address of each of those rows.
#[inline(always)]
pub(super) unsafe fn sum(lists: Lists, row: u32, address: impl Fn(u32) -> u64) -> f64 {
    let mut sum = 0.0;
    // SAFETY: the caller's promise.
    unsafe {
        for_each_marked(
            lists,
            row,
            #[inline(always)]
            |other| global::load(address(other)),
            |_, bits| sum += f64::from_bits(bits),
        );
    }
    sum
}
