//! The parts of a network solve that every back end shares. `docs/network-methods.md` explains the
//! methods and their words.

pub(crate) mod analysis;
pub(crate) mod closure;
mod cost;
mod elimination;
pub(crate) mod factor;
mod frontier;
pub(crate) mod graph;
mod handle;
pub(crate) mod lists;
pub(crate) mod matrix;
mod memory;
pub(crate) mod pass;
pub(crate) mod pattern;
pub(crate) mod plan;
mod potentials;
pub(crate) mod problem;
pub(crate) mod prune;
mod query;
mod reach;
mod routing;
pub(crate) mod search;

pub use handle::Network;
pub(crate) use memory::{collect, filled, reserve};
pub use query::Query;
