//! Takes each finished stripe to where its results are wanted.

use super::layers;
use super::layout::Layout;
use super::site::{Site, Uploaded, bytes};
use crate::cuda::driver::Direction;
use crate::cuda::scratch::Lease;
use crate::element::Scalar;
use crate::error::Result;
use crate::method::Method;
use crate::network::collect;
use crate::network::pass::{Finding, Pass};
use crate::network::pattern::Way;
use crate::raw::RawMatrix;
use crate::view::Oriented;
use ferrokern_kernels::entries::*;
use ferrokern_kernels::network::cells::ZeroParams;
use ferrokern_kernels::network::deliver::{self, MaskParams, Matrix};
use ferrokern_kernels::network::totals::{JoinParams, SumParams, Totals};
use ferrokern_kernels::network::{Stripe, THREADS};
use std::ptr;

/// The targets are summed in so many parts at most, to give a narrow stripe enough threads.
const MOST_PARTS: u32 = 256;
const LEAST_ROWS_IN_PART: u32 = 64;

#[derive(Clone, Copy)]
pub(in crate::cuda) enum Destination {
    /// With the distances on the pass's own weights, if they are there in `f64` already.
    Device(RawMatrix, Option<RawMatrix>),
    Host(Oriented),
    Totals,
}

pub(super) struct Sink<'a> {
    site: Site<'a>,
    pass: &'a Pass<'a>,
    destination: Destination,
    /// The row of each of the others, and each anchor's own row as one of them.
    rows: Uploaded<'a, 2>,
    others: u32,
    anchors: usize,
    is_in_place: bool,
    totals: Option<Lease<'a>>,
}

impl<'a> Sink<'a> {
    pub fn new(
        site: Site<'a>,
        pass: &'a Pass<'a>,
        layout: &Layout,
        anchors: &[u32],
        destination: Destination,
    ) -> Result<Self> {
        let own = collect(anchors.iter().map(|&vertex| layout.rows[pass.other(vertex) as usize]))?;
        // Repeated sweeps want a small stripe that stays in the cache.
        let is_in_place = matches!(destination, Destination::Device(out, _) if out.scalar == Scalar::F64)
            && !matches!(pass.finding, Finding::Predecessor)
            && layers(pass) == 1
            && pass.plan.method != Method::Sweeps
            && pass.plan.outward == Way::Entering
            && layout.is_the_table();
        let totals = matches!(destination, Destination::Totals)
            .then(|| site.lease(anchors.len() * size_of::<Totals>()));
        Ok(Self {
            site,
            pass,
            destination,
            rows: site.upload([bytes(&layout.others), bytes(&own)])?,
            others: layout.others.len() as u32,
            anchors: anchors.len(),
            is_in_place,
            totals: totals.transpose()?,
        })
    }

    /// The columns of the result that can serve as this stripe, if any.
    pub fn in_place(&self, first: usize, lanes: u32) -> Option<Stripe> {
        match self.destination {
            Destination::Device(out, _) if self.is_in_place => Some(columns(out, first, lanes)),
            _ => None,
        }
    }

    /// The distances of this stripe, if an earlier pass has left them in that form.
    pub fn known(&self, first: usize, lanes: u32) -> Option<Stripe> {
        match self.destination {
            Destination::Device(_, Some(known)) if self.is_in_place => {
                Some(columns(known, first, lanes))
            }
            _ => None,
        }
    }

    /// Its working memory for a stripe of so many lanes.
    pub fn bytes(&self, lanes: usize) -> usize {
        lanes
            * match self.destination {
                Destination::Device(..) => 0,
                Destination::Host(out) => self.others as usize * out.stored.scalar.size(),
                Destination::Totals => self.parts().0 as usize * size_of::<Totals>(),
            }
    }

    /// Their number, and the rows in each.
    fn parts(&self) -> (u32, u32) {
        let rows = self.others.div_ceil(MOST_PARTS).max(LEAST_ROWS_IN_PART);
        (self.others.div_ceil(rows), rows)
    }

    /// Rounding, and the two nodes of a no-through vertex, would give a vertex a way to itself.
    ///
    /// # Safety
    ///
    /// The stripe has the layout's rows, and its anchors are those from `first` on.
    pub unsafe fn zero_diagonal(&self, stripe: Stripe, first: usize) -> Result<()> {
        let (rows, layers) = (self.rows.addresses[1] + 4 * first as u64, layers(self.pass));
        // SAFETY: the caller's promise.
        unsafe { self.site.zero(ZeroParams { stripe, rows, marks: 0, nodes: 0, layers }) }
    }

