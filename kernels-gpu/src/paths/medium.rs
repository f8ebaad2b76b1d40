//! Blocked Floyd-Warshall by one block for each graph, with no padding beyond a multiple of 8.
//!
//! The block copies the graph to a *sheet* of its own, whose rows are aligned and lie a constant
//! apart. A round takes `DEPTH` pivots. Their columns and rows go to panels in shared memory,
//! and their square is closed. Each thread then relaxes patches of 8 rows of two vectors:
//! first those of the pivots' rows, which replace the row panel, and then all the others.
//!
//! As in [`small`], a graph that needs more care is left untouched and listed. Here that includes
//! any whose fractions may be decimals or may be symmetric.

use super::panel::Slot;
use super::patch::{Patch, Place};
use super::rules::{Cell, Format};
use super::semiring::Semiring;
use super::small;
use crate::kernel::Kernel;
use crate::lanes;
use core::marker::PhantomData;
use ferrokern_std::hardware::cast;
use ferrokern_std::hardware::global::{self, coherent};
use ferrokern_std::warp::LANES;
use ferrokern_std::{block, thread};

/// The bytes of the longest row of each kernel. Two and one of their blocks fill a multiprocessor.
pub const PITCHES: [u32; 2] = [1536, 3072];
const DEPTH: u32 = 32;

/// The rows of a patch, and the patches down the pivots' rows.
const PATCH: u32 = 8;
const PIVOT_PATCHES: u32 = DEPTH / PATCH;
/// The loads that a thread has in flight while it copies.
const BATCH: usize = 8;

/// What a graph's weights have shown.
const UNSAFE: u32 = 1;
const FRACTION: u32 = 2;
const STRAY: u32 = 4;
const ASYMMETRIC: u32 = 8;
const NEGATIVE: u32 = 16;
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
    const SHARED_BYTES: u32 =
        Sheet::<S, COLS, PITCH>::ROWS + DEPTH * Sheet::<S, COLS, PITCH>::LINE_BYTES;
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
                    true => UNSAFE,
                    false => sheet.read(graphs, place()),
                };
                if seen & NEGATIVE != 0 && thread::thread_idx_x() == 0 {
                    global::atomic_or(*has_negatives, 1);
                }
                let is_solved = matches!(seen & !NEGATIVE, 0 | INEXACT)
                    && sheet.solve::<Signed>(seen & NEGATIVE != 0);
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
                seen = flag(cell != S::NO_EDGE, FRACTION)
                    | flag(cell.is_surely_stray(), STRAY)
                    | flag(cell != mirrored, ASYMMETRIC);
            }
            let seen = block::reduce(seen, |a, b| a | b);
            seen & FRACTION != 0 && seen != INEXACT
        }
    }
}

#[inline(always)]
fn flag(is_set: bool, flag: u32) -> u32 {
    if is_set { flag } else { 0 }
}

/// A graph, with "no edge" up to whole patches. A patch has eight rows that lie together, and in
/// each of them a vector of the left half and one of the right.
struct Sheet<S, const COLS: usize, const PITCH: u32> {
    start: u64,
    n: u32,
    /// The patches down a side.
    down: u32,
    words: PhantomData<S>,
}

