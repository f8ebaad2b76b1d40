//! What is refused, and that the outputs are then untouched: `tables` checks that.

use super::*;
use crate::case::{assert_fails, assert_invalid};
use ferrokern::{Backend, Context, ErrorKind, MatMut, MatRef};
use ferrokern_test_support::emulator;
use std::ops::ControlFlow;

cases! {
    OnHost: broken_networks;
    InBothMemories: broken_queries;
    InBothMemories: negative_cycles;
    InBothMemories: only_a_wanted_distance_overflows<i32, f32, f64>;
    InBothMemories: overflow_below_zero;
    InBothMemories: tiny_weights_beside_huge_ones;
    InBothMemories: progress_rises_and_may_cancel;
    OnEmulator: a_failed_gpu_gives_an_error_and_no_wrong_result;
    WithoutDriver: auto_does_without_the_gpu;
}

fn broken_networks(_: &Rig) {
    let arcs = |tails: &[u32], heads: &[u32], weights: &[f64]| {
        Network::from_arcs(3, tails, heads, weights)
    };
    assert_invalid(arcs(&[0, 1], &[1], &[1.0]), "2 tails, but 1 heads");
    assert_invalid(arcs(&[0], &[1], &[1.0, 2.0]), "1 arcs, but 2 weights");
    assert_invalid(arcs(&[0, 3], &[1, 1], &[1.0; 2]), "tail of arc 1 is vertex 3");
    assert_invalid(arcs(&[0, 1], &[9, 1], &[1.0; 2]), "head of arc 0 is vertex 9");
    for weight in [f64::NAN, -X] {
        let error =
            assert_fails(arcs(&[0, 2], &[1, 0], &[1.0, weight]), ErrorKind::InvalidInput, "arc 1");
        assert_eq!(error.cell(), Some((2, 0)));
    }
    assert_invalid(Network::<f32>::from_arcs(usize::MAX, &[], &[], &[]), "may have");

    let csr = |offsets: &[usize]| Network::from_csr(offsets, &[0, 1], &[1, 1]);
    assert_invalid(csr(&[]), "n + 1 offsets");
    assert_invalid(csr(&[1, 2, 2]), "from 1 to 2");
    assert_invalid(csr(&[0, 1, 3]), "from 0 to 3");
    assert_invalid(csr(&[0, 9, 2]), "offset 1 is 9");

    let network = arcs(&[0], &[1], &[1.0]).unwrap();
    assert_invalid(network.with_weights(&[]), "1 arcs, but 0 weights");
    assert_invalid(network.with_weights(&[f64::NAN]), "NaN");
    assert_invalid(network.with_no_through(&[1, 3]), "entry 1 is vertex 3");
}

fn broken_queries(rig: &Rig) {
    let network = Arcs::new(3, [(0, 1, 1.0), (1, 2, 2.0)]).network::<f64>();
    let refused = |query, shape, sums, words| {
        assert_invalid(tables(rig, &network, query, shape, sums), words)
    };
    refused(Query::new().sources(&[0, 7]), (2, 3), 0, "source 1 is vertex 7");
    refused(Query::new().targets(&[3]), (3, 1), 0, "target 0 is vertex 3");
    refused(Query::new(), (3, 2), 0, "need 3 x 3 distances, but the matrix is 3 x 2");
    refused(Query::new().limit(f64::NAN), (3, 3), 0, "limit is NaN");
    refused(Query::new().along(&[1.0]), (3, 3), 1, "2 arcs, but 1 values");
    refused(Query::new().along(&[1.0, X]), (3, 3), 1, "arc 1 is inf");
    refused(Query::new().along(&[1.0; 2]), (3, 3), 0, "outputs for 0");
    refused(Query::new().method(Method::BreadthFirst), (3, 3), 0, "from 1 to 2");
    assert_invalid(predecessors(rig, &network, Query::new().targets(&[0]), 3), "no targets");
    assert_invalid("fast".parse::<Method>(), "elimination");

    let (context, two) = (rig.context(), || Query::new().sources(&[0, 1]));
    assert_invalid(context.pair_distances(&network, two(), &mut [0.0; 2], &mut []), "3 targets");
    let pairs = two().targets(&[1, 2]);
    assert_invalid(context.pair_distances(&network, pairs, &mut [0.0], &mut []), "room for 1");
    assert_invalid(context.route(&network, 0, 3), "vertex 3");
    let statistics = |cells: &[f64], rows| {
        context.statistics(&network, two(), Some(MatRef::new(cells, rows, 3).unwrap()))
    };
    assert_invalid(statistics(&[1.0; 9], 3), "2 x 3 cells of demand");
    assert_invalid(statistics(&[1.0, 1.0, 1.0, 1.0, -1.0, 1.0], 2), "row 1, column 1 is -1");
}

