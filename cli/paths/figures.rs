//! Sums up the distances as they pass, so that none need be kept.

use super::ask::{Demand, Selection};
use super::block::Block;
use crate::cell::Cell;
use crate::memory::filled;
use anyhow::Result;
use ferrokern::SourceStatistics;

pub struct Figures {
    pub unreachable_pairs: u64,
    pub distance_sum: f64,
    /// These are NaN or infinite if there is no distance to take them of.
    pub diameter: f64,
    pub mean_distance: f64,
    pub along_sums: Vec<f64>,
    pub trips: Option<Trips>,
}

#[derive(Clone, Copy, Default)]
pub struct Trips {
    made: f64,
    distance: f64,
    pub unreachable: f64,
    /// The first pair whose trips cannot be made.
    pub stranded: Option<(u32, u32)>,
}

impl Trips {
    pub fn total(self) -> f64 {
        self.made + self.unreachable
    }

    pub fn weighted_mean(self) -> f64 {
        self.distance / self.made
    }
}

/// The distances from one source to the targets that it reaches, itself among them.
#[derive(Clone, Copy)]
struct Totals {
    reached: usize,
    sum: f64,
    largest: f64,
}

impl Totals {
    const NONE: Self = Self { reached: 0, sum: 0.0, largest: f64::NEG_INFINITY };

    fn of<T: Cell>(cells: &[T]) -> Self {
        // Side by side, so that the loop is vectorised.
        const LANES: usize = 4;
        let one = |cell: T| {
            cell.finite().map_or(Self::NONE, |it| Self { reached: 1, sum: it, largest: it })
        };
        let (chunks, rest) = cells.as_chunks::<LANES>();
        let lanes = chunks.iter().fold([Self::NONE; LANES], |lanes, chunk| {
            std::array::from_fn(|lane| lanes[lane].join(one(chunk[lane])))
        });
        rest.iter().map(|&cell| one(cell)).chain(lanes).fold(Self::NONE, Self::join)
    }

    fn join(self, other: Self) -> Self {
        let largest = if other.largest > self.largest { other.largest } else { self.largest };
        Self { reached: self.reached + other.reached, sum: self.sum + other.sum, largest }
    }
}

/// Summing by rows keeps the rounding error in proportion to a side of the table, not to its cells.
pub struct Tally<'a> {
    selection: &'a Selection,
    demand: Option<&'a Demand>,
    rows: Vec<Totals>,
    along_sums: Vec<f64>,
    trips: Trips,
    /// Under a negative limit a vertex does not.
    reaches_itself: bool,
}

impl<'a> Tally<'a> {
    pub const PER_VERTEX: [&'static str; 4] =
        ["reached", "mean_distance", "eccentricity", "closeness"];

    pub fn new(
        selection: &'a Selection,
        demand: Option<&'a Demand>,
        along: usize,
        limit: Option<f64>,
    ) -> Result<Self> {
        Ok(Self {
            selection,
            demand,
            rows: filled(selection.sources.len(), Totals::NONE)?,
            along_sums: vec![0.0; along],
            trips: Trips::default(),
            reaches_itself: limit.is_none_or(|limit| limit >= 0.0),
        })
    }

    /// Whether the totals of each source are too little.
    pub fn needs_pairs(&self) -> bool {
        self.demand.is_some() || !self.along_sums.is_empty()
    }

    pub fn add_totals(&mut self, sources: &[SourceStatistics]) {
        for (row, &SourceStatistics { reached, sum, largest, .. }) in
            self.rows.iter_mut().zip(sources)
        {
            *row = Totals { reached, sum, largest };
        }
    }

    pub fn add<T: Cell>(&mut self, block: &Block<T>) {
        for row in block.rows.clone() {
            self.rows[row] = Totals::of(&block.distances[block.span(row)]);
            for (total, sums) in self.along_sums.iter_mut().zip(&block.sums) {
                *total += Totals::of(&sums[block.span(row)]).sum;
            }
            for &(column, trips) in self.demand.map_or(&[][..], |demand| demand.row(row)) {
                if let Some(distance) = block.distance(row, column as usize) {
                    self.trips.made += trips;
                    self.trips.distance += trips * distance;
                } else {
                    self.trips.unreachable += trips;
                    self.trips.stranded.get_or_insert(self.selection.pair(row, column as usize));
                }
            }
        }
    }

    /// How many targets other than itself a source reaches.
    fn others_reached(&self, row: usize) -> usize {
        self.rows[row].reached - if self.reaches_itself { self.selection.own_cells(row) } else { 0 }
    }

    pub fn figures<T: Cell>(&self) -> Figures {
        let all = self.rows.iter().copied().fold(Totals::NONE, Totals::join);
        let others: usize = (0..self.rows.len()).map(|row| self.others_reached(row)).sum();
        Figures {
            unreachable_pairs: self.selection.cells() - all.reached as u64,
            distance_sum: all.sum,
            diameter: as_printed::<T>(all.largest),
            mean_distance: all.sum / others as f64,
            along_sums: self.along_sums.clone(),
            trips: self.demand.map(|_| self.trips),
        }
    }

    /// The columns [`Self::PER_VERTEX`] of a source.
    pub fn per_vertex<T: Cell>(&self, row: usize) -> [f64; 4] {
        let Totals { sum, largest, .. } = self.rows[row];
        let reached = self.others_reached(row) as f64;
        if reached == 0.0 {
            return [0.0, f64::NAN, f64::NAN, 0.0];
        }
        // Wasserman and Faust's: a source that reaches only a few near targets is not central.
        let share = reached / (self.selection.width() - self.selection.own_cells(row)) as f64;
        let closeness = if sum > 0.0 { reached / sum * share } else { 0.0 };
        [reached, sum / reached, as_printed::<T>(largest), closeness]
    }

    /// The distance of each listed pair, which is not finite for unreachable.
    pub fn pair_distances<T: Cell>(&self) -> Option<Vec<f64>> {
        let distances = self.rows.iter().map(|row| as_printed::<T>(row.largest));
        self.selection.is_pairs.then(|| distances.collect())
    }
}

pub fn as_printed<T: Cell>(distance: f64) -> f64 {
    if distance.is_finite() { T::from_weight(distance).as_printed() } else { distance }
}
