//! The climb, the product with the core, and the sweep, for each stripe.

use super::Engine;
use super::layout::Layout;
use super::site::{Site, Uploaded, arcs, bytes};
use super::tree::Tree;
use crate::cuda::scratch::Lease;
use crate::error::Result;
use crate::network::collect;
use crate::network::factor::Factor;
use crate::network::lists::pick;
use crate::network::pass::Pass;
use crate::paths::Progress;
use ferrokern_kernels::entries::*;
use ferrokern_kernels::network::climb::{self, Trails};
use ferrokern_kernels::network::{NONE, Stripe, cross, sweep};

pub(super) struct Elimination<'a> {
    site: Site<'a>,
    carries: bool,
    trail_bytes: usize,
    /// The anchors, the steps and the outward shortcuts.
    climb: Uploaded<'a, 5>,
    /// The tasks and the inward shortcuts, and where each level starts among the tasks.
    sweep: Uploaded<'a, 4>,
    levels: Vec<u32>,
    core: Option<Core<'a>>,
}

struct Core<'a> {
    matrices: Lease<'a>,
    side: u32,
    /// The doors, each anchor's span of them, and the `row_count` vertices that have a row.
    lists: Uploaded<'a, 3>,
    row_count: u32,
}

impl<'a> Elimination<'a> {
    pub fn new(
        site: Site<'a>,
        pass: &Pass,
        factor: &Factor,
        layout: &Layout,
        anchors: &[u32],
        progress: &mut Progress,
    ) -> Result<Self> {
        let (tree, removed) = (Tree::new(&factor.analysis)?, factor.analysis.removed);
        let (outward, inward) = (pass.plan.outward, pass.plan.outward.reversed());
        let weights = |way, len: usize| {
            let sums = factor.shortcuts.sums(way);
            [&factor.shortcuts.lists(way).weights[..len], &sums[..len.min(sums.len())]].map(bytes)
        };
        let (steps, places) = tree.climbs(factor.shortcuts.lists(outward))?;
        let [up, up_sums] = weights(outward, places.len());
        let climb = site.upload([bytes(anchors), bytes(&steps), bytes(&places), up, up_sums])?;

        let lists = factor.shortcuts.lists(inward);
        let (tasks, levels) = tree.sweeps(lists, layout)?;
        let ends = pick(&layout.rows, &lists.ends[..lists.starts[removed] as usize])?;
        let [down, down_sums] = weights(inward, ends.len());
        let sweep = site.upload([bytes(&tasks), bytes(&ends), down, down_sums])?;

        let mut rows = collect(
            layout.rows[removed..].iter().enumerate().map(|(vertex, &row)| [vertex as u32, row]),
        )?;
        rows.retain(|&[_, row]| row != NONE);
        let core = (!rows.is_empty()).then(|| {
            let (doors, spans) = tree.doors(anchors)?;
            Result::Ok(Core {
                lists: site.upload([bytes(&doors), bytes(&spans), bytes(&rows)])?,
                matrices: super::core::solve(site, pass, factor, progress)?,
                side: factor.analysis.core() as u32,
                row_count: rows.len() as u32,
            })
        });
        let carries = pass.carries();
        let trail_bytes = tree.trail_len() * size_of::<f64>() * (1 + usize::from(carries));
        Ok(Self { site, carries, trail_bytes, climb, sweep, levels, core: core.transpose()? })
    }
}

impl Engine for Elimination<'_> {
    fn best_lanes(&self) -> usize {
        usize::MAX
    }

    fn bytes(&self, lanes: usize) -> usize {
        lanes * self.trail_bytes
    }

    unsafe fn solve(
        &mut self,
        stripe: Stripe,
        first: usize,
        memory: u64,
        _: &mut Progress,
    ) -> Result<()> {
        let (site, lanes, first) = (self.site, stripe.lanes, first as u64);
        let (climber, crosser, sweeper) = match self.carries {
            false => (NETWORK_CLIMB, NETWORK_CROSS, NETWORK_SWEEP),
            true => (NETWORK_CLIMB_WITH_SUM, NETWORK_CROSS_WITH_SUM, NETWORK_SWEEP_WITH_SUM),
        };
        let [anchors, steps, outward @ ..] = self.climb.addresses;
        let [tasks, inward @ ..] = self.sweep.addresses;
        let trails =
            Trails { start: memory, pitch: self.trail_bytes as u64, anchors: anchors + 4 * first };
        // SAFETY: the caller's promise, and the lists were made for the layout and these anchors.
        unsafe {
            let params = climb::Params { trails, steps, arcs: arcs(&outward), lanes };
            site.for_warps(climber, (lanes, 1), params)?;
            if let Some(Core { matrices, side, lists, row_count }) = &self.core {
                let ([doors, spans, rows], core) = (lists.addresses, matrices.address);
                let (spans, count, side) = (spans + 8 * first, *row_count, *side);
                let params =
                    cross::Params { stripe, trails, core, doors, spans, rows, count, side };
                site.for_warps(crosser, (lanes, count), params)?;
            }
            for level in self.levels.windows(2).filter(|level| level[0] < level[1]) {
                let tasks = tasks + u64::from(level[0]) * size_of::<sweep::Task>() as u64;
                let count = level[1] - level[0];
                let params = sweep::Params { stripe, trails, arcs: arcs(&inward), tasks, count };
                site.for_warps(sweeper, (count, lanes), params)?;
            }
        }
        Ok(())
    }
}
