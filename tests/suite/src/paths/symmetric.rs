//! Symmetric matrices, of which one triangle is solved, and those that are nearly so.

use super::check::{check, distances, solve};
use super::{BLOCKED, Weights, batches, huge_unit};
use crate::case::assert_same_bits;
use crate::rig::{Layout, Rig, Target};
use ferrokern::Weight;
use ferrokern_test_support::paths::{self, Answer, Tolerance};
use ferrokern_test_support::{Graph, Number, emulator};

cases! {
    InBothMemories: each_arithmetic<i32, f32, f64>;
    OnHost: many_rounds<i32, f32, f64>;
    OnEmulator: rows_that_fall_behind;
    InBothMemories: one_cell_that_differs<f32, f64>;
    InBothMemories: padding_is_not_compared;
    InBothMemories: faults_are_the_same<i32, f32, f64>;
    InBothMemories: among_others_in_a_batch;
}

/// Each arc and its reverse get the weight of the lighter.
pub fn undirected<T: Number + Weight>(graph: Graph<T>) -> Graph<T> {
    let n = graph.n;
    let lighter = |(from, to)| graph.weight(from, to).min(graph.weight(to, from));
    let pairs = (0..n).flat_map(|from| (0..n).map(move |to| (from, to)));
    Graph::from_arcs(
        n,
        pairs.map(|pair| (pair.0, pair.1, lighter(pair))).filter(|arc| arc.2.is_finite()),
    )
}

fn each_arithmetic<T: Number + Weight>(rig: &Rig) {
    for weights in [Weights::Small, Weights::Full] {
        distances(rig, &undirected(weights.graph::<T>(BLOCKED, 1.5, 1)), weights.tolerance::<T>());
    }
    // Narrow cells saturate, and then wider ones may.
    for weight in [4001.0, huge_unit::<T>() / 16.0] {
        distances(
            rig,
            &undirected(Graph::<T>::ring(BLOCKED, weight).shuffled(2)),
            Tolerance::EXACT,
        );
    }
}

fn check_halved<T: Number + Weight>(rig: &Rig, weights: Weights, n: usize) {
    trying!("{weights:?}, n = {n}");
    let graph = undirected(weights.graph::<T>(n, 1.3, 3));
    let outcome = solve(rig, &graph, Layout::padded(n, n, 1, 1), false);
    match n {
        ..1200 => {
            outcome.assert_is(&paths::solve(&graph), &graph, rig.memory, weights.tolerance::<T>())
        }
        _ => outcome.spot_check(&graph, weights.tolerance::<T>()),
    }
    // The whole matrix would round its fractions differently on the two sides.
    let mirrored = Graph { n, weights: outcome.cells.clone() }.transposed();
    assert_same_bits(&outcome.cells, &mirrored.weights, "the distances are not symmetric");
}

fn many_rounds<T: Number + Weight>(rig: &Rig) {
    let sizes = match rig.target {
        Target::Cpu => &[97, 258, 701][..],
        Target::Emulated => &[321],
        Target::Gpu => &[1001, 3300, 6099],
    };
    for (&n, weights) in sizes.iter().flat_map(|n| [(n, Weights::Small), (n, Weights::Full)]) {
        check_halved::<T>(rig, weights, n);
    }
}

/// On a tiny GPU, tiles are large and their rows are due only every second or fourth round.
fn rows_that_fall_behind(rig: &Rig) {
    let _tiny_gpu = emulator::set("multiprocessors", 1);
    check_halved::<f32>(rig, Weights::Small, 1250);
    check_halved::<f32>(rig, Weights::Full, 630);
    check_halved::<f64>(rig, Weights::Full, 500);
}

/// The cell is the only short way between its ends, in one direction.
fn one_cell_that_differs<T: Number + Weight>(rig: &Rig) {
    let (n, last) = (BLOCKED, BLOCKED - 1);
    let even = undirected(Graph::<T>::ring(n, 2.5));
    let places = [
        (0, 2),
        (33, 31),
        (5, 70),
        (64, 127),
        (128, 130),
        (1, last),
        (last, 100),
        (last, last - 2),
    ];
    for (from, to) in places.into_iter().step_by(if rig.target == Target::Emulated { 3 } else { 1 })
    {
        for (from, to) in [(from, to), (to, from)] {
            trying!("the arc from {from} to {to}");
            let mut graph = even.clone();
            graph.set(from, to, 0.5);
            let outcome = solve(rig, &graph, Layout::dense(n, n), false);
            outcome.assert_is(&paths::solve(&graph), &graph, rig.memory, Tolerance::EXACT);
        }
    }
    // The least difference that there is.
    let mut graph = even;
    graph.set(last - 1, last, 2.5 - 2.0 * T::EPSILON);
    let cells = solve(rig, &graph, Layout::dense(n, n), false).cells;
    assert!(cells[(last - 1) * n + last].to_f64() < cells[last * n + last - 1].to_f64());
}

/// Where the padding would be if the rows were apart, a dense matrix has the next row's cells.
fn padding_is_not_compared(rig: &Rig) {
    let (n, mut graph) = (BLOCKED, undirected(Weights::Full.graph::<f32>(BLOCKED, 1.5, 4)));
    let outcome = solve(rig, &graph, Layout::padded(n, n, 2, 53), false);
    let mirrored = Graph { n, weights: outcome.cells.clone() }.transposed();
    assert_same_bits(&outcome.cells, &mirrored.weights, "the padding hid the symmetry");
    graph.set(n - 1, 0, 0.25);
    distances(rig, &graph, Tolerance::rounding::<f32>());
}

fn faults_are_the_same<T: Number + Weight>(rig: &Rig) {
    let chain = |first, second| {
        undirected(Graph::<T>::from_arcs(BLOCKED, [(3, 70, first), (70, 135, second)]))
    };
    assert!(check(rig, &chain(1.0, -1.0), Tolerance::EXACT) == Answer::NegativeCycle);
    let huge = 5.0 * huge_unit::<T>();
    let outcome = solve(rig, &chain(huge, huge), Layout::dense(BLOCKED, BLOCKED), false);
    assert_eq!(outcome.result.unwrap_err().cell(), Some((3, 135)));
}

fn among_others_in_a_batch(rig: &Rig) {
    let graph = |seed| Weights::Full.graph::<f64>(BLOCKED, 1.5, seed);
    assert_eq!(
        batches::check(rig, &[undirected(graph(5)), graph(6), undirected(graph(7))], 3, false),
        0
    );
}
