//! References, inputs and checks shared by the tests and benchmarks.
//!
//! The references share no code with the product. Every `assert_*` panics with the cell at fault.

pub mod driver;
pub mod emulator;
mod graph;
pub mod mapped;
pub mod means;
pub mod minplus;
pub mod networks;
mod number;
pub mod paths;

pub use fastrand::Rng;
pub use graph::Graph;
pub use number::{Number, random_values};
