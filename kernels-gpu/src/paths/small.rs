//! Floyd-Warshall for graphs of one tile, checked and solved in registers by a single launch.
//!
//! A graph that needs more care (an invalid or huge weight, a negative integer, a negative cycle)
//! is left untouched and listed, and the host sends it the general way.

use super::Listing;
use super::decimals::{Decimals, Scaling};
use super::packed;
use super::patch::{Patch, Place};
use super::rules::{Cell, Format};
use super::semiring::Semiring;
use crate::kernel::Kernel;
use crate::lanes;
use core::marker::PhantomData;
use ferrokern_std::hardware::{global, shared, target};
use ferrokern_std::thread;
use ferrokern_std::warp::{self, ALL, LANES};

/// The largest n of each kernel of a fixed side, with the graphs that a block of it solves.
pub const SIZES: [(u32, u32); 4] = [(16, 16), (32, 4), (64, 1), (128, 1)];

/// A fitted tile's side is a multiple of this.
pub const SIDE_STEP: u32 = 8;
/// The largest fitted side with words of 4 bytes.
pub const WIDEST_FITTED: u32 = 176;
/// They take all of a multiprocessor's registers.
const FITTED_THREADS: u32 = 512;

/// Where a graph's two flags are in its shared memory.
const FAILED: u32 = 0;
const DECIMALS: u32 = 4;

/// The grid has enough blocks for `count` graphs.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub start: u64,
    /// If `list` is 0, the graphs have `n` vertices and lie one below another.
    pub pitch: u64,
    /// A [`Listing`] for each graph, which then has no padding and at most `n` vertices.
    pub list: u64,
    pub count: u64,
    /// A `u64` count, then room for a `u64` for each graph: its index plus `first`.
    pub deferred: u64,
    pub first: u64,
    /// Unless it is 0, a `u32` for each graph: 1 if [`packed`] has solved it. A block then has one graph.
    pub solved: u64,
    /// Weights up to this size, which the element type holds, are safe here. Negative integers are not.
    pub heaviest: f64,
    pub n: u32,
}

impl Params {
    /// A graph beyond the last has no cells.
    ///
    /// # Safety
    ///
    /// The list, if there is one, has `count` graphs of `Word`.
    #[inline(always)]
    pub(super) unsafe fn place<Word>(&self, graph: u64) -> Place {
        let (mut n, mut pitch) = (if graph < self.count { self.n } else { 0 }, self.pitch);
        let mut offset = graph * u64::from(n) * pitch;
        if self.list != 0 && graph < self.count {
            // SAFETY: the caller's promise.
            let listing = Listing(unsafe { global::load(self.list + 8 * graph) });
            (offset, n) = (listing.offset(), listing.n());
            pitch = u64::from(n) * size_of::<Word>() as u64;
        }
        Place { address: self.start + offset, pitch, rows: n, cols: n }
    }

    /// The test for a weight that is safe here.
    #[inline(always)]
    pub(super) fn is_safe<S: Semiring<Word: Cell + PartialOrd>>(&self) -> impl Fn(S::Word) -> bool {
        let heaviest = S::Word::from_f64(self.heaviest).unwrap_or(S::ZERO);
        move |word| (word == S::NO_EDGE) | word.is_within(heaviest)
    }

    /// # Safety
    ///
    /// One thread calls it for the graph, once.
    #[inline(always)]
    pub(super) unsafe fn defer(&self, graph: u64) {
        // SAFETY: the list has room for every graph.
        unsafe {
            let position = global::atomic_add(self.deferred, 1);
            global::store(self.deferred + (1 + position) * 8, self.first + graph);
        }
    }
}

/// [`tunings`](super::tunings) explains its parameters. If `FITS`, the tile is only as large as `n`
/// needs, and a block is a [`Self::fitted`] one.
pub struct Small<
    S,
    const SIDE: u32,
    const ROWS: usize,
    const COLS: usize,
    const REGISTERS: u32,
    const FITS: bool,
