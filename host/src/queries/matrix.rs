//! Floyd-Warshall on a matrix that is mostly "no edge", by the methods for networks.

use super::call::Call;
use super::table::{distances, predecessors};
use crate::backend::Report;
use crate::context::Context;
use crate::cpu;
use crate::element::Scalar;
use crate::error::{Error, ErrorKind, Result};
use crate::host_copy::HostMatrix;
use crate::method::Method;
use crate::network::Query;
use crate::network::graph::Graph;
use crate::network::matrix::{Allowance, LEAST_VERTICES, MatrixArcs, fastest_dense};
use crate::network::pattern::Way;
use crate::network::plan::{Job, Product};
use crate::network::problem::Problem;
use crate::paths::{BatchReport, Failure, Fault, Graphs, PathOptions, Progress};
use crate::view::Oriented;
use std::sync::Arc;

/// The parts of the progress that are done after the choice, and before the last chance to cancel.
const CHOSEN: f64 = 0.02;
const SOLVED: f64 = 0.99;

impl Context {
    /// `None` leaves the graphs to the dense solve, untouched.
    ///
    /// # Safety
    ///
    /// The graphs may be read and written, and any predecessors have their size.
    pub(crate) unsafe fn solve_as_network(
        &self,
        graphs: Graphs,
        options: &mut PathOptions,
    ) -> Result<Option<BatchReport>> {
        // Spares the smallest calls the cost of the look.
        if options.method == Method::Auto && graphs.n < LEAST_VERTICES {
            return Ok(None);
        }
        let PathOptions { predecessors: trees, progress, method, .. } = options;
        let (matrix, threads, mut call) = (graphs.matrix, &*self.0.threads, Call::for_matrix(self));
        let Some(allowance) = call.allowance(graphs, *method)? else { return Ok(None) };
        // SAFETY: the caller's promise.
        let Some(arcs) = unsafe { cpu::network::gather(threads, matrix, allowance) }? else {
            return Ok(None);
        };
        let Some(graph) = call.network_if_faster(&arcs, matrix.scalar, *method, progress)? else {
            return Ok(None);
        };

        // The predecessors wait in a copy, and the arcs can bring the matrix back.
        let hold = |_| HostMatrix::zeroed(graphs.n, graphs.n, Scalar::I32);
        let held = trees.as_ref().map(hold).transpose()?;
        let solved = in_steps(*method, held.is_some(), progress, |query, are_trees| {
            let out = Oriented::row_major(
                held.as_ref().filter(|_| are_trees).map_or(matrix, |held| held.raw),
            );
            // SAFETY: the caller's promise, and the copy is this function's own.
            unsafe {
                match are_trees {
                    true => predecessors(Call::for_matrix(self), &graph, query, out),
                    false => distances(Call::for_matrix(self), &graph, query, &[out]),
                }
            }
        });
        if solved.is_err() {
            // SAFETY: the caller's promise.
            unsafe { cpu::network::restore(threads, &arcs, matrix) };
        } else if let Some((trees, held)) = trees.as_mut().zip(held) {
            // SAFETY: the copy has as many cells.
            trees.copy_from_slice(unsafe {
                std::slice::from_raw_parts(held.raw.row(0), held.raw.len())
            });
        }
        batch_of_one(solved, matrix.scalar, call.idle_report()).map(Some)
    }
}

/// Calls `solve` for the distances and then, with `true`, for any predecessors.
pub(super) fn in_steps(
    method: Method,
    has_trees: bool,
    progress: &mut Progress,
    mut solve: impl FnMut(Query, bool) -> Result<Report>,
) -> Result<Report> {
    let mut step = |from, to, are_trees| {
        solve(Query { progress: progress.part(from, to), ..Query::new().method(method) }, are_trees)
    };
    let distances_done = if has_trees { SOLVED / 3.0 } else { SOLVED };
    let report = step(CHOSEN, distances_done, false)?;
    if has_trees {
        step(distances_done, SOLVED, true)?;
    }
    progress.report(1.0).map(|()| report)
}

/// A fault of the graph is no failure of its batch.
pub(super) fn batch_of_one(
    solved: Result<Report>,
    scalar: Scalar,
    idle: Report,
) -> Result<BatchReport> {
    let (report, fault) = match solved {
        Ok(report) => (report, None),
        Err(error) => match (error.kind(), error.vertex(), error.cell()) {
            (_, Some(vertex), _) => (idle, Some(Fault::NegativeCycle { vertex })),
            (ErrorKind::Overflow, _, Some((row, col))) => {
                (idle, Some(Fault::Overflow { row, col }))
            }
            _ => return Err(error),
        },
    };
    let failures = fault.map(|fault| Failure { graph: 0, fault }).into_iter().collect();
    Ok(BatchReport { report, failures, scalar })
}

impl<'a> Call<'a> {
    /// The back end `cpu` gives a matrix the same bits with any number of threads, so that number
    /// must not sway its plan.
    fn for_matrix(context: &'a Context) -> Self {
        const USUAL_THREADS: usize = 4;
        let mut call = Self::new(context);
        if call.machine.gpu.is_none() {
            call.machine.threads = USUAL_THREADS;
        }
        call
    }

    /// `None` if the graphs are not worth a look.
    pub fn allowance(&self, graphs: Graphs, method: Method) -> Result<Option<Allowance>> {
        if graphs.count > 1 && !matches!(method, Method::Auto | Method::Dense) {
            return Err(Error::invalid(format!(
                "the method {method} takes one graph, not a batch"
            )));
        }
        let is_one = graphs.count == 1 && graphs.n > 0;
        Ok(is_one.then(|| Allowance::of(graphs.matrix, method, &self.machine)).flatten())
    }

    /// The arcs as a network, if a method is forced or one is expected to beat the dense solve.
    pub fn network_if_faster(
        &mut self,
        arcs: &MatrixArcs,
        scalar: Scalar,
        method: Method,
        progress: &mut Progress,
    ) -> Result<Option<Arc<Graph>>> {
        let Some(graph) = arcs.graph(scalar)? else { return Ok(None) };
        if method != Method::Auto {
            return Ok(Some(graph));
        }
        // Their time depends on more than the cost model knows, and they are rare.
        if graph.is_huge() {
            return Ok(None);
        }
        let progress = &mut progress.part(0.0, CHOSEN);
        match graph.rule_out_negative_cycles(progress) {
            // The query will report it at once.
            Err(error) if error.kind() == ErrorKind::NegativeCycle => return Ok(Some(graph)),
            checked => checked?,
        }
        let problem = Problem::new(&graph, Query::new().asked)?;
        let natural = if self.machine.has_result_on_device { Way::Entering } else { Way::Leaving };
        let product = Product::Table { natural, block: problem.sources.len() };
        let job = Job { problem: &problem, product, method, carries: false };
        loop {
            let (place, seconds) = fastest_dense(&graph, &self.machine);
            if job.beats(seconds, &self.machine, progress)? {
                return Ok(Some(graph));
            }
            if !self.drop_missing_gpu(place) {
                return Ok(None);
            }
        }
    }
}