fn negative_cycles(rig: &Rig) {
    let roads = Arcs::roads(60, 1);
    // Of one arc; of two; among vertices that are removed early; and through hubs of the core.
    for cycle in [&[70][..], &[70, 71], &[70, 71, 72, 73], &[8, 70, 15, 22]] {
        let mut arcs = Arcs { n: 74, ..roads.clone() };
        (0..60)
            .for_each(|other| [8, 15, 22].into_iter().for_each(|hub| arcs.push(other, hub, 99.0)));
        arcs.push(70, 0, 99.0);
        for (index, &tail) in cycle.iter().enumerate() {
            let weight = if index == 0 { 0.01 * (0.5 - cycle.len() as f64) } else { 0.01 };
            arcs.push(tail, cycle[(index + 1) % cycle.len()], weight);
        }
        for choice in Choice::for_arcs(&arcs) {
            trying!("{cycle:?}, {choice:?}");
            let found =
                tables(rig, &arcs.network::<f64>(), choice.query().sources(&[1]), (1, 74), 0);
            let error = assert_fails(found, ErrorKind::NegativeCycle, "negative cycle");
            assert!(cycle.contains(&error.vertex().unwrap()), "{error}");
        }
        assert_fails(
            rig.context().route(&arcs.network::<f64>(), 1, 2),
            ErrorKind::NegativeCycle,
            "",
        );
    }
}

fn only_a_wanted_distance_overflows<T: Number + Weight>(rig: &Rig) {
    let big = T::of(T::HIGHEST * 0.6).to_f64();
    // The shortcut from 0 to 2 through 1 is out of range, but there is a better way.
    let mut arcs = Arcs::new(4, [(0, 1, big), (1, 2, big), (0, 3, 1.0), (3, 2, 2.0)]);
    for choice in Choice::for_arcs(&arcs) {
        trying!("{choice:?}");
        assert_eq!(all_pairs::<T>(rig, &arcs, choice).unwrap()[..4], [0.0, big, 3.0, 1.0]);
    }
    arcs.weights[3] = X;
    let network = arcs.network::<T>();
    for choice in Choice::for_arcs(&arcs) {
        trying!("{choice:?}");
        let error = assert_fails(all_pairs::<T>(rig, &arcs, choice), ErrorKind::Overflow, T::NAME);
        assert_eq!(error.cell(), Some((0, 2)));
        // The dense method finds every distance, and so meets this one too.
        if choice.0 != Method::Dense || T::NAME != "f64" {
            let found = tables(rig, &network, choice.query().targets(&[1]), (4, 1), 0);
            assert_eq!(found.unwrap().distances, [big, 0.0, X, X]);
            let found = tables(rig, &network, choice.query().limit(big), (4, 4), 0);
            assert_eq!(found.unwrap().distances[..4], [0.0, big, X, 1.0]);
        }
    }
    let (context, pair) = (rig.context(), Query::new().sources(&[1, 0]).targets(&[2, 2]));
    let pairs = context.pair_distances(&network, pair, &mut [T::NO_EDGE; 2], &mut []);
    assert_eq!(assert_fails(pairs, ErrorKind::Overflow, "").cell(), Some((0, 2)));
    assert_fails(context.route(&network, 0, 2), ErrorKind::Overflow, "");
    assert_fails(context.statistics(&network, Query::new(), None), ErrorKind::Overflow, "");
    assert_fails(context.within(&network, Query::new()), ErrorKind::Overflow, "");
}

