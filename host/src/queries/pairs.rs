//! One distance for each pair of a list.

use super::call::Call;
use super::faults::{CHECKED, Extent};
use super::table::PLANNED;
use crate::backend::Report;
use crate::context::Context;
use crate::cpu;
use crate::element::Weight;
use crate::error::{Error, Result};
use crate::network::graph::Graph;
use crate::network::plan::Product;
use crate::network::problem::Problem;
use crate::network::{Network, Query, filled};
use crate::paths::Progress;
use std::sync::Arc;

impl Context {
    /// Writes the distance from source `i` to target `i` to `out[i]`, and the sums of the query's
    /// [`along`](Query::along) values to one slice each. It runs on the CPU.
    pub fn pair_distances<T: Weight>(
        &self,
        network: &Network<T>,
        query: Query<'_>,
        out: &mut [T],
        sums: &mut [&mut [f64]],
    ) -> Result<Report> {
        let (distances, report) = pairs(self, &network.graph, query, out.len(), sums)?;
        out.iter_mut().zip(distances).for_each(|(out, distance)| *out = T::from_distance(distance));
        Ok(report)
    }
}

fn pairs(
    context: &Context,
    graph: &Arc<Graph>,
    query: Query,
    room: usize,
    sums: &mut [&mut [f64]],
) -> Result<(Vec<f64>, Report)> {
    let problem = Problem::new(graph, query.asked)?;
    problem.check_sums(sums.len())?;
    let (sources, targets) = (problem.sources.len(), problem.targets.len());
    if sources != targets {
        return Err(Error::invalid(format!(
            "pairs need one target for each source, but there are {sources} sources and {targets} \
             targets"
        )));
    }
    let mut rooms = [room].into_iter().chain(sums.iter().map(|sums| sums.len()));
    if let Some(room) = rooms.find(|&room| room != sources) {
        let message = format!("there are {sources} pairs, but an output has room for {room}");
        return Err(Error::invalid(message));
    }
    let (found, report) =
        Call::on_cpu(&context.0.threads).run(query.progress, |call, progress| {
            call.rule_out_faults(&problem, Extent::Pairs, progress)?;
            call.pairs(&problem, progress)
        })?;
    let mut found = found.into_iter();
    let distances = found.next().unwrap_or_default();
    for (out, found) in sums.iter_mut().zip(found) {
        for ((out, sum), &distance) in out.iter_mut().zip(found).zip(&distances) {
            *out = if distance < f64::INFINITY { sum } else { f64::INFINITY };
        }
    }
    Ok((distances, report))
}

impl Call<'_> {
    /// The distances and then each sum, or nothing if there are no pairs.
    pub fn pairs(&self, problem: &Problem, progress: &mut Progress) -> Result<Vec<Vec<f64>>> {
        let different = |vertices: &[u32]| {
            let mut is_seen = filled(problem.graph.pattern.vertices, false)?;
            let is_new = |&&vertex: &&u32| !std::mem::replace(&mut is_seen[vertex as usize], true);
            Result::Ok(vertices.iter().filter(is_new).count())
        };
        let (sources, targets) = (different(&problem.sources)?, different(&problem.targets)?);
        let product = Product::Pairs { sources, targets };
        let passes = self.plan(problem, product, &mut progress.part(CHECKED, PLANNED))?;
        let mut progress = progress.part(PLANNED, 1.0);
        let found = passes.iter().enumerate().map(|(index, pass)| {
            self.note(pass);
            let mut runner = cpu::network::Runner::new(self.threads, pass);
            runner.pairs(problem.table(), &mut progress.step(index, passes.len()))
        });
        found.collect()
    }
}
