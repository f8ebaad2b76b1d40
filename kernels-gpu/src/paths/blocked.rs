//! Blocked Floyd-Warshall, for any n: each block does one task of a [`Schedule`].

use super::patch::{Patch, Place};
use super::schedule::{Schedule, Task};
use super::semiring::Semiring;
use super::tile::{Source, Tile};
use super::tunings::LARGE_SIDE;
use super::{Findings, Selection, record};
use crate::kernel::Kernel;
use core::marker::PhantomData;
use core::mem::offset_of;
use core::num::NonZeroU32;
use ferrokern_std::hardware::launches;
use ferrokern_std::hardware::target::hidden;
use ferrokern_std::thread;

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

pub struct Blocked<Tile>(PhantomData<Tile>);

impl<
    S: Semiring,
    const SIDE: u32,
    const ROWS: usize,
    const COLS: usize,
    const DEPTH: u32,
    const UNROLL: usize,
    const REGISTERS: u32,
> Kernel for Blocked<Tile<S, SIDE, ROWS, COLS, DEPTH, UNROLL, REGISTERS>>
{
    type Params = Params;
    const THREADS: u32 = Patch::<S, SIDE, ROWS, COLS>::THREADS;
    const SHARED_BYTES: u32 = Tile::<S, SIDE, ROWS, COLS, DEPTH, UNROLL, REGISTERS>::SHARED_BYTES;
    const REGISTERS: u32 = REGISTERS;

    #[inline(always)]
    unsafe fn run(params: &Params) {
        let &Params { graphs, schedule, .. } = params;
        let round = schedule.round;
        let task = schedule.task(thread::block_idx_x());
        if schedule.first_block == 0 || task.as_ref().is_some_and(|task| task.extends) {
            launches::await_previous();
        }
        // The bulk of a second launch does not wait, or it would sit out the closing of the pivot.
        // It starts only once every block of the first has got past here, so one of them can pass
        // on to it what they waited for. The last block is the one that holds up the least.
        if schedule.first_block == 0
            && thread::block_idx_x() + 1 == thread::grid_dim_x()
            && thread::thread_idx_x() == 0
        {
            launches::fence();
        }
        launches::release_next();
        let Some(Task { row, col, rounds: missed, extends }) = task else { return };
        let advancing = !extends;
        let mut patch = Patch::<S, SIDE, ROWS, COLS>::empty(thread::thread_idx_x());

        // SAFETY: this block alone has the tile. An advance reads the panels of earlier rounds and
        // writes its own tile of this round's; an extension has read its tile when it rewrites it.
        unsafe {
            if schedule.is_triangle != 0 && extends && col != round {
                let (columns, rows) = Self::panels(params, round, col, col);
                Patch::<S, SIDE, ROWS, COLS>::mirror_panel(columns, rows, col > round);
                thread::sync_threads();
            }
            let source = Self::panels(params, missed.start, row, col);
            if !missed.is_empty() {
                Tile::<S, SIDE, ROWS, COLS, DEPTH, UNROLL, REGISTERS>::start_stage(0, source);
            }
            if advancing {
                patch.load(Self::place(&graphs, thread::block_idx_y(), row, col));
            }

            let mut stages = (missed.end - missed.start) * (SIDE / DEPTH);
            // No way leads through the padding of the last round. Large tiles have too little to gain.
            if SIDE < LARGE_SIDE {
                stages = stages.min(graphs.n.saturating_sub(missed.start * SIDE).div_ceil(DEPTH));
            }
            // The stage that is in the first slot again.
            let slots = Self::slots(params);
            let wrap = (slots.get() - missed.start % slots) * (SIDE / DEPTH);
            Tile::<S, SIDE, ROWS, COLS, DEPTH, UNROLL, REGISTERS>::relax(
                &mut patch,
                stages,
                source,
                |stage, before| {
                    if stage % (SIDE / DEPTH) == 0 {
                        let step = if stage == wrap { -i64::from(schedule.period) } else { 1 };
                        Self::later_panels(params, before, step)
                    } else {
                        Tile::<S, SIDE, ROWS, COLS, DEPTH, UNROLL, REGISTERS>::following(before)
                    }
                },
            );

            // Worked out anew, these take no registers from an inner loop that is short of them.
            let is_short = REGISTERS < 128 || size_of::<S::Word>() == 8;
            let hidden = |number| if is_short { hidden(number) } else { number };
            let (row, col) = (hidden(row), hidden(col));
            let place = Self::place(&graphs, hidden(thread::block_idx_y()), row, col);
            let words = patch.words;
            patch = Patch::empty(hidden(thread::thread_idx_x()));
            patch.words = words;
            if advancing && row == col {
                patch.zero_diagonal(row >= round);
                if row == round {
                    // Stages come in pairs, so the first buffer is no longer being read.
                    if let Some(vertex) = patch.close::<false>(0, place.rows) {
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
> Blocked<Tile<S, SIDE, ROWS, COLS, DEPTH, UNROLL, REGISTERS>>
{
    const COLUMN_BYTES: u32 = Patch::<S, SIDE, ROWS, COLS>::COLUMN_BYTES;
    const ROW_BYTES: u32 = Patch::<S, SIDE, ROWS, COLS>::ROW_BYTES;

    /// # Safety
    ///
    /// The selection has a graph at `position`.
    #[inline(always)]
    unsafe fn place(graphs: &Selection, position: u32, row: u32, col: u32) -> Place {
        // SAFETY: the caller's promise.
        let graph = graphs.start + unsafe { graphs.offset(position.into()) };
        Place {
            address: graph
                + u64::from(row * SIDE) * graphs.pitch
                + u64::from(col) * u64::from(Self::ROW_BYTES),
            pitch: graphs.pitch,
            rows: graphs.n - row * SIDE,
            cols: graphs.n - col * SIDE,
        }
    }

    /// The rounds whose panels are kept. They take the slots in turn.
    #[inline(always)]
    fn slots(params: &Params) -> NonZeroU32 {
        NonZeroU32::MIN.saturating_add(params.schedule.period)
    }

    /// From the last stage of two panels to the first of those `step` slots on. Calling
    /// [`Self::panels`] instead would keep registers that the inner loop needs.
    #[inline(always)]
    fn later_panels(params: &Params, (columns, rows): Source, step: i64) -> Source {
        let tiles = step * i64::from(2 * params.schedule.tiles);
        let jump = |line: u32| {
            tiles * i64::from(SIDE * Self::COLUMN_BYTES) - i64::from((SIDE - DEPTH) * line)
        };
        (
            columns.wrapping_add_signed(jump(Self::COLUMN_BYTES)),
            rows.wrapping_add_signed(jump(Self::ROW_BYTES)),
        )
    }

    /// The addresses of a round's column tile in tile row `row` and row tile in tile column `col`.
    #[inline(always)]
    fn panels(params: &Params, round: u32, row: u32, col: u32) -> Source {
        let (tiles, slots) = (params.schedule.tiles, Self::slots(params));
        let tile_bytes = u64::from(SIDE * Self::COLUMN_BYTES);
        let slot = thread::block_idx_y() * slots.get() + round % slots;
        let first = params.panels + u64::from(slot) * u64::from(2 * tiles) * tile_bytes;
        (first + u64::from(row) * tile_bytes, first + u64::from(tiles + col) * tile_bytes)
    }
}
