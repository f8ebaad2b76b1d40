//! The rows for Floyd-Warshall on batches.

use crate::gpu::Gpu;
use crate::graphs::Solve;
use crate::harness::Bench;
use crate::row::Row;
use crate::timing::{Repeat, wall_seconds};
use crate::weights::Weights;
use ferrokern::cuda::{self, Buffer};
use ferrokern::{Context, PathOptions, Weight};
use ferrokern_test_support::paths::{assert_row, distances_from};
use ferrokern_test_support::{Number, Rng};
use std::ops::RangeInclusive;

/// Among them are the worst of each kernel: one more than a tile or a round holds.
const SIZES: [usize; 24] = [
    64, 65, 73, 81, 89, 97, 100, 113, 121, 128, 129, 145, 161, 177, 193, 200, 225, 256, 257, 300,
    385, 449, 513, 600,
];
/// The cells of a batch of those.
const CELLS: usize = 1 << 28;
/// A ragged batch may take so many times as long as its graphs sorted into batches of one size.
const RAGGED_TARGET: f64 = 1.3;
/// So may graphs with negative weights, beside those without.
const NEGATIVE_TARGET: f64 = 1.3;

pub fn gpu_rows(bench: &mut Bench, gpu: &Gpu) {
    fn row<T: Number + Weight>(bench: &mut Bench, gpu: &Gpu, solve: Solve<T>, milliseconds: f64) {
        bench.row(solve.row("gpu").within(milliseconds / 1e3), |repeat| {
            solve.on_device(gpu, repeat)
        });
    }
    let [thousands, many] = [10_000, 100_000].map(|count| bench.size(count, 5000));
    row(bench, gpu, Solve::<f32>::batch(thousands, 127), 3.5);
    row(bench, gpu, Solve::<f64>::batch(thousands, 127), 9.0);
    row(bench, gpu, Solve::<f32>::batch(many, 15), 0.25);
    let at_rate = |rate: f64| (thousands * 127_usize.pow(3)) as f64 / rate * 1e3;
    row(bench, gpu, Solve::<f32>::batch(thousands, 127).of(Weights::Whole), at_rate(15e12));
    row(bench, gpu, Solve::<f64>::batch(thousands, 127).of(Weights::Whole), at_rate(12e12));
    for (count, n, weights) in [
        (many, 15, Weights::Whole),
        (many, 15, Weights::Decimals),
        (thousands, 127, Weights::Decimals),
    ] {
        let solve = Solve::<f32>::batch(count, n).of(weights);
        bench.row(solve.row("gpu"), |repeat| solve.on_device(gpu, repeat));
    }

    for n in SIZES.into_iter().take(bench.size(SIZES.len(), 14)) {
        let count = bench.size(CELLS / (n * n), 20_000);
        let relaxations = (count * n.pow(3)) as f64;
        let row = |kind| Row {
            relaxations: Some(relaxations),
            ..Row::named(format!("gpu/batch/sizes/{kind}/{n}"))
        };
        let (singles, doubles) = (Solve::<f32>::batch(count, n), Solve::<f64>::batch(count, n));
        let rate = if n < 256 { 6e12 } else { 9e12 };
        bench.row(row("f32").within(relaxations / rate), |repeat| singles.on_device(gpu, repeat));
        if n > 128 {
            let row = row("f64").within(relaxations / 2.2e12);
            bench.row(row, |repeat| doubles.on_device(gpu, repeat));
        }
        if n > 176 {
            let target = bench.seconds_of(&row("f32").name).map(|it| NEGATIVE_TARGET * it);
            bench.row(row("f32-negative").within(target), |repeat| {
                singles.of(Weights::Negative).on_device(gpu, repeat)
            });
        }
    }
    for batch in Ragged::all(bench, 50) {
        batch.rows(bench, "gpu", |is_sorted, repeat| batch.on_device(gpu, is_sorted, repeat));
    }
}

pub fn cpu_rows(bench: &mut Bench, cpu: &Context) {
    let [hundreds, many] = [200, 10_000].map(|count| bench.size(count, 100));
    for solve in [Solve::<f32>::batch(hundreds, 127), Solve::batch(many, 15)] {
        bench.row(solve.row("cpu"), |repeat| _ = solve.on_host(cpu, repeat));
    }
    for batch in Ragged::all(bench, 1) {
        batch.rows(bench, "cpu", |is_sorted, repeat| batch.on_host(cpu, is_sorted, repeat));
    }
}

