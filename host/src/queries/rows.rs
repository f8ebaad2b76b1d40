//! A result that is given out one block of rows at a time.

use super::call::Call;
use super::faults::{CHECKED, Extent};
use super::table::PLANNED;
use crate::backend::Report;
use crate::context::Context;
use crate::element::{Scalar, Weight};
use crate::error::{Error, ErrorKind, Result};
use crate::host_copy::HostMatrix;
use crate::network::graph::Graph;
use crate::network::pass::Pass;
use crate::network::pattern::Way;
use crate::network::plan::{LANES, Product};
use crate::network::problem::{Problem, Table};
use crate::network::{Network, Query};
use crate::paths::Progress;
use crate::raw::RawMatrix;
use crate::view::Oriented;
use std::marker::PhantomData;
use std::ops::{ControlFlow, Range};
use std::slice;
use std::sync::Arc;

/// A block takes no more than this, unless it must to give each thread a stripe.
const BLOCK_BYTES: usize = 64 << 20;

/// Some rows of a result, from [`Context::distance_rows`]. They are row-major, with one column
/// for each target and no padding.
#[derive(Debug)]
pub struct Rows<'a, T> {
    block: Block<'a>,
    weight: PhantomData<&'a [T]>,
}

#[derive(Clone, Debug)]
pub(super) struct Block<'a> {
    pub sources: Range<usize>,
    /// The distances, and then each sum.
    matrices: &'a [Oriented],
}

impl<'a> Block<'a> {
    /// `T` is the type of that matrix.
    pub fn cells<T: crate::Element>(&self, matrix: usize) -> Option<&'a [T]> {
        let stored = self.matrices.get(matrix).filter(|it| it.stored.scalar == T::SCALAR)?.stored;
        // SAFETY: a block is made of filled matrices with no padding, which rest while it lives.
        Some(unsafe { slice::from_raw_parts(stored.row(0), stored.len()) })
    }
}

impl<'a, T: Weight> Rows<'a, T> {
    /// Which rows of the whole result these are: places in the query's list of sources.
    pub fn sources(&self) -> Range<usize> {
        self.block.sources.clone()
    }

    /// The distances from those sources.
    pub fn distances(&self) -> &'a [T] {
        self.block.cells(0).unwrap_or_default()
    }

    /// The sums of each of the query's [`along`](Query::along) values, in their order.
    pub fn sums(&self) -> impl ExactSizeIterator<Item = &'a [f64]> + use<'a, T> {
        let block = self.block.clone();
        (1..block.matrices.len()).map(move |matrix| block.cells(matrix).unwrap_or_default())
    }
}

impl Context {
    /// Gives `take` the result in blocks of rows, in order and on the calling thread, so the whole
    /// need not fit in memory. `Break` stops with [`ErrorKind::Cancelled`]. A result with no rows or
    /// no columns has no blocks.
    ///
    /// ```
    /// use ferrokern::{Context, Network, Query};
    /// use std::ops::ControlFlow;
    ///
    /// let network = Network::from_arcs(2, &[0, 1], &[1, 0], &[3, 4])?;
    /// let mut total = 0;
    /// Context::new()?.distance_rows(&network, Query::new(), |rows| {
    ///     total += rows.distances().iter().sum::<i32>();
    ///     ControlFlow::Continue(())
    /// })?;
    /// assert_eq!(total, 7);
    /// # Ok::<(), ferrokern::Error>(())
    /// ```
    pub fn distance_rows<T: Weight>(
        &self,
        network: &Network<T>,
        query: Query<'_>,
        mut take: impl FnMut(Rows<'_, T>) -> ControlFlow<()>,
    ) -> Result<Report> {
        rows(self, &network.graph, query, &mut |block| take(Rows { block, weight: PhantomData }))
    }
}

fn rows(
    context: &Context,
    graph: &Arc<Graph>,
    query: Query,
    take: &mut dyn FnMut(Block) -> ControlFlow<()>,
) -> Result<Report> {
    let (problem, mut given) = (Problem::new(graph, query.asked)?, 0);
    let run = Call::new(context).run(query.progress, |call, progress| {
        call.rule_out_faults(&problem, Extent::Table, progress)?;
        // After a failure of the GPU, it goes on from the block that failed.
        call.in_blocks(&problem, graph.scalar, given, progress, &mut |block| {
            given = block.sources.end;
            match take(block) {
                ControlFlow::Continue(()) => Ok(()),
                _ => Err(Error::new(ErrorKind::Cancelled, "the caller stopped taking rows")),
            }
        })
    });
    Ok(run?.1)
}

impl Call<'_> {
    /// The sources in a block.
    pub fn block_rows(&self, problem: &Problem) -> usize {
        let row_bytes = problem.targets.len().max(1) * size_of::<f64>() * (1 + problem.along.len());
        let fitting = 1 << (BLOCK_BYTES / row_bytes).max(1).ilog2();
        (LANES * self.machine.threads).max(fitting).min(problem.sources.len())
    }

    /// Plans, and visits the blocks from source `first` on.
    pub fn in_blocks(
        &self,
        problem: &Problem,
        scalar: Scalar,
        first: usize,
        progress: &mut Progress,
        visit: &mut dyn FnMut(Block) -> Result<()>,
    ) -> Result<()> {
        let product = Product::Table { natural: Way::Leaving, block: self.block_rows(problem) };
        let passes = self.plan(problem, product, &mut progress.part(CHECKED, PLANNED))?;
        self.run_blocks(problem, &passes, scalar, first, &mut progress.part(PLANNED, 1.0), visit)
    }

    pub fn run_blocks(
        &self,
        problem: &Problem,
        passes: &[Pass],
        scalar: Scalar,
        first: usize,
        progress: &mut Progress,
        visit: &mut dyn FnMut(Block) -> Result<()>,
    ) -> Result<()> {
        if passes.is_empty() {
            return Ok(());
        }
        let (Table { sources, targets }, height) = (problem.table(), self.block_rows(problem));
        let scalars = [scalar].into_iter().chain(problem.along.iter().map(|_| Scalar::F64));
        let memory = scalars.map(|scalar| HostMatrix::zeroed(height, targets.len(), scalar));
        let (memory, mut runners) = (memory.collect::<Result<Vec<_>>>()?, self.runners(passes)?);
        for start in (first..sources.len()).step_by(height) {
            let rows = start..sources.len().min(start + height);
            let stored = memory.iter().map(|all| RawMatrix { rows: rows.len(), ..all.raw });
            let matrices: Vec<_> = stored.map(Oriented::row_major).collect();
            let table = Table { sources: &sources[rows.clone()], targets };
            let progress = &mut progress.step(start / height, sources.len().div_ceil(height));
            // SAFETY: the matrices are this function's own, and have the shape of the block.
            unsafe { self.fill(problem, &mut runners, table, &matrices, progress) }?;
            visit(Block { sources: rows, matrices: &matrices })?;
        }
        Ok(())
    }
}
