//! The pairs whose distances are wanted.

use crate::memory::{filled, reserve};
use anyhow::Result;

/// A table with a row for each source, and at least one cell.
pub struct Selection {
    pub sources: Vec<u32>,
    pub targets: Vec<u32>,
    /// Whether each row has just one cell: that of the target at the source's own place.
    pub is_pairs: bool,
    /// Whether it is from every vertex to every vertex, with no list given.
    pub is_whole: bool,
    /// For a table, how often each vertex is a target.
    mentions: Vec<u32>,
}

impl Selection {
    /// A list that is not given is of all the vertices.
    pub fn table(
        vertices: usize,
        sources: Option<Vec<u32>>,
        targets: Option<Vec<u32>>,
    ) -> Result<Self> {
        let is_whole = sources.is_none() && targets.is_none();
        let all = || {
            let mut all = Vec::new();
            reserve(&mut all, vertices)?;
            all.extend(0..vertices as u32);
            anyhow::Ok(all)
        };
        let (sources, targets) = (sources.map_or_else(all, Ok)?, targets.map_or_else(all, Ok)?);
        let mut mentions = filled(vertices, 0)?;
        targets.iter().for_each(|&target| mentions[target as usize] += 1);
        Ok(Self { sources, targets, is_pairs: false, is_whole, mentions })
    }

    pub fn pairs(sources: Vec<u32>, targets: Vec<u32>) -> Self {
        Self { sources, targets, is_pairs: true, is_whole: false, mentions: Vec::new() }
    }

    pub fn width(&self) -> usize {
        if self.is_pairs { 1 } else { self.targets.len() }
    }

    pub fn cells(&self) -> u64 {
        self.sources.len() as u64 * self.width() as u64
    }

    pub fn pair(&self, row: usize, column: usize) -> (u32, u32) {
        (self.sources[row], self.targets[if self.is_pairs { row } else { column }])
    }

    /// How many cells of a row lead from its source to itself.
    pub fn own_cells(&self, row: usize) -> usize {
        let (source, first_target) = self.pair(row, 0);
        if self.is_pairs {
            usize::from(source == first_target)
        } else {
            self.mentions[source as usize] as usize
        }
    }

    /// Evenly spread pairs, to solve and print. Each vertex is the middle of its share of a list, so
    /// that the sample has no more of the diagonal than the whole has.
    pub fn sample(&self, sources: usize, targets: usize) -> Self {
        let spread = |list: &[u32], most: usize| {
            let count = most.min(list.len());
            (0..count).map(|share| list[(2 * share + 1) * list.len() / (2 * count)]).collect()
        };
        let sources = spread(&self.sources, if self.is_pairs { targets } else { sources });
        Self { is_pairs: self.is_pairs, ..Self::pairs(sources, spread(&self.targets, targets)) }
    }
}
