//! Dijkstra's search from one node, in time that follows the nodes it reaches.

use super::frontier::{Frontier, rank};
use super::graph::Graph;
use super::lists::Lists;
use super::memory::{filled, reserve};
use super::pattern::Way;
use crate::error::Result;
use std::ops::Range;

const IS_SETTLED: u8 = 1;
const IS_GOAL: u8 = 2;

/// What searches of one graph in one direction share.
#[derive(Clone, Copy)]
pub(crate) struct Terrain<'a> {
    pub lists: &'a Lists,
    /// The node that lists each arc, by the caller's number.
    pub owners: &'a [u32],
    potentials: &'a [f64],
    /// What a potential counts in a node's priority.
    potential_factor: f64,
    /// No node of a greater priority is within the cutoff.
    last_priority: f64,
    /// If there is one, searches take every arc to have it.
    pub common_weight: Option<f64>,
}

impl<'a> Terrain<'a> {
    /// Searches follow the arcs of this way. Distances beyond `cutoff` may come out too long.
    pub fn new(graph: &'a Graph, way: Way, cutoff: f64) -> Result<Self> {
        let (lists, potentials) = (graph.lists(way)?, graph.potentials());
        // Priorities are halved reduced distances, so that they cannot overflow. Their bound is
        // generous, since they are rounded.
        let deepest = graph.deepest_potential();
        let last_priority =
            if potentials.is_empty() { cutoff } else { cutoff / 2.0 + deepest * 0.51 };
        Ok(Self {
            lists,
            owners: graph.pattern.ends(way).0,
            potentials,
            potential_factor: if way == Way::Leaving { -0.5 } else { 0.5 },
            last_priority: last_priority + 1e-9 * last_priority.abs().min(f64::MAX),
            common_weight: graph.survey.common_weight(),
        })
    }

    #[inline(always)]
    fn priority(&self, node: u32, distance: f64) -> f64 {
        match self.potentials.get(node as usize) {
            Some(potential) => 0.5 * distance + self.potential_factor * potential,
            None => distance,
        }
    }
}

/// The memory of one search, and its result.
pub(crate) struct Search {
    /// Right for the settled nodes; for the others, infinite or too long.
    pub distances: Vec<f64>,
    /// The slot in the lists of the arc that reaches each settled node but the first.
    slots: Vec<u32>,
    /// In the order of the search, so each comes after the one that it is reached from.
    pub settled: Vec<u32>,
    flags: Vec<u8>,
    frontier: Frontier,
}

impl Search {
    pub fn new(nodes: usize) -> Result<Self> {
        let mut settled = Vec::new();
        reserve(&mut settled, nodes)?;
        let (distances, slots) = (filled(nodes, f64::INFINITY)?, crate::error::try_zeroed(nodes)?);
        Ok(Self { distances, slots, settled, flags: filled(nodes, 0)?, frontier: Frontier::new() })
    }

    /// Goes on until every goal is settled or, with no goals, as far as it can.
    pub fn run(&mut self, terrain: &Terrain, start: u32, goals: &[u32]) {
        for node in self.settled.drain(..).chain(self.frontier.drain()) {
            (self.distances[node as usize], self.flags[node as usize]) = (f64::INFINITY, 0);
        }
        let mut goals_left = usize::from(goals.is_empty());
        for &goal in goals {
            let flags = std::mem::replace(&mut self.flags[goal as usize], IS_GOAL);
            goals_left += usize::from(flags == 0);
        }
        self.distances[start as usize] = 0.0;
        match terrain.common_weight {
            Some(weight) => self.by_queue(terrain, weight, start, goals_left),
            None => self.by_priority(terrain, start, goals_left),
        }
        goals.iter().for_each(|&goal| self.flags[goal as usize] = 0);
    }

    fn by_priority(&mut self, terrain: &Terrain, start: u32, mut goals_left: usize) {
        let Self { distances, slots, settled, flags, frontier } = self;
        let (distances, slots, flags) = (&mut **distances, &mut **slots, &mut **flags);
        let (lists, ends, weights) =
            (terrain.lists.view(), &**terrain.lists.ends, &**terrain.lists.weights);
        let last_rank = rank(terrain.last_priority);
        frontier.push(i64::MIN, start);
        while goals_left > 0
            && let Some(node) = frontier.pop()
        {
            if let Some(upcoming) = frontier.upcoming() {
                lists.prefetch(upcoming);
            }
            let before = std::mem::replace(&mut flags[node as usize], IS_SETTLED);
            if before == IS_SETTLED {
                continue;
            }
            goals_left -= usize::from(before == IS_GOAL);
            settled.push(node);
            let so_far = distances[node as usize];
            let Range { start, end } = lists.slots(node);
            for first in (start..end).step_by(u64::BITS as usize) {
                // Which arcs gain cannot be predicted, so they are first picked out with no branch.
                let (run, mut gaining) = (first..end.min(first + u64::BITS as usize), 0_u64);
                for (bit, (&end, weight)) in ends[run.clone()].iter().zip(&weights[run]).enumerate()
                {
                    gaining |= u64::from(so_far + weight < distances[end as usize]) << bit;
                }
                while gaining != 0 {
                    let slot = first + gaining.trailing_zeros() as usize;
                    let (end, distance) = (ends[slot], so_far + weights[slot]);
                    gaining &= gaining - 1;
                    let rank = rank(terrain.priority(end, distance));
                    if distance < distances[end as usize]
                        && flags[end as usize] != IS_SETTLED
                        && rank <= last_rank
                    {
                        (distances[end as usize], slots[end as usize]) = (distance, slot as u32);
                        frontier.push(rank, end);
                    }
                }
            }
        }
    }

    /// With equal weights, the first path to reach a node is a shortest one.
    fn by_queue(&mut self, terrain: &Terrain, weight: f64, start: u32, mut goals_left: usize) {
        let Self { distances, slots, settled, flags, .. } = self;
        settled.push(start);
        let mut scanned = 0;
        while let Some(&node) = settled.get(scanned) {
            scanned += 1;
            goals_left -= usize::from(flags[node as usize] == IS_GOAL);
            let list = terrain.lists.slots(node);
            let distance = distances[node as usize] + weight;
            if goals_left == 0 || distance > terrain.last_priority || distance == f64::INFINITY {
                break;
            }
            for (slot, &end) in list.zip(terrain.lists.ends(node)) {
                if distances[end as usize] == f64::INFINITY {
                    (distances[end as usize], slots[end as usize]) = (distance, slot as u32);
                    settled.push(end);
                }
            }
        }
    }

    /// The number of the arc that reaches a settled node other than the start, and the node that
    /// it comes from.
    pub fn arrival(&self, terrain: &Terrain, node: u32) -> (u32, u32) {
        let arc = terrain.lists.number(self.slots[node as usize]);
        (arc, terrain.owners[arc as usize])
    }
}
