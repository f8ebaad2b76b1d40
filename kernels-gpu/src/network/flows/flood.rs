//! Brandes's two passes over the marked arcs of one lane.
//!
//! A row joins the queue once all marked arcs that end there have been followed. So the rows of one
//! *round* need only those of earlier rounds, and on the way back only those of later ones.
//!
//! The way out keeps what it can in the queue, since the cells lie far apart in memory. In a tree, a
//! row's entry says where its children are. Else it has the row's count of paths, and only the cells
//! around a *junction*, where several marked arcs end, are touched.

use super::marked::{for_each_marked, for_each_word, sum};
use super::trips::{Half, Outcome, TOO_MANY_PATHS, Trips, sow};
use super::{Bits, MOST_PATHS, Paths};
use crate::kernel::Kernel;
use crate::lanes;
use crate::network::element;
use crate::paths::rules::lesser;
use ferrokern_std::hardware::{Plain, global, shared};
use ferrokern_std::warp::{self, ALL, LANES};
use ferrokern_std::{block, thread};

/// Where the queue's length is in shared memory.
const LENGTH: u32 = block::reduce_shared_bytes::<Half>();

/// One block of any whole warps for each lane.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub paths: Paths,
    pub trips: Trips,
    /// A `u32` for each lane in both: the row of its anchor, and that of a path to itself.
    pub anchors: u64,
    pub own_rows: u64,
    /// Room for 8 bytes for each lane and row in both, and for a bit.
    pub queues: u64,
    pub notes: u64,
    pub junctions: Bits,
    /// It gets an [`Outcome`] for each lane.
    pub outcomes: u64,
}

pub struct Flood<const IS_TREE: bool>;

impl<const IS_TREE: bool> Kernel for Flood<IS_TREE> {
    type Params = Params;
    const THREADS: u32 = 1024;
    const SHARED_BYTES: u32 = LENGTH + 4;
    const REGISTERS: u32 = 40;
    const MAY_SHRINK: bool = true;

    #[inline(always)]
    unsafe fn run(params: &Params) {
        let (paths, lane, own) = (&params.paths, thread::block_idx_x(), thread::thread_idx_x());
        let offset = 8 * u64::from(lane) * u64::from(paths.rows);
        let queue = Queue { rows: params.queues + offset, notes: params.notes + offset };
        let round_starts = queue.rows + 4 * u64::from(paths.rows);
        let outcome = params.outcomes + u64::from(lane) * size_of::<Outcome>() as u64;
        // SAFETY: each row joins the queue once at most, and then has one thread. The whole block
        // reaches each barrier.
        unsafe {
            let anchor: u32 = element(params.anchors, lane);
            start_cells::<IS_TREE>(params, anchor);
            if own == 0 {
                shared::store(LENGTH, 0_u32);
                queue.push(anchor, 1.0);
            }
            thread::sync_threads();
            let [sums, worst] = sow(paths, &params.trips, params.own_rows);
            if own == 0 {
                global::store(outcome, sums);
                global::store(outcome + 16, worst);
            }

            let (mut end, mut rounds) = (0, 0_u32);
            loop {
                thread::sync_threads();
                let start = core::mem::replace(&mut end, shared::load::<u32>(LENGTH));
                thread::sync_threads();
                if start == end {
                    break;
                }
                if own == 0 {
                    global::store(round_starts + 4 * u64::from(rounds), start);
                }
                let mut at = start + own;
                while at < end {
                    if IS_TREE {
                        branch(paths, queue, at)
                    } else {
                        spread(params, queue, at)
                    }
                    at += thread::block_dim_x();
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
                    if IS_TREE {
                        add_children(paths, queue, at)
                    } else {
                        has_too_many |= add_onward(paths, queue, at)
                    }
                    at += thread::block_dim_x();
                }
                end = start;
            }
            if thread::sync_threads_or(has_too_many.into()) != 0 && own == 0 && worst[1] == 0.0 {
                global::store(outcome + 24, TOO_MANY_PATHS);
            }
        }
    }
}

/// The block's rows in their turns, each with a note of 8 bytes.
#[derive(Clone, Copy)]
struct Queue {
    rows: u64,
    notes: u64,
}

