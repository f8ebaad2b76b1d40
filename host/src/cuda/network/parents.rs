//! Finds predecessors or sums from a stripe of distances on routing weights.

use super::layout::Layout;
use super::site::{Site, Uploaded, arcs, bytes};
use crate::error::Result;
use crate::network::analysis::Groups;
use crate::network::collect;
use crate::network::factor::CoreArc;
use crate::network::lists::pick;
use crate::network::pass::Pass;
use ferrokern_kernels::entries::{NETWORK_FOLLOW, NETWORK_LINKS, NETWORK_PARENTS};
use ferrokern_kernels::network::{Stripe, follow, parents};

/// The room that [`Parents::sum_up`] needs for each cell.
pub(super) const LINK_BYTES: usize = 16;

pub(super) struct Parents<'a> {
    site: Site<'a>,
    /// The row of each node, and the starts of the lists and their arcs.
    lists: Uploaded<'a, 5>,
    nodes: u32,
}

impl<'a> Parents<'a> {
    /// The layout has a row for every node.
    pub fn new(site: Site<'a>, pass: &Pass, layout: &Layout) -> Result<Self> {
        let inward = pass.graph.lists(pass.plan.outward.reversed())?;
        let nodes = inward.len() as u32;
        let rows = collect((0..nodes).map(|node| layout.rows[pass.index(node) as usize]))?;
        let ends = pick(&rows, &inward.ends)?;
        let values = match pass.carries() {
            true => pass.values(inward)?,
            false => collect(inward.ends.iter().map(|&tail| f64::from(tail)))?,
        };
        let [rows, starts, ends] = [&*rows, &inward.starts, &ends].map(bytes);
        let lists = site.upload([rows, starts, ends, bytes(&inward.weights), bytes(&values)])?;
        Ok(Self { site, lists, nodes })
    }

    /// For the solved core as a stripe, in which each row's paths start with one of its own arcs.
    pub fn of_core(site: Site<'a>, side: usize, arcs: &[CoreArc]) -> Result<Self> {
        let Groups { starts, members } =
            Groups::sort(side, || arcs.iter().map(|arc| arc.tail).zip(0..))?;
        let sorted = || members.iter().map(|&index| &arcs[index as usize]);
        let (rows, ends) = (collect(0..side as u32)?, collect(sorted().map(|arc| arc.head))?);
        let weights = collect(sorted().map(|arc| arc.weight))?;
        let values = collect(sorted().map(|arc| arc.sum))?;
        let [rows, starts, ends] = [&*rows, &starts, &ends].map(bytes);
        let lists = site.upload([rows, starts, ends, bytes(&weights), bytes(&values)])?;
        Ok(Self { site, lists, nodes: side as u32 })
    }

    fn params(&self, distances: Stripe, found: Stripe) -> parents::Params {
        let ([rows, starts, inward @ ..], nodes) = (self.lists.addresses, self.nodes);
        parents::Params { distances, found, starts, arcs: arcs(&inward), rows, nodes }
    }

    /// # Safety
    ///
    /// Both stripes have a row for each node, and the same lanes.
    pub unsafe fn find(&self, distances: Stripe, predecessors: Stripe) -> Result<()> {
        let params = self.params(distances, predecessors);
        // SAFETY: the caller's promise.
        unsafe { self.site.for_warps(NETWORK_PARENTS, (self.nodes, distances.lanes), params) }
    }

    /// `sums` may be `distances`.
    ///
    /// # Safety
    ///
    /// As for [`Self::find`], and `memory` has [`LINK_BYTES`] for each cell, in whole warps.
    pub unsafe fn sum_up(&self, distances: Stripe, sums: Stripe, memory: u64) -> Result<()> {
        let (rows, lanes) = (self.nodes, distances.lanes);
        let pitch =
            u64::from(lanes.next_multiple_of(super::LEAST_LANES as u32)) * LINK_BYTES as u64;
        let links = Stripe { start: memory, pitch, lanes };
        let params = follow::Params { links, sums, rows };
        // SAFETY: the caller's promise. Routing weights are positive, so every path ends.
        unsafe {
            self.site.for_warps(NETWORK_LINKS, (rows, lanes), self.params(distances, links))?;
            self.site.queue.launch(NETWORK_FOLLOW, (params.blocks(), 1), params)
        }
    }
}
