//! The CPU back end.

use crate::error::Result;
use crate::mean::Over;
use crate::paths::{Failure, Graphs, Progress};
use crate::raw::{Addition, RawMatrix};
use crate::threads::Threads;

/// The name of the widest vector instructions that this processor has and the back end uses.
pub(crate) fn instructions() -> &'static str {
    "portable"
}

/// # Safety
///
/// The arrays are live host memory, and nothing else uses `out`.
pub(crate) unsafe fn add(_threads: &Threads, _addition: Addition) -> Result<()> {
    todo!()
}

/// # Safety
///
/// `matrix` is live host memory and not empty; `out` has one cell for each mean.
pub(crate) unsafe fn mean(
    _: &Threads,
    _matrix: RawMatrix,
    _: Over,
    _out: &mut [f64],
) -> Result<()> {
    todo!()
}

/// Solves each graph in place. A graph that fails is left as it was, and after an `Err` all are.
///
/// # Safety
///
/// `graphs` is live host memory that nothing else uses, and not empty.
pub(crate) unsafe fn floyd_warshall(
    _threads: &Threads,
    _graphs: Graphs,
    _predecessors: Option<&mut [i32]>,
    _progress: &mut Progress,
) -> Result<Vec<Failure>> {
    todo!()
}
