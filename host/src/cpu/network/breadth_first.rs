//! A breadth-first search from many anchors at once, with one bit for each.
//!
//! The level at which an anchor reaches a node is kept in *planes*: plane `p` has bit `p` of it.

use super::rows::{Layers, Row};
use super::{Stripe, Wanted, Worker};
use crate::error::{Result, try_zeroed};
use crate::network::lists::Lists;
use crate::network::pass::Pass;
use crate::network::plan::{BIT_LANES, LANES};
use fearless_simd::{Level, dispatch};

/// One bit for each anchor; each element covers the lanes of one stripe.
type Bits = [u16; BIT_LANES / LANES];

const NONE: Bits = [0; _];

pub(super) struct BreadthFirst<'a> {
    level: Level,
    inward: &'a Lists,
    weight: f64,
    /// The anchors that have reached each node, by the last level and by the one at hand.
    reached: Vec<Bits>,
    next: Vec<Bits>,
    planes: Vec<Bits>,
    layers: Layers,
}

impl<'a> BreadthFirst<'a> {
    pub fn new(level: Level, pass: &'a Pass) -> Result<Self> {
        let nodes = pass.graph.pattern.nodes();
        Ok(Self {
            level,
            inward: pass.graph.lists(pass.plan.outward.reversed())?,
            weight: pass.graph.survey.lightest,
            reached: try_zeroed(nodes)?,
            next: try_zeroed(nodes)?,
            planes: try_zeroed(nodes * (nodes.ilog2() as usize + 1))?,
            layers: Layers::new(1, nodes)?,
        })
    }

    /// Returns the number of planes in use.
    #[inline(always)]
    fn search(&mut self, anchors: &[u32]) -> usize {
        let nodes = self.reached.len();
        self.reached.fill(NONE);
        for (lane, &anchor) in anchors.iter().enumerate() {
            self.reached[anchor as usize][lane / LANES] |= 1 << (lane % LANES);
        }
        let mut depth = 0_usize;
        loop {
            depth += 1;
            if depth.is_power_of_two() {
                self.planes[depth.ilog2() as usize * nodes..][..nodes].fill(NONE);
            }
            let mut has_grown = false;
            for (node, (next, before)) in self.next.iter_mut().zip(&self.reached).enumerate() {
                let mut now = *before;
                for &end in self.inward.ends(node as u32) {
                    join(&mut now, &self.reached[end as usize]);
                }
                *next = now;
                if now != *before {
                    has_grown = true;
                    now.iter_mut().zip(before).for_each(|(now, before)| *now ^= before);
                    let mut bits = depth;
                    while bits != 0 {
                        join(&mut self.planes[bits.trailing_zeros() as usize * nodes + node], &now);
                        bits &= bits - 1;
                    }
                }
            }
            std::mem::swap(&mut self.reached, &mut self.next);
            if !has_grown {
                return (usize::BITS - (depth - 1).leading_zeros()) as usize;
            }
        }
    }

    #[inline(always)]
    fn unpack(&mut self, stripe: usize, planes: usize, wanted: &[u32]) {
        let [rows] = self.layers.labels::<1>().0;
        let nodes = self.reached.len();
        for &node in wanted {
            let mut depths = [0_i32; LANES];
            for plane in 0..planes {
                let bits = u32::from(self.planes[plane * nodes + node as usize][stripe]);
                for (lane, depth) in depths.iter_mut().enumerate() {
                    *depth |= if bits & 1 << lane != 0 { 1 << plane } else { 0 };
                }
            }
            let reached = u64::from(self.reached[node as usize][stripe]);
            let mut row: Row = [0.0; _];
            for (lane, (cell, depth)) in row.iter_mut().zip(depths).enumerate() {
                let distance = f64::from(depth) * self.weight;
                *cell = if reached & 1 << lane != 0 { distance } else { f64::INFINITY };
            }
            rows[node as usize] = row;
        }
    }
}

#[inline(always)]
fn join(bits: &mut Bits, more: &Bits) {
    bits.iter_mut().zip(more).for_each(|(bits, more)| *bits |= more);
}

impl Worker for BreadthFirst<'_> {
    fn solve(&mut self, anchors: &[u32], wanted: Wanted, deliver: &mut dyn FnMut(usize, Stripe)) {
        let planes = dispatch!(self.level, _ => self.search(anchors));
        for stripe in 0..anchors.len().div_ceil(LANES) {
            dispatch!(self.level, _ => self.unpack(stripe, planes, wanted.nodes));
            deliver(stripe * LANES, self.layers.stripe());
        }
    }
}
