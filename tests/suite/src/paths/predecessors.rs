//! Predecessors where the textbook rule makes cycles of them, and the routes read from them.

use super::check::{Outcome, distances, solve};
use super::{BLOCKED, Weights};
use crate::case::assert_invalid;
use crate::rig::{Layout, Memory, Rig};
use ferrokern::{ErrorKind, PathOptions, Weight, shortest_path};
use ferrokern_test_support::paths::{self, Tolerance, assert_tree};
use ferrokern_test_support::{Graph, Number, Rng};

cases! {
    InBothMemories: zero_cycle_across_tiles<i32, f32, f64>;
    InBothMemories: absorbed_cycle_across_tiles<f32, f64>;
    InBothMemories: shuffled_roads_with_free_links<i32, f32, f64>;
    InBothMemories: every_arc_is_free<i32, f32>;
    InBothMemories: zero_cycles_of_negative_arcs<i32, f32, f64>;
    InBothMemories: points_of_a_plane_and_a_line<f32, f64>;
    InBothMemories: a_few_free_arcs_among_equal_ones<i32, f32>;
    InBothMemories: long_free_street;
    InBothMemories: whole_numbers_are_never_nearly_equal;
    InBothMemories: rounding_absorbs_most_arcs<f32, f64>;
    InBothMemories: fractions_of_both_signs<f32, f64>;
    InBothMemories: long_descent<f32, f64>;
    InBothMemories: zero_cycles_that_round<f32, f64>;
    InBothMemories: way_that_overflows_is_no_route<i32, f32, f64>;
    InBothMemories: route_whose_last_sum_rounds_to_infinity;
    OnHost: column_major<i32, f32, f64>;
    OnHost: corrupt_predecessors_are_an_error;
}

/// 0 > 3 > 1, and a cycle between 1 and 2, with 2 and 3 far from 0 and 1.
fn assert_route_avoids_cycle<T: Number + Weight>(rig: &Rig, approach: f64, cycle: f64) {
    for (n, two, three) in [(4, 2, 3), (100, 70, 71), (BLOCKED, 64, 65), (261, 259, 260)] {
        let arcs = [(0, three, approach), (three, 1, approach), (1, two, cycle), (two, 1, cycle)];
        let outcome = solve(rig, &Graph::<T>::from_arcs(n, arcs), Layout::dense(n, n), true);
        outcome.result.unwrap();
        assert_eq!(
            shortest_path(&outcome.predecessors, n, 0, two).unwrap(),
            Some(vec![0, three, 1, two])
        );
    }
}

fn zero_cycle_across_tiles<T: Number + Weight>(rig: &Rig) {
    assert_route_avoids_cycle::<T>(rig, 1.0, 0.0);
}

fn absorbed_cycle_across_tiles<T: Number + Weight>(rig: &Rig) {
    assert_route_avoids_cycle::<T>(rig, 1e17, 1.0);
}

/// A grid of two-way streets, with its junctions in random order.
fn roads<T: Number + Weight>(side: usize, seed: u64, weight: impl Fn(&mut Rng) -> f64) -> Graph<T> {
    let (n, mut rng) = (side * side, Rng::with_seed(seed));
    let east = (0..n).filter(|from| from % side != side - 1).map(|from| (from, from + 1));
    let streets = east.chain((side..n).map(|to| (to - side, to)));
    let arcs = streets.flat_map(|(from, to)| {
        let weight = weight(&mut rng);
        [(from, to, weight), (to, from, weight)]
    });
    Graph::from_arcs(n, arcs).shuffled(seed)
}

fn shuffled_roads_with_free_links<T: Number + Weight>(rig: &Rig) {
    for side in [5, 11, rig.sized(14, 24)] {
        let graph =
            roads::<T>(side, 1, |rng| if rng.u8(..3) == 0 { 0.0 } else { rng.f64() * 30.0 });
        distances(rig, &graph, Tolerance::rounding::<T>());
    }
}

/// Every arc is on a shortest path, so no list of useful arcs is short.
fn every_arc_is_free<T: Number + Weight>(rig: &Rig) {
    for n in [20, BLOCKED] {
        distances(rig, &Graph::<T>::random(n, 0.9, 2, |_| 0.0), Tolerance::EXACT);
    }
}

