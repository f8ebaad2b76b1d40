//! Batches, in which one bad graph must not spoil the others.

use super::check::Outcome;
use super::{BLOCKED, SIZES, Weights, huge_unit, spread};
use crate::case::assert_invalid;
use crate::rig::{Memory, Rig, Target};
use ferrokern::{BatchReport, Method, PathOptions, Result, Weight, cuda};
use ferrokern_test_support::paths::{self, Tolerance};
use ferrokern_test_support::{Graph, Number};
use std::collections::BTreeMap;

cases! {
    InBothMemories: bad_graphs_among_good<i32, f32, f64>;
    InBothMemories: many_small_graphs<i32, f32, f64>;
    OnHost: several_blocked_graphs<i32, f32, f64>;
    InBothMemories: a_block_for_each_graph<i32, f32, f64>;
    OnHost: negative_fractions_in_a_block_for_each<f32, f64>;
    OnHost: whole_numbers_near_the_end_of_16_bits<i32, f32, f64>;
    InBothMemories: graphs_of_different_sizes<i32, f32, f64>;
    InBothMemories: more_graphs_than_are_solved_at_once;
    InBothMemories: empty_and_misshapen_batches;
}

#[derive(Clone, Copy)]
enum Sizes<'a> {
    /// So many of this size.
    Equal(usize, usize),
    Ragged(&'a [usize]),
}
use Sizes::{Equal, Ragged};

fn solve<T: Weight>(
    rig: &Rig,
    sizes: Sizes,
    cells: &mut Vec<T>,
    trees: &mut Vec<i32>,
) -> Result<BatchReport> {
    if rig.memory == Memory::Host {
        let options = if trees.is_empty() {
            PathOptions::new().method(Method::Dense)
        } else {
            PathOptions::new().method(Method::Dense).predecessors(trees)
        };
        return match sizes {
            Equal(count, n) => rig.context().floyd_warshall_batch(count, n, cells, options),
            Ragged(sizes) => rig.context().floyd_warshall_ragged(sizes, cells, options),
        };
    }
    let (stream, mut on_cells, mut on_trees) = (rig.stream(), rig.buffer(cells), rig.buffer(trees));
    let options = if trees.is_empty() {
        cuda::PathOptions::new().method(Method::Dense)
    } else {
        cuda::PathOptions::new().method(Method::Dense).predecessors(&mut on_trees)
    };
    let report = match sizes {
        Equal(count, n) => stream.floyd_warshall_batch(count, n, &mut on_cells, options),
        Ragged(sizes) => stream.floyd_warshall_ragged(sizes, &mut on_cells, options),
    };
    (*cells, *trees) = (stream.to_vec(&on_cells)?, stream.to_vec(&on_trees)?);
    report
}

/// Solves a batch of `count` that repeats `graphs`, checks each, and returns how many failed.
pub fn check<T: Number + Weight>(
    rig: &Rig,
    graphs: &[Graph<T>],
    count: usize,
    trees: bool,
) -> usize {
    let (n, mut end) = (graphs[0].n, 0);
    trying!("a batch of {count} {} graphs, the first of {n}, predecessors {trees}", T::NAME);
    let sizes: Vec<_> = graphs.iter().cycle().take(count).map(|graph| graph.n).collect();
    let sizes = if sizes.iter().all(|&size| size == n) { Equal(count, n) } else { Ragged(&sizes) };
    let answers: Vec<_> = graphs.iter().map(paths::solve).collect();
    let mut cells: Vec<T> =
        graphs.iter().cycle().take(count).flat_map(|graph| &graph.weights).copied().collect();
    let mut predecessors = vec![i32::POISON; if trees { cells.len() } else { 0 }];
    let report = solve(rig, sizes, &mut cells, &mut predecessors).unwrap();
    assert_eq!(report.report().backend(), rig.backend());
    assert!(report.failures().map(|(index, _)| index).is_sorted_by(|a, b| a < b));
    let mut failures: BTreeMap<_, _> = report.failures().collect();
    for (index, (graph, answer)) in graphs.iter().zip(&answers).cycle().take(count).enumerate() {
        trying!("graph {index}");
        let own = end..end + graph.weights.len();
        end = own.end;
        let outcome = Outcome {
            result: failures.remove(&index).map_or(Ok(()), Err),
            cells: cells[own.clone()].to_vec(),
            predecessors: predecessors.get(own).unwrap_or_default().to_vec(),
        };
        outcome.assert_is(answer, graph, rig.memory, Tolerance::rounding::<T>());
    }
    assert!(failures.is_empty(), "there are no such graphs: {failures:?}");
    report.failures().len()
}

