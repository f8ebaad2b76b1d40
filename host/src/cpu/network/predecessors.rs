//! Turns stripes of distances on routing weights into stripes of predecessors.

use super::rows::{Layers, Row, UNREACHED};
use super::{Deliver, Wanted, Worker};
use crate::crew::Pause;
use crate::error::Result;
use crate::network::collect;
use crate::network::lists::Lists;
use crate::network::pass::Pass;
use crate::network::pattern::Way;
use crate::network::plan::LANES;
use fearless_simd::{Level, dispatch};
use std::hint::select_unpredictable;

pub(super) struct Predecessors<'a> {
    level: Level,
    distances: Box<dyn Worker + 'a>,
    entering: &'a Lists,
    /// The index of each node, and of each arc's tail.
    indices: Vec<u32>,
    tails: Vec<u32>,
    layers: Layers,
}

impl<'a> Predecessors<'a> {
    pub fn new(level: Level, pass: &'a Pass, distances: Box<dyn Worker + 'a>) -> Result<Self> {
        let entering = pass.graph.lists(Way::Entering)?;
        Ok(Self {
            level,
            distances,
            entering,
            indices: collect((0..entering.len() as u32).map(|node| pass.index(node)))?,
            tails: collect(entering.ends.iter().map(|&tail| pass.index(tail)))?,
            layers: Layers::new(1, entering.len())?,
        })
    }
}

impl Worker for Predecessors<'_> {
    fn solve(
        &mut self,
        anchors: &[u32],
        wanted: Wanted,
        deliver: Deliver,
        pause: Pause,
    ) -> Result<()> {
        let Self { level, distances, entering, indices, tails, layers } = self;
        let deliver: Deliver = &mut |first, stripe| {
            let (rows, [found]) = (stripe.cells.as_chunks().0, layers.labels::<1>().0);
            dispatch!(*level, _ => {
                for (node, &index) in (0..).zip(&*indices) {
                    let tails = &tails[entering.slots(node)];
                    found[index as usize] = tight_tails(rows, index, tails, entering.arcs(node));
                }
            });
            deliver(first, layers.stripe());
        };
        distances.solve(anchors, Wanted { nodes: indices, ..wanted }, deliver, pause)
    }
}

/// In each lane, the tail of an arc that a shortest path may end with.
#[inline(always)]
fn tight_tails(
    rows: &[Row],
    head: u32,
    tails: &[u32],
    arcs: impl Iterator<Item = (u32, f64)>,
) -> Row {
    let (to_head, mut found) = (rows[head as usize], UNREACHED);
    for (&index, (tail, weight)) in tails.iter().zip(arcs) {
        let to_tail = &rows[index as usize];
        for lane in 0..LANES {
            // Between two infinities the difference is NaN, which equals nothing.
            let is_tight = to_head[lane] - to_tail[lane] == weight;
            found[lane] = select_unpredictable(is_tight, f64::from(tail as i32), found[lane]);
        }
    }
    found
}