fn zero_cycles_of_negative_arcs<T: Number + Weight>(rig: &Rig) {
    // Eighths, whose sums are exact.
    let step = if T::EPSILON == 0.0 { 1.0 } else { 0.125 };
    for side in [4, 12] {
        let level = roads::<T>(side, 3, |rng| f64::from(rng.u8(..3)) * step);
        distances(rig, &level.tilted(4, |rng| f64::from(rng.u8(..)) * step), Tolerance::EXACT);
    }
}

/// Rounding takes many distances below the arc between their ends.
fn points_of_a_plane_and_a_line<T: Number + Weight>(rig: &Rig) {
    let (n, mut rng) = (rig.sized(150, 900), Rng::with_seed(1));
    let points: Vec<_> = (0..n).map(|_| [rng.f64(), rng.f64()]).collect();
    for (width, height) in [(1.0, 1.0), (1.0, 0.0), (3e6, 0.0)] {
        let arcs = (0..n * n).map(|cell| {
            let ([x, y], [to_x, to_y]) = (points[cell / n], points[cell % n]);
            (cell / n, cell % n, (width * (x - to_x)).hypot(height * (y - to_y)))
        });
        distances(rig, &Graph::<T>::from_arcs(n, arcs), Tolerance::rounding::<T>());
    }
}

fn a_few_free_arcs_among_equal_ones<T: Number + Weight>(rig: &Rig) {
    let n = rig.sized(150, 1100);
    let graph = Graph::<T>::random(n, 1.0, 2, |rng| if rng.usize(..n) < 2 { 0.0 } else { 3.0 });
    distances(rig, &graph, Tolerance::EXACT);
    distances(rig, &graph.tilted(3, |rng| rng.u8(..).into()), Tolerance::EXACT);
}

/// Its vertices can only be attached one after another.
fn long_free_street(rig: &Rig) {
    let arcs = (1..200).flat_map(|to| [(to - 1, to, 0.0), (to, to - 1, 0.0)]);
    distances(rig, &Graph::<f32>::from_arcs(200, arcs), Tolerance::EXACT);
}

fn whole_numbers_are_never_nearly_equal(rig: &Rig) {
    for n in [3, BLOCKED] {
        let graph = Graph::<f32>::from_arcs(n, [(0, 1, 8e6), (1, 2, 8e6), (0, 2, 16e6 + 1.0)]);
        assert_eq!(route(rig, &graph, 2), Some(vec![0, 1, 2]));
    }
}

fn rounding_absorbs_most_arcs<T: Number + Weight>(rig: &Rig) {
    for side in [6, 12] {
        let graph = roads::<T>(side, 5, |rng| rng.f64() * if rng.bool() { 1e17 } else { 1.0 });
        distances(rig, &graph, Tolerance::rounding::<T>());
    }
}

/// For weights of up to 100 whose sums cancel.
fn cancelling<T: Number>() -> Tolerance {
    Tolerance { absolute: 6400.0 * T::EPSILON, ..Tolerance::rounding::<T>() }
}

fn fractions_of_both_signs<T: Number + Weight>(rig: &Rig) {
    for side in [4, 10, 13] {
        let graph = roads::<T>(side, 6, |rng| 0.01 + rng.f64()).tilted(7, |rng| rng.f64() * 100.0);
        distances(rig, &graph, cancelling::<T>());
    }
}

/// Distances grow so far beyond any weight that their rounding dwarfs that of the arcs.
fn long_descent<T: Number + Weight>(rig: &Rig) {
    const DROP: f64 = 1000.3;
    for n in [120, 400] {
        let mut rng = Rng::with_seed(8);
        let pairs = (1..=2).flat_map(|step| (step..n).map(move |to| (to - step, to)));
        let arcs = pairs.flat_map(|(high, low)| {
            let steps = (low - high) as f64;
            // One double step is nearly as long as two single ones.
            let mut level = || steps * (1.0 + rng.f64() / 100.0);
            [(high, low, level() - steps * DROP), (low, high, level() + steps * DROP)]
        });
        let rounding = Tolerance::rounding::<T>();
        let tolerance = Tolerance { absolute: rounding.relative * n as f64 * DROP, relative: 0.0 };
        distances(rig, &Graph::<T>::from_arcs(n, arcs).shuffled(9), tolerance);
    }
}

