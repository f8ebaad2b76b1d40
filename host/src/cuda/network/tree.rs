//! The tree of an elimination, as the climb and the sweep need it.

use super::layout::Layout;
use crate::error::Result;
use crate::network::analysis::{Analysis, Groups};
use crate::network::lists::Lists;
use crate::network::{collect, filled, reserve};
use ferrokern_kernels::network::NONE;
use ferrokern_kernels::network::climb::Step;
use ferrokern_kernels::network::sweep::Task;

#[derive(Clone, Copy, Default)]
struct Branch {
    parent: u32,
    root: u32,
    /// 0 for a root.
    level: u32,
    place: u32,
    lowest_descendant: u32,
}

pub(super) struct Tree<'a> {
    analysis: &'a Analysis,
    /// One for each removed position.
    branches: Vec<Branch>,
}

impl<'a> Tree<'a> {
    pub fn new(analysis: &'a Analysis) -> Result<Self> {
        let removed = analysis.removed;
        let mut branches = collect((0..removed as u32).map(|position| {
            let parent = analysis.parent(position as usize).unwrap_or(NONE);
            Branch { parent, lowest_descendant: position, ..Branch::default() }
        }))?;
        for position in 0..removed {
            let Branch { parent, lowest_descendant, .. } = branches[position];
            if let Some(parent) = branches.get_mut(parent as usize) {
                parent.lowest_descendant = parent.lowest_descendant.min(lowest_descendant);
            }
        }
        for position in (0..removed).rev() {
            let doors = analysis.uppers.slots(position).len() as u32;
            let parent = branches.get(branches[position].parent as usize).copied();
            let branch = &mut branches[position];
            (branch.root, branch.level, branch.place) = match parent {
                Some(parent) => (parent.root, parent.level + 1, parent.place + 1),
                None => (position as u32, 0, doors),
            };
        }
        Ok(Self { analysis, branches })
    }

    /// The labels of the longest trail. That of an anchor in the core has one: its own door.
    pub fn trail_len(&self) -> usize {
        self.branches.iter().map(|branch| branch.place as usize + 1).max().unwrap_or(1)
    }

    /// A step for each position, and the place at which each of the outward shortcuts ends.
    pub fn climbs(&self, outward: &Lists) -> Result<(Vec<Step>, Vec<u32>)> {
        let removed = self.analysis.removed;
        let mut steps = filled(outward.len(), [0, 0, NONE, 0])?;
        let mut places = filled(outward.starts[removed] as usize, 0)?;
        let mut place_of = filled(outward.len(), 0)?;
        // Each tree is finished before the next gives the doors other places.
        for (position, branch) in self.branches.iter().enumerate().rev() {
            if branch.parent == NONE {
                let doors = self.analysis.uppers.of(position).iter().zip(0..);
                doors.for_each(|(&door, place)| place_of[door as usize] = place);
            }
            place_of[position] = branch.place;
            let slots = outward.slots(position as u32);
            steps[position] = [slots.start as u32, slots.end as u32, branch.parent, branch.place];
            for (place, &upper) in places[slots].iter_mut().zip(outward.ends(position as u32)) {
                *place = place_of[upper as usize];
            }
        }
        Ok((steps, places))
    }

    /// Vertices of the core, and for each anchor the start and the number of its doors among them.
    pub fn doors(&self, anchors: &[u32]) -> Result<(Vec<u32>, Vec<[u32; 2]>)> {
        let (uppers, removed) = (&self.analysis.uppers, self.analysis.removed as u32);
        let mut doors = collect(0..self.analysis.core() as u32)?;
        let (mut starts, mut spans) = (filled(self.branches.len(), NONE)?, Vec::new());
        reserve(&mut spans, anchors.len())?;
        for &anchor in anchors {
            let Some(&Branch { root, .. }) = self.branches.get(anchor as usize) else {
                spans.push([anchor - removed, 1]);
                continue;
            };
            let own = uppers.of(root as usize);
            if starts[root as usize] == NONE {
                starts[root as usize] = doors.len() as u32;
                reserve(&mut doors, own.len())?;
                doors.extend(own.iter().map(|door| door - removed));
            }
            spans.push([starts[root as usize], own.len() as u32]);
        }
        Ok((doors, spans))
    }

    /// The removed positions that have a row, level by level, and where each level starts.
    pub fn sweeps(&self, inward: &Lists, layout: &Layout) -> Result<(Vec<Task>, Vec<u32>)> {
        let with_rows = || {
            let all = self.branches.iter().zip(0..self.branches.len() as u32);
            all.filter(|&(_, position)| layout.rows[position as usize] != NONE)
                .map(|(branch, position)| (branch.level, position))
        };
        let levels = with_rows().map(|(level, _)| level as usize + 1).max().unwrap_or(0);
        let Groups { starts, members } = Groups::sort(levels, with_rows)?;
        let tasks = collect(members.iter().map(|&position| {
            let (branch, slots) = (self.branches[position as usize], inward.slots(position));
            let row = layout.rows[position as usize];
            [
                [slots.start as u32, slots.end as u32, row, branch.place],
                [branch.lowest_descendant, position, 0, 0],
            ]
        }))?;
        Ok((tasks, starts))
    }
}
