//! The rows and the shortcuts of a sweep, in the order in which it takes them.
//!
//! A row that is not wanted is read only by its descendants, which follow it directly. So all such
//! rows of one level of the tree share a spare one, and the sweep stays in the cache.

use crate::error::{Result, reserve};
use crate::network::analysis::Analysis;
use crate::network::closure::Closure;
use crate::network::factor::Shortcuts;
use crate::network::filled;
use crate::network::pattern::Way;

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub position: u32,
    pub row: u32,
    pub arcs: u32,
}

pub(super) struct Course {
    /// What the sweep must pass on its way down.
    pub swept: Closure,
    pub steps: Vec<Step>,
    /// For the arcs of one step after another: the row to read, and a weight for each layer.
    pub uppers: Vec<u32>,
    pub weights: Vec<f64>,
    /// The level of each removed position, and its row in this course.
    levels: Vec<u32>,
    rows: Vec<u32>,
}

impl Course {
    pub fn new(analysis: &Analysis) -> Result<Self> {
        let mut levels = filled(analysis.removed, 0)?;
        for position in (0..analysis.removed).rev() {
            levels[position] =
                analysis.parent(position).map_or(0, |parent| levels[parent as usize] + 1);
        }
        let (swept, rows) = (Closure::new(analysis)?, filled(analysis.removed, 0)?);
        Ok(Self { swept, steps: Vec::new(), uppers: Vec::new(), weights: Vec::new(), levels, rows })
    }

    /// They follow those of the positions.
    pub fn spare_rows(&self) -> usize {
        self.levels.iter().max().map_or(0, |&level| level as usize + 1)
    }

    pub fn lay(
        &mut self,
        analysis: &Analysis,
        shortcuts: &Shortcuts,
        inward: Way,
        wanted: &[u32],
    ) -> Result<()> {
        let Self { swept, steps, uppers, weights, levels, rows } = self;
        let (lists, sums) = (shortcuts.lists(inward), shortcuts.sums(inward));
        swept.find(analysis, lists, wanted);
        let (first_spare, mut arcs) = (analysis.nodes.len() as u32, 0);
        for &position in swept.removed() {
            rows[position as usize] = first_spare + levels[position as usize];
            arcs += lists.slots(position).len();
        }
        for &position in wanted.iter().filter(|&&position| (position as usize) < analysis.removed) {
            rows[position as usize] = position;
        }
        let row = |position: u32| rows.get(position as usize).copied().unwrap_or(position);

        steps.clear();
        uppers.clear();
        weights.clear();
        reserve(steps, swept.removed().len())?;
        reserve(uppers, arcs)?;
        reserve(weights, if sums.is_empty() { arcs } else { 2 * arcs })?;
        for &position in swept.removed().iter().rev() {
            let slots = lists.slots(position);
            steps.push(Step { position, row: row(position), arcs: slots.len() as u32 });
            uppers.extend(lists.ends(position).iter().map(|&upper| row(upper)));
            match sums.is_empty() {
                true => weights.extend(&lists.weights[slots]),
                false => weights.extend(slots.flat_map(|slot| [lists.weights[slot], sums[slot]])),
            }
        }
        Ok(())
    }
}