>(PhantomData<S>);

/// The shape of a launch's blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub graphs: u32,
    pub threads: u32,
    pub shared_bytes: u32,
}

impl<
    S: Semiring,
    const SIDE: u32,
    const ROWS: usize,
    const COLS: usize,
    const REGISTERS: u32,
    const FITS: bool,
> Small<S, SIDE, ROWS, COLS, REGISTERS, FITS>
{
    const GRAPHS: u32 = if FITS { 1 } else { SIZES[(SIDE / SIZES[0].0).ilog2() as usize].1 };
    const MOST_THREADS: u32 =
        if FITS { FITTED_THREADS } else { Self::GRAPHS * Patch::<S, SIDE, ROWS, COLS>::THREADS };
    /// A vector of flags, then the buffers of the solve.
    const GRAPH_BYTES: u32 = 16 + Patch::<S, SIDE, ROWS, COLS>::CLOSE_BYTES;

    /// The threads that share a graph whose tile has `down` of them down it.
    #[inline(always)]
    const fn group(down: u32) -> u32 {
        down * Patch::<S, SIDE, ROWS, COLS>::across(down)
    }

    /// The smallest block with which a multiprocessor holds the most graphs. `n` is over 32.
    pub const fn fitted(n: u32) -> Block {
        const fn resident(threads: u32, group: u32) -> u32 {
            FITTED_THREADS / threads * (threads / group)
        }
        let group = Self::group(n.div_ceil(SIDE_STEP));
        let mut best = group.next_multiple_of(LANES);
        let mut threads = best;
        // If it can, it holds two blocks, which hide each other's barriers.
        while threads <= FITTED_THREADS / 2 {
            if resident(threads, group) > resident(best, group) {
                best = threads;
            }
            threads += LANES;
        }
        // The idle threads make one more group, with no graph.
        let shared_bytes = best.div_ceil(group) * Self::GRAPH_BYTES;
        Block { graphs: best / group, threads: best, shared_bytes }
    }
}

impl<
    S,
    const SIDE: u32,
    const ROWS: usize,
    const COLS: usize,
    const REGISTERS: u32,
    const FITS: bool,
