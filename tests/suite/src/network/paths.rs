//! Predecessors, routes, and sums along paths, above all where cycles weigh zero.

use super::*;
use crate::rig::Target;
use std::collections::HashSet;

cases! {
    InBothMemories: every_walk_ends_and_adds_up;
    InBothMemories: sums_are_those_of_one_shortest_path;
    InBothMemories: sums_with_equal_weights_follow_one_path;
    InBothMemories: sums_and_trees_of_many_anchors;
    InBothMemories: rounding_lets_no_cycle_into_a_path;
    InBothMemories: weights_of_any_range;
    InBothMemories: predecessors_stop_at_the_limit;
    OnHost: routes_list_their_vertices_and_arcs;
}

pub(super) fn assert_trees(arcs: &Arcs, sources: &[u32], trees: &[i32]) {
    let lightest = arcs.without_repeats();
    let arcs_in_order: Vec<_> = lightest.iter().map(|(tail, head, _)| (tail, head)).collect();
    let rows = arcs.distances(sources).into_iter().zip(trees.chunks(arcs.n));
    for (&source, (distances, tree)) in sources.iter().zip(rows) {
        for (target, &distance) in distances.iter().enumerate() {
            trying!("from {source} to {target}");
            assert_eq!(tree[target] == -1, distance == X || target == source as usize);
            let (mut vertex, mut sum, mut steps) = (target, 0.0, 0);
            while distance < X && vertex != source as usize {
                let before = usize::try_from(tree[vertex]).expect("the walk broke off");
                let arc = arcs_in_order.binary_search(&(before, vertex)).expect("no such arc");
                assert!(before == source as usize || !arcs.no_through.contains(&(before as u32)));
                (vertex, sum, steps) = (before, sum + lightest.weights[arc], steps + 1);
                assert!(steps < arcs.n, "the walk never ends");
            }
            assert!(distance == X || (sum - distance).abs() <= 1e-12 * distance.abs(), "{sum}");
        }
    }
}

pub(super) fn check_trees(rig: &Rig, arcs: &Arcs, sources: &[u32], choice: Choice) {
    trying!("{choice:?}");
    let query = choice.query().sources(sources);
    let trees = predecessors(rig, &arcs.network::<f64>(), query, sources.len()).unwrap();
    assert_trees(arcs, sources, &trees);
}

fn every_walk_ends_and_adds_up(rig: &Rig) {
    for (shape, arcs) in shapes(rig.sized(36, 300), 1).enumerate() {
        let arcs = match shape % 3 {
            0 => arcs.weighted(1, small_weight).tilted(1),
            1 => Arcs { no_through: vec![2, 5], ..arcs.weighted(1, |_| 0.0) },
            _ => arcs.weighted(1, |rng| f64::from(rng.u8(..3)) * 0.1),
        };
        let sources = [vec![2], some_vertices(arcs.n, 18, 2)].concat();
        Choice::for_arcs(&arcs).for_each(|choice| check_trees(rig, &arcs, &sources, choice));
    }
}

/// The target and the two sums of every shortest path from `source` that meets no vertex twice.
fn shortest_paths(arcs: &Arcs, source: u32, values: [&[f64]; 2]) -> HashSet<(u32, [i64; 2])> {
    let (distances, leaving) = (&arcs.distances(&[source])[0], arcs.leaving());
    let (mut found, mut open) = (HashSet::new(), vec![(vec![source], [0; 2])]);
    while let Some((path, sums)) = open.pop() {
        let last = path[path.len() - 1];
        found.insert((last, sums));
        for &arc in &leaving[last as usize] {
            let (head, length) = (arcs.heads[arc], distances[last as usize] + arcs.weights[arc]);
            if length < X && length <= distances[head as usize] + 1e-9 && !path.contains(&head) {
                let sums = [0, 1].map(|value| sums[value] + values[value][arc] as i64);
                open.push(([&path[..], &[head]].concat(), sums));
            }
        }
    }
    found
}

fn check_sums(rig: &Rig, arcs: &Arcs) {
    let value = |seed| arcs.clone().weighted(seed, |rng| rng.i32(-9999..99_999).into()).weights;
    let (first, second, n) = (value(1), value(2), arcs.n);
    let paths =
        vertices(n).into_iter().map(|source| shortest_paths(arcs, source, [&first, &second]));
    let paths: Vec<_> = paths.collect();
    for choice in Choice::for_arcs(arcs) {
        let query = choice.query().along(&first).along(&second);
        let found = tables(rig, &arcs.network::<f64>(), query, (n, n), 2).unwrap();
        for (cell, &distance) in found.distances.iter().enumerate() {
            let sums = [found.sums[0][cell], found.sums[1][cell]];
            let path = ((cell % n) as u32, sums.map(|sum| sum as i64));
            let is_right =
                if distance == X { sums == [X; 2] } else { paths[cell / n].contains(&path) };
            assert!(is_right, "{choice:?}: no shortest path from {} is {path:?}", cell / n);
        }
    }
}

