//! Times calls on host memory on both back ends, to show where `auto` should change over.

use crate::add::Add;
use crate::graphs::Solve;
use crate::harness::Bench;
use crate::mean::{Mean, Shape};
use crate::row::{Row, duration};
use crate::timing::Repeat;
use ferrokern::{Backend, Context, Over, Result};

/// Prints both times, the back end that `auto` takes once the GPU is open, and what that costs.
fn compare(
    bench: &mut Bench,
    [cpu, cuda, auto]: [&Context; 3],
    Row { name, .. }: Row,
    job: impl Fn(&Context, Repeat<'_>) -> Backend,
) {
    let mut time = |context, label: &str, seconds| {
        let mut ran = Backend::Auto;
        let row = Row::named(format!("{name}/{label}"));
        bench.point(&row, seconds, |repeat| ran = job(context, repeat)).map(|time| (time, ran))
    };
    let times = (time(cpu, "cpu", 0.015), time(cuda, "cuda", 0.015), time(auto, "auto", 0.0));
    if let (Some((cpu, _)), Some((cuda, _)), Some((_, chosen))) = times {
        let loss = if chosen == Backend::Cuda { cuda / cpu } else { cpu / cuda };
        let verdict = if loss > 1.0 { format!(", {loss:.1}x slower") } else { String::new() };
        let (cpu, cuda) = (duration(cpu), duration(cuda));
        println!("{name:33} cpu {cpu:>9} cuda {cuda:>9} auto: {chosen}{verdict}");
    }
}

pub fn run(bench: &mut Bench, cpu: &Context, cuda: &Context) -> Result<()> {
    const GROUP: &str = "crossover";
    let auto = Context::builder().backend(Backend::Auto).build()?;
    auto.device()?;
    let contexts = [cpu, cuda, &auto];
    let points = if bench.is_smoke() { 1 } else { usize::MAX };

    let singles = [32, 64, 128, 192, 256, 384, 512, 1024, 2048].map(Solve::<f32>::new);
    let small = [10, 100, 1000, 10_000, 100_000].map(|count| Solve::batch(count, 15));
    let large = [2, 10, 100, 1000].map(|count| Solve::batch(count, 127));
    for solves in [&singles[..], &small, &large] {
        for solve in solves.iter().take(points) {
            compare(bench, contexts, solve.row(GROUP), |on, repeat| solve.on_host(on, repeat));
        }
    }
    for solve in [64, 128, 256, 1024].map(Solve::<f64>::new).iter().take(points) {
        compare(bench, contexts, solve.row(GROUP), |on, repeat| solve.on_host(on, repeat));
    }
    for side in [256, 2048, 8192].into_iter().take(points) {
        let add = Add::<f32>::new(side * side);
        compare(bench, contexts, add.row(GROUP), |on, repeat| add.on_host(on, repeat));
        let mean = Mean::<f32>::new(Shape::new(side, side, side), Over::All);
        compare(bench, contexts, mean.row(GROUP), |on, repeat| mean.on_host(on, repeat));
    }
    Ok(())
}
