//! The rows for mean.

use crate::gpu::Gpu;
use crate::harness::Bench;
use crate::pattern::{Pattern, probes};
use crate::row::Row;
use crate::timing::{Repeat, wall_seconds};
use approx::assert_abs_diff_eq;
use ferrokern::cuda::Buffer;
use ferrokern::{Backend, Context, MatRef, MeanElement, Over};
use ferrokern_test_support::Number;
use serde_json::json;
use std::marker::PhantomData;
use std::ops::Range;

pub const EVERY_OVER: [Over; 3] = [Over::All, Over::EachRow, Over::EachColumn];

pub fn over_name(over: Over) -> &'static str {
    match over {
        Over::EachRow => "rows",
        Over::EachColumn => "columns",
        _ => "all",
    }
}

/// A matrix within a longer array. Everything is counted in elements.
#[derive(Clone, Copy)]
pub struct Shape {
    pub rows: usize,
    pub cols: usize,
    pub pitch: usize,
    pub offset: usize,
}

impl Shape {
    pub fn new(rows: usize, cols: usize, pitch: usize) -> Self {
        Self { rows, cols, pitch, offset: 0 }
    }

    pub fn end(self) -> usize {
        self.offset + (self.rows - 1) * self.pitch + self.cols
    }

    /// Divides each long side.
    pub fn shrunk(self, by: usize) -> Self {
        let side = |len: usize| if len > 64 { len.div_ceil(by) } else { len };
        Self { rows: side(self.rows), cols: side(self.cols), pitch: side(self.pitch), ..self }
    }
}

/// The pattern in device memory, and room for means of it.
pub struct Field<T: Number> {
    pattern: Pattern<T>,
    values: Buffer<T>,
    out: Buffer<f64>,
}

impl<T: Number> Field<T> {
    pub fn new(gpu: &Gpu, len: usize, outputs: usize) -> Self {
        let pattern = Pattern::new(3);
        Self { values: pattern.on_device(gpu, len), out: gpu.zeroed(outputs), pattern }
    }
}

#[derive(Clone, Copy)]
pub struct Mean<T> {
    shape: Shape,
    over: Over,
    element: PhantomData<T>,
}

impl<T: Number + MeanElement> Mean<T> {
    pub fn new(shape: Shape, over: Over) -> Self {
        Self { shape, over, element: PhantomData }
    }

    pub fn outputs(self) -> usize {
        match self.over {
            Over::EachRow => self.shape.rows,
            Over::EachColumn => self.shape.cols,
            _ => 1,
        }
    }

    /// Its bytes are the elements of the matrix: neither padding nor results.
    pub fn row(self, group: &str) -> Row {
        let (Shape { rows, cols, pitch, .. }, over) = (self.shape, over_name(self.over));
        Row {
            bytes: Some(rows * cols * size_of::<T>()),
            work: Some(json!({
                "op": "mean", "type": T::NAME, "rows": rows, "cols": cols, "pitch": pitch,
                "over": over,
            })),
            ..Row::named(format!("{group}/mean/{}/{rows}x{cols}/{over}", T::NAME))
        }
    }

    fn probes(self) -> [Range<usize>; 3] {
        probes(self.outputs(), 16)
    }

    fn check(self, pattern: &Pattern<T>, read: impl Fn(Range<usize>) -> Vec<f64>) {
        let Shape { rows, cols, pitch, offset } = self.shape;
        // The contract's bound, for the largest magnitude that a float of the pattern has.
        let epsilon = 1e-12 * 3000.0;
        for probe in self.probes() {
            for (actual, index) in read(probe.clone()).into_iter().zip(probe) {
                let expected = match self.over {
                    Over::EachRow => pattern.mean(offset + index * pitch, 1, cols, pitch),
                    Over::EachColumn => pattern.mean(offset + index, rows, 1, pitch),
                    _ => pattern.mean(offset, rows, cols, pitch),
                };
                let rounding = 4.0 * f64::EPSILON * expected.abs();
                assert_abs_diff_eq!(actual, expected, epsilon = rounding.max(epsilon));
            }
        }
    }

