//! A few numbers for each source, by one of the kernels that reduce a stripe.

use super::{Consumer, Filled};
use crate::cuda::Device;
use crate::cuda::driver::Transfer;
use crate::cuda::network::Launcher;
use crate::cuda::network::launcher::{bytes, numbers_at};
use crate::cuda::network::stripes::{Stripes, Wanted};
use crate::error::Result;
use crate::memory::to_fill;
use crate::network::query::{Ends, Pass};
use crate::progress::Progress;
use crate::raw::RawMatrix;
use ferrokern_kernels::entries::{NETWORK_ADD_PARTS, NETWORK_MERGE_HEAPS};
use ferrokern_kernels::kernel::Handle;
use ferrokern_kernels::network::THREADS;
use ferrokern_kernels::network::reduce::{JoinParams, Params};

/// The parts of a lane have about so many results in all.
const RESULTS_OF_PARTS: u32 = 1024;
/// Each part fills a heap anew, so those are fewer.
const RESULTS_OF_HEAPS: u32 = 192;
const LEAST_ROWS_IN_PART: u32 = 64;

pub(crate) struct Reducer<'a> {
    pub kernel: Handle<Params>,
    /// As in [`Params`].
    pub given: [&'a [f64]; 2],
    pub items: usize,
    pub width: usize,
    /// Whether its results for some of the targets add up to those for all. Else they are heaps.
    pub is_sum: bool,
    /// Gets the place of a source, and its results.
    pub take: &'a dyn Fn(usize, &mut dyn Iterator<Item = f64>),
}

/// The sources are the anchors.
pub(crate) fn find(
    device: &Device,
    pass: &Pass,
    ends: Ends,
    reducer: &Reducer,
    progress: &mut Progress,
) -> Result<()> {
    Launcher::run(device, |launcher| {
        let (stripes, count) =
            (&Stripes::new(launcher, pass, ends, Wanted::Others)?, ends.targets.len() as u32);
        let given = launcher.upload(reducer.given.map(bytes))?;
        let results = if reducer.is_sum { RESULTS_OF_PARTS } else { RESULTS_OF_HEAPS };
        let parts = results.div_ceil(reducer.width as u32);
        let rows_in_part = count.div_ceil(parts).max(LEAST_ROWS_IN_PART);
        // SAFETY: it writes only to its working memory.
        unsafe {
            stripes.run(
                &Reducing { stripes, reducer, given: given.addresses, count, rows_in_part },
                progress,
            )
        }
    })
}

struct Reducing<'a> {
    stripes: &'a Stripes<'a>,
    reducer: &'a Reducer<'a>,
    given: [u64; 2],
    /// The targets, and those in a part.
    count: u32,
    rows_in_part: u32,
}

impl Consumer for Reducing<'_> {
    fn bytes(&self, lanes: usize) -> usize {
        lanes
            * self.count.div_ceil(self.rows_in_part) as usize
            * self.reducer.width
            * size_of::<f64>()
    }

    unsafe fn consume(
        &self,
        Filled { first, results: stripe, .. }: Filled,
        parts: u64,
    ) -> Result<()> {
        let Self { stripes, reducer, given, count, rows_in_part } = *self;
        let (launcher, rows, cutoff) =
            (stripes.launcher, stripes.rows_of_others(), stripes.pass.largest);
        let (width, items, lanes) =
            (reducer.width as u32, reducer.items as u32, stripe.lanes as usize);
        let params =
            Params { stripe, rows, given, parts, cutoff, count, rows_in_part, width, items };
        let (mut results, count) =
            (to_fill::<f64>(lanes * reducer.width)?, count.div_ceil(rows_in_part));
        let (cells, from) = (results.len() as u64, numbers_at(parts, results.len()));
        // SAFETY: the caller's promise, and the results are this function's own.
        unsafe {
            launcher.queue.launch(
                reducer.kernel,
                (stripe.lanes.div_ceil(THREADS), count),
                params,
            )?;
            if count > 1 {
                launcher.for_threads(
                    if reducer.is_sum { NETWORK_ADD_PARTS } else { NETWORK_MERGE_HEAPS },
                    cells,
                    JoinParams { parts, count: count.into(), lanes: stripe.lanes, width },
                )?;
            }
            launcher.gpu.transfer(
                launcher.queue,
                Transfer::Download,
                from,
                RawMatrix::of_slice(&raw mut *results),
            )?;
        }
        launcher.queue.finish()?;
        for lane in 0..lanes {
            (reducer.take)(first + lane, &mut results[lane..].iter().step_by(lanes).copied());
        }
        Ok(())
    }
}
