//! Predecessors, found after the distances by a breadth-first search over tight arcs.
//!
//! Tracking them during a blocked solve gives walks that never end, once a cycle weighs zero or
//! rounding absorbs it. A search attaches each vertex once, to one already in the tree.

use super::number::lesser;
use super::scratch::Scratch;
use crate::cpu::crew::{Crew, PASS_COST};
use crate::error::{Result, try_zeroed};

/// Copies a row as `f64`, with infinity for "no edge".
type ReadRow<'a> = &'a (dyn Fn(usize, &mut [f64]) + Sync);

/// The cost of following one arc, or of attaching one vertex.
const ARC_COST: usize = 32;

/// A graph and its distances.
pub(super) struct Solved<'a> {
    pub n: usize,
    pub read_weights: ReadRow<'a>,
    pub read_distances: ReadRow<'a>,
    /// The relative rounding in the distances: 0 if they are exact.
    pub epsilon: f64,
    /// Whether an arc that is longer than the distance between its ends is never needed. With
    /// negative weights, rounding round a cycle of weight zero can undercut one that is.
    pub may_prune: bool,
}

impl Solved<'_> {
    /// The head and weight of each arc from `tail` that may be on a shortest path.
    fn arcs(&self, tail: usize, rows: &mut Search) -> impl Iterator<Item = (usize, f64)> {
        let (weights, limits) = (&mut rows.reached, &mut rows.wanted);
        (self.read_weights)(tail, weights);
        weights[tail] = f64::INFINITY;
        if self.may_prune {
            (self.read_distances)(tail, limits);
        } else {
            limits.fill(f64::INFINITY);
        }
        (weights.iter().zip(limits).enumerate())
            .filter(|(_, (weight, limit))| **weight <= lesser(**limit, f64::MAX))
            .map(|(head, (&weight, _))| (head, weight))
    }
}

/// The memory in which trees are grown, for graphs of one size.
#[derive(Default)]
pub(super) struct Forester {
    ends: Scratch,
    heads: Scratch,
    weights: Scratch,
    /// One for each thread.
    searches: Vec<Search>,
}

impl Forester {
    /// Makes room for any graph of `n` vertices.
    pub fn reserve(&mut self, crew: &Crew, n: usize) -> Result<()> {
        self.ends.take::<usize>(n + 1)?;
        self.heads.take::<u32>(n * n)?;
        self.weights.take::<f64>(n * n)?;
        self.reserve_searches(crew, n)
    }

    fn reserve_searches(&mut self, crew: &Crew, n: usize) -> Result<()> {
        while self.searches.len() < crew.workers(n, n * n * ARC_COST) {
            let (wanted, reached, queue) = (try_zeroed(n)?, try_zeroed(n)?, try_zeroed(n)?);
            self.searches.push(Search { wanted, reached, queue });
        }
        Ok(())
    }

    /// Fills `predecessors`. If memory runs out, it does so before the first is written.
    pub fn grow(
        &mut self,
        crew: &mut Crew,
        graph: &Solved,
        predecessors: &mut [i32],
    ) -> Result<()> {
        let (n, row_cost) = (graph.n, 2 * graph.n * PASS_COST);
        self.reserve_searches(crew, n)?;
        let workers = crew.workers(n, row_cost).min(self.searches.len());
        let searches = &mut self.searches[..workers];
        crew.meter.begin_stage(0.1, 2 * n * row_cost);

        let ends = self.ends.take::<usize>(n + 1)?;
        ends[0] = 0;
        crew.run_with(
            searches,
            ends[1..].iter_mut().enumerate(),
            row_cost,
            |rows, (tail, end)| {
                *end = graph.arcs(tail, rows).count();
            },
        )?;
        for tail in 0..n {
            ends[tail + 1] += ends[tail];
        }

        let (heads, weights) = (self.heads.take(ends[n])?, self.weights.take(ends[n])?);
        let mut rest = (&mut *heads, &mut *weights);
        let lists = ends.windows(2).map(|ends| {
            let list = ..ends[1] - ends[0];
            rest.0.split_off_mut(list).zip(rest.1.split_off_mut(list)).unwrap_or_default()
        });
        crew.run_with(searches, lists.enumerate(), row_cost, |rows, (tail, (heads, weights))| {
            for (index, (head, weight)) in graph.arcs(tail, rows).enumerate() {
                (heads[index], weights[index]) = (head as u32, weight);
            }
        })?;

        let arcs = Arcs { ends, heads, weights };
        let tree_cost = (heads.len() + n) * ARC_COST;
        let workers = crew.workers(n, tree_cost).min(self.searches.len());
        let trees = predecessors.chunks_mut(n).enumerate();
        crew.meter.begin_stage(1.0, n.saturating_mul(tree_cost));
        crew.run_with(&mut self.searches[..workers], trees, tree_cost, |search, (source, tree)| {
            search.run(graph, &arcs, source, tree);
        })
    }
}

