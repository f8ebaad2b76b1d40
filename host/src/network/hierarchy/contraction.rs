//! Chooses the nodes to remove, a round at a time.
//!
//! A round removes many nodes with few neighbours, no two of them neighbours themselves, and then
//! [mends](super::mending) the rest. So a hub costs its degree once a round, not once for each
//! neighbour, and a long chain is halved by every round, which keeps the elimination tree low.

use super::lists::{Block, Lists, too_many_shortcuts};
use super::mending::{Marks, Mender, Renaming};
use crate::crew::{Crew, NANOSECOND};
use crate::error::Result;
use crate::memory::{collect, filled, reserve};
use crate::network::graph::{Csr, MAX_ARCS, Topology, group};
use crate::progress::Progress;
use crate::raw::ranges;
use crate::threads::Threads;
use ferrokern_kernels::network::weigh::mixed;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// A round chooses among the nodes of least degree: about one in this many of those left, or more.
const CANDIDATE_SHARE: usize = 8;
const SAMPLES: usize = 1024;

/// One task chooses among so many consecutive nodes, however many threads there are.
const DISTRICT: usize = 1 << 13;

/// Below this degree, looking for twins costs more than it saves.
const LEAST_TWIN_DEGREE: usize = 4;

/// What a round does to a node. A *pivot* is removed, and its neighbours are joined. Its *twins*
/// are those that have the same neighbours, and go with it.
pub(super) const LEFT: u8 = 0;
const TOUCHED: u8 = 1;
pub(super) const PIVOT: u8 = 2;
const TWIN: u8 = 3;

/// How far a contraction has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Size {
    /// The nodes that are left, and the sum of their degrees.
    pub core: usize,
    pub core_links: usize,
    /// The sum of the degrees that nodes had when they were removed, and of their squares.
    pub fill: usize,
    pub squares: f64,
    pub rounds: usize,
}

/// Nodes in the order of their removal, and the neighbours that each then had.
pub(super) struct Batch {
    pub nodes: Vec<u32>,
    pub neighbours: Block,
}

/// Each round numbers the nodes that are left anew, so that they stay close together in memory.
pub(super) struct Contraction {
    lists: Lists,
    /// The topology's number for each.
    names: Vec<u32>,
    menders: Vec<Mender>,
    renaming: Renaming,
    removed: Vec<Batch>,
    pub size: Size,
}

impl Contraction {
    /// Two nodes are neighbours if an arc joins them either way, even a closed one.
    pub fn new(topology: &Topology, threads: &Threads, progress: &mut Progress) -> Result<Self> {
        let (nodes, links) = (topology.nodes(), 2 * topology.arcs());
        let mut watcher = |_| progress.allow_cancel();
        let crew = &mut Crew::watched(threads, cost(nodes, links), &mut watcher)?.for_short_steps();
        let (starts, items) =
            group(crew, (nodes, links), topology.arcs(), |arcs: Range<usize>| {
                let ends = topology.tails[arcs.clone()].iter().zip(&topology.heads[arcs]);
                ends.flat_map(|(&tail, &head)| [(tail, head), (head, tail)])
            })?;
        let mut contraction = Self {
            lists: Lists { shift: 31, blocks: vec![Block { starts, items }] },
            names: collect(0..nodes as u32)?,
            menders: Mender::for_each_of(crew, nodes)?,
            renaming: Renaming::new(nodes)?,
            removed: Vec::new(),
            size: Size { core: nodes, core_links: links, ..Size::default() },
        };
        // That drops the loops and the repeats.
        contraction.mend(crew, &filled(nodes, TOUCHED)?).map(|()| contraction)
    }

    /// Removes some nodes with fewer than `cap` neighbours, and returns how many.
    pub fn round(
        &mut self,
        cap: usize,
        threads: &Threads,
        progress: &mut Progress,
    ) -> Result<usize> {
        let Size { core, core_links, .. } = self.size;
        let done = 1.0 - core as f64 / self.renaming.nodes().max(1) as f64;
        let mut watcher = |_| progress.report(done);
        let crew =
            &mut Crew::watched(threads, cost(core, core_links), &mut watcher)?.for_short_steps();

        let states = collect((0..core).map(|_| AtomicU8::new(LEFT)))?;
        let (lists, names) = (&self.lists, &*self.names);
        let choice = Choice { lists, names, states: &states, cap: self.threshold(cap)? };
        let (districts, each) = (ranges(core, DISTRICT), 20 * NANOSECOND * DISTRICT);
        let batches = crew.map_with(&mut self.menders, districts, each, |mender, district| {
            choice.remove(district, &mut mender.marks)
        })?;
        if batches.iter().all(|batch| batch.nodes.is_empty()) {
            return Ok(0);
        }
        for Batch { neighbours: Block { starts, items }, .. } in &batches {
            let squares = starts.windows(2).map(|ends| u64::from(ends[1] - ends[0]).pow(2));
            self.size.squares += squares.sum::<u64>() as f64;
            self.size.fill += items.len();
        }
        reserve(&mut self.removed, batches.len())?;
        self.removed.extend(batches);
        self.mend(crew, &states.into_iter().map(AtomicU8::into_inner).collect::<Vec<_>>())?;
        self.size.rounds += 1;
        Ok(core - self.size.core)
    }

