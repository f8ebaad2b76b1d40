//! Every method against the plain reference.

use super::*;
use crate::rig::Target;
use ferrokern::{Backend, MatMut};

cases! {
    InBothMemories: whole_weights<i32, f32, f64>;
    InBothMemories: negative_weights<i32, f64>;
    InBothMemories: fractions<f32, f64>;
    InBothMemories: equal_weights;
    InBothMemories: no_through_vertices;
    InBothMemories: limits;
    InBothMemories: wide_tables;
    OnHost: column_major_results;
    OnHost: many_threads_share_a_network;
    OnEmulator: stripes_shrink_to_fit;
}

/// All pairs, a few sources and a few targets take turns, so each choice meets each in some shape.
fn check<T: Number + Weight>(rig: &Rig, weigh: impl Fn(Arcs) -> Arcs, limit: f64, rounding: f64) {
    let seeds = if rig.target == Target::Emulated { 1 } else { 6 };
    let n = |seed| rig.sized(34, 150) + 23 * seed as usize;
    for (shape, arcs) in (0..seeds).flat_map(|seed| shapes(n(seed), seed)).map(weigh).enumerate() {
        let weights = arcs.weights_as::<T>().into_iter().map(length).collect();
        let (arcs, seed) = (Arcs { weights, ..arcs }, shape as u64);
        let (all, few) = (vertices(arcs.n), some_vertices(arcs.n, 5, seed));
        let some = some_vertices(arcs.n, 19, seed + 1);
        for (turn, choice) in Choice::for_arcs(&arcs).enumerate() {
            let lists = [(&all, &all), (&few, &some), (&some, &few)];
            let (sources, targets) = lists[(shape + turn) % 3];
            trying!("shape {shape}, {choice:?}, {} x {}", sources.len(), targets.len());
            let query = choice.query().sources(sources).targets(targets).limit(limit);
            let size = (sources.len(), targets.len());
            let found = tables(rig, &arcs.network::<T>(), query, size, 0).unwrap();
            let mut right = expected(&arcs, sources, targets);
            right.iter_mut().filter(|it| **it > limit).for_each(|it| *it = X);
            assert_near(&found.distances, &right, rounding);

            let method = found.report.method().unwrap();
            assert!(method == choice.0 || (choice.0 == Method::Auto && method != Method::Auto));
            let place = if method == Method::Dijkstra { Backend::Cpu } else { rig.backend() };
            assert_eq!(found.report.backend(), place);
        }
    }
}

fn whole_weights<T: Number + Weight>(rig: &Rig) {
    check::<T>(rig, |arcs| arcs.weighted(1, small_weight), X, 0.0);
}

fn negative_weights<T: Number + Weight>(rig: &Rig) {
    check::<T>(rig, |arcs| arcs.weighted(2, small_weight).tilted(2), X, 0.0);
}

fn fractions<T: Number + Weight>(rig: &Rig) {
    let rounding = T::EPSILON + 1e-14;
    check::<T>(rig, |arcs| arcs.weighted(3, |rng| 0.01 + rng.f64()).tilted(3), X, rounding);
}

fn equal_weights(rig: &Rig) {
    let weight = |rng: &mut Rng| if rng.u8(..20) == 0 { X } else { 0.75 };
    let with_closed = |arcs: Arcs| Arcs { no_through: vec![3, 8], ..arcs.weighted(4, weight) };
    check::<f64>(rig, with_closed, X, 0.0);
}

fn no_through_vertices(rig: &Rig) {
    let close = |arcs: Arcs| Arcs { no_through: some_vertices(arcs.n, arcs.n / 5, 5), ..arcs };
    check::<f64>(rig, |arcs| close(arcs.weighted(5, small_weight).tilted(5)), X, 0.0);
}

fn limits(rig: &Rig) {
    check::<f64>(rig, |arcs| arcs.weighted(6, small_weight), 6.0, 0.0);
    if rig.target != Target::Emulated {
        check::<i32>(rig, |arcs| arcs.weighted(7, small_weight).tilted(7), -3.0, 0.0);
    }
}

/// More anchors than one chunk of a stripe, or one batch of bits, holds.
fn wide_tables(rig: &Rig) {
    let n = rig.sized(40, 3000);
    let arcs = Arcs::roads(n, 8).weighted(8, |_| 2.0).shuffled(8);
    let (sources, targets) = (some_vertices(n, 270, 8), some_vertices(n, 300, 9));
    let right = expected(&arcs, &sources, &targets);
    for choice in [2, 4, 7, 8].map(|index| Choice::ALL[index]) {
        trying!("{choice:?}");
        let query = choice.query().sources(&sources).targets(&targets);
        let found = tables(rig, &arcs.network::<f32>(), query, (270, 300), 0).unwrap();
        assert_near(&found.distances, &right, 0.0);
    }
}

fn column_major_results(rig: &Rig) {
    let arcs = Arcs::roads(60, 9).weighted(9, small_weight);
    for (rows, cols) in [(3, 40), (40, 3), (20, 20)] {
        let (sources, targets) = (some_vertices(60, rows, 1), some_vertices(60, cols, 2));
        let right = expected(&arcs, &sources, &targets);
        for choice in [2, 7, 9].map(|index| Choice::ALL[index]) {
            let mut cells = vec![0.0; rows * cols];
            let out = MatMut::new(&mut cells, cols, rows).unwrap().transpose();
            let query = choice.query().sources(&sources).targets(&targets);
            rig.context().distances(&arcs.network::<f64>(), query, out).unwrap();
            let by_rows = (0..rows * cols).map(|cell| cells[cell % cols * rows + cell / cols]);
            assert_near(&by_rows.collect::<Vec<_>>(), &right, 0.0);
        }
    }
}

fn many_threads_share_a_network(rig: &Rig) {
    let arcs = Arcs::roads(rig.sized(50, 900), 10).weighted(10, small_weight).tilted(10);
    let (network, right) = (arcs.network::<i32>(), expected(&arcs, &[7], &vertices(arcs.n)));
    let (network, right) = (&network, &right);
    std::thread::scope(|scope| {
        for choice in Choice::for_arcs(&arcs) {
            scope.spawn(move || {
                let found = tables(rig, network, choice.query().sources(&[7]), (1, right.len()), 0);
                assert_near(&found.unwrap().distances, right, 0.0);
            });
        }
    });
}

/// With little room, each method takes several stripes.
fn stripes_shrink_to_fit(rig: &Rig) {
    let arcs = Arcs::roads(200, 11).weighted(11, |_| 1.0);
    let all = vertices(arcs.n);
    let right = expected(&arcs, &all, &all);
    for choice in [4, 7, 8].map(|index| Choice::ALL[index]) {
        trying!("{choice:?}");
        let rig = Rig::new(rig.target, Memory::Host);
        let _little = rig.emulating("memory", 800 << 10);
        let deliveries = || {
            assert_near(&all_pairs::<f64>(&rig, &arcs, choice).unwrap(), &right, 0.0);
        };
        use ferrokern_test_support::emulator::{growth, launches};
        assert!(growth(launches, deliveries)["NETWORK_DELIVER"] > 1);
    }
}
