//! Carries out the passes of a network solve.
//!
//! Each thread has a worker, which finds what the pass asks for a few anchors at a time. It hands
//! that over as a stripe: one row for each node, with one lane for each anchor.

mod arrivals;
mod breadth_first;
mod core;
mod course;
mod deliver;
mod dijkstra;
mod elimination;
mod matrix;
mod order;
mod predecessors;
mod rows;
mod sweeps;
mod within;

pub(crate) use matrix::{gather, restore};
pub(crate) use within::within;

use super::rows::ranges;
use crate::crew::{Crew, Pause, STEPS_PER_SECOND};
use crate::error::Result;
use crate::method::Method;
use crate::network::pass::{Finding, Pass};
use crate::network::pattern::Way;
use crate::network::plan::{BIT_LANES, LANES};
use crate::network::problem::Table;
use crate::network::{collect, filled};
use crate::pages::advise_huge_pages;
use crate::paths::Progress;
use crate::threads::{Threads, lock};
use crate::view::Oriented;
use fearless_simd::Level;
use ferrokern_kernels::network::totals::Totals;
use std::ops::Range;
use std::sync::Mutex;

/// `lanes` cells for each node, by [`Pass::index`]. Only the rows that were wanted hold results.
struct Stripe<'a> {
    cells: &'a mut [f64],
    lanes: usize,
}

/// The nodes whose rows are needed, by [`Pass::index`].
#[derive(Clone, Copy)]
struct Wanted<'a> {
    nodes: &'a [u32],
    /// Whether they differ from those of the worker's last task.
    are_new: bool,
}

/// The nodes that a run of the anchors wants.
type OwnNodes<'a, 'w> = dyn Fn(Range<usize>) -> &'w [u32] + Sync + 'a;

/// Gets each stripe, and its anchors' places in the table.
type TableSink<'a> = dyn Fn(Stripe, &[u32]) + Sync + 'a;

/// Gets a stripe for each run of a task's anchors, with the index of its first.
type Deliver<'a> = &'a mut dyn FnMut(usize, Stripe);

trait Worker: Send {
    fn solve(
        &mut self,
        anchors: &[u32],
        wanted: Wanted,
        deliver: Deliver,
        pause: Pause,
    ) -> Result<()>;
}

/// One pass, and the memory that it keeps from one block of a result to the next.
pub(crate) struct Runner<'a> {
    pass: &'a Pass<'a>,
    threads: &'a Threads,
    level: Level,
    /// Each with whether it has had a task of the run at hand.
    workers: Vec<(Box<dyn Worker + 'a>, bool)>,
}

impl<'a> Runner<'a> {
    pub fn new(threads: &'a Threads, pass: &'a Pass<'a>) -> Self {
        Self::with_level(Level::new(), threads, pass)
    }

    pub fn with_level(level: Level, threads: &'a Threads, pass: &'a Pass<'a>) -> Self {
        Self { pass, threads, level, workers: Vec::new() }
    }

    /// # Safety
    ///
    /// `out` is host memory with the shape of the table, which nothing else uses.
    pub unsafe fn write(
        &mut self,
        table: Table,
        out: Oriented,
        progress: &mut Progress,
    ) -> Result<()> {
        let (pass, level) = (self.pass, self.level);
        let lanes_are_rows = (pass.plan.outward == Way::Leaving) != out.transposed;
        advise_huge_pages(out.stored.start, out.stored.span());
        let (anchors, others) = table.sides(pass.plan.outward);
        let others = &collect(others.iter().map(|&vertex| pass.other(vertex)))?;
        self.run_table(anchors, others, lanes_are_rows, progress, &|stripe, anchors| {
            let out = out.stored;
            // SAFETY: the caller's promise, and each anchor belongs to one stripe.
            unsafe { deliver::write(level, pass, &stripe, anchors, others, out, lanes_are_rows) }
        })
    }

    /// One for each source, which are the anchors.
    pub fn totals(&mut self, table: Table, progress: &mut Progress) -> Result<Vec<Totals>> {
        let all = Mutex::new(filled(table.sources.len(), Totals::NONE)?);
        let (level, cutoff) = (self.level, self.pass.largest_kept());
        // Any order gives the same totals, and in this one a stripe is read from end to end.
        let mut others = collect(table.targets.iter().map(|&vertex| self.pass.other(vertex)))?;
        others.sort_unstable();
        let others = &others;
        self.run_table(table.sources, others, true, progress, &|stripe, sources| {
            let (totals, mut all) = (deliver::totals(level, &stripe, others, cutoff), lock(&all));
            sources.iter().zip(totals).for_each(|(&source, totals)| all[source as usize] = totals);
        })?;
        Ok(std::mem::take(&mut lock(&all)))
    }

    /// One cell for each source and the target beside it; infinite for "none".
    pub fn pairs(&mut self, pairs: Table, progress: &mut Progress) -> Result<Vec<f64>> {
        let pass = self.pass;
        let (vertices, others) = pairs.sides(pass.plan.outward);
        let order = order::by_position(pass, vertices)?;
        let vertex = |slot: usize| vertices[order[slot] as usize];
        // Where the pairs of each anchor start in that order, and where the last end.
        let mut starts = filled(1, 0)?;
        crate::network::reserve(&mut starts, order.len())?;
        starts.extend((1..order.len()).filter(|&slot| vertex(slot) != vertex(slot - 1)));
        let anchors = collect(starts.iter().map(|&slot| vertex(slot)))?;
        starts.push(order.len());
        let others = collect(order.iter().map(|&pair| pass.other(others[pair as usize])))?;

        let (all, cutoff) = (Mutex::new(filled(order.len(), f64::INFINITY)?), pass.largest_kept());
        let wanted = |task: Range<usize>| &others[starts[task.start]..starts[task.end]];
        self.run(&anchors, Some(&wanted), &[], progress, &|stripe, anchors| {
            let mut all = lock(&all);
            for (lane, anchor) in anchors.enumerate() {
                for slot in starts[anchor]..starts[anchor + 1] {
                    let cell = stripe.cells[others[slot] as usize * stripe.lanes + lane];
                    all[order[slot] as usize] = if cell <= cutoff { cell } else { f64::INFINITY };
                }
            }
        })?;
        Ok(std::mem::take(&mut lock(&all)))
    }

