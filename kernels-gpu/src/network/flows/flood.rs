//! Brandes's two passes over the marked arcs of one lane.
//!
//! A row joins the queue once all marked arcs that end there have been followed. So the rows of one
//! *round* need only those of earlier rounds, and on the way back only those of later ones.
//!
//! Most rows have one such arc. Their count of paths comes with them in the queue, so the way out touches
//! only the cells around a *junction*, where several end.

use super::{Bits, Lists, MOST_PATHS, Paths};
use crate::kernel::Kernel;
use crate::lanes;
use crate::network::customize::span;
use crate::network::{NONE, element};
use crate::paths::rules::lesser;
use ferrokern_std::hardware::{global, shared};
use ferrokern_std::thread;
use ferrokern_std::warp::{self, ALL, LANES};

const THREADS: u32 = 128;
pub const WARPS: u32 = THREADS / LANES;

/// The trips that are made, those that have no path, the first place of those or infinity, and the
/// worst fault.
pub type Outcome = [f64; 4];
pub const TOO_MANY_PATHS: f64 = 1.0;
pub const INVALID_TRIPS: f64 = 2.0;
pub const NOTHING: Outcome = [0.0, 0.0, f64::INFINITY, 0.0];

#[inline(always)]
pub fn join(a: Outcome, b: Outcome) -> Outcome {
    [a[0] + b[0], a[1] + b[1], lesser(a[2], b[2]), -lesser(-a[3], -b[3])]
}

/// A lane has trips at some *places*.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Trips {
    /// The `f64` of the first lane and place, and the bytes to that of the next lane and the next place.
    pub cells: u64,
    pub steps: [u64; 2],
    /// Two `u32` for each place: its row, or [`NONE`] if an earlier one has that; and the next that has it.
    pub places: u64,
    /// `u32`: where each lane's places start, and where the last one's end. With 0, each has `count`.
    pub starts: u64,
    /// A cell below this is invalid.
    pub least: f64,
    pub count: u32,
}

/// One block for each lane.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub paths: Paths,
    pub trips: Trips,
    /// A `u32` for each lane in both: the row of its anchor, and that of a path to itself.
    pub anchors: u64,
    pub own_rows: u64,
    /// Room for two `u32` for each lane and row.
    pub queues: u64,
    /// Unless the paths make a tree: room for an `f64` and for a bit, for each lane and row.
    pub queued_counts: u64,
    pub junctions: Bits,
    /// It gets an [`Outcome`] from each warp.
    pub outcomes: u64,
}

pub struct Flood;

impl Kernel for Flood {
    type Params = Params;
    const THREADS: u32 = THREADS;
    const SHARED_BYTES: u32 = 4;
    const REGISTERS: u32 = 56;

    #[inline(always)]
    unsafe fn run(params: &Params) {
        let (paths, lane, own) = (&params.paths, thread::block_idx_x(), thread::thread_idx_x());
        let offset = 8 * u64::from(lane) * u64::from(paths.rows);
        let queue = Queue {
            rows: params.queues + offset,
            counts: params.queued_counts + offset,
            has_counts: paths.is_tree == 0,
        };
        let round_starts = queue.rows + 4 * u64::from(paths.rows);
        // SAFETY: each row joins the queue once at most, and then has one thread. The whole block
        // reaches each barrier.
        unsafe {
            let anchor: u32 = element(params.anchors, lane);
            start_cells(params, anchor);
            if own == 0 {
                shared::store(0, 0_u32);
                queue.push(anchor, 1.0);
            }
            thread::sync_threads();
            let mut outcome = warp::reduce(sow(params), join);
            let place = params.outcomes
                + u64::from(lane * WARPS + own / LANES) * size_of::<Outcome>() as u64;
            if lanes::lane() == 0 {
                global::store(place, [outcome[0], outcome[1]]);
                global::store(place + 16, outcome[2]);
            }

            let (mut end, mut rounds) = (0, 0_u32);
            loop {
                thread::sync_threads();
                let start = core::mem::replace(&mut end, shared::load::<u32>(0));
                thread::sync_threads();
                if start == end {
                    break;
                }
                if own == 0 {
                    global::store(round_starts + 4 * u64::from(rounds), start);
                }
                let mut at = start + own;
                while at < end {
                    spread(params, queue, at);
                    at += THREADS;
                }
                rounds += 1;
            }

            let mut has_too_many = false;
            while rounds > 0 {
                rounds -= 1;
                let start: u32 = element(round_starts, rounds);
                thread::sync_threads();
                let mut at = start + own;
                while at < end {
                    let (row, count) = queue.entry(at);
                    let trips: f64 = global::load(paths.flow(lane, row));
                    let onward = sum(paths.outward, row, |other| paths.flow(lane, other));
                    let own_flow = if count == 1.0 { trips } else { trips / count };
                    global::store(paths.count(lane, row), [count, own_flow + onward]);
                    has_too_many |= (trips != 0.0) & (count > MOST_PATHS);
                    at += THREADS;
                }
                end = start;
            }
            if warp::warp_vote_any(ALL, has_too_many) && outcome[3] == 0.0 {
                outcome[3] = TOO_MANY_PATHS;
            }
            if lanes::lane() == 0 {
                global::store(place + 24, outcome[3]);
            }
        }
    }
}

