//! Gives the nodes of a finished contraction their ranks, and lays out the shortcuts.

use super::contraction::{Batch, Contraction, cost};
use super::{Branch, Depth, Hierarchy, NONE, runs_of_trees};
use crate::crew::{Crew, NANOSECOND};
use crate::error::Result;
use crate::memory::{collect, filled, parts, reserve, shared, to_fill};
use crate::network::graph::{Csr, CsrView, Topology, group, sizes_to_starts};
use crate::progress::Progress;
use crate::raw::ranges;
use crate::threads::Threads;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// The ranks or the arcs of a task.
const RUN: usize = 1 << 11;

pub(super) fn arrange(
    topology: &Topology,
    contraction: Contraction,
    depth: Depth,
    threads: &Threads,
    progress: &mut Progress,
) -> Result<Hierarchy> {
    let (count, size) = (topology.nodes(), contraction.size);
    let (contracted, slots) = (count - size.core, size.fill + size.core_links / 2);
    let mut watcher = |_| progress.allow_cancel();
    let crew = &mut Crew::watched(threads, 4 * cost(count, slots), &mut watcher)?.for_short_steps();

    let batches = contraction.finish()?;
    let each = 2 * cost(count, slots) / batches.len().max(1);
    let (ranks, nodes, starts) = rank(crew, (&batches, each), count, contracted)?;
    let mut items = to_fill(slots)?;
    let slots_of = shared(&mut items);
    crew.map(batches.into_iter(), each, |Batch { nodes, neighbours }| {
        let mut uppers = Vec::new();
        for (index, rank) in nodes.iter().map(|&node| ranks[node as usize]).enumerate() {
            let list = neighbours.of(index).iter().map(|&node| ranks[node as usize]);
            reserve(&mut uppers, list.len())?;
            uppers.extend(list.filter(|&other| other > rank));
            uppers.sort_unstable();
            let own = &slots_of[starts[rank as usize] as usize..];
            own.iter().zip(uppers.drain(..)).for_each(|(slot, upper)| slot.store(upper, Relaxed));
        }
        Ok(())
    })?;
    let upward = Csr::new(starts, items);

    let lists = upward.view();
    let (downward_starts, downward) =
        group(crew, (count, slots), count, |lowers: Range<usize>| {
            lowers.flat_map(|lower| {
                let own = lists.of(lower).iter().zip(lists.starts[lower]..);
                own.map(move |(&upper, slot)| (upper, [lower as u32, slot]))
            })
        })?;
    let (branches, by_height) = trees(crew, lists, contracted)?;
    let (first_arcs, next_arcs) = arcs(crew, topology, &ranks, lists)?;
    Ok(Hierarchy {
        places: places(crew, lists, &branches[..contracted])?,
        trail_len: branches.iter().map(|branch| branch.place as usize + 1).max().unwrap_or(1),
        copies: Default::default(),
        last_selections: Default::default(),
        depth,
        size,
        ranks,
        nodes,
        contracted,
        upward,
        downward,
        downward_starts,
        first_arcs,
        next_arcs,
        branches,
        by_height,
    })
}

