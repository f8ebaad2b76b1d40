//! Means.

use crate::array::Array;
use crate::context::{fk_context, resolve};
use crate::gpu::Gpu;
use crate::outcome::{Outcome, Result, ran_on_gpu};
use ferrokern::{MeanElement, Over};
use std::ffi::c_void;

/// Which means to take of a matrix.
#[repr(C)]
pub enum fk_over {
    /// One mean, of every element.
    FK_ALL,
    /// A mean for each row.
    FK_EACH_ROW,
    /// A mean for each column.
    FK_EACH_COLUMN,
}

/// What a mean is over, and how many values it gives.
pub(crate) fn means(over: i32, rows: usize, cols: usize) -> Result<(Over, usize)> {
    match over {
        _ if over == fk_over::FK_ALL as i32 => Ok((Over::All, 1)),
        _ if over == fk_over::FK_EACH_ROW as i32 => Ok((Over::EachRow, rows)),
        _ if over == fk_over::FK_EACH_COLUMN as i32 => Ok((Over::EachColumn, cols)),
        _ => Err(Outcome::invalid(format!(
            "over is {over}: use FK_ALL, FK_EACH_ROW or FK_EACH_COLUMN"
        ))),
    }
}

/// The checked arguments of a mean.
pub(crate) struct Mean<T> {
    a: Array<T>,
    over: Over,
    out: Array<f64>,
}

impl<T: MeanElement> Mean<T> {
    pub fn new(a: Array<T>, over: Over, out: Array<f64>) -> Result<Self> {
        out.check_apart_from(&a)?;
        Ok(Self { a, over, out })
    }

    /// # Safety
    ///
    /// The handles are null or live, and so is the memory of each array.
    pub unsafe fn run(self, context: *const fk_context, stream: *mut c_void) -> Result<Outcome> {
        let Self { a, over, out } = self;
        // SAFETY: the caller's promise, and `new` has checked that `out` is apart from `a`.
        unsafe {
            if !a.is_on_device {
                return Ok(resolve(context)?.mean(a.input()?, over, out.slice_mut())?.into());
            }
            let gpu = Gpu::open(context, stream)?;
            Ok(gpu.stream.mean(gpu.input(a)?, over, gpu.output(out)?).map(ran_on_gpu)?)
        }
    }
}
