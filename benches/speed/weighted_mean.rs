//! The rows for means with weights, and of the finite cells alone.

use crate::gpu::Gpu;
use crate::harness::Bench;
use crate::mean::{EVERY_OVER, Mean, Shape, over_name};
use crate::pattern::{Pattern, probes};
use crate::row::Row;
use crate::timing::{Repeat, wall_seconds};
use approx::assert_relative_eq;
use ferrokern::{Context, MatRef, MeanOptions, Over, Weight, cuda};
use ferrokern_test_support::Number;
use rayon::prelude::*;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
enum Weights {
    None,
    OneRow,
    Full,
}

/// A mean of the finite cells of an `f32` matrix.
struct Job<W> {
    shape: Shape,
    over: Over,
    /// The rows of the weights, which have the matrix's pitch.
    weight_rows: usize,
    values: Pattern<f32>,
    weights: Pattern<W>,
}

impl<W: Number + Weight> Job<W> {
    /// The job, and its row. Its bytes are the elements of the matrix and of the weights.
    fn new(group: &str, shape: Shape, over: Over, weights: Weights) -> (Self, Row) {
        let Shape { rows, cols, .. } = shape;
        let (weight_rows, name) = match weights {
            Weights::None => (0, "finite".into()),
            Weights::OneRow => (1, format!("row-{}", W::NAME)),
            Weights::Full => (rows, format!("full-{}", W::NAME)),
        };
        let row = Row {
            bytes: Some(cols * (rows * size_of::<f32>() + weight_rows * size_of::<W>())),
            ..Row::named(format!("{group}/weighted/{name}/{rows}x{cols}/{}", over_name(over)))
        };
        let values =
            Pattern::new(3).map(|value| if value > 2900.0 { f32::INFINITY } else { value });
        let weights = Pattern::new(4).map(|weight: W| W::of(weight.to_f64().max(0.0)));
        (Self { shape, over, weight_rows, values, weights }, row)
    }

    fn outputs(&self) -> usize {
        Mean::<f32>::new(self.shape, self.over).outputs()
    }

    fn weights_len(&self) -> usize {
        Shape { rows: self.weight_rows.max(1), ..self.shape }.end()
    }

    fn expected(&self, rows: Range<usize>, cols: Range<usize>) -> f64 {
        let add = |a: (f64, f64), b: (f64, f64)| (a.0 + b.0, a.1 + b.1);
        let of_row = |row: usize| {
            let weight = |col| match self.weight_rows {
                0 => 1.0,
                rows => self.weights.at(row % rows * self.shape.pitch + col).to_f64(),
            };
            (cols.clone().map(|col| (self.values.at(row * self.shape.pitch + col), weight(col))))
                .filter(|(value, _)| value.is_finite())
                .map(|(value, weight)| (f64::from(value) * weight, weight))
                .fold((0.0, 0.0), add)
        };
        let (sum, weight) = rows.into_par_iter().map(of_row).reduce(|| (0.0, 0.0), add);
        sum / weight
    }

    fn check(&self, means: &[f64]) {
        let Shape { rows, cols, .. } = self.shape;
        for index in probes(means.len(), 4).into_iter().flatten().take(means.len()) {
            let expected = match self.over {
                Over::EachRow => self.expected(index..index + 1, 0..cols),
                Over::EachColumn => self.expected(0..rows, index..index + 1),
                _ => self.expected(0..rows, 0..cols),
            };
            if !(expected.is_nan() && means[index].is_nan()) {
                assert_relative_eq!(means[index], expected, max_relative = 1e-9);
            }
        }
    }

    fn on_device(&self, gpu: &Gpu, repeat: Repeat<'_>) {
        let Shape { rows, cols, pitch, .. } = self.shape;
        let values = self.values.on_device(gpu, self.shape.end());
        let weights = self.weights.on_device(gpu, self.weights_len());
        let matrix =
            values.slice(..).unwrap().reshape(rows, cols, pitch * size_of::<f32>()).unwrap();
        let weights = weights.slice(..).unwrap();
        let weights = weights.reshape(self.weight_rows, cols, pitch * size_of::<W>()).unwrap();
        let mut out = gpu.zeroed(self.outputs());
        let mut call = || {
            let options = cuda::MeanOptions::new().finite_only(true);
            let options = if self.weight_rows > 0 { options.weights(weights) } else { options };
            gpu.stream.mean_with(matrix, self.over, &mut out, options).unwrap();
        };
        repeat(&mut || gpu.time_enqueued(&mut call));
        self.check(&gpu.read(&out, 0..self.outputs()));
    }

    fn on_host(&self, context: &Context, repeat: Repeat<'_>) {
        let Shape { rows, cols, pitch, .. } = self.shape;
        let values = self.values.on_host(self.shape.end());
        let weights = self.weights.on_host(self.weights_len());
        let matrix = MatRef::with_pitch(&values, rows, cols, pitch * size_of::<f32>()).unwrap();
        let weights =
            MatRef::with_pitch(&weights, self.weight_rows, cols, pitch * size_of::<W>()).unwrap();
        let mut out = vec![0.0; self.outputs()];
        let mut call = || {
            let options = MeanOptions::new().finite_only(true);
            let options = if self.weight_rows > 0 { options.weights(weights) } else { options };
            context.mean_with(matrix, self.over, &mut out, options).unwrap();
        };
        repeat(&mut || wall_seconds(&mut call));
        self.check(&out);
    }
}

pub fn gpu_rows(bench: &mut Bench, gpu: &Gpu) {
    fn rows<W: Number + Weight>(
        bench: &mut Bench,
        gpu: &Gpu,
        shape: Shape,
        weights: Weights,
        overs: &[Over],
    ) {
        let shape = if bench.is_smoke() { shape.shrunk(128) } else { shape };
        for &over in overs {
            let (job, row) = Job::<W>::new("gpu", shape, over, weights);
            bench.row(row.at_least(2700.0), |repeat| job.on_device(gpu, repeat));
        }
    }
    let padded = Shape::new(16_384, 16_001, 16_384);
    rows::<f32>(bench, gpu, padded, Weights::None, &EVERY_OVER);
    rows::<f32>(bench, gpu, padded, Weights::Full, &EVERY_OVER);
    rows::<f64>(bench, gpu, padded, Weights::OneRow, &EVERY_OVER);
    rows::<f64>(bench, gpu, Shape::new(16_384, 16_384, 16_384), Weights::Full, &[Over::All]);
    // A batch of graphs of 127 vertices, scored by one table of demand.
    let batch = Shape::new(20_000, 127 * 127, 127 * 127);
    rows::<f32>(bench, gpu, batch, Weights::OneRow, &[Over::EachRow]);
}

pub fn cpu_rows(bench: &mut Bench, cpu: &Context) {
    let shape = Shape::new(8192, 4001, 4096);
    let shape = if bench.is_smoke() { shape.shrunk(64) } else { shape };
    for weights in [Weights::None, Weights::OneRow, Weights::Full] {
        for over in EVERY_OVER {
            let (job, row) = Job::<f32>::new("cpu", shape, over, weights);
            bench.row(row, |repeat| job.on_host(cpu, repeat));
        }
    }
}
