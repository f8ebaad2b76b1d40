//! The square matrix of a network, which the dense solve works on.

use crate::cell::Cell;
use crate::memory::{Memory, filled};
use anyhow::Result;
use ferrokern::Context;
use ferrokern_io::{Graph, Names};
use std::borrow::Cow;

/// Weights, and later distances.
///
/// Each vertex that no path may pass through has a twin after the real vertices. Arcs leave from the
/// vertex and arrive at its twin.
pub struct Matrix<T> {
    pub names: Names,
    pub cells: Vec<T>,
    pub no_through: Vec<u32>,
}

impl<T: Cell> Matrix<T> {
    /// Refuses a graph whose solve would not fit in memory. Of parallel arcs the lightest wins.
    pub fn new(context: &Context, graph: Graph<T>, wants_predecessors: bool) -> Result<Self> {
        let (n, no_through) = (graph.names().len(), graph.no_through());
        let side = n + no_through.len();
        let bytes_per_pair = size_of::<T>() + usize::from(wants_predecessors) * size_of::<i32>();
        let beyond = context.floyd_warshall_memory::<T>(side, wants_predecessors);
        let needed = (side as f64).powi(2) * bytes_per_pair as f64 + beyond as f64;
        Memory::available().check(needed, || format!("{n} vertices"))?;

        let mut cells = filled(side * side, T::NO_EDGE)?;
        for ((&from, &to), &weight) in graph.tails().iter().zip(graph.heads()).zip(graph.weights())
        {
            let twin = no_through.binary_search(&to).ok().filter(|_| to != from);
            let cell = &mut cells[from as usize * side + twin.map_or(to as usize, |twin| n + twin)];
            *cell = if weight < *cell { weight } else { *cell };
        }
        Ok(Self { names: graph.names().clone(), cells, no_through: no_through.into() })
    }

    /// The side of the matrix, twins included.
    pub fn side(&self) -> usize {
        self.names.len() + self.no_through.len()
    }

    /// The name of a row or column of the matrix.
    pub fn name(&self, index: usize) -> Cow<'_, str> {
        let twin = index.checked_sub(self.names.len());
        self.names
            .get(twin.map_or(index, |twin| self.no_through[twin] as usize))
            .unwrap_or_default()
    }

    /// The number of ordered pairs of different vertices that an arc joins.
    pub fn edges(&self) -> usize {
        let loops = self.cells.iter().step_by(self.side() + 1);
        self.cells.iter().filter(|&&cell| cell != T::NO_EDGE).count()
            - loops.filter(|&&cell| cell != T::NO_EDGE).count()
    }
}

/// Shrinks a solved matrix to the real vertices, each taking its twin's column.
pub fn merge_twins<T: Copy>(cells: &mut Vec<T>, vertices: usize, no_through: &[u32]) {
    if no_through.is_empty() {
        return;
    }
    for from in 0..vertices {
        let row = from * (vertices + no_through.len());
        for (twin, &vertex) in no_through.iter().enumerate().filter(|(_, it)| **it as usize != from)
        {
            cells[row + vertex as usize] = cells[row + vertices + twin];
        }
        cells.copy_within(row..row + vertices, from * vertices);
    }
    cells.truncate(vertices * vertices);
}
