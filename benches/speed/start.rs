//! What a new process pays to open the GPU and to load kernels.

use crate::add::Add;
use crate::graphs::Solve;
use crate::harness::Bench;
use crate::mean::{Mean, Shape};
use crate::row::Row;
use crate::timing::Repeat;
use crate::weights::Weights;
use anyhow::{Result, ensure};
use ferrokern::{Backend, Context, Over};
use std::process::Command;
use std::time::Instant;

const OPEN: &str = "open";
/// The first child fills the driver's cache of compiled kernels, and the second finds it so.
const CACHES: [&str; 2] = ["start/empty-cache", "start/full-cache"];

/// The name and the seconds of each step.
type Steps = Vec<(String, f64)>;

/// The child: prints how long opening took, and how much longer each first call was than the next.
pub fn first_calls(smoke: bool) -> Result<()> {
    let start = Instant::now();
    let gpu = Context::builder().backend(Backend::Cuda).build()?;
    let mut steps = vec![(OPEN, start.elapsed().as_secs_f64())];
    let mut step = |name, job: &dyn Fn(Repeat<'_>) -> Backend| {
        job(&mut |sample| steps.push((name, (sample() - sample()).max(0.0))));
    };
    let n = if smoke { 40 } else { 2048 };
    step("paths/f32", &|repeat| Solve::<f32>::new(n).on_host(&gpu, repeat));
    let solve = Solve::<f64>::new(n).of(Weights::Whole).with_predecessors();
    step("predecessors/f64-whole", &|repeat| solve.on_host(&gpu, repeat));
    step("batch/i32", &|repeat| Solve::<i32>::batch(2, 127).on_host(&gpu, repeat));
    step("add/f32", &|repeat| Add::<f32>::new(n * n).on_host(&gpu, repeat));
    let mean = Mean::<f32>::new(Shape::new(n, n, n), Over::All);
    step("mean/f32", &|repeat| mean.on_host(&gpu, repeat));
    println!("{}", serde_json::to_string(&steps)?);
    Ok(())
}

pub fn run_children(bench: &Bench) -> Result<Vec<Steps>> {
    if !CACHES.iter().any(|name| bench.wants(name)) {
        return Ok(Vec::new());
    }
    let cache = tempfile::tempdir()?;
    let mut child = Command::new(std::env::current_exe()?);
    child.args(["--first-calls", if bench.is_smoke() { "--smoke" } else { "--quick" }]);
    child.env("CUDA_CACHE_PATH", cache.path()).env_remove("CUDA_CACHE_DISABLE");
    let run = |_| {
        let output = child.output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(serde_json::from_slice(&output.stdout)?)
    };
    CACHES.into_iter().map(run).collect()
}

pub fn report(bench: &mut Bench, children: Result<Vec<Steps>>) {
    let children = children.unwrap_or_else(|error| {
        eprintln!("{error}");
        bench.fail("start");
        Vec::new()
    });
    for (cache, steps) in CACHES.into_iter().zip(children) {
        for (step, seconds) in steps {
            let target = (cache == CACHES[0] && step != OPEN).then_some(1.0);
            bench.report(Row::named(format!("{cache}/{step}")).within(target), seconds);
        }
    }
}
