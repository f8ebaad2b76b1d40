//! The order of an elimination and the shortcuts that it makes. It depends on no weight.
//!
//! Nodes get *positions*: first the removed ones, then the core. The *uppers* of a position are its
//! neighbours at higher ones, and the lowest of them is its *parent*, unless that is in the core.
//! All its other uppers are uppers of its parent too. The removed positions are in postorder: the
//! descendants of each lie just below it.

use super::elimination::{Elimination, Tally};
use super::memory::{collect, filled, sizes_to_starts};
use super::pattern::Pattern;
use crate::error::{Result, try_zeroed};
use crate::paths::Progress;
use std::ops::Range;

/// When an elimination stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Depth {
    /// Once the nodes that are left number less than this many times their least degree. Beyond
    /// that, the dense solve takes a node faster than the elimination does.
    Ratio(usize),
    /// Once each has this many neighbours.
    Cap(usize),
}

impl Depth {
    pub const ALL_CORE: Self = Self::Cap(0);
    pub const NO_CORE: Self = Self::Cap(usize::MAX);

    /// Nodes with fewer neighbours than this are removed from a core of this size.
    pub fn cap(self, core: usize) -> usize {
        /// Removing a node of such a degree beats even the fixed cost of a dense pivot.
        const ALWAYS: usize = 8;
        match self {
            Self::Ratio(ratio) => (core / ratio).max(ALWAYS),
            Self::Cap(cap) => cap,
        }
    }
}

/// Numbers, in one list for each position.
pub(crate) struct Groups {
    pub starts: Vec<u32>,
    pub members: Vec<u32>,
}

impl Groups {
    /// Each group's members come in the order of `pairs`, which gives a group and a member.
    pub fn sort<Pairs: Iterator<Item = (u32, u32)>>(
        groups: usize,
        pairs: impl Fn() -> Pairs,
    ) -> Result<Self> {
        let mut starts = filled(groups + 2, 0)?;
        pairs().for_each(|(group, _)| starts[group as usize + 1] += 1);
        sizes_to_starts(&mut starts);
        let mut members = try_zeroed(starts[groups + 1] as usize)?;
        pairs().for_each(|(group, member)| {
            let next = &mut starts[group as usize + 1];
            members[*next as usize] = member;
            *next += 1;
        });
        starts.pop();
        Ok(Self { starts, members })
    }

    /// For each member, the groups that it is in, in rising order; and for each slot of these
    /// groups, the matching one of those.
    fn turned(&self) -> Result<(Self, Vec<u32>)> {
        let groups = self.starts.len() - 1;
        let mut starts = filled(groups + 2, 0)?;
        self.members.iter().for_each(|&member| starts[member as usize + 1] += 1);
        sizes_to_starts(&mut starts);
        let (mut members, mut slots) =
            (try_zeroed(self.members.len())?, try_zeroed(self.members.len())?);
        for group in 0..groups {
            for (slot, &member) in slots[self.slots(group)].iter_mut().zip(self.of(group)) {
                let next = &mut starts[member as usize + 1];
                (members[*next as usize], *slot) = (group as u32, *next);
                *next += 1;
            }
        }
        starts.pop();
        Ok((Self { starts, members }, slots))
    }

    #[inline(always)]
    pub fn slots(&self, group: usize) -> Range<usize> {
        self.starts[group] as usize..self.starts[group + 1] as usize
    }

    #[inline(always)]
    pub fn of(&self, group: usize) -> &[u32] {
        &self.members[self.slots(group)]
    }
}

pub(crate) struct Analysis {
    pub depth: Depth,
    pub tally: Tally,
    /// The position of each node, and the node at each position.
    pub positions: Vec<u32>,
    pub nodes: Vec<u32>,
    /// The first position of the core.
    pub removed: usize,
    /// In rising order. Those of the core are its own arcs and shortcuts.
    pub uppers: Groups,
    /// The positions of which each is an upper, in rising order.
    lowers: Groups,
    /// For each of those, the slot that the position has among its uppers.
    lower_slots: Vec<u32>,
    /// The caller's arcs, by the position of their lower end.
    pub arcs: Groups,
}