/// The rank of each node, the node at each rank, and where its upward neighbours will start. Any
/// order that keeps children below parents makes the same shortcuts; in postorder, a sweep finds the
/// rows that it needs still in the cache.
fn rank(
    crew: &mut Crew,
    (batches, each): (&[Batch], usize),
    count: usize,
    contracted: usize,
) -> Result<(Vec<u32>, Vec<u32>, Vec<u32>)> {
    // A node's *turn* is its place in the order of removal.
    let lens = || batches.iter().map(|batch| batch.nodes.len());
    let mut firsts = collect(lens().map(|len| len as u32))?;
    sizes_to_starts(&mut firsts);
    let mut ranks = to_fill(count)?;
    let turns = shared(&mut ranks);
    crew.run(batches.iter().zip(&firsts), each / 8, |(batch, &first)| {
        (first..)
            .zip(&batch.nodes)
            .for_each(|(turn, &node)| turns[node as usize].store(turn, Relaxed));
    })?;

    // For each turn, the parent's and the number of upward neighbours. One more turn stands for the
    // core, as the parent of all roots.
    let (mut found, top) = (to_fill::<[u32; 2]>(count)?, contracted as u32);
    let tasks = batches.iter().zip(&firsts).zip(parts(&mut found, lens())?);
    crew.run(tasks, each / 2, |((batch, &first), found)| {
        for (index, (found, own)) in found.iter_mut().zip(first..).enumerate() {
            let all = batch.neighbours.of(index).iter().map(|&node| ranks[node as usize]);
            *found = all.fold([top, 0], |[least, len], turn| {
                [least.min(turn), len + u32::from(turn > own)]
            });
        }
    })?;
    let mut sizes = filled(contracted + 1, 1_u32)?;
    (0..contracted).for_each(|turn| sizes[found[turn][0] as usize] += sizes[turn]);
    // From here on, a size that has been used becomes the rank, and then the end of the room below.
    sizes[contracted] = top;
    for turn in (0..contracted).rev() {
        let parent = found[turn][0] as usize;
        let rank = sizes[parent] - 1;
        sizes[parent] -= sizes[turn];
        (found[turn][0], sizes[turn]) = (rank, rank);
    }

    let (mut nodes, mut starts) = (to_fill(count)?, to_fill(count + 1)?);
    let [rank_of, node_at, len_of] = [&mut ranks, &mut nodes, &mut starts].map(|it| shared(it));
    crew.run(batches.iter().zip(&firsts), each / 2, |(batch, &first)| {
        for (turn, &node) in (first..).zip(&batch.nodes) {
            let [rank, len] = found[turn as usize];
            let rank = if turn < top { rank } else { turn };
            rank_of[node as usize].store(rank, Relaxed);
            node_at[rank as usize].store(node, Relaxed);
            len_of[rank as usize].store(len, Relaxed);
        }
    })?;
    sizes_to_starts(&mut starts);
    Ok((ranks, nodes, starts))
}

/// Threads take whole trees.
fn trees(crew: &mut Crew, upward: CsrView, contracted: usize) -> Result<(Vec<Branch>, Csr)> {
    let count = upward.starts.len() - 1;
    let parent =
        |rank: usize| upward.of(rank).first().copied().filter(|&it| (it as usize) < contracted);
    let (mut branches, mut heights) = (to_fill::<Branch>(count)?, to_fill::<u32>(count)?);
    let root_from =
        |rank| std::iter::successors(Some(rank), |&it| parent(it).map(|it| it as usize)).last();
    let runs = runs_of_trees(count, 8 * RUN, |rank| root_from(rank).unwrap_or(rank))?;
    let lens = || runs.iter().map(Range::len);
    let tasks = runs.iter().zip(parts(&mut branches, lens())?.zip(parts(&mut heights, lens())?));
    let tallest = crew.map(
        tasks,
        15 * NANOSECOND * count / runs.len().max(1),
        |(run, (branches, heights))| {
            let above = |parent: u32| (parent as usize).wrapping_sub(run.start);
            for (branch, rank) in branches.iter_mut().zip(run.start as u32..) {
                let parent = parent(rank as usize).unwrap_or(NONE);
                *branch = Branch { parent, place: 0, root: rank, lowest_descendant: rank };
            }
            for own in 0..run.len() {
                let Branch { parent, lowest_descendant, .. } = branches[own];
                if let Some(branch) = branches.get_mut(above(parent)) {
                    branch.lowest_descendant = branch.lowest_descendant.min(lowest_descendant);
                    heights[above(parent)] = heights[above(parent)].max(heights[own] + 1);
                }
            }
            for rank in (run.start..run.end.min(contracted)).rev() {
                let own = rank - run.start;
                (branches[own].root, branches[own].place) =
                    match branches.get(above(branches[own].parent)) {
                        Some(parent) => (parent.root, parent.place + 1),
                        None => (rank as u32, upward.slots(rank).len() as u32),
                    };
            }
            Ok(heights.iter().copied().max().unwrap_or(0))
        },
    )?;
    let above_all = tallest.into_iter().max().unwrap_or(0) + 1;
    heights[contracted..].fill(above_all);
    let (starts, ranks) =
        group(crew, (above_all as usize + 1, count), count, |ranks: Range<usize>| {
            ranks.map(|rank| (heights[rank], rank as u32))
        })?;
    Ok((branches, Csr::new(starts, ranks)))
}

