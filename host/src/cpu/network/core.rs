//! Solves the core of an elimination with the dense kernel.

use crate::error::Result;
use crate::network::filled;
use crate::network::pass::Pass;
use crate::paths::{Graphs, Progress};
use crate::raw::RawMatrix;
use crate::threads::Threads;

/// Leaves the distances in the pass's factor, if it has one.
pub(super) fn solve(threads: &Threads, pass: &Pass, progress: &mut Progress) -> Result<()> {
    let Some(factor) = pass.factor.as_ref().filter(|factor| factor.solved_core.get().is_none())
    else {
        return Ok(());
    };
    let side = factor.analysis.core();
    let mut cells = filled(side.saturating_mul(side), f64::INFINITY)?;
    for (tail, head, weight) in factor.core_arcs() {
        cells[tail as usize * side + head as usize] = weight;
    }
    if side > 0 {
        let graphs = Graphs::single(RawMatrix::within(&raw mut *cells, side, side, 0)?)?;
        // SAFETY: the matrix is this function's own.
        let failures = unsafe { crate::cpu::floyd_warshall(threads, graphs, None, progress) }?;
        if let Some(failure) = failures.first() {
            return Err(pass.core_error(factor, failure.fault));
        }
    }
    factor.solved_core.get_or_init(|| cells);
    Ok(())
}
