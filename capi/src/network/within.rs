//! The pairs within a limit.

use super::handle::{fk_network, with_network};
use super::query::{Asked, fk_query};
use crate::array::check_pointer;
use crate::boundary::guard;
use crate::context::{fk_context, resolve};
use crate::descriptor::{Tagged, fk_array, fk_element, lend, lend_as};
use crate::handle::destroy;
use crate::outcome::{Outcome, fk_error};
use ferrokern::{Weight, Within};
use std::any::Any;
use std::ptr;

/// The pairs that fk_network_within found, as compressed sparse rows in the library's host memory.
#[repr(C)]
pub struct fk_within {
    /// FK_I64. The pairs of source i are those from offsets[i] up to offsets[i + 1].
    pub offsets: fk_array,
    /// FK_I32. Each pair's place in the list of targets. They rise within a source.
    pub columns: fk_array,
    /// Each pair's distance.
    pub distances: fk_array,
}

/// What a pointer to an `fk_within` really points to.
#[repr(C)]
struct OwnedWithin {
    lists: fk_within,
    _memory: Box<dyn Any>,
}

impl OwnedWithin {
    fn new<T: Weight + Tagged>(within: Within<T>) -> Self {
        let within = Box::new(within);
        // Neither unsigned list has a number with its top bit set.
        let offsets = if usize::BITS == 64 { fk_element::FK_I64 } else { fk_element::FK_I32 };
        let lists = fk_within {
            offsets: lend_as(offsets, &within.offsets, 1),
            columns: lend_as(fk_element::FK_I32, &within.columns, 1),
            distances: lend(&within.distances, 1),
        };
        Self { lists, _memory: within }
    }
}

/// Lists the pairs whose distance is within the query's `limit`, in time and memory that follow
/// their number. It stores them in `*out`, or null if it fails. The query has no `along`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fk_network_within(
    context: *const fk_context,
    network: *const fk_network,
    query: *const fk_query,
    out: *mut *mut fk_within,
    error: *mut fk_error,
) -> i32 {
    // SAFETY: the header's contract, and `out` is checked before it is written.
    unsafe {
        guard(error, || {
            check_pointer("out", out)?;
            out.write(ptr::null_mut());
            let (context, asked) = (resolve(context)?, Asked::read(query)?);
            with_network!(network => {
                let within = context.within(network, asked.query())?;
                let outcome = Outcome::from(within.report.clone());
                out.write(Box::into_raw(Box::new(OwnedWithin::new(within))).cast());
                Ok(outcome)
            })
        })
    }
}

/// Frees what fk_network_within found. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fk_within_destroy(within: *mut fk_within) {
    // SAFETY: by the header's contract, it came from `fk_network_within`.
    unsafe { destroy(within.cast::<OwnedWithin>()) }
}
