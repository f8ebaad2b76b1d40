//! The weights of an analysis's shortcuts.
//!
//! The shortcut between a position and one of its uppers is the shortest path between them through
//! lower, removed positions alone.

use super::analysis::Analysis;
use super::graph::Graph;
use super::lists::Lists;
use super::memory::{collect, filled, reserve};
use super::pattern::Way;
use crate::error::Result;
use crate::paths::Progress;
use ferrokern_kernels::paths::rules::lesser;
use std::hint::select_unpredictable;
use std::sync::{Arc, OnceLock};

const POSITIONS_BETWEEN_REPORTS: usize = 256;

/// The weights of a shortcut up and down. With two layers, the second sums a value along it.
type Shortcut<const LAYERS: usize> = [[f64; 2]; LAYERS];

/// By [`Way`]: the open shortcuts from each position to its uppers, and from them to it. Beside
/// them stands the sum along each, if there are values.
pub(crate) struct Shortcuts([(Lists, Vec<f64>); 2]);

impl Shortcuts {
    pub(super) fn new(ways: [(Lists, Vec<f64>); 2]) -> Self {
        Self(ways)
    }

    pub fn lists(&self, way: Way) -> &Lists {
        &self.0[way as usize].0
    }

    pub fn sums(&self, way: Way) -> &[f64] {
        &self.0[way as usize].1
    }
}

pub(crate) struct Factor {
    pub analysis: Arc<Analysis>,
    pub shortcuts: Shortcuts,
    /// Once the CPU has needed them: the distances within the core, and the shortcuts below it that
    /// shortest paths need.
    pub solved_core: OnceLock<Vec<f64>>,
    pub pruned: OnceLock<Shortcuts>,
}

impl Factor {
    pub(super) fn new(
        graph: &Graph,
        analysis: Arc<Analysis>,
        values: Option<&[f64]>,
        progress: &mut Progress,
    ) -> Result<Self> {
        let shortcuts = match values {
            None => split(&analysis, &weigh(graph, &analysis, [&graph.weights], progress)?),
            Some(values) => {
                split(&analysis, &weigh(graph, &analysis, [&graph.weights, values], progress)?)
            }
        }?;
        Ok(Self { analysis, shortcuts, solved_core: OnceLock::new(), pruned: OnceLock::new() })
    }

    /// The arcs and shortcuts within the core, as tail, head and weight, numbered from its start.
    pub fn core_arcs(&self) -> impl Iterator<Item = (u32, u32, f64)> {
        let first = self.analysis.removed as u32;
        (first..self.analysis.nodes.len() as u32).flat_map(move |lower| {
            let arcs = |way| self.shortcuts.lists(way).arcs(lower);
            let up = arcs(Way::Leaving).map(move |(upper, weight)| (lower, upper, weight));
            let down = arcs(Way::Entering).map(move |(upper, weight)| (upper, lower, weight));
            up.chain(down).map(move |(tail, head, weight)| (tail - first, head - first, weight))
        })
    }
}

/// One shortcut for each upper of each position. A position gathers all that its lowers offer.
fn weigh<const LAYERS: usize>(
    graph: &Graph,
    analysis: &Analysis,
    layers: [&[f64]; LAYERS],
    progress: &mut Progress,
) -> Result<Vec<Shortcut<LAYERS>>> {
    let Analysis { positions, uppers, lowers, arcs, removed, .. } = analysis;
    let closed = [[f64::INFINITY; 2]; LAYERS];
    let mut shortcuts = Vec::<Shortcut<LAYERS>>::new();
    reserve(&mut shortcuts, uppers.members.len())?;
    let mut best = filled(positions.len(), closed)?;
    // The slot of each position's lowest upper that has not had its turn.
    let mut next_slots = collect(uppers.starts.iter().copied())?;

    for position in 0..positions.len() {
        if position % POSITIONS_BETWEEN_REPORTS == 0 {
            progress.report(shortcuts.len() as f64 / uppers.members.len().max(1) as f64)?;
        }
        for &arc in arcs.of(position) {
            let [tail, head] = [&graph.pattern.tails, &graph.pattern.heads]
                .map(|ends| positions[ends[arc as usize] as usize] as usize);
            let (best, way) = (&mut best[tail.max(head)], usize::from(tail > head));
            if layers[0][arc as usize] < best[0][way] {
                (0..LAYERS).for_each(|layer| best[layer][way] = layers[layer][arc as usize]);
            }
        }
        for &lower in lowers.of(position).iter().take_while(|&&lower| (lower as usize) < *removed) {
            let slot = next_slots[lower as usize] as usize;
            next_slots[lower as usize] += 1;
            let first = shortcuts[slot].map(|[up, down]| [down, up]);
            let onward = slot + 1..uppers.starts[lower as usize + 1] as usize;
            for (&upper, second) in uppers.members[onward.clone()].iter().zip(&shortcuts[onward]) {
                relax(&mut best[upper as usize], &first, second);
            }
        }
        let found = uppers.of(position).iter();
        shortcuts.extend(found.map(|&upper| std::mem::replace(&mut best[upper as usize], closed)));
    }
    Ok(shortcuts)
}

#[inline(always)]
fn relax<const LAYERS: usize>(
    best: &mut Shortcut<LAYERS>,
    first: &Shortcut<LAYERS>,
    second: &Shortcut<LAYERS>,
) {
    let known = *best;
    let distances = [first[0][0] + second[0][0], first[0][1] + second[0][1]];
    best[0] = [lesser(distances[0], known[0][0]), lesser(distances[1], known[0][1])];
    for layer in 1..LAYERS {
        for way in 0..2 {
            let sum = first[layer][way] + second[layer][way];
            let is_shorter = distances[way] < known[0][way];
            best[layer][way] = select_unpredictable(is_shorter, sum, known[layer][way]);
        }
    }
}

/// Parts the two ways, and drops the shortcuts that are closed.
fn split<const LAYERS: usize>(
    analysis: &Analysis,
    shortcuts: &[Shortcut<LAYERS>],
) -> Result<Shortcuts> {
    let uppers = &analysis.uppers;
    let one_way = |way: usize| {
        let room = shortcuts.len() + 1;
        let (mut ends, mut weights) = (filled(room, 0)?, filled(room, 0.0)?);
        let mut sums = filled(if LAYERS > 1 { room } else { 0 }, 0.0)?;
        let (mut starts, mut open) = (filled(uppers.starts.len(), 0)?, 0);
        for (position, end) in starts[1..].iter_mut().enumerate() {
            for (&upper, shortcut) in
                uppers.of(position).iter().zip(&shortcuts[uppers.slots(position)])
            {
                (ends[open], weights[open]) = (upper, shortcut[0][way]);
                if LAYERS > 1 {
                    sums[open] = shortcut[LAYERS - 1][way];
                }
                open += usize::from(shortcut[0][way] < f64::INFINITY);
            }
            *end = open as u32;
        }
        ends.truncate(open);
        weights.truncate(open);
        sums.truncate(open);
        Result::Ok((Lists::new(starts, ends, weights), sums))
    };
    Ok(Shortcuts([one_way(0)?, one_way(1)?]))
}
