//! A few trial searches, which tell the planner how far paths go.

use super::Graph;
use super::arcs::{ArcCsr, ArcsView};
use super::search::{Search, SearchGraph};
use super::topology::Direction;
use crate::error::Result;
use crate::memory::{filled, try_zeroed};
use std::hint::select_unpredictable;

const MOST_TRIALS: usize = 8;
/// A quick trial that has seen so many nodes, and gone so many arcs, takes the network to be flat.
const TELLING_NODES: usize = 1 << 16;
const TELLING_HOPS: u32 = 100;
const UNSEEN: u32 = u32::MAX;

/// How closely a trial looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trial {
    /// It ignores the weights, and is several times faster for that.
    Quick,
    Weighted,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reach {
    /// The most arcs on any shortest path that was seen, or a guess at that.
    pub hops: usize,
    /// The largest share of the nodes that one search settled.
    pub share: f64,
    /// The most arcs that leave a node.
    pub degree: usize,
    /// The most times that a path can turn from rising to falling numbers, or back.
    pub turns: usize,
}

impl Reach {
    /// Starts at the node with the most arcs, and goes on from others until half are seen.
    pub fn of(graph: &Graph, trial: Trial) -> Result<Self> {
        let is_guess = trial == Trial::Quick && graph.survey.common_weight().is_none();
        // Arcs that are in order need no copy, if the few closed ones may count as open.
        let may_borrow = trial == Trial::Quick && graph.topology.tails.is_sorted();
        let borrowed = may_borrow
            .then(|| ArcCsr::of_arcs(&graph.topology, graph.weights()?, Direction::Leaving, true))
            .transpose()?;
        let lists = borrowed.as_ref().map_or_else(|| graph.csr(Direction::Leaving), Ok)?;
        let (nodes, mut search) = (lists.len(), None);
        if trial == Trial::Weighted {
            search = Some((
                Search::new(graph, false)?,
                SearchGraph::new(graph, Direction::Leaving, f64::INFINITY)?,
            ));
        }
        let (mut depths, mut queue) = (filled(nodes, UNSEEN)?, try_zeroed(nodes + 1)?);
        let (mut hops, mut most, mut seen, mut degree) = (0, 0, 0, 0);
        for _ in 0..MOST_TRIALS {
            let unseen = (0..nodes as u32).filter(|&node| depths[node as usize] == UNSEEN);
            let Some(start) = unseen.max_by_key(|&node| lists.slots(node).len()) else { break };
            (depths[start as usize], degree) = (0, degree.max(lists.slots(start).len()));
            let found = match &mut search {
                None => number_levels(lists.view(), start, &mut depths, &mut queue),
                Some((search, graph)) => {
                    let tree = search.run(graph, &[start], &[]);
                    for &node in &tree.settled[1..] {
                        depths[node as usize] = depths[tree.arrival(graph, node).1 as usize] + 1;
                    }
                    &tree.settled
                }
            };
            hops = found.iter().fold(hops, |hops, &node| hops.max(depths[node as usize] as usize));
            (most, seen) = (most.max(found.len()), seen + found.len());
            if trial == Trial::Quick && most >= TELLING_NODES && hops >= TELLING_HOPS as usize {
                // That gives the radius of a disc of all nodes, and paths cross the whole of it.
                let radius = hops * (100 * nodes / most).isqrt() / 10;
                (hops, most, seen) = (2 * radius, nodes, nodes);
            }
            if 2 * seen >= nodes {
                break;
            }
        }
        // Weighted paths wander: by a fifth in a plane, and to three times the arcs in a random graph.
        let wandering = if is_guess { hops / 5 + (2 * hops).min(16) } else { 0 };
        let (tails, heads) = (&*graph.topology.tails, &*graph.topology.heads);
        let rising = tails.iter().zip(heads).filter(|(tail, head)| tail < head).count();
        Ok(Self {
            turns: 2 * rising.min(tails.len() - rising),
            degree,
            hops: hops + wandering,
            share: most as f64 / nodes.max(1) as f64,
        })
    }
}

/// Gives each unseen node that `start` leads to its number of arcs from there, and returns those. It
/// stops once it has told enough.
fn number_levels<'a>(
    lists: ArcsView,
    start: u32,
    depths: &mut [u32],
    queue: &'a mut [u32],
) -> &'a [u32] {
    let (mut scanned, mut len) = (0, 1);
    queue[0] = start;
    while scanned < len && (len < TELLING_NODES || depths[queue[len - 1] as usize] < TELLING_HOPS) {
        let (node, next) = (queue[scanned], depths[queue[scanned] as usize] + 1);
        // No branch: which nodes are new cannot be predicted.
        for &end in lists.ends(node) {
            let depth = &mut depths[end as usize];
            let is_new = *depth == UNSEEN;
            (queue[len], *depth) = (end, select_unpredictable(is_new, next, *depth));
            len += usize::from(is_new);
        }
        scanned += 1;
    }
    &queue[..len]
}

/// The share of the nodes that a search from one of `sources` settles within `cutoff`. If there is a
/// goal beside each source, its search ends there.
pub(crate) fn searched_share(
    graph: &Graph,
    sources: &[u32],
    goals: &[u32],
    cutoff: f64,
) -> Result<f64> {
    let (topology, lists) = (&graph.topology, SearchGraph::new(graph, Direction::Leaving, cutoff)?);
    let (mut search, mut settled, mut trials) = (Search::new(graph, false)?, 0, 0);
    for place in (0..sources.len()).step_by(sources.len().div_ceil(4 * MOST_TRIALS).max(1)) {
        let goal = goals.get(place).map(|&goal| topology.node(goal, Direction::Entering));
        settled += search.run(&lists, &sources[place..=place], goal.as_slice()).settled.len();
        trials += 1;
        if settled > topology.nodes() {
            break;
        }
    }
    Ok(settled as f64 / (topology.nodes() * trials).max(1) as f64)
}
