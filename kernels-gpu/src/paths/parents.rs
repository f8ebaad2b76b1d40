//! Predecessors, the quick way: each cell looks for an arc into its vertex that fits its distance.
//!
//! Only an arc from a strictly nearer vertex is taken, so no walk can go round in a circle. Where a
//! path needs an arc that weighs nothing or less, the cell is marked, and [`trees`](super::trees)
//! does that source again.

use super::arcs::Params as Arcs;
use super::rules::{Cell, rounding};
use super::{PASS_THREADS, trees};
use crate::hardware::{global, thread};
use crate::kernel::Kernel;
use core::marker::PhantomData;

/// Marks a cell that found no such arc.
pub(super) const UNDECIDED: i32 = -2;

const BATCH: usize = 8;

/// Where the arcs into one vertex are listed. Those of neighbouring vertices lie side by side.
struct Inbound<T> {
    start: u64,
    /// The vertex's index in the stack, and the number of vertices there.
    vertex: u64,
    vertices: u64,
    capacity: u32,
    weight: PhantomData<T>,
}

/// The room for the lists of `rows` vertices: the weights, the tails, and a count.
pub const fn inbound_bytes(rows: usize, capacity: usize, weight_bytes: usize) -> usize {
    rows * (capacity * (weight_bytes + 4) + 4)
}

impl<T> Inbound<T> {
    #[inline(always)]
    fn of(arcs: &Arcs, vertex: u64) -> Self {
        let &Arcs { inbound: start, rows: vertices, capacity, .. } = arcs;
        Self { start, vertex, vertices, capacity, weight: PhantomData }
    }

    #[inline(always)]
    fn weight(&self, slot: u32) -> u64 {
        self.start + (u64::from(slot) * self.vertices + self.vertex) * size_of::<T>() as u64
    }

    #[inline(always)]
    fn tail(&self, slot: u32) -> u64 {
        let weights = u64::from(self.capacity) * self.vertices * size_of::<T>() as u64;
        self.start + weights + (u64::from(slot) * self.vertices + self.vertex) * 4
    }

    /// A count above the capacity means that the whole column must be read instead.
    #[inline(always)]
    fn count(&self) -> u64 {
        self.tail(self.capacity)
    }
}

#[inline(always)]
fn thread_in_grid() -> u64 {
    u64::from(thread::block_x()) * u64::from(PASS_THREADS) + u64::from(thread::index())
}

/// Lists the arcs into each vertex. The grid has a thread for each row.
pub struct ListInbound<T>(PhantomData<T>);

impl<T: Cell> Kernel for ListInbound<T> {
    type Params = Arcs;
    const THREADS: u32 = PASS_THREADS;
    const REGISTERS: u32 = 96;

    #[inline(always)]
    unsafe fn run(arcs: &Arcs) {
        let (vertex, n) = (thread_in_grid(), arcs.n);
        if vertex >= arcs.rows || n == 0 {
            return;
        }
        let (list, head) = (Inbound::<T>::of(arcs, vertex), (vertex % u64::from(n)) as u32);
        let (mut count, mut first) = (0, 0);
        // SAFETY: one thread has each list and keeps to its capacity, and tails are below n.
        unsafe {
            while first < n && count <= arcs.capacity {
                let mut batch = [(T::NO_EDGE, T::NO_EDGE); BATCH];
                unroll!(step < BATCH => {
                    let row = vertex - u64::from(head) + u64::from((first + step as u32).min(n - 1));
                    batch[step] = (arcs.weight(row, head), arcs.distance(row, head));
                });
                unroll!(step < BATCH => {
                    let (tail, (weight, distance)) = (first + step as u32, batch[step]);
                    if tail < n && tail != head && arcs.is_useful(weight, distance) {
                        if count < arcs.capacity {
                            global::store(list.weight(count), weight);
                            global::store(list.tail(count), tail);
                        }
                        count += 1;
                    }
                });
                first += BATCH as u32;
            }
            global::store(list.count(), count);
        }
    }
}

/// The grid has a thread for each cell of the launch's rows, which are fewer than 2^32.
pub struct PickParents<T>(PhantomData<T>);

impl<T: Cell> Kernel for PickParents<T> {
    type Params = trees::Params;
    const THREADS: u32 = PASS_THREADS;
    const REGISTERS: u32 = 40;

    #[inline(always)]
    unsafe fn run(params: &trees::Params) {
        let (cell, n) = (thread_in_grid() as u32, params.arcs.n);
        // SAFETY: the plan launches no empty graph.
        unsafe { core::hint::assert_unchecked(n > 0) };
        let (row, head) = (params.first_row + u64::from(cell / n), cell % n);
        if row < params.end_row {
            let address = params.predecessors + (row * u64::from(n) + u64::from(head)) * 4;
            // SAFETY: the cell exists, and this thread alone writes it.
            unsafe { global::store(address, parent::<T>(&params.arcs, row, head)) };
        }
    }
}

/// # Safety
///
/// The cell exists, and [`ListInbound`] has run.
#[inline(always)]
unsafe fn parent<T: Cell>(arcs: &Arcs, row: u64, head: u32) -> i32 {
    // SAFETY: the caller's promise that the cell exists; listed tails are below n.
    unsafe {
        core::hint::assert_unchecked(arcs.n > 0);
        let source = (row % u64::from(arcs.n)) as u32;
        let to_head = arcs.distance::<T>(row, head).to_f64();
        if head == source || to_head == f64::INFINITY {
            return trees::UNATTACHED;
        }
        if arcs.weight::<T>(row, head).to_f64() <= to_head {
            return source as i32;
        }

        let first_row = row - u64::from(source);
        let list = Inbound::<T>::of(arcs, first_row + u64::from(head));
        let count: u32 = global::load(list.count());
        let (mut parent, mut least_miss) = (UNDECIDED, f64::INFINITY);
        let listed = count <= arcs.capacity;
        // The head stands for both ends, so that this is worked out once.
        let good_enough = 2.0 * rounding(T::FORMAT.epsilon(), to_head);
        for slot in 0..if listed { count } else { arcs.n } {
            let (tail, weight): (u32, T) = match listed {
                true => (global::load(list.tail(slot)), global::load(list.weight(slot))),
                false => (slot, arcs.weight(first_row + u64::from(slot), head)),
            };
            let to_tail = arcs.distance::<T>(row, tail).to_f64();
            let (miss, nearer) = (T::miss(to_tail, weight.to_f64(), to_head), to_tail < to_head);
            if nearer && miss <= good_enough {
                return tail as i32;
            }
            // Should rounding exceed the usual, the arc that misses least is the right one.
            if miss < least_miss && tail != head {
                (parent, least_miss) = (if nearer { tail as i32 } else { UNDECIDED }, miss);
            }
        }
        if listed && !arcs.trusts(least_miss) { UNDECIDED } else { parent }
    }
}