/// The block's rows in their turns, with their counts of paths. Its length is in shared memory.
#[derive(Clone, Copy)]
struct Queue {
    rows: u64,
    counts: u64,
    has_counts: bool,
}

/// # Safety
///
/// For each method, the queue has the room or the entry.
impl Queue {
    #[inline(always)]
    unsafe fn push(self, row: u32, count: f64) {
        // SAFETY: the caller's promise.
        unsafe {
            let at = u64::from(shared::atomic_add(0, 1));
            global::store(self.rows + 4 * at, row);
            if self.has_counts {
                global::store(self.counts + 8 * at, count);
            }
        }
    }

    #[inline(always)]
    unsafe fn entry(self, at: u32) -> (u32, f64) {
        // SAFETY: the caller's promise.
        unsafe {
            (element(self.rows, at), if self.has_counts { element(self.counts, at) } else { 1.0 })
        }
    }
}

/// Calls `visit` with each word's worth of a row's slots: the first, and from there the bits of the
/// marked ones.
///
/// # Safety
///
/// There is such a row.
#[inline(always)]
unsafe fn for_each_word(lists: Lists, row: u32, mut visit: impl FnMut(u32, u32)) {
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
unsafe fn for_each_marked(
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
unsafe fn sum(lists: Lists, row: u32, address: impl Fn(u32) -> u64) -> f64 {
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

/// Gives each cell no flow, and for its count a `u64`: the marked arcs that it waits for, or 1 at the anchor.
///
/// # Safety
///
/// The whole block calls it.
#[inline(always)]
unsafe fn start_cells(&Params { paths, junctions, .. }: &Params, anchor: u32) {
    let (lane, mut row) = (thread::block_idx_x(), thread::thread_idx_x());
    while row - lanes::lane() < paths.rows {
        let mut arcs = u32::from(row == anchor);
        // SAFETY: the row is there, and the whole warp votes.
        unsafe {
            if row < paths.rows {
                for_each_word(paths.inward, row, |_, bits| arcs += bits.count_ones());
                global::store(paths.count(lane, row), [u64::from(arcs), 0]);
            }
            let bits = warp::warp_vote_ballot(ALL, arcs > 1);
            if paths.is_tree == 0 && lanes::lane() == 0 {
                global::store(junctions.word(lane, row), bits);
            }
        }
        row += THREADS;
    }
}

/// Queues the rows that have waited only for this entry's. A junction joins with a count of 0.
///
/// # Safety
///
/// The entry's turn has come.
#[inline(always)]
unsafe fn spread(&Params { paths, junctions, .. }: &Params, queue: Queue, at: u32) {
    let (lane, mut leads_to_junction) = (thread::block_idx_x(), false);
    // SAFETY: the caller's promise.
    unsafe {
        let (row, mut count) = queue.entry(at);
        if count == 0.0 {
            count = lesser(sum(paths.inward, row, |other| paths.count(lane, other)), f64::MAX);
            global::store(queue.counts + 8 * u64::from(at), count);
        }
        for_each_marked(
            paths.outward,
            row,
            #[inline(always)]
            |other| {
                let is_junction = queue.has_counts
                    && global::load::<u32>(junctions.word(lane, other)) >> (other % LANES) & 1 == 1;
                if is_junction { global::atomic_add(paths.count(lane, other), u64::MAX) } else { 0 }
            },
            #[inline(always)]
            |other, awaited| {
                leads_to_junction |= awaited > 0;
                if awaited <= 1 {
                    queue.push(other, if awaited == 0 { count } else { 0.0 });
                }
            },
        );
        if leads_to_junction {
            global::store(paths.count(lane, row), count);
        }
    }
}

/// Puts the running thread's share of the trips on the rows at which their paths end.
///
/// # Safety
///
/// The cells are started, and a barrier has followed.
#[inline(always)]
unsafe fn sow(&Params { paths, trips, own_rows, .. }: &Params) -> Outcome {
    let (lane, mut outcome) = (thread::block_idx_x(), NOTHING);
    let cells = trips.cells + u64::from(lane) * trips.steps[0];
    // SAFETY: every index is in its list, and each row has one first place.
    unsafe {
        let [first, end] =
            if trips.starts == 0 { [0, trips.count] } else { span(trips.starts, lane) };
        let (own_row, mut place) = (element::<u32>(own_rows, lane), first + thread::thread_idx_x());
        while place < end {
            let ([row, _], mut amount, mut own) =
                (element::<[u32; 2]>(trips.places, place), 0.0, NOTHING);
            let mut next = if row == NONE { NONE } else { place };
            while next != NONE {
                let cell: f64 = global::load(cells + u64::from(next) * trips.steps[1]);
                own[3] = if cell >= trips.least && cell < f64::INFINITY {
                    own[3]
                } else {
                    INVALID_TRIPS
                };
                (amount, next) = (amount + cell, element::<[u32; 2]>(trips.places, next)[1]);
            }
            if amount != 0.0 && row != own_row {
                if global::load::<u64>(paths.count(lane, row)) == 0 {
                    (own[1], own[2]) = (amount, place.into());
                } else {
                    global::store(paths.flow(lane, row), amount);
                    own[0] = amount;
                }
            }
            (outcome, place) = (join(outcome, own), place + THREADS);
        }
    }
    outcome
}
