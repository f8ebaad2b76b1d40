//! A square tile of the matrix, held in the registers of a group of threads.

use super::panel::Slot;
use super::semiring::Semiring;
use crate::hardware::{global::coherent, thread};

/// Where a tile lies in the matrix.
#[derive(Clone, Copy)]
pub struct Place {
    pub address: u64,
    pub pitch: u64,
    /// The rows and columns of the matrix from this corner on. Cells beyond are "no edge".
    pub rows: u32,
    pub cols: u32,
}

/// One thread's share of a tile of `SIDE` vertices: `ROWS` rows of `COLS` words.
///
/// Thread (y, x) holds rows `y + DOWN * i` and words `x + ACROSS * j`. Word-wide accesses to the
/// matrix are then coalesced at any pitch and alignment, so there is one path for every n.
pub struct Patch<S: Semiring, const SIDE: u32, const ROWS: usize, const COLS: usize> {
    words: [[S::Word; COLS]; ROWS],
    y: Slot,
    x: Slot,
}

impl<S: Semiring, const SIDE: u32, const ROWS: usize, const COLS: usize>
    Patch<S, SIDE, ROWS, COLS>
{
    pub const DOWN: u32 = SIDE / ROWS as u32;
    pub const ACROSS: u32 = SIDE / S::LANES / COLS as u32;
    const WORD_BYTES: u32 = size_of::<S::Word>() as u32;
    pub const THREADS: u32 = Self::DOWN * Self::ACROSS;
    /// A column of the tile as a panel line, each cell spread over a word.
    pub const COLUMN_BYTES: u32 = SIDE * Self::WORD_BYTES;
    /// A row of the tile as a panel line.
    pub const ROW_BYTES: u32 = Self::COLUMN_BYTES / S::LANES;
    /// The shared memory that [`Self::close`] takes.
    pub const CLOSE_BYTES: u32 = 2 * (Self::COLUMN_BYTES + Self::ROW_BYTES);

    /// A tile with no edges, for thread number `thread` of the group.
    #[inline(always)]
    pub fn empty(thread: u32) -> Self {
        Self {
            words: [[S::NO_EDGE; COLS]; ROWS],
            y: Slot { thread: thread / Self::ACROSS, threads: Self::DOWN },
            x: Slot { thread: thread % Self::ACROSS, threads: Self::ACROSS },
        }
    }

    /// Calls `visit` with (i, j) and the address of each word that is inside the matrix.
    #[inline(always)]
    fn for_each_inside(y: Slot, x: Slot, place: Place, mut visit: impl FnMut(usize, usize, u64)) {
        let first = place.address
            + u64::from(y.thread) * place.pitch
            + u64::from(x.thread * Self::WORD_BYTES);
        let mut rows = [first; ROWS];
        unroll!(i < ROWS - 1 => { rows[i + 1] = rows[i] + u64::from(Self::DOWN) * place.pitch });
        let address =
            |i: usize, j: usize| rows[i] + u64::from(Self::ACROSS * j as u32 * Self::WORD_BYTES);
        if place.rows.min(place.cols) >= SIDE {
            unroll!(i < ROWS => { unroll!(j < COLS => { visit(i, j, address(i, j)) }) });
            return;
        }
        unroll!(i < ROWS => {
            if y.thread + Self::DOWN * (i as u32) < place.rows {
                unroll!(j < COLS => {
                    if (x.thread + Self::ACROSS * j as u32) * S::LANES < place.cols {
                        visit(i, j, address(i, j));
                    }
                });
            }
        });
    }

    /// # Safety
    ///
    /// The cells that `place` describes may be read.
    #[inline(always)]
    pub unsafe fn load(&mut self, place: Place) {
        Self::for_each_inside(self.y, self.x, place, |i, j, address| {
            // SAFETY: the caller's promise that the matrix is there.
            self.words[i][j] = unsafe { coherent::load(address) };
        });
        unroll!(i < ROWS => { unroll!(j < COLS => { self.words[i][j] = S::admit(self.words[i][j]) }) });
    }

    /// # Safety
    ///
    /// The cells that `place` describes may be written, and no other block is using them.
    #[inline(always)]
    pub unsafe fn store(&self, place: Place) {
        // SAFETY: the caller's promise that the matrix is there.
        Self::for_each_inside(self.y, self.x, place, |i, j, address| unsafe {
            coherent::store(address, self.words[i][j]);
        });
    }

    #[inline(always)]
    pub fn all(&self, test: impl Fn(S::Word) -> bool) -> bool {
        let mut all = true;
        unroll!(i < ROWS => { unroll!(j < COLS => { all &= test(self.words[i][j]) }) });
        all
    }

    /// For row `y + DOWN * i`, which of a thread's words holds the column of the same number.
    #[inline(always)]
    const fn diagonal_word(i: usize) -> usize {
        const { assert!((Self::ACROSS * S::LANES).is_multiple_of(Self::DOWN)) };
        i * Self::DOWN as usize / (Self::ACROSS * S::LANES) as usize
    }

    /// Zeroes the diagonal of a tile that lies on the matrix's. A negative cell is the sign of a
    /// negative cycle until its vertex has been the pivot, and mere rounding afterwards.
    #[inline(always)]
    pub fn zero_diagonal(&mut self, keep_negative: bool) {
        // Narrowing has zeroed it already.
        if S::LANES > 1 {
            return;
        }
        unroll!(i < ROWS => {
            let word = &mut self.words[i][Self::diagonal_word(i)];
            let here = (self.y.thread + Self::DOWN * i as u32) % Self::ACROSS == self.x.thread;
            if here && !(keep_negative && S::is_negative(*word)) {
                *word = S::ZERO;
            }
        });
    }

    #[inline(always)]
    fn column(&self, j: usize, lane: u32) -> [S::Word; ROWS] {
        let mut column = [S::NO_EDGE; ROWS];
        unroll!(i < ROWS => { column[i] = S::spread(self.words[i][j], lane) });
        column
    }

    /// Writes the tile's rows as `SIDE` panel lines.
    ///
    /// # Safety
    ///
    /// The panel has room for them, and no other block is using it.
    #[inline(always)]
    pub unsafe fn publish_rows(&self, panel: u64) {
        let first = panel + u64::from(self.y.thread * Self::ROW_BYTES);
        unroll!(i < ROWS => {
            let line = first + u64::from(Self::DOWN * i as u32 * Self::ROW_BYTES);
            // SAFETY: the caller's promise that the panel is there.
            unsafe { self.x.publish(line, self.words[i]) };
        });
    }

    /// Writes the tile's columns as `SIDE` panel lines.
    ///
    /// # Safety
    ///
    /// As for [`Self::publish_rows`].
    #[inline(always)]
    pub unsafe fn publish_columns(&self, panel: u64) {
        let first = panel + u64::from(self.x.thread * S::LANES * Self::COLUMN_BYTES);
        unroll!(j < COLS => { unroll!(lane < S::LANES as usize => {
            let column = Self::ACROSS * j as u32 * S::LANES + lane as u32;
            let line = first + u64::from(column * Self::COLUMN_BYTES);
            // SAFETY: the caller's promise that the panel is there.
            unsafe { self.y.publish(line, self.column(j, lane as u32)) };
        })});
    }

    /// Relaxes through two vertices, given their two column lines and two row lines in shared
    /// memory. With two at once, ptxas can fuse the minimums.
    ///
    /// # Safety
    ///
    /// The four lines are there, and a barrier has followed their writing.
    #[inline(always)]
    pub unsafe fn relax_twice(&mut self, columns: u32, rows: u32) {
        // No instruction fuses wide minimums, and four lines of wide words would not fit.
        if Self::WORD_BYTES == 8 {
            unroll!(line < 2 => {
                let (column, row) = (line as u32 * Self::COLUMN_BYTES, line as u32 * Self::ROW_BYTES);
                // SAFETY: the caller's promise that the lines are there.
                unsafe { self.relax(self.y.read(columns + column), self.x.read(rows + row)) };
            });
            return;
        }
        // SAFETY: the caller's promise that the lines are there.
        let a: [[_; ROWS]; 2] =
            unsafe { [self.y.read(columns), self.y.read(columns + Self::COLUMN_BYTES)] };
        // SAFETY: as above.
        let b: [[_; COLS]; 2] = unsafe { [self.x.read(rows), self.x.read(rows + Self::ROW_BYTES)] };
        unroll!(i < ROWS => { unroll!(j < COLS => {
            let once = S::relax(self.words[i][j], a[0][i], b[0][j]);
            self.words[i][j] = S::relax(once, a[1][i], b[1][j]);
        })});
    }

    /// Floyd-Warshall within the tile, through its first `pivots` vertices. One thread of the group
    /// gets the first vertex that closes a negative cycle; others may get later ones.
    ///
    /// # Safety
    ///
    /// The whole block calls it with the same `pivots`. The group has [`Self::CLOSE_BYTES`] of
    /// shared memory from `buffer` on to itself.
    #[inline(always)]
    pub unsafe fn close(&mut self, buffer: u32, pivots: u32) -> Option<u32> {
        let mut negative = u32::MAX;
        unroll!(own < ROWS => {
            let first = Self::DOWN * own as u32;
            for pivot in first..pivots.min(first + Self::DOWN) {
                // Two buffers in turn, so that one barrier a step is enough.
                let column = buffer + pivot % 2 * (Self::CLOSE_BYTES / 2);
                let row = column + Self::COLUMN_BYTES;
                let has_row = self.y.thread == pivot - first;
                let has_column = self.x.thread == pivot / S::LANES % Self::ACROSS;
                let word = Self::diagonal_word(own);
                if has_row & has_column & S::is_negative(self.words[own][word]) {
                    negative = negative.min(pivot);
                }
                // SAFETY: the caller's promises.
                let (a, b): ([S::Word; ROWS], [S::Word; COLS]) = unsafe {
                    if has_row {
                        self.x.share(row, self.words[own]);
                    }
                    if has_column {
                        self.y.share(column, self.column(word, pivot % S::LANES));
                    }
                    thread::sync_threads();
                    (self.y.read(column), self.x.read(row))
                };
                self.relax(a, b);
            }
        });
        (negative != u32::MAX).then_some(negative)
    }

    #[inline(always)]
    fn relax(&mut self, a: [S::Word; ROWS], b: [S::Word; COLS]) {
        unroll!(i < ROWS => { unroll!(j < COLS => {
            self.words[i][j] = S::relax(self.words[i][j], a[i], b[j]);
        })});
    }
}
