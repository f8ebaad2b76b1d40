//! The calls that query a network: each checks its arguments, plans, and runs the passes.

mod call;
#[cfg(feature = "cuda")]
mod device;
mod faults;
mod matrix;
mod pairs;
mod route;
mod rows;
mod statistics;
mod table;
mod within;

pub use route::Route;
pub use rows::Rows;
pub use statistics::{DemandStatistics, SourceStatistics, Statistics};
pub use within::Within;
