//! Solves the core of an elimination with the dense kernel.

use super::lease_stripes;
use super::parents::{LINK_BYTES, Parents};
use super::site::{Site, bytes};
use crate::cuda::paths::Solver;
use crate::cuda::scratch::Lease;
use crate::element::Scalar;
use crate::error::Result;
use crate::network::factor::{CoreArc, Factor};
use crate::network::pass::Pass;
use crate::network::pattern::Way;
use crate::network::reserve;
use crate::paths::{Graphs, Progress};
use crate::raw::RawMatrix;
use ferrokern_kernels::entries::NETWORK_SCATTER;
use ferrokern_kernels::network::Stripe;
use ferrokern_kernels::network::cells::ScatterParams;

/// The distances within the core, with one row for each vertex as a door, and then any sums.
pub(super) fn solve<'a>(
    site: Site<'a>,
    pass: &Pass,
    factor: &Factor,
    progress: &mut Progress,
) -> Result<Lease<'a>> {
    let (side, is_reversed) = (factor.analysis.core(), pass.plan.outward == Way::Entering);
    let size = (side * side).saturating_mul(size_of::<f64>());
    let layers = 1 + usize::from(pass.carries());
    let matrices = site.lease(size.saturating_mul(layers).saturating_add(16))?;
    let arcs = || {
        let turned = |arc: CoreArc| CoreArc { tail: arc.head, head: arc.tail, ..arc };
        factor.core_arcs().map(move |arc| if is_reversed { turned(arc) } else { arc })
    };
    let (mut entries, most) = (Vec::new(), factor.analysis.tally.core_links);
    reserve(&mut entries, most)?;
    arcs().for_each(|CoreArc { tail, head, weight, .. }| {
        entries.push([u64::from(tail) * side as u64 + u64::from(head), weight.to_bits()]);
    });
    let (start, count) = (matrices.address, entries.len() as u64);
    let entries = site.upload([bytes(&entries)])?;
    let like = RawMatrix {
        rows: side,
        cols: side,
        scalar: Scalar::F64,
        ..RawMatrix::of_slice::<f64>(&[])
    };
    // SAFETY: the lease has the matrix, and each entry is a different cell of it.
    let failures = unsafe {
        site.clear(start, size)?;
        if count > 0 {
            let params = ScatterParams { start, entries: entries.addresses[0], count };
            site.for_threads(NETWORK_SCATTER, count, params)?;
        }
        Solver::new(site.gpu, site.queue, Graphs::single(matrices.matrix(like))?, None)?
            .solve(progress)?
    };
    if let Some(fault) = failures.first().map(|failure| failure.fault) {
        return Err(pass.core_error(factor, if is_reversed { fault.transposed() } else { fault }));
    }
    if pass.carries() {
        let mut all = Vec::new();
        reserve(&mut all, most)?;
        arcs().for_each(|arc| all.push(arc));
        // SAFETY: the lease has both matrices.
        unsafe { append_sums(site, &Parents::of_core(site, side, &all)?, start, side) }?;
    }
    Ok(matrices)
}

/// # Safety
///
/// The distances are at `start`, with room for the sums behind them.
unsafe fn append_sums(site: Site, parents: &Parents, start: u64, side: usize) -> Result<()> {
    let (width, links) = lease_stripes(site, side, |lanes| side * lanes * LINK_BYTES)?;
    let pitch = (side * size_of::<f64>()) as u64;
    for first in (0..side).step_by(width) {
        let lanes = width.min(side - first) as u32;
        let distances = Stripe { start: start + (first * size_of::<f64>()) as u64, pitch, lanes };
        let sums = Stripe { start: distances.start + side as u64 * pitch, ..distances };
        // SAFETY: the caller's promise, and the lease has the links.
        unsafe { parents.sum_up(distances, sums, links.address) }?;
    }
    Ok(())
}