/// # Safety
///
/// For each method, the queue has the room or the entry.
impl Queue {
    #[inline(always)]
    unsafe fn push(self, row: u32, note: f64) {
        // SAFETY: the caller's promise.
        unsafe {
            let at = shared::atomic_add(LENGTH, 1);
            global::store(self.rows + 4 * u64::from(at), row);
            self.note(at, note);
        }
    }

    #[inline(always)]
    unsafe fn note<T: Plain>(self, at: u32, note: T) {
        // SAFETY: the caller's promise.
        unsafe { global::store(self.notes + 8 * u64::from(at), note) };
    }

    #[inline(always)]
    unsafe fn entry<T: Plain>(self, at: u32) -> (u32, T) {
        // SAFETY: the caller's promise.
        unsafe { (element(self.rows, at), element(self.notes, at)) }
    }
}

/// Queues the children of an entry's row together, and notes where.
///
/// # Safety
///
/// The entry's turn has come.
#[inline(always)]
unsafe fn branch(paths: &Paths, queue: Queue, at: u32) {
    // SAFETY: the caller's promise.
    unsafe {
        let (row, mut children) = (element(queue.rows, at), 0);
        for_each_word(paths.outward, row, |_, bits| children += bits.count_ones());
        let mut next = shared::atomic_add(LENGTH, children);
        queue.note(at, [next, next + children]);
        if children > 0 {
            for_each_marked(
                paths.outward,
                row,
                |_| 0,
                #[inline(always)]
                |child, _| {
                    global::store(queue.rows + 4 * u64::from(next), child);
                    next += 1;
                },
            );
        }
    }
}

/// Gives an entry's cell its flow, and notes that in place of its children.
///
/// # Safety
///
/// The entry's turn on the way back has come.
#[inline(always)]
unsafe fn add_children(paths: &Paths, queue: Queue, at: u32) {
    // SAFETY: the caller's promise.
    unsafe {
        let (row, [mut child, end]): (_, [u32; 2]) = queue.entry(at);
        let (cell, mut onward) = (paths.flow(thread::block_idx_x(), row), 0.0);
        let trips: f64 = global::load(cell);
        while child < end {
            onward += element::<f64>(queue.notes, child);
            child += 1;
        }
        if onward != 0.0 {
            global::store(cell, trips + onward);
        }
        queue.note(at, trips + onward);
    }
}

/// Gives an entry's cell its count and its flow. Returns whether its trips have too many paths.
///
/// # Safety
///
/// As for [`add_children`].
#[inline(always)]
unsafe fn add_onward(paths: &Paths, queue: Queue, at: u32) -> bool {
    let lane = thread::block_idx_x();
    // SAFETY: the caller's promise.
    unsafe {
        let (row, count): (_, f64) = queue.entry(at);
        let trips: f64 = global::load(paths.flow(lane, row));
        let onward = sum(paths.outward, row, |other| paths.flow(lane, other));
        let own_flow = if count == 1.0 { trips } else { trips / count };
        global::store(paths.count(lane, row), [count, own_flow + onward]);
        (trips != 0.0) & (count > MOST_PATHS)
    }
}

/// Gives each cell no flow, and for its count a `u64`: the marked arcs that it waits for, or 1 at the anchor.
///
/// # Safety
///
/// The whole block calls it.
#[inline(always)]
unsafe fn start_cells<const IS_TREE: bool>(&Params { paths, junctions, .. }: &Params, anchor: u32) {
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
            if !IS_TREE && lanes::lane() == 0 {
                global::store(junctions.word(lane, row), bits);
            }
        }
        row += thread::block_dim_x();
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
        let (row, mut count): (_, f64) = queue.entry(at);
        if count == 0.0 {
            count = lesser(sum(paths.inward, row, |other| paths.count(lane, other)), f64::MAX);
            queue.note(at, count);
        }
        for_each_marked(
            paths.outward,
            row,
            #[inline(always)]
            |other| {
                let is_junction =
                    global::load::<u32>(junctions.word(lane, other)) >> (other % LANES) & 1 == 1;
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
