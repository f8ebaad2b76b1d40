//! Floyd-Warshall and the min-plus product in device memory.

mod batch;
mod group;
mod options;
mod passes;
mod product;
mod solver;
mod trees;

pub use options::PathOptions;
pub(super) use solver::Solver;
