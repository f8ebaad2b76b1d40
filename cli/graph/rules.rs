//! What the numbers of a file mean, and how large a graph may be.

use crate::memory::Memory;
use crate::terminal::exact;
use anyhow::{Result, ensure};

/// The options that change what a file's arcs mean.
#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct Meaning {
    /// Let every edge run both ways
    #[arg(long)]
    pub undirected: bool,

    /// Give every edge the weight 1, to count hops
    #[arg(long)]
    pub unweighted: bool,

    /// Read a weight of 0 as "no edge"
    #[arg(long)]
    pub zero_is_no_edge: bool,

    /// Make one vertex of names that differ only in case, width, leading zeros or a final period
    #[arg(long)]
    pub merge_similar_names: bool,

    /// The number type to compute in
    #[arg(long = "type", value_name = "TYPE", value_enum, default_value_t, ignore_case = true)]
    pub precision: Precision,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, Default)]
pub enum Precision {
    #[default]
    F64,
    F32,
    I32,
}

/// What every reader of graphs needs to know.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub meaning: Meaning,
    pub memory: Memory,
    /// What the solve will take for each ordered pair of vertices.
    pub bytes_per_pair: usize,
}

impl Rules {
    pub fn check_size(&self, vertices: usize, zones: usize) -> Result<()> {
        ensure!(vertices > 0, "the graph has no vertices");
        let needed = (vertices as f64 + zones as f64).powi(2) * self.bytes_per_pair as f64;
        self.memory.check(needed, || format!("{vertices} vertices"))
    }

    /// The weight of the arc that a number in a file stands for, or `None` for no edge.
    pub fn weight(&self, number: f64) -> Result<Option<f64>> {
        ensure!(number > f64::NEG_INFINITY, "{} is no weight; Inf means no edge", exact(number));
        if number == f64::INFINITY || (number == 0.0 && self.meaning.zero_is_no_edge) {
            return Ok(None);
        }
        let weight = if self.meaning.unweighted { 1.0 } else { number };
        let (name, fits) = match self.meaning.precision {
            Precision::F64 => ("f64", true),
            Precision::F32 => ("f32", (weight as f32).is_finite()),
            Precision::I32 => {
                ("i32", f64::from(weight as i32) == weight && weight != f64::from(i32::MAX))
            }
        };
        ensure!(fits, "the weight {} does not fit {name}; use --type f64", exact(weight));
        Ok(Some(weight))
    }
}

/// A type that graphs are solved in.
pub trait Cell: ferrokern::Weight + npyz::AutoSerialize + Into<f64> {
    /// Converts a weight that [`Rules::weight`] has passed.
    fn from_weight(weight: f64) -> Self;

    /// The distance, or `None` for unreachable.
    fn finite(self) -> Option<f64> {
        (self != Self::NO_EDGE).then(|| self.into())
    }

    /// The number as it prints: widening 0.1 from `f32` would add digits that mean nothing.
    fn as_printed(self) -> f64 {
        exact(self).parse().unwrap_or(self.into())
    }
}

macro_rules! cells {
    ($($type:ty)*) => {$(
        impl Cell for $type {
            fn from_weight(weight: f64) -> Self {
                weight as Self
            }
        }
    )*};
}

cells!(f64 f32 i32);
