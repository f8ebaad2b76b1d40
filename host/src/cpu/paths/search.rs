//! The breadth-first search that grows one source's tree over tight arcs.

use crate::error::{Result, try_zeroed};
use ferrokern_kernels::paths::rules::{self, Cell, lesser};
use std::hint::select_unpredictable;

/// The arcs from vertex `v` are those from `ends[v]` to `ends[v + 1]`.
pub(super) struct Arcs<'a> {
    pub ends: &'a [usize],
    pub heads: &'a [u32],
    pub weights: &'a [f64],
}

impl Arcs<'_> {
    fn from(&self, tail: u32) -> impl Iterator<Item = (u32, f64)> {
        let list = self.ends[tail as usize]..self.ends[tail as usize + 1];
        self.heads[list.clone()].iter().copied().zip(self.weights[list].iter().copied())
    }
}

/// As a limit, it makes every arc into the tree miss by infinity.
const ATTACHED: f64 = f64::NEG_INFINITY;

/// The memory of one search.
pub(super) struct Search {
    /// From the source to each vertex. The caller fills them in.
    pub distances: Vec<f64>,
    /// The longest way to each vertex that rounding explains, or [`ATTACHED`].
    pub limits: Vec<f64>,
    /// Each vertex of the tree and its predecessor, in the order in which they joined it.
    queue: Vec<[u32; 2]>,
}

impl Search {
    pub fn bytes(n: usize) -> usize {
        (n + 1) * (2 * size_of::<f64>() + size_of::<[u32; 2]>()) + size_of::<Self>()
    }

    pub fn new(n: usize) -> Result<Self> {
        Ok(Self { distances: try_zeroed(n)?, limits: try_zeroed(n)?, queue: try_zeroed(n + 1)? })
    }

    /// `epsilon` is the relative rounding in the distances.
    pub fn run(&mut self, arcs: &Arcs, epsilon: f64, source: usize, tree: &mut [i32]) {
        let (distances, limits, queue) =
            (&self.distances[..], &mut self.limits[..], &mut self.queue[..]);
        let rounding = |distance| rules::rounding(epsilon, distance);
        let mut reachable = 0;
        for (limit, &distance) in limits.iter_mut().zip(distances) {
            *limit = distance + rounding(distance);
            reachable += usize::from(distance < f64::INFINITY);
        }
        let start = |tail: u32| distances[tail as usize] - rounding(distances[tail as usize]);

        (queue[0], limits[source]) = ([source as u32; 2], ATTACHED);
        let (mut attached, mut scanned, mut allowance) = (1, 0, 0.0);
        while attached < reachable {
            if scanned == attached {
                // Rounding has piled up beyond what one arc explains.
                let mut least = f64::INFINITY;
                for &[tail, _] in &queue[..attached] {
                    for (head, weight) in arcs.from(tail) {
                        least =
                            lesser(f64::miss(start(tail), weight, limits[head as usize]), least);
                    }
                }
                if least == f64::INFINITY {
                    break;
                }
                (allowance, scanned) = (rules::allowance(least), 0);
            }
            let [tail, _] = queue[scanned];
            let start = start(tail);
            scanned += 1;
            // No branch: which arcs are tight cannot be predicted.
            for (head, weight) in arcs.from(tail) {
                let limit = &mut limits[head as usize];
                let is_tight = f64::miss(start, weight, *limit) <= allowance;
                let bits = select_unpredictable(is_tight, ATTACHED.to_bits(), limit.to_bits());
                (*limit, queue[attached]) = (f64::from_bits(bits), [head, tail]);
                attached += usize::from(is_tight);
            }
        }

        tree.fill(-1);
        for &[vertex, predecessor] in &queue[1..attached] {
            tree[vertex as usize] = predecessor as i32;
        }
    }
}