> Kernel for Small<S, SIDE, ROWS, COLS, REGISTERS, FITS>
where
    S: Semiring<Word: Cell + PartialOrd>,
{
    type Params = Params;
    const THREADS: u32 = Self::MOST_THREADS;
    const SHARED_BYTES: u32 = Self::GRAPH_BYTES
        * if FITS {
            (FITTED_THREADS / 2).div_ceil(Self::group(32 / SIDE_STEP + 1))
        } else {
            Self::GRAPHS
        };
    const REGISTERS: u32 = REGISTERS;
    const MAY_SHRINK: bool = FITS;

    #[inline(always)]
    unsafe fn run(params: &Params) {
        let down =
            if FITS { params.n.div_ceil(SIDE_STEP) } else { Patch::<S, SIDE, ROWS, COLS>::DOWN };
        let members = Self::group(down).max(1);
        let graphs = if FITS { thread::block_dim_x() / members } else { Self::GRAPHS };
        let (group, member) = (thread::thread_idx_x() / members, thread::thread_idx_x() % members);
        let graph = match FITS && group >= graphs {
            true => params.count,
            false => u64::from(thread::block_idx_x()) * u64::from(graphs) + u64::from(group),
        };
        let solved = params.solved + 4 * u64::from(thread::block_idx_x());
        // SAFETY: there is a flag for each block.
        let is_solved = || unsafe { global::load::<u32>(solved) } == 1;
        if SIDE >= packed::SIDE && params.solved != 0 && is_solved() {
            return;
        }
        let flags = group * Self::GRAPH_BYTES;
        let mut patch: Patch<S, SIDE, ROWS, COLS> =
            if FITS { Patch::of_smaller_tile(member, down) } else { Patch::empty(member) };

        // SAFETY: a group beyond the last graph has no cells, yet meets every barrier. One stands
        // between each use of a flag and the next.
        unsafe {
            if member == 0 {
                shared::store(flags, [0_u32; 2]);
            }
            thread::sync_threads();
            let place = params.place::<S::Word>(graph);
            patch.load(place);
            // Hidden, or the compiler would hold on to the weights and test them after the solve.
            let has_unsafe_weight = target::hidden(u32::from(!patch.all(params.is_safe::<S>())));
            patch.zero_diagonal(true);
            if S::Word::FORMAT != Format::I32 {
                note_decimals(&patch, place, (member, members), flags + DECIMALS);
                thread::sync_threads();
                if let Some(scaling) = scaling::<S::Word>(flags + DECIMALS) {
                    let (parts, unit) =
                        (S::Word::rounded(scaling.parts), S::Word::rounded(scaling.unit));
                    patch.map(|word| word.scaled(parts, unit));
                }
            }
            if patch.close::<false>(flags + 16, params.n).is_some() | (has_unsafe_weight != 0) {
                shared::atomic_or(flags + FAILED, 1);
            }
            thread::sync_threads();

            if shared::load::<u32>(flags + FAILED) == 0 {
                patch.zero_diagonal(false);
                if let Some(scaling) = scaling::<S::Word>(flags + DECIMALS) {
                    let factor = scaling.factor();
                    patch.map(|sum| S::Word::rounded(target::divide(sum.to_f64(), factor)));
                }
                // Found anew, since the solve needs the registers.
                patch.store(params.place::<S::Word>(graph + u64::from(target::hidden(0))));
            } else if member == 0 {
                params.defer(graph);
            }
        }
    }
}

/// Adds the [`Decimals`] of a thread's cells to those at `found` in shared memory.
///
/// # Safety
///
/// The whole warp is here, and the patch was loaded from `place`.
#[inline(always)]
unsafe fn note_decimals<
    S: Semiring<Word: Cell>,
    const SIDE: u32,
    const ROWS: usize,
    const COLS: usize,
>(
    patch: &Patch<S, SIDE, ROWS, COLS>,
    place: Place,
    (member, members): (u32, u32),
    found: u32,
) {
    let first = lanes::lane().saturating_sub(member);
    let last = (lanes::lane() + (members - 1 - member)).min(LANES - 1);
    // SAFETY: the caller's promise.
    unsafe {
        // Most graphs show a stray at once, or have no fractions.
        if warp::warp_vote_ballot(ALL, patch.words[0][0].is_surely_stray()) << (LANES - 1 - last)
            >> (LANES - 1 - last + first)
            != 0
        {
            if lanes::lane() == first {
                shared::atomic_or(found, Decimals::STRAY.0);
            }
        } else if !patch.all(|word| !word.may_have_fraction()) {
            let (mut own, mut covers) = (Decimals::WHOLE, Decimals::WHOLE.covers(S::Word::FORMAT));
            patch.walk(place, |address, is_loop| {
                let weight = global::load::<S::Word>(address).to_f64();
                if (!is_loop || weight < 0.0) && !covers(weight) {
                    own = own.join(Decimals::of(weight, S::Word::FORMAT));
                    covers = own.covers(S::Word::FORMAT);
                }
                !own.has_stray()
            });
            shared::atomic_or(found, own.0);
        }
    }
}

/// What a graph's sums need to be exact, if anything.
///
/// # Safety
///
/// Its [`Decimals`] are at `found` in shared memory.
#[inline(always)]
unsafe fn scaling<T: Cell>(found: u32) -> Option<Scaling> {
    // SAFETY: the caller's promise.
    let found = Decimals(if T::FORMAT == Format::I32 { 0 } else { unsafe { shared::load(found) } });
    found.has_tenths().then(|| found.scaling().without_growth())
}
