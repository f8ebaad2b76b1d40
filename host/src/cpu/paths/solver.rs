//! The steps of a solve for one graph, and the writing of its results.

use super::blocked::WorkingCopy;
use super::number::{Length, Solvable, convert};
use super::scratch::Scratch;
use super::survey::{PASS_ROWS, first_cell, survey, validate};
use super::trees::{Solved, TreeBuilder};
use crate::cpu::crew::{Crew, PASS_COST};
use crate::cpu::rows::{Rows, ranges};
use crate::error::Result;
use crate::paths::steps::{self, Job, Stage, Steps};
use crate::paths::{Arithmetic, Diagonal, Fault, Machine, Plan, Problem, Survey};
use crate::raw::RawMatrix;
use ferrokern_kernels::paths::rules::Format;
use std::slice;

/// About what it costs to solve a graph of `n` vertices.
pub(super) fn graph_cost(n: usize) -> usize {
    (n * n).saturating_mul(n + 4 * PASS_COST) + (1 << 12)
}

/// One graph, and where its results go.
pub(super) struct Request<'a> {
    weights: RawMatrix,
    distances: RawMatrix,
    predecessors: Option<&'a mut [i32]>,
    /// Whether writing the distances ends the call, so that the meter must finish first.
    is_final: bool,
}

impl<'a> Request<'a> {
    /// # Safety
    ///
    /// Both matrices are live host memory of one type and one square shape, which nothing else
    /// uses while the request exists. They may be the same.
    pub unsafe fn new(
        weights: RawMatrix,
        distances: RawMatrix,
        predecessors: Option<&'a mut [i32]>,
        is_final: bool,
    ) -> Self {
        Self { weights, distances, predecessors, is_final }
    }
}

/// The memory in which graphs are solved, one at a time.
#[derive(Default)]
pub(super) struct Solver {
    cells: Scratch,
    trees: TreeBuilder,
}

impl Solver {
    /// A solver that never allocates for a graph of `n` vertices. Pages that no graph turns out
    /// to need are never touched.
    pub fn reserved(crew: &Crew, n: usize, with_trees: bool) -> Result<Self> {
        let mut solver = Self::default();
        WorkingCopy::<f64>::new(crew.level, &mut solver.cells, n)?;
        if with_trees {
            solver.trees.reserve(crew, n)?;
        }
        Ok(solver)
    }

    /// Writes nothing if the graph has a fault, or memory runs out.
    pub fn solve(&mut self, crew: &mut Crew, request: Request) -> Result<Option<Fault>> {
        match request.weights.scalar.format() {
            Format::I32 => self.solve_as::<i32>(crew, request),
            Format::F32 => self.solve_as::<f32>(crew, request),
            Format::F64 => self.solve_as::<f64>(crew, request),
        }
    }

    fn solve_as<T: Solvable>(
        &mut self,
        crew: &mut Crew,
        request: Request,
    ) -> Result<Option<Fault>> {
        // SAFETY: the promise of `Request::new`. The distances are written after the last read.
        let weights = unsafe { Rows::<T>::new(request.weights) };
        let mut graph = GraphSteps { solver: self, crew, weights, request };
        let mut jobs = [Job::new(0)];
        steps::solve(Problem { format: T::FORMAT, n: weights.cols() }, &mut graph, &mut jobs)?;
        match jobs[0].stage {
            Stage::Solved(plan) => {
                in_cells!(plan.arithmetic, T, graph.deliver(&plan)).map(|()| None)
            }
            Stage::Failed(fault) => Ok(Some(fault)),
            stage => unreachable!("the solve stopped at {stage:?}"),
        }
    }
}

/// One graph being solved. The last attempt's working copy stays in the solver's cells.
struct GraphSteps<'a, 'crew, 'results, T> {
    solver: &'a mut Solver,
    crew: &'a mut Crew<'crew>,
    weights: Rows<'a, T>,
    request: Request<'results>,
}

