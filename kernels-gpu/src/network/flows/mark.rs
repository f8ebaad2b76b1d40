//! Marks the arcs that each lane's paths use.

use super::{Lists, Paths};
use crate::kernel::Kernel;
use crate::lanes;
use crate::network::customize::span;
use crate::network::last_arcs::Mask;
use crate::network::{CELLS, NONE, Stripe, THREADS, TIES, element, own_lane, own_warp};
use ferrokern_std::hardware::global;
use ferrokern_std::warp::{self, ALL, LANES};

/// One warp for each row and chunk.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub paths: Paths,
    /// On routing weights. For a tree it has a layer of ties, unless there are last arcs.
    pub distances: Stripe,
    /// An `f64` for each arc in both.
    pub weights: u64,
    pub ties: u64,
    /// Unless `numbers` is 0: the [last arcs](crate::network::last_arcs), and a `u32` with the number of each.
    pub last_arcs: Stripe,
    pub numbers: u64,
}

pub struct Mark;

impl Kernel for Mark {
    type Params = Params;
    const THREADS: u32 = THREADS;
    const REGISTERS: u32 = 64;

    #[inline(always)]
    unsafe fn run(&Params { paths, distances, weights, ties, last_arcs, numbers }: &Params) {
        let (row, is_tree) = (own_warp(), paths.is_tree != 0);
        if row >= paths.rows {
            return;
        }
        // SAFETY: every index is in its list, whole warps vote, and each cell and mask has one warp.
        unsafe {
            let ([first, end], here) = (span(paths.inward.starts, row), distances.load(row));
            let mut chosen = [NONE; CELLS];
            if numbers != 0 {
                unroll!(cell < CELLS => {
                    let is_there = own_lane(cell) < distances.lanes;
                    let slot = if is_there { global::load(last_arcs.word(row, own_lane(cell))) } else { NONE };
                    chosen[cell] = if slot == NONE { NONE } else { element(numbers, slot) };
                });
            } else if is_tree {
                // Only an anchor has a tie of 0, and no arc beats that.
                let mut least = distances.layer(TIES).load(row);
                unroll!(cell < CELLS => { least[cell] = if least[cell] == 0.0 { 0.0 } else { f64::INFINITY } });
                for at in first..end {
                    let [other, arc]: [u32; 2] = element(paths.inward.arcs, at);
                    let is_tight = tight(distances.load(other), element(weights, arc), here);
                    unroll!(cell < CELLS => {
                        if is_tight[cell] {
                            let before: f64 = global::load(distances.layer(TIES).cell(other, own_lane(cell)));
                            let offer = before + element::<f64>(ties, arc);
                            if offer < least[cell] {
                                (least[cell], chosen[cell]) = (offer, arc);
                            }
                        }
                    });
                }
            }

            for at in first..end {
                let [other, arc]: [u32; 2] = element(paths.inward.arcs, at);
                let (mut is_used, mut mask) = ([false; CELLS], [0; CELLS]);
                if !is_tree {
                    is_used = tight(distances.load(other), element(weights, arc), here);
                }
                unroll!(cell < CELLS => {
                    mask[cell] = warp::warp_vote_ballot(ALL, is_used[cell] | (chosen[cell] == arc));
                });
                if lanes::lane() == 0 {
                    global::store(paths.mask(arc, own_lane(0)), mask);
                }
            }
        }
    }
}

#[inline(always)]
fn tight(from: [f64; CELLS], weight: f64, to: [f64; CELLS]) -> [bool; CELLS] {
    let mut is_tight = [false; CELLS];
    unroll!(cell < CELLS => {
        is_tight[cell] = (to[cell] - from[cell] == weight) & (weight < f64::INFINITY);
    });
    is_tight
}

/// One warp for each 32 slots and each chunk.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct TransposeParams {
    pub paths: Paths,
    pub lists: Lists,
}

/// Turns the masks of the arcs into each lane's bits for the slots of some lists.
pub struct Transpose;

impl Kernel for Transpose {
    type Params = TransposeParams;
    const THREADS: u32 = THREADS;
    const REGISTERS: u32 = 32;

    #[inline(always)]
    unsafe fn run(&TransposeParams { paths, lists }: &TransposeParams) {
        // SAFETY: every index is in its list, and whole warps shuffle.
        unsafe {
            let slots: u32 = element(lists.starts, paths.rows);
            if own_warp() >= slots.div_ceil(LANES) {
                return;
            }
            let (slot, mut mask): (u32, Mask) = (own_warp() * LANES + lanes::lane(), [0; CELLS]);
            if slot < slots {
                let [_, arc]: [u32; 2] = element(lists.arcs, slot);
                mask = global::load(paths.mask(arc, own_lane(0)));
            }
            unroll!(cell < CELLS => {
                let bits = transposed(mask[cell]);
                if own_lane(cell) < paths.lanes {
                    global::store(lists.used.word(own_lane(cell), slot), bits);
                }
            });
        }
    }
}

/// Of a square of bits that has a row in each lane. Each step swaps the corners of smaller squares.
///
/// # Safety
///
/// The whole warp is here.
#[inline(always)]
unsafe fn transposed(mut row: u32) -> u32 {
    unroll!(step < 5 => {
        let side = 16 >> step;
        let low = u32::MAX / ((1 << side) + 1);
        // SAFETY: the caller's promise.
        let (other, _) = unsafe { warp::warp_shuffle_xor(ALL, row, side, LANES) };
        row = match lanes::lane() & side {
            0 => row & low | (other & low) << side,
            _ => row & !low | (other & !low) >> side,
        };
    });
    row
}
