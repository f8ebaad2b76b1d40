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
}

/// What one block does.
pub(super) struct Task {
    pub row: u32,
    pub col: u32,
    /// The rounds whose panels it multiplies.
    pub rounds: Range<u32>,
    pub extends: bool,
}

impl Schedule {
    /// Room for a column tile and a row tile at each position, for the rounds still to be applied
    /// and the one being made.
    pub const fn panel_bytes(&self, side: u32, word_bytes: u32) -> u64 {
        (self.period as u64 + 1) * self.tiles as u64 * 2 * (side * side * word_bytes) as u64
    }

    /// The number of blocks in the round up to the end of its cross, its bulk and its extensions.
    #[inline(always)]
    pub const fn ends(&self) -> [u32; 3] {
        let &Self { tiles, period, round, .. } = self;
        if round == tiles {
            return [0, tiles * tiles, tiles * tiles];
        }
        let due_rows = (tiles + period - 1 - (round & (period - 1))) >> period.trailing_zeros();
        let cross = 2 * tiles - 1;
        let bulk = cross + if round == 0 { 0 } else { due_rows * tiles };
        [cross, bulk, bulk + tiles]
    }

    /// The task of a block of this launch, unless the cross has its tile.
    #[inline(always)]
    pub(super) fn task(&self, block: u32) -> Option<Task> {
        let (&Self { tiles, period, round, .. }, [cross, bulk, _]) = (self, self.ends());
        let block = self.first_block + block;
        let after_pivot = |steps: u32| (round + steps) % tiles;
        let (row, col) = if block >= bulk {
            let (col, rounds) = (block - bulk, round..round + 1);
            return Some(Task { row: round, col, rounds, extends: true });
        } else if block >= cross {
            let (first, step) = if round < tiles { (round & (period - 1), period) } else { (0, 1) };
            let (row, col) = (first + (block - cross) / tiles * step, (block - cross) % tiles);
            (row != round && col != round).then_some((row, col))?
        } else if block < tiles {
            (round, after_pivot(block))
        } else {
            (after_pivot(block + 1), round)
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
