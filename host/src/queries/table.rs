//! Whole matrices of distances, sums and predecessors, in host memory.

use super::call::{Call, Runner};
use super::faults::{CHECKED, Extent};
use crate::backend::Report;
use crate::context::Context;
use crate::element::{Weight, for_weight};
use crate::error::{Error, Result};
use crate::host_copy::in_parts;
use crate::network::graph::Graph;
use crate::network::pass::Pass;
use crate::network::pattern::Way;
use crate::network::plan::Product;
use crate::network::problem::{Problem, Table};
use crate::network::{Network, Query};
use crate::pages::prepare_during;
use crate::paths::Progress;
use crate::view::{MatMut, Oriented};
use std::sync::Arc;

/// The part of a call's progress that is done once its passes are planned.
pub(super) const PLANNED: f64 = 0.1;

impl Context {
    /// Writes the distance from source `i` to target `j` to row `i`, column `j`.
    ///
    /// [`Weight::NO_EDGE`] means unreachable. A wrong argument, a negative cycle and a distance
    /// that `T` cannot hold are errors that leave `out` as it was.
    pub fn distances<T: Weight>(
        &self,
        network: &Network<T>,
        query: Query<'_>,
        out: MatMut<'_, T>,
    ) -> Result<Report> {
        self.distances_along(network, query, out, &mut [])
    }

    /// As [`Self::distances`], with a matrix of sums for each of the query's
    /// [`along`](Query::along) values.
    ///
    /// ```
    /// use ferrokern::{Context, MatMut, Network, Query};
    ///
    /// let (minutes, miles) = ([1.0, 1.0, 3.0], [5.0, 5.0, 1.0]);
    /// let network = Network::from_arcs(3, &[0, 1, 0], &[1, 2, 2], &minutes)?;
    /// let query = Query::new().sources(&[0]).targets(&[2]).along(&miles);
    /// let (mut time, mut length) = ([0.0], [0.0]);
    /// let sums = &mut [MatMut::new(&mut length, 1, 1)?];
    /// Context::new()?.distances_along(&network, query, MatMut::new(&mut time, 1, 1)?, sums)?;
    /// assert_eq!((time, length), ([2.0], [10.0]));
    /// # Ok::<(), ferrokern::Error>(())
    /// ```
    pub fn distances_along<T: Weight>(
        &self,
        network: &Network<T>,
        query: Query<'_>,
        out: MatMut<'_, T>,
        sums: &mut [MatMut<'_, f64>],
    ) -> Result<Report> {
        let outputs = [out.raw].into_iter().chain(sums.iter().map(|sums| sums.raw));
        // SAFETY: the views lend their memory.
        unsafe { distances(Call::new(self), &network.graph, query, &outputs.collect::<Vec<_>>()) }
    }

    /// Writes one row for each source, with a column for every vertex: the vertex before that one
    /// on a shortest path from the source, or -1 if there is no path or it is the source.
    ///
    /// The query may name no targets and no values to sum.
    pub fn predecessors<T: Weight>(
        &self,
        network: &Network<T>,
        query: Query<'_>,
        out: MatMut<'_, i32>,
    ) -> Result<Report> {
        // SAFETY: the view lends its memory.
        unsafe { predecessors(Call::new(self), &network.graph, query, out.raw) }
    }
}

/// Checks a query for distances against the shapes of its outputs: the distances, then the sums.
pub(super) fn table_problem<'a>(
    graph: &Arc<Graph>,
    query: Query<'a>,
    outputs: &[Oriented],
) -> Result<(Problem<'a>, Progress<'a>)> {
    let problem = Problem::new(graph, query.asked)?;
    problem.check_sums(outputs.len() - 1)?;
    problem.check_shape("distances", outputs[0].shape())?;
    outputs[1..].iter().try_for_each(|sums| problem.check_shape("sums", sums.shape()))?;
    Ok((problem, query.progress))
}

pub(super) fn predecessor_problem<'a>(
    graph: &Arc<Graph>,
    query: Query<'a>,
    out: Oriented,
) -> Result<(Problem<'a>, Progress<'a>)> {
    if query.asked.targets.is_some() {
        return Err(Error::invalid(
            "predecessors cover every vertex, so their query has no targets",
        ));
    }
    let problem = Problem::new(graph, query.asked)?;
    problem.check_sums(0)?;
    problem.check_shape("predecessors", out.shape())?;
    Ok((problem, query.progress))
}

