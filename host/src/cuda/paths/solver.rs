//! Floyd-Warshall on graphs in device memory.

use super::batch::{Batch, Watcher};
use super::group::GroupSteps;
use super::passes::for_format;
use super::trees::Trees;
use crate::cuda::device::Gpu;
use crate::cuda::driver::Queue;
use crate::cuda::plan::paths::graphs_at_once;
use crate::error::Result;
use crate::paths::steps::{self, Job, Stage};
use crate::paths::{Failure, Graphs, Problem, Progress};
use ferrokern_kernels::entries::*;
use ferrokern_kernels::paths::rules::Format;
use ferrokern_kernels::paths::small;

/// One solve. Making it reserves its large memory, so that a lack of it shows before any upload.
pub(in crate::cuda) struct Solver<'a> {
    batch: Batch<'a>,
    trees: Option<Trees<'a>>,
    failures: Vec<Failure>,
    /// The most that the predecessors of any graph so far need.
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
        let batch = Batch { gpu, queue, graphs };
        let trees = predecessors.map(|address| Trees::reserve(batch, address)).transpose()?;
        Ok(Self { batch, trees, failures: Vec::new(), slack: 0.0 })
    }

    /// Returns the graphs that failed, in order. Its work has run by then.
    pub fn solve(mut self, progress: &mut Progress<'_>) -> Result<Vec<Failure>> {
        let Graphs { count, n, .. } = self.batch.graphs;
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
            let batch = self.batch;
            self.solve_group(graphs, &mut |fraction| {
                batch.report(progress, done + part * fraction)
            })?;
            done += part;
        }

        if let Some(trees) = &self.trees
            && self.failures.len() < count
        {
            let mut report =
                |fraction| self.batch.report(progress, share + (0.99 - share) * fraction);
            trees.grow(self.slack, &mut report)?;
        }
        self.batch.queue.finish()?;
        progress.report(1.0)?;
        self.failures.sort_by_key(|failure| failure.graph);
        Ok(self.failures)
    }

    /// Solves graphs of one tile in a single launch, and returns those that need more care.
    fn solve_small(&mut self, size: usize) -> Result<Vec<u64>> {
        let Graphs { matrix, count, n } = self.batch.graphs;
        let kernels = [
            [SMALL_16_I32, SMALL_16_F32, SMALL_16_F64],
            [SMALL_32_I32, SMALL_32_F32, SMALL_32_F64],
            [SMALL_64_I32, SMALL_64_F32, SMALL_64_F64],
            [SMALL_128_I32, SMALL_128_F32, SMALL_128_F64],
        ];
        let format = self.batch.format();
        let heaviest = ((format.safe_limit() - 1.0) / n as f64).floor();
        // With no survey to go by, every arc of a float graph may be needed.
        self.slack = if format == Format::I32 { 0.0 } else { f64::INFINITY };
        let deferred = self.batch.lease((1 + count) * size_of::<u64>())?;
        deferred.zero(size_of::<u64>())?;
        let params = small::Params {
            start: matrix.address(),
            pitch: matrix.pitch as u64,
            count: count as u64,
            deferred: deferred.address,
            lightest: if format == Format::I32 { 0.0 } else { -heaviest },
            heaviest,
            n: n as u32,
        };
        let blocks = count.div_ceil(small::SIZES[size].1 as usize) as u32;
        // SAFETY: the promise of `new`, and the list has room for every graph.
        unsafe { self.batch.queue.launch(for_format(format, kernels[size]), (blocks, 1), params) }?;
        let mut left = match deferred.read::<u64>(1)?[0] {
            0 => Vec::new(),
            len => deferred.read(1 + len as usize)?.split_off(1),
        };
        left.sort_unstable();
        Ok(left)
    }

    /// Solves graphs of any size and weights together.
    fn solve_group(&mut self, graphs: &[u64], report: Watcher<'_>) -> Result<()> {
        let problem = Problem { format: self.batch.format(), n: self.batch.graphs.n };
        let mut jobs: Vec<_> = graphs.iter().map(|&graph| Job::new(graph as usize)).collect();
        steps::solve(problem, &mut GroupSteps { batch: self.batch, report }, &mut jobs)?;
        for Job { graph, stage } in jobs {
            match stage {
                Stage::Solved(plan) => self.slack = self.slack.max(plan.usual_slack()),
                Stage::Failed(fault) => self.failures.push(Failure { graph, fault }),
                stage => unreachable!("the solve stopped at {stage:?}"),
            }
        }
        Ok(())
    }
}
