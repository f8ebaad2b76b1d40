//! The file of `mean --weights`.

use super::{Part, sides};
use crate::array::{shape_text, to_f64};
use crate::terminal::{exact, quoted};
use anyhow::{Result, anyhow, ensure};
use ferrokern::MatRef;
use ferrokern_io::{Array, Cells};
use std::collections::BTreeSet;
use std::ops::Range;

/// Weights that fit a matrix: one for each cell, for each column or for each row.
pub struct Weights {
    /// What messages call the file.
    file: String,
    shape: [usize; 2],
    cells: Vec<f64>,
    /// Of the rows and of the columns.
    names: [Vec<String>; 2],
}

impl Weights {
    pub fn new(file: String, weights: Array, matrix: &Array) -> Result<Self> {
        let whole @ [rows, columns] = sides(&matrix.shape)?;
        let fits = |shape| [whole, [1, columns], [rows, 1]].contains(&shape);
        let mut shape = sides(&weights.shape).unwrap_or_default();
        let mut names = [weights.row_names, weights.column_names];
        // A list may be typed across the page or down it.
        if shape.contains(&1) && !fits(shape) {
            shape.reverse();
            names.reverse();
        }
        ensure!(
            fits(shape),
            "{file} is {}, but the weights of {rows} x {columns} need that shape, one row of \
             {columns} or one column of {rows}",
            shape_text(&weights.shape)
        );
        let axes = [("rows", &matrix.row_names), ("columns", &matrix.column_names)];
        for ((what, theirs), own) in axes.into_iter().zip(&names) {
            ensure!(
                own == theirs || BTreeSet::from_iter(own) != BTreeSet::from_iter(theirs),
                "{file} has the same {what} as the matrix, but in another order"
            );
        }
        let cells = match weights.cells {
            Cells::F64(cells) => cells,
            cells => to_f64(&cells)?,
        };
        Ok(Self { file, shape, cells, names })
    }

    /// The rows and columns of the weights that belong to a part of the matrix.
    fn window(&self, part: &Part) -> [Range<usize>; 2] {
        let spans = [&part.rows, &part.columns];
        [0, 1].map(|axis| if self.shape[axis] == 1 { 0..1 } else { spans[axis].clone() })
    }

    pub fn of(&self, part: &Part) -> ferrokern::Result<MatRef<'_, f64>> {
        let [rows, columns] = self.window(part);
        MatRef::new(&self.cells, self.shape[0], self.shape[1])?.window(rows, columns)
    }

    /// The error for an invalid weight at this cell of [`Self::of`], in the file's own terms.
    pub fn invalid(&self, part: &Part, (row, column): (usize, usize)) -> anyhow::Error {
        let [rows, columns] = self.window(part);
        let at = [rows.start + row, columns.start + column];
        let [row, column] = [0, 1].map(|axis| {
            let name = self.names[axis].get(at[axis]);
            name.map_or_else(|| (at[axis] + 1).to_string(), |name| quoted(name))
        });
        anyhow!(
            "{}: the weight in row {row}, column {column} is {}, but a weight must be finite and \
             not negative",
            self.file,
            exact(self.cells[at[0] * self.shape[1] + at[1]])
        )
    }
}
