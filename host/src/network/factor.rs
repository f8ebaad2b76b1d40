//! The weights of an analysis's shortcuts.
//!
//! The shortcut between a position and one of its uppers is the shortest path between them through
//! lower, removed positions alone.

use super::analysis::Analysis;
use super::graph::Graph;
use super::lists::Lists;
use super::memory::{filled, reserve};
use super::pattern::{Pattern, Way};
use crate::crew::{Crew, Pause};
use crate::error::{Result, try_zeroed};
use crate::paths::Progress;
use crate::threads::Threads;
use fearless_simd::Level;
use ferrokern_kernels::paths::rules::lesser;
use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// The fewest positions in a task, below the core and in it.
const RUN_BELOW: usize = 128;
const RUN_IN_CORE: usize = 32;
/// The crew's steps for a pair of one position's uppers, and for a shortcut.
const PAIR_COST: f64 = 15.0;
const SHORTCUT_COST: usize = 100;
/// More threads would wait for memory, and each needs room for a row.
const MOST_THREADS: usize = 8;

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
    /// Once the CPU has needed them: the distances within the core and then any sums along them,
    /// and the shortcuts below it that shortest paths need.
    pub solved_core: OnceLock<Vec<f64>>,
    pub pruned: OnceLock<Shortcuts>,
}

impl Factor {
    pub(super) fn new(
        graph: &Graph,
        analysis: Arc<Analysis>,
        values: Option<&[f64]>,
        threads: &Threads,
        progress: &mut Progress,
    ) -> Result<Self> {
        let (pattern, weights) = (&*graph.pattern, &**graph.weights);
        let shortcuts = match values {
            None => Weigher { pattern, analysis: &analysis, layers: [weights] }
                .shortcuts(threads, progress),
            Some(values) => Weigher { pattern, analysis: &analysis, layers: [weights, values] }
                .shortcuts(threads, progress),
        }?;
        Ok(Self { analysis, shortcuts, solved_core: OnceLock::new(), pruned: OnceLock::new() })
    }

    /// The arcs and shortcuts within the core.
    pub fn core_arcs(&self) -> impl Iterator<Item = CoreArc> {
        let first = self.analysis.removed as u32;
        (first..self.analysis.nodes.len() as u32).flat_map(move |lower| {
            let arcs = move |way| {
                let (lists, sums) = (self.shortcuts.lists(way), self.shortcuts.sums(way));
                lists.slots(lower).zip(lists.arcs(lower)).map(move |(slot, (upper, weight))| {
                    let ends = (lower - first, upper - first);
                    let (tail, head) = if way == Way::Leaving { ends } else { (ends.1, ends.0) };
                    CoreArc { tail, head, weight, sum: sums.get(slot).copied().unwrap_or(0.0) }
                })
            };
            arcs(Way::Leaving).chain(arcs(Way::Entering))
        })
    }
}

/// Its ends are numbered from the start of the core.
#[derive(Clone, Copy)]
pub(crate) struct CoreArc {
    pub tail: u32,
    pub head: u32,
    pub weight: f64,
    pub sum: f64,
}

struct Weigher<'a, const LAYERS: usize> {
    pattern: &'a Pattern,
    analysis: &'a Analysis,
    layers: [&'a [f64]; LAYERS],
}

/// Some positions, and a shortcut for each of their uppers.
type Run<'a, const LAYERS: usize> = (Range<usize>, &'a mut [Shortcut<LAYERS>]);