    pub fn in_field(
        self,
        gpu: &Gpu,
        Field { pattern, values, out }: &mut Field<T>,
        repeat: Repeat<'_>,
        time: impl Fn(&mut dyn FnMut()) -> f64,
    ) {
        let Shape { rows, cols, pitch, offset } = self.shape;
        let values = values.slice(offset..).unwrap();
        let matrix = values.reshape(rows, cols, pitch * size_of::<T>()).unwrap();
        for probe in self.probes() {
            gpu.fill(out, probe, f64::NAN);
        }
        let mut means = out.slice_mut(..self.outputs()).unwrap();
        repeat(&mut || time(&mut || gpu.stream.mean(matrix, self.over, means.view_mut()).unwrap()));
        self.check(pattern, |range| gpu.read(out, range));
    }

    fn on_device(self, gpu: &Gpu, repeat: Repeat<'_>, time: impl Fn(&mut dyn FnMut()) -> f64) {
        self.in_field(gpu, &mut Field::new(gpu, self.shape.end(), self.outputs()), repeat, time);
    }

    /// Returns the back end that ran.
    pub fn on_host(self, context: &Context, repeat: Repeat<'_>) -> Backend {
        let Shape { rows, cols, pitch, offset } = self.shape;
        let pattern = Pattern::<T>::new(3);
        let values = pattern.on_host(self.shape.end());
        let matrix = MatRef::with_pitch(&values[offset..], rows, cols, pitch * size_of::<T>());
        let (matrix, mut out) = (matrix.unwrap(), vec![f64::NAN; self.outputs()]);
        let mut ran = Backend::Auto;
        repeat(&mut || {
            wall_seconds(|| ran = context.mean(matrix, self.over, &mut out).unwrap().backend())
        });
        self.check(&pattern, |range| out[range].to_vec());
        ran
    }
}

pub fn gpu_rows(bench: &mut Bench, gpu: &Gpu) {
    fn rows<T: Number + MeanElement>(bench: &mut Bench, gpu: &Gpu, shape: Shape, rates: &[f64]) {
        let shape =
            if bench.is_smoke() { shape.shrunk(shape.rows.max(shape.cols) / 128) } else { shape };
        for (over, &rate) in EVERY_OVER.into_iter().zip(rates) {
            let mean = Mean::<T>::new(shape, over);
            bench.row(mean.row("gpu").at_least(rate), |repeat| {
                mean.on_device(gpu, repeat, |mean| gpu.time_enqueued(mean));
            });
        }
    }
    rows::<f32>(bench, gpu, Shape::new(16_384, 16_384, 16_384), &[2800.0]);
    rows::<f32>(bench, gpu, Shape::new(16_384, 16_001, 16_384), &[2900.0, 2900.0, 2900.0]);
    rows::<f32>(bench, gpu, Shape::new(4_194_304, 61, 64), &[2700.0, 2300.0, 2700.0]);
    rows::<f32>(bench, gpu, Shape::new(64, 4_000_001, 4_194_304), &[2900.0, 2900.0, 2850.0]);
    rows::<u8>(bench, gpu, Shape::new(16_384, 16_001, 16_384), &[2300.0]);
    bench.row(Row::named("gpu/enqueue/mean").within(5e-6), |repeat| {
        let mean = Mean::<f32>::new(Shape::new(1, 1000, 1000), Over::All);
        mean.on_device(gpu, repeat, |mean| gpu.time_enqueueing(mean));
    });
}

pub fn cpu_rows(bench: &mut Bench, cpu: &Context) {
    fn rows<T: Number + MeanElement>(bench: &mut Bench, cpu: &Context, shape: Shape) {
        let shape = if bench.is_smoke() { shape.shrunk(64) } else { shape };
        for mean in EVERY_OVER.map(|over| Mean::<T>::new(shape, over)) {
            bench.row(mean.row("cpu"), |repeat| _ = mean.on_host(cpu, repeat));
        }
    }
    rows::<f32>(bench, cpu, Shape::new(8192, 4001, 4096));
    rows::<f32>(bench, cpu, Shape::new(524_288, 61, 64));
    rows::<u8>(bench, cpu, Shape::new(8192, 16_001, 16_384));
}
