//! Figures over the distances of each source, with no matrix kept.

use super::call::Call;
use super::faults::{CHECKED, Extent};
use super::table::PLANNED;
use crate::backend::Report;
use crate::context::Context;
use crate::element::{Scalar, Weight};
use crate::error::{Detail, Error, Result};
use crate::host_copy::in_parts;
use crate::network::graph::Graph;
use crate::network::plan::Product;
use crate::network::problem::Problem;
use crate::network::{Network, Query, collect, filled};
use crate::paths::Progress;
use crate::threads::lock;
use crate::view::{MatRef, Oriented};
use ferrokern_kernels::network::totals::Totals;
use std::sync::{Arc, Mutex};

/// What [`Context::statistics`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Statistics {
    /// One for each source of the query.
    pub sources: Vec<SourceStatistics>,
    /// Present if a demand matrix was given.
    pub demand: Option<DemandStatistics>,
    /// How the call ran.
    pub report: Report,
}

/// The distances from one source to the targets that it reaches. It reaches itself, at distance 0,
/// if it is a target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SourceStatistics {
    /// How many targets it reaches.
    pub reached: usize,
    /// The sum of those distances.
    pub sum: f64,
    /// The largest of them, or -infinity if there are none.
    pub largest: f64,
}

/// The distances, weighted by the demand between each source and target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DemandStatistics {
    /// All the demand.
    pub total: f64,
    /// The part of it whose target is unreachable.
    pub unreachable: f64,
    /// The mean distance of the rest, or NaN if there is none.
    pub weighted_mean: f64,
}

impl Context {
    /// Sums up each source's distances, without keeping them.
    ///
    /// `demand` has one row for each source and one column for each target. Its cells must be
    /// finite and not negative. The query may name no values to sum.
    pub fn statistics<T: Weight>(
        &self,
        network: &Network<T>,
        query: Query<'_>,
        demand: Option<MatRef<'_, f64>>,
    ) -> Result<Statistics> {
        statistics(self, &network.graph, query, demand)
    }
}

fn statistics(
    context: &Context,
    graph: &Arc<Graph>,
    query: Query,
    demand: Option<MatRef<f64>>,
) -> Result<Statistics> {
    let problem = Problem::new(graph, query.asked)?;
    problem.check_sums(0)?;
    let demand = demand.map(|demand| Demand::new(&problem, demand)).transpose()?;
    let ((totals, trips), report) = Call::new(context).run(query.progress, |call, progress| {
        call.rule_out_faults(&problem, Extent::Table, progress)?;
        match demand {
            None => Ok((call.totals(&problem, progress)?, Vec::new())),
            Some(_) => call.totals_of_rows(&problem, demand, progress),
        }
    })?;
    let sources = collect(totals.iter().map(|&Totals { reached, sum, largest, .. }| {
        SourceStatistics { reached: reached as usize, sum, largest }
    }))?;
    let sum = |part: fn(&Trips) -> f64| trips.iter().map(part).fold(0.0, |sum, part| sum + part);
    let (made, unreachable) = (sum(|trips| trips.made), sum(|trips| trips.unreachable));
    let demand = demand.map(|_| DemandStatistics {
        total: made + unreachable,
        unreachable,
        weighted_mean: sum(|trips| trips.distance) / made,
    });
    Ok(Statistics { sources, demand, report })
}

/// A checked matrix of demand.
#[derive(Clone, Copy)]
struct Demand<'a>(MatRef<'a, f64>);

/// One source's demand: what can be served, how far that goes in all, and the rest.
#[derive(Clone, Copy, Default)]
struct Trips {
    made: f64,
    distance: f64,
    unreachable: f64,
}

impl<'a> Demand<'a> {
    fn new(problem: &Problem, matrix: MatRef<'a, f64>) -> Result<Self> {
        problem.check_shape("cells of demand", matrix.raw.shape())?;
        let demand = Self(matrix);
        for row in 0..matrix.rows() {
            let is_wrong = |cell: &(usize, f64)| !(0.0..f64::INFINITY).contains(&cell.1);
            if let Some((col, cell)) = demand.row(row).enumerate().find(is_wrong) {
                return Err(Error::invalid(format!(
                    "the demand at row {row}, column {col} is {cell}, but it must be finite and \
                     not negative"
                ))
                .with(Detail::Cell(row, col)));
            }
        }
        Ok(demand)
    }

    fn row(self, row: usize) -> impl Iterator<Item = f64> {
        let matrix: Oriented = self.0.raw;
        assert!(row < self.0.rows());
        // SAFETY: the view lends its memory, and has the cell.
        (0..self.0.cols()).map(move |col| unsafe { *matrix.cell::<f64>(row, col) })
    }

    fn trips(self, row: usize, distances: &[f64]) -> Trips {
        let mut trips = Trips::default();
        for (demand, &distance) in self.row(row).zip(distances) {
            if distance < f64::INFINITY {
                trips.made += demand;
                trips.distance += demand * distance;
            } else {
                trips.unreachable += demand;
            }
        }
        trips
    }
}

impl Call<'_> {
    pub fn totals(&self, problem: &Problem, progress: &mut Progress) -> Result<Vec<Totals>> {
        // A back end sums up stripes of sources, but a few targets are the better anchors.
        if problem.table().is_empty() || 4 * problem.targets.len() < self.block_rows(problem) {
            return Ok(self.totals_of_rows(problem, None, progress)?.0);
        }
        let passes = self.plan(problem, Product::Totals, &mut progress.part(CHECKED, PLANNED))?;
        self.runner(&passes[0])?.totals(problem.table(), &mut progress.part(PLANNED, 1.0))
    }

    fn totals_of_rows(
        &self,
        problem: &Problem,
        demand: Option<Demand>,
        progress: &mut Progress,
    ) -> Result<(Vec<Totals>, Vec<Trips>)> {
        /// Enough to make the lock's time negligible, however short the rows.
        const ROWS_IN_A_PART: usize = 16;
        let (sources, targets) = (problem.sources.len(), problem.targets.len());
        let all = Mutex::new((filled(sources, Totals::NONE)?, filled(sources, Trips::default())?));
        self.in_blocks(problem, Scalar::F64, 0, progress, &mut |block| {
            let cells = block.cells::<f64>(0).unwrap_or_default();
            let parts = block.sources.len().div_ceil(ROWS_IN_A_PART);
            let first = block.sources.start;
            in_parts(self.threads, size_of_val(cells), parts, |part| {
                let skipped = part * ROWS_IN_A_PART;
                let rows = cells[skipped * targets..].chunks(targets).zip(first + skipped..);
                let sum_up = |(row, source): (&[f64], usize)| {
                    let each = row.iter().map(|&distance| Totals::of_one(distance, f64::MAX));
                    let trips = demand.map(|demand| demand.trips(source, row));
                    (source, each.fold(Totals::NONE, Totals::join), trips.unwrap_or_default())
                };
                let found: Vec<_> = rows.take(ROWS_IN_A_PART).map(sum_up).collect();
                let mut all = lock(&all);
                for (source, totals, trips) in found {
                    (all.0[source], all.1[source]) = (totals, trips);
                }
            });
            Ok(())
        })?;
        Ok(std::mem::take(&mut lock(&all)))
    }
}
