//! Lists the arcs that a shortest path could use, which in most graphs are few.

use super::PASS_THREADS;
use super::rules::{self, Cell};
use crate::hardware::global;
use crate::kernel::Kernel;
use crate::warp::{self, LANES};
use core::marker::PhantomData;

/// Solved graphs, stacked, with their weights. The warps of the grid share the `rows` rows.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub distances: u64,
    pub pitch: u64,
    /// The matrices as they were before the solve, with no padding.
    pub weights: u64,
    /// For each row `1 + capacity` of `u32`: a count of arcs, then their heads. A count above the
    /// capacity means that the list is incomplete, and the whole row must be read instead.
    pub lists: u64,
    /// The same arcs by their heads, in [`inbound_bytes`](super::parents::inbound_bytes).
    pub inbound: u64,
    pub rows: u64,
    /// Which arcs are left out: see [`rules::is_useful`].
    pub slack: f64,
    pub n: u32,
    pub capacity: u32,
}

impl Params {
    /// # Safety
    ///
    /// `row` is below `rows`, `col` is below `n`, and the cells are `T`.
    #[inline(always)]
    pub(super) unsafe fn distance<T: Cell>(&self, row: u64, col: u32) -> T {
        let address = self.distances + row * self.pitch + u64::from(col) * size_of::<T>() as u64;
        // SAFETY: the caller's promise that the cell is there.
        unsafe { global::load::<T>(address) }
    }

    /// # Safety
    ///
    /// As for [`Self::distance`].
    #[inline(always)]
    pub(super) unsafe fn weight<T: Cell>(&self, row: u64, col: u32) -> T {
        let index = row * u64::from(self.n) + u64::from(col);
        // SAFETY: the caller's promise that the cell is there.
        unsafe { global::load::<T>(self.weights + index * size_of::<T>() as u64) }
    }

    /// Whether to list an arc, given the distance between its ends.
    #[inline(always)]
    pub(super) fn is_useful<T: Cell>(&self, weight: T, distance: T) -> bool {
        rules::is_useful(weight.to_f64(), distance.to_f64(), self.slack)
    }

    /// Whether a listed arc that misses a distance by this much is as good as any that is not.
    #[inline(always)]
    pub(super) fn trusts(&self, miss: f64) -> bool {
        self.slack == 0.0 || miss <= self.slack
    }

    /// The address of the count of a row's list, for `slot` 0, or of one of its heads.
    #[inline(always)]
    pub(super) fn list(&self, row: u64, slot: u32) -> u64 {
        self.lists + (row * u64::from(1 + self.capacity) + u64::from(slot)) * 4
    }
}

pub struct ListArcs<T>(PhantomData<T>);

impl<T: Cell> Kernel for ListArcs<T> {
    type Params = Params;
    const THREADS: u32 = PASS_THREADS;
    const REGISTERS: u32 = 32;

    #[inline(always)]
    unsafe fn run(params: &Params) {
        let (mut row, warps) = warp::position();
        // SAFETY: one warp has each row and stays together, and no list outgrows its capacity.
        unsafe {
            while row < params.rows {
                let (mut count, mut first) = (0, 0);
                while first < params.n && count <= params.capacity {
                    let head = first + warp::lane();
                    let mut useful = false;
                    if head < params.n {
                        useful = params
                            .is_useful::<T>(params.weight(row, head), params.distance(row, head));
                    }
                    let (rank, found) = warp::rank(useful);
                    if useful && count + rank < params.capacity {
                        global::store(params.list(row, 1 + count + rank), head);
                    }
                    (count, first) = (count + found, first + LANES);
                }
                if warp::lane() == 0 {
                    global::store(params.list(row, 0), count);
                }
                row += warps;
            }
        }
    }
}
