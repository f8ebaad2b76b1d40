//! A plan with all that a back end needs to carry it out.

use super::factor::Factor;
use super::graph::Graph;
use super::lists::Lists;
use super::memory::collect;
use super::plan::{Job, Machine, Place, Plan, Product};
use super::problem::Problem;
use crate::error::{Error, Result};
use crate::method::Method;
use crate::paths::{Fault, Progress};
use crate::threads::Threads;
use ferrokern_kernels::paths::rules::ALL_WHOLE;
use std::sync::Arc;

/// What a pass finds for each pair.
#[derive(Clone, Copy)]
pub(crate) enum Finding<'a> {
    Distance,
    /// The sum of these values, one for each arc, along the path.
    Sum(&'a [f64]),
    Predecessor,
}

pub(crate) struct Pass<'a> {
    /// It has routing weights if the pass follows paths by a method other than Dijkstra's.
    pub graph: Arc<Graph>,
    pub plan: Plan,
    pub finding: Finding<'a>,
    pub factor: Option<Arc<Factor>>,
    /// No distance beyond this is needed.
    pub cutoff: f64,
}

impl<'a> Pass<'a> {
    /// The problem's table is not empty, and its network has no negative cycle.
    pub fn distances(
        problem: &Problem,
        product: Product,
        (machine, threads): (&Machine, &Threads),
        progress: &mut Progress,
    ) -> Result<Self> {
        let job = Job { problem, product, method: problem.method, carries: false };
        let plan = job.plan(machine, &mut progress.part(0.0, 0.7))?;
        let progress = &mut progress.part(0.7, 1.0);
        Self::new(problem.graph.clone(), plan, Finding::Distance, problem.cutoff, threads, progress)
    }

    /// The distances, and then each sum. The sums share one plan, and so choose the same paths.
    pub fn distances_and_sums(
        problem: &Problem<'a>,
        product: Product,
        (machine, threads): (&Machine, &Threads),
        progress: &mut Progress,
    ) -> Result<Vec<Self>> {
        if problem.along.is_empty() {
            return Ok(vec![Self::distances(problem, product, (machine, threads), progress)?]);
        }
        let job = Job { problem, product, method: problem.method, carries: true };
        let (graph, plan) = plan_paths(job, machine, &mut progress.part(0.0, 0.5))?;
        // Second, so that they can use the analysis that the sums need.
        let progress = &mut progress.part(0.5, 1.0);
        let mut passes = vec![Self::distances(problem, product, (machine, threads), progress)?];
        // The distances decide which pairs are within the limit, however these passes round.
        let cutoff = problem.cutoff + 1e-9 * problem.cutoff.abs().min(f64::MAX);
        for values in &problem.along {
            let finding = Finding::Sum(values);
            passes.push(Self::new(
                graph.clone(),
                plan.clone(),
                finding,
                cutoff,
                threads,
                progress,
            )?);
        }
        Ok(passes)
    }

    pub fn predecessors(
        problem: &Problem,
        (machine, threads): (&Machine, &Threads),
        progress: &mut Progress,
    ) -> Result<Self> {
        // Routing weights cannot tell exactly where the limit is.
        let method = if problem.is_limited() { Method::Dijkstra } else { problem.method };
        let job = Job { problem, product: Product::Predecessors, method, carries: false };
        let (graph, plan) = plan_paths(job, machine, &mut progress.part(0.0, 0.7))?;
        Self::new(
            graph,
            plan,
            Finding::Predecessor,
            problem.cutoff,
            threads,
            &mut progress.part(0.7, 1.0),
        )
    }

    fn new(
        graph: Arc<Graph>,
        plan: Plan,
        finding: Finding<'a>,
        cutoff: f64,
        threads: &Threads,
        progress: &mut Progress,
    ) -> Result<Self> {
        let factor = plan.analysis.as_ref().map(|analysis| match finding {
            Finding::Sum(values) => {
                Factor::new(&graph, analysis.clone(), Some(values), threads, progress).map(Arc::new)
            }
            _ => graph.factor(analysis, threads, progress),
        });
        Ok(Self { factor: factor.transpose()?, graph, plan, finding, cutoff })
    }

    pub fn carries(&self) -> bool {
        matches!(self.finding, Finding::Sum(_))
    }

    /// The value on each arc of some lists of the network, if the pass carries one.
    pub fn values(&self, lists: &Lists) -> Result<Vec<f64>> {
        let Finding::Sum(values) = self.finding else { return Ok(Vec::new()) };
        collect((0..lists.ends.len() as u32).map(|slot| values[lists.number(slot) as usize]))
    }

    /// The number by which the method knows a node: its position, in an elimination.
    #[inline(always)]
    pub fn index(&self, node: u32) -> u32 {
        self.factor.as_ref().map_or(node, |factor| factor.analysis.positions[node as usize])
    }

    /// The index of a vertex as an anchor.
    pub fn anchor(&self, vertex: u32) -> u32 {
        self.index(self.graph.pattern.node(vertex, self.plan.outward))
    }

    /// The index of a vertex on the other side.
    pub fn other(&self, vertex: u32) -> u32 {
        self.index(self.graph.pattern.node(vertex, self.plan.outward.reversed()))
    }

    /// What a pair with no path is given.
    pub fn none(&self) -> f64 {
        if let Finding::Predecessor = self.finding { -1.0 } else { f64::INFINITY }
    }

    /// A cell beyond this, which is finite, is given out as [`Self::none`].
    pub fn largest_kept(&self) -> f64 {
        if let Finding::Distance = self.finding { self.cutoff.min(f64::MAX) } else { f64::MAX }
    }

    /// Repeated sweeps take no note of a gain below the first number times the distance's size,
    /// plus the second. Rounding could else lower a cycle of weight zero on every pass.
    pub fn negligible_gain(&self) -> (f64, f64) {
        const ROUNDINGS: f64 = 32.0 * f64::EPSILON;
        let graph = &self.graph;
        if graph.survey.lightest >= 0.0
            || (graph.survey.bound < ALL_WHOLE && graph.has_whole_weights())
        {
            return (0.0, 0.0);
        }
        (ROUNDINGS, ROUNDINGS * graph.deepest_potential())
    }

    /// The error for a fault that the dense solve found in the core.
    pub fn core_error(&self, factor: &Factor, fault: Fault) -> Error {
        let analysis = &factor.analysis;
        let vertex = |index: usize| {
            self.graph.pattern.vertex(analysis.nodes[analysis.removed + index]) as usize
        };
        match fault {
            Fault::NegativeCycle { vertex: index } => {
                Fault::NegativeCycle { vertex: vertex(index) }
            }
            Fault::Overflow { row, col } | Fault::InvalidWeight { row, col } => {
                Fault::Overflow { row: vertex(row), col: vertex(col) }
            }
        }
        .error(self.graph.scalar)
    }
}

/// The weights and the plan by which paths are chosen.
fn plan_paths(job: Job, machine: &Machine, progress: &mut Progress) -> Result<(Arc<Graph>, Plan)> {
    let (graph, plan) = (&job.problem.graph, job.plan(machine, progress)?);
    if plan.method != Method::Dijkstra
        && let Some(routing) = graph.routing()?
    {
        return Ok((routing.clone(), plan));
    }
    let search = Plan { place: Place::Cpu, method: Method::Dijkstra, analysis: None, ..plan };
    Ok((graph.clone(), search))
}
