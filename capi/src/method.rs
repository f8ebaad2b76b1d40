//! The ways to find a network's distances, by their C names.

use crate::outcome::{Outcome, Result};
use ferrokern::Method;

/// How a network's distances are found.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum fk_method {
    /// Whichever is expected to be fastest for the call.
    FK_METHOD_AUTO,
    /// Floyd-Warshall on a full matrix.
    FK_METHOD_DENSE,
    /// Floyd-Warshall that takes the vertices with the fewest neighbours first.
    FK_METHOD_ELIMINATION,
    /// Passes over all arcs until nothing changes.
    FK_METHOD_SWEEPS,
    /// A search from many sources at once, for arcs that all have one weight.
    FK_METHOD_BREADTH_FIRST,
    /// One search for each source.
    FK_METHOD_DIJKSTRA,
}

const METHODS: [(fk_method, Method); 6] = [
    (fk_method::FK_METHOD_AUTO, Method::Auto),
    (fk_method::FK_METHOD_DENSE, Method::Dense),
    (fk_method::FK_METHOD_ELIMINATION, Method::Elimination),
    (fk_method::FK_METHOD_SWEEPS, Method::Sweeps),
    (fk_method::FK_METHOD_BREADTH_FIRST, Method::BreadthFirst),
    (fk_method::FK_METHOD_DIJKSTRA, Method::Dijkstra),
];

pub(crate) fn method_of(constant: i32) -> Result<Method> {
    let known = METHODS.iter().find(|(name, _)| *name as i32 == constant);
    let unknown = || Outcome::invalid(format!("method is {constant}: use an FK_METHOD_ constant"));
    known.map(|&(_, method)| method).ok_or_else(unknown)
}

pub(crate) fn constant_of(method: Method) -> Option<fk_method> {
    METHODS.iter().find(|(_, known)| *known == method).map(|&(name, _)| name)
}
