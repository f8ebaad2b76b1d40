//! Lists a negative cycle, of which the library names only one vertex.

use crate::cell::Cell;

/// A negative cycle that `start` reaches, closed and begun at its lowest vertex, with its weight.
/// `None` if the cycle was negative only by rounding.
///
/// This is Bellman-Ford, stopped as soon as the parents form a cycle: such a cycle is negative.
pub fn negative_cycle<T: Cell>(weights: &[T], n: usize, start: usize) -> Option<(Vec<usize>, f64)> {
    let mut distances = vec![f64::INFINITY; n];
    let mut parents = vec![None; n];
    let mut changed = vec![false; n];
    (distances[start], changed[start]) = (0.0, true);
    for _ in 0..=n {
        for from in 0..n {
            if !std::mem::take(&mut changed[from]) {
                continue;
            }
            for (to, weight) in weights[from * n..][..n].iter().enumerate() {
                let distance = distances[from] + weight.finite().unwrap_or(f64::INFINITY);
                if distance < distances[to] {
                    (distances[to], parents[to], changed[to]) = (distance, Some(from), true);
                }
            }
        }
        if let Some(cycle) = cycle_among(&parents) {
            let weight =
                cycle.windows(2).map(|arc| weights[arc[0] * n + arc[1]].as_printed()).sum();
            return Some((cycle, weight));
        }
    }
    None
}

fn cycle_among(parents: &[Option<usize>]) -> Option<Vec<usize>> {
    let ancestors = |vertex| std::iter::successors(Some(vertex), |&child| parents[child]);
    let mut first_walk = vec![None; parents.len()];
    let on_cycle = (0..parents.len()).find_map(|walk| {
        let met = ancestors(walk).find(|&vertex| {
            let is_known = first_walk[vertex].is_some();
            first_walk[vertex].get_or_insert(walk);
            is_known
        })?;
        (first_walk[met] == Some(walk)).then_some(met)
    })?;
    let mut cycle: Vec<_> = ancestors(on_cycle).skip(1).take_while(|&it| it != on_cycle).collect();
    cycle.push(on_cycle);
    cycle.reverse();
    let lowest = (0..cycle.len()).min_by_key(|&index| cycle[index])?;
    cycle.rotate_left(lowest);
    cycle.push(cycle[0]);
    Some(cycle)
}
