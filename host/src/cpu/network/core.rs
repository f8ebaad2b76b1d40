//! Solves the core of an elimination with the dense kernel.

use crate::error::Result;
use crate::network::factor::Factor;
use crate::network::filled;
use crate::network::pass::Pass;
use crate::network::prune::prune;
use crate::paths::{Graphs, Progress};
use crate::raw::RawMatrix;
use crate::threads::Threads;

/// Leaves the distances in the pass's factor, if it has one, and prunes that if the plan says so.
pub(super) fn solve(threads: &Threads, pass: &Pass, progress: &mut Progress) -> Result<()> {
    let Some(factor) = &pass.factor else { return Ok(()) };
    let core = match factor.solved_core.get() {
        Some(core) => core,
        None => {
            let core = distances(threads, pass, factor, &mut progress.part(0.0, 0.7))?;
            factor.solved_core.get_or_init(|| core)
        }
    };
    if pass.plan.prunes && pass.graph.survey.lightest >= 0.0 && factor.pruned.get().is_none() {
        let pruned = prune(factor, core, &mut progress.part(0.7, 1.0))?;
        factor.pruned.get_or_init(|| pruned);
    }
    Ok(())
}

fn distances(
    threads: &Threads,
    pass: &Pass,
    factor: &Factor,
    progress: &mut Progress,
) -> Result<Vec<f64>> {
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
    Ok(cells)
}
