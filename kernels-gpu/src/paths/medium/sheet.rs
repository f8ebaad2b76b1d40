//! A block's own copy of a graph.

use super::{ASYMMETRIC, FRACTION, NEGATIVE, PATCH, STRAY, UNSAFE, flag};
use crate::paths::patch::Place;
use crate::paths::rules::Cell;
use crate::paths::semiring::Semiring;
use crate::paths::{panel, small};
use core::marker::PhantomData;
use ferrokern_std::hardware::cast;
use ferrokern_std::hardware::global::{self, coherent};
use ferrokern_std::{block, thread};

/// The loads that a thread has in flight while it copies.
const BATCH: usize = 8;

/// A graph, with "no edge" up to whole patches. A patch has eight rows that lie together, and in
/// each of them a vector of the left half and one of the right.
pub(super) struct Sheet<S, const COLS: usize, const PITCH: u32> {
    start: u64,
    pub(super) n: u32,
    /// The patches down a side.
    pub(super) down: u32,
    words: PhantomData<S>,
}

/// # Safety
///
/// For each method, the block has the sheet, the graph and the shared memory to itself.
impl<S: Semiring<Word: Cell + PartialOrd>, const COLS: usize, const PITCH: u32>
    Sheet<S, COLS, PITCH>
{
    pub(super) const WORD_BYTES: u32 = size_of::<S::Word>() as u32;

    #[inline(always)]
    pub(super) fn new(start: u64, n: u32) -> Self {
        Self { start, n, down: n.div_ceil(PATCH).max(1), words: PhantomData }
    }

    #[inline(always)]
    pub(super) fn across(&self) -> u32 {
        self.down * (PATCH / COLS as u32)
    }

    #[inline(always)]
    pub(super) fn cell(&self, row: u32, col: u32) -> u64 {
        self.start + u64::from(row * PITCH + col * Self::WORD_BYTES)
    }

    /// The addresses, in a row, of the two vectors of the patches number `x` across.
    #[inline(always)]
    pub(super) fn halves(&self, row: u32, x: u32) -> [u64; 2] {
        let words = COLS as u32 / 2;
        [self.cell(row, words * x), self.cell(row, words * (x + self.across()))]
    }

    #[inline(always)]
    pub(super) unsafe fn load_row([left, right]: [u64; 2], below: u32) -> [S::Word; COLS] {
        let offset = u64::from(below * PITCH);
        // SAFETY: the caller's promise that the sheet has the row.
        unsafe {
            match Self::WORD_BYTES {
                8 => cast::<[[u64; 2]; 2], _>([
                    coherent::load(left + offset),
                    coherent::load(right + offset),
                ]),
                _ => cast::<[[u32; 4]; 2], _>([
                    coherent::load(left + offset),
                    coherent::load(right + offset),
                ]),
            }
        }
    }

    #[inline(always)]
    pub(super) unsafe fn store_row(halves: [u64; 2], below: u32, words: [S::Word; COLS]) {
        unroll!(half < 2 => {
            let address = halves[half] + u64::from(below * PITCH);
            // SAFETY: the caller's promise that the sheet has the row.
            unsafe {
                match Self::WORD_BYTES {
                    8 => coherent::store(address, [words[2 * half], words[2 * half + 1]]),
                    _ => coherent::store(address, panel::four(&words, half)),
                }
            }
        });
    }

    /// Calls `visit` with the first of a batch of rows, and a column, until it has had each cell.
    #[inline(always)]
    fn for_each_batch(&self, mut visit: impl FnMut(u32, u32)) {
        let (side, mut index) = (self.down * PATCH, thread::thread_idx_x());
        while index < self.down * side {
            let batch = index / PATCH / self.down;
            let (first, col) = (batch * BATCH as u32, index - batch * side);
            visit(first, col);
            index += Self::THREADS;
        }
    }

    /// Copies the graph, and returns what its weights show. The whole block calls it.
    #[inline(always)]
    pub(super) unsafe fn read(&self, params: &small::Params, graph: Place) -> u32 {
        let (is_safe, mut seen) = (params.is_safe::<S>(), 0);
        // SAFETY: the caller's promise, and each cell has one thread.
        unsafe {
            self.for_each_batch(
                #[inline(always)]
                |first, col| {
                    let (mut cells, top) = ([S::NO_EDGE; BATCH], self.cell(first, col));
                    // With a test for each, the loads would wait for one another.
                    unroll!(step < BATCH => {
                        let row = (first + step as u32).min(self.n - 1);
                        cells[step] = global::load(graph.cell::<S::Word>(row, col.min(self.n - 1)));
                    });
                    unroll!(step < BATCH => {
                        let row = first + step as u32;
                        let cell = if row.max(col) < self.n { S::admit(cells[step]) } else { S::NO_EDGE };
                        cells[step] = if row == col { S::ZERO } else { cell };
                        seen |= flag(!is_safe(cell), UNSAFE) | flag(cells[step].may_have_fraction(), FRACTION);
                        seen |= flag(cell < S::ZERO, if row == col { UNSAFE } else { NEGATIVE });
                        coherent::store(top + u64::from(step as u32 * PITCH), cells[step]);
                    });
                    if seen & (FRACTION | STRAY) == FRACTION {
                        seen |= flag(cells[0].is_surely_stray(), STRAY);
                    }
                    if seen & (FRACTION | ASYMMETRIC) == FRACTION && first < col && col < self.n {
                        let mirrored: S::Word = global::load(graph.cell::<S::Word>(col, first));
                        seen |= flag(mirrored != cells[0], ASYMMETRIC);
                    }
                },
            );
            block::reduce(seen, |a, b| a | b)
        }
    }

    #[inline(always)]
    pub(super) unsafe fn write(&self, graph: Place) {
        // SAFETY: the caller's promise, and each cell has one thread.
        self.for_each_batch(
            #[inline(always)]
            |first, col| unsafe {
                let (mut cells, top) = ([S::ZERO; BATCH], self.cell(first, col));
                unroll!(step < BATCH => {
                    cells[step] = coherent::load(top + u64::from(step as u32 * PITCH));
                });
                let mut address = graph.cell::<S::Word>(first, col);
                unroll!(step < BATCH => {
                    let row = first + step as u32;
                    // Rounding can take the diagonal below 0.
                    let distance = if row == col { S::ZERO } else { cells[step] };
                    if row.max(col) < self.n {
                        global::store(address, distance);
                    }
                    address += graph.pitch;
                });
            },
        );
    }
}