fn bad_graphs_among_good<T: Number + Weight>(rig: &Rig) {
    for n in SIZES {
        let huge = 5.0 * huge_unit::<T>();
        let graphs = [
            spread::<T>(n, &[(0, 1, 1.0), (1, 2, 1.0), (2, 1, -2.0)]),
            Weights::Small.graph(n, 3.0, 1),
            spread(n, &[(0, 1, huge), (1, 2, huge)]),
            Weights::Full.graph(n, 3.0, 2),
            Weights::Signed.graph(n, 3.0, 3),
            // In i32 this is the lowest value, and a good graph.
            spread(n, &[(1, 0, f64::NEG_INFINITY)]),
            Graph::ring(n, 4001.0),
            spread(n, &[(0, 1, -huge), (1, 2, -huge)]),
            Weights::Huge.graph(n, 3.0, 4),
            spread(n, &[(0, 1, -huge), (1, 0, -huge)]),
        ];
        for trees in [false, true] {
            assert_eq!(check(rig, &graphs, 10, trees), if T::EPSILON == 0.0 { 4 } else { 5 });
        }
    }
}

/// Several graphs share a block, and the last block is not full.
fn many_small_graphs<T: Number + Weight>(rig: &Rig) {
    for (n, count) in [
        (1, 300),
        (2, 67),
        (15, 1001),
        (16, 33),
        (17, 35),
        (32, 9),
        (33, 23),
        (47, 8),
        (64, 5),
        (65, 7),
        (89, 3),
        (120, 2),
        (127, 3),
        (128, 2),
    ] {
        let graphs: Vec<Graph<T>> =
            (0..count.min(13)).map(|seed| Weights::Full.graph(n, 3.0, seed as u64)).collect();
        assert_eq!(check(rig, &graphs, count, n % 2 == 1), 0);
    }
}

fn several_blocked_graphs<T: Number + Weight>(rig: &Rig) {
    for weights in Weights::ALL {
        trying!("{weights:?}");
        let graphs: Vec<Graph<T>> = (0..2).map(|seed| weights.graph(BLOCKED, 3.0, seed)).collect();
        assert_eq!(check(rig, &graphs, rig.sized(3, 150), false), 0);
    }
}

/// The last round has one pivot, a few or all, and the last patch one row or eight.
fn a_block_for_each_graph<T: Number + Weight>(rig: &Rig) {
    let (sizes, count) = rig.sized(
        (&[129, 176, 177, 193][..], 5),
        (&[129, 160, 176, 177, 192, 257, 384, 420, 601, 768], 140),
    );
    let _large_gpu = rig.emulating("multiprocessors", 4);
    for &n in sizes {
        let mut graphs =
            [Weights::Full, Weights::Small].map(|weights| weights.graph::<T>(n, 2.5, 1));
        graphs[0].set(n - 1, n - 1, 9.0);
        graphs[1].set(n - 1, 0, -0.0);
        assert_eq!(check(rig, &graphs, count, false), 0);
    }
}

fn negative_fractions_in_a_block_for_each<T: Number + Weight>(rig: &Rig) {
    let (sizes, count) = rig.sized((&[181][..], 4), (&[181, 300, 500], 140));
    let _large_gpu = rig.emulating("multiprocessors", 4);
    for &n in sizes {
        // One arc far below zero, into a vertex with no way on, cancels no digits.
        let mut good = Weights::Full.graph::<T>(n, 2.5, 1);
        (0..n).for_each(|head| good.set(7, head, f64::INFINITY));
        good.set(n - 1, 7, -1e9 / 3.0);
        let (mut cycle, mut own_loop) = (good.clone(), good.clone());
        cycle.set(7, n - 1, 1.0);
        own_loop.set(50, 50, -1.0);
        let graphs = [good, cycle, Weights::Signed.graph(n, 2.5, 2), own_loop];
        for trees in [false, true] {
            assert_eq!(check(rig, &graphs, count, trees), count / 2);
        }
    }
}

