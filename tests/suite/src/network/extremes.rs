//! Shapes on which a careless method recurses too deep, or takes the square of their size. Such a
//! method would not finish these cases.

use super::*;
use crate::rig::Target;

cases! {
    InBothMemories: star;
    InBothMemories: path;
    InBothMemories: descending_path;
    InBothMemories: band;
    InBothMemories: clique;
}

/// The emulator gets a thousandth of the size.
fn sized(rig: &Rig, n: usize) -> usize {
    if rig.target == Target::Emulated { n / 1000 } else { n }
}

fn check(rig: &Rig, arcs: &Arcs, methods: &[Method], distance: impl Fn(u32, u32) -> f64) {
    let last = arcs.n as u32 - 1;
    let (network, sources) = (arcs.network::<f64>(), [0, 1, last / 2, last - 1, last]);
    let right = sources.iter().flat_map(|&from| (0..=last).map(move |to| (from, to)));
    let right: Vec<_> =
        right.map(|(from, to)| if from == to { 0.0 } else { distance(from, to) }).collect();
    for &method in [Method::Auto, Method::Elimination, Method::Dijkstra].iter().chain(methods) {
        trying!("{method}");
        let query = Query::new().sources(&sources).method(method);
        assert_near(&tables(rig, &network, query, (5, arcs.n), 0).unwrap().distances, &right, 0.0);
    }
}

fn star(rig: &Rig) {
    let leaves = sized(rig, 200_000);
    let arcs = Arcs::new(leaves + 1, (1..=leaves).map(|leaf| (0, leaf, 1.0))).two_way();
    let others = [Method::Sweeps, Method::BreadthFirst];
    check(rig, &arcs, &others, |from, to| if from.min(to) == 0 { 1.0 } else { 2.0 });
}

fn path(rig: &Rig) {
    let n = sized(rig, 1_000_000);
    let arcs = Arcs::new(n, (1..n).map(|vertex| (vertex - 1, vertex, 1.0))).two_way();
    check(rig, &arcs, &[], |from, to| from.abs_diff(to).into());
}

fn descending_path(rig: &Rig) {
    let n = sized(rig, 300_000);
    let arcs = Arcs::new(n, (1..n).map(|vertex| (vertex, vertex - 1, -1.0)));
    check(rig, &arcs, &[], |from, to| if to < from { -f64::from(from - to) } else { X });
    let shuffled = arcs.shuffled(1).network::<i32>();
    let found = rig.context().statistics(&shuffled, Query::new().sources(&[0]), None).unwrap();
    let reached = found.sources[0].reached as f64;
    assert_eq!(found.sources[0].sum, -reached * (reached - 1.0) / 2.0);
}

/// Only its two ends have the least degree.
fn band(rig: &Rig) {
    let n = sized(rig, 200_000);
    let links = (0..n).flat_map(|a| (a + 1..n.min(a + 5)).map(move |b| (a, b, 1.0)));
    check(rig, &Arcs::new(n, links).two_way(), &[], |from, to| {
        from.abs_diff(to).div_ceil(4).into()
    });
}

fn clique(rig: &Rig) {
    let n = sized(rig, 600_000).isqrt();
    let arcs = Arcs::new(n, (0..n * n).map(|cell| (cell / n, cell % n, 3.0)));
    check(rig, &arcs, &[Method::Dense, Method::Sweeps, Method::BreadthFirst], |_, _| 3.0);
}