/// Graphs of random sizes.
struct Ragged {
    sizes: RangeInclusive<usize>,
    count: usize,
}

impl Ragged {
    /// Like molecules, and like proteins.
    fn all(bench: &Bench, times: usize) -> [Self; 2] {
        let count = |count: usize| if bench.is_smoke() { 5 } else { times * count };
        [
            Self { sizes: 5..=60, count: count(4000) },
            Self { sizes: 20..=bench.size(500, 10), count: count(80) },
        ]
    }

    fn rows(&self, bench: &mut Bench, group: &str, job: impl Fn(bool, Repeat<'_>)) {
        let name =
            format!("{group}/ragged/{}x{}-{}", self.count, self.sizes.start(), self.sizes.end());
        let sorted = format!("{name}/sorted");
        bench.row(Row::named(&sorted), |repeat| job(true, repeat));
        let target = bench.seconds_of(&sorted).map(|seconds| RAGGED_TARGET * seconds);
        bench.row(Row::named(name).within(target), |repeat| job(false, repeat));
    }

    fn input(&self, is_sorted: bool) -> (Vec<usize>, Vec<f32>) {
        let mut rng = Rng::with_seed(1);
        let mut sizes: Vec<_> = (0..self.count).map(|_| rng.usize(self.sizes.clone())).collect();
        if is_sorted {
            sizes.sort_unstable();
        }
        let weights = Weights::Random.cells(sizes.iter().map(|n| n * n).sum(), 1);
        (sizes, weights)
    }

    /// The count, the size and the cells of each run of one size.
    fn runs(sizes: &[usize]) -> Vec<(usize, usize, std::ops::Range<usize>)> {
        let mut end = 0;
        let runs = sizes.chunk_by(|a, b| a == b).map(|run| {
            let start = end;
            end += run.len() * run[0] * run[0];
            (run.len(), run[0], start..end)
        });
        runs.collect()
    }

    /// The first row of some of the graphs.
    fn check(sizes: &[usize], weights: &[f32], distances: &[f32]) {
        for (_, n, cells) in Self::runs(sizes).into_iter().step_by(7) {
            let right =
                distances_from(0, n, |from, to| weights[cells.start + from * n + to].into());
            assert_row(0, &distances[cells][..n], &right, Weights::Random.tolerance::<f32>());
        }
    }

    fn on_device(&self, gpu: &Gpu, is_sorted: bool, repeat: Repeat<'_>) {
        let ((sizes, weights), stream) = (self.input(is_sorted), &gpu.stream);
        let (input, runs) =
            (Buffer::from_slice(&gpu.device, &weights).unwrap(), Self::runs(&sizes));
        let (mut cells, options) = (gpu.zeroed::<f32>(weights.len()), cuda::PathOptions::new);
        repeat(&mut || {
            stream.copy(&input, &mut cells).unwrap();
            stream.synchronize().unwrap();
            wall_seconds(|| match is_sorted {
                false => _ = stream.floyd_warshall_ragged(&sizes, &mut cells, options()).unwrap(),
                true => runs.iter().cloned().for_each(|(count, n, run)| {
                    _ = stream
                        .floyd_warshall_batch(count, n, cells.slice_mut(run).unwrap(), options())
                        .unwrap();
                }),
            })
        });
        Self::check(&sizes, &weights, &gpu.read(&cells, 0..weights.len()));
    }

    fn on_host(&self, context: &Context, is_sorted: bool, repeat: Repeat<'_>) {
        let (sizes, weights) = self.input(is_sorted);
        let (mut cells, runs, options) = (weights.clone(), Self::runs(&sizes), PathOptions::new);
        repeat(&mut || {
            cells.copy_from_slice(&weights);
            wall_seconds(|| match is_sorted {
                false => _ = context.floyd_warshall_ragged(&sizes, &mut cells, options()).unwrap(),
                true => runs.iter().cloned().for_each(|(count, n, run)| {
                    _ = context.floyd_warshall_batch(count, n, &mut cells[run], options()).unwrap();
                }),
            })
        });
        Self::check(&sizes, &weights, &cells);
    }
}