/// The longest path of a ring is within, near and beyond them. The last graphs have one unfit weight.
fn whole_numbers_near_the_end_of_16_bits<T: Number + Weight>(rig: &Rig) {
    for n in [97, 128] {
        let ring = |longest: usize| Graph::<T>::ring(n, (longest / (n - 1)) as f64);
        let mut graphs = [20_000, 32_766, 33_000, 200_000, 500, 500, 500].map(ring);
        graphs[0].set(n - 1, n - 1, 9.0);
        for (graph, weight) in graphs[4..].iter_mut().zip([4096.0, 1.5, -1.0]) {
            graph.set(n - 2, n - 1, weight);
        }
        assert_eq!(check(rig, &graphs, graphs.len(), false), 0);
    }
}

fn graphs_of_different_sizes<T: Number + Weight>(rig: &Rig) {
    let sizes = [5, 140, 1, 33, 17, 181, 38, 16, 100, 5, 183, 64, 97, 30, 190, 2, 57];
    let weights = [Weights::Full, Weights::Small, Weights::Signed].into_iter().cycle();
    let mut graphs: Vec<Graph<T>> =
        sizes.into_iter().zip(weights).map(|(n, it)| it.graph(n, 2.5, n as u64)).collect();
    for n in [9, 36, 185] {
        graphs.insert(n % 7, spread(n, &[(0, 1, 1.0), (1, 2, 1.0), (2, 1, -2.0)]));
    }
    if rig.target != Target::Emulated {
        graphs.extend([800, 520].map(|n| Weights::Full.graph(n, 2.5, 1)));
    }
    let turns = rig.sized(1, 9);
    for trees in [false, true] {
        assert_eq!(check(rig, &graphs, turns * graphs.len(), trees), 3 * turns);
    }
}

/// Graphs that need care are solved in groups, and a grid has at most 65535 rows.
fn more_graphs_than_are_solved_at_once(rig: &Rig) {
    let graph = |weight| Graph::<f32>::from_arcs(2, [(0, 1, weight), (1, 0, 3.0)]);
    let count = rig.sized(6303, 3 * 66_001);
    assert_eq!(check(rig, &[graph(1.0), graph(f64::NAN), graph(2.5)], count, false), count / 3);
    // Each of these takes whole blocks for itself, which is too slow to emulate.
    if rig.target != Target::Emulated {
        let graph = |weight| Graph::<i32>::from_arcs(2, [(0, 1, weight), (1, 0, 3.0)]);
        assert_eq!(check(rig, &[graph(-1.0), graph(-4.0), graph(-3.0)], count, true), count / 3);
    }
}

fn empty_and_misshapen_batches(rig: &Rig) {
    for (count, n) in [(0, 5), (5, 0), (0, usize::MAX)] {
        let report = solve::<f32>(rig, Equal(count, n), &mut Vec::new(), &mut Vec::new()).unwrap();
        assert_eq!(report.failures().len(), 0);
    }
    let mut cells = vec![1; 8];
    assert_invalid(solve(rig, Equal(3, 2), &mut cells, &mut Vec::new()), "batch");
    assert_invalid(solve(rig, Equal(usize::MAX, 2), &mut cells, &mut Vec::new()), "batch");
    assert_invalid(solve(rig, Equal(2, 2), &mut cells, &mut vec![0; 4]), "predecessors");
    assert_invalid(solve(rig, Ragged(&[2, 1]), &mut cells, &mut Vec::new()), "need 5 elements");
    assert_invalid(solve(rig, Ragged(&[usize::MAX, 3]), &mut cells, &mut Vec::new()), "too many");
    assert_invalid(
        solve(rig, Ragged(&[1, 2, 1, 1, 1]), &mut cells, &mut vec![0; 4]),
        "predecessors",
    );
    for sizes in [&[][..], &[0, 0]] {
        assert_eq!(
            solve::<f32>(rig, Ragged(sizes), &mut Vec::new(), &mut Vec::new())
                .unwrap()
                .failures()
                .len(),
            0
        );
    }
    let (mut two, mut trees) = (vec![7, 1, 2, 7], vec![9; 4]);
    assert_eq!(solve(rig, Ragged(&[0, 2, 0]), &mut two, &mut trees).unwrap().failures().len(), 0);
    assert_eq!((two, trees), (vec![0, 1, 2, 0], vec![-1, 0, 1, -1]));
    assert_eq!(cells, [1; 8]);
}
