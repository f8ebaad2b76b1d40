//! Dense graphs, their solves and the check of a result.

use crate::gpu::Gpu;
use crate::pattern::probes;
use crate::row::Row;
use crate::timing::{Repeat, wall_seconds};
use crate::weights::{Weights, make_symmetric};
use ferrokern::cuda::{self, Buffer};
use ferrokern::{Backend, Context, MatMut, PathOptions, Weight};
use ferrokern_test_support::Number;
use ferrokern_test_support::paths::{assert_row, assert_tree, distances_from};
use rayon::prelude::*;
use serde_json::json;
use std::marker::PhantomData;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Solve<T> {
    /// `None` for the call that takes one graph.
    batch: Option<usize>,
    n: usize,
    weights: Weights,
    is_symmetric: bool,
    may_overwrite: bool,
    predecessors: bool,
    element: PhantomData<T>,
}

impl<T: Number + Weight> Solve<T> {
    pub fn new(n: usize) -> Self {
        let (weights, [is_symmetric, may_overwrite, predecessors]) = (Weights::Random, [false; 3]);
        Self {
            batch: None,
            n,
            weights,
            is_symmetric,
            may_overwrite,
            predecessors,
            element: PhantomData,
        }
    }

    pub fn batch(count: usize, n: usize) -> Self {
        Self { batch: Some(count), ..Self::new(n) }
    }

    pub fn of(self, weights: Weights) -> Self {
        Self { weights, ..self }
    }

    pub fn symmetric(self) -> Self {
        Self { is_symmetric: true, ..self }
    }

    pub fn overwriting(self) -> Self {
        Self { may_overwrite: true, ..self }
    }

    pub fn with_predecessors(self) -> Self {
        Self { predecessors: true, ..self }
    }

    pub fn row(self, group: &str) -> Row {
        let Self { n, weights, is_symmetric, may_overwrite, predecessors, .. } = self;
        let kind = format!(
            "{}{}{}",
            T::NAME,
            weights.suffix(),
            if is_symmetric { "-symmetric" } else { "" }
        );
        let name = match self.batch {
            Some(count) => format!("{group}/batch/{kind}/{count}x{n}"),
            None => format!("{group}/paths/{kind}/{n}"),
        };
        if predecessors {
            return Row::named(name + "/predecessors");
        }
        if may_overwrite {
            return Row::named(name + "/overwriting");
        }
        if is_symmetric || !matches!(weights, Weights::Random | Weights::Whole) {
            return Row::named(name);
        }
        let (count, whole) = (self.count(), weights == Weights::Whole);
        let work =
            json!({ "op": "paths", "type": T::NAME, "count": count, "n": n, "whole": whole });
        Row { work: Some(work), ..Row::named(name) }
    }

    fn count(self) -> usize {
        self.batch.unwrap_or(1)
    }

    fn weights(self) -> Vec<T> {
        let mut cells = self.weights.cells(self.count(), self.n);
        if self.is_symmetric {
            make_symmetric(&mut cells, self.n);
        }
        cells
    }

    /// Holds six rows, from the first to the last, against Dijkstra's search. `read` gives some
    /// distances, and their predecessors if there are any.
    fn check(self, weights: &[T], read: impl Fn(Range<usize>) -> (Vec<T>, Option<Vec<i32>>)) {
        let n = self.n;
        let rows = probes(self.count() * n, 2).into_iter().flatten();
        let rows: Vec<_> = rows.map(|row| (row, read(row * n..(row + 1) * n))).collect();
        rows.into_par_iter().for_each(|(row, (distances, predecessors))| {
            let (graph, source) = (&weights[row / n * n * n..], row % n);
            let weight = |from: usize, to: usize| graph[from * n + to].to_f64();
            let tolerance = self.weights.tolerance::<T>();
            assert_row(source, &distances, &distances_from(source, n, weight), tolerance);
            if let Some(predecessors) = predecessors {
                assert_tree(source, &predecessors, &distances, weight, tolerance);
            }
        });
    }

    pub fn on_device(self, gpu: &Gpu, repeat: Repeat<'_>) {
        let (n, stream, weights) = (self.n, &gpu.stream, self.weights());
        let input = Buffer::from_slice(&gpu.device, &weights).unwrap();
        let mut distances = gpu.zeroed::<T>(weights.len());
        let mut predecessors = self.predecessors.then(|| gpu.zeroed::<i32>(weights.len()));
        repeat(&mut || {
            stream.copy(&input, &mut distances).unwrap();
            stream.synchronize().unwrap();
            let mut options = cuda::PathOptions::new();
            if let Some(predecessors) = &mut predecessors {
                options = options.predecessors(predecessors);
            }
            let cells = cuda::MatMut::from(&mut distances);
            gpu.time(|| match self.batch {
                Some(count) => {
                    let batch = stream.floyd_warshall_batch(count, n, cells, options).unwrap();
                    assert_eq!(batch.failures().len(), 0);
                }
                None => {
                    stream.floyd_warshall_with(cells.reshape(n, n, 0).unwrap(), options).unwrap()
                }
            })
        });
        self.check(&weights, |cells| {
            let tree = predecessors.as_ref().map(|all| gpu.read(all, cells.clone()));
            (gpu.read(&distances, cells), tree)
        });
    }

    /// Returns the back end that ran.
    pub fn on_host(self, context: &Context, repeat: Repeat<'_>) -> Backend {
        self.in_memory(context, &mut vec![T::default(); self.count() * self.n * self.n], repeat)
    }

    /// As [`Self::on_host`], in this memory.
    pub fn in_memory(self, context: &Context, distances: &mut [T], repeat: Repeat<'_>) -> Backend {
        let (n, weights) = (self.n, self.weights());
        let mut predecessors = self.predecessors.then(|| vec![i32::POISON; weights.len()]);
        let mut ran = Backend::Auto;
        repeat(&mut || {
            let pieces = distances.par_chunks_mut(1 << 22).zip(weights.par_chunks(1 << 22));
            pieces.for_each(|(to, from)| to.copy_from_slice(from));
            let mut options = PathOptions::new().overwrite_on_error(self.may_overwrite);
            if let Some(predecessors) = &mut predecessors {
                options = options.predecessors(predecessors);
            }
            wall_seconds(|| match self.batch {
                Some(count) => {
                    let batch = context.floyd_warshall_batch(count, n, distances, options);
                    let batch = batch.unwrap();
                    assert_eq!(batch.failures().len(), 0);
                    ran = batch.report().backend();
                }
                None => {
                    let matrix = MatMut::new(distances, n, n).unwrap();
                    ran = context.floyd_warshall_with(matrix, options).unwrap().backend();
                }
            })
        });
        self.check(&weights, |cells| {
            let tree = predecessors.as_ref().map(|all| all[cells.clone()].to_vec());
            (distances[cells].to_vec(), tree)
        });
        ran
    }
}
