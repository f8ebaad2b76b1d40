//! Distances that are given out one block of rows at a time.

use super::handle::{fk_network, with_network};
use super::query::{Asked, fk_query};
use crate::boundary::guard;
use crate::context::{fk_context, resolve};
use crate::descriptor::{Tagged, fk_array, lend};
use crate::outcome::{Outcome, fk_error};
use crate::progress::call_back;
use ferrokern::{Rows, Weight};
use std::ffi::c_void;

/// Some rows of a result, in the library's host memory. They may be read until the callback returns.
#[repr(C)]
pub struct fk_rows {
    /// The place of the first row's source in the query's list of sources.
    pub first: usize,
    /// A row for each source from there on, and a column for each target, with no padding.
    pub distances: fk_array,
    /// `sum_count` matrices of the same shape: one for each value of the query's `along`.
    pub sums: *const fk_array,
    /// The number of `sums`.
    pub sum_count: usize,
}

/// Takes a block of rows. It returns 0 to go on, and anything else to end the call with FK_CANCELLED.
pub type fk_take_rows =
    Option<unsafe extern "C" fn(rows: *const fk_rows, data: *mut c_void) -> i32>;

/// Gives `take` the result of fk_network_distances in blocks of rows, in order, so that the whole
/// need not fit in memory. `data` is passed to `take`. An empty result has no blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fk_network_rows(
    context: *const fk_context,
    network: *const fk_network,
    query: *const fk_query,
    take: fk_take_rows,
    data: *mut c_void,
    error: *mut fk_error,
) -> i32 {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let take = take.ok_or_else(|| Outcome::invalid("take: the pointer is null"))?;
            let (context, asked) = (resolve(context)?, Asked::read(query)?);
            with_network!(network => {
                Ok(context.distance_rows(network, asked.query(), |rows| {
                    described(&rows, |rows| call_back(|| take(rows, data)))
                })?)
            })
        })
    }
}

fn described<T: Weight + Tagged, R>(rows: &Rows<'_, T>, read: impl FnOnce(&fk_rows) -> R) -> R {
    let sources = rows.sources();
    let sums: Vec<_> = rows.sums().map(|sums| lend(sums, sources.len())).collect();
    let distances = lend(rows.distances(), sources.len());
    read(&fk_rows { first: sources.start, distances, sums: sums.as_ptr(), sum_count: sums.len() })
}
