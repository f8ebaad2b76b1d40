//! Finds predecessors from a stripe of distances on routing weights.

use super::layout::Layout;
use super::site::{Site, Uploaded, arcs, bytes};
use crate::error::Result;
use crate::network::collect;
use crate::network::lists::pick;
use crate::network::pass::Pass;
use crate::network::pattern::Way;
use ferrokern_kernels::entries::NETWORK_PARENTS;
use ferrokern_kernels::network::{Stripe, parents};

pub(super) struct Parents<'a> {
    site: Site<'a>,
    /// The row of each node, and the starts of the lists and their arcs.
    lists: Uploaded<'a, 5>,
    nodes: u32,
}

impl<'a> Parents<'a> {
    /// The layout has a row for every node.
    pub fn new(site: Site<'a>, pass: &Pass, layout: &Layout) -> Result<Self> {
        let entering = pass.graph.lists(Way::Entering)?;
        let nodes = entering.len() as u32;
        let rows = collect((0..nodes).map(|node| layout.rows[pass.index(node) as usize]))?;
        let tail_rows = pick(&rows, &entering.ends)?;
        let tails = collect(entering.ends.iter().map(|&tail| f64::from(tail)))?;
        let [rows, starts, tail_rows] = [&*rows, &entering.starts, &tail_rows].map(bytes);
        let lists =
            site.upload([rows, starts, tail_rows, bytes(&entering.weights), bytes(&tails)])?;
        Ok(Self { site, lists, nodes })
    }

    /// # Safety
    ///
    /// Both stripes have the layout's rows, and the same lanes.
    pub unsafe fn find(&self, distances: Stripe, parents: Stripe) -> Result<()> {
        let ([rows, starts, entering @ ..], nodes) = (self.lists.addresses, self.nodes);
        let params =
            parents::Params { distances, parents, starts, arcs: arcs(&entering), rows, nodes };
        // SAFETY: the caller's promise.
        unsafe { self.site.for_warps(NETWORK_PARENTS, (nodes, distances.lanes), params) }
    }
}