fn seeds(rig: &Rig) -> std::ops::Range<u64> {
    0..if rig.target == Target::Emulated { 1 } else { 25 }
}

fn sums_are_those_of_one_shortest_path(rig: &Rig) {
    for seed in seeds(rig) {
        let arcs = Arcs::random(11, 2, seed).weighted(seed, |rng| rng.u8(..3).into()).two_way();
        check_sums(rig, &arcs.tilted(seed));
    }
}

fn sums_with_equal_weights_follow_one_path(rig: &Rig) {
    for (seed, weight) in seeds(rig).zip([1.0, 0.1, 0.0].into_iter().cycle()) {
        check_sums(rig, &Arcs::random(11, 2, seed).weighted(seed, |_| weight));
    }
}

/// The values are differences of heights, so every path between two vertices has the same sum.
fn sums_and_trees_of_many_anchors(rig: &Rig) {
    let n = rig.sized(140, 700);
    for arcs in [Arcs::social(n, 2, 1).weighted(1, |_| 1.0), Arcs::swiss_roll(n, 4, 1)] {
        let height = |vertex: usize| (vertex * vertex % 101) as f64;
        let climbs: Vec<_> =
            arcs.iter().map(|(tail, head, _)| height(head) - height(tail)).collect();
        let (all, few) = (vertices(n), some_vertices(n, n / 2, 2));
        let is_planned = |choice: &Choice| matches!(choice.1, None | Some(5));
        for choice in Choice::for_arcs(&arcs).filter(is_planned).skip(rig.sized(3, 0)) {
            for (sources, targets) in [(&all, &few), (&few, &all)] {
                let query = choice.query().sources(sources).targets(targets).along(&climbs);
                let shape = (sources.len(), targets.len());
                let found = tables(rig, &arcs.network::<f64>(), query, shape, 1).unwrap();
                for (cell, (&distance, &sum)) in
                    found.distances.iter().zip(&found.sums[0]).enumerate()
                {
                    let (from, to) = (sources[cell / shape.1], targets[cell % shape.1]);
                    let climb = height(to as usize) - height(from as usize);
                    assert_eq!(
                        sum,
                        if distance < X { climb } else { X },
                        "{choice:?}, {from} to {to}"
                    );
                }
            }
            check_trees(rig, &arcs, &few, choice);
        }
    }
}

/// Sums of tenths differ in their last bit with their order, so a detour of weight 0 can seem to gain.
fn rounding_lets_no_cycle_into_a_path(rig: &Rig) {
    for seed in seeds(rig) {
        let tenths = |rng: &mut Rng| f64::from(rng.u8(..6).saturating_sub(2)) * 0.1;
        check_sums(rig, &Arcs::roads(20, seed).weighted(seed, tenths).two_way().shuffled(seed));
    }
}

fn weights_of_any_range(rig: &Rig) {
    // Seen from 0, the first arc absorbs all the others.
    let arcs = [(0, 1, 1e30), (1, 2, 1e-9), (2, 1, 1e-9), (2, 3, 1e-9), (3, 2, 0.0), (1, 3, 3e-9)];
    let arcs = Arcs::new(4, arcs);
    for choice in Choice::for_arcs(&arcs) {
        check_trees(rig, &arcs, &[0, 1, 3], choice);
        let query = choice.query().sources(&[1]).along(&[1.0; 6]);
        let hops = tables(rig, &arcs.network::<f64>(), query, (1, 4), 1).unwrap().sums;
        assert_eq!(hops[0], [X, 0.0, 1.0, 2.0], "{choice:?}");
    }
}

fn predecessors_stop_at_the_limit(rig: &Rig) {
    let chain = Arcs::new(4, [(0, 1, 1.0), (1, 2, 1.5), (2, 3, 1e-12)]);
    let query = Query::new().sources(&[0]).limit(2.5);
    assert_eq!(predecessors(rig, &chain.network::<f64>(), query, 1).unwrap(), [-1, 0, 1, -1]);
}

fn routes_list_their_vertices_and_arcs(rig: &Rig) {
    for arcs in shapes(60, 3) {
        let arcs = Arcs { no_through: vec![0, 9], ..arcs.weighted(3, small_weight).tilted(3) };
        let network = arcs.network::<i32>();
        for (from, distances) in (0..).zip(arcs.distances(&vertices(4))) {
            for (to, distance) in (0..).zip(distances) {
                let route = rig.context().route(&network, from, to).unwrap();
                assert_eq!(route.as_ref().map_or(X, |route| route.distance.into()), distance);
                let Some(route) = route else { continue };
                let taken = || route.arcs.iter().map(|&arc| arc as usize);
                let heads = [from].into_iter().chain(taken().map(|arc| arcs.heads[arc]));
                let tails = taken().map(|arc| arcs.tails[arc]).chain([to]);
                assert!(heads.eq(route.vertices.clone()) && tails.eq(route.vertices.clone()));
                assert_eq!(taken().map(|arc| arcs.weights[arc]).sum::<f64>(), distance);
            }
        }
    }
}