impl<const LAYERS: usize> Weigher<'_, LAYERS> {
    /// The trees depend on nothing else, and each position of the core only on the trees.
    fn shortcuts(&self, threads: &Threads, progress: &mut Progress) -> Result<Shortcuts> {
        let Analysis { uppers, tally, removed, nodes, .. } = self.analysis;
        let mut shortcuts = try_zeroed::<Shortcut<LAYERS>>(uppers.members.len())?;
        let (below, core) = shortcuts.split_at_mut(uppers.starts[*removed] as usize);
        let cost = (PAIR_COST * tally.squares) as usize + SHORTCUT_COST * uppers.members.len();

        let mut watcher = |fraction| progress.report(fraction);
        let mut crew = Crew::new(Level::new(), threads, cost);
        crew.meter.watch(&mut watcher)?;
        crew.meter.begin_part(1);
        let rows = (0..crew.workers(MOST_THREADS, cost / MOST_THREADS))
            .map(|_| try_zeroed::<Shortcut<LAYERS>>(nodes.len()));
        let mut rows = rows.collect::<Result<Vec<_>>>()?;
        let mut run_all = |share, runs: Vec<Run<LAYERS>>, below: Option<&[Shortcut<LAYERS>]>| {
            crew.meter.begin_stage(share, cost / 2 + 1);
            let each = cost / 2 / runs.len().max(1);
            crew.try_run_with(&mut rows, runs.into_iter(), each, |best, run, pause| {
                self.weigh(run, below, best, pause)
            })
        };
        run_all(0.5, self.runs(0..*removed, RUN_BELOW, below)?, None)?;
        run_all(1.0, self.runs(*removed..nodes.len(), RUN_IN_CORE, core)?, Some(below))?;

        let mut ways = [None, None];
        let tasks = ways.iter_mut().enumerate();
        crew.run(tasks, SHORTCUT_COST * shortcuts.len(), |(way, found)| {
            *found = Some(one_way(self.analysis, &shortcuts, way));
        })?;
        let [up, down] = ways.map(|way| way.expect("every task has run"));
        Ok(Shortcuts([up?, down?]))
    }

    /// Cuts positions and their shortcuts into runs of whole trees.
    fn runs<'s>(
        &self,
        positions: Range<usize>,
        least: usize,
        mut shortcuts: &'s mut [Shortcut<LAYERS>],
    ) -> Result<Vec<Run<'s, LAYERS>>> {
        let (starts, mut first, mut runs) = (&self.analysis.uppers.starts, positions.start, vec![]);
        reserve(&mut runs, positions.len().div_ceil(least))?;
        while first < positions.end {
            let mut lasts = first + least - 1..positions.end;
            let root = lasts.find(|&last| self.analysis.parent(last).is_none());
            let end = root.map_or(positions.end, |root| root + 1);
            let (own, rest) = shortcuts.split_at_mut((starts[end] - starts[first]) as usize);
            runs.push((first..end, own));
            (first, shortcuts) = (end, rest);
        }
        Ok(runs)
    }

    /// Each position gathers, in `best`, all that its lowers offer. Their shortcuts are `below`, or
    /// else the run's own.
    fn weigh(
        &self,
        (run, own): Run<LAYERS>,
        below: Option<&[Shortcut<LAYERS>]>,
        best: &mut [Shortcut<LAYERS>],
        pause: Pause,
    ) -> Result<()> {
        let (Analysis { positions, uppers, arcs, .. }, layers) = (self.analysis, self.layers);
        let first_slot = uppers.starts[run.start] as usize;
        for position in run {
            let found = uppers.of(position);
            found.iter().for_each(|&upper| best[upper as usize] = [[f64::INFINITY; 2]; LAYERS]);
            for &arc in arcs.of(position) {
                let [tail, head] = [&self.pattern.tails, &self.pattern.heads]
                    .map(|ends| positions[ends[arc as usize] as usize] as usize);
                let (best, way) = (&mut best[tail.max(head)], usize::from(tail > head));
                if layers[0][arc as usize] < best[0][way] {
                    (0..LAYERS).for_each(|layer| best[layer][way] = layers[layer][arc as usize]);
                }
            }
            let (finished, skipped) = below.map_or((&*own, first_slot), |below| (below, 0));
            for slots in self.analysis.ways_down(position) {
                let shortcuts = &finished[slots.start - skipped..slots.end - skipped];
                let first = shortcuts[0].map(|[up, down]| [down, up]);
                for (&upper, second) in uppers.members[slots][1..].iter().zip(&shortcuts[1..]) {
                    relax(&mut best[upper as usize], &first, second);
                }
            }
            let places = &mut own[uppers.starts[position] as usize - first_slot..];
            places.iter_mut().zip(found).for_each(|(place, &upper)| *place = best[upper as usize]);
            if position % RUN_BELOW == 0 {
                pause(RUN_BELOW * SHORTCUT_COST * found.len())?;
            }
        }
        Ok(())
    }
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

/// The shortcuts of one way that are open, and their sums.
fn one_way<const LAYERS: usize>(
    analysis: &Analysis,
    shortcuts: &[Shortcut<LAYERS>],
    way: usize,
) -> Result<(Lists, Vec<f64>)> {
    let (uppers, room) = (&analysis.uppers, shortcuts.len() + 1);
    let (mut ends, mut weights) = (try_zeroed(room)?, try_zeroed(room)?);
    let mut sums = try_zeroed(if LAYERS > 1 { room } else { 0 })?;
    let (mut starts, mut open) = (filled(uppers.starts.len(), 0)?, 0);
    for (position, end) in starts[1..].iter_mut().enumerate() {
        for (&upper, shortcut) in uppers.of(position).iter().zip(&shortcuts[uppers.slots(position)])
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
    Ok((Lists::new(starts, ends, weights), sums))
}
