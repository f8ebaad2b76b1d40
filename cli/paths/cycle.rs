//! Lists a negative cycle, of which the library names only one vertex.

use super::scenario::Scenario;
use crate::cell::Cell;
use crate::memory::filled;
use anyhow::Result;
use std::collections::VecDeque;

/// The arcs of a negative cycle that `start` reaches, from its lowest vertex on. `None` if the cycle
/// was negative only by rounding.
///
/// This is Bellman-Ford, stopped once the parents form a cycle: such a cycle is negative.
pub fn negative_cycle<T: Cell>(scenario: &Scenario<T>, start: u32) -> Result<Option<Vec<usize>>> {
    let (n, (arcs, starts)) = (scenario.names.len(), scenario.leaving()?);
    let (mut distances, mut parents) = (filled(n, f64::INFINITY)?, filled(n, None)?);
    let (mut queue, mut is_queued) = (VecDeque::from([start as usize]), filled(n, false)?);
    distances[start as usize] = 0.0;
    // Looking for the cycle costs as much as n scans.
    for _ in 0..=n {
        for _ in 0..n {
            let Some(from) = queue.pop_front() else { break };
            is_queued[from] = false;
            for arc in arcs[starts[from]..starts[from + 1]].iter().map(|&arc| arc as usize) {
                let to = scenario.heads[arc] as usize;
                let distance = distances[from] + scenario.weights[arc].into();
                let may_enter =
                    to == from || scenario.no_through.binary_search(&(to as u32)).is_err();
                if distance < distances[to] && may_enter {
                    (distances[to], parents[to]) = (distance, Some(arc));
                    queue.extend((!std::mem::replace(&mut is_queued[to], true)).then_some(to));
                }
            }
        }
        let cycle = cycle_among(&parents, &scenario.tails);
        if cycle.is_some() || queue.is_empty() {
            return Ok(cycle);
        }
    }
    Ok(None)
}

/// `parents` has the arc by which each vertex was reached.
fn cycle_among(parents: &[Option<usize>], tails: &[u32]) -> Option<Vec<usize>> {
    let parent = |&child: &usize| parents[child].map(|arc| tails[arc] as usize);
    let ancestors = |vertex| std::iter::successors(Some(vertex), parent);
    let mut first_walk = vec![None; parents.len()];
    let on_cycle = (0..parents.len()).find_map(|walk| {
        let met = ancestors(walk).find(|&vertex| {
            let is_known = first_walk[vertex].is_some();
            first_walk[vertex].get_or_insert(walk);
            is_known
        })?;
        (first_walk[met] == Some(walk)).then_some(met)
    })?;
    let others = ancestors(on_cycle).skip(1).take_while(|&it| it != on_cycle);
    let mut cycle: Vec<_> = others.chain([on_cycle]).filter_map(|vertex| parents[vertex]).collect();
    cycle.reverse();
    let lowest = (0..cycle.len()).min_by_key(|&index| tails[cycle[index]])?;
    cycle.rotate_left(lowest);
    Some(cycle)
}
