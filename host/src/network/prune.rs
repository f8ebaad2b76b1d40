//! Drops the shortcuts that no shortest path needs: about half of them on roads and meshes.
//!
//! Every shortest path can be made of shortcuts that are shortest paths themselves. Going down from
//! the core gives the true distance between the ends of each, and so shows which are not.

use super::factor::{Factor, Shortcuts};
use super::lists::Lists;
use super::memory::{filled, reserve};
use super::pattern::Way;
use crate::error::Result;
use crate::paths::Progress;
use ferrokern_kernels::paths::rules::lesser;
use std::ops::Range;

/// A shortcut goes only if it is longer by more than rounding explains. Of two that are equally
/// long, each could else be dropped in favour of the other.
const CLEARLY_LONGER: f64 = 1.0 + 1e-9;

const POSITIONS_BETWEEN_REPORTS: usize = 256;

/// No weight is negative, and `core` has the distances within the core.
pub(crate) fn prune(factor: &Factor, core: &[f64], progress: &mut Progress) -> Result<Shortcuts> {
    let distances = distances(factor, core, progress)?;
    let (analysis, all) = (&factor.analysis, &factor.shortcuts);
    let one_way = |way: Way| {
        let (lists, sums) = (all.lists(way), all.sums(way));
        let (mut kept, mut starts) = (Vec::new(), filled(lists.starts.len(), 0)?);
        reserve(&mut kept, lists.ends.len())?;
        for position in 0..analysis.removed {
            let is_needed = |&(arc, slot): &(usize, usize)| {
                lists.weights[arc] <= distances[slot][way as usize] * CLEARLY_LONGER
            };
            kept.extend(slots(factor, way, position).filter(is_needed).map(|(arc, _)| arc as u32));
            starts[position + 1] = kept.len() as u32;
        }
        starts[analysis.removed..].fill(kept.len() as u32);
        let sums = if sums.is_empty() { Vec::new() } else { super::lists::pick(sums, &kept)? };
        Result::Ok((Lists::picked(starts, &lists.ends, &lists.weights, &kept)?, sums))
    };
    Ok(Shortcuts::new([one_way(Way::Leaving)?, one_way(Way::Entering)?]))
}

/// Each open shortcut of one way of a position: its slot in their lists, and among the uppers.
fn slots(factor: &Factor, way: Way, position: usize) -> impl Iterator<Item = (usize, usize)> {
    let (lists, uppers) = (factor.shortcuts.lists(way), &factor.analysis.uppers);
    let mut slot = uppers.slots(position).start;
    lists.slots(position as u32).map(move |arc| {
        while uppers.members[slot] != lists.ends[arc] {
            slot += 1;
        }
        (arc, slot)
    })
}

/// The distance up to, and down from, each upper of each position.
fn distances(factor: &Factor, core: &[f64], progress: &mut Progress) -> Result<Vec<[f64; 2]>> {
    let analysis = &*factor.analysis;
    let (uppers, removed, side) = (&analysis.uppers, analysis.removed, analysis.core());
    let mut distances = filled(uppers.members.len(), [f64::INFINITY; 2])?;
    for position in 0..removed {
        for way in [Way::Leaving, Way::Entering] {
            let weights = &factor.shortcuts.lists(way).weights;
            slots(factor, way, position)
                .for_each(|(arc, slot)| distances[slot][way as usize] = weights[arc]);
        }
    }

    let mut known = filled(analysis.nodes.len(), [f64::INFINITY; 2])?;
    for position in (0..analysis.nodes.len()).rev() {
        if position % POSITIONS_BETWEEN_REPORTS == 0 {
            progress.report(1.0 - position as f64 / analysis.nodes.len() as f64)?;
        }
        for (&upper, slot) in uppers.of(position).iter().zip(uppers.slots(position)) {
            known[upper as usize] = match position.checked_sub(removed) {
                Some(here) => {
                    let there = upper as usize - removed;
                    [core[here * side + there], core[there * side + here]]
                }
                None => distances[slot],
            };
        }
        for Range { start: slot, end } in analysis.ways_down(position) {
            let (first, mut best) = (distances[slot], distances[slot]);
            let further = uppers.members[slot + 1..end].iter().zip(&mut distances[slot + 1..end]);
            for (&upper, direct) in further {
                let ([up, down], before) = (known[upper as usize], *direct);
                *direct = [lesser(first[0] + up, before[0]), lesser(first[1] + down, before[1])];
                best = [lesser(before[0] + down, best[0]), lesser(before[1] + up, best[1])];
            }
            distances[slot] = best;
        }
    }
    Ok(distances)
}