impl Analysis {
    /// `None` if `goes_on`, which hears of every round, gives up.
    pub(super) fn new(
        pattern: &Pattern,
        depth: Depth,
        progress: &mut Progress,
        mut goes_on: impl FnMut(&Tally, &Tally) -> bool,
    ) -> Result<Option<Self>> {
        let mut elimination = Elimination::new(pattern)?;
        let first = elimination.tally;
        while elimination.round(depth.cap(elimination.tally.core), progress)? > 0 {
            if !goes_on(&first, &elimination.tally) {
                return Ok(None);
            }
        }
        Self::of(pattern, &elimination, depth, progress).map(Some)
    }

    fn of(
        pattern: &Pattern,
        elimination: &Elimination,
        depth: Depth,
        progress: &mut Progress,
    ) -> Result<Self> {
        let positions = postorder(elimination)?;
        progress.allow_cancel()?;
        let (count, position) = (positions.len(), |node: u32| positions[node as usize]);
        let mut nodes = filled(count, 0)?;
        (0..count as u32).for_each(|node| nodes[position(node) as usize] = node);

        // Turning the lists round twice sorts them.
        let lowers = Groups::sort(count, || {
            (0..).zip(&nodes).flat_map(|(lower, &node)| {
                let neighbours = elimination.neighbours(node).iter();
                neighbours.map(move |&node| (position(node), lower)).filter(|pair| pair.0 > pair.1)
            })
        })?;
        progress.allow_cancel()?;
        let (uppers, lower_slots) = lowers.turned()?;
        progress.allow_cancel()?;
        let arcs = Groups::sort(count, || {
            let arcs = pattern.tails.iter().zip(&*pattern.heads).zip(0..);
            arcs.filter(|((tail, head), _)| tail != head)
                .map(|((&tail, &head), arc)| (position(tail).min(position(head)), arc))
        })?;
        let (removed, tally) = (elimination.removed.len(), elimination.tally);
        Ok(Self { depth, tally, positions, nodes, removed, uppers, lowers, lower_slots, arcs })
    }

    /// For each removed lower of a position, the slots of its uppers from that position on.
    #[inline(always)]
    pub fn ways_down(&self, position: usize) -> impl Iterator<Item = Range<usize>> {
        let slots = &self.lower_slots[self.lowers.slots(position)];
        let lowers = self.lowers.of(position).iter().zip(slots);
        lowers
            .take_while(|(lower, _)| (**lower as usize) < self.removed)
            .map(|(&lower, &slot)| slot as usize..self.uppers.starts[lower as usize + 1] as usize)
    }

    /// `None` for a root, and in the core.
    pub fn parent(&self, position: usize) -> Option<u32> {
        self.uppers.of(position).first().copied().filter(|&upper| (upper as usize) < self.removed)
    }

    pub fn core(&self) -> usize {
        self.nodes.len() - self.removed
    }
}

/// The position of each node. Any order that keeps children below parents makes the same shortcuts;
/// in this one, a sweep finds the rows that it needs still in the cache.
fn postorder(elimination: &Elimination) -> Result<Vec<u32>> {
    let (removed, core) = (&elimination.removed, &elimination.left);
    let mut positions = filled(removed.len() + core.len(), 0)?;
    removed.iter().chain(core).zip(0..).for_each(|(&node, turn)| positions[node as usize] = turn);

    // By turn of removal. One more stands for the core, as the parent of all roots.
    let top = removed.len() as u32;
    let parents = collect(removed.iter().map(|&node| {
        let turns = elimination.neighbours(node).iter().map(|&upper| positions[upper as usize]);
        turns.fold(top, u32::min) as usize
    }))?;
    let mut sizes = filled(removed.len() + 1, 1_u32)?;
    parents.iter().enumerate().for_each(|(turn, &parent)| sizes[parent] += sizes[turn]);
    // From here on, a size that has been used becomes the end of the room that is left below.
    sizes[top as usize] = top;
    for (turn, &parent) in parents.iter().enumerate().rev() {
        let position = sizes[parent] - 1;
        sizes[parent] -= sizes[turn];
        (positions[removed[turn] as usize], sizes[turn]) = (position, position);
    }
    Ok(positions)
}
