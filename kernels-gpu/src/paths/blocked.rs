//! Blocked Floyd-Warshall, for any n.
//!
//! Round r makes the vertices of tile r pivots. Its *cross* is tile row r and tile column r. With P
//! the closed pivot tile, C the cross's column and R its row, every tile needs `min(tile, C P R)`.
//! A round is two launches of one kernel:
//!
//! 1. [`Phase::Advance`] applies earlier rounds to the tiles. Those of the cross go first and are
//!    copied to panels, and the pivot tile is closed in registers while the rest are still running.
//! 2. [`Phase::Extend`] turns the row panel R into `P R`.
//!
//! Outside the cross, a tile row is due only every `period` rounds and then applies all that it
//! missed, so the matrix is read and written that much less often.

use super::patch::{Patch, Place};
use super::semiring::Semiring;
use super::{Findings, Selection, record};
use crate::hardware::{VECTOR_BYTES, shared, thread};
use crate::kernel::Kernel;
use core::marker::PhantomData;
use core::mem::offset_of;
use core::num::NonZeroU32;

/// The tile for a problem too small to fill the GPU with large ones. Its pivot closes sooner too.
pub const SMALL_SIDE: u32 = 64;
/// The tile with the best ratio of arithmetic to loads.
pub const LARGE_SIDE: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Phase {
    Advance,
    Extend,
}

/// The grid is [`Schedule::blocks`] wide, and as high as there are graphs.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub graphs: Selection,
    /// [`Schedule::panel_bytes`] for each graph.
    pub panels: u64,
    pub findings: u64,
    pub schedule: Schedule,
}

/// Which tiles one launch works on. Round `tiles` has no cross, and brings every tile up to date.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Schedule {
    /// Tiles along a side of the matrix.
    pub tiles: u32,
    /// A power of two.
    pub period: u32,
    pub round: u32,
    pub phase: Phase,
}

impl Schedule {
    /// Room for a column tile and a row tile at each position, for the rounds still to be applied
    /// and the one being made.
    pub const fn panel_bytes(&self, side: u32, word_bytes: u32) -> u64 {
        (self.period as u64 + 1) * self.tiles as u64 * 2 * (side * side * word_bytes) as u64
    }

    #[inline(always)]
    const fn cross_tiles(&self) -> u32 {
        if self.round < self.tiles { 2 * self.tiles - 1 } else { 0 }
    }

    /// The first tile row that is due, and the step to the next.
    #[inline(always)]
    const fn due_rows(&self) -> (u32, u32) {
        if self.round < self.tiles { (self.round & (self.period - 1), self.period) } else { (0, 1) }
    }

    pub const fn blocks(&self) -> u32 {
        let (first, step) = self.due_rows();
        match self.phase {
            Phase::Extend => self.tiles,
            Phase::Advance if self.round == 0 => self.cross_tiles(),
            Phase::Advance => self.cross_tiles() + (self.tiles - first).div_ceil(step) * self.tiles,
        }
    }

    /// The tile row and column of a block, unless an earlier block has that tile.
    #[inline(always)]
    fn tile(&self, block: u32) -> Option<(u32, u32)> {
        let &Self { tiles, round, .. } = self;
        let after_pivot = |steps: u32| (round + steps) % tiles;
        if block >= self.cross_tiles() {
            let ((first, step), index) = (self.due_rows(), block - self.cross_tiles());
            let (row, col) = (first + index / tiles * step, index % tiles);
            (row != round && col != round).then_some((row, col))
        } else if block < tiles {
            Some((round, after_pivot(block)))
        } else {
            Some((after_pivot(block + 1), round))
        }
    }

    /// The first round that a tile has not had applied: the last in which it was advanced.
    #[inline(always)]
    fn first_missed(&self, row: u32, col: u32) -> u32 {
        let since_due = (self.round.wrapping_sub(row).wrapping_sub(1) & (self.period - 1)) + 1;
        let in_cross = |index: u32| if index < self.round { index } else { 0 };
        self.round.saturating_sub(since_due).max(in_cross(row)).max(in_cross(col))
    }
}

/// `DEPTH` panel lines are staged in shared memory at a time, and `UNROLL` pairs of them make one
/// turn of the inner loop.
pub struct Blocked<
    S,
    const SIDE: u32,
    const ROWS: usize,
    const COLS: usize,
    const DEPTH: u32,
    const UNROLL: usize,
    const REGISTERS: u32,
>(PhantomData<S>);

impl<
    S: Semiring,
    const SIDE: u32,
    const ROWS: usize,
    const COLS: usize,
    const DEPTH: u32,
    const UNROLL: usize,
    const REGISTERS: u32,
