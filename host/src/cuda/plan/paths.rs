//! Chooses the tiles of a blocked solve, and the grids of the passes around it.

use super::MAX_GRID_HEIGHT;
use crate::cuda::tune;
use ferrokern_kernels::paths::PASS_THREADS;
use ferrokern_kernels::paths::blocked::{LARGE_SIDE, SMALL_SIDE};
use ferrokern_kernels::paths::schedule::Schedule;
use ferrokern_kernels::warp::LANES;

pub const WARPS_PER_BLOCK: u32 = PASS_THREADS / LANES;

/// The working memory of the graphs of a batch that are solved together.
const GROUP_BYTES: usize = 256 << 20;

/// How many graphs to solve together. Each may need an `f64` copy, and its panels.
pub fn graphs_at_once(n: usize) -> usize {
    let side = n.next_multiple_of(LARGE_SIDE as usize);
    (GROUP_BYTES / (side * side * size_of::<f64>())).clamp(1, MAX_GRID_HEIGHT as usize)
}

/// The blocks of a pass whose warps share `rows` rows: as many as the GPU holds at once, at most.
pub fn pass_blocks(rows: usize, multiprocessors: u32) -> u32 {
    rows.div_ceil(WARPS_PER_BLOCK as usize)
        .min(multiprocessors as usize * tune("FK_PASS", 4) as usize) as u32
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    pub side: u32,
    tiles: u32,
    period: u32,
}

impl Tiling {
    pub fn new(n: usize, graphs: usize, multiprocessors: u32) -> Self {
        let (n, graphs, multiprocessors) = (n as u64, graphs as u64, u64::from(multiprocessors));
        let [small, large] = [SMALL_SIDE, LARGE_SIDE].map(|side| n.div_ceil(side.into()));
        // Large tiles are a tenth faster for each cell, but their pivots take far longer to close.
        let fills = large >= 4 && graphs * large * large >= 12 * multiprocessors;
        let fits = (2 * large).pow(3) * 10 <= small.pow(3) * 11;
        let side =
            tune("FK_SIDE", (if fills && fits { LARGE_SIDE } else { SMALL_SIDE }).into()) as u32;
        let tiles = n.div_ceil(side.into());
        // A longer period saves traffic, but leaves fewer tiles in each launch.
        let waves = graphs * tiles * tiles / (7 * multiprocessors);
        let period = tune("FK_PERIOD", 1 << waves.min(tiles / 2).clamp(1, 4).ilog2());
        Self { side, tiles: tiles as u32, period: period as u32 }
    }

    /// The launches of a solve with their blocks. Where launches overlap, the bulk goes with the
    /// extensions, so that the GPU drains once a round and not twice.
    pub fn launches(self, overlapping: bool) -> impl Iterator<Item = (Schedule, u32)> {
        let Self { tiles, period, .. } = self;
        let launches = (0..=tiles).flat_map(move |round| {
            let first = Schedule { tiles, period, round, first_block: 0 };
            let [cross, bulk, all] = first.ends();
            let cut =
                if overlapping && round < tiles && tune("FK_CUT", 1) == 1 { cross } else { bulk };
            [(first, cut), (Schedule { first_block: cut, ..first }, all - cut)]
        });
        launches.filter(|&(_, blocks)| blocks > 0)
    }

    pub fn panel_bytes(self, word_bytes: u32) -> usize {
        let Self { side, tiles, period } = self;
        Schedule { tiles, period, round: 0, first_block: 0 }.panel_bytes(side, word_bytes) as usize
    }
}
