//! Which nodes have a row in the stripes.

use crate::error::Result;
use crate::method::Method;
use crate::network::closure::Closure;
use crate::network::pass::Pass;
use crate::network::{collect, filled, reserve};
use ferrokern_kernels::network::NONE;

/// Nodes are known by [`Pass::index`]. Those that the table asks for come first and in its order,
/// where the method allows, so that the result can often serve as the stripe.
pub(super) struct Layout {
    /// The node of each row, and the row of each node or [`NONE`].
    pub indices: Vec<u32>,
    pub rows: Vec<u32>,
    /// The row of each vertex on the other side from the anchors.
    pub others: Vec<u32>,
}

impl Layout {
    pub fn new(pass: &Pass, others: &[u32]) -> Result<Self> {
        let nodes = pass.graph.pattern.nodes();
        let others = collect(others.iter().map(|&vertex| pass.other(vertex)))?;
        let mut layout =
            Self { indices: Vec::new(), rows: filled(nodes, NONE)?, others: Vec::new() };
        reserve(&mut layout.indices, nodes)?;
        if pass.plan.method == Method::Sweeps {
            layout.add(0..nodes as u32);
        }
        layout.add(others.iter().copied());
        if super::needs_parents(pass) {
            layout.add(0..nodes as u32);
        }
        if let Some(factor) = pass.factor.as_ref().filter(|_| layout.indices.len() < nodes) {
            let mut swept = Closure::new(&factor.analysis)?;
            let inward = factor.shortcuts.lists(pass.plan.outward.reversed());
            swept.find(&factor.analysis, inward, &others);
            layout.add(swept.all().iter().copied());
        }
        layout.others = collect(others.iter().map(|&index| layout.rows[index as usize]))?;
        Ok(layout)
    }

    fn add(&mut self, indices: impl Iterator<Item = u32>) {
        for index in indices {
            if self.rows[index as usize] == NONE {
                self.rows[index as usize] = self.indices.len() as u32;
                self.indices.push(index);
            }
        }
    }

    /// Whether the rows are just those of the table, in its order.
    pub fn is_the_table(&self) -> bool {
        self.others.iter().copied().eq(0..self.indices.len() as u32)
    }
}
