//! Chooses the tiles of a blocked solve, and the grids of the passes around it.

use super::MAX_GRID_HEIGHT;
use crate::cuda::tune;
use ferrokern_kernels::paths::PASS_THREADS;
use ferrokern_kernels::paths::blocked::{LARGE_SIDE, Phase, SMALL_SIDE, Schedule};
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
        // Large tiles are faster for each cell, if they fill the GPU and do not add much padding.
        let fills = graphs * large * large >= 3 * multiprocessors;
        let fits = (2 * large).pow(3) * 4 <= small.pow(3) * 5;
        let side =
            tune("FK_SIDE", (if fills && fits { LARGE_SIDE } else { SMALL_SIDE }).into()) as u32;
        let tiles = n.div_ceil(side.into());
        // A longer period saves traffic, but leaves fewer tiles in each launch.
        let waves = graphs * tiles * tiles / (8 * multiprocessors);
        let period = tune("FK_PERIOD", 1 << waves.min(tiles / 8).clamp(1, 4).ilog2());
        Self { side, tiles: tiles as u32, period: period as u32 }
    }

    /// The launches of a solve, in order.
    pub fn launches(self) -> impl Iterator<Item = Schedule> {
        let Self { tiles, period, .. } = self;
        let at = move |round, phase| Schedule { tiles, period, round, phase };
        (0..tiles)
            .flat_map(move |round| [at(round, Phase::Advance), at(round, Phase::Extend)])
            .chain([at(tiles, Phase::Advance)])
    }

    pub fn panel_bytes(self, word_bytes: u32) -> usize {
        let Self { side, tiles, period } = self;
        Schedule { tiles, period, round: 0, phase: Phase::Advance }.panel_bytes(side, word_bytes)
            as usize
    }
}
