//! Floyd-Warshall for graphs of one tile, checked and solved in registers by a single launch.
//!
//! A graph that needs more care (an invalid or huge weight, a negative integer, a negative cycle)
//! is left untouched and listed, and the host sends it the general way.

use super::patch::{Patch, Place};
use super::rules::Cell;
use super::semiring::Semiring;
use crate::hardware::{global, shared, thread};
use crate::kernel::Kernel;
use crate::warp::{self, LANES};
use core::marker::PhantomData;

/// The largest n of each kernel, with the graphs that a block of it solves.
pub const SIZES: [(u32, u32); 4] = [(16, 16), (32, 4), (64, 1), (128, 1)];

/// The grid has enough blocks for `count` stacked graphs.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub start: u64,
    pub pitch: u64,
    pub count: u64,
    /// A `u64` count, at first 0, then room for the `u64` index of every graph.
    pub deferred: u64,
    /// Weights from `lightest` to `heaviest`, which the element type holds, are safe here.
    pub lightest: f64,
    pub heaviest: f64,
    pub n: u32,
}

/// [`tunings`](super::tunings) explains its parameters.
pub struct Small<S, const SIDE: u32, const ROWS: usize, const COLS: usize, const REGISTERS: u32>(
    PhantomData<S>,
);

impl<S: Semiring, const SIDE: u32, const ROWS: usize, const COLS: usize, const REGISTERS: u32>
    Small<S, SIDE, ROWS, COLS, REGISTERS>
{
    const GROUP: u32 = Patch::<S, SIDE, ROWS, COLS>::THREADS;
    const GRAPHS: u32 = SIZES[(SIDE / SIZES[0].0).ilog2() as usize].1;
    /// A vector of flags, a byte for each warp, then the buffers of the solve.
    const GRAPH_BYTES: u32 = 16 + Patch::<S, SIDE, ROWS, COLS>::CLOSE_BYTES;
}

impl<S, const SIDE: u32, const ROWS: usize, const COLS: usize, const REGISTERS: u32> Kernel
    for Small<S, SIDE, ROWS, COLS, REGISTERS>
where
    S: Semiring<Word: Cell + PartialOrd>,
{
    type Params = Params;
    const THREADS: u32 = Self::GRAPHS * Self::GROUP;
    const SHARED_BYTES: u32 = Self::GRAPHS * Self::GRAPH_BYTES;
    const REGISTERS: u32 = REGISTERS;

    #[inline(always)]
    unsafe fn run(&Params { start, pitch, count, deferred, lightest, heaviest, n }: &Params) {
        let (group, member) = (thread::index() / Self::GROUP, thread::index() % Self::GROUP);
        let graph = u64::from(thread::block_x()) * u64::from(Self::GRAPHS) + u64::from(group);
        let side = if graph < count { n } else { 0 };
        let place =
            Place { address: start + graph * u64::from(n) * pitch, pitch, rows: side, cols: side };
        let flags = group * Self::GRAPH_BYTES;
        let [lightest, heaviest] =
            [lightest, heaviest].map(|bound| S::Word::from_f64(bound).unwrap_or(S::ZERO));
        let mut patch = Patch::<S, SIDE, ROWS, COLS>::empty(member);

        // SAFETY: a group beyond the last graph has no cells, yet meets every barrier. `close`
        // has a barrier between the clearing of the flags and their setting.
        unsafe {
            if member == 0 {
                shared::store(flags, [0_u32; 4]);
            }
            patch.load(place);
            let safe =
                patch.all(|word| (word == S::NO_EDGE) | ((lightest <= word) & (word <= heaviest)));
            patch.zero_diagonal(true);
            let negative_cycle = patch.close(flags + 16, n).is_some();
            let failed = u32::from(!safe || negative_cycle);
            let failed = warp::reduce_groups(failed, Self::GROUP.min(LANES), |a, b| a | b);
            if failed != 0 && member % LANES == 0 {
                shared::store(flags + member / LANES, 1_u8);
            }
            thread::sync_threads();

            let [low, high]: [u64; 2] = shared::load(flags);
            if low | high == 0 {
                patch.zero_diagonal(false);
                patch.store(place);
            } else if member == 0 {
                let position = global::atomic_add(deferred, 1);
                global::store(deferred + (1 + position) * 8, graph);
            }
        }
    }
}
