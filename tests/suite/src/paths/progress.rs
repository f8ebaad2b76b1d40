//! Progress and cancelling.

use super::check::{Outcome, distances};
use super::{BLOCKED, Weights};
use crate::case::{assert_fails, assert_same_bits};
use crate::rig::{Memory, Rig};
use ferrokern::{ErrorKind, Method, PathOptions, Result, cuda};
use ferrokern_test_support::paths::Tolerance;
use ferrokern_test_support::{Graph, Number};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread;

cases! {
    InBothMemories: rises_to_one_on_the_calling_thread;
    InBothMemories: long_solve_reports_on_the_way;
    InBothMemories: cancelling_at_any_report;
    InBothMemories: callback_may_use_the_context;
    InBothMemories: callback_may_panic;
}

/// Solves copies of `graph` with predecessors, and checks the results. After a failure, host memory
/// must be as it was; device memory is unspecified.
fn watch(
    rig: &Rig,
    graph: &Graph<f32>,
    count: usize,
    callback: impl FnMut(f64) -> ControlFlow<()>,
) -> Result<()> {
    let (weights, untouched) =
        (graph.weights.repeat(count), vec![i32::POISON; count * graph.weights.len()]);
    let (mut cells, mut trees) = (weights.clone(), untouched.clone());
    let report = if rig.memory == Memory::Host {
        let options =
            PathOptions::new().method(Method::Dense).predecessors(&mut trees).progress(callback);
        rig.context().floyd_warshall_batch(count, graph.n, &mut cells, options).inspect_err(
            |_| {
                assert_same_bits(&cells, &weights, "a cancelled matrix has changed");
                assert_same_bits(&trees, &untouched, "cancelled predecessors have changed");
            },
        )?
    } else {
        let (stream, mut on_cells, mut on_trees) =
            (rig.stream(), rig.buffer(&cells), rig.buffer(&trees));
        let options = cuda::PathOptions::new()
            .method(Method::Dense)
            .predecessors(&mut on_trees)
            .progress(callback);
        let report = stream.floyd_warshall_batch(count, graph.n, &mut on_cells, options)?;
        (cells, trees) = (stream.to_vec(&on_cells)?, stream.to_vec(&on_trees)?);
        report
    };
    assert_eq!(report.failures().len(), 0);
    for (cells, trees) in cells.chunks(graph.weights.len()).zip(trees.chunks(graph.weights.len())) {
        Outcome { result: Ok(()), cells: cells.to_vec(), predecessors: trees.to_vec() }
            .spot_check(graph, Tolerance::rounding::<f32>());
    }
    Ok(())
}

fn fractions(rig: &Rig, graph: &Graph<f32>, count: usize) -> Vec<f64> {
    let (caller, mut seen) = (thread::current().id(), Vec::new());
    let note = |fraction| {
        assert_eq!(thread::current().id(), caller);
        seen.push(fraction);
        ControlFlow::Continue(())
    };
    watch(rig, graph, count, note).unwrap();
    assert!(seen.is_sorted() && seen.last() == Some(&1.0) && seen[0] >= 0.0, "{seen:?}");
    seen
}

/// A small graph, a batch, and a graph that is solved twice because narrowing saturates.
fn workloads() -> [(Graph<f32>, usize); 3] {
    [
        (Graph::ring(5, 1.0), 1),
        (Weights::Signed.graph(20, 3.0, 1), 9),
        (Graph::ring(BLOCKED, 4001.0), 1),
    ]
}

fn rises_to_one_on_the_calling_thread(rig: &Rig) {
    for (graph, count) in workloads() {
        fractions(rig, &graph, count);
    }
}

fn long_solve_reports_on_the_way(rig: &Rig) {
    let seen = fractions(rig, &Weights::Full.graph(rig.sized(400, 3000), 3.0, 2), 1);
    assert!(seen.iter().any(|&fraction| 0.0 < fraction && fraction < 1.0), "{seen:?}");
}

fn cancelling_at_any_report(rig: &Rig) {
    for (graph, count) in workloads() {
        for threshold in [0.0, 0.3, 0.7, 1.0] {
            trying!("{count} of n = {}, cancelled at {threshold}", graph.n);
            let mut cancelled = false;
            let stop = |fraction| {
                assert!(!cancelled, "it reported again after it was cancelled");
                cancelled = fraction >= threshold;
                if cancelled { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            assert_fails(watch(rig, &graph, count, stop), ErrorKind::Cancelled, "cancelled");
        }
        distances(rig, &graph, Tolerance::EXACT);
    }
}

fn callback_may_use_the_context(rig: &Rig) {
    let mut calls = 0;
    let solve_another = |_| {
        calls += 1;
        distances(rig, &Graph::<i32>::ring(9, 2.0), Tolerance::EXACT);
        ControlFlow::Continue(())
    };
    watch(rig, &Graph::ring(BLOCKED, 0.5), 1, solve_another).unwrap();
    assert!(calls > 0);
}

fn callback_may_panic(rig: &Rig) {
    let graph = Graph::ring(BLOCKED, 0.5);
    let unwind = |fraction| {
        if fraction > 0.0 { resume_unwind(Box::new(7_u8)) } else { ControlFlow::Continue(()) }
    };
    // A failed check would panic too, so look at what was thrown.
    let thrown = catch_unwind(AssertUnwindSafe(|| watch(rig, &graph, 1, unwind))).unwrap_err();
    assert_eq!(thrown.downcast_ref(), Some(&7_u8));
    distances(rig, &graph, Tolerance::EXACT);
}
