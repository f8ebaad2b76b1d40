//! Plain shortest-path references, and checks of a result against them.

use crate::{Graph, Number};
use approx::abs_diff_eq;
use ferrokern::Weight;

/// A weight or a distance as `f64`, with infinity for "no edge".
#[inline]
pub fn length<T: Number + Weight>(cell: T) -> f64 {
    if cell == T::NO_EDGE { f64::INFINITY } else { cell.to_f64() }
}

/// What a solve must give.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// Every distance, row-major, with infinity for unreachable.
    Distances(Vec<f64>),
    /// The cells that hold NaN or -infinity.
    InvalidWeight(Vec<(usize, usize)>),
    /// There is a negative cycle.
    NegativeCycle,
    /// The cells whose distance the type cannot hold.
    Overflow(Vec<(usize, usize)>),
}

/// The triple loop, in `f64`. It is exact for `i32`, and for floats that are multiples of one
/// power of two with sums of under 53 bits.
pub fn solve<T: Number + Weight>(graph: &Graph<T>) -> Answer {
    let n = graph.n;
    let weights: Vec<f64> = graph.weights.iter().map(|&cell| length(cell)).collect();
    let invalid = cells_where(&weights, n, |weight| weight.is_nan() || weight == -f64::INFINITY);
    if !invalid.is_empty() {
        return Answer::InvalidWeight(invalid);
    }
    let huge = weights.iter().any(|weight| weight.is_finite() && weight.abs() > 1e290);
    let unit = if huge { 2_f64.powi(32) } else { 1.0 };
    let Some(distances) = triple_loop(weights.iter().map(|weight| weight / unit).collect(), n)
    else {
        return Answer::NegativeCycle;
    };
    let overflows = cells_where(&distances, n, |distance| {
        let full = distance * unit;
        let held = if T::EPSILON == 0.0 {
            (T::LOWEST..T::HIGHEST).contains(&full)
        } else {
            T::of(full).to_f64().is_finite()
        };
        distance.is_finite() && !held
    });
    if !overflows.is_empty() {
        return Answer::Overflow(overflows);
    }
    Answer::Distances(distances.iter().map(|distance| distance * unit).collect())
}

fn cells_where(cells: &[f64], n: usize, test: impl Fn(f64) -> bool) -> Vec<(usize, usize)> {
    (0..cells.len()).filter(|&cell| test(cells[cell])).map(|cell| (cell / n, cell % n)).collect()
}

/// `None` as soon as a negative cycle shows, before any value can run away.
fn triple_loop(mut distances: Vec<f64>, n: usize) -> Option<Vec<f64>> {
    for vertex in 0..n {
        distances[vertex * n + vertex] = distances[vertex * n + vertex].min(0.0);
    }
    for via in 0..n {
        let onward = distances[via * n..][..n].to_vec();
        for (from, row) in distances.chunks_exact_mut(n).enumerate() {
            let first = row[via];
            for (distance, second) in row.iter_mut().zip(&onward) {
                *distance = if first + second < *distance { first + second } else { *distance };
            }
            if row[from] < 0.0 {
                return None;
            }
        }
    }
    Some(distances)
}

/// One row of the answer, in about n^2 steps: Dijkstra's search, which takes a vertex up again if
/// a negative arc improves it. `weight` gives infinity for no edge. No cycle may be negative.
pub fn distances_from(source: usize, n: usize, weight: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    let mut distances = vec![f64::INFINITY; n];
    let mut open = vec![false; n];
    distances[source] = 0.0;
    let mut nearest = Some(source);
    while let Some(from) = nearest.take() {
        open[from] = false;
        let mut least = f64::INFINITY;
        for to in 0..n {
            let through = distances[from] + weight(from, to);
            if through < distances[to] {
                (distances[to], open[to]) = (through, true);
            }
            if open[to] && distances[to] < least {
                (least, nearest) = (distances[to], Some(to));
            }
        }
    }
    distances
}

/// How far a distance may be from the reference.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    /// A fraction of the distance.
    pub relative: f64,
    /// An amount, for sums that cancel.
    pub absolute: f64,
}

impl Tolerance {
    /// No difference at all.
    pub const EXACT: Self = Self { relative: 0.0, absolute: 0.0 };

    /// What rounding in `T` can do to a path of non-negative weights. Integers are exact.
    pub fn rounding<T: Number>() -> Self {
        Self { relative: 32.0 * T::EPSILON, absolute: 0.0 }
    }

    fn allows(self, actual: f64, expected: f64) -> bool {
        let epsilon = self.absolute + self.relative * expected.abs();
        actual == expected
            || expected.is_finite() && abs_diff_eq!(actual, expected, epsilon = epsilon)
    }
}

/// Checks the distances from one source.
#[track_caller]
pub fn assert_row<T: Number + Weight>(
    source: usize,
    actual: &[T],
    expected: &[f64],
    tolerance: Tolerance,
) {
    assert_eq!(actual.len(), expected.len());
    for (to, (&actual, &expected)) in actual.iter().zip(expected).enumerate() {
        assert!(
            tolerance.allows(length(actual), expected),
            "{} d({source}, {to}) is {actual:?}, not {expected:?}",
            T::NAME
        );
    }
}

/// Checks the predecessors of one source against its distances: every walk ends at the source,
/// uses real arcs and adds up.
#[track_caller]
pub fn assert_tree<T: Number + Weight>(
    source: usize,
    predecessors: &[i32],
    distances: &[T],
    weight: impl Fn(usize, usize) -> f64,
    tolerance: Tolerance,
) {
    let n = distances.len();
    assert_eq!(predecessors.len(), n);
    let mut walked = vec![None; n];
    walked[source] = Some(0.0);
    let mut trail = Vec::new();
    for to in 0..n {
        if to == source || distances[to] == T::NO_EDGE {
            assert_eq!(predecessors[to], -1, "the predecessor at ({source}, {to}) must be none");
            continue;
        }
        let mut vertex = to;
        let mut sum = loop {
            if let Some(sum) = walked[vertex] {
                break sum;
            }
            trail.push(vertex);
            assert!(trail.len() < n, "the walk back from {to} to {source} never ends");
            let before = predecessors[vertex];
            assert!(
                (0..n as i32).contains(&before),
                "the walk back from {to} to {source} meets the predecessor {before} at {vertex}"
            );
            vertex = before as usize;
        };
        while let Some(next) = trail.pop() {
            let arc = weight(vertex, next);
            assert!(
                arc.is_finite(),
                "the walk from {source} to {to} uses no arc: {vertex} > {next}"
            );
            sum += arc;
            (walked[next], vertex) = (Some(sum), next);
        }
        let distance = length(distances[to]);
        assert!(
            tolerance.allows(sum, distance),
            "the walk from {source} to {to} adds up to {sum:?}, not {distance:?}"
        );
    }
}
