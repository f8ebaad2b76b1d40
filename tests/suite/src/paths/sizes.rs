//! Sizes and layouts at the edges of every tile and plan.

use super::check::{distances, solve};
use super::{BLOCKED, Weights};
use crate::rig::{Layout, Memory, Rig, Target};
use ferrokern::{Context, Weight};
use ferrokern_test_support::paths::{self, Tolerance};
use ferrokern_test_support::{Graph, Number, driver, emulator};

cases! {
    InBothMemories: ring_at_each_tile_size<i32, f32, f64>;
    OnDevice: every_alignment_of_start_and_pitch<i32, f32, f64>;
    OnHost: many_rounds<i32, f32, f64>;
    OnEmulator: many_rounds_of_small_tiles;
    OnDevice: large_tiles<i32, f32, f64>;
    OnEmulator: many_rounds_of_large_tiles;
    OnDevice: portable_build<i32, f32, f64>;
    OnDevice: large_with_predecessors;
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

fn every_alignment_of_start_and_pitch<T: Number + Weight>(rig: &Rig) {
    for (n, weights) in
        [(20, Weights::Full), (132, Weights::Small), (132, Weights::Full), (133, Weights::Small)]
    {
        let graph = weights.graph::<T>(n, 3.0, 1);
        let answer = paths::solve(&graph);
        for (offset, padding) in [(0, 0), (0, 1), (0, 2), (0, 3), (1, 0), (2, 4), (3, 1)] {
            trying!("{weights:?}, n = {n}, offset {offset}, padding {padding}");
            let outcome = solve(rig, &graph, Layout::padded(n, n, offset, padding), padding == 1);
            outcome.assert_is(&answer, &graph, rig.memory, weights.tolerance::<T>());
        }
    }
}

/// Sparse graphs, whose paths are long and depend on every round.
fn many_rounds<T: Number + Weight>(rig: &Rig) {
    let sizes = match rig.target {
        Target::Cpu => [1100, 770, 515, 300],
        Target::Emulated => [645, 643, 385, 260],
        Target::Gpu => [7801, 5601, 3001, 2049],
    };
    for (weights, n) in Weights::ALL.into_iter().zip(sizes) {
        check_distances::<T>(rig, weights, n);
    }
}

fn check_distances<T: Number + Weight>(rig: &Rig, weights: Weights, n: usize) {
    const TOO_LARGE_FOR_THE_TRIPLE_LOOP: usize = 1200;
    trying!("{weights:?}, n = {n}");
    let graph = weights.graph::<T>(n, 2.5, 7);
    let outcome = solve(rig, &graph, Layout::dense(n, n), false);
    if n >= TOO_LARGE_FOR_THE_TRIPLE_LOOP {
        outcome.spot_check(&graph, weights.tolerance::<T>());
    } else {
        outcome.assert_is(&paths::solve(&graph), &graph, rig.memory, weights.tolerance::<T>());
    }
}

/// A real GPU has so many multiprocessors that it keeps to small tiles for much longer.
fn many_rounds_of_small_tiles(rig: &Rig) {
    let _large_gpu = emulator::set("multiprocessors", 132);
    distances(rig, &Weights::Small.graph::<f64>(390, 2.5, 8), Tolerance::EXACT);
    distances(
        &rig.in_memory(Memory::Device),
        &Weights::Full.graph::<i32>(449, 2.5, 9),
        Tolerance::EXACT,
    );
}

/// Near the least size that is solved in large tiles, of which there must be eight for each
/// multiprocessor.
pub fn size_for_large_tiles() -> usize {
    let tiles = (8 * driver::multiprocessors() - 1).isqrt() + 1;
    tiles * 128 - 61
}

fn large_tiles<T: Number + Weight>(rig: &Rig) {
    for weights in Weights::ALL {
        check_distances::<T>(rig, weights, size_for_large_tiles());
    }
}

/// Tile rows outside the cross fall several rounds behind.
fn many_rounds_of_large_tiles(rig: &Rig) {
    let _tiny_gpu = emulator::set("multiprocessors", 1);
    check_distances::<f32>(rig, Weights::Small, 999);
    check_distances::<f32>(rig, Weights::Full, 503);
    let launches = emulator::launches();
    assert!(launches["TILE_128_U16"] > 0 && launches["TILE_128_F32"] > 0, "the tiles were small");
}

/// It cuts a round into launches at another place.
fn portable_build<T: Number + Weight>(rig: &Rig) {
    let context = Context::builder().backend(rig.backend()).portable_ptx(true).build().unwrap();
    let portable = Rig::sharing(rig.target, rig.memory, context);
    assert_eq!(portable.device().ptx_target(), "sm_70");
    for (weights, n) in Weights::ALL.into_iter().zip([515, 385, 199, BLOCKED]) {
        check_distances::<T>(&portable, weights, n);
    }
}

fn large_with_predecessors(rig: &Rig) {
    let n = rig.sized(2 * BLOCKED, 2500);
    for (weights, degree) in [(Weights::Full, 3.0), (Weights::Small, n as f64)] {
        let graph = weights.graph::<f32>(n, degree, 10);
        solve(rig, &graph, Layout::padded(n, n, 0, 5), true)
            .spot_check(&graph, weights.tolerance::<f32>());
    }
}
