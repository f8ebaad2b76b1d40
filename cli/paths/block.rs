//! Some rows of the result, on their way from the solver to the figures and the files.

use crate::cell::Cell;
use ferrokern::Within;
use std::ops::Range;

pub struct Block<'a, T> {
    /// Places in the list of sources.
    pub rows: Range<usize>,
    pub distances: &'a [T],
    /// The cells of each value that is summed along the paths, laid out as the distances are.
    pub sums: Vec<&'a [f64]>,
    layout: Layout<'a>,
}

enum Layout<'a> {
    Full {
        width: usize,
    },
    /// Compressed sparse rows, of the reachable pairs alone.
    Reachable {
        offsets: &'a [usize],
        columns: &'a [u32],
    },
}

impl<'a, T: Cell> Block<'a, T> {
    pub fn full(first: usize, width: usize, distances: &'a [T], sums: Vec<&'a [f64]>) -> Self {
        let rows = first..first + distances.len() / width;
        Self { rows, distances, sums, layout: Layout::Full { width } }
    }

    pub fn reachable(first: usize, found: &'a Within<T>) -> Self {
        let Within { offsets, columns, distances, .. } = found;
        let (rows, layout) =
            (first..first + offsets.len() - 1, Layout::Reachable { offsets, columns });
        Self { rows, distances, sums: Vec::new(), layout }
    }

    /// Where a row's cells lie among those of the block.
    pub fn span(&self, row: usize) -> Range<usize> {
        let row = row - self.rows.start;
        match self.layout {
            Layout::Full { width } => row * width..(row + 1) * width,
            Layout::Reachable { offsets, .. } => offsets[row]..offsets[row + 1],
        }
    }

    /// A cell's place in the list of targets.
    pub fn column(&self, cell: usize) -> usize {
        match self.layout {
            Layout::Full { width } => cell % width,
            Layout::Reachable { columns, .. } => columns[cell] as usize,
        }
    }

    /// `None` for unreachable.
    pub fn distance(&self, row: usize, column: usize) -> Option<f64> {
        let span = self.span(row);
        let place = match self.layout {
            Layout::Full { .. } => column,
            Layout::Reachable { columns, .. } => {
                columns[span.clone()].binary_search(&(column as u32)).ok()?
            }
        };
        self.distances[span.start + place].finite()
    }
}
