//! A query that has been checked against its network.

use super::graph::Graph;
use super::memory::collect;
use super::pattern::{Way, check_vertices};
use super::query::Asked;
use crate::element::Scalar;
use crate::error::{Error, Result};
use crate::method::Method;
use ferrokern_kernels::paths::rules::Scaling;
use std::borrow::Cow;
use std::sync::Arc;

/// The distances from some vertices to some others.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    pub sources: &'a [u32],
    pub targets: &'a [u32],
}

impl<'a> Table<'a> {
    /// The *anchors*, from which a method works outward, and the vertices on the other side.
    pub fn sides(self, outward: Way) -> (&'a [u32], &'a [u32]) {
        match outward {
            Way::Leaving => (self.sources, self.targets),
            Way::Entering => (self.targets, self.sources),
        }
    }

    pub fn is_empty(self) -> bool {
        self.sources.is_empty() || self.targets.is_empty()
    }
}

#[derive(Clone)]
pub(crate) struct Problem<'a> {
    pub graph: Arc<Graph>,
    pub sources: Cow<'a, [u32]>,
    pub targets: Cow<'a, [u32]>,
    /// The longest `f64` distance that is within the limit once it is rounded to the caller's type.
    pub cutoff: f64,
    pub along: Vec<&'a [f64]>,
    pub method: Method,
    pub cap: Option<usize>,
}

impl<'a> Problem<'a> {
    pub fn new(graph: &Arc<Graph>, asked: Asked<'a>) -> Result<Self> {
        let Asked { sources, targets, limit, along, method, cap } = asked;
        let vertices = graph.pattern.vertices;
        let list = |what, given: Option<&'a [u32]>| match given {
            Some(list) => check_vertices(what, list, vertices).map(|()| Cow::Borrowed(list)),
            None => collect(0..vertices as u32).map(Cow::Owned),
        };
        let (sources, targets) = (list("source", sources)?, list("target", targets)?);
        if sources.len().max(targets.len()) > i32::MAX as usize {
            return Err(Error::invalid("a query may have 2^31 - 1 sources and as many targets"));
        }
        along.iter().try_for_each(|values| check_values(graph, values))?;
        if method == Method::BreadthFirst && graph.survey.common_weight().is_none() {
            return Err(Error::invalid(format!(
                "the method {method} needs arcs that all have one weight, not negative, but \
                 these weigh from {} to {}",
                graph.survey.lightest, graph.survey.heaviest
            )));
        }
        let cutoff = cutoff(limit.unwrap_or(f64::INFINITY), graph.scalar)?;
        Ok(Self { graph: graph.clone(), sources, targets, cutoff, along, method, cap })
    }

    pub fn table(&self) -> Table<'_> {
        Table { sources: &self.sources, targets: &self.targets }
    }

    pub fn is_limited(&self) -> bool {
        self.cutoff < f64::INFINITY
    }

    /// Checks that a matrix has one row for each source and one column for each target.
    pub fn check_shape(&self, what: &str, (rows, cols): (usize, usize)) -> Result<()> {
        let (sources, targets) = (self.sources.len(), self.targets.len());
        if (rows, cols) != (sources, targets) {
            return Err(Error::invalid(format!(
                "{sources} sources and {targets} targets need {sources} x {targets} {what}, but \
                 the matrix is {rows} x {cols}"
            )));
        }
        Ok(())
    }

    /// Checks that the call has an output for each value that the query sums.
    pub fn check_sums(&self, outputs: usize) -> Result<()> {
        if self.along.len() != outputs {
            return Err(Error::invalid(format!(
                "the query sums {} values along its paths, but the call has outputs for {outputs}",
                self.along.len()
            )));
        }
        Ok(())
    }

    /// The same problem in cells that no path can overflow, if a distance may overflow in this one.
    pub fn widened(&self) -> Result<Option<Self>> {
        let (graph, format) = (&self.graph, self.graph.scalar.format());
        let is_held_by_limit = graph.survey.lightest >= 0.0 && format.holds(self.cutoff.max(0.0));
        if graph.survey.bound < format.safe_limit() || is_held_by_limit {
            return Ok(None);
        }
        let mut wide = Self { along: Vec::new(), ..self.clone() };
        let scaling = format.widening();
        if scaling != Scaling::None {
            let weights = collect(graph.weights.iter().map(|&weight| scaling.apply(weight)))?;
            (wide.graph, wide.cutoff) =
                (Arc::new(graph.reweighted(weights)), scaling.apply(self.cutoff));
        }
        Ok(Some(wide))
    }

    /// Whether a path in range may have a part that `f64` cannot hold. Then, as for a matrix, the
    /// overflow of any distance at all is an error.
    pub fn needs_all_pairs_in_range(&self) -> bool {
        self.graph.is_huge() && self.graph.survey.lightest < 0.0
    }

    pub fn into_all_pairs(self) -> Result<Self> {
        let Self { graph, method, cap, .. } = self;
        Self::new(&graph, Asked { method, cap, ..Asked::default() })
    }
}

fn check_values(graph: &Graph, values: &[f64]) -> Result<()> {
    if values.len() != graph.weights.len() {
        let (arcs, values) = (graph.weights.len(), values.len());
        let message = format!("there are {arcs} arcs, but {values} values to sum along the paths");
        return Err(Error::invalid(message));
    }
    let mut arcs = values.iter().zip(&*graph.weights);
    match arcs.position(|(value, &weight)| weight < f64::INFINITY && !value.is_finite()) {
        Some(arc) => Err(Error::invalid(format!(
            "the value to sum on arc {arc} is {}, but that of an open arc must be finite",
            values[arc]
        ))),
        None => Ok(()),
    }
}

fn cutoff(limit: f64, scalar: Scalar) -> Result<f64> {
    if limit.is_nan() {
        return Err(Error::invalid("the limit is NaN; +infinity means no limit"));
    }
    let rounded = limit as f32;
    if scalar != Scalar::F32 || !rounded.next_up().is_finite() || !rounded.is_finite() {
        return Ok(limit);
    }
    let halfway = f64::from(rounded).midpoint(rounded.next_up().into());
    Ok(if halfway as f32 == rounded { halfway } else { halfway.next_down() })
}
