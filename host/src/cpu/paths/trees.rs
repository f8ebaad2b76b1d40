//! Predecessors, found after the distances by a breadth-first search over tight arcs.
//!
//! Tracking them during a blocked solve gives walks that never end, once a cycle weighs zero or
//! rounding absorbs it. A search attaches each vertex once, to one already in the tree.

use super::scratch::Scratch;
use super::search::{Arcs, Search};
use crate::cpu::crew::{Crew, PASS_COST};
use crate::error::Result;
use ferrokern_kernels::paths::rules::is_useful;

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
    /// Which arcs are not needed: see [`is_useful`].
    pub slack: f64,
}

impl Solved<'_> {
    /// The head and weight of each arc from `tail` that may be on a shortest path. It borrows an
    /// idle search's rows.
    fn arcs(&self, tail: usize, rows: &mut Search) -> impl Iterator<Item = (usize, f64)> {
        let (weights, distances) = (&mut rows.limits, &mut rows.distances);
        (self.read_weights)(tail, weights);
        weights[tail] = f64::INFINITY;
        (self.read_distances)(tail, distances);
        (weights.iter().zip(distances).enumerate())
            .filter(|(_, (weight, distance))| is_useful(**weight, **distance, self.slack))
            .map(|(head, (&weight, _))| (head, weight))
    }
}

/// The memory in which trees are grown, for graphs of one size.
#[derive(Default)]
pub(super) struct TreeBuilder {
    ends: Scratch,
    heads: Scratch,
    weights: Scratch,
    /// One for each thread.
    searches: Vec<Search>,
}

impl TreeBuilder {
    /// The memory that it takes if every arc is needed.
    pub fn most_bytes(n: usize, threads: usize) -> usize {
        let lists = Scratch::bytes_for::<u32>(n * n) + Scratch::bytes_for::<f64>(n * n);
        Scratch::bytes_for::<usize>(n + 1) + lists + threads.min(n) * Search::bytes(n)
    }

    /// Makes room for any graph of `n` vertices.
    pub fn reserve(&mut self, crew: &Crew, n: usize) -> Result<()> {
        self.ends.take::<usize>(n + 1)?;
        self.heads.take::<u32>(n * n)?;
        self.weights.take::<f64>(n * n)?;
        self.reserve_searches(crew, n)
    }

    fn reserve_searches(&mut self, crew: &Crew, n: usize) -> Result<()> {
        while self.searches.len() < crew.workers(n, n * n * ARC_COST) {
            self.searches.push(Search::new(n)?);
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
            (graph.read_distances)(source, &mut search.distances);
            search.run(&arcs, graph.epsilon, source, tree);
        })
    }
}