impl<T: Solvable> Steps for GraphSteps<'_, '_, '_, T> {
    type Each<V> = [V; 1];

    fn machine(&self) -> Machine {
        Machine { has_narrow_arithmetic: true }
    }

    fn survey_weights(&mut self, _: &[Job]) -> Result<[Result<Survey, Fault>; 1]> {
        self.crew.meter.begin_stage(0.01, self.weights.len() * PASS_COST);
        Ok([validate(self.crew, self.weights, Diagonal::Loops)?])
    }

    fn attempt(&mut self, arithmetic: Arithmetic, _: &[Job]) -> Result<[Option<Fault>; 1]> {
        Ok([in_cells!(arithmetic, T, self.solve_copy(arithmetic))?])
    }

    fn survey_distances(
        &mut self,
        arithmetic: Arithmetic,
        _: &[Job],
    ) -> Result<[Result<Survey, Fault>; 1]> {
        Ok([Ok(in_cells!(arithmetic, T, self.survey_copy())?)])
    }
}

impl<T: Solvable> GraphSteps<'_, '_, '_, T> {
    fn solve_copy<C: Length>(&mut self, arithmetic: Arithmetic) -> Result<Option<Fault>> {
        let (crew, n) = (&mut *self.crew, self.weights.cols());
        // Some of the meter is kept for the predecessors, and for another attempt.
        let share = if self.request.predecessors.is_some() { 0.6 } else { 0.9 };
        crew.meter.begin_stage(share, graph_cost(n));
        let mut copy = WorkingCopy::<C>::new(crew.level, &mut self.solver.cells, n)?;
        copy.load(crew, self.weights, arithmetic.scaling(T::FORMAT))?;
        if let Some(vertex) = copy.solve(crew)? {
            return Ok(Some(Fault::NegativeCycle { vertex }));
        }
        if arithmetic != Arithmetic::Wide {
            return Ok(None);
        }
        let overflows = |distance| T::FORMAT.overflows(distance);
        let Survey { largest, smallest, .. } = survey(crew, copy.rows(), Diagonal::Loops)?;
        let first =
            (overflows(largest) || overflows(smallest)).then(|| first_cell(copy.rows(), overflows));
        Ok(first.flatten().map(|(row, col)| Fault::Overflow { row, col }))
    }

    fn survey_copy<C: Length>(&mut self) -> Result<Survey> {
        let copy =
            WorkingCopy::<C>::new(self.crew.level, &mut self.solver.cells, self.weights.cols())?;
        survey(self.crew, copy.rows(), Diagonal::Loops)
    }

    /// Finds any predecessors, and writes the distances.
    fn deliver<C: Length>(&mut self, plan: &Plan) -> Result<()> {
        let (crew, weights) = (&mut *self.crew, self.weights);
        let (level, n) = (crew.level, weights.cols());
        let copy = WorkingCopy::<C>::new(level, &mut self.solver.cells, n)?;
        let distances = copy.rows();
        if let Some(predecessors) = self.request.predecessors.as_deref_mut() {
            let solved = Solved {
                n,
                read_weights: &|row, to| convert(level, weights.row(row), to),
                read_distances: &|row, to| convert(level, distances.row(row), to),
                epsilon: plan.epsilon(),
                slack: match plan.needs_slack() {
                    true => plan.worst_slack(&survey(crew, distances, Diagonal::Loops)?),
                    false => 0.0,
                },
            };
            self.solver.trees.grow(crew, &solved, predecessors)?;
        }
        if self.request.is_final {
            crew.meter.finish()?;
        }
        let target = self.request.distances;
        crew.run(ranges(n, PASS_ROWS), PASS_ROWS * n * PASS_COST, |rows| {
            for row in rows {
                // SAFETY: the promise of `Request::new`, and each row belongs to one task.
                let to = unsafe { slice::from_raw_parts_mut(target.row::<T>(row), n) };
                convert(level, distances.row(row), to);
            }
        })
    }
}
