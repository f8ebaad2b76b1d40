//! Runs the solve, with progress, and explains a failure in the file's own names.

use super::cycle::negative_cycle;
use super::matrix::{Matrix, merge_twins};
use crate::cell::Cell;
use crate::memory::filled;
use crate::terminal::{self, quoted, rounded};
use anyhow::{Result, anyhow};
use ferrokern::{Backend, Context, ErrorKind, MatMut, PathOptions};
use ferrokern_io::{Graph, Names, Reading};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// A shorter solve shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);
const BAR_STEPS: u64 = 1000;

pub struct Solution<T> {
    pub names: Names,
    pub reading: Reading,
    pub edges: usize,
    pub distances: Vec<T>,
    /// Empty unless they were asked for.
    pub predecessors: Vec<i32>,
    pub backend: Backend,
    pub seconds: f64,
}

pub fn solve<T: Cell>(
    context: &Context,
    graph: Graph<T>,
    wants_predecessors: bool,
) -> Result<Solution<T>> {
    let reading = graph.reading().clone();
    let mut graph = Matrix::new(context, graph, wants_predecessors)?;
    let (side, edges) = (graph.side(), graph.edges());
    let mut predecessors = Vec::new();
    let mut options = PathOptions::new();
    if wants_predecessors {
        predecessors = filled(side * side, -1)?;
        options = options.predecessors(&mut predecessors);
    }
    if io::stderr().is_terminal() {
        options = options.progress(progress_bar()?);
    }

    let start = Instant::now();
    let outcome = context.floyd_warshall_with(MatMut::new(&mut graph.cells, side, side)?, options);
    let seconds = start.elapsed().as_secs_f64();
    let report = outcome.map_err(|error| explain(error, &graph))?;
    terminal::tell_fallback(&report);

    let Matrix { names, cells: mut distances, no_through } = graph;
    merge_twins(&mut distances, names.len(), &no_through);
    if wants_predecessors {
        merge_twins(&mut predecessors, names.len(), &no_through);
    }
    Ok(Solution {
        names,
        reading,
        edges,
        distances,
        predecessors,
        backend: report.backend(),
        seconds,
    })
}

/// The bar clears itself when the callback is dropped.
fn progress_bar() -> Result<impl FnMut(f64) -> ControlFlow<()>> {
    let style = ProgressStyle::with_template("solving {wide_bar} {percent}%, {eta} left")?;
    let bar = ProgressBar::new(BAR_STEPS).with_style(style);
    let start = Instant::now();
    Ok(move |done: f64| {
        if start.elapsed() > PATIENCE {
            bar.set_position((done * BAR_STEPS as f64) as u64);
        }
        ControlFlow::Continue(())
    })
}

fn explain<T: Cell>(error: ferrokern::Error, graph: &Matrix<T>) -> anyhow::Error {
    match (error.kind(), error.vertex(), error.cell()) {
        (ErrorKind::NegativeCycle, Some(vertex), _) => {
            let cycle = match negative_cycle(&graph.cells, graph.side(), vertex) {
                Some((cycle, weight)) => {
                    let names: Vec<_> = cycle.iter().map(|&vertex| graph.name(vertex)).collect();
                    format!("{} weighs {}", names.join(" -> "), rounded(weight))
                }
                None => format!("one through {} rounds to below 0", quoted(&graph.name(vertex))),
            };
            anyhow!("a negative cycle leaves no shortest paths: {cycle}")
        }
        (ErrorKind::Overflow, _, Some((from, to))) => anyhow!(
            "the distance from {} to {} overflows {}; {}",
            quoted(&graph.name(from)),
            quoted(&graph.name(to)),
            std::any::type_name::<T>(),
            if size_of::<T>() < size_of::<f64>() { "use --type f64" } else { "scale the weights" }
        ),
        _ => error.into(),
    }
}
