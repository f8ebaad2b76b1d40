//! Launches every kernel on the least work that reaches it, for compute-sanitizer.

use crate::case::assert_fails;
use crate::minplus::{Operands, shape_for_large_tiles};
use crate::paths::sizes::size_for_large_tiles;
use crate::paths::symmetric::undirected;
use crate::paths::{BLOCKED, SIZES, Weights, batches};
use crate::rig::{Layout, Memory, Rig};
use crate::{add, mean, network, traffic, weighted_mean};
use ferrokern::cuda::PathOptions;
use ferrokern::{AddElement, ErrorKind, MeanElement, Method, Weight};
use ferrokern_test_support::{Graph, Number, emulator};
use std::ops::ControlFlow;

cases! {
    OnGpu: on_little_work;
    OnGpu: of_networks;
    OnGpu: of_panels;
    OnGpu: of_large_tiles;
    OnEmulator: none_is_missed;
}

fn adds<T: Number + AddElement>(rig: &Rig) {
    for offsets in [[0; 3], [1, 2, 3]] {
        add::check::<T>(rig, 5003, offsets, 1);
    }
}

fn means<T: Number + MeanElement>(rig: &Rig) {
    for (rows, cols) in [(1030, 1), (9, 150), (2, 70_001), (3000, 21)] {
        mean::check::<T>(rig, Layout::padded(rows, cols, 1, 2), 1);
    }
    weighted_mean::check::<T, f32>(rig, Layout::padded(9, 700, 1, 2), true);
}

fn paths<T: Number + Weight>(rig: &Rig) {
    for &n in &SIZES[..5] {
        batches::check::<T>(rig, &[Weights::Full.graph(n, 3.0, 1), Graph::ring(n, -1.0)], 3, false);
    }
    batches::check::<T>(
        rig,
        &[Weights::Full.graph(BLOCKED, 3.0, 1), Weights::Full.graph(130, 3.0, 1)],
        4,
        false,
    );
    for (n, weight) in [(27, 0.7), (101, 3.0)] {
        batches::check::<T>(rig, &[Graph::ring(n, weight)], 3, false);
    }
    for weights in [Weights::Small, Weights::Full] {
        batches::check::<T>(rig, &[undirected(weights.graph(BLOCKED, 1.5, 1))], 1, false);
    }
    batches::check::<T>(rig, &[Graph::ring(BLOCKED, 5000.0)], 1, false);
    for weights in Weights::ALL {
        let trees = matches!(weights, Weights::Small | Weights::Signed);
        batches::check::<T>(rig, &[weights.graph(BLOCKED, 3.0, 2)], 1, trees);
        Operands::<T>::random(weights, (70, 35, 67), 3).check(rig, 1).unwrap();
    }
}

fn on_little_work(rig: &Rig) {
    let adds = [adds::<u8>, adds::<i32>, adds::<i64>, adds::<f32>, adds::<f64>];
    let means = [means::<u8>, means::<u16>, means::<i32>, means::<f32>, means::<f64>];
    for run in adds.into_iter().chain(means).chain([paths::<i32>, paths::<f32>, paths::<f64>]) {
        run(rig);
    }
}

fn of_networks(rig: &Rig) {
    network::launch_every_kernel(rig);
    traffic::braess_has_its_exact_answer(rig);
}

fn of_panels(rig: &Rig) {
    fn panels<T: Number + Weight>(rig: &Rig, n: usize) {
        // Graphs of several sizes go to panels even if they are few.
        let sizes = [n, n + 1, n + 2, n + 3, n + 4];
        let kinds = [Weights::Full, Weights::Signed].into_iter().cycle();
        let graphs =
            sizes.into_iter().zip(kinds).flat_map(|(n, it)| it.graph::<T>(n, 3.0, 1).weights);
        let mut cells = rig.buffer(&graphs.collect::<Vec<_>>());
        let batch = rig.stream().floyd_warshall_ragged(&sizes, &mut cells, PathOptions::new());
        assert_eq!(batch.unwrap().failures().len(), 0);
    }
    for n in [177, 193] {
        panels::<i32>(rig, n);
        panels::<f32>(rig, n);
        panels::<f64>(rig, n);
    }
}

/// These run only on a graph that a sanitizer would take far too long over, so each solve is
/// cancelled after two rounds. `paths::sizes::large_tiles` checks their results.
fn of_large_tiles(rig: &Rig) {
    fn start<T: Number + Weight>(rig: &Rig, weights: Weights) {
        let n = size_for_large_tiles();
        let mut cells = rig.buffer(&weights.graph::<T>(n, 3.0, 3).weights);
        let stop = |done| match done * (n as f64) < 0.5 * 128.0 {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        let result = rig.stream().floyd_warshall_batch(
            1,
            n,
            &mut cells,
            PathOptions::new().method(Method::Dense).progress(stop),
        );
        assert_fails(result, ErrorKind::Cancelled, "cancelled");
    }
    start::<f64>(rig, Weights::Small);
    start::<i32>(rig, Weights::Full);
    start::<f32>(rig, Weights::Full);
    start::<f32>(rig, Weights::Signed);
    start::<f64>(rig, Weights::Full);

    let (rows, _, cols) = shape_for_large_tiles();
    let shape = (rows, 2, cols);
    Operands::<i32>::random(Weights::Full, shape, 4).check(rig, 0).unwrap();
    Operands::<f32>::random(Weights::Full, shape, 4).check(rig, 0).unwrap();
    Operands::<f32>::random(Weights::Signed, shape, 4).check(rig, 0).unwrap();
    Operands::<f64>::random(Weights::Full, shape, 4).check(rig, 0).unwrap();
}

fn none_is_missed(rig: &Rig) {
    let rig = &rig.in_memory(Memory::Device);
    on_little_work(rig);
    of_networks(rig);
    of_panels(rig);
    of_large_tiles(rig);
    let mut missed = emulator::launches();
    missed.retain(|_, &mut count| count == 0);
    assert!(missed.is_empty(), "these kernels never ran: {:?}", missed.keys());
}
