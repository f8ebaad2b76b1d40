//! The parts of Floyd-Warshall that every back end shares.

mod graphs;
pub(crate) mod method;
mod options;
mod outcome;
mod route;

pub(crate) use graphs::Graphs;
pub use options::PathOptions;
pub(crate) use options::Progress;
pub use outcome::BatchReport;
pub(crate) use outcome::{Failure, Fault};
pub use route::shortest_path;
