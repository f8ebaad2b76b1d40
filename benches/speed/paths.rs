//! The rows for Floyd-Warshall.

use crate::gpu::Gpu;
use crate::graphs::Solve;
use crate::harness::Bench;
use crate::row::Row;
use ferrokern::{Context, Weight};
use ferrokern_test_support::Number;

pub fn gpu_rows(bench: &mut Bench, gpu: &Gpu) {
    /// Returns the median in milliseconds, on which other targets rest.
    fn row<T: Number + Weight>(
        bench: &mut Bench,
        gpu: &Gpu,
        solve: Solve<T>,
        milliseconds: Option<f64>,
    ) -> Option<f64> {
        let row = solve.row("gpu").within(milliseconds.map(|target| target / 1e3));
        let name = row.name.clone();
        bench.row(row, |repeat| solve.on_device(gpu, repeat));
        bench.seconds_of(&name).map(|seconds| seconds * 1e3)
    }
    let [n1024, n4096, n8192, n16001, n16384] =
        [1024, 4096, 8192, 16_001, 16_384].map(|n| bench.size(n, 100));

    row(bench, gpu, Solve::<f32>::new(n1024), Some(0.40));
    row(bench, gpu, Solve::<f32>::new(n4096), Some(6.0));
    let alone = row(bench, gpu, Solve::<f32>::new(n8192), None);
    row(bench, gpu, Solve::<f32>::new(n8192).with_predecessors(), alone.map(|time| 2.5 * time));
    let largest = row(bench, gpu, Solve::<f32>::new(n16384), Some(315.0));
    row(bench, gpu, Solve::<f32>::new(n16001), largest);
    let solve = Solve::<f32>::new(n16384);
    let from_host = Row::named(solve.row("gpu").name + "/from-host");
    bench.row(from_host.within(largest.map(|time| 1.4 * time / 1e3)), |repeat| {
        solve.on_host(&gpu.context, repeat);
    });
    row(bench, gpu, Solve::<i32>::new(n16384), Some(305.0));
    row(bench, gpu, Solve::<f64>::new(n16384), Some(1000.0));
    row(bench, gpu, Solve::<f64>::new(n16384).whole(), Some(170.0));

    let [thousands, many] = [10_000, 100_000].map(|count| bench.size(count, 5000));
    row(bench, gpu, Solve::<f32>::batch(thousands, 127), Some(3.5));
    row(bench, gpu, Solve::<f64>::batch(thousands, 127), Some(9.0));
    row(bench, gpu, Solve::<f32>::batch(many, 15), Some(0.25));
}

pub fn cpu_rows(bench: &mut Bench, cpu: &Context) {
    fn row<T: Number + Weight>(bench: &mut Bench, cpu: &Context, solve: Solve<T>) {
        bench.row(solve.row("cpu"), |repeat| _ = solve.on_host(cpu, repeat));
    }
    let n = bench.size(2048, 16);
    row(bench, cpu, Solve::<f64>::new(n));
    row(bench, cpu, Solve::<f64>::new(n).whole());
    row(bench, cpu, Solve::<f32>::new(n));
    row(bench, cpu, Solve::<f32>::new(n).with_predecessors());
    row(bench, cpu, Solve::<i32>::new(n));
    let [hundreds, many] = [200, 10_000].map(|count| bench.size(count, 100));
    row(bench, cpu, Solve::<f32>::batch(hundreds, 127));
    row(bench, cpu, Solve::<f32>::batch(many, 15));
}
