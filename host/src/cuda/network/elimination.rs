//! The dense solve of the core, and then the climb, the product and the sweep of each stripe.

use super::Engine;
use super::layout::Layout;
use super::site::{Site, Uploaded, arcs, bytes};
use super::tree::Tree;
use crate::cuda::paths::Solver;
use crate::cuda::scratch::Lease;
use crate::element::Scalar;
use crate::error::Result;
use crate::network::factor::Factor;
use crate::network::lists::pick;
use crate::network::pass::Pass;
use crate::network::pattern::Way;
use crate::network::{collect, reserve};
use crate::paths::{Graphs, Progress};
use crate::raw::RawMatrix;
use ferrokern_kernels::entries::*;
use ferrokern_kernels::network::cells::ScatterParams;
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
    distances: Lease<'a>,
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
                distances: solve_core(site, pass, factor, progress)?,
                side: factor.analysis.core() as u32,
                row_count: rows.len() as u32,
            })
        });
        let carries = pass.carries();
        let trail_bytes = tree.trail_len() * size_of::<f64>() * (1 + usize::from(carries));
        Ok(Self { site, carries, trail_bytes, climb, sweep, levels, core: core.transpose()? })
    }
}

/// The distances within the core, with one row for each vertex as a door.
fn solve_core<'a>(
    site: Site<'a>,
    pass: &Pass,
    factor: &Factor,
    progress: &mut Progress,
) -> Result<Lease<'a>> {
    let (side, is_reversed) = (factor.analysis.core(), pass.plan.outward == Way::Entering);
    let size = (side * side).saturating_mul(size_of::<f64>());
    let distances = site.lease(size.saturating_add(16))?;
    let mut entries = Vec::new();
    reserve(&mut entries, factor.analysis.tally.core_links)?;
    factor.core_arcs().for_each(|(tail, head, weight)| {
        let (row, col) = if is_reversed { (head, tail) } else { (tail, head) };
        entries.push([u64::from(row) * side as u64 + u64::from(col), weight.to_bits()]);
    });
    let (start, count) = (distances.address, entries.len() as u64);
    let entries = site.upload([bytes(&entries)])?;
    let like = RawMatrix {
        rows: side,
        cols: side,
        scalar: Scalar::F64,
        ..RawMatrix::of_slice::<f64>(&[])
    };
    // SAFETY: the lease has the matrix, and each entry is a different cell of it.
    let failures = unsafe {
        site.clear(start, size)?;
        if count > 0 {
            let params = ScatterParams { start, entries: entries.addresses[0], count };
            site.for_threads(NETWORK_SCATTER, count, params)?;
        }
        Solver::new(site.gpu, site.queue, Graphs::single(distances.matrix(like))?, None)?
            .solve(progress)?
    };
    match failures.first().map(|failure| failure.fault) {
        Some(fault) if is_reversed => Err(pass.core_error(factor, fault.transposed())),
        Some(fault) => Err(pass.core_error(factor, fault)),
        None => Ok(distances),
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
        let (climber, sweeper) = match self.carries {
            false => (NETWORK_CLIMB, NETWORK_SWEEP),
            true => (NETWORK_CLIMB_WITH_SUM, NETWORK_SWEEP_WITH_SUM),
        };
        let [anchors, steps, outward @ ..] = self.climb.addresses;
        let [tasks, inward @ ..] = self.sweep.addresses;
        let trails =
            Trails { start: memory, pitch: self.trail_bytes as u64, anchors: anchors + 4 * first };
        // SAFETY: the caller's promise, and the lists were made for the layout and these anchors.
        unsafe {
            let params = climb::Params { trails, steps, arcs: arcs(&outward), lanes };
            site.for_warps(climber, (lanes, 1), params)?;
            if let Some(Core { distances, side, lists, row_count }) = &self.core {
                let ([doors, spans, rows], core) = (lists.addresses, distances.address);
                let (spans, count, side) = (spans + 8 * first, *row_count, *side);
                let params =
                    cross::Params { stripe, trails, core, doors, spans, rows, count, side };
                site.for_warps(NETWORK_CROSS, (lanes, count), params)?;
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
