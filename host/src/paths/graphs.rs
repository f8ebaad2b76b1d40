//! The checked shape of a solve.

use crate::error::{Error, Result};
use crate::raw::RawMatrix;

/// `count` graphs of `n` vertices, stacked as one matrix of `count * n` rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Graphs {
    pub matrix: RawMatrix,
    pub count: usize,
    pub n: usize,
}

impl Graphs {
    pub fn single(matrix: RawMatrix) -> Result<Self> {
        if matrix.rows != matrix.cols {
            return Err(Error::invalid(format!(
                "shortest paths need a square matrix, but its sides are {} and {}",
                matrix.rows, matrix.cols
            )));
        }
        Ok(Self { matrix, count: 1, n: matrix.rows })
    }

    pub fn batch(cells: RawMatrix, count: usize, n: usize) -> Result<Self> {
        let needed = count.checked_mul(n).and_then(|rows| rows.checked_mul(n));
        if needed != Some(cells.len()) || !cells.is_dense() {
            return Err(Error::invalid(format!(
                "a batch of {count} graphs of {n} vertices needs {count} x {n} x {n} elements \
                 with no padding, but it has {}{}",
                cells.len(),
                if cells.is_dense() { "" } else { " with padding" }
            )));
        }
        // An empty batch may name any n.
        let n = if count == 0 { 0 } else { n };
        let matrix =
            RawMatrix { rows: count * n, cols: n, pitch: n * cells.scalar.size(), ..cells };
        Ok(Self { matrix, count, n })
    }

    /// Checks that `predecessors` has one dense cell for each distance.
    pub fn check_predecessors(&self, predecessors: &RawMatrix) -> Result<()> {
        if predecessors.len() != self.matrix.len() {
            return Err(Error::invalid(format!(
                "{} distances need as many predecessors, but there is room for {}",
                self.matrix.len(),
                predecessors.len()
            )));
        }
        if !predecessors.is_dense() {
            return Err(Error::invalid("the predecessors must have no padding between rows"));
        }
        if predecessors.overlaps(&self.matrix) {
            return Err(Error::invalid("the predecessors overlap the distances"));
        }
        Ok(())
    }

    /// The matrix of one graph.
    pub fn graph(&self, index: usize) -> RawMatrix {
        RawMatrix { start: self.matrix.row(index * self.n), rows: self.n, ..self.matrix }
    }
}