    fn run_table(
        &mut self,
        anchors: &[u32],
        others: &[u32],
        may_reorder: bool,
        progress: &mut Progress,
        deliver: &TableSink,
    ) -> Result<()> {
        let pass = self.pass;
        let order = if may_reorder && pass.factor.is_some() {
            order::by_position(pass, anchors)?
        } else if may_reorder && notes_arrivals(pass) && anchors.len() > BIT_LANES {
            order::by_hub(pass, anchors)?
        } else {
            collect(0..anchors.len() as u32)?
        };
        let anchors = collect(order.iter().map(|&place| anchors[place as usize]))?;
        self.run(&anchors, None, others, progress, &|stripe, run| deliver(stripe, &order[run]))
    }

    /// Each task wants the nodes that `own` gives for its anchors, or else the `shared` ones.
    fn run<'w>(
        &mut self,
        vertices: &[u32],
        own: Option<&OwnNodes<'_, 'w>>,
        shared: &'w [u32],
        progress: &mut Progress,
        deliver: &(dyn Fn(Stripe, Range<usize>) + Sync),
    ) -> Result<()> {
        let pass = self.pass;
        core::solve(self.threads, pass, &mut progress.part(0.0, 0.1))?;
        let anchors = collect(vertices.iter().map(|&vertex| pass.anchor(vertex)))?;
        let tasks = ranges(
            anchors.len(),
            anchors_at_once(pass, anchors.len().div_ceil(self.threads.count())),
        );
        let total = (pass.plan.seconds * STEPS_PER_SECOND) as usize * self.threads.count();
        let cost = (total / tasks.len().max(1)).max(1);
        let mut watcher = |fraction: f64| progress.report(0.1 + 0.9 * fraction);
        let mut crew = Crew::new(self.level, self.threads, total);
        let count = crew.workers(tasks.len(), cost);
        while self.workers.len() < count {
            self.workers.push((self.worker()?, false));
        }
        self.workers.iter_mut().for_each(|(_, has_run)| *has_run = false);
        crew.meter.watch(&mut watcher)?;
        crew.meter.begin_part(1);
        crew.meter.begin_stage(1.0, cost * tasks.len());

        // Rounding, and the two nodes of a no-through vertex, would give a vertex a way to itself.
        let to_itself = if let Finding::Predecessor = pass.finding { f64::INFINITY } else { 0.0 };
        crew.try_run_with(
            &mut self.workers[..count],
            tasks,
            cost,
            |(worker, has_run), task, pause| {
                let nodes = own.map_or(shared, |own| own(task.clone()));
                let wanted = Wanted { nodes, are_new: own.is_some() || !*has_run };
                *has_run = true;
                let deliver: Deliver = &mut |first, Stripe { cells, lanes }| {
                    let run = task.start + first..task.end.min(task.start + first + lanes);
                    let mut diagonal = [to_itself; LANES];
                    let mut swap_diagonal = |cells: &mut [f64]| {
                        for (lane, &vertex) in vertices[run.clone()].iter().enumerate() {
                            let cell = &mut cells[pass.other(vertex) as usize * lanes + lane];
                            std::mem::swap(cell, &mut diagonal[lane]);
                        }
                    };
                    swap_diagonal(cells);
                    deliver(Stripe { cells, lanes }, run.clone());
                    swap_diagonal(cells);
                };
                worker.solve(&anchors[task.clone()], wanted, deliver, pause)
            },
        )
    }

    fn worker(&self) -> Result<Box<dyn Worker + 'a>> {
        let (level, pass) = (self.level, self.pass);
        let worker: Box<dyn Worker> = match (pass.plan.method, &pass.factor) {
            (Method::Dijkstra, _) => return Ok(Box::new(dijkstra::Dijkstra::new(pass)?)),
            (_, Some(factor)) => Box::new(elimination::Elimination::new(level, pass, factor)?),
            _ if notes_arrivals(pass) => {
                return Ok(Box::new(arrivals::Arrivals::new(level, pass)?));
            }
            (Method::BreadthFirst, _) => Box::new(breadth_first::BreadthFirst::new(level, pass)?),
            _ => Box::new(sweeps::Sweeps::new(level, pass)?),
        };
        Ok(match pass.finding {
            Finding::Predecessor => Box::new(predecessors::Predecessors::new(level, pass, worker)?),
            _ => worker,
        })
    }
}

fn notes_arrivals(pass: &Pass) -> bool {
    pass.plan.method == Method::BreadthFirst && !matches!(pass.finding, Finding::Distance)
}

/// The anchors of one task, given each thread's share of them.
fn anchors_at_once(pass: &Pass, share: usize) -> usize {
    match pass.plan.method {
        Method::Dijkstra => 1,
        Method::BreadthFirst => share.next_multiple_of(LANES).min(BIT_LANES),
        _ => LANES,
    }
}
