//! Turns the cells of a flood into a flow for each arc.

use super::Paths;
use crate::kernel::Kernel;
use crate::lanes;
use crate::network::{NONE, THREADS, WARPS, element, own_thread};
use ferrokern_std::hardware::{global, shared};
use ferrokern_std::thread;
use ferrokern_std::warp::LANES;

/// One block for each 32 outward slots. Its warps share the lanes.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub paths: Paths,
    /// Two `u32` for each arc: the rows that it leads from and to, as seen from the anchors.
    pub ends: u64,
    /// An `f64` for each arc, to which it adds.
    pub totals: u64,
}

pub struct Collect;

impl Kernel for Collect {
    type Params = Params;
    const THREADS: u32 = THREADS;
    const SHARED_BYTES: u32 = 8 * THREADS;
    const REGISTERS: u32 = 48;

    #[inline(always)]
    unsafe fn run(&Params { paths, ends, totals }: &Params) {
        /// Lanes whose loads are in flight together.
        const BATCH: usize = 4;
        let own = thread::thread_idx_x();
        let (slot, mut sum) = (thread::block_idx_x() * LANES + lanes::lane(), 0.0);
        // SAFETY: every index is in its list, and the whole block reaches the barrier.
        unsafe {
            let mut arc = NONE;
            if slot < element(paths.outward.starts, paths.rows) {
                [_, arc] = element(paths.outward.arcs, slot);
                let ([from, to], mut first): ([u32; 2], _) = (element(ends, arc), own / LANES);
                while first < paths.lanes {
                    let lane = |turn: usize| first + turn as u32 * WARPS;
                    let (mut words, mut counts, mut flows) =
                        ([0_u32; BATCH], [1.0; BATCH], [0.0; BATCH]);
                    unroll!(turn < BATCH => {
                        if lane(turn) < paths.lanes {
                            words[turn] = global::load(paths.outward.used.word(lane(turn), slot));
                        }
                    });
                    unroll!(turn < BATCH => {
                        let is_used = words[turn] >> lanes::lane() & 1 == 1;
                        if is_used {
                            flows[turn] = global::load::<f64>(paths.flow(lane(turn), to));
                        }
                        if is_used & (paths.is_tree == 0) {
                            counts[turn] = global::load::<f64>(paths.count(lane(turn), from));
                        }
                    });
                    unroll!(turn < BATCH => { sum += counts[turn] * flows[turn] });
                    first = lane(BATCH);
                }
            }
            shared::store(8 * own, sum);
            thread::sync_threads();
            if own < LANES && arc != NONE {
                unroll!(warp < WARPS as usize - 1 => {
                    sum += shared::load::<f64>(8 * (own + (warp as u32 + 1) * LANES));
                });
                global::store(totals + 8 * u64::from(arc), element::<f64>(totals, arc) + sum);
            }
        }
    }
}

/// One thread for each of the `count` arcs that the caller gave.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct FoldParams {
    /// Two `u32` for each: the topology's numbers for it and for its way back, or [`NONE`].
    pub numbers: u64,
    /// An `f64` for each of the topology's arcs in both.
    pub totals: u64,
    pub weights: u64,
    /// They get its flow, and that times its weight.
    pub flows: u64,
    pub costs: u64,
    pub count: u32,
}

pub struct Fold;

impl Kernel for Fold {
    type Params = FoldParams;
    const THREADS: u32 = THREADS;
    const REGISTERS: u32 = 32;

    #[inline(always)]
    unsafe fn run(&FoldParams { numbers, totals, weights, flows, costs, count }: &FoldParams) {
        let given = own_thread();
        if given < count.into() {
            // SAFETY: every index is in its list.
            unsafe {
                let [forth, back]: [u32; 2] = element(numbers, given as u32);
                let flow = element::<f64>(totals, forth)
                    + if back == NONE { 0.0 } else { element(totals, back) };
                let cost = if flow == 0.0 { 0.0 } else { flow * element::<f64>(weights, forth) };
                global::store(flows + 8 * given, flow);
                global::store(costs + 8 * given, cost);
            }
        }
    }
}
