//! Lists of arcs: networks of the kinds that people have, and a plain reference for them.

use crate::{Number, Rng};
use ferrokern::{Network, Weight};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::PI;

/// Vertices and weighted arcs.
#[derive(Clone, Debug, Default)]
pub struct Arcs {
    /// The number of vertices.
    pub n: usize,
    /// Where each arc starts.
    pub tails: Vec<u32>,
    /// Where each arc ends.
    pub heads: Vec<u32>,
    /// Infinity closes an arc.
    pub weights: Vec<f64>,
    /// The vertices that no path may pass through.
    pub no_through: Vec<u32>,
}

impl Arcs {
    /// From tails, heads and weights.
    pub fn new(n: usize, arcs: impl IntoIterator<Item = (usize, usize, f64)>) -> Self {
        let mut all = Self { n, ..Self::default() };
        arcs.into_iter().for_each(|(tail, head, weight)| all.push(tail, head, weight));
        all
    }

    /// Adds an arc.
    pub fn push(&mut self, tail: usize, head: usize, weight: f64) {
        self.tails.push(tail as u32);
        self.heads.push(head as u32);
        self.weights.push(weight);
    }

    /// Each arc's tail, head and weight.
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let ends = self.tails.iter().zip(&self.heads);
        ends.zip(&self.weights)
            .map(|((&tail, &head), &weight)| (tail as usize, head as usize, weight))
    }

    /// With each arc also the other way.
    pub fn two_way(&self) -> Self {
        Self::new(self.n, self.iter().flat_map(|(a, b, weight)| [(a, b, weight), (b, a, weight)]))
    }

    /// With other numbers for the vertices, and the arcs in another order.
    pub fn shuffled(&self, seed: u64) -> Self {
        let (mut rng, mut names) = (Rng::with_seed(seed), (0..self.n).collect::<Vec<_>>());
        rng.shuffle(&mut names);
        let mut arcs: Vec<_> =
            self.iter().map(|(a, b, weight)| (names[a], names[b], weight)).collect();
        rng.shuffle(&mut arcs);
        let no_through = self.no_through.iter().map(|&vertex| names[vertex as usize] as u32);
        Self { no_through: no_through.collect(), ..Self::new(self.n, arcs) }
    }

    /// With these weights in place of its own.
    pub fn weighted(self, seed: u64, weight: impl Fn(&mut Rng) -> f64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self { weights: self.weights.iter().map(|_| weight(&mut rng)).collect(), ..self }
    }

    /// Gives each vertex a whole height, and adds the climb to each arc. Many arcs turn negative,
    /// and every cycle weighs what it did.
    pub fn tilted(self, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let heights: Vec<_> = (0..self.n).map(|_| f64::from(rng.u8(..40))).collect();
        let weights = self.iter().map(|(a, b, weight)| weight + heights[b] - heights[a]).collect();
        Self { weights, ..self }
    }

    /// A whole grid, numbered row by row. Its weights differ so little that paths hardly wander.
    pub fn grid(side: usize, seed: u64) -> Self {
        let east = (0..side * side).filter(|it| (it + 1) % side > 0).map(|it| (it, it + 1, 0.0));
        let south = (side..side * side).map(|it| (it - side, it, 0.0));
        Self::new(side * side, east.chain(south)).weighted(seed, |rng| 1.0 + rng.f64()).two_way()
    }

    /// A grid of streets with gaps and bends. Most are two-way, and their times have fractions.
    pub fn roads(n: usize, seed: u64) -> Self {
        let (mut rng, side) = (Rng::with_seed(seed), (n as f64 * 0.7).sqrt() as usize);
        let (mut all, mut next_bend) = (Self::new(n, []), side * side);
        for junction in 0..side * side {
            let east = Some(junction + 1).filter(|east| east % side > 0);
            let south = Some(junction + side).filter(|&south| south < side * side);
            for other in east.into_iter().chain(south) {
                let (is_built, is_two_way) = (rng.f64() < 0.8, rng.f64() < 0.9);
                let bend = (is_built && next_bend < n && rng.f64() < 0.28).then_some(next_bend);
                next_bend += usize::from(bend.is_some());
                let mut stops: Vec<_> = [junction].into_iter().chain(bend).chain([other]).collect();
                if rng.bool() {
                    stops.reverse();
                }
                for pair in stops.windows(2).filter(|_| is_built) {
                    let minutes = 0.1 + 2.0 * rng.f64();
                    all.push(pair[0], pair[1], minutes);
                    if is_two_way {
                        all.push(pair[1], pair[0], minutes);
                    }
                }
            }
        }
        all
    }

    /// Random points on a rolled-up sheet, each joined both ways to its `nearest` neighbours.
    pub fn swiss_roll(n: usize, nearest: usize, seed: u64) -> Self {
        let (mut rng, side) = (Rng::with_seed(seed), (n / 32).isqrt().max(1));
        let sheet: Vec<[f64; 2]> = (0..n).map(|_| [rng.f64(), rng.f64()]).collect();
        let points = sheet.iter().map(|[along, across]| {
            let turn = 1.5 * PI * (1.0 + 2.0 * along);
            [turn * turn.cos(), 21.0 * across, turn * turn.sin()]
        });
        let points: Vec<_> = points.collect();
        let patch = |point: usize| sheet[point].map(|share| (share * side as f64) as usize);
        let mut patches = vec![Vec::new(); side * side];
        (0..n).for_each(|point| patches[patch(point)[0] * side + patch(point)[1]].push(point));

        let mut all = Self::new(n, []);
        for point in 0..n {
            let around = |at: usize| at.saturating_sub(2)..side.min(at + 3);
            let [rows, cols] = patch(point).map(around);
            let near = rows.flat_map(|row| patches[row * side..][cols.clone()].iter().flatten());
            let distance = |other: usize| {
                let gaps = points[point].iter().zip(points[other]).map(|(a, b)| a - b);
                gaps.map(|gap| gap * gap).sum::<f64>().sqrt()
            };
            let mut near: Vec<_> = near.map(|&other| (distance(other), other)).collect();
            near.sort_by(|a, b| a.0.total_cmp(&b.0));
            near.iter().skip(1).take(nearest).for_each(|&(far, other)| all.push(point, other, far));
        }
        all.two_way().without_repeats()
    }

    /// Each vertex has arcs to `degree` random ones, with weights from 0 to 1.
    pub fn random(n: usize, degree: usize, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self::new(n, (0..n * degree).map(|arc| (arc / degree, rng.usize(..n), rng.f64())))
    }

    /// Each vertex links to `links` earlier ones, in proportion to the links that those have. That
    /// makes hubs. Every arc weighs 1.
    pub fn social(n: usize, links: usize, seed: u64) -> Self {
        let (mut rng, mut ends, mut all) = (Rng::with_seed(seed), vec![0], Self::new(n, []));
        for vertex in 1..n {
            let known = ends.len();
            for _ in 0..links {
                let other = ends[rng.usize(..known)];
                all.push(vertex, other, 1.0);
                ends.extend([vertex, other]);
            }
        }
        all.two_way()
    }

    /// Keeps the lightest of parallel arcs, and sorts them all.
    pub fn without_repeats(&self) -> Self {
        let mut arcs: Vec<_> = self.iter().collect();
        arcs.sort_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then(a.2.total_cmp(&b.2)));
        arcs.dedup_by_key(|arc| (arc.0, arc.1));
        Self::new(self.n, arcs)
    }

    /// The weights in another type.
    pub fn weights_as<T: Number>(&self) -> Vec<T> {
        self.weights.iter().map(|&weight| T::of(weight)).collect()
    }

    /// A new network, which knows nothing yet.
    pub fn network<T: Number + Weight>(&self) -> Network<T> {
        let network = Network::from_arcs(self.n, &self.tails, &self.heads, &self.weights_as());
        network.and_then(|network| network.with_no_through(&self.no_through)).unwrap()
    }

    /// Row-major, with "no edge" in the other cells.
    pub fn matrix<T: Number + Weight>(&self) -> Vec<T> {
        let mut cells = vec![T::NO_EDGE; self.n * self.n];
        for (tail, head, weight) in self.without_repeats().iter() {
            cells[tail * self.n + head] = T::of(weight);
        }
        cells
    }

    /// The arcs that leave each vertex, by their numbers.
    pub fn leaving(&self) -> Vec<Vec<usize>> {
        let mut lists = vec![Vec::new(); self.n];
        self.tails.iter().enumerate().for_each(|(arc, &tail)| lists[tail as usize].push(arc));
        lists
    }

    /// The distances from each source to every vertex, by Bellman and Ford's method. There is no
    /// negative cycle, not even by rounding.
    pub fn distances(&self, sources: &[u32]) -> Vec<Vec<f64>> {
        let (leaving, mut is_closed) = (self.leaving(), vec![false; self.n]);
        self.no_through.iter().for_each(|&vertex| is_closed[vertex as usize] = true);
        // Any order is right. The nearest first is far faster, unless some weight is negative.
        let is_by_turns = self.weights.iter().any(|&weight| weight < 0.0);
        let from = |source: usize| {
            let (mut distances, mut queue) =
                (vec![f64::INFINITY; self.n], BinaryHeap::from([(Reverse(0), source)]));
            distances[source] = 0.0;
            while let Some((Reverse(turn), tail)) = queue.pop() {
                for &arc in &leaving[tail] {
                    let (head, length) =
                        (self.heads[arc] as usize, distances[tail] + self.weights[arc]);
                    if length < distances[head] && head != source {
                        distances[head] = length;
                        let turn = if is_by_turns { turn + 1 } else { length.to_bits() };
                        queue.extend((!is_closed[head]).then_some((Reverse(turn), head)));
                    }
                }
            }
            distances
        };
        sources.iter().map(|&source| from(source as usize)).collect()
    }
}
