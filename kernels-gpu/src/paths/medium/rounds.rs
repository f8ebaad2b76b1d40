//! Solves a sheet.
//!
//! A round takes `DEPTH` pivots. Their columns and rows go to panels in shared memory, and their
//! square is closed. Each thread then relaxes patches of 8 rows of two vectors: first those of the
//! pivots' rows, which replace the row panel, and then all the others.

use super::PATCH;
use super::sheet::Sheet;
use crate::lanes;
use crate::paths::panel::Slot;
use crate::paths::patch::{Patch, Place};
use crate::paths::rules::Cell;
use crate::paths::semiring::Semiring;
use ferrokern_std::hardware::global::{self, coherent};
use ferrokern_std::thread;
use ferrokern_std::warp::LANES;

const DEPTH: u32 = 32;
/// The patches down the pivots' rows.
const PIVOT_PATCHES: u32 = DEPTH / PATCH;

/// # Safety
///
/// For each method, the block has the sheet and the shared memory to itself, and `first` is the
/// first pivot of a round.
impl<S: Semiring<Word: Cell + PartialOrd>, const COLS: usize, const PITCH: u32>
    Sheet<S, COLS, PITCH>
{
    const MOST_ACROSS: u32 = PITCH / Self::WORD_BYTES / COLS as u32;
    /// Enough for the patches of the pivots' rows, and a warp more.
    pub(super) const THREADS: u32 = PIVOT_PATCHES * Self::MOST_ACROSS * 4 / 3;
    /// With an odd number of vectors in a line, a warp writes down the lines without a conflict.
    const LINE_BYTES: u32 = PITCH + 16;
    /// Before the panels is room for a reduction, or for two groups to close a square.
    const COLUMNS: u32 = 8 * DEPTH * Self::WORD_BYTES;
    const ROWS: u32 = Self::COLUMNS + DEPTH * Self::LINE_BYTES;
    pub(super) const SHARED_BYTES: u32 = Self::ROWS + DEPTH * Self::LINE_BYTES;
    /// A patch's place in a line of the column panel, once the line's start is moved to it.
    const ALONE: Slot = Slot { thread: 0, threads: 1 };

    /// The place of the patches number `x` across in a line of the row panel.
    #[inline(always)]
    fn slot(x: u32) -> Slot {
        Slot { thread: x, threads: Self::MOST_ACROSS }
    }

    /// Returns false at a negative cycle. The whole block calls it.
    #[inline(always)]
    pub(super) unsafe fn solve(&self) -> bool {
        let mut first = 0;
        while first < self.n {
            // SAFETY: the caller's promise.
            unsafe {
                let mut has_cycle = false;
                if Self::WORD_BYTES == 8 {
                    // One warp would keep the others waiting too long.
                    self.fill_panels(first, 0);
                    has_cycle = self.close_square::<2, 2, false>(first);
                } else if thread::thread_idx_x() < LANES {
                    has_cycle = self.close_square::<8, 4, true>(first);
                } else {
                    self.fill_panels(first, LANES);
                }
                if thread::sync_threads_or(has_cycle.into()) != 0 {
                    return false;
                }
                self.relax_patches(first);
                thread::sync_threads();
            }
            first += DEPTH;
        }
        true
    }

    /// The first warp calls it, or else the whole block, in groups that all do the same. One thread of
    /// a group learns of a negative cycle.
    #[inline(always)]
    unsafe fn close_square<const ROWS: usize, const WORDS: usize, const IN_WARP: bool>(
        &self,
        first: u32,
    ) -> bool {
        let threads = Patch::<S, DEPTH, ROWS, WORDS>::THREADS;
        let (own, left) = (thread::thread_idx_x(), self.down * PATCH - first);
        let group = if IN_WARP { 0 } else { own / threads };
        let mut square = Patch::<S, DEPTH, ROWS, WORDS>::empty(own - group * threads);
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
    unsafe fn relax_patches(&self, first: u32) {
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
                    Self::relax(&mut patch, y, self.n - first);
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
    unsafe fn relax(patch: &mut Patch<S, 64, 8, COLS>, y: u32, left: u32) {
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
    }
}
