//! Graphs to solve.

use crate::{Number, Rng};
use ferrokern::Weight;

/// A dense row-major matrix of arc weights.
#[derive(Clone, Debug)]
pub struct Graph<T> {
    /// The number of vertices.
    pub n: usize,
    /// `[from * n + to]`.
    pub weights: Vec<T>,
}

impl<T: Number + Weight> Graph<T> {
    /// Only the given arcs `(from, to, weight)`. Even the diagonal is "no edge".
    pub fn from_arcs(n: usize, arcs: impl IntoIterator<Item = (usize, usize, f64)>) -> Self {
        let mut graph = Self { n, weights: vec![T::NO_EDGE; n * n] };
        for (from, to, weight) in arcs {
            graph.set(from, to, weight);
        }
        graph
    }

    /// Each arc, self loops included, is there with probability `density`.
    pub fn random(n: usize, density: f64, seed: u64, weight: impl Fn(&mut Rng) -> f64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let cell = |_| if rng.f64() < density { T::of(weight(&mut rng)) } else { T::NO_EDGE };
        Self { n, weights: (0..n * n).map(cell).collect() }
    }

    /// The one-way ring 0, 1, ..., n - 1, 0.
    pub fn ring(n: usize, weight: f64) -> Self {
        Self::from_arcs(n, (0..n).map(|from| (from, (from + 1) % n, weight)))
    }

    /// Sets one arc.
    pub fn set(&mut self, from: usize, to: usize, weight: f64) {
        self.weights[from * self.n + to] = T::of(weight);
    }

    /// The weight of an arc, or infinity.
    pub fn weight(&self, from: usize, to: usize) -> f64 {
        crate::paths::length(self.weights[from * self.n + to])
    }

    /// Renumbers the vertices at random, so that paths cross tiles in every direction.
    #[must_use]
    pub fn shuffled(&self, seed: u64) -> Self {
        let mut old: Vec<usize> = (0..self.n).collect();
        Rng::with_seed(seed).shuffle(&mut old);
        self.map_cells(|from, to| self.weights[old[from] * self.n + old[to]])
    }

    /// Reverses every arc, which gives the matrix in column-major order.
    #[must_use]
    pub fn transposed(&self) -> Self {
        self.map_cells(|from, to| self.weights[to * self.n + from])
    }

    /// Gives each vertex a random height, and adds to each arc the height that it climbs. Many
    /// arcs turn negative, and every cycle keeps its weight.
    #[must_use]
    pub fn tilted(&self, seed: u64, height: impl Fn(&mut Rng) -> f64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let heights: Vec<f64> = (0..self.n).map(|_| height(&mut rng)).collect();
        self.map_cells(|from, to| T::of(self.weight(from, to) + (heights[to] - heights[from])))
    }

    fn map_cells(&self, cell: impl Fn(usize, usize) -> T) -> Self {
        let n = self.n;
        Self { n, weights: (0..n * n).map(|index| cell(index / n, index % n)).collect() }
    }
}
