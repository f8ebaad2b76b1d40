//! Which block of a blocked solve works on which tile.
//!
//! Round r makes the vertices of tile r pivots. Its *cross* is tile row r and tile column r. With P
//! the closed pivot tile, C the cross's column and R its row, every tile needs `min(tile, C P R)`.
//! The blocks of a round are, in order:
//!
//! 1. The cross. Each applies earlier rounds to its tile and copies it to a panel; the first also
//!    closes the pivot tile.
//! 2. The bulk. Each applies earlier rounds to a tile outside the cross. A tile row is due only
//!    every `period` rounds, so the matrix is read and written that much less often.
//! 3. The extensions, which turn the row panel R into `P R`.
//!
//! Only the extensions need the cross, so a round is two launches, and the bulk, which can be in
//! either, keeps the GPU busy while the pivot closes.
//!
//! A symmetric matrix needs only the *triangle* of tiles on and below the diagonal. Its cross then
//! makes half of the panels, and each extension first makes one of the others as a mirror image.

use core::ops::Range;

/// One launch. Round `tiles` has only a bulk, and brings every tile up to date.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Schedule {
    /// Tiles along a side of the matrix.
    pub tiles: u32,
    /// A power of two.
    pub period: u32,
    pub round: u32,
    /// The launch's first block, among those of the round.
    pub first_block: u32,
    /// Nonzero to work on the triangle alone.
    pub is_triangle: u32,
    /// The number of blocks in the round up to the end of its cross, its bulk and its extensions.
    pub ends: [u32; 3],
    bulk: Bulk,
}

/// What one block does.
pub(super) struct Task {
    pub row: u32,
    pub col: u32,
    /// The rounds whose panels it multiplies.
    pub rounds: Range<u32>,
    pub extends: bool,
}

/// The tile rows that are due in a round, and the blocks in a line of them. In a triangle a short row
/// and a long one share a line.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Bulk {
    first: u32,
    last: u32,
    step: u32,
    width: u32,
}

impl Schedule {
    /// Room for a column tile and a row tile at each position, for the rounds still to be applied
    /// and the one being made.
    pub const fn panel_bytes(&self, side: u32, word_bytes: u32) -> u64 {
        (self.period as u64 + 1) * self.tiles as u64 * 2 * (side * side * word_bytes) as u64
    }

    /// The first launch of a round.
    pub const fn new(tiles: u32, period: u32, round: u32, is_triangle: bool) -> Self {
        let step = if round < tiles { period } else { 1 };
        let first = round % step;
        let rows = (tiles - first).div_ceil(step);
        let last = first + (rows - 1) * step;
        let (cross, lines, width) = match is_triangle {
            true => (tiles, rows.div_ceil(2), first + last + 2),
            false => (2 * tiles - 1, rows, tiles),
        };
        let (cross, extensions) = if round < tiles { (cross, tiles) } else { (0, 0) };
        let bulk_end = cross + if round == 0 { 0 } else { lines * width };
        let (ends, bulk) =
            ([cross, bulk_end, bulk_end + extensions], Bulk { first, last, step, width });
        Self { tiles, period, round, first_block: 0, is_triangle: is_triangle as u32, ends, bulk }
    }

    /// The task of a block of this launch, unless another has its tile.
    #[inline(always)]
    pub(super) fn task(&self, block: u32) -> Option<Task> {
        let &Self { tiles, round, ends: [cross, bulk, _], .. } = self;
        let block = self.first_block + block;
        let after_pivot =
            |steps: u32| if round + steps < tiles { round + steps } else { round + steps - tiles };
        let (row, col) = if block >= bulk {
            let (col, rounds) = (block - bulk, round..round + 1);
            return Some(Task { row: round, col, rounds, extends: true });
        } else if block >= cross {
            let Bulk { first, last, step, width } = self.bulk;
            // SAFETY: `new` gives every line a block.
            unsafe { core::hint::assert_unchecked(width > 0) };
            let (skipped, col) = ((block - cross) / width * step, (block - cross) % width);
            let (row, col) = match (first + skipped, last - skipped) {
                (row, _) if self.is_triangle == 0 || col <= row => (row, col),
                (row, partner) => (partner != row).then_some((partner, col - row - 1))?,
            };
            (row != round && col != round).then_some((row, col))?
        } else if block >= tiles {
            (after_pivot(block + 1 - tiles), round)
        } else if self.is_triangle != 0 && round + block < tiles {
            (round + block, round)
        } else {
            (round, after_pivot(block))
        };
        Some(Task { row, col, rounds: self.first_missed(row, col)..round, extends: false })
    }

    /// The first round that a tile has not had applied: the last in which it was advanced.
    #[inline(always)]
    fn first_missed(&self, row: u32, col: u32) -> u32 {
        let since_due = (self.round.wrapping_sub(row).wrapping_sub(1) & (self.period - 1)) + 1;
        let in_cross = |index: u32| if index < self.round { index } else { 0 };
        self.round.saturating_sub(since_due).max(in_cross(row)).max(in_cross(col))
    }
}
