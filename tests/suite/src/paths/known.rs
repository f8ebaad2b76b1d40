//! Small graphs with known answers, each one a fault that similar libraries have had.

use super::check::{check, distances};
use super::{BLOCKED, spread, spread_vertex};
use crate::case::assert_invalid;
use crate::rig::{Layout, Rig};
use approx::assert_relative_eq;
use ferrokern::{MatMut, PathOptions, Weight, shortest_path};
use ferrokern_test_support::paths::{Answer, Tolerance};
use ferrokern_test_support::{Graph, Number};

cases! {
    InBothMemories: zero_is_an_edge<i32, f32, f64>;
    InBothMemories: tiny_weights_are_edges<f32, f64>;
    InBothMemories: negative_zero_is_zero<f32, f64>;
    InBothMemories: negative_arc_reaches_nothing_new<i32, f32, f64>;
    InBothMemories: positive_self_loop_is_ignored<i32, f32, f64>;
    InBothMemories: cycle_of_weight_zero_is_solved<i32, f32, f64>;
    InBothMemories: detour_that_overflows_is_harmless;
    InBothMemories: arcs_have_a_direction<i32, f32, f64>;
    InBothMemories: no_edges_at_all<i32, f32, f64>;
    OnHost: column_major_keeps_the_direction<i32, f32, f64>;
    OnHost: empty_and_oblong_matrices;
}

/// The distance between two of three vertices. It must be the same when they are the whole graph
/// as when they lie in different tiles of a larger one.
fn distance<T: Number + Weight>(
    rig: &Rig,
    arcs: &[(usize, usize, f64)],
    from: usize,
    to: usize,
) -> f64 {
    let arcs = [arcs, &[(2, 2, f64::INFINITY)]].concat();
    let [alone, among_many] = [3, BLOCKED].map(|n| {
        let all = distances(
            rig,
            &spread::<T>(n, &arcs),
            Tolerance { relative: T::EPSILON, absolute: 0.0 },
        );
        all[spread_vertex(from, 3, n) * n + spread_vertex(to, 3, n)]
    });
    assert_eq!(alone, among_many);
    alone
}

fn zero_is_an_edge<T: Number + Weight>(rig: &Rig) {
    assert_eq!(distance::<T>(rig, &[(0, 1, 0.0), (1, 2, 4.0), (0, 2, 9.0)], 0, 2), 4.0);
}

fn tiny_weights_are_edges<T: Number + Weight>(rig: &Rig) {
    let subnormal = T::EPSILON * 4.0 / T::HIGHEST;
    for tiny in [3e-9, subnormal] {
        let found = distance::<T>(rig, &[(0, 1, tiny), (1, 2, tiny), (0, 2, 1.0)], 0, 2);
        assert_relative_eq!(found, 2.0 * tiny, epsilon = 0.0, max_relative = 1e-7);
    }
}

fn negative_zero_is_zero<T: Number + Weight>(rig: &Rig) {
    // By its bits, -0.0 is larger than any weight, or smaller.
    for weight in [1.0, 1.5] {
        let arcs = [(0, 1, -0.0), (1, 2, weight), (1, 0, -0.0), (1, 1, -0.0)];
        assert_eq!(distance::<T>(rig, &arcs, 0, 2), weight);
    }
    assert_eq!(distance::<T>(rig, &[(0, 1, -0.0), (1, 2, -0.0), (0, 2, 0.5)], 0, 2), 0.0);
}

fn negative_arc_reaches_nothing_new<T: Number + Weight>(rig: &Rig) {
    assert_eq!(distance::<T>(rig, &[(2, 0, -3.0)], 1, 0), f64::INFINITY);
}

fn positive_self_loop_is_ignored<T: Number + Weight>(rig: &Rig) {
    for weight in [8.0, 70_000.5, T::HIGHEST - 1.0] {
        assert_eq!(distance::<T>(rig, &[(1, 1, weight), (0, 1, 3.0)], 1, 1), 0.0);
    }
}

fn cycle_of_weight_zero_is_solved<T: Number + Weight>(rig: &Rig) {
    assert_eq!(distance::<T>(rig, &[(0, 1, 3.0), (1, 2, 6.0), (2, 0, -9.0)], 2, 1), -6.0);
}

fn detour_that_overflows_is_harmless(rig: &Rig) {
    let arcs = [(0, 1, 1.5e9), (1, 2, 1.5e9), (0, 2, 5.0)];
    assert_eq!(distance::<i32>(rig, &arcs, 0, 2), 5.0);
    assert_eq!(
        check(rig, &spread::<i32>(3, &arcs[..2]), Tolerance::EXACT),
        Answer::Overflow(vec![(0, 2)])
    );
}

const ONE_WAY: [(usize, usize, f64); 2] = [(1, 0, 4.0), (2, 1, 1.0)];

fn arcs_have_a_direction<T: Number + Weight>(rig: &Rig) {
    assert_eq!(distance::<T>(rig, &ONE_WAY, 2, 0), 5.0);
    assert_eq!(distance::<T>(rig, &ONE_WAY, 0, 2), f64::INFINITY);
}

fn no_edges_at_all<T: Number + Weight>(rig: &Rig) {
    assert_eq!(distance::<T>(rig, &[], 0, 1), f64::INFINITY);
}

fn column_major_keeps_the_direction<T: Number + Weight>(rig: &Rig) {
    let layout = Layout::padded(3, 3, 0, 2);
    let mut field = layout.spread(&Graph::<T>::from_arcs(3, ONE_WAY).transposed().weights);
    let mut predecessors = [0; 9];
    let matrix = layout.host_mut(&mut field).unwrap().transpose();
    rig.context()
        .floyd_warshall_with(matrix, PathOptions::new().predecessors(&mut predecessors))
        .unwrap();
    assert_eq!([field[layout.index(0, 2)], field[layout.index(2, 0)]], [T::of(5.0), T::NO_EDGE]);
    assert_eq!(shortest_path(&predecessors, 3, 2, 0).unwrap(), Some(vec![2, 1, 0]));
    assert_eq!(shortest_path(&predecessors, 3, 0, 2).unwrap(), None);
}

fn empty_and_oblong_matrices(rig: &Rig) {
    let context = rig.context();
    context.floyd_warshall(MatMut::<f32>::new(&mut [], 0, 0).unwrap()).unwrap();
    let mut cells = [1; 6];
    assert_invalid(context.floyd_warshall(MatMut::new(&mut cells, 2, 3).unwrap()), "square");
    let mut too_few = [0; 3];
    let options = PathOptions::new().predecessors(&mut too_few);
    assert_invalid(
        context.floyd_warshall_with(MatMut::new(&mut cells, 2, 2).unwrap(), options),
        "predecessors",
    );
    assert_eq!(cells, [1; 6]);
}
