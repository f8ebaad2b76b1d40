//! Floyd-Warshall on graphs in device memory.

mod group;
mod options;
mod trees;

pub use options::PathOptions;

use super::device::Gpu;
use super::driver::Queue;
use super::plan::paths::graphs_at_once;
use super::scratch::Lease;
use crate::element::Scalar;
use crate::error::Result;
use crate::paths::method::{Method, Survey, safe_limit};
use crate::paths::{Failure, Graphs, Progress};
use ferrokern_kernels::entries::*;
use ferrokern_kernels::paths::small;
use group::Group;
use std::collections::BTreeMap;
use trees::Trees;

/// Picks the form of a kernel for `i32`, `f32` or `f64`.
fn for_weight<K>(scalar: Scalar, [integer, single, double]: [K; 3]) -> K {
    match scalar {
        Scalar::I32 => integer,
        Scalar::F32 => single,
        _ => double,
    }
}

/// The graphs of one call, and the queue that works on them.
#[derive(Clone, Copy)]
struct Site<'a> {
    gpu: &'a Gpu,
    queue: &'a Queue,
    graphs: Graphs,
}

impl<'a> Site<'a> {
    fn lease(&self, bytes: usize) -> Result<Lease<'a>> {
        self.gpu.scratch.lease(self.queue, bytes)
    }

    /// Tells a caller who watches how far the GPU has really come.
    fn report(&self, progress: &mut Progress<'_>, fraction: f64) -> Result<()> {
        if progress.is_watched() {
            self.queue.finish()?;
        }
        progress.report(fraction)
    }
}

/// One solve. Making it reserves its large memory, so that a lack of it shows before any upload.
pub(super) struct Solver<'a> {
    site: Site<'a>,
    trees: Option<Trees<'a>>,
    failures: Vec<Failure>,
    /// The most that any graph so far needs: see [`trees::slack`].
    slack: f64,
}

impl<'a> Solver<'a> {
    /// # Safety
    ///
    /// The graphs are not empty. They and the predecessors, if any, are device memory that the
    /// work of `queue` has to itself.
    pub unsafe fn new(
        gpu: &'a Gpu,
        queue: &'a Queue,
        graphs: Graphs,
        predecessors: Option<u64>,
    ) -> Result<Self> {
        let site = Site { gpu, queue, graphs };
        let trees = predecessors.map(|address| Trees::reserve(site, address)).transpose()?;
        Ok(Self { site, trees, failures: Vec::new(), slack: 0.0 })
    }

    /// Returns the graphs that failed, in order. Its work has run by then.
    pub fn solve(mut self, progress: &mut Progress<'_>) -> Result<Vec<Failure>> {
        let Graphs { count, n, .. } = self.site.graphs;
        progress.report(0.0)?;
        self.trees.as_ref().map_or(Ok(()), Trees::keep_weights)?;
        let share = if self.trees.is_some() { 0.7 } else { 0.99 };

        let left = match small::SIZES.iter().position(|&(side, _)| n <= side as usize) {
            Some(size) => self.solve_small(size)?,
            None => (0..count as u64).collect(),
        };
        let mut done = 0.0;
        for graphs in left.chunks(graphs_at_once(n)) {
            let part = share * graphs.len() as f64 / left.len() as f64;
            let site = self.site;
            self.climb(graphs, &mut |fraction| site.report(progress, done + part * fraction))?;
            done += part;
        }

        if let Some(trees) = &self.trees
            && self.failures.len() < count
        {
            let mut report =
                |fraction| self.site.report(progress, share + (0.99 - share) * fraction);
            trees.grow(self.slack, &mut report)?;
        }
        self.site.queue.finish()?;
        progress.report(1.0)?;
        self.failures.sort_by_key(|failure| failure.graph);
        Ok(self.failures)
    }

    /// Solves graphs of one tile in a single launch, and returns those that need more care.
    fn solve_small(&mut self, size: usize) -> Result<Vec<u64>> {
        let Graphs { matrix, count, n } = self.site.graphs;
        let kernels = [
            [SMALL_16_I32, SMALL_16_F32, SMALL_16_F64],
            [SMALL_32_I32, SMALL_32_F32, SMALL_32_F64],
            [SMALL_64_I32, SMALL_64_F32, SMALL_64_F64],
            [SMALL_128_I32, SMALL_128_F32, SMALL_128_F64],
        ];
        let heaviest = ((safe_limit(matrix.scalar) - 1.0) / n as f64).floor();
        self.slack = trees::slack(matrix.scalar, None);
        let deferred = self.site.lease((1 + count) * size_of::<u64>())?;
        deferred.zero(size_of::<u64>())?;
        let params = small::Params {
            start: matrix.address(),
            pitch: matrix.pitch as u64,
            count: count as u64,
            deferred: deferred.address,
            lightest: if matrix.scalar == Scalar::I32 { 0.0 } else { -heaviest },
            heaviest,
            n: n as u32,
        };
        let blocks = count.div_ceil(small::SIZES[size].1 as usize) as u32;
        // SAFETY: the promise of `new`, and the list has room for every graph.
        unsafe {
            self.site.queue.launch(for_weight(matrix.scalar, kernels[size]), (blocks, 1), params)
        }?;
        let mut left = match deferred.read::<u64>(1)?[0] {
            0 => Vec::new(),
            len => deferred.read(1 + len as usize)?.split_off(1),
        };
        left.sort_unstable();
        Ok(left)
    }

    /// Takes each graph from the cheapest method that may do to one whose result stands.
    fn climb(&mut self, graphs: &[u64], report: &mut dyn FnMut(f64) -> Result<()>) -> Result<()> {
        let (scalar, n) = (self.site.graphs.matrix.scalar, self.site.graphs.n);
        let narrowing_pays = self.site.queue.build.has_narrow_arithmetic() || scalar == Scalar::F64;
        let mut pending = BTreeMap::<Method, Vec<(u64, Survey)>>::new();
        for (&graph, survey) in graphs.iter().zip(Group::new(self.site, graphs)?.survey()?) {
            match survey {
                Ok(weights) => {
                    self.slack = self.slack.max(trees::slack(scalar, Some(&weights)));
                    let method = match Method::first(scalar, n, &weights) {
                        Method::Narrow if !narrowing_pays => Method::NonNegative,
                        method => method,
                    };
                    pending.entry(method).or_default().push((graph, weights));
                }
                Err(fault) => self.failures.push(Failure { graph: graph as usize, fault }),
            }
        }

        while let Some((method, jobs)) = pending.pop_first() {
            let graphs: Vec<u64> = jobs.iter().map(|&(graph, _)| graph).collect();
            let group = Group::new(self.site, &graphs)?;
            let faults = group.attempt(method, report)?;
            let doubtful = jobs.iter().any(|(_, weights)| method.may_saturate(scalar, n, weights));
            let distances = if doubtful { group.survey()? } else { Vec::new() };
            for (index, (graph, weights)) in jobs.into_iter().enumerate() {
                let distances = distances.get(index).and_then(|survey| survey.as_ref().ok());
                let distances = distances.filter(|_| method.may_saturate(scalar, n, &weights));
                if let Some(&Some(fault)) = faults.get(index) {
                    self.failures.push(Failure { graph: graph as usize, fault });
                } else if let Some(next) = method.next(scalar, &weights, distances) {
                    pending.entry(next).or_default().push((graph, weights));
                }
            }
        }
        Ok(())
    }
}
