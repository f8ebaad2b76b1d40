//! Solves one graph, by one method after another until a result stands.

use super::blocked::WorkingCopy;
use super::number::{Length, Weight, convert};
use super::scratch::Scratch;
use super::survey::{PASS_ROWS, first_cell, survey};
use super::trees::{Forester, Solved};
use crate::cpu::crew::{Crew, PASS_COST};
use crate::cpu::rows::{Rows, ranges};
use crate::element::Scalar;
use crate::error::Result;
use crate::paths::Fault;
use crate::paths::method::{Method, Survey, wide_scale};
use crate::raw::RawMatrix;
use std::slice;

/// One graph, and where its results go.
pub(super) struct Job<'a> {
    weights: RawMatrix,
    distances: RawMatrix,
    predecessors: Option<&'a mut [i32]>,
    /// Whether writing the distances ends the call, so that the meter must finish first.
    is_final: bool,
}

impl<'a> Job<'a> {
    /// # Safety
    ///
    /// Both matrices are live host memory of one type and one square shape, which nothing else
    /// uses while the job exists. They may be the same.
    pub unsafe fn new(
        weights: RawMatrix,
        distances: RawMatrix,
        predecessors: Option<&'a mut [i32]>,
        is_final: bool,
    ) -> Self {
        Self { weights, distances, predecessors, is_final }
    }
}

/// How an attempt ended.
enum Outcome {
    Solved,
    Failed(Fault),
    Retry(Method),
}

/// The memory in which graphs are solved, one at a time.
#[derive(Default)]
pub(super) struct Solver {
    cells: Scratch,
    forester: Forester,
}

impl Solver {
    /// A solver that never allocates for a graph of `n` vertices. Pages that no graph turns out
    /// to need are never touched.
    pub fn reserved(crew: &Crew, n: usize, with_trees: bool) -> Result<Self> {
        let mut solver = Self::default();
        WorkingCopy::<f64>::new(crew.level, &mut solver.cells, n)?;
        if with_trees {
            solver.forester.reserve(crew, n)?;
        }
        Ok(solver)
    }

    /// Writes nothing if the graph has a fault, or memory runs out.
    pub fn solve(&mut self, crew: &mut Crew, job: Job) -> Result<Option<Fault>> {
        match job.weights.scalar {
            Scalar::I32 => self.solve_as::<i32>(crew, job),
            Scalar::F32 => self.solve_as::<f32>(crew, job),
            Scalar::F64 => self.solve_as::<f64>(crew, job),
            other => unreachable!("{other:?} is no Weight"),
        }
    }

    fn solve_as<T: Weight>(&mut self, crew: &mut Crew, mut job: Job) -> Result<Option<Fault>> {
        // SAFETY: the promise of `Job::new`. The distances are written after the last read.
        let weights = unsafe { Rows::<T>::new(job.weights) };
        crew.meter.begin_stage(0.01, weights.len() * PASS_COST);
        let found = survey(crew, weights)?;
        if found.smallest == f64::NEG_INFINITY {
            let invalid = first_cell(weights, |weight| weight.is_nan() || weight == found.smallest);
            return Ok(invalid.map(|(row, col)| Fault::InvalidWeight { row, col }));
        }
        let mut method = Method::first(job.weights.scalar, weights.cols(), &found);
        loop {
            let attempt = match method {
                Method::Narrow => Self::attempt::<T, u16>,
                Method::NonNegative => Self::attempt::<T, T::NonNegative>,
                Method::Wide => Self::attempt::<T, f64>,
                Method::Signed => Self::attempt::<T, T::Signed>,
            };
            match attempt(self, crew, &mut job, weights, &found, method)? {
                Outcome::Solved => return Ok(None),
                Outcome::Failed(fault) => return Ok(Some(fault)),
                Outcome::Retry(next) => method = next,
            }
        }
    }

    fn attempt<T: Weight, C: Length>(
        &mut self,
        crew: &mut Crew,
        job: &mut Job,
        weights: Rows<T>,
        found: &Survey,
        method: Method,
    ) -> Result<Outcome> {
        let (level, scalar, n) = (crew.level, job.weights.scalar, weights.cols());
        let scale = if method == Method::Wide { wide_scale(scalar) } else { 1.0 };
        // Some of the meter is kept for the predecessors, and for another attempt.
        let share = if job.predecessors.is_some() { 0.6 } else { 0.9 };
        crew.meter.begin_stage(share, super::graph_cost(n));
        let mut copy = WorkingCopy::<C>::new(level, &mut self.cells, n)?;
        copy.load(crew, weights, scale)?;
        if let Some(vertex) = copy.solve(crew)? {
            return Ok(Outcome::Failed(Fault::NegativeCycle { vertex }));
        }

        let distances = copy.rows();
        let in_doubt = method == Method::Wide || method.may_saturate(scalar, n, found);
        let result = in_doubt.then(|| survey(crew, distances)).transpose()?;
        let overflows = |distance: f64| distance.is_finite() && !T::holds(distance / scale);
        if result.is_some_and(|result| overflows(result.largest) || overflows(result.smallest))
            && let Some((row, col)) = first_cell(distances, overflows)
        {
            return Ok(Outcome::Failed(Fault::Overflow { row, col }));
        }
        if let Some(next) = method.next(scalar, found, result.as_ref()) {
            return Ok(Outcome::Retry(next));
        }

        if let Some(predecessors) = job.predecessors.as_deref_mut() {
            let longest_path = found.magnitude() * n as f64;
            let is_exact = found.whole && longest_path * T::EPSILON < 0.5;
            // With negative weights, rounding round a cycle of weight zero can take a distance
            // below an arc that is needed, by up to one rounding for each vertex.
            let margin = if is_exact || found.smallest >= 0.0 {
                0.0
            } else {
                2.0 * T::EPSILON * n as f64 * survey(crew, distances)?.magnitude()
            };
            let solved = Solved {
                n,
                read_weights: &|row, to| convert(level, weights.row(row), to),
                read_distances: &|row, to| convert(level, distances.row(row), to),
                epsilon: if is_exact { 0.0 } else { T::EPSILON },
                margin,
            };
            self.forester.grow(crew, &solved, predecessors)?;
        }
        if job.is_final {
            crew.meter.finish()?;
        }
        let target = job.distances;
        crew.run(ranges(n, PASS_ROWS), PASS_ROWS * n * PASS_COST, |rows| {
            for row in rows {
                // SAFETY: the promise of `Job::new`, and each row belongs to one task.
                let to = unsafe { slice::from_raw_parts_mut(target.row::<T>(row), n) };
                convert(level, distances.row(row), to);
            }
        })?;
        Ok(Outcome::Solved)
    }
}
