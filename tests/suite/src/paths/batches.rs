//! Batches, in which one bad graph must not spoil the others.

use super::check::Outcome;
use super::{BLOCKED, SIZES, Weights, huge_unit, spread};
use crate::case::assert_invalid;
use crate::rig::{Memory, Rig, Target};
use ferrokern::{BatchReport, Method, PathOptions, Result, Weight, cuda};
use ferrokern_test_support::paths::{self, Tolerance};
use ferrokern_test_support::{Graph, Number};
use std::collections::BTreeMap;

cases! {
    InBothMemories: bad_graphs_among_good<i32, f32, f64>;
    InBothMemories: many_small_graphs<i32, f32, f64>;
    OnHost: several_blocked_graphs<i32, f32, f64>;
    InBothMemories: more_graphs_than_are_solved_at_once;
    InBothMemories: empty_and_misshapen_batches;
}

fn solve<T: Weight>(
    rig: &Rig,
    count: usize,
    n: usize,
    cells: &mut Vec<T>,
    trees: &mut Vec<i32>,
) -> Result<BatchReport> {
    if rig.memory == Memory::Host {
        let options = if trees.is_empty() {
            PathOptions::new().method(Method::Dense)
        } else {
            PathOptions::new().method(Method::Dense).predecessors(trees)
        };
        return rig.context().floyd_warshall_batch(count, n, cells, options);
    }
    let (stream, mut on_cells, mut on_trees) = (rig.stream(), rig.buffer(cells), rig.buffer(trees));
    let options = if trees.is_empty() {
        cuda::PathOptions::new().method(Method::Dense)
    } else {
        cuda::PathOptions::new().method(Method::Dense).predecessors(&mut on_trees)
    };
    let report = stream.floyd_warshall_batch(count, n, &mut on_cells, options);
    (*cells, *trees) = (stream.to_vec(&on_cells)?, stream.to_vec(&on_trees)?);
    report
}

/// Solves a batch of `count` that repeats `graphs`, checks each, and returns how many failed.
pub fn check<T: Number + Weight>(
    rig: &Rig,
    graphs: &[Graph<T>],
    count: usize,
    trees: bool,
) -> usize {
    let n = graphs[0].n;
    trying!("a batch of {count} {} graphs of {n}, predecessors {trees}", T::NAME);
    let answers: Vec<_> = graphs.iter().map(paths::solve).collect();
    let mut cells: Vec<T> =
        graphs.iter().cycle().take(count).flat_map(|graph| &graph.weights).copied().collect();
    let mut predecessors = vec![i32::POISON; if trees { cells.len() } else { 0 }];
    let report = solve(rig, count, n, &mut cells, &mut predecessors).unwrap();
    assert_eq!(report.report().backend(), rig.backend());
    assert!(report.failures().map(|(index, _)| index).is_sorted_by(|a, b| a < b));
    let mut failures: BTreeMap<_, _> = report.failures().collect();
    for (index, (graph, answer)) in graphs.iter().zip(&answers).cycle().take(count).enumerate() {
        trying!("graph {index}");
        let own = index * n * n..(index + 1) * n * n;
        let outcome = Outcome {
            result: failures.remove(&index).map_or(Ok(()), Err),
            cells: cells[own.clone()].to_vec(),
            predecessors: predecessors.get(own).unwrap_or_default().to_vec(),
        };
        outcome.assert_is(answer, graph, rig.memory, Tolerance::rounding::<T>());
    }
    assert!(failures.is_empty(), "there are no such graphs: {failures:?}");
    report.failures().len()
}

fn bad_graphs_among_good<T: Number + Weight>(rig: &Rig) {
    for n in SIZES {
        let huge = 5.0 * huge_unit::<T>();
        let graphs = [
            spread::<T>(n, &[(0, 1, 1.0), (1, 2, 1.0), (2, 1, -2.0)]),
            Weights::Small.graph(n, 3.0, 1),
            spread(n, &[(0, 1, huge), (1, 2, huge)]),
            Weights::Full.graph(n, 3.0, 2),
            Weights::Signed.graph(n, 3.0, 3),
            // In i32 this is the lowest value, and a good graph.
            spread(n, &[(1, 0, f64::NEG_INFINITY)]),
            Graph::ring(n, 4001.0),
            spread(n, &[(0, 1, -huge), (1, 2, -huge)]),
            Weights::Huge.graph(n, 3.0, 4),
            spread(n, &[(0, 1, -huge), (1, 0, -huge)]),
        ];
        for trees in [false, true] {
            assert_eq!(check(rig, &graphs, 10, trees), if T::EPSILON == 0.0 { 4 } else { 5 });
        }
    }
}

/// Several graphs share a block, and the last block is not full.
fn many_small_graphs<T: Number + Weight>(rig: &Rig) {
    for (n, count) in [
        (1, 300),
        (2, 67),
        (15, 1001),
        (16, 33),
        (17, 35),
        (32, 9),
        (33, 7),
        (64, 5),
        (127, 3),
        (128, 2),
    ] {
        let graphs: Vec<Graph<T>> =
            (0..count.min(13)).map(|seed| Weights::Full.graph(n, 3.0, seed as u64)).collect();
        assert_eq!(check(rig, &graphs, count, n % 2 == 1), 0);
    }
}

fn several_blocked_graphs<T: Number + Weight>(rig: &Rig) {
    for weights in Weights::ALL {
        trying!("{weights:?}");
        let graphs: Vec<Graph<T>> = (0..2).map(|seed| weights.graph(BLOCKED, 3.0, seed)).collect();
        assert_eq!(check(rig, &graphs, rig.sized(3, 150), false), 0);
    }
}

/// Graphs that need care are solved in groups, and a grid has at most 65535 rows.
fn more_graphs_than_are_solved_at_once(rig: &Rig) {
    let graph = |weight| Graph::<f32>::from_arcs(2, [(0, 1, weight), (1, 0, 3.0)]);
    let count = rig.sized(6303, 3 * 66_001);
    assert_eq!(check(rig, &[graph(1.0), graph(f64::NAN), graph(2.5)], count, false), count / 3);
    // Each of these takes whole blocks for itself, which is too slow to emulate.
    if rig.target != Target::Emulated {
        let graph = |weight| Graph::<i32>::from_arcs(2, [(0, 1, weight), (1, 0, 3.0)]);
        assert_eq!(check(rig, &[graph(-1.0), graph(-4.0), graph(-3.0)], count, true), count / 3);
    }
}

fn empty_and_misshapen_batches(rig: &Rig) {
    for (count, n) in [(0, 5), (5, 0), (0, usize::MAX)] {
        let report = solve::<f32>(rig, count, n, &mut Vec::new(), &mut Vec::new()).unwrap();
        assert_eq!(report.failures().len(), 0);
    }
    let mut cells = vec![1; 8];
    assert_invalid(solve(rig, 3, 2, &mut cells, &mut Vec::new()), "batch");
    assert_invalid(solve(rig, usize::MAX, 2, &mut cells, &mut Vec::new()), "batch");
    assert_invalid(solve(rig, 2, 2, &mut cells, &mut vec![0; 4]), "predecessors");
    assert_eq!(cells, [1; 8]);
}
