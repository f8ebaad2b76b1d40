//! Results in blocks of rows, so that memory does not follow their size.

use super::{Needs, SOURCES_A_THREAD, Solver};
use crate::cell::Cell;
use crate::memory::filled;
use crate::paths::ask::Selection;
use crate::paths::block::Block;
use crate::paths::scenario::Scenario;
use anyhow::Result;
use ferrokern::{MatMut, Query};
use std::ops::{ControlFlow, Range};
use std::time::Instant;

const BLOCK_BYTES: usize = 32 << 20;

type Take<'a, T> = &'a mut dyn FnMut(&Block<T>) -> Result<()>;

/// The memory of a full block.
pub struct Cells<T> {
    first: usize,
    width: usize,
    distances: Vec<T>,
    sums: Vec<Vec<f64>>,
}

impl<T: Cell> Cells<T> {
    pub fn block(&self) -> Block<'_, T> {
        Block::full(
            self.first,
            self.width,
            &self.distances,
            self.sums.iter().map(Vec::as_slice).collect(),
        )
    }
}

fn with_values<'q, T: Cell>(query: Query<'q>, scenario: &'q Scenario<T>) -> Query<'q> {
    scenario.values.iter().fold(query, |query, values| query.along(values))
}

impl Solver<'_> {
    /// Gives `take` every row of the selection, in order.
    pub fn blocks<T: Cell>(
        &self,
        scenario: &Scenario<T>,
        selection: &Selection,
        needs: Needs,
        take: Take<T>,
    ) -> Result<()> {
        if selection.is_pairs {
            take(&self.cells(scenario, selection, 0..selection.sources.len())?.block())
        } else if needs < Needs::EveryCell && scenario.values.is_empty() && self.may_list_pairs() {
            self.reachable_blocks(scenario, selection, take)
        } else {
            self.full_blocks(scenario, selection, take)
        }
    }

    fn full_blocks<T: Cell>(
        &self,
        scenario: &Scenario<T>,
        selection: &Selection,
        take: Take<T>,
    ) -> Result<()> {
        let query = with_values(self.query(selection, 0..selection.sources.len()), scenario);
        let mut taken = Ok(());
        let solved = self.timed(scenario, |network| {
            self.context.distance_rows(network, query, |rows| {
                let start = Instant::now();
                let sums = rows.sums().collect();
                taken = take(&Block::full(
                    rows.sources().start,
                    selection.width(),
                    rows.distances(),
                    sums,
                ));
                self.effort.borrow_mut().seconds -= start.elapsed().as_secs_f64();
                if taken.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })
        });
        taken.and(solved).map(|report| self.note(report))
    }

    /// How many pairs are within the limit shows only as they come, so the blocks adapt.
    fn reachable_blocks<T: Cell>(
        &self,
        scenario: &Scenario<T>,
        selection: &Selection,
        take: Take<T>,
    ) -> Result<()> {
        const MOST_GROWTH: usize = 64;
        let (all, least) =
            (selection.sources.len(), self.height(selection.width() * size_of::<(u32, T)>()));
        let (mut first, mut height) = (0, least);
        while first < all {
            let rows = first..all.min(first + height);
            let query = self.query(selection, rows.clone());
            let found = self.timed(scenario, |network| self.context.within(network, query))?;
            take(&Block::reachable(first, &found))?;
            let is_small = found.distances.len() * size_of::<(u32, T)>() < BLOCK_BYTES / 2;
            height = if is_small {
                (2 * height).min(MOST_GROWTH * least)
            } else {
                least.max(height / 2)
            };
            first = rows.end;
            self.note(found.report);
        }
        Ok(())
    }

    /// Gives `take` the same rows of two scenarios.
    pub fn side_by_side<T: Cell>(
        &self,
        scenarios: [&Scenario<T>; 2],
        selection: &Selection,
        take: &mut dyn FnMut([&Block<T>; 2]) -> Result<()>,
    ) -> Result<()> {
        let row_bytes = selection.width() * size_of::<f64>() * (1 + scenarios[0].values.len());
        for rows in self.parts(selection.sources.len(), row_bytes) {
            let first = self.cells(scenarios[0], selection, rows.clone())?;
            let second = self.cells(scenarios[1], selection, rows)?;
            take([&first.block(), &second.block()])?;
        }
        Ok(())
    }

    pub fn cells<T: Cell>(
        &self,
        scenario: &Scenario<T>,
        selection: &Selection,
        rows: Range<usize>,
    ) -> Result<Cells<T>> {
        let (height, width) = (rows.len(), selection.width());
        let mut distances = filled(height * width, T::NO_EDGE)?;
        let sums = scenario.values.iter().map(|_| filled(height * width, 0.0));
        let mut sums = sums.collect::<Result<Vec<_>>>()?;
        let query = with_values(self.query(selection, rows.clone()), scenario);
        self.note(self.timed(scenario, |network| {
            if selection.is_pairs {
                let mut sums: Vec<_> = sums.iter_mut().map(Vec::as_mut_slice).collect();
                return self.context.pair_distances(network, query, &mut distances, &mut sums);
            }
            let sums = sums.iter_mut().map(|sums| MatMut::new(sums, height, width));
            let mut sums = sums.collect::<ferrokern::Result<Vec<_>>>()?;
            self.context.distances_along(
                network,
                query,
                MatMut::new(&mut distances, height, width)?,
                &mut sums,
            )
        })?);
        Ok(Cells { first: rows.start, width, distances, sums })
    }

    /// Gives `take` the place of a block's first source, and a cell for every vertex in each row.
    pub fn predecessors<T: Cell>(
        &self,
        scenario: &Scenario<T>,
        sources: &[u32],
        take: &mut dyn FnMut(usize, &[i32]) -> Result<()>,
    ) -> Result<()> {
        let n = scenario.names.len();
        for rows in self.parts(sources.len(), n * size_of::<i32>()) {
            let mut cells = filled(rows.len() * n, -1)?;
            let (query, out) =
                (self.query_from(sources, rows.clone()), MatMut::new(&mut cells, rows.len(), n)?);
            self.timed(scenario, |network| self.context.predecessors(network, query, out))?;
            take(rows.start, &cells)?;
        }
        Ok(())
    }

    /// The rows in a block: whole shares of the threads' work.
    fn height(&self, row_bytes: usize) -> usize {
        (BLOCK_BYTES / row_bytes).max(1).next_multiple_of(SOURCES_A_THREAD * self.threads())
    }

    fn parts(&self, rows: usize, row_bytes: usize) -> impl Iterator<Item = Range<usize>> {
        let height = self.height(row_bytes);
        (0..rows).step_by(height).map(move |first| first..rows.min(first + height))
    }
}
