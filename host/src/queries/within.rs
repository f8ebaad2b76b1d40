//! The pairs within a limit, as compressed sparse rows.

use super::call::Call;
use super::faults::{CHECKED, Extent};
use super::table::PLANNED;
use crate::backend::Report;
use crate::context::Context;
use crate::cpu;
use crate::element::{Scalar, Weight};
use crate::error::Result;
use crate::method::Method;
use crate::network::graph::Graph;
use crate::network::plan::Product;
use crate::network::problem::Problem;
use crate::network::{Network, Query, collect, filled, reserve};
use crate::paths::Progress;
use std::sync::Arc;

/// The pairs that [`Context::within`] found, as compressed sparse rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Within<T> {
    /// The pairs of source `i` are those from `offsets[i]` up to `offsets[i + 1]`.
    pub offsets: Vec<usize>,
    /// Each pair's place in the list of targets. They rise within a source.
    pub columns: Vec<u32>,
    /// Each pair's distance.
    pub distances: Vec<T>,
    /// How the call ran.
    pub report: Report,
}

impl Context {
    /// Lists the pairs whose distance is within the query's [`limit`](Query::limit), in time and
    /// memory that follow their number. It runs on the CPU. The query may name no values to sum.
    ///
    /// ```
    /// use ferrokern::{Context, Network, Query};
    ///
    /// let network = Network::from_arcs(3, &[0, 1], &[1, 2], &[2, 2])?;
    /// let near = Context::new()?.within(&network, Query::new().sources(&[0]).limit(3.0))?;
    /// assert_eq!((near.columns, near.distances), (vec![0, 1], vec![0, 2]));
    /// # Ok::<(), ferrokern::Error>(())
    /// ```
    pub fn within<T: Weight>(&self, network: &Network<T>, query: Query<'_>) -> Result<Within<T>> {
        let (Pairs { offsets, columns, distances }, report) = within(self, &network.graph, query)?;
        let distances = collect(distances.into_iter().map(T::from_distance))?;
        Ok(Within { offsets, columns, distances, report })
    }
}

struct Pairs {
    offsets: Vec<usize>,
    columns: Vec<u32>,
    distances: Vec<f64>,
}

impl Pairs {
    fn push_row(&mut self, cells: impl Iterator<Item = (u32, f64)>, most: usize) -> Result<()> {
        reserve(&mut self.columns, most)?;
        reserve(&mut self.distances, most)?;
        for (column, distance) in cells {
            self.columns.push(column);
            self.distances.push(distance);
        }
        self.offsets.push(self.columns.len());
        Ok(())
    }
}

fn within(context: &Context, graph: &Arc<Graph>, query: Query) -> Result<(Pairs, Report)> {
    let problem = Problem::new(graph, query.asked)?;
    problem.check_sums(0)?;
    Call::on_cpu(&context.0.threads).run(query.progress, |call, progress| {
        call.rule_out_faults(&problem, Extent::Table, progress)?;
        call.within(&problem, progress)
    })
}

impl Call<'_> {
    fn within(&self, problem: &Problem, progress: &mut Progress) -> Result<Pairs> {
        let mut pairs =
            Pairs { offsets: filled(1, 0)?, columns: Vec::new(), distances: Vec::new() };
        reserve(&mut pairs.offsets, problem.sources.len())?;
        let product = Product::Within { block: self.block_rows(problem) };
        let passes = self.plan(problem, product, &mut progress.part(CHECKED, PLANNED))?;
        let (progress, width) = (&mut progress.part(PLANNED, 1.0), problem.targets.len());
        match passes.first() {
            None => pairs.offsets.resize(problem.sources.len() + 1, 0),
            Some(pass) if pass.plan.method == Method::Dijkstra => {
                self.note(pass);
                for found in cpu::network::within(self.threads, pass, problem.table(), progress)? {
                    let starts = [0].into_iter().chain(found.ends.iter().copied());
                    for (start, &end) in starts.zip(&found.ends) {
                        pairs.push_row(found.cells[start..end].iter().copied(), end - start)?;
                    }
                }
            }
            Some(_) => {
                self.run_blocks(problem, &passes, Scalar::F64, 0, progress, &mut |block| {
                    block.cells::<f64>(0).unwrap_or_default().chunks(width).try_for_each(|row| {
                        let cells = (0..).zip(row.iter().copied());
                        pairs.push_row(cells.filter(|cell| cell.1 < f64::INFINITY), width)
                    })
                })?
            }
        }
        Ok(pairs)
    }
}
