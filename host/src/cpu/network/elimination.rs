//! The climb, the product with the core, and the sweep, for one stripe.

use super::rows::{Label, Labels, Layers, Row, UNREACHED, for_each_arc, relax};
use super::{Stripe, Wanted, Worker};
use crate::error::Result;
use crate::network::closure::Closure;
use crate::network::factor::{Factor, Shortcuts};
use crate::network::lists::ListsView;
use crate::network::pass::Pass;
use crate::network::pattern::Way;
use crate::network::reserve;
use fearless_simd::{Level, dispatch};

/// Rows of the core that share each load of a door's row.
const CORE_ROWS: usize = 4;

pub(super) struct Elimination<'a> {
    level: Level,
    factor: &'a Factor,
    shortcuts: &'a Shortcuts,
    outward: Way,
    layers: Layers,
    /// What the anchors climb to, and what the sweep must pass on its way down.
    climbed: Closure,
    swept: Closure,
    /// Where the climb enters the core: an offset in its matrix, and the distances so far.
    doors: Vec<(usize, Row)>,
}

impl<'a> Elimination<'a> {
    pub fn new(level: Level, pass: &Pass, factor: &'a Factor) -> Result<Self> {
        let analysis = &factor.analysis;
        let mut doors = Vec::new();
        reserve(&mut doors, analysis.core())?;
        Ok(Self {
            level,
            factor,
            shortcuts: factor.pruned.get().unwrap_or(&factor.shortcuts),
            outward: pass.plan.outward,
            layers: Layers::new(1 + usize::from(pass.carries()), analysis.nodes.len())?,
            climbed: Closure::new(analysis)?,
            swept: Closure::new(analysis)?,
            doors,
        })
    }

    #[inline(always)]
    fn solve_layers<const LAYERS: usize>(&mut self, anchors: &[u32]) {
        let Self { factor, shortcuts, outward, climbed, swept, .. } = self;
        let arcs = |way| (shortcuts.lists(way).view(), shortcuts.sums(way));
        let mut labels = self.layers.labels::<LAYERS>();

        climbed.all().iter().for_each(|&position| labels.set(position, [UNREACHED; LAYERS]));
        labels.start(anchors);
        for &position in climbed.removed() {
            let from = labels.get(position);
            for_each_arc(
                arcs(*outward),
                position,
                #[inline(always)]
                |upper, weights| {
                    let mut best = labels.get(upper);
                    relax(&mut best, &from, weights);
                    labels.set(upper, best);
                },
            );
        }

        if LAYERS == 1 {
            let core = Core::new(factor, *outward);
            let door = |&position: &u32| (core.door(position), labels.0[0][position as usize]);
            self.doors.clear();
            self.doors.extend(climbed.core().iter().map(door));
            let (blocks, rest) = swept.core().as_chunks::<CORE_ROWS>();
            for block in blocks {
                core.cross(&self.doors, block, labels.0[0]);
            }
            for position in rest {
                core.cross(&self.doors, &[*position], labels.0[0]);
            }
        }

        sweep(&mut labels, arcs(outward.reversed()), climbed, swept);
    }
}

#[inline(always)]
fn sweep<const LAYERS: usize>(
    labels: &mut Labels<LAYERS>,
    arcs: (ListsView, &[f64]),
    climbed: &Closure,
    swept: &Closure,
) {
    for &position in swept.removed().iter().rev() {
        let mut best: Label<LAYERS> = [UNREACHED; LAYERS];
        if climbed.contains(position) {
            best = labels.get(position);
        }
        for_each_arc(
            arcs,
            position,
            #[inline(always)]
            |upper, weights| relax(&mut best, &labels.get(upper), weights),
        );
        labels.set(position, best);
    }
}

/// The solved core, seen from the anchors.
struct Core<'a> {
    distances: &'a [f64],
    first: usize,
    door_stride: usize,
    other_stride: usize,
}

impl<'a> Core<'a> {
    fn new(factor: &'a Factor, outward: Way) -> Self {
        let side = factor.analysis.core();
        let (door_stride, other_stride) =
            if outward == Way::Leaving { (side, 1) } else { (1, side) };
        let distances = factor.solved_core.get().map(Vec::as_slice).unwrap_or_default();
        Self { distances, first: factor.analysis.removed, door_stride, other_stride }
    }

    fn door(&self, position: u32) -> usize {
        (position as usize - self.first) * self.door_stride
    }

    /// Gives each of these positions its distances through the best door.
    #[inline(always)]
    fn cross<const ROWS: usize>(
        &self,
        doors: &[(usize, Row)],
        positions: &[u32; ROWS],
        rows: &mut [Row],
    ) {
        let (mut best, mut offsets) = ([[UNREACHED]; ROWS], [0; ROWS]);
        for (offset, &position) in offsets.iter_mut().zip(positions) {
            *offset = (position as usize - self.first) * self.other_stride;
        }
        for (door, from) in doors {
            for (best, offset) in best.iter_mut().zip(offsets) {
                relax(best, &[*from], [self.distances[door + offset]]);
            }
        }
        for ([best], &position) in best.into_iter().zip(positions) {
            rows[position as usize] = best;
        }
    }
}

impl Worker for Elimination<'_> {
    fn solve(&mut self, anchors: &[u32], wanted: Wanted, deliver: &mut dyn FnMut(usize, Stripe)) {
        let (analysis, lists) = (&self.factor.analysis, |way| self.shortcuts.lists(way));
        if wanted.are_new {
            self.swept.find(analysis, lists(self.outward.reversed()), wanted.nodes);
        }
        self.climbed.find(analysis, lists(self.outward), anchors);
        match self.layers.count {
            1 => dispatch!(self.level, _ => self.solve_layers::<1>(anchors)),
            _ => dispatch!(self.level, _ => self.solve_layers::<2>(anchors)),
        }
        deliver(0, self.layers.stripe());
    }
}