/// There is a branch for each contracted rank.
fn places(crew: &mut Crew, upward: CsrView, branches: &[Branch]) -> Result<Vec<u32>> {
    let slots = |run: Range<usize>| (upward.starts[run.end] - upward.starts[run.start]) as usize;
    let (mut places, runs) = (to_fill(slots(0..branches.len()))?, || ranges(branches.len(), RUN));
    let each = 5 * NANOSECOND * places.len() / runs().len().max(1);
    crew.run(runs().zip(parts(&mut places, runs().map(slots))?), each, |(run, places)| {
        let mut places = places.iter_mut();
        for rank in run {
            let access = upward.of(branches[rank].root as usize);
            for (&upper, place) in upward.of(rank).iter().zip(&mut places) {
                let among_access = || access.partition_point(|&other| other < upper) as u32;
                *place = branches.get(upper as usize).map_or_else(among_access, |it| it.place);
            }
        }
    })?;
    Ok(places)
}

/// [`Hierarchy::first_arcs`] and [`Hierarchy::next_arcs`].
fn arcs(
    crew: &mut Crew,
    topology: &Topology,
    ranks: &[u32],
    upward: CsrView,
) -> Result<(Vec<[u32; 2]>, Vec<u32>)> {
    let mut first_arcs = to_fill(upward.items.len())?;
    crew.run(first_arcs.chunks_mut(64 * RUN), 256 * RUN * NANOSECOND, |run| run.fill([NONE; 2]))?;
    let firsts = shared(first_arcs.as_flattened_mut());
    let displaced = crew.map(ranges(topology.arcs(), RUN), 20 * NANOSECOND * RUN, |run| {
        // The cells are found first, since an atomic access would make each wait for the last.
        let cells = collect(run.clone().map(|arc| {
            let [tail, head] = [&topology.tails, &topology.heads].map(|it| ranks[it[arc] as usize]);
            let lower = tail.min(head) as usize;
            let before = upward.of(lower).partition_point(|&upper| upper < tail.max(head));
            let cell = 2 * (upward.starts[lower] + before as u32) + u32::from(tail > head);
            if tail == head { NONE } else { cell }
        }))?;
        let mut displaced = Vec::new();
        for (arc, cell) in (run.start as u32..).zip(cells).filter(|it| it.1 != NONE) {
            let other = firsts[cell as usize].fetch_min(arc, Relaxed);
            if other != NONE {
                reserve(&mut displaced, 1)?;
                displaced.push([cell, other.max(arc)]);
            }
        }
        Ok(displaced)
    })?;

    let mut later = Vec::new();
    reserve(&mut later, displaced.iter().map(Vec::len).sum())?;
    later.extend(displaced.into_iter().flatten());
    later.sort_unstable();
    let mut next_arcs = filled(if later.is_empty() { 0 } else { topology.arcs() }, NONE)?;
    for parallel in later.chunk_by(|a, b| a[0] == b[0]) {
        let mut before = first_arcs.as_flattened()[parallel[0][0] as usize];
        for &[_, arc] in parallel {
            (next_arcs[before as usize], before) = (arc, arc);
        }
    }
    Ok((first_arcs, next_arcs))
}
