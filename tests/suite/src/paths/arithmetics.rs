//! Each kind of arithmetic that a solve can choose, and the edges between them.

use super::check::{check, distances, solve};
use super::{BLOCKED, SIZES, Weights, huge_unit, spread};
use crate::case::{assert_fails, assert_same_bits, for_all};
use crate::rig::{Layout, Rig};
use ferrokern::{ErrorKind, Weight};
use ferrokern_test_support::paths::Tolerance;
use ferrokern_test_support::{Graph, Number};
use proptest::sample::select;

cases! {
    InBothMemories: each_family_at_each_size<i32, f32, f64>;
    InBothMemories: any_graph<i32, f32, f64>;
    InBothMemories: narrowing_at_its_limit<i32, f32, f64>;
    InBothMemories: narrowing_saturates_and_falls_back<i32, f32, f64>;
    InBothMemories: whole_f64_at_the_limit_of_32_bits;
    InBothMemories: one_weight_rules_out_narrowing<i32, f32, f64>;
    InBothMemories: negative_i32_past_the_precision_of_f32;
    InBothMemories: tiny_f64_beside_huge;
    InBothMemories: tiny_f64_cycle_keeps_its_sign_beside_huge;
}

const EXACT: Tolerance = Tolerance::EXACT;

fn each_family_at_each_size<T: Number + Weight>(rig: &Rig) {
    for weights in Weights::ALL {
        for n in SIZES {
            trying!("{weights:?}");
            distances(rig, &weights.graph::<T>(n, 3.0, n as u64), weights.tolerance::<T>());
        }
    }
}

fn any_graph<T: Number + Weight>(rig: &Rig) {
    let inputs =
        (select(&Weights::ALL), 1..170_usize, select(&[0.7, 2.0, 12.0, 200.0]), 0..1000_u64);
    for_all(rig.sized(16, 64), inputs, |(weights, n, degree, seed)| {
        check(rig, &weights.graph::<T>(n, degree, seed), weights.tolerance::<T>());
    });
}

/// 0x7FFF means unreachable in 16 bits.
fn narrowing_at_its_limit<T: Number + Weight>(rig: &Rig) {
    for longest in [0x7FFF - 4096, 0x7FFE, 0x7FFF, 0x8000, 0x1_0001] {
        let weights = (0..longest).step_by(4095).map(|done| f64::from((longest - done).min(4095)));
        let chain: Vec<_> =
            weights.enumerate().map(|(from, weight)| (from, from + 1, weight)).collect();
        assert_eq!(
            distances(rig, &spread::<T>(BLOCKED, &chain), EXACT)[BLOCKED - 1],
            f64::from(longest)
        );
    }
}

fn narrowing_saturates_and_falls_back<T: Number + Weight>(rig: &Rig) {
    for n in [100, 130, BLOCKED] {
        let all = distances(rig, &Graph::<T>::ring(n, 4001.0).shuffled(1), EXACT);
        assert!(all.contains(&(4001.0 * (n - 1) as f64)));
    }
}

fn whole_f64_at_the_limit_of_32_bits(rig: &Rig) {
    const STEP: f64 = (i32::MAX / 8) as f64;
    for last in [6.0, 7.0, 8.0, STEP] {
        let weights = [STEP; 8].into_iter().chain([last]);
        let chain: Vec<_> =
            weights.enumerate().map(|(from, weight)| (from, from + 1, weight)).collect();
        assert_eq!(
            distances(rig, &spread::<f64>(BLOCKED, &chain), EXACT)[BLOCKED - 1],
            8.0 * STEP + last
        );
    }
}

fn one_weight_rules_out_narrowing<T: Number + Weight>(rig: &Rig) {
    for weight in [0.5, 4096.0, 65_537.0, -1.0] {
        // The last cell of a row of odd length, and the only way to the last vertex.
        let mut graph = Graph::<T>::ring(BLOCKED, 3.0);
        graph.set(BLOCKED - 2, BLOCKED - 1, weight);
        distances(rig, &graph, EXACT);
    }
}

fn negative_i32_past_the_precision_of_f32(rig: &Rig) {
    for n in [27, BLOCKED] {
        // Odd weights, with the longest path just under 2^24, just over it, and far over it.
        for total in [(1 << 24) - 2 * n, (1 << 24) + (1 << 22), 2_000_000_000] {
            let weight = ((total / n) | 1) as f64;
            for sign in [1.0, -1.0] {
                let chain =
                    (1..n).map(|to| (to - 1, to, if to == 1 { -1.0 } else { sign * weight }));
                distances(rig, &Graph::<i32>::from_arcs(n, chain).shuffled(5), EXACT);
            }
        }
    }
}

/// Scaling the weights down to make room must not round the tiny ones away.
fn tiny_f64_beside_huge(rig: &Rig) {
    let (tiny, huge) = (f64::from_bits(3), 7.0 * huge_unit::<f64>());
    for (n, sign) in [(5, 1.0), (5, -1.0), (BLOCKED, 1.0), (BLOCKED, -1.0)] {
        let graph =
            Graph::<f64>::from_arcs(n, [(0, 1, tiny), (1, n - 1, tiny), (2, 3, sign * huge)]);
        let outcome = solve(rig, &graph, Layout::dense(n, n), true);
        outcome.result.unwrap();
        let found = [outcome.cells[n - 1], outcome.cells[2 * n + 3]];
        assert_same_bits(&found, &[2.0 * tiny, sign * huge], "the distances");
        assert_eq!(outcome.predecessors[n - 1], 1);
    }
}

/// Rounded to the nearest, the first two arcs scale to 0 and the third to less.
fn tiny_f64_cycle_keeps_its_sign_beside_huge(rig: &Rig) {
    let tiny = 2e-312;
    for (n, huge) in [(5, f64::MAX), (5, f64::MIN), (BLOCKED, f64::MAX)] {
        let close_with = |weight| {
            let arcs = [(0, 1, tiny), (1, 2, tiny), (2, 0, weight), (3, n - 1, huge)];
            solve(rig, &Graph::<f64>::from_arcs(n, arcs), Layout::dense(n, n), true)
        };
        let level = close_with(-2.0 * tiny);
        level.result.unwrap();
        let found = [level.cells[2], level.cells[2 * n + 1], level.cells[4 * n - 1]];
        assert_same_bits(&found, &[2.0 * tiny, -tiny, huge], "the distances");
        let falling = close_with((-2.0 * tiny).next_down());
        assert_fails(falling.result, ErrorKind::NegativeCycle, "negative cycle");
    }
}
