//! A network, from the arcs of a file to the matrix that the library solves.

mod names;
mod roster;
mod rules;

pub use names::Names;
pub use roster::Roster;
pub use rules::{Cell, Meaning, Precision, Rules};

use crate::memory::filled;
use anyhow::Result;

/// One arc, with a weight that [`Rules::weight`] has passed.
#[derive(Clone, Copy, Debug)]
pub struct Arc {
    pub from: u32,
    pub to: u32,
    pub weight: f64,
}

/// What a text file holds. The matrix is allocated only once the whole file has proved sound.
#[derive(Debug, Default)]
pub struct Network {
    pub names: Names,
    pub arcs: Vec<Arc>,
    /// A path may start or end at one of the first `zones` vertices, but not pass through it.
    pub zones: usize,
    /// What the user should know about how the file was read.
    pub notes: Vec<String>,
}

impl Network {
    /// A network whose vertices are counted from 1.
    pub fn counted(vertices: usize, zones: usize, rules: &Rules) -> Result<Self> {
        rules.check_size(vertices, zones)?;
        Ok(Self { names: Names::counted(1, vertices), zones, ..Self::default() })
    }

    /// Adds an arc, unless its weight means "no edge".
    pub fn link(&mut self, from: usize, to: usize, weight: f64, rules: &Rules) -> Result<()> {
        let Some(weight) = rules.weight(weight)? else { return Ok(()) };
        // A matrix of 2^32 vertices fails `Rules::check_size`.
        rules.memory.push(&mut self.arcs, Arc { from: from as u32, to: to as u32, weight })
    }
}

/// A square matrix of weights, and later of distances.
///
/// Each zone has a twin after the real vertices. Arcs leave from the zone and arrive at its twin,
/// so nothing can pass through.
pub struct Graph<T> {
    pub names: Names,
    pub cells: Vec<T>,
    pub notes: Vec<String>,
    zones: usize,
    undirected: bool,
}

impl<T: Cell> Graph<T> {
    pub fn new(Network { names, arcs, zones, notes }: Network, rules: &Rules) -> Result<Self> {
        let cells = filled((names.len() + zones).pow(2), T::NO_EDGE)?;
        let mut graph = Self { names, cells, notes, zones, undirected: rules.meaning.undirected };
        for arc in arcs {
            graph.link(arc.from as usize, arc.to as usize, arc.weight);
        }
        Ok(graph)
    }

    /// The side of the matrix, twins included.
    pub fn side(&self) -> usize {
        self.names.len() + self.zones
    }

    /// The name of a row or column of the matrix.
    pub fn name(&self, index: usize) -> &str {
        &self.names[index % self.names.len()]
    }

    /// Adds an arc whose weight [`Rules::weight`] has passed. Of parallel arcs the lightest wins.
    pub fn link(&mut self, from: usize, to: usize, weight: f64) {
        let (side, weight) = (self.side(), T::from_weight(weight));
        for &(from, to) in &[(from, to), (to, from)][..1 + usize::from(self.undirected)] {
            let arrival = if to < self.zones && to != from { self.names.len() + to } else { to };
            let cell = &mut self.cells[from * side + arrival];
            *cell = if weight < *cell { weight } else { *cell };
        }
    }

    /// The number of ordered pairs of different vertices that an arc joins.
    pub fn edges(&self) -> usize {
        let loops = self.cells.iter().step_by(self.side() + 1);
        self.cells.iter().filter(|&&cell| cell != T::NO_EDGE).count()
            - loops.filter(|&&cell| cell != T::NO_EDGE).count()
    }
}

/// Shrinks a solved matrix to the real vertices, each zone taking its twin's column.
pub fn merge_twins<T: Copy>(cells: &mut Vec<T>, side: usize, vertices: usize) {
    if side == vertices {
        return;
    }
    for from in 0..vertices {
        let row = from * side;
        for zone in (0..side - vertices).filter(|&zone| zone != from) {
            cells[row + zone] = cells[row + vertices + zone];
        }
        cells.copy_within(row..row + vertices, from * vertices);
    }
    cells.truncate(vertices * vertices);
}