    /// The batches of the removed nodes, and then those of the core.
    pub fn finish(self) -> Result<Vec<Batch>> {
        let Self { lists, names, mut removed, .. } = self;
        reserve(&mut removed, lists.blocks.len())?;
        for (mut neighbours, nodes) in lists.blocks.into_iter().zip(names.chunks(1 << lists.shift))
        {
            neighbours.items.iter_mut().for_each(|node| *node = names[*node as usize]);
            removed.push(Batch { nodes: collect(nodes.iter().copied())?, neighbours });
        }
        Ok(removed)
    }

    /// The degree below which a node is a candidate.
    fn threshold(&self, cap: usize) -> Result<usize> {
        let core = self.size.core as u32;
        let sample = (0..core).step_by((core as usize / SAMPLES) | 1);
        let mut degrees = collect(sample.map(|node| self.lists.of(node).len()))?;
        let place = degrees.len() / CANDIDATE_SHARE;
        Ok(if core == 0 { 0 } else { cap.min(*degrees.select_nth_unstable(place).1 + 1) })
    }

    fn mend(&mut self, crew: &mut Crew, states: &[u8]) -> Result<()> {
        self.renaming.drop_removed(crew, states, &mut self.names)?;
        self.lists =
            Mender::mend_all(crew, &mut self.menders, &self.lists, states, &self.renaming)?;
        (self.size.core, self.size.core_links) = (self.names.len(), self.lists.items());
        match self.size.fill + self.size.core_links / 2 > MAX_ARCS {
            true => Err(too_many_shortcuts()),
            false => Ok(()),
        }
    }
}

/// The crew's steps for a round.
pub(super) fn cost(nodes: usize, links: usize) -> usize {
    (15 * nodes + 5 * links) * NANOSECOND
}

/// The choice of one round's pivots.
struct Choice<'a> {
    lists: &'a Lists,
    names: &'a [u32],
    states: &'a [AtomicU8],
    cap: usize,
}

impl Choice<'_> {
    /// Takes the candidates of a district in order of degree. Between districts, a candidate gives way
    /// to any neighbour that comes before it, whether that is removed or not. What other threads write
    /// to a district's states can then change none of its choices.
    fn remove(&self, district: Range<usize>, marks: &mut Marks) -> Result<Batch> {
        let Self { lists, names, states, cap } = *self;
        let district = district.start as u32..district.end as u32;
        let degree = |node: u32| lists.of(node).len();
        let precedence = |node: u32| (degree(node), mixed(node.into()));
        // A hub's degree must not size the sort.
        let class = |node: u32| (degree(node).min(DISTRICT) as u32, node);
        let candidates = Csr::sort(cap.min(DISTRICT + 1), || {
            district.clone().filter(|&node| degree(node) < cap).map(class)
        })?;

        let mut batch = Batch { nodes: Vec::new(), neighbours: Block::new()? };
        let mut named = Vec::new();
        for &node in &*candidates.items {
            let list = lists.of(node);
            let is_ahead =
                |other: &u32| !district.contains(other) && precedence(*other) < precedence(node);
            if states[node as usize].load(Relaxed) != LEFT || list.iter().any(is_ahead) {
                continue;
            }
            named.clear();
            reserve(&mut named, list.len())?;
            named.extend_from_slice(list);
            let twins = self.move_twins_to_front(node, &mut named, marks);
            states[node as usize].store(PIVOT, Relaxed);
            for (index, other) in named.iter_mut().enumerate() {
                states[*other as usize].store(if index < twins { TWIN } else { TOUCHED }, Relaxed);
                *other = names[*other as usize];
            }
            reserve(&mut batch.nodes, twins + 1)?;
            batch.nodes.push(names[node as usize]);
            batch.nodes.extend_from_slice(&named[..twins]);
            (0..=twins).try_for_each(|gone| batch.neighbours.push(&named[gone..]))?;
        }
        Ok(batch)
    }

    fn move_twins_to_front(&self, node: u32, list: &mut [u32], marks: &mut Marks) -> usize {
        let is_alike = |other: u32| self.lists.of(other).len() == self.lists.of(node).len();
        if list.len() < LEAST_TWIN_DEGREE || !list.iter().any(|&other| is_alike(other)) {
            return 0;
        }
        let (marks, stamp) = marks.fresh();
        list.iter().chain([&node]).for_each(|&other| marks[other as usize] = stamp);
        let mut twins = 0;
        for slot in 0..list.len() {
            let other = list[slot];
            if is_alike(other)
                && self.lists.of(other).iter().all(|&far| marks[far as usize] == stamp)
            {
                list.swap(slot, twins);
                twins += 1;
            }
        }
        twins
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;
    use ferrokern_test_support::networks::Arcs;
    use std::ops::ControlFlow;

    #[test]
    fn a_long_round_can_be_cancelled_in_its_middle() {
        let (arcs, threads) = (Arcs::random(100_000, 8, 1), &Threads::new(1));
        let topology = Topology::from_arcs(arcs.n, &arcs.tails, &arcs.heads).unwrap();
        let mut contraction =
            Contraction::new(&topology, threads, &mut Progress::default()).unwrap();
        let mut answers = [ControlFlow::Continue(()), ControlFlow::Break(())].into_iter();
        let progress = &mut Progress::new(|_| answers.next().unwrap());
        let outcome = contraction.round(usize::MAX, threads, progress);
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
        assert_eq!(contraction.size.rounds, 0);
    }
}
