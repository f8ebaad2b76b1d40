//! The public network.

use super::graph::Graph;
use super::memory::collect;
use super::pattern::Pattern;
use crate::element::{Weight, for_weight};
use crate::error::Result;
use crate::raw::RawMatrix;
use ferrokern_kernels::paths::rules::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// Vertices, numbered from 0, and weighted one-way arcs between them.
///
/// Of parallel arcs the lightest counts, and [`Weight::NO_EDGE`] closes an arc. Weights may be zero
/// or negative. A negative cycle anywhere in the network makes every query fail.
///
/// A network keeps what its queries work out, so later ones are faster. Clones share that, and any
/// number of threads may query one at once.
///
/// ```
/// use ferrokern::{Context, MatMut, Network, Query};
///
/// let network = Network::from_arcs(3, &[0, 1, 0], &[1, 2, 2], &[4.0, 3.0, 9.0])?;
/// let mut distances = [0.0; 3];
/// let out = MatMut::new(&mut distances, 1, 3)?;
/// Context::new()?.distances(&network, Query::new().sources(&[0]), out)?;
/// assert_eq!(distances, [0.0, 4.0, 7.0]);
/// # Ok::<(), ferrokern::Error>(())
/// ```
#[derive(Clone)]
pub struct Network<T> {
    pub(crate) graph: Arc<Graph>,
    weight: PhantomData<T>,
}

impl<T: Weight> Network<T> {
    /// Arc `i` goes from `tails[i]` to `heads[i]`. A two-way link is two arcs.
    pub fn from_arcs(vertices: usize, tails: &[u32], heads: &[u32], weights: &[T]) -> Result<Self> {
        Self::new(Arc::new(Pattern::from_arcs(vertices, tails, heads)?), weights)
    }

    /// From compressed sparse rows: the arcs that leave vertex `v` are those from `offsets[v]` up
    /// to `offsets[v + 1]`.
    pub fn from_csr(offsets: &[usize], heads: &[u32], weights: &[T]) -> Result<Self> {
        Self::new(Arc::new(Pattern::from_csr(offsets, heads)?), weights)
    }

    /// The same arcs and no-through vertices with other weights, in the order of the arcs. The two
    /// networks share their analysis.
    pub fn with_weights(&self, weights: &[T]) -> Result<Self> {
        Self::new(self.graph.pattern.clone(), weights)
    }

    /// The same network, in which a path may start or end at these vertices but not pass through
    /// them. The list replaces any earlier one.
    pub fn with_no_through(&self, vertices: &[u32]) -> Result<Self> {
        self.graph.with_no_through(vertices).map(Self::of)
    }

    /// The number of vertices.
    pub fn vertices(&self) -> usize {
        self.graph.pattern.vertices
    }

    /// The number of arcs, as they were given.
    pub fn arcs(&self) -> usize {
        self.graph.pattern.arcs()
    }

    /// The tail, head and weight of each arc; a loop weighs infinity. It spares the Python package
    /// a copy of its own, and is no part of the public API.
    #[doc(hidden)]
    pub fn stored_arcs(&self) -> impl ExactSizeIterator<Item = (u32, u32, f64)> + Clone {
        let (pattern, weights) = (&*self.graph.pattern, &*self.graph.weights);
        let ends = pattern.tails.iter().zip(&*pattern.heads);
        ends.zip(weights).map(|((&tail, &head), &weight)| (tail, pattern.vertex(head), weight))
    }

    fn new(pattern: Arc<Pattern>, weights: &[T]) -> Result<Self> {
        // SAFETY: the slice lends its memory.
        let weights = unsafe { widen(RawMatrix::of_slice(weights)) }?;
        Graph::new(pattern, weights, T::SCALAR).map(Self::of)
    }

    fn of(graph: Graph) -> Self {
        Self { graph: Arc::new(graph), weight: PhantomData }
    }
}

/// # Safety
///
/// `weights` is one row of host memory that may be read.
unsafe fn widen(weights: RawMatrix) -> Result<Vec<f64>> {
    for_weight!(weights.scalar, T => {
        // SAFETY: the caller's promise.
        let weights = unsafe { std::slice::from_raw_parts(weights.row::<T>(0), weights.cols) };
        collect(weights.iter().map(|&weight| Cell::to_f64(weight)))
    })
}

impl<T: Weight> fmt::Debug for Network<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Network");
        fields.field("vertices", &self.vertices()).field("arcs", &self.arcs()).finish()
    }
}
