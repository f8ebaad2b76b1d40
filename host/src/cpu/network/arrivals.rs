//! Sums and predecessors from a breadth-first search.
//!
//! The search notes by which arc each anchor first reaches each node. Those *arrivals* are in order
//! of level, so one pass over them fills a stripe.

use super::breadth_first::{Bits, Front, NONE};
use super::rows::{Layers, Row, UNREACHED};
use super::{Deliver, Wanted, Worker};
use crate::crew::Pause;
use crate::error::Result;
use crate::network::pass::Pass;
use crate::network::plan::LANES;
use crate::network::reserve;
use fearless_simd::{Level, dispatch};

/// The bits of each half byte, one to a mask.
static MASKS: [[u64; 4]; 16] = {
    let (mut table, mut entry) = ([[0; 4]; 16], 0);
    while entry < 16 * 4 {
        table[entry / 4][entry % 4] = (((entry / 4) >> (entry % 4)) as u64 & 1).wrapping_neg();
        entry += 1;
    }
    table
};

#[derive(Clone, Copy)]
struct Arrival {
    anchors: u64,
    node: u32,
    /// The arc's place among the inward ones.
    slot: u32,
}

pub(super) struct Arrivals<'a> {
    level: Level,
    front: Front<'a>,
    carries: bool,
    values: Vec<f64>,
    /// For each word of the search's bits.
    lists: [Vec<Arrival>; NONE.len()],
    layers: Layers,
}

impl<'a> Arrivals<'a> {
    pub fn new(level: Level, pass: &'a Pass) -> Result<Self> {
        let front = Front::new(pass)?;
        let (values, layers) = (pass.values(front.inward)?, Layers::new(1, front.inward.len())?);
        Ok(Self {
            level,
            front,
            carries: pass.carries(),
            values,
            lists: Default::default(),
            layers,
        })
    }

    #[inline(always)]
    fn search(&mut self, anchors: &[u32], pause: Pause) -> Result<()> {
        let (inward, lists) = (self.front.inward.view(), &mut self.lists);
        lists.iter_mut().for_each(Vec::clear);
        self.front.start(anchors);
        let mut note = |node: usize, fresh: Bits, reached: &[Bits]| {
            let (node, first_slot) = (node as u32, inward.slots(node as u32).start as u32);
            for (word, (list, mut left)) in lists.iter_mut().zip(fresh).enumerate() {
                // No branch for an arc that brings nobody: it cannot be predicted.
                reserve(list, 64)?;
                let (room, mut count) = (&mut list.spare_capacity_mut()[..64], 0);
                for (slot, &end) in (first_slot..).zip(inward.ends(node)) {
                    if left == 0 {
                        break;
                    }
                    let anchors = reached[end as usize][word] & left;
                    room[count].write(Arrival { anchors, node, slot });
                    (left, count) = (left ^ anchors, count + usize::from(anchors != 0));
                }
                // SAFETY: the first `count` places of the room were just written.
                unsafe { list.set_len(list.len() + count) };
            }
            Ok(())
        };
        while self.front.advance(pause, &mut note)? {}
        Ok(())
    }

    #[inline(always)]
    fn fill(&mut self, stripe: usize, anchors: &[u32]) {
        let mut labels = self.layers.labels::<1>();
        labels.0[0].fill(UNREACHED);
        if self.carries {
            labels.start(anchors);
        }
        let ([rows], ends, values) = (labels.0, &**self.front.inward.ends, &*self.values);
        let (list, shift) = (&self.lists[stripe * LANES / 64], stripe * LANES % 64);
        // As above, those that concern the stripe are picked out with no branch.
        for batch in list.chunks(256) {
            let (mut picked, mut count) = ([0_u8; 256], 0);
            for (index, arrival) in batch.iter().enumerate() {
                picked[count % 256] = index as u8;
                count += usize::from((arrival.anchors >> shift) as u16 != 0);
            }
            for &index in &picked[..count] {
                let Arrival { anchors, node, slot } = batch[usize::from(index)];
                let end = ends[slot as usize];
                let mut offer = [f64::from(end); LANES];
                if self.carries {
                    offer = rows[end as usize];
                    let value = values[slot as usize];
                    offer.iter_mut().for_each(|sum| *sum += value);
                }
                take(&mut rows[node as usize], &offer, anchors >> shift);
            }
        }
    }
}

/// Copies the lanes whose bits are set.
#[inline(always)]
fn take(row: &mut Row, offer: &Row, lanes: u64) {
    for quarter in 0..LANES / 4 {
        let masks = &MASKS[(lanes >> (4 * quarter)) as usize % 16];
        for (lane, mask) in (4 * quarter..).zip(masks) {
            row[lane] = f64::from_bits(offer[lane].to_bits() & mask | row[lane].to_bits() & !mask);
        }
    }
}

impl Worker for Arrivals<'_> {
    fn solve(&mut self, anchors: &[u32], _: Wanted, deliver: Deliver, pause: Pause) -> Result<()> {
        dispatch!(self.level, _ => self.search(anchors, pause))?;
        for (stripe, anchors) in anchors.chunks(LANES).enumerate() {
            dispatch!(self.level, _ => self.fill(stripe, anchors));
            deliver(stripe * LANES, self.layers.stripe());
        }
        Ok(())
    }
}
