//! Holds what `auto` chooses against every method and back end that can be forced.

use super::inputs::Input;
use super::job::{Job, random_vertices};
use crate::harness::Bench;
use crate::row::Row;
use crate::timing::{median, wall_seconds};
use ferrokern::{Backend, Context, Method};
use std::ops::ControlFlow;
use std::time::Instant;

const TARGET: f64 = 1.3;
const TURNS: usize = 9;
const METHODS: [Method; 5] =
    [Method::Elimination, Method::BreadthFirst, Method::Sweeps, Method::Dijkstra, Method::Dense];
/// The dense method needs two matrices of this side, whatever is asked.
const MOST_DENSE_VERTICES: usize = 8000;

/// From the arcs to a result in host memory. `forced` has a context for each back end there is.
pub fn rows(bench: &mut Bench, input: &Input, forced: &[&Context]) {
    let (arcs, auto) = (&input.arcs, Context::builder().backend(Backend::Auto).build().unwrap());
    for count in [1, 8, 24, 64, 160, 2048].map(|count| bench.size(count, 100)) {
        let name = format!("choice/{}/{count}", input.name);
        let targets = random_vertices(arcs, arcs.n.min(16_384), 2);
        let job = Job::between(arcs, random_vertices(arcs, count, 1), targets);
        if !bench.wants(&name) {
            continue;
        }
        let Some((seconds, chosen)) = time(&job, &auto, Method::Auto, f64::INFINITY) else {
            return bench.fail(&name);
        };
        let methods =
            METHODS.iter().filter(|&&it| it != Method::Dense || arcs.n <= MOST_DENSE_VERTICES);
        let rivals =
            methods.flat_map(|&method| forced.iter().map(move |context| (context, method)));
        let times = rivals.filter_map(|(context, method)| {
            time(&job, context, method, 2.0 * seconds)
                .map(|(seconds, ran)| (seconds, ran, *context, method))
        });
        let best = times.min_by(|a, b| a.0.total_cmp(&b.0));
        let (_, ran, context, method) =
            best.unwrap_or((seconds, chosen.clone(), &auto, Method::Auto));
        // The best of many medians is too good, and the first meets a cold heap. So both run again.
        let sample = |context, method| {
            wall_seconds(|| drop(job.distances(context, job.query().method(method))))
        };
        let turns = (0..bench.size(TURNS, TURNS))
            .map(|_| (sample(&auto, Method::Auto), sample(context, method)));
        let [seconds, best] =
            <[Vec<_>; 2]>::from(turns.unzip::<_, _, Vec<_>, Vec<_>>()).map(median);
        bench.report(Row::named(name).within(TARGET * best), seconds);
        println!("    auto chose {chosen}, and takes {:.2} x {ran}", seconds / best);
    }
}

/// The median and what ran, or `None` if the method does not apply or takes more than `patience`.
fn time(job: &Job, context: &Context, method: Method, patience: f64) -> Option<(f64, String)> {
    // The first call may have kernels to load.
    const SAMPLES: usize = 5;
    let (mut samples, mut ran, mut misses) = (Vec::new(), String::new(), 0);
    while samples.len() < SAMPLES && misses < 2 {
        let start = Instant::now();
        let mut query = job.query().method(method);
        if samples.is_empty() {
            query = query.progress(|_| match start.elapsed().as_secs_f64() < patience + 0.01 {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            });
        }
        let mut result = None;
        let seconds = wall_seconds(|| result = job.distances(context, query).ok());
        match result.and_then(|(_, report)| Some((report.method()?, report.backend()))) {
            Some((method, backend)) => {
                ran = format!("{method} on {backend}");
                samples.push(seconds);
            }
            None => misses += 1,
        }
    }
    (!samples.is_empty()).then(|| (median(samples), ran))
}