> Kernel for Blocked<S, SIDE, ROWS, COLS, DEPTH, UNROLL, REGISTERS>
{
    type Params = Params;
    const THREADS: u32 = Patch::<S, SIDE, ROWS, COLS>::THREADS;
    const SHARED_BYTES: u32 = 2 * Self::STAGE_BYTES;
    const REGISTERS: u32 = REGISTERS;

    #[inline(always)]
    unsafe fn run(params: &Params) {
        let &Params { graphs, schedule, .. } = params;
        let round = schedule.round;
        // SAFETY: the plan launches no empty graph.
        unsafe { core::hint::assert_unchecked(schedule.tiles > 0) };
        let Some((row, col)) = schedule.tile(thread::block_x()) else { return };
        let advancing = schedule.phase == Phase::Advance;
        let missed =
            if advancing { schedule.first_missed(row, col)..round } else { round..round + 1 };
        let mut patch = Patch::<S, SIDE, ROWS, COLS>::empty(thread::index());

        // SAFETY: this block alone has the tile. An advance reads the panels of earlier rounds and
        // writes its own tile of this round's; an extension has read its tile when it rewrites it.
        unsafe {
            let place = Place {
                address: graphs.graph()
                    + u64::from(row * SIDE) * graphs.pitch
                    + u64::from(col) * u64::from(Self::ROW_BYTES),
                pitch: graphs.pitch,
                rows: graphs.n - row * SIDE,
                cols: graphs.n - col * SIDE,
            };
            let mut source = Self::panels(params, missed.start, row, col);
            if !missed.is_empty() {
                Self::start_stage(0, source);
            }
            if advancing {
                patch.load(place);
            }

            // The product: one stage is copied while the other is used.
            let stages = (missed.end - missed.start) * (SIDE / DEPTH);
            for stage in 0..stages {
                shared::await_copies();
                thread::sync_threads();
                let next = stage + 1;
                source = if next % (SIDE / DEPTH) == 0 {
                    Self::panels(params, missed.start + next / (SIDE / DEPTH), row, col)
                } else {
                    (
                        source.0 + u64::from(DEPTH * Self::COLUMN_BYTES),
                        source.1 + u64::from(DEPTH * Self::ROW_BYTES),
                    )
                };
                if next < stages {
                    Self::start_stage(next % 2 * Self::STAGE_BYTES, source);
                }
                Self::apply_stage(&mut patch, stage % 2 * Self::STAGE_BYTES);
            }

            if advancing && row == col {
                patch.zero_diagonal(row >= round);
                if row == round {
                    // Stages come in pairs, so the first buffer is no longer being read.
                    if let Some(vertex) = patch.close(0, place.rows) {
                        let vertex = u64::from(round * SIDE + vertex);
                        record(params.findings, offset_of!(Findings, negative_cycle), !vertex);
                    }
                }
            }
            if advancing {
                patch.store(place);
            }
            let (columns, rows) = Self::panels(params, round, row, col);
            if row == round {
                patch.publish_rows(rows);
            }
            if advancing && col == round {
                patch.publish_columns(columns);
            }
        }
    }
}

impl<
    S: Semiring,
    const SIDE: u32,
    const ROWS: usize,
    const COLS: usize,
    const DEPTH: u32,
    const UNROLL: usize,
    const REGISTERS: u32,
> Blocked<S, SIDE, ROWS, COLS, DEPTH, UNROLL, REGISTERS>
{
    const COLUMN_BYTES: u32 = Patch::<S, SIDE, ROWS, COLS>::COLUMN_BYTES;
    const ROW_BYTES: u32 = Patch::<S, SIDE, ROWS, COLS>::ROW_BYTES;
    const STAGE_BYTES: u32 = DEPTH * (Self::COLUMN_BYTES + Self::ROW_BYTES);

    /// The addresses of a round's column tile in tile row `row` and row tile in tile column `col`.
    #[inline(always)]
    fn panels(params: &Params, round: u32, row: u32, col: u32) -> (u64, u64) {
        let Schedule { tiles, period, .. } = params.schedule;
        let tile_bytes = u64::from(SIDE * Self::COLUMN_BYTES);
        let slots = NonZeroU32::MIN.saturating_add(period);
        let slot = thread::block_y() * slots.get() + round % slots;
        let first = params.panels + u64::from(slot) * u64::from(2 * tiles) * tile_bytes;
        (first + u64::from(row) * tile_bytes, first + u64::from(tiles + col) * tile_bytes)
    }

    #[inline(always)]
    unsafe fn start_stage(buffer: u32, (columns, rows): (u64, u64)) {
        let own = thread::index() * VECTOR_BYTES as u32;
        let sweep = Self::THREADS * VECTOR_BYTES as u32;
        const { assert!((DEPTH * Self::ROW_BYTES).is_multiple_of(Self::THREADS * 16)) };
        // SAFETY: the caller's promise that the panels are there and the buffer is free.
        unsafe {
            unroll!(step < (DEPTH * Self::COLUMN_BYTES / Self::THREADS / 16) as usize => {
                let offset = step as u32 * sweep;
                shared::start_copy(buffer + own + offset, columns + u64::from(own) + u64::from(offset));
                if offset < DEPTH * Self::ROW_BYTES {
                    let target = buffer + DEPTH * Self::COLUMN_BYTES + own + offset;
                    shared::start_copy(target, rows + u64::from(own) + u64::from(offset));
                }
            });
        }
    }

    #[inline(always)]
    unsafe fn apply_stage(patch: &mut Patch<S, SIDE, ROWS, COLS>, buffer: u32) {
        for turn in 0..DEPTH / 2 / UNROLL as u32 {
            unroll!(pair < UNROLL => {
                let line = 2 * (turn * UNROLL as u32 + pair as u32);
                let rows = buffer + DEPTH * Self::COLUMN_BYTES;
                // SAFETY: the caller's promise that the stage has landed.
                unsafe { patch.relax_twice(buffer + line * Self::COLUMN_BYTES, rows + line * Self::ROW_BYTES) };
            });
        }
    }
}
