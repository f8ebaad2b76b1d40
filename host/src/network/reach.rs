//! A few trial searches, which tell the cost model how far paths go.

use super::graph::Graph;
use super::memory::filled;
use super::pattern::Way;
use super::search::{Search, Terrain};
use crate::error::Result;

const MOST_TRIALS: usize = 8;

/// How closely a trial looks.
#[derive(Clone, Copy, PartialEq, Eq)]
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
}

impl Reach {
    /// Starts at the node with the most arcs, and goes on from others until half are seen.
    pub(super) fn of(graph: &Graph, trial: Trial) -> Result<Self> {
        const UNSEEN: u32 = u32::MAX;
        let mut terrain = Terrain::new(graph, Way::Leaving, f64::INFINITY)?;
        let is_guess = trial == Trial::Quick && terrain.common_weight.replace(1.0).is_none();
        let nodes = terrain.lists.len();
        let (mut search, mut depths) = (Search::new(nodes)?, filled(nodes, UNSEEN)?);
        let (mut hops, mut most, mut seen) = (0, 0, 0);
        for _ in 0..MOST_TRIALS {
            let unseen = (0..nodes as u32).filter(|&node| depths[node as usize] == UNSEEN);
            let Some(start) = unseen.max_by_key(|&node| terrain.lists.slots(node).len()) else {
                break;
            };
            search.run(&terrain, start, &[]);
            depths[start as usize] = 0;
            for &node in &search.settled[1..] {
                depths[node as usize] = match trial {
                    Trial::Quick => search.distances[node as usize] as u32,
                    Trial::Weighted => depths[search.arrival(&terrain, node).1 as usize] + 1,
                };
                hops = hops.max(depths[node as usize] as usize);
            }
            (most, seen) = (most.max(search.settled.len()), seen + search.settled.len());
            if 2 * seen >= nodes {
                break;
            }
        }
        // Weighted paths wander: by a fifth in a plane, and to three times the arcs in a random graph.
        let wandering = if is_guess { hops / 5 + (2 * hops).min(16) } else { 0 };
        let degree = (0..nodes as u32).map(|node| terrain.lists.slots(node).len()).max();
        Ok(Self {
            degree: degree.unwrap_or(0),
            hops: hops + wandering,
            share: most as f64 / nodes.max(1) as f64,
        })
    }
}

/// The share of the nodes that a search from one of `sources` settles within `cutoff`.
pub(super) fn share_within(graph: &Graph, sources: &[u32], cutoff: f64) -> Result<f64> {
    let terrain = Terrain::new(graph, Way::Leaving, cutoff)?;
    let nodes = terrain.lists.len();
    let (mut search, mut settled, mut trials) = (Search::new(nodes)?, 0, 0);
    for &source in sources.iter().step_by(sources.len().div_ceil(4 * MOST_TRIALS).max(1)) {
        search.run(&terrain, source, &[]);
        (settled, trials) = (settled + search.settled.len(), trials + 1);
        if settled > nodes {
            break;
        }
    }
    Ok(settled as f64 / (nodes * trials).max(1) as f64)
}