/// The arcs from vertex `v` are those from `ends[v]` to `ends[v + 1]`.
struct Arcs<'a> {
    ends: &'a [usize],
    heads: &'a [u32],
    weights: &'a [f64],
}

impl Arcs<'_> {
    fn from(&self, tail: usize) -> impl Iterator<Item = (usize, f64)> {
        let list = self.ends[tail]..self.ends[tail + 1];
        let heads = self.heads[list.clone()].iter().map(|&head| head as usize);
        heads.zip(self.weights[list].iter().copied())
    }
}

/// The state of one search. Each vector has a cell for every vertex.
struct Search {
    /// The distance of each vertex, or [`ATTACHED`].
    wanted: Vec<f64>,
    /// The vertices of the tree, in the order in which they joined it.
    queue: Vec<u32>,
    /// Their distances, in that order.
    reached: Vec<f64>,
}

/// It gives every arc into the tree an infinite slack, so one comparison rejects most arcs.
const ATTACHED: f64 = f64::NEG_INFINITY;

impl Search {
    /// The slack of an arc is how much longer it is to reach its head that way. An arc is tight
    /// if rounding explains its slack, or the allowance covers it.
    fn run(&mut self, graph: &Solved, arcs: &Arcs, source: usize, tree: &mut [i32]) {
        let (wanted, queue, reached) =
            (&mut self.wanted[..], &mut self.queue[..], &mut self.reached[..]);
        (graph.read_distances)(source, wanted);
        let (mut reachable, mut farthest) = (0, 0);
        for distance in wanted.iter().filter(|distance| distance.is_finite()) {
            // Magnitudes are ordered as their bits are, and an integer maximum vectorises.
            (reachable, farthest) = (reachable + 1, farthest.max(distance.abs().to_bits()));
        }
        let rounding = |magnitude: f64| lesser(4.0 * graph.epsilon * magnitude, 0.5);
        // A tight arc weighs at most about two distances.
        let most_rounding = 3.0 * rounding(f64::from_bits(farthest));

        tree.fill(-1);
        (queue[0], reached[0], wanted[source]) = (source as u32, 0.0, ATTACHED);
        let (mut attached, mut scanned, mut allowance) = (1, 0, 0.0_f64);
        while attached < reachable {
            if scanned == attached {
                // Rounding has piled up beyond what one arc explains: take the nearest misses.
                let slacks =
                    queue.iter().zip(&*reached).take(attached).flat_map(|(&tail, start)| {
                        (arcs.from(tail as usize).filter(|&(head, _)| wanted[head] != ATTACHED))
                            .map(|(head, weight)| *start + weight - wanted[head])
                    });
                let Some(least) = slacks.reduce(lesser) else { return };
                (allowance, scanned) = (2.0 * least, 0);
            }
            let (tail, start) = (queue[scanned], reached[scanned]);
            scanned += 1;
            let most_slack = allowance.max(most_rounding);
            for (head, weight) in arcs.from(tail as usize) {
                let distance = wanted[head];
                let slack = start + weight - distance;
                if slack <= most_slack
                    && distance != ATTACHED
                    && (slack <= allowance
                        || slack <= rounding(start.abs().max(weight.abs()).max(distance.abs())))
                {
                    (tree[head], wanted[head]) = (tail as i32, ATTACHED);
                    (queue[attached], reached[attached]) = (head as u32, distance);
                    attached += 1;
                }
            }
        }
    }
}