/// # Safety
///
/// The outputs are host memory that nothing else uses.
pub(super) unsafe fn distances(
    call: Call,
    graph: &Arc<Graph>,
    query: Query,
    outputs: &[Oriented],
) -> Result<Report> {
    let (problem, progress) = table_problem(graph, query, outputs)?;
    let natural = if outputs[0].transposed { Way::Entering } else { Way::Leaving };
    let run = call.run(progress, |call, progress| {
        let plan = || call.plan_table(&problem, natural, progress);
        let passes = prepare_during(call.threads, outputs[0].stored, plan)?;
        let mut runners = call.runners(&passes)?;
        let progress = &mut progress.part(PLANNED, 1.0);
        // SAFETY: the caller's promise, and the shapes are checked.
        unsafe { call.fill(&problem, &mut runners, problem.table(), outputs, progress) }
    });
    Ok(run?.1)
}

/// # Safety
///
/// `out` is host memory that nothing else uses.
pub(super) unsafe fn predecessors(
    call: Call,
    graph: &Arc<Graph>,
    query: Query,
    out: Oriented,
) -> Result<Report> {
    let (problem, progress) = predecessor_problem(graph, query, out)?;
    let run = call.run(progress, |call, progress| {
        let Some(pass) = call.plan_predecessors(&problem, progress)? else { return Ok(()) };
        // SAFETY: the caller's promise, and the shape is checked.
        unsafe { call.runner(&pass)?.write(problem.table(), out, &mut progress.part(PLANNED, 1.0)) }
    });
    Ok(run?.1)
}

impl<'a> Call<'a> {
    /// The passes of a whole table, or none if it is empty.
    pub fn plan_table<'p>(
        &self,
        problem: &Problem<'p>,
        natural: Way,
        progress: &mut Progress,
    ) -> Result<Vec<Pass<'p>>> {
        self.rule_out_faults(problem, Extent::Table, progress)?;
        let product = Product::Table { natural, block: problem.sources.len() };
        self.plan(problem, product, &mut progress.part(CHECKED, PLANNED))
    }

    pub fn plan<'p>(
        &self,
        problem: &Problem<'p>,
        product: Product,
        progress: &mut Progress,
    ) -> Result<Vec<Pass<'p>>> {
        if problem.table().is_empty() {
            return Ok(Vec::new());
        }
        Pass::distances_and_sums(problem, product, (&self.machine, self.threads), progress)
    }

    pub fn plan_predecessors<'p>(
        &self,
        problem: &Problem<'p>,
        progress: &mut Progress,
    ) -> Result<Option<Pass<'p>>> {
        // No distance is given out, so only those that `f64` cannot hold are in the way.
        match problem.graph.is_huge() {
            true => self.rule_out_faults(problem, Extent::Table, progress),
            false => problem.graph.rule_out_negative_cycles(&mut progress.part(0.0, CHECKED)),
        }?;
        let progress = &mut progress.part(CHECKED, PLANNED);
        (!problem.table().is_empty())
            .then(|| Pass::predecessors(problem, (&self.machine, self.threads), progress))
            .transpose()
    }

    pub fn runners<'p>(&self, passes: &'p [Pass<'p>]) -> Result<Vec<Runner<'p>>>
    where
        'a: 'p,
    {
        passes.iter().map(|pass| self.runner(pass)).collect()
    }

    /// Runs each pass into its output.
    ///
    /// # Safety
    ///
    /// The outputs are host memory with the shape of the table, which nothing else uses.
    pub unsafe fn fill(
        &self,
        problem: &Problem,
        runners: &mut [Runner],
        table: Table,
        outputs: &[Oriented],
        progress: &mut Progress,
    ) -> Result<()> {
        for (index, (runner, &out)) in runners.iter_mut().zip(outputs).enumerate() {
            // SAFETY: the caller's promise.
            unsafe { runner.write(table, out, &mut progress.step(index, outputs.len())) }?;
        }
        let distances = outputs[0];
        for sums in outputs[1..].iter().filter(|_| problem.is_limited()) {
            in_parts(self.threads, sums.stored.dense_bytes(), table.sources.len(), |row| {
                for_weight!(distances.stored.scalar, T => for col in 0..table.targets.len() {
                    // SAFETY: the caller's promise, and each row belongs to one part.
                    unsafe {
                        if *distances.cell::<T>(row, col) == T::NO_EDGE {
                            *sums.cell(row, col) = f64::INFINITY;
                        }
                    }
                })
            });
        }
        Ok(())
    }
}
