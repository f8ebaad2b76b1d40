//! Floyd-Warshall: shares out the graphs of a call, and holds back results while it can fail.

#[macro_use]
pub(super) mod number;

mod blocked;
mod kernels;
mod product;
mod scratch;
mod search;
mod solver;
mod survey;
mod trees;

pub(super) use product::minplus;

use super::crew::Crew;
use super::rows::ranges;
use crate::error::{Error, ErrorKind, Result, try_zeroed};
use crate::host_copy::HostMatrix;
use crate::paths::{Failure, Graphs, Progress};
use crate::threads::{Threads, lock};
use blocked::WorkingCopy;
use fearless_simd::Level;
use solver::{Request, Solver, graph_cost};
use std::sync::Mutex;
use trees::TreeBuilder;

/// Up to this size a batch gives whole graphs to each thread. Larger ones keep all threads busy
/// by themselves, and would take too long between two chances to cancel.
const WHOLE_GRAPH_MAX: usize = 512;

/// Small graphs are handed out together, about this much work at a time.
const TASK_COST: usize = 1 << 20;

/// # Safety
///
/// `graphs` is live host memory that nothing else uses, and not empty.
pub(super) unsafe fn floyd_warshall(
    level: Level,
    threads: &Threads,
    graphs: Graphs,
    predecessors: Option<&mut [i32]>,
    progress: &mut Progress,
) -> Result<Vec<Failure>> {
    let watched = progress.is_watched();
    let mut watcher = |fraction| progress.report(fraction);
    let mut crew = Crew::new(level, threads, graph_cost(graphs.n).saturating_mul(graphs.count));
    if !watched {
        // SAFETY: the caller's promise.
        return unsafe { solve_all(&mut crew, graphs, graphs, predecessors) };
    }

    // The caller may cancel, so results wait in copies. A lone graph has its working copy.
    crew.meter.watch(&mut watcher)?;
    let (cells, matrix) = (graphs.n * graphs.n, graphs.matrix);
    let mut held_trees = predecessors.as_ref().map(|all| try_zeroed(all.len())).transpose()?;
    let hold = || HostMatrix::zeroed(matrix.rows, matrix.cols, matrix.scalar);
    let held = (graphs.count > 1).then(hold).transpose()?;
    let results = Graphs { matrix: held.as_ref().map_or(matrix, |held| held.raw), ..graphs };
    // SAFETY: the caller's promise, and `held` has the shape of the batch.
    let failures = unsafe { solve_all(&mut crew, graphs, results, held_trees.as_deref_mut()) }?;
    crew.meter.finish()?;

    let solved = || {
        (0..graphs.count)
            .filter(|graph| failures.binary_search_by_key(graph, |failed| failed.graph).is_err())
    };
    if held.is_some() {
        for (from, to) in solved().map(|graph| (results.graph(graph), graphs.graph(graph))) {
            // SAFETY: a batch has no padding, and the two lie in different allocations.
            unsafe { to.start.copy_from_nonoverlapping(from.start, from.span()) };
        }
    }
    if let Some((predecessors, held)) = predecessors.zip(held_trees) {
        for range in solved().map(|graph| graph * cells..(graph + 1) * cells) {
            predecessors[range.clone()].copy_from_slice(&held[range]);
        }
    }
    Ok(failures)
}

/// The most bytes that [`floyd_warshall`] allocates for one graph. Any plan may end in wide cells,
/// and a watched solve holds back its predecessors.
pub(super) fn solve_bytes(level: Level, threads: &Threads, n: usize, predecessors: bool) -> usize {
    /// The list of failures, and the other small lists of a call.
    const BOOKKEEPING_BYTES: usize = 4096;
    let trees = TreeBuilder::most_bytes(n, threads.count()) + n * n * size_of::<i32>();
    BOOKKEEPING_BYTES + WorkingCopy::<f64>::bytes(level, n) + if predecessors { trees } else { 0 }
}

/// Writes the distances of each graph that has them to `results`. A lone graph finishes the
/// meter before it does so. Nothing but a cancellation fails after the first write.
///
/// # Safety
///
/// Both are live host memory of one shape that nothing else uses. They may be the same.
unsafe fn solve_all(
    crew: &mut Crew,
    graphs: Graphs,
    results: Graphs,
    predecessors: Option<&mut [i32]>,
) -> Result<Vec<Failure>> {
    let Graphs { count, n, .. } = graphs;
    let with_trees = predecessors.is_some();
    let mut failures = Vec::new();
    failures.try_reserve_exact(count).map_err(|cause| {
        Error::new(ErrorKind::OutOfMemory, format!("no room to report on {count} graphs: {cause}"))
    })?;
    let failures = Mutex::new(failures);
    let solve = |solver: &mut Solver, crew: &mut Crew, graph, predecessors: Option<&mut [i32]>| {
        let (weights, distances) = (graphs.graph(graph), results.graph(graph));
        // SAFETY: the caller's promise, and each graph is solved once.
        let request = unsafe { Request::new(weights, distances, predecessors, count == 1) };
        if let Some(fault) = solver.solve(crew, request)? {
            lock(&failures).push(Failure { graph, fault });
        }
        Ok(())
    };

    let predecessors = predecessors.unwrap_or_default();
    if count == 1 || n > WHOLE_GRAPH_MAX {
        let mut solver =
            if count == 1 { Solver::default() } else { Solver::reserved(crew, n, with_trees)? };
        let mut trees = predecessors.chunks_mut(n * n);
        for graph in 0..count {
            crew.meter.begin_part(count);
            solve(&mut solver, crew, graph, trees.next())?;
        }
    } else {
        let (level, per_task) = (crew.level, TASK_COST.div_ceil(graph_cost(n)));
        let cost = per_task * graph_cost(n);
        let mut trees = predecessors.chunks_mut(per_task * n * n);
        let tasks = ranges(count, per_task).map(|range| (range, trees.next().unwrap_or_default()));
        let mut solvers = (0..crew.workers(tasks.len(), cost))
            .map(|_| Solver::reserved(&Crew::alone(level), n, with_trees))
            .collect::<Result<Vec<_>>>()?;
        crew.meter.begin_part(1);
        crew.meter.begin_stage(1.0, tasks.len() * cost);
        crew.run_with(&mut solvers, tasks, cost, |solver, (range, trees)| {
            let mut trees = trees.chunks_mut(n * n);
            for graph in range {
                solve(solver, &mut Crew::alone(level), graph, trees.next())
                    .expect("a solver that has its memory and no watcher cannot fail");
            }
        })?;
    }

    let mut failures = std::mem::take(&mut *lock(&failures));
    failures.sort_unstable_by_key(|failure| failure.graph);
    failures.shrink_to_fit();
    Ok(failures)
}
