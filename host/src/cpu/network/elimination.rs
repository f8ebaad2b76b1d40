//! The climb, the product with the core, and the sweep, for one stripe.

use super::course::{Course, Step};
use super::rows::{Label, Labels, Layers, Row, UNREACHED, for_each_arc, relax};
use super::{Deliver, Wanted, Worker};
use crate::crew::Pause;
use crate::error::Result;
use crate::network::closure::Closure;
use crate::network::factor::{Factor, Shortcuts};
use crate::network::pass::Pass;
use crate::network::pattern::Way;
use crate::network::reserve;
use fearless_simd::{Level, dispatch};

pub(super) struct Elimination<'a> {
    level: Level,
    factor: &'a Factor,
    shortcuts: &'a Shortcuts,
    outward: Way,
    layers: Layers,
    /// What the anchors climb to.
    climbed: Closure,
    course: Course,
    /// Where the climb enters the core: an offset in its matrix, and the label so far.
    doors: Vec<usize>,
    door_labels: Vec<Row>,
}

impl<'a> Elimination<'a> {
    pub fn new(level: Level, pass: &Pass, factor: &'a Factor) -> Result<Self> {
        let analysis = &factor.analysis;
        let (layers, mut doors, mut door_labels) =
            (1 + usize::from(pass.carries()), vec![], vec![]);
        reserve(&mut doors, analysis.core())?;
        reserve(&mut door_labels, layers * analysis.core())?;
        let course = Course::new(analysis)?;
        Ok(Self {
            level,
            factor,
            shortcuts: factor.pruned.get().unwrap_or(&factor.shortcuts),
            outward: pass.plan.outward,
            layers: Layers::new(layers, analysis.nodes.len() + course.spare_rows())?,
            climbed: Closure::new(analysis)?,
            course,
            doors,
            door_labels,
        })
    }

    /// `CORE_ROWS` rows of the core share each load of a door's label.
    #[inline(always)]
    fn solve_layers<const LAYERS: usize, const CORE_ROWS: usize>(&mut self, anchors: &[u32]) {
        let Self { factor, shortcuts, outward, climbed, course, .. } = self;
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

        let core = Core::new(factor, *outward);
        self.doors.clear();
        self.door_labels.clear();
        for &position in climbed.core() {
            self.doors.push(core.door(position));
            self.door_labels.extend(labels.get(position));
        }
        let doors = (&*self.doors, self.door_labels.as_chunks().0);
        let (blocks, rest) = course.swept.core().as_chunks::<CORE_ROWS>();
        for block in blocks {
            core.cross(doors, block, &mut labels);
        }
        for position in rest {
            core.cross(doors, &[*position], &mut labels);
        }

        sweep(&mut labels, climbed, course);
    }
}

#[inline(always)]
fn sweep<const LAYERS: usize>(labels: &mut Labels<LAYERS>, climbed: &Closure, course: &Course) {
    let mut all = course.uppers.iter().zip(course.weights.as_chunks::<LAYERS>().0);
    for &Step { position, row, arcs } in &course.steps {
        let mut best: Label<LAYERS> = [UNREACHED; LAYERS];
        if climbed.contains(position) {
            best = labels.get(position);
        }
        for (&upper, &weights) in all.by_ref().take(arcs as usize) {
            relax(&mut best, &labels.get(upper), weights);
        }
        labels.set(row, best);
    }
}

/// The solved core, seen from the anchors.
struct Core<'a> {
    /// A matrix for each layer.
    cells: &'a [f64],
    layer_stride: usize,
    first: usize,
    door_stride: usize,
    other_stride: usize,
}

impl<'a> Core<'a> {
    fn new(factor: &'a Factor, outward: Way) -> Self {
        let side = factor.analysis.core();
        let (door_stride, other_stride) =
            if outward == Way::Leaving { (side, 1) } else { (1, side) };
        let cells = factor.solved_core.get().map(Vec::as_slice).unwrap_or_default();
        Self {
            cells,
            layer_stride: side * side,
            first: factor.analysis.removed,
            door_stride,
            other_stride,
        }
    }

    fn door(&self, position: u32) -> usize {
        (position as usize - self.first) * self.door_stride
    }

    /// Gives each of these positions its label through the best door.
    #[inline(always)]
    fn cross<const LAYERS: usize, const ROWS: usize>(
        &self,
        (doors, so_far): (&[usize], &[Label<LAYERS>]),
        positions: &[u32; ROWS],
        labels: &mut Labels<LAYERS>,
    ) {
        let (mut best, mut offsets) = ([[UNREACHED; LAYERS]; ROWS], [0; ROWS]);
        for (offset, &position) in offsets.iter_mut().zip(positions) {
            *offset = (position as usize - self.first) * self.other_stride;
        }
        for (door, from) in doors.iter().zip(so_far) {
            for (best, offset) in best.iter_mut().zip(offsets) {
                let mut onward = [0.0; LAYERS];
                for (layer, onward) in onward.iter_mut().enumerate() {
                    *onward = self.cells[layer * self.layer_stride + door + offset];
                }
                relax(best, from, onward);
            }
        }
        for (best, &position) in best.into_iter().zip(positions) {
            labels.set(position, best);
        }
    }
}

impl Worker for Elimination<'_> {
    fn solve(&mut self, anchors: &[u32], wanted: Wanted, deliver: Deliver, _: Pause) -> Result<()> {
        let (analysis, lists) = (&self.factor.analysis, |way| self.shortcuts.lists(way));
        if wanted.are_new {
            self.course.lay(analysis, self.shortcuts, self.outward.reversed(), wanted.nodes)?;
        }
        self.climbed.find(analysis, lists(self.outward), anchors);
        match self.layers.count {
            1 => dispatch!(self.level, _ => self.solve_layers::<1, 4>(anchors)),
            _ => dispatch!(self.level, _ => self.solve_layers::<2, 1>(anchors)),
        }
        deliver(0, self.layers.stripe());
        Ok(())
    }
}