/// # Safety
///
/// For each method, the block has the sheet, the graph and the shared memory to itself, and `first`
/// is the first pivot of a round.
impl<S: Semiring<Word: Cell + PartialOrd>, const COLS: usize, const PITCH: u32>
    Sheet<S, COLS, PITCH>
{
    const WORD_BYTES: u32 = size_of::<S::Word>() as u32;
    const MOST_ACROSS: u32 = PITCH / Self::WORD_BYTES / COLS as u32;
    /// Enough for the patches of the pivots' rows, and a warp more.
    const THREADS: u32 = PIVOT_PATCHES * Self::MOST_ACROSS * 4 / 3;
    /// With an odd number of vectors in a line, a warp writes down the lines without a conflict.
    const LINE_BYTES: u32 = PITCH + 16;
    /// Before the panels is room for a reduction, or for two groups to close a square.
    const COLUMNS: u32 = 8 * DEPTH * Self::WORD_BYTES;
    const ROWS: u32 = Self::COLUMNS + DEPTH * Self::LINE_BYTES;
    /// A patch's place in a line of the column panel, once the line's start is moved to it.
    const ALONE: Slot = Slot { thread: 0, threads: 1 };

    #[inline(always)]
    fn new(start: u64, n: u32) -> Self {
        Self { start, n, down: n.div_ceil(PATCH).max(1), words: PhantomData }
    }

    #[inline(always)]
    fn across(&self) -> u32 {
        self.down * (PATCH / COLS as u32)
    }

    #[inline(always)]
    fn cell(&self, row: u32, col: u32) -> u64 {
        self.start + u64::from(row * PITCH + col * Self::WORD_BYTES)
    }

    /// The place of the patches number `x` across in a line of the row panel.
    #[inline(always)]
    fn slot(x: u32) -> Slot {
        Slot { thread: x, threads: Self::MOST_ACROSS }
    }

    /// The addresses of their two vectors in a row.
    #[inline(always)]
    fn halves(&self, row: u32, x: u32) -> [u64; 2] {
        let words = COLS as u32 / 2;
        [self.cell(row, words * x), self.cell(row, words * (x + self.across()))]
    }

    #[inline(always)]
    unsafe fn load_row([left, right]: [u64; 2], below: u32) -> [S::Word; COLS] {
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
    unsafe fn store_row(halves: [u64; 2], below: u32, words: [S::Word; COLS]) {
        unroll!(half < 2 => {
            let address = halves[half] + u64::from(below * PITCH);
            // SAFETY: the caller's promise that the sheet has the row.
            unsafe {
                match Self::WORD_BYTES {
                    8 => coherent::store(address, [words[2 * half], words[2 * half + 1]]),
                    _ => coherent::store(address, super::panel::four(&words, half)),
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
            visit(batch * BATCH as u32, index - batch * side);
            index += Self::THREADS;
        }
    }

    /// Copies the graph, and returns what its weights show. The whole block calls it.
    #[inline(always)]
    unsafe fn read(&self, params: &small::Params, graph: Place) -> u32 {
        let (is_safe, mut seen) = (params.is_safe::<S>(), 0);
        // SAFETY: the caller's promise, and each cell has one thread.
        unsafe {
            self.for_each_batch(
                #[inline(always)]
                |first, col| {
                    let mut cells = [S::NO_EDGE; BATCH];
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
                        coherent::store(self.cell(row, col), cells[step]);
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

    /// Returns false at a negative cycle. The whole block calls it.
    #[inline(always)]
    unsafe fn solve<Signed: Semiring<Word = S::Word>>(&self, has_negatives: bool) -> bool {
        let mut first = 0;
        while first < self.n {
            // SAFETY: the caller's promise.
            unsafe {
                let mut has_cycle = false;
                if Self::WORD_BYTES == 8 {
                    // One warp would keep the others waiting too long.
                    self.fill_panels(first, 0);
                    has_cycle = self.close_square::<Signed, 2, 2, false>(first);
                } else if thread::thread_idx_x() < LANES {
                    has_cycle = self.close_square::<Signed, 8, 4, true>(first);
                } else {
                    self.fill_panels(first, LANES);
                }
                if thread::sync_threads_or(has_cycle.into()) != 0 {
                    return false;
                }
                self.relax_patches::<Signed>(first, has_negatives);
                thread::sync_threads();
            }
            first += DEPTH;
        }
        true
    }

    #[inline(always)]
    unsafe fn write(&self, graph: Place) {
        // SAFETY: the caller's promise, and each cell has one thread.
        self.for_each_batch(
            #[inline(always)]
            |first, col| unsafe {
                let mut cells = [S::NO_EDGE; BATCH];
                unroll!(step < BATCH => { cells[step] = coherent::load(self.cell(first + step as u32, col)) });
                unroll!(step < BATCH => {
                    let row = first + step as u32;
                    if row.max(col) < self.n {
                        // Rounding can take the diagonal below 0.
                        global::store(graph.cell::<S::Word>(row, col), if row == col { S::ZERO } else { cells[step] });
                    }
                });
            },
        );
    }

    /// The first warp calls it, or else the whole block, in groups that all do the same. One thread of
    /// a group learns of a negative cycle.
    #[inline(always)]
    unsafe fn close_square<
        Signed: Semiring<Word = S::Word>,
        const ROWS: usize,
        const WORDS: usize,
        const IN_WARP: bool,
    >(
        &self,
        first: u32,
    ) -> bool {
        let threads = Patch::<Signed, DEPTH, ROWS, WORDS>::THREADS;
        let (own, left) = (thread::thread_idx_x(), self.down * PATCH - first);
        let group = if IN_WARP { 0 } else { own / threads };
        let mut square = Patch::<Signed, DEPTH, ROWS, WORDS>::empty(own - group * threads);
        // SAFETY: the caller's promise, and `fill_panels` leaves the square's part of the panel alone.
        unsafe {
            square.load(Place {
                address: self.cell(first, first),
                pitch: PITCH.into(),
                rows: left,
                cols: left,
            });
            let cycle = square.close::<IN_WARP>(group * Self::COLUMNS / 2, self.n - first);
            if group == 0 {
                square.share_columns(
                    Self::COLUMNS + first * Self::WORD_BYTES,
                    Self::LINE_BYTES,
                    left,
                );
            }
            cycle.is_some()
        }
    }

    /// All threads but the first `busy` call it. Lines beyond the sheet are left as they are.
    #[inline(always)]
    unsafe fn fill_panels(&self, first: u32, busy: u32) {
        let (lines, mut index) =
            (DEPTH.min(self.down * PATCH - first), thread::thread_idx_x() - busy);
        while index < DEPTH * self.across() {
            let (x, row_line) = (index % self.across(), (index / self.across()).min(lines - 1));
            let (y, column_line) = (index / DEPTH, lanes::lane());
            let has_column = COLS as u32 == PATCH || y < self.down;
            // SAFETY: the caller's promise, and each part of a line has one thread.
            unsafe {
                let (row, mut column) =
                    (Self::load_row(self.halves(first + row_line, x), 0), [S::NO_EDGE; 8]);
                let top = self.cell(y * PATCH, first + column_line.min(lines - 1));
                if has_column {
                    unroll!(word < 8 => { column[word] = coherent::load(top + u64::from(word as u32 * PITCH)) });
                }
                if index < lines * self.across() {
                    Self::slot(x).share(Self::ROWS + row_line * Self::LINE_BYTES, row);
                }
                if has_column && y / PIVOT_PATCHES != first / DEPTH {
                    Self::ALONE.share(
                        Self::COLUMNS
                            + column_line * Self::LINE_BYTES
                            + y * PATCH * Self::WORD_BYTES,
                        column,
                    );
                }
            }
            index += Self::THREADS - busy;
        }
    }

    /// The whole block calls it.
    #[inline(always)]
    unsafe fn relax_patches<Signed: Semiring<Word = S::Word>>(
        &self,
        first: u32,
        has_negatives: bool,
    ) {
        let (across, top) = (self.across(), first / PATCH);
        let pivot_patches = PIVOT_PATCHES.min(self.down - top);
        let others = self.down - pivot_patches;
        // Down and up by turns, to meet first what is still in the cache.
        let other_row = |index: u32| {
            let y = if first & DEPTH == 0 { index / across } else { others - 1 - index / across };
            if y < top { y } else { y + pivot_patches }
        };
        let (mut index, mut extends) = (thread::thread_idx_x(), true);
        loop {
            let has_patch = index < across * if extends { pivot_patches } else { others };
            if !extends && !has_patch {
                return;
            }
            let (y, x) =
                (if extends { top + index / across } else { other_row(index) }, index % across);
            let mut patch = Patch::<S, 64, 8, COLS>::at(Self::ALONE, Self::slot(x));
            // SAFETY: the caller's promise. Each patch has one thread, and all pass the barriers.
            unsafe {
                let (halves, next) = (
                    self.halves(y * PATCH, x),
                    if extends { index } else { index + Self::THREADS },
                );
                if has_patch {
                    unroll!(i < 8 => { patch.words[i] = Self::load_row(halves, i as u32) });
                }
                if next < across * others {
                    // Eight neighbours share their lines of memory, and each asks for one row's.
                    let [left, right] =
                        self.halves(other_row(next) * PATCH + next % PATCH, next % across);
                    global::prefetch(left);
                    global::prefetch(right);
                }
                if has_patch {
                    patch.words = match S::Word::FORMAT == Format::F32 && has_negatives {
                        true => Self::relaxed::<Signed>(patch.words, (y, x), self.n - first),
                        false => Self::relaxed::<S>(patch.words, (y, x), self.n - first),
                    };
                    unroll!(i < 8 => { Self::store_row(halves, i as u32, patch.words[i]) });
                }
                if extends {
                    thread::sync_threads();
                    if has_patch {
                        patch.share_rows(
                            Self::ROWS + (y - top) * PATCH * Self::LINE_BYTES,
                            Self::LINE_BYTES,
                        );
                    }
                    thread::sync_threads();
                }
                (index, extends) = (next, false);
            }
        }
    }

    /// Through the round's pivots, of which there are no more than `left`.
    #[inline(always)]
    unsafe fn relaxed<In: Semiring<Word = S::Word>>(
        words: [[S::Word; COLS]; 8],
        (y, x): (u32, u32),
        left: u32,
    ) -> [[S::Word; COLS]; 8] {
        let mut patch = Patch::<In, 64, 8, COLS>::at(Self::ALONE, Self::slot(x));
        patch.words = words;
        let mut through_pair = core::convert::identity(
            #[inline(always)]
            |pair: u32| {
                let line = 2 * pair * Self::LINE_BYTES;
                let (column, row) =
                    (Self::COLUMNS + y * PATCH * Self::WORD_BYTES + line, Self::ROWS + line);
                // SAFETY: the caller's promise, and the sheet has a multiple of eight lines.
                unsafe {
                    patch.relax_twice(
                        [column, column + Self::LINE_BYTES],
                        [row, row + Self::LINE_BYTES],
                    )
                };
            },
        );
        let pairs = DEPTH.min(left).div_ceil(2);
        if Self::WORD_BYTES == 8 {
            // Each turn of a loop ends by moving wide cells between registers, so turns are long.
            for turn in 0..pairs / 4 {
                unroll!(pair < 4 => { through_pair(4 * turn + pair as u32) });
            }
            for pair in pairs / 4 * 4..pairs {
                through_pair(pair);
            }
        } else {
            for turn in 0..pairs.div_ceil(2) {
                unroll!(pair < 2 => { through_pair(2 * turn + pair as u32) });
            }
        }
        patch.words
    }
}
