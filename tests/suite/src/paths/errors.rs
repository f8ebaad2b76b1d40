//! Graphs that have no answer, and those at the very edge of having one.

use super::check::{Outcome, check, distances};
use super::{BLOCKED, SIZES, Weights, huge_unit, spread};
use crate::rig::{Memory, Rig};
use ferrokern::{MatMut, Weight};
use ferrokern_test_support::paths::{self, Answer, Tolerance};
use ferrokern_test_support::{Graph, Number, Rng};
use std::collections::HashSet;
use std::mem::discriminant;

cases! {
    InBothMemories: invalid_weight_is_named<f32, f64>;
    InBothMemories: negative_self_loop<i32, f32, f64>;
    InBothMemories: negative_cycle_that_runs_away<i32, f32, f64>;
    InBothMemories: one_negative_cycle_among_good_arcs<i32, f32, f64>;
    InBothMemories: overflow_in_each_direction<i32, f32, f64>;
    InBothMemories: limits_of_i32;
    InBothMemories: huge_weights_of_both_signs<i32, f32, f64>;
    OnHost: column_major_names_the_callers_cell;
}

const EXACT: Tolerance = Tolerance::EXACT;

fn invalid_weight_is_named<T: Number + Weight>(rig: &Rig) {
    for n in SIZES {
        let cells = [(0, 0), (n - 1, n - 1), (1, n - 1), (n / 2, 2)];
        for (cell, weight) in
            cells.into_iter().zip([f64::NAN, f64::NEG_INFINITY, -f64::NAN, f64::NEG_INFINITY])
        {
            let mut graph = Weights::Small.graph::<T>(n, 4.0, 1);
            // An invalid weight comes before any other fault.
            graph.set(3, 3, if cell.0 == 1 { -1.0 } else { 0.0 });
            graph.set(cell.0, cell.1, weight);
            assert_eq!(check(rig, &graph, EXACT), Answer::InvalidWeight(vec![cell]));
        }
    }
}

fn negative_self_loop<T: Number + Weight>(rig: &Rig) {
    for n in [1, 2, 100, BLOCKED] {
        let graph = Graph::<T>::from_arcs(n, [(n - 1, n - 1, -1.0)]);
        assert_eq!(check(rig, &graph, EXACT), Answer::NegativeCycle);
    }
}

/// The values double with each pivot, and wrap or reach -infinity long before the last.
fn negative_cycle_that_runs_away<T: Number + Weight>(rig: &Rig) {
    for (n, weight) in [(64, -1.0), (BLOCKED, -1.0), (64, T::LOWEST), (BLOCKED, T::LOWEST)] {
        let mut graph = Graph::<T>::random(n, 1.0, 0, |_| weight);
        (0..n).for_each(|vertex| graph.set(vertex, vertex, 0.0));
        assert_eq!(check(rig, &graph, EXACT), Answer::NegativeCycle);
    }
}

/// Most vertices only reach the cycle or are reached from it, and must not be named.
fn one_negative_cycle_among_good_arcs<T: Number + Weight>(rig: &Rig) {
    for n in SIZES {
        let forward =
            (0..n).flat_map(|from| (from + 1..n.min(from + 4)).map(move |to| (from, to, 2.0)));
        let graph = Graph::<T>::from_arcs(n, forward.chain([(n / 2 + 2, n / 2, -3.0)]));
        assert_eq!(check(rig, &graph.shuffled(2), EXACT), Answer::NegativeCycle);

        let mut ring = Graph::<T>::ring(n, 1.0);
        ring.set(0, 1, -(n as f64));
        assert_eq!(check(rig, &ring.shuffled(3), EXACT), Answer::NegativeCycle);
    }
}

fn overflow_in_each_direction<T: Number + Weight>(rig: &Rig) {
    for (n, sign) in [(3, 1.0), (3, -1.0), (BLOCKED, 1.0), (BLOCKED, -1.0)] {
        let weight = sign * 5.0 * huge_unit::<T>();
        let graph = spread::<T>(n, &[(2, 1, weight), (1, 0, weight)]);
        assert_eq!(check(rig, &graph, EXACT), Answer::Overflow(vec![(n - 1, 0)]));
    }
    // No arc is near the limit, only the sum of many.
    let ring = Graph::<T>::ring(BLOCKED, huge_unit::<T>() / 16.0).shuffled(4);
    assert!(matches!(check(rig, &ring, EXACT), Answer::Overflow(_)));
}

fn limits_of_i32(rig: &Rig) {
    let (highest, lowest) = (f64::from(i32::MAX), f64::from(i32::MIN));
    for n in [3, BLOCKED] {
        let path = |first, second| spread::<i32>(n, &[(0, 1, first), (1, 2, second)]);
        assert_eq!(distances(rig, &path(highest - 8.0, 7.0), EXACT)[n - 1], highest - 1.0);
        assert_eq!(distances(rig, &path(lowest + 7.0, -7.0), EXACT)[n - 1], lowest);
        assert_eq!(distances(rig, &path(highest - 1.0, lowest), EXACT)[n - 1], -2.0);
        // The largest i32 means unreachable, so it is no distance.
        for beyond in [path(highest - 7.0, 7.0), path(lowest + 7.0, -8.0)] {
            assert_eq!(check(rig, &beyond, EXACT), Answer::Overflow(vec![(0, n - 1)]));
        }
    }
}

/// Sums on the way overflow in both directions, which must neither hide a cycle nor invent one.
fn huge_weights_of_both_signs<T: Number + Weight>(rig: &Rig) {
    let mut seen = HashSet::new();
    for seed in 0..48 {
        let mut rng = Rng::with_seed(seed);
        let lightest = if seed % 4 == 0 { 0 } else { -5 };
        let mut arc =
            || (rng.usize(..6), rng.usize(..6), f64::from(rng.i8(lightest..8)) * huge_unit::<T>());
        let arcs: Vec<_> = (0..8).map(|_| arc()).filter(|(from, to, _)| from != to).collect();
        trying!("seed {seed}: {arcs:?}");
        let n = if seed % 7 == 0 { BLOCKED } else { 6 };
        seen.insert(discriminant(&check(rig, &spread::<T>(n, &arcs), EXACT)));
    }
    assert_eq!(seen.len(), 3, "the seeds should give distances, overflows and cycles");
}

fn column_major_names_the_callers_cell(rig: &Rig) {
    for arcs in [[(0, 1, 1.0), (1, 2, f64::NAN)], [(0, 1, 3e38), (1, 2, 3e38)]] {
        let graph = Graph::<f32>::from_arcs(3, arcs);
        let mut stored = graph.transposed();
        let result = rig
            .context()
            .floyd_warshall(MatMut::new(&mut stored.weights, 3, 3).unwrap().transpose());
        let outcome = Outcome {
            result: result.map(drop),
            cells: stored.transposed().weights,
            predecessors: Vec::new(),
        };
        outcome.assert_is(&paths::solve(&graph), &graph, Memory::Host, EXACT);
    }
}
