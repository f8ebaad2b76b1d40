//! Blocked Floyd-Warshall, for any n: each block does one task of a [`Schedule`].

use super::patch::{Patch, Place};
use super::schedule::{Schedule, Task};
use super::semiring::Semiring;
use super::{Findings, Selection, record};
use crate::hardware::{VECTOR_BYTES, launches, shared, thread};
use crate::kernel::Kernel;
use core::marker::PhantomData;
use core::mem::offset_of;
use core::num::NonZeroU32;

/// The tile for a problem too small to fill the GPU with large ones. Its pivot closes sooner too.
pub const SMALL_SIDE: u32 = 64;
/// The tile with the best ratio of arithmetic to loads.
pub const LARGE_SIDE: u32 = 128;

/// The grid is as high as there are graphs. A round's first launch holds its whole cross, and its
/// second all its extensions. Each launch may overlap the one before it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub graphs: Selection,
    /// [`Schedule::panel_bytes`] for each graph.
    pub panels: u64,
    pub findings: u64,
    pub schedule: Schedule,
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
        let task = schedule.task(thread::block_x());
        // A second launch starts once the first has waited here, so its bulk need not wait again.
        if schedule.first_block == 0 || task.as_ref().is_some_and(|task| task.extends) {
            launches::await_previous();
        }
        launches::release_next();
        let Some(Task { row, col, rounds: missed, extends }) = task else { return };
        let advancing = !extends;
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
