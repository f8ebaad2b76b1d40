//! Sizes and layouts at the edges of every tile and plan.

use super::Weights;
use super::check::solve;
use crate::rig::{Layout, Rig, Target};
use ferrokern::Weight;
use ferrokern_test_support::paths::{self};
use ferrokern_test_support::{Graph, Number};

cases! {
    InBothMemories: ring_at_each_tile_size<i32, f32, f64>;
    OnHost: many_rounds<i32, f32, f64>;
}

fn ring_at_each_tile_size<T: Number + Weight>(rig: &Rig) {
    for n in [2, 16, 32, 64, 128, 192, 256].into_iter().flat_map(|tile| tile - 1..=tile + 1) {
        // Unit arcs are narrowed, and heavy ones are not.
        for weight in [1.0, 5000.0] {
            trying!("n = {n}, arcs of {weight}");
            let outcome = solve(rig, &Graph::<T>::ring(n, weight), Layout::dense(n, n), false);
            outcome.result.unwrap();
            for (cell, &distance) in outcome.cells.iter().enumerate() {
                let (from, to) = (cell / n, cell % n);
                assert_eq!(
                    distance,
                    T::of(((to + n - from) % n) as f64 * weight),
                    "d({from}, {to})"
                );
            }
        }
    }
}

/// Sparse graphs, whose paths are long and depend on every round.
fn many_rounds<T: Number + Weight>(rig: &Rig) {
    let sizes = match rig.target {
        Target::Cpu => [1100, 770, 515, 300],
        Target::Emulated => [645, 643, 385, 260],
        Target::Gpu => [4201, 4096, 3001, 2049],
    };
    for (weights, n) in Weights::ALL.into_iter().zip(sizes) {
        trying!("{weights:?}, n = {n}");
        let graph = weights.graph::<T>(n, 2.5, 7);
        let outcome = solve(rig, &graph, Layout::dense(n, n), false);
        if rig.target == Target::Gpu {
            outcome.spot_check(&graph, weights.tolerance::<T>());
        } else {
            outcome.assert_is(&paths::solve(&graph), &graph, rig.memory, weights.tolerance::<T>());
        }
    }
}
