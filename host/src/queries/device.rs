//! Whole matrices of distances, sums and predecessors, in device memory.

use super::call::Call;
use super::matrix::{batch_of_one, in_steps};
use super::table::{PLANNED, predecessor_problem, table_problem};
use crate::backend::Report;
use crate::cuda::{MatMut, Output, Stream};
use crate::element::{Scalar, Weight};
use crate::error::Result;
use crate::host_copy::HostMatrix;
use crate::method::Method;
use crate::network::graph::Graph;
use crate::network::pass::Pass;
use crate::network::pattern::Way;
use crate::network::plan::Place;
use crate::network::problem::{Problem, Table};
use crate::network::{Network, Query};
use crate::paths::{BatchReport, Graphs, Progress};
use crate::raw::RawMatrix;
use crate::view::Oriented;
use std::sync::Arc;

/// The results are those of the same calls on a [`Context`](crate::Context), and each call waits
/// until it is done. Where Dijkstra's search is fastest, it runs on the CPU and its rows are
/// uploaded.
impl Stream {
    /// As [`Context::distances`](crate::Context::distances), into device memory.
    pub fn distances<'a, T: Weight>(
        &self,
        network: &Network<T>,
        query: Query<'_>,
        out: impl Into<MatMut<'a, T>>,
    ) -> Result<Report> {
        self.distances_along(network, query, out, &mut [])
    }

    /// As [`Context::distances_along`](crate::Context::distances_along), into device memory.
    pub fn distances_along<'a, T: Weight>(
        &self,
        network: &Network<T>,
        query: Query<'_>,
        out: impl Into<MatMut<'a, T>>,
        sums: &mut [MatMut<'_, f64>],
    ) -> Result<Report> {
        let outputs = [Output::of(&out.into())].into_iter().chain(sums.iter().map(Output::of));
        distances(self, &network.graph, query, &outputs.collect::<Vec<_>>())
    }

    /// As [`Context::predecessors`](crate::Context::predecessors), into device memory.
    pub fn predecessors<'a, T: Weight>(
        &self,
        network: &Network<T>,
        query: Query<'_>,
        out: impl Into<MatMut<'a, i32>>,
    ) -> Result<Report> {
        predecessors(self, &network.graph, query, Output::of(&out.into()))
    }

    /// `None` leaves the graphs, which lie in `cells`, to the dense solve.
    pub(crate) fn solve_as_network(
        &self,
        graphs: Graphs,
        (cells, trees): (Output, Option<Output>),
        method: Method,
        progress: &mut Progress,
    ) -> Result<Option<BatchReport>> {
        let (mut call, scalar) = (Call::on_device(self.device()), graphs.matrix.scalar);
        let Some(allowance) = call.allowance(graphs, method)? else { return Ok(None) };
        let cells = cells.shaped_like(graphs.matrix);
        self.check_outputs(&[cells, trees.unwrap_or(cells)])?;
        let Some(arcs) = self.gather_arcs(cells, allowance)? else { return Ok(None) };
        let Some(graph) = call.network_if_faster(&arcs, scalar, method, progress)? else {
            return Ok(None);
        };
        let solved = in_steps(method, trees.is_some(), progress, |query, are_trees| {
            match trees.filter(|_| are_trees) {
                Some(trees) => predecessors(self, &graph, query, trees.shaped_like(graphs.matrix)),
                None => distances(self, &graph, query, &[cells]),
            }
        });
        batch_of_one(solved, scalar, Report::GPU).map(Some)
    }
}

fn distances(
    stream: &Stream,
    graph: &Arc<Graph>,
    query: Query,
    outputs: &[Output],
) -> Result<Report> {
    let shapes: Vec<_> = outputs.iter().map(|out| Oriented::row_major(out.raw())).collect();
    let (problem, progress) = table_problem(graph, query, &shapes)?;
    stream.check_outputs(outputs)?;
    let run = Call::on_device(stream.device()).run(progress, |call, progress| {
        // With the targets as lanes, the result itself can serve as the stripe.
        let passes = call.plan_table(&problem, Way::Entering, progress)?;
        let mut progress = progress.part(PLANNED, 1.0);
        for (index, (pass, &out)) in passes.iter().zip(outputs).enumerate() {
            let progress = &mut progress.step(index, outputs.len());
            let is_known = index > 0
                && Arc::ptr_eq(&pass.graph, graph)
                && graph.scalar == Scalar::F64
                && !problem.is_limited();
            // SAFETY: the shapes are checked, and there are passes only if they are not empty.
            unsafe {
                call.write_resident(
                    stream,
                    &problem,
                    pass,
                    (out, is_known.then_some(outputs[0])),
                    progress,
                )?;
                if index > 0 && problem.is_limited() {
                    stream.mask(outputs[0], out)?;
                }
            }
        }
        Ok(())
    });
    Ok(run?.1)
}

fn predecessors(stream: &Stream, graph: &Arc<Graph>, query: Query, out: Output) -> Result<Report> {
    let (problem, progress) = predecessor_problem(graph, query, Oriented::row_major(out.raw()))?;
    stream.check_outputs(&[out])?;
    let run = Call::on_device(stream.device()).run(progress, |call, progress| {
        let Some(pass) = call.plan_predecessors(&problem, progress)? else { return Ok(()) };
        let progress = &mut progress.part(PLANNED, 1.0);
        // SAFETY: the shape is checked.
        unsafe { call.write_resident(stream, &problem, &pass, (out, None), progress) }
    });
    Ok(run?.1)
}

impl Call<'_> {
    /// # Safety
    ///
    /// `out` has the shape of the problem's table, and so have any `known` distances on the pass's
    /// weights.
    unsafe fn write_resident(
        &self,
        stream: &Stream,
        problem: &Problem,
        pass: &Pass,
        (out, known): (Output, Option<Output>),
        progress: &mut Progress,
    ) -> Result<()> {
        let Table { sources, targets } = problem.table();
        if pass.plan.place == Place::Gpu {
            self.note(pass);
            // SAFETY: the caller's promise.
            return unsafe { stream.write_pass(pass, problem.table(), out, known, progress) };
        }
        // Searches from the targets would be repeated for each block.
        let height = if pass.plan.outward == Way::Leaving {
            self.block_rows(problem)
        } else {
            sources.len()
        };
        let memory = HostMatrix::zeroed(height, targets.len(), out.raw().scalar)?;
        let (mut runner, count) = (self.runner(pass)?, sources.len().div_ceil(height));
        for (index, sources) in sources.chunks(height).enumerate() {
            let (rows, table) =
                (RawMatrix { rows: sources.len(), ..memory.raw }, Table { sources, targets });
            // SAFETY: the block is this function's own, and has the type and the columns of `out`.
            unsafe {
                runner.write(table, Oriented::row_major(rows), &mut progress.step(index, count))?;
                stream.write_rows(rows, out, index * height)?;
            }
        }
        Ok(())
    }
}
