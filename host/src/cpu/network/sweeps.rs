//! Sweeps over the network's own arcs until nothing changes.

use super::rows::{Layers, UNREACHED, for_each_arc, relax};
use super::{Stripe, Wanted, Worker};
use crate::error::Result;
use crate::network::filled;
use crate::network::lists::Lists;
use crate::network::pass::Pass;
use fearless_simd::{Level, dispatch};

pub(super) struct Sweeps<'a> {
    level: Level,
    inward: (&'a Lists, Vec<f64>),
    negligible: (f64, f64),
    layers: Layers,
    /// The last sweep that must read each row: the one after that which changed it.
    fresh_until: Vec<u32>,
}

impl<'a> Sweeps<'a> {
    pub fn new(level: Level, pass: &'a Pass) -> Result<Self> {
        let nodes = pass.graph.pattern.nodes();
        Ok(Self {
            level,
            inward: pass.lists(pass.plan.outward.reversed())?,
            negligible: pass.negligible_gain(),
            layers: Layers::new(1 + usize::from(pass.carries()), nodes)?,
            fresh_until: filled(nodes, 0)?,
        })
    }

    #[inline(always)]
    fn solve_layers<const LAYERS: usize>(&mut self, anchors: &[u32]) {
        let (arcs, (relative, absolute)) =
            ((self.inward.0.view(), &*self.inward.1), self.negligible);
        let (mut labels, fresh_until) = (self.layers.labels::<LAYERS>(), &mut *self.fresh_until);
        labels.0.iter_mut().for_each(|layer| layer.fill(UNREACHED));
        labels.start(anchors);
        fresh_until.fill(0);
        anchors.iter().for_each(|&anchor| fresh_until[anchor as usize] = 1);

        // No path has as many arcs as there are nodes.
        let nodes = fresh_until.len() as u32;
        for sweep in 1..=nodes {
            let mut has_changed = false;
            for step in 0..nodes {
                // Up and down by turns, so that a chain numbered either way takes few sweeps.
                let node = if sweep % 2 == 0 { step } else { nodes - 1 - step };
                let before = labels.get(node);
                let mut best = before;
                for_each_arc(
                    arcs,
                    node,
                    #[inline(always)]
                    |end, weights| {
                        if fresh_until[end as usize] >= sweep {
                            relax(&mut best, &labels.get(end), weights);
                        }
                    },
                );
                let mut has_gained = false;
                for (before, best) in before[0].iter().zip(best[0]) {
                    has_gained |= before - best > relative * best.abs() + absolute;
                }
                if has_gained {
                    labels.set(node, best);
                    (fresh_until[node as usize], has_changed) = (sweep + 1, true);
                }
            }
            if !has_changed {
                break;
            }
        }
    }
}

impl Worker for Sweeps<'_> {
    fn solve(&mut self, anchors: &[u32], _: Wanted, deliver: &mut dyn FnMut(usize, Stripe)) {
        match self.layers.count {
            1 => dispatch!(self.level, _ => self.solve_layers::<1>(anchors)),
            _ => dispatch!(self.level, _ => self.solve_layers::<2>(anchors)),
        }
        deliver(0, self.layers.stripe());
    }
}