    /// # Safety
    ///
    /// As for [`Self::zero_diagonal`]. `memory` has [`Self::bytes`] for the stripe's lanes, and the
    /// destination may be written.
    pub unsafe fn take(&self, stripe: Stripe, first: usize, memory: u64) -> Result<()> {
        let (site, lanes) = (self.site, first..first + stripe.lanes as usize);
        let window = |out: Oriented| {
            let lanes_are_rows = (self.pass.plan.outward == Way::Leaving) != out.transposed;
            let window = match lanes_are_rows {
                true => out.stored.window(lanes, ..),
                false => out.stored.window(.., lanes),
            };
            window.map(|window| (window, lanes_are_rows))
        };
        // SAFETY: the caller's promise.
        unsafe {
            match self.destination {
                Destination::Device(..)
                    if self.is_in_place && self.pass.cutoff == f64::INFINITY =>
                {
                    Ok(())
                }
                Destination::Device(out, _) => {
                    self.deliver(stripe, window(Oriented::row_major(out))?)
                }
                Destination::Host(out) => {
                    let (window, lanes_are_rows) = window(out)?;
                    let staged = window.dense_at(ptr::without_provenance_mut(memory as usize));
                    self.deliver(stripe, (staged, lanes_are_rows))?;
                    site.gpu.transfer(site.queue, Direction::Download, staged, window)
                }
                Destination::Totals => self.sum_up(stripe, first, memory),
            }
        }
    }

    /// # Safety
    ///
    /// As for [`Self::take`], and `out` is device memory with the stripe's share of the table.
    unsafe fn deliver(
        &self,
        stripe: Stripe,
        (out, lanes_are_rows): (RawMatrix, bool),
    ) -> Result<()> {
        let params = deliver::Params {
            stripe,
            out: matrix(out),
            rows: self.rows.addresses[0],
            largest: self.pass.largest_kept(),
            none: self.pass.none(),
            layers: layers(self.pass),
            lanes_are_rows: lanes_are_rows.into(),
        };
        // SAFETY: the caller's promise.
        unsafe { self.site.queue.launch(NETWORK_DELIVER, (params.out.blocks() as u32, 1), params) }
    }

    /// # Safety
    ///
    /// As for [`Self::take`].
    unsafe fn sum_up(&self, stripe: Stripe, first: usize, parts: u64) -> Result<()> {
        let ((count, rows_in_part), lanes) = (self.parts(), stripe.lanes);
        let (rows, cutoff) = (self.rows.addresses[0], self.pass.largest_kept());
        let all = self.totals.as_ref().map_or(0, |totals| totals.address);
        let totals = all + (first * size_of::<Totals>()) as u64;
        let params = SumParams { stripe, rows, parts, cutoff, count: self.others, rows_in_part };
        // SAFETY: the caller's promise, and each anchor has its totals.
        unsafe {
            self.site.queue.launch(NETWORK_SUM_PARTS, (lanes.div_ceil(THREADS), count), params)?;
            let params = JoinParams { parts, totals, count, lanes };
            self.site.for_threads(NETWORK_JOIN_PARTS, lanes.into(), params)
        }
    }

    /// Waits for the work, and returns the totals if there are any.
    pub fn finish(self) -> Result<Vec<Totals>> {
        self.site.queue.finish()?;
        let Some(totals) = self.totals else { return Ok(Vec::new()) };
        collect(totals.read(self.anchors)?.into_iter().map(Totals::from_fields))
    }
}

fn columns(matrix: RawMatrix, first: usize, lanes: u32) -> Stripe {
    Stripe {
        start: matrix.address() + (first * size_of::<f64>()) as u64,
        pitch: matrix.pitch as u64,
        lanes,
    }
}

pub(super) fn matrix(raw: RawMatrix) -> Matrix {
    let (rows, cols) = (raw.rows as u32, raw.cols as u32);
    Matrix {
        start: raw.address(),
        pitch: raw.pitch as u64,
        rows,
        cols,
        format: raw.scalar.format(),
    }
}

/// Makes a sum infinite wherever the distance is.
///
/// # Safety
///
/// Both are device memory of one shape that is not empty, which the queue has to itself.
pub(in crate::cuda) unsafe fn mask(
    site: Site,
    distances: RawMatrix,
    sums: RawMatrix,
) -> Result<()> {
    let params = MaskParams { distances: matrix(distances), sums: matrix(sums) };
    // SAFETY: the caller's promise.
    unsafe { site.queue.launch(NETWORK_MASK, (params.sums.blocks() as u32, 1), params) }
}
