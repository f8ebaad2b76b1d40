//! Floyd-Warshall, and the min-plus [`product`].
//!
//! [`small`] solves a graph that fits one block's registers. Any other is inspected by [`survey`],
//! brought into the cheapest exact arithmetic by [`narrow`] or [`convert`], and solved by
//! [`blocked`]. [`arcs`], [`parents`] and [`trees`] then find predecessors.

pub mod arcs;
pub mod blocked;
pub mod convert;
pub mod narrow;
mod panel;
pub mod parents;
mod patch;
pub mod product;
pub mod rules;
pub mod schedule;
pub mod semiring;
pub mod small;
pub mod survey;
pub mod tile;
pub mod trees;
pub mod tunings;

use crate::hardware::{global, thread};

/// The threads in a block of the kernels that only pass over a matrix.
pub const PASS_THREADS: u32 = 256;

/// Some graphs of a stack of equal ones. The grid's second dimension counts them.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Selection {
    pub start: u64,
    pub pitch: u64,
    /// The `u64` index in the stack of each selected graph, or 0 to take them in order.
    pub list: u64,
    pub n: u32,
}

impl Selection {
    /// The address of this block's graph.
    ///
    /// # Safety
    ///
    /// The list, if there is one, is as long as the grid is high.
    #[inline(always)]
    unsafe fn graph(&self) -> u64 {
        let position = u64::from(thread::block_y());
        let index = if self.list == 0 {
            position
        } else {
            // SAFETY: the caller's promise that the list is as long as the grid.
            unsafe { global::load(self.list + position * 8) }
        };
        self.start + index * u64::from(self.n) * self.pitch
    }
}

/// What the kernels found in one selected graph. It starts as zeros, and each field only grows.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Findings {
    /// The `f64` bits of the largest finite cell off the diagonal.
    pub largest: u64,
    /// The `f64` bits of the magnitude of the most negative cell.
    pub deepest: u64,
    pub has_fractions: u64,
    /// How many cells are "no edge".
    pub gaps: u64,
    /// The complement of the index of the first NaN or -infinity, so that the first is the largest.
    pub invalid: u64,
    /// The complement of the first vertex that closed a negative cycle.
    pub negative_cycle: u64,
    /// The complement of the index of the first cell that a conversion could not hold.
    pub overflow: u64,
}

impl Findings {
    /// Reads findings as they lie in memory.
    pub fn from_words(words: [u64; 7]) -> Self {
        let [largest, deepest, has_fractions, gaps, invalid, negative_cycle, overflow] = words;
        Self { largest, deepest, has_fractions, gaps, invalid, negative_cycle, overflow }
    }
}

/// The address of the findings of this block's graph.
#[inline(always)]
fn own_findings(findings: u64) -> u64 {
    findings + u64::from(thread::block_y()) * size_of::<Findings>() as u64
}

/// Raises the field at `offset` in the findings of this block's graph to at least `value`.
///
/// # Safety
///
/// There are findings for each graph of the grid, and `offset` is that of a field.
#[inline(always)]
unsafe fn record(findings: u64, offset: usize, value: u64) {
    // SAFETY: the caller's promise that there are findings for each graph of the grid.
    unsafe { global::atomic_max(own_findings(findings) + offset as u64, value) };
}
