//! The targets within a limit, by searches that never look at the others.

use crate::crew::{Crew, STEPS_PER_SECOND};
use crate::error::Result;
use crate::network::analysis::Groups;
use crate::network::pass::Pass;
use crate::network::pattern::Way;
use crate::network::problem::Table;
use crate::network::search::{Search, Terrain};
use crate::network::{collect, reserve};
use crate::paths::Progress;
use crate::threads::Threads;
use fearless_simd::Level;

const SOURCES_IN_A_TASK: usize = 8;

/// For a run of sources, each one's columns and distances in order of column, and where they end.
#[derive(Default)]
pub(crate) struct Found {
    pub cells: Vec<(u32, f64)>,
    pub ends: Vec<usize>,
}

pub(crate) fn within(
    threads: &Threads,
    pass: &Pass,
    table: Table,
    progress: &mut Progress,
) -> Result<Vec<Found>> {
    let (pattern, cutoff) = (&pass.graph.pattern, pass.largest_kept());
    let terrain = Terrain::new(&pass.graph, Way::Leaving, cutoff)?;
    let columns = Groups::sort(pattern.nodes(), || {
        table.targets.iter().map(|&target| pass.other(target)).zip(0..)
    })?;
    let gather = |search: &mut Search, sources: &[u32]| {
        let mut found = Found::default();
        for &source in sources {
            search.run(&terrain, source, &[]);
            let (start, own) = (found.cells.len(), pass.other(source));
            let reached = search.settled.iter().filter(|&&node| node != own);
            let reached = reached.map(|&node| (node, search.distances[node as usize]));
            for (node, distance) in reached.chain([(own, 0.0)]).filter(|cell| cell.1 <= cutoff) {
                let columns = columns.of(node as usize);
                reserve(&mut found.cells, columns.len())?;
                found.cells.extend(columns.iter().map(|&column| (column, distance)));
            }
            found.cells[start..].sort_unstable_by_key(|cell| cell.0);
            found.ends.push(found.cells.len());
        }
        Ok(found)
    };

    let runs = table.sources.chunks(SOURCES_IN_A_TASK);
    let mut results = collect(runs.clone().map(|_| Ok(Found::default())))?;
    let total = (pass.plan.seconds * STEPS_PER_SECOND) as usize * threads.count();
    let cost = (total / runs.len()).max(1);
    let mut watcher = |fraction| progress.report(fraction);
    let mut crew = Crew::new(Level::new(), threads, total);
    let searches = (0..crew.workers(runs.len(), cost)).map(|_| Search::new(pattern.nodes()));
    let mut searches = searches.collect::<Result<Vec<_>>>()?;
    crew.meter.watch(&mut watcher)?;
    crew.meter.begin_part(1);
    crew.meter.begin_stage(1.0, cost * runs.len());
    crew.run_with(&mut searches, runs.zip(&mut results), cost, |search, (sources, result)| {
        *result = gather(search, sources);
    })?;
    results.into_iter().collect()
}