fn overflow_below_zero(rig: &Rig) {
    let chain = |weight: f64| Arcs::new(3, [(0, 1, weight), (1, 2, weight)]);
    for choice in Choice::for_arcs(&chain(-1.0)) {
        let lowest = all_pairs::<i32>(rig, &chain(f64::from(i32::MIN / 2)), choice);
        assert_eq!(lowest.unwrap()[2], f64::from(i32::MIN));
        let whole = all_pairs::<i32>(rig, &chain(f64::from(i32::MIN / 2 - 1)), choice);
        let float = all_pairs::<f64>(rig, &chain(f64::MIN * 0.6), choice);
        for found in [whole, float] {
            assert_eq!(assert_fails(found, ErrorKind::Overflow, "").cell(), Some((0, 2)));
        }
    }
}

fn tiny_weights_beside_huge_ones(rig: &Rig) {
    let tiny = 2e-312;
    let arcs = Arcs::new(5, [(0, 1, tiny), (1, 2, tiny), (2, 0, -2.0 * tiny), (3, 4, f64::MAX)]);
    let right = expected(&arcs, &vertices(5), &vertices(5));
    for choice in Choice::for_arcs(&arcs) {
        assert_eq!(all_pairs::<f64>(rig, &arcs, choice).unwrap(), right, "{choice:?}");
    }
}

fn progress_rises_and_may_cancel(rig: &Rig) {
    let arcs = Arcs::roads(rig.sized(40, 2000), 1).weighted(1, |_| 1.0);
    for choice in Choice::ALL {
        trying!("{choice:?}");
        let watch = |stop_at: usize| {
            let mut seen = Vec::new();
            let query = choice.query().along(&arcs.weights).progress(|done| {
                seen.push(done);
                if seen.len() == stop_at {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            (tables(rig, &arcs.network::<f64>(), query, (arcs.n, arcs.n), 1), seen)
        };
        let (found, seen) = watch(0);
        assert_eq!(found.map(|found| found.sums[0] == found.distances).ok(), Some(true));
        assert!(seen.is_sorted() && seen[0] == 0.0 && seen.len() > 2, "{seen:?}");
        assert_eq!(seen.iter().position(|&done| done == 1.0), Some(seen.len() - 1));
        let (found, seen) = watch(3);
        assert_fails(found, ErrorKind::Cancelled, "cancelled");
        assert_eq!(seen.len(), 3, "it went on after the cancel");
    }
}

fn a_failed_gpu_gives_an_error_and_no_wrong_result(rig: &Rig) {
    const OUT_OF_MEMORY: i32 = 2;
    let arcs = Arcs::roads(12, 1).weighted(1, |_| 1.0);
    let right = expected(&arcs, &vertices(12), &vertices(12));
    for choice in [4, 7, 8].map(|index| Choice::ALL[index]) {
        for after in (0..).step_by(3) {
            let (context, mut cells) = (rig.context(), vec![0.0; 144]);
            emulator::fail(None, after, OUT_OF_MEMORY);
            let out = MatMut::new(&mut cells, 12, 12).unwrap();
            let found = context.distances(&arcs.network::<f64>(), choice.query(), out);
            let failed = emulator::stop_failing();
            assert!(found.is_err() || cells == right, "{choice:?} after {failed:?} failed");
            if failed.is_none() {
                assert!(found.is_ok() && after > 10);
                break;
            }
        }
    }
}

fn auto_does_without_the_gpu(_: &Rig) {
    // So much work that a GPU would be worth starting.
    let (arcs, sources) = (Arcs::random(20_000, 6, 1), vertices(20_000));
    let context = Context::builder().backend(Backend::Auto).threads(1).build().unwrap();
    let mut rows = 0;
    let query = Query::new().sources(&sources).method(Method::Sweeps);
    let stopped = context.distance_rows(&arcs.network::<f64>(), query, |block| {
        rows = block.sources().len();
        assert_near(&block.distances()[..arcs.n], &arcs.distances(&[0])[0], 1e-14);
        ControlFlow::Break(())
    });
    assert_fails(stopped, ErrorKind::Cancelled, "stopped");
    assert!(rows > 0);
}