/// Rounding can make such a cycle negative. If it does not, the walks must still be sound.
fn zero_cycles_that_round<T: Number + Weight>(rig: &Rig) {
    let mut solved = 0;
    for seed in 0..12 {
        trying!("seed {seed}");
        let n = [9, 40, BLOCKED][seed as usize % 3];
        let mut graph = Graph::<T>::ring(n, 0.7);
        let weight = Rng::with_seed(seed).f64() * 100.0;
        graph.set(2, 3, -weight);
        graph.set(3, 2, weight);
        graph.set(5, 6, weight / 3.0);
        graph.set(6, 5, -weight / 3.0);
        let graph = graph.shuffled(seed);
        let Outcome { result, cells, predecessors } = solve(rig, &graph, Layout::dense(n, n), true);
        if let Err(error) = result {
            assert_eq!(error.kind(), ErrorKind::NegativeCycle, "{error}");
            continue;
        }
        solved += 1;
        for (source, (tree, row)) in predecessors.chunks(n).zip(cells.chunks(n)).enumerate() {
            assert_tree(source, tree, row, |from, to| graph.weight(from, to), cancelling::<T>());
        }
    }
    assert!(solved > 0, "no graph was solved, so no walk was checked");
}

fn route<T: Number + Weight>(rig: &Rig, graph: &Graph<T>, to: usize) -> Option<Vec<usize>> {
    let outcome = solve(rig, graph, Layout::dense(graph.n, graph.n), true);
    outcome.result.unwrap();
    shortest_path(&outcome.predecessors, graph.n, 0, to).unwrap()
}

/// The distance is the largest that there is, and the other way is twice as long.
fn way_that_overflows_is_no_route<T: Number + Weight>(rig: &Rig) {
    let most = if T::EPSILON == 0.0 { T::HIGHEST - 1.0 } else { T::HIGHEST };
    for (n, [long, short]) in [(5, [1, 2]), (5, [2, 1]), (BLOCKED, [1, 100])] {
        let arcs =
            [(0, long, most), (long, 3, most), (0, short, most / 2.0), (short, 3, most / 2.0)];
        // The free arc rules out the GPU's quick way to predecessors.
        for free in [&[][..], &[(3, 4, 0.0)]] {
            let graph = Graph::<T>::from_arcs(n, [&arcs, free].concat());
            assert_eq!(route(rig, &graph, 3), Some(vec![0, short, 3]));
        }
    }
}

/// Summed from its far end the path is `f64::MAX` long, but from its source it overflows.
fn route_whose_last_sum_rounds_to_infinity(rig: &Rig) {
    let step = f64::MAX - f64::MAX.next_down();
    let arcs = [(0, 2, f64::MAX - step), (2, 1, 0.625 * step), (1, 3, 0.625 * step)];
    assert_eq!(route(rig, &Graph::<f64>::from_arcs(4, arcs), 3), Some(vec![0, 2, 1, 3]));
}

fn column_major<T: Number + Weight>(rig: &Rig) {
    for (n, weights) in [
        (27, Weights::Full),
        (100, Weights::Signed),
        (BLOCKED, Weights::Small),
        (BLOCKED, Weights::Huge),
    ] {
        let (graph, layout) = (weights.graph::<T>(n, 3.0, 8), Layout::padded(n, n, 1, 2));
        let mut field = layout.spread(&graph.transposed().weights);
        let mut predecessors = vec![i32::POISON; n * n];
        let matrix = layout.host_mut(&mut field).unwrap().transpose();
        let result = rig
            .context()
            .floyd_warshall_with(matrix, PathOptions::new().predecessors(&mut predecessors));
        let cells = Graph { n, weights: layout.gather(&field) }.transposed().weights;
        let outcome = Outcome { result: result.map(drop), cells, predecessors };
        outcome.assert_is(&paths::solve(&graph), &graph, Memory::Host, weights.tolerance::<T>());
    }
}

fn corrupt_predecessors_are_an_error(rig: &Rig) {
    let mut tree = solve(rig, &Graph::<i32>::ring(3, 1.0), Layout::dense(3, 3), true).predecessors;
    assert_eq!(shortest_path(&tree, 3, 1, 0).unwrap(), Some(vec![1, 2, 0]));
    assert_eq!(shortest_path(&tree, 3, 1, 1).unwrap(), Some(vec![1]));
    assert_invalid(shortest_path(&tree, 3, 0, 3), "no vertex 3");
    assert_invalid(shortest_path(&tree, 2, 0, 1), "predecessors");
    for before in [2, 7, -1] {
        tree[1] = before;
        assert_invalid(shortest_path(&tree, 3, 0, 2), "do not lead back");
    }
}
