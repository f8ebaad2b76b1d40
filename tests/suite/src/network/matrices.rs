//! `floyd_warshall` on matrices that are mostly "no edge".

use super::paths::assert_trees;
use super::*;
use crate::case::{assert_fails, assert_invalid};
use crate::rig::Target;
use ferrokern::{ErrorKind, MatMut, PathOptions, cuda};
use std::ops::ControlFlow;

cases! {
    InBothMemories: every_method_takes_a_matrix<i32, f32, f64>;
    InBothMemories: only_a_large_sparse_matrix_is_a_network;
    InBothMemories: faults_are_those_of_a_matrix;
    OnHost: a_cancel_at_any_time_leaves_the_data;
    OnHost: a_batch_is_solved_densely;
}

/// Solves a padded copy of `cells` as a batch of one, and returns what it became.
fn solve<T: Number + Weight>(
    rig: &Rig,
    cells: &[T],
    method: Method,
) -> (Result<Option<Method>>, Vec<T>, Vec<i32>) {
    let n = cells.len().isqrt();
    let (layout, mut trees) = (Layout::padded(n, n, 1, 2), vec![-7; n * n]);
    let mut field = layout.spread(cells);
    let solved = if rig.memory == Memory::Host {
        let options = PathOptions::new().method(method).predecessors(&mut trees);
        let solved =
            rig.context().floyd_warshall_with(layout.host_mut(&mut field).unwrap(), options);
        solved.map(|report| report.method())
    } else {
        let (stream, mut matrix, mut out) = (rig.stream(), rig.buffer(&field), rig.buffer(&trees));
        let options = cuda::PathOptions::new().method(method).predecessors(&mut out);
        let solved = stream.floyd_warshall_with(layout.device_mut(&mut matrix).unwrap(), options);
        (field, trees) = (stream.to_vec(&matrix).unwrap(), stream.to_vec(&out).unwrap());
        solved.map(|()| None)
    };
    (solved, layout.gather(&field), trees)
}

pub(super) fn check<T: Number + Weight>(rig: &Rig, arcs: &Arcs, method: Method) {
    trying!("{method}");
    let ((solved, cells, trees), all) = (solve(rig, &arcs.matrix::<T>(), method), vertices(arcs.n));
    assert!(solved.unwrap().is_none_or(|ran| ran == method));
    assert_eq!(cells.into_iter().map(length).collect::<Vec<_>>(), expected(arcs, &all, &all));
    assert_trees(arcs, &all, &trees);
}

fn every_method_takes_a_matrix<T: Number + Weight>(rig: &Rig) {
    let mut arcs = Arcs::roads(rig.sized(45, 300), 1).weighted(1, small_weight).tilted(1);
    arcs.push(3, 3, 5.0);
    for method in [Method::Dense, Method::Elimination, Method::Sweeps, Method::Dijkstra] {
        check::<T>(rig, &arcs, method);
    }
    check::<T>(rig, &arcs.weighted(1, |_| 2.0), Method::BreadthFirst);
}

fn only_a_large_sparse_matrix_is_a_network(rig: &Rig) {
    let method = |arcs: &Arcs| {
        let (mut cells, n) = (arcs.matrix::<f64>(), arcs.n);
        let batch = if rig.memory == Memory::Host {
            rig.context().floyd_warshall_batch(1, n, &mut cells, PathOptions::new())
        } else {
            let (stream, mut matrix) = (rig.stream(), rig.buffer(&cells));
            let batch = stream.floyd_warshall_batch(1, n, &mut matrix, cuda::PathOptions::new());
            cells = stream.to_vec(&matrix).unwrap();
            batch
        };
        assert_near(&cells[5 * n..][..n], &arcs.distances(&[5])[0], 1e-13);
        batch.unwrap().report().method().unwrap()
    };
    assert_eq!(method(&Arcs::roads(50, 1)), Method::Dense);
    // The emulator would take minutes over these.
    if rig.target != Target::Emulated {
        let n = rig.sized(1100, 6000);
        assert_eq!(method(&Arcs::roads(n, 1)), Method::Elimination);
        assert_eq!(method(&Arcs::random(n, n / 5, 1)), Method::Dense);
    }
}

fn faults_are_those_of_a_matrix(rig: &Rig) {
    let chain = |first, second, back| Arcs::new(3, [(0, 1, first), (1, 2, second), (2, 1, back)]);
    for (arcs, kind, place) in [
        (chain(1.0, f64::NAN, 1.0), ErrorKind::InvalidInput, "row 1, column 2"),
        (chain(1.0, -2.0, 1.0), ErrorKind::NegativeCycle, "negative cycle"),
        (chain(3e38, 3e38, -0.0), ErrorKind::Overflow, "vertex 0 to vertex 2"),
    ] {
        let before = arcs.matrix::<f32>();
        let (solved, cells, trees) = solve(rig, &before, Method::Elimination);
        assert_fails(solved, kind, place);
        if rig.memory == Memory::Host || kind == ErrorKind::InvalidInput {
            assert_same_bits(&cells, &before, "the matrix changed");
        }
        assert!(rig.memory == Memory::Device || trees == [-7; 9]);
    }
}

fn a_cancel_at_any_time_leaves_the_data(rig: &Rig) {
    let mut arcs = Arcs::roads(14, 1);
    [(2, 2, 4.0), (3, 3, -0.0), (0, 13, -0.0)].into_iter().for_each(|(a, b, w)| arcs.push(a, b, w));
    let before = arcs.matrix::<f64>();
    for stop_at in 0.. {
        let (mut cells, mut trees, mut calls) = (before.clone(), vec![-7; 14 * 14], 0);
        let options = PathOptions::new().method(Method::Elimination).predecessors(&mut trees);
        let options = options.progress(|_| {
            calls += 1;
            if calls > stop_at { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let solved =
            rig.context().floyd_warshall_with(MatMut::new(&mut cells, 14, 14).unwrap(), options);
        if calls <= stop_at {
            return assert!(solved.is_ok() && stop_at > 4);
        }
        assert_fails(solved, ErrorKind::Cancelled, "cancelled");
        assert_same_bits(&cells, &before, "the matrix changed");
        assert!(trees.iter().all(|&cell| cell == -7));
    }
}

fn a_batch_is_solved_densely(rig: &Rig) {
    let options = PathOptions::new().method(Method::Sweeps);
    assert_invalid(rig.context().floyd_warshall_batch(2, 1, &mut [0, 0], options), "not a batch");
}
