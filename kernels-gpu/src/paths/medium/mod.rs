//! Blocked Floyd-Warshall by one block for each graph, with no padding beyond a multiple of 8.
//!
//! The block copies the graph to a *sheet* of its own, whose rows are aligned and lie a constant
//! apart, and solves it there in rounds.
//!
//! As in [`small`], a graph that needs more care is left untouched and listed. Here that includes
//! any whose fractions may be decimals or may be symmetric.

mod rounds;
mod sheet;

use super::patch::Place;
use super::rules::{Cell, Format};
use super::semiring::Semiring;
use super::small;
use crate::kernel::Kernel;
use core::marker::PhantomData;
use ferrokern_std::hardware::global;
use ferrokern_std::hardware::target::hidden;
use ferrokern_std::{block, thread};
use sheet::Sheet;

/// The bytes of the longest row of each kernel. Two and one of their blocks fill a multiprocessor.
pub const PITCHES: [u32; 2] = [1536, 3072];
/// The rows of a patch.
const PATCH: u32 = 8;

/// What a graph's weights have shown.
const UNSAFE: u32 = 1;
const FRACTION: u32 = 2;
const STRAY: u32 = 4;
const ASYMMETRIC: u32 = 8;
const NEGATIVE: u32 = 16;
const HAS_ARCS: u32 = 32;
const MAY_BE_EXACT: u32 = 64;
const INEXACT: u32 = FRACTION | STRAY | ASYMMETRIC;

/// The blocks of the grid share the graphs.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub graphs: small::Params,
    /// [`sheet_bytes`] for each block.
    pub sheets: u64,
    /// A `u64` that becomes 1 if a graph has a negative weight.
    pub has_negatives: u64,
}

/// For graphs of up to `n` vertices, in the kernel of this pitch.
#[inline(always)]
pub const fn sheet_bytes(n: u32, pitch: u32) -> u64 {
    (n.next_multiple_of(PATCH) * pitch) as u64
}

/// `COLS` words make two vectors. An `f32` graph with a negative weight is solved in `Signed`.
pub struct Medium<S, Signed, const COLS: usize, const PITCH: u32>(PhantomData<(S, Signed)>);

impl<S, Signed, const COLS: usize, const PITCH: u32> Kernel for Medium<S, Signed, COLS, PITCH>
where
    S: Semiring<Word: Cell + PartialOrd>,
    Signed: Semiring<Word = S::Word>,
{
    type Params = Params;
    const THREADS: u32 = Sheet::<S, COLS, PITCH>::THREADS;
    const SHARED_BYTES: u32 = Sheet::<S, COLS, PITCH>::SHARED_BYTES;
    const REGISTERS: u32 = 128;

    #[inline(always)]
    unsafe fn run(Params { graphs, sheets, has_negatives }: &Params) {
        let mut graph = u64::from(thread::block_idx_x());
        let start = sheets + graph * sheet_bytes(graphs.n, PITCH);
        while graph < graphs.count {
            // SAFETY: the block has the graph and the sheet to itself and stays together. A barrier
            // follows each step.
            unsafe {
                let place = || graphs.place::<S::Word>(graph);
                let sheet = Sheet::<S, COLS, PITCH>::new(start, place().rows);
                let is_wide = S::Word::FORMAT == Format::F64;
                let seen = match is_wide && Self::may_be_exact(place()) {
                    true => MAY_BE_EXACT,
                    false => sheet.read(graphs, place()),
                };
                if seen & NEGATIVE != 0 && thread::thread_idx_x() == 0 {
                    global::atomic_or(*has_negatives, 1);
                }
                let is_fit = matches!(seen & !NEGATIVE, 0 | INEXACT);
                let is_signed = S::Word::FORMAT == Format::F32 && seen & NEGATIVE != 0;
                // A choice within one solve would cost registers, and barriers may not be in both arms of one.
                let mut is_solved = is_fit && !is_signed && sheet.solve();
                if S::Word::FORMAT == Format::F32 && hidden((is_fit & is_signed).into()) != 0 {
                    is_solved = Sheet::<Signed, COLS, PITCH>::new(start, sheet.n).solve();
                }
                if is_solved {
                    sheet.write(place());
                } else if thread::thread_idx_x() == 0 {
                    graphs.defer(graph);
                }
                thread::sync_threads();
            }
            graph += u64::from(thread::grid_dim_x());
        }
    }
}

impl<S, Signed, const COLS: usize, const PITCH: u32> Medium<S, Signed, COLS, PITCH>
where
    S: Semiring<Word: Cell + PartialOrd>,
{
    /// Whether its first cells have arcs, and yet do not show that it needs the whole matrix in `f64`.
    /// Tiles then solve it far sooner.
    ///
    /// # Safety
    ///
    /// The whole block calls it, and the graph may be read.
    #[inline(always)]
    unsafe fn may_be_exact(graph: Place) -> bool {
        let (own, n, mut seen) = (thread::thread_idx_x(), graph.rows.max(1), 0);
        let (row, col) = (own / n, own % n);
        // SAFETY: the caller's promise.
        unsafe {
            if row < n && row != col {
                let cell: S::Word = global::load(graph.cell::<S::Word>(row, col));
                let mirrored: S::Word = global::load(graph.cell::<S::Word>(col, row));
                seen = flag(cell != S::NO_EDGE, HAS_ARCS)
                    | flag(cell.is_surely_stray(), STRAY)
                    | flag(cell != mirrored, ASYMMETRIC);
            }
            let seen = block::reduce(seen, |a, b| a | b);
            seen & HAS_ARCS != 0 && seen != HAS_ARCS | STRAY | ASYMMETRIC
        }
    }
}

#[inline(always)]
fn flag(is_set: bool, flag: u32) -> u32 {
    if is_set { flag } else { 0 }
}
