//! A matrix that is mostly "no edge", taken as a network.

use super::cost::dense_matrix_seconds;
use super::graph::Graph;
use super::memory::collect;
use super::pattern::{MAX_ARCS, Pattern};
use super::plan::{Machine, Place};
use crate::element::Scalar;
use crate::error::{ErrorKind, Result};
use crate::method::Method;
use crate::paths::{self, Plan, Problem, Survey};
use crate::raw::RawMatrix;
use std::sync::Arc;

/// With more arcs than this share of its cells, a matrix is solved faster as it is.
const MOST_DENSITY: f64 = 1.0 / 16.0;
/// The rows that show whether the others are worth reading.
const SAMPLED_ROWS: usize = 32;
/// A smaller or faster solve has too little to gain, or would pay more than 2% for the look.
pub(crate) const LEAST_VERTICES: usize = 1024;
const LEAST_SECONDS: f64 = 2e-3;

/// The cells that are not "no edge", row by row. The diagonal's are among them.
#[derive(Default)]
pub(crate) struct MatrixArcs {
    pub offsets: Vec<usize>,
    pub heads: Vec<u32>,
    pub weights: Vec<f64>,
}

/// When to give up reading a matrix's arcs.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub sampled_density: f64,
    pub arcs: usize,
}

impl Allowance {
    /// `None` if the matrix is not worth a look.
    pub fn of(matrix: RawMatrix, method: Method, machine: &Machine) -> Option<Self> {
        let n = matrix.rows;
        let is_slow = |place| dense_matrix_seconds(n, 3.0, place, machine) >= LEAST_SECONDS;
        match method {
            Method::Dense => None,
            Method::Auto => (n >= LEAST_VERTICES && machine.places().all(is_slow)).then(|| Self {
                // A few hubs in the sample must not hide a sparse matrix.
                sampled_density: 2.0 * MOST_DENSITY,
                arcs: MAX_ARCS.min((matrix.len() as f64 * MOST_DENSITY) as usize),
            }),
            _ => Some(Self { sampled_density: 1.0, arcs: MAX_ARCS }),
        }
    }
}

/// Some rows of a matrix that is not empty, evenly spread.
pub(crate) fn sample(matrix: RawMatrix) -> RawMatrix {
    let step = matrix.rows.div_ceil(SAMPLED_ROWS);
    RawMatrix { rows: matrix.rows.div_ceil(step), pitch: matrix.pitch * step, ..matrix }
}

impl MatrixArcs {
    /// `None` if a weight is invalid: the dense solve's survey then says where.
    pub fn graph(&self, scalar: Scalar) -> Result<Option<Arc<Graph>>> {
        let pattern = Arc::new(Pattern::from_csr(&self.offsets, &self.heads)?);
        match Graph::new(pattern, collect(self.weights.iter().copied())?, scalar) {
            Err(error) if error.kind() == ErrorKind::InvalidInput => Ok(None),
            graph => Ok(Some(Arc::new(graph?))),
        }
    }
}

/// Where the dense solve of the graph's matrix is fastest, and what it takes there.
pub(crate) fn fastest_dense(graph: &Graph, machine: &Machine) -> (Place, f64) {
    let survey = &graph.survey;
    let (smallest, largest, whole) =
        (survey.lightest.min(0.0), survey.heaviest.max(0.0), graph.has_whole_weights());
    let problem = Problem { format: graph.scalar.format(), n: graph.pattern.vertices };
    let (weights, any) = (
        Survey { smallest, largest, whole, ..Survey::EMPTY },
        paths::Machine { has_narrow_arithmetic: true },
    );
    let cells_in_an_f64 = 8.0 / Plan::new(problem, weights, any).cell_bytes() as f64;
    let times = machine.places().map(|place| {
        (place, dense_matrix_seconds(graph.pattern.vertices, cells_in_an_f64, place, machine))
    });
    times.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((Place::Cpu, 0.0))
}
