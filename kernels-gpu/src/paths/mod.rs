//! Floyd-Warshall, and the min-plus [`product`].
//!
//! [`small`] and [`packed`] solve a graph that fits one block's registers, and [`medium`] gives a block to each of
//! many larger ones. Any other is inspected by [`survey`], brought into the cheapest exact
//! arithmetic by [`narrow`] or [`convert`], and solved by [`blocked`], with [`mirror`] if it is
//! symmetric. [`arcs`], [`parents`], [`untangle`] and [`trees`] then find predecessors.

pub mod arcs;
pub mod blocked;
mod close;
pub mod convert;
pub mod decimals;
pub mod medium;
pub mod mirror;
pub mod narrow;
pub mod packed;
mod panel;
pub mod parents;
mod patch;
pub mod product;
mod publish;
pub mod rules;
pub mod schedule;
pub mod semiring;
pub mod small;
pub mod survey;
pub mod tile;
pub mod trees;
pub mod tunings;
pub mod untangle;

use ferrokern_std::hardware::global;
use ferrokern_std::thread;

/// The threads in a block of the kernels that only pass over a matrix.
pub const PASS_THREADS: u32 = 256;

/// Where one graph of a batch is: its offset in bytes, with its size above that.
#[derive(Clone, Copy, Debug)]
pub struct Listing(pub u64);

impl Listing {
    /// No memory has more bytes than these bits count.
    const OFFSET_BITS: u32 = 48;

    /// Only a size below 2^16 is kept.
    pub const fn new(offset: usize, n: usize) -> Self {
        Self(offset as u64 | (n as u64) << Self::OFFSET_BITS)
    }

    #[inline(always)]
    pub const fn offset(self) -> u64 {
        self.0 % (1 << Self::OFFSET_BITS)
    }

    #[inline(always)]
    const fn n(self) -> u32 {
        (self.0 >> Self::OFFSET_BITS) as u32
    }
}

/// Some graphs of one size. Unless a kernel says otherwise, the grid's second dimension counts them.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Selection {
    pub start: u64,
    pub pitch: u64,
    /// A [`Listing`] for each selected graph, or 0 if they lie one below another.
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
        // SAFETY: the caller's promise.
        self.start + unsafe { self.offset(thread::block_idx_y().into()) }
    }

    /// # Safety
    ///
    /// The list, if there is one, has this position.
    #[inline(always)]
    unsafe fn offset(&self, position: u64) -> u64 {
        match self.list {
            0 => position * u64::from(self.n) * self.pitch,
            // SAFETY: the caller's promise.
            list => Listing(unsafe { global::load(list + position * 8) }).offset(),
        }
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
    /// The bits of [`Decimals`](decimals::Decimals).
    pub decimals: u64,
    /// How many cells are "no edge".
    pub gaps: u64,
    /// The complement of the index of the first NaN or -infinity, so that the first is the largest.
    pub invalid: u64,
    /// The complement of the first vertex that closed a negative cycle.
    pub negative_cycle: u64,
    /// The complement of the index of the first cell that a conversion could not hold.
    pub overflow: u64,
    pub is_asymmetric: u64,
}

impl Findings {
    /// Reads findings as they lie in memory.
    pub fn from_words(words: [u64; 8]) -> Self {
        let [largest, deepest, decimals, gaps, invalid, negative_cycle, overflow, is_asymmetric] =
            words;
        Self { largest, deepest, decimals, gaps, invalid, negative_cycle, overflow, is_asymmetric }
    }
}

/// The address of the findings of this block's graph.
#[inline(always)]
fn own_findings(findings: u64) -> u64 {
    findings + u64::from(thread::block_idx_y()) * size_of::<Findings>() as u64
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
