//! Carries out the passes of a network solve on the GPU, one stripe of anchors after another.

mod breadth_first;
mod core;
mod elimination;
mod gather;
mod layout;
mod parents;
mod sink;
mod site;
mod sweeps;
mod tree;

pub(super) use gather::{gather, sampled_density};
pub(super) use sink::{Destination, mask};
pub(super) use site::Site;

use super::device::Device;
use super::scratch::Lease;
use crate::error::{ErrorKind, Result};
use crate::method::Method;
use crate::network::collect;
use crate::network::pass::{Finding, Pass};
use crate::network::problem::Table;
use crate::paths::Progress;
use crate::view::Oriented;
use ferrokern_kernels::network::totals::Totals;
use ferrokern_kernels::network::{CHUNK, Stripe};
use layout::Layout;
use parents::{LINK_BYTES, Parents};
use sink::Sink;

/// What the stripes of one pass may take. Wider ones gain next to nothing.
const STRIPE_BYTES: usize = 1 << 30;
/// A warp's lanes, and what keeps every grid within its limits.
const LEAST_LANES: usize = 32;
const MOST_LANES: usize = 1 << 20;

/// A method's data on the device.
trait Engine {
    /// The most lanes that it is fast with.
    fn best_lanes(&self) -> usize;

    /// Its own working memory for a stripe of so many lanes.
    fn bytes(&self, lanes: usize) -> usize;

    /// Enqueues the filling of a stripe, whose anchors are those from `first` on.
    ///
    /// # Safety
    ///
    /// The stripe has the layout's rows, and `memory` has [`Self::bytes`] for its lanes.
    unsafe fn solve(
        &mut self,
        stripe: Stripe,
        first: usize,
        memory: u64,
        progress: &mut Progress,
    ) -> Result<()>;
}

/// An elimination carries a sum beside each distance. The other methods find it afterwards.
fn layers(pass: &Pass) -> u32 {
    1 + u32::from(pass.carries() && pass.factor.is_some())
}

fn needs_parents(pass: &Pass) -> bool {
    !matches!(pass.finding, Finding::Distance) && layers(pass) == 1
}

/// # Safety
///
/// `out` is host memory with the shape of the table, which nothing else uses.
pub(crate) unsafe fn write_to_host(
    Device(gpu): &Device,
    pass: &Pass,
    table: Table,
    out: Oriented,
    progress: &mut Progress,
) -> Result<()> {
    crate::pages::advise_huge_pages(out.stored.start, out.stored.span());
    // SAFETY: the caller's promise.
    gpu.run(|queue| unsafe {
        run(Site { gpu, queue }, pass, table, Destination::Host(out), progress).map(drop)
    })
}

/// One for each source, which are the anchors.
pub(crate) fn totals(
    Device(gpu): &Device,
    pass: &Pass,
    table: Table,
    progress: &mut Progress,
) -> Result<Vec<Totals>> {
    // SAFETY: it writes to no memory of the caller's.
    gpu.run(|queue| unsafe { run(Site { gpu, queue }, pass, table, Destination::Totals, progress) })
}

/// Returns the totals, if those are the destination.
///
/// # Safety
///
/// A matrix in `destination` has the shape of the table, and nothing else uses it.
pub(super) unsafe fn run(
    site: Site,
    pass: &Pass,
    table: Table,
    destination: Destination,
    progress: &mut Progress,
) -> Result<Vec<Totals>> {
    let (vertices, others) = table.sides(pass.plan.outward);
    let anchors = collect(vertices.iter().map(|&vertex| pass.anchor(vertex)))?;
    let layout = Layout::new(pass, others)?;
    let mut engine: Box<dyn Engine> = match (&pass.factor, pass.plan.method) {
        (Some(factor), _) => {
            let progress = &mut progress.part(0.0, 0.1);
            Box::new(elimination::Elimination::new(
                site, pass, factor, &layout, &anchors, progress,
            )?)
        }
        (_, Method::BreadthFirst) => {
            Box::new(breadth_first::BreadthFirst::new(site, pass, &layout, &anchors)?)
        }
        _ => Box::new(sweeps::Sweeps::new(site, pass, &anchors)?),
    };
    let parents = needs_parents(pass).then(|| Parents::new(site, pass, &layout)).transpose()?;
    let sink = Sink::new(site, pass, &layout, vertices, destination)?;

    let label_bytes = layers(pass) as usize * size_of::<f64>();
    let stripe_cell = if sink.in_place(0, 0).is_some() { 0 } else { label_bytes };
    let parents_cell = match parents {
        Some(_) if pass.carries() => LINK_BYTES,
        Some(_) => label_bytes,
        None => 0,
    };
    let parts = |lanes| {
        let cells = layout.indices.len() * lanes;
        [cells * stripe_cell, cells * parents_cell, engine.bytes(lanes), sink.bytes(lanes)]
            .map(|bytes| bytes.next_multiple_of(256))
    };
    let wanted = engine.best_lanes().min(anchors.len());
    let (width, memory) = lease_stripes(site, wanted, |lanes| parts(lanes).iter().sum())?;
    let mut next = memory.address;
    let [start, for_parents, for_engine, for_sink] = parts(width).map(|bytes| {
        next += bytes as u64;
        next - bytes as u64
    });
    let pitch = (width * label_bytes) as u64;

    let (mut progress, count) = (progress.part(0.1, 1.0), anchors.len().div_ceil(width));
    for (index, first) in (0..anchors.len()).step_by(width).enumerate() {
        let lanes = width.min(anchors.len() - first) as u32;
        let mut stripe = sink.in_place(first, lanes).unwrap_or(Stripe { start, pitch, lanes });
        let progress = &mut progress.step(index, count);
        // SAFETY: the caller's promise, and the lease has each part for this many lanes.
        unsafe {
            let known = sink.known(first, lanes);
            if known.is_none() {
                engine.solve(stripe, first, for_engine, progress)?;
                sink.zero_diagonal(stripe, first)?;
            }
            if let Some(parents) = &parents {
                if pass.carries() {
                    parents.sum_up(known.unwrap_or(stripe), stripe, for_parents)?;
                } else {
                    let found = Stripe { start: for_parents, ..stripe };
                    parents.find(std::mem::replace(&mut stripe, found), found)?;
                }
            }
            sink.take(stripe, first, for_sink)?;
        }
        site.report(progress, 1.0)?;
    }
    sink.finish()
}

/// The widest stripe that the budget and the GPU have room for, up to `wanted` lanes.
fn lease_stripes<'a>(
    site: Site<'a>,
    wanted: usize,
    bytes: impl Fn(usize) -> usize,
) -> Result<(usize, Lease<'a>)> {
    let whole_warps = |lanes: usize| {
        let unit = if lanes >= CHUNK as usize { CHUNK as usize } else { LEAST_LANES };
        (lanes / unit * unit).max(LEAST_LANES)
    };
    let mut width = wanted.min(MOST_LANES).next_multiple_of(LEAST_LANES);
    if bytes(width) > STRIPE_BYTES {
        width = whole_warps(STRIPE_BYTES / bytes(width).div_ceil(width));
    }
    loop {
        match site.lease(bytes(width)) {
            Err(error) if error.kind() == ErrorKind::OutOfMemory && width > LEAST_LANES => {
                width = whole_warps(width / 2);
            }
            lease => return Ok((width, lease?)),
        }
    }
}
