//! Means.

use crate::array::Array;
use crate::boundary::guard;
use crate::context::{fk_context, resolve};
use crate::descriptor::{Untyped, fk_array, optional, with_element};
use crate::gpu::Gpu;
use crate::options::{self, Options};
use crate::outcome::{Outcome, Result, fk_error, ran_on_gpu};
use ferrokern::{MeanElement, MeanOptions, Over, Weight, cuda};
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

/// The options of fk_mean.
#[repr(C)]
pub struct fk_mean_options {
    /// sizeof(fk_mean_options).
    pub size: usize,
    /// The stream of a call on device memory.
    pub stream: *mut c_void,
    /// FK_I32, FK_F32 or FK_F64: a weight for each cell, one row of weights for all rows, or one column
    /// for all columns. A weight of 0 leaves its cell out, even an infinite one. A weight that is
    /// negative, NaN or infinite is FK_INVALID_INPUT, and leaves the outputs as they were.
    pub weights: fk_array,
    /// Gets, for each mean, the sum of the weights that it counted, or else the number of its cells:
    /// FK_F64, with no padding.
    pub counted: fk_array,
    /// If it is not 0, cells that are NaN, infinite or INT32_MAX are left out.
    pub finite_only: i64,
}

// SAFETY: it holds integers and pointers.
unsafe impl Options for fk_mean_options {
    const FIRST_BYTES: usize = 104;
}

/// Writes means to FK_F64 `out`, as fk_mean_T does, and can weight cells or leave them out. A mean in
/// which nothing counts is NaN. On device memory it only enqueues, unless there are weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fk_mean(
    context: *const fk_context,
    a: *const fk_array,
    over: i32,
    out: *const fk_array,
    options: *const fk_mean_options,
    error: *mut fk_error,
) -> i32 {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let (a, options) = (Untyped::read("a", a)?, options::read(options)?);
            let out = Untyped::read("out", out)?.typed()?;
            with_element!(a: u8 | u16 | i32 | f32 | f64 => {
                let mean = Mean::new(a, means(over, a.rows, a.cols)?.0, out)?.with(&options)?;
                match Untyped::optional("weights", options.weights) {
                    None => mean.run(context, options.stream),
                    Some(weights) => with_element!(weights: i32 | f32 | f64 => {
                        mean.run_weighted(context, options.stream, Some(weights))
                    }),
                }
            })
        })
    }
}

/// The arguments of a mean. Each output is one row, apart from every other array.
pub(crate) struct Mean<T> {
    a: Array<T>,
    over: Over,
    out: Array<f64>,
    counted: Option<Array<f64>>,
    finite_only: bool,
}

impl<T: MeanElement> Mean<T> {
    pub fn new(a: Array<T>, over: Over, out: Array<f64>) -> Result<Self> {
        out.check_beside(&a)?;
        Ok(Self { a, over, out: out.flat()?, counted: None, finite_only: false })
    }

    fn with(self, options: &fk_mean_options) -> Result<Self> {
        let counted = optional("counted", options.counted)?.map(Array::flat).transpose()?;
        if let Some(counted) = counted {
            counted.check_beside(&self.a)?;
            counted.check_beside(&self.out)?;
        }
        Ok(Self { counted, finite_only: options.finite_only != 0, ..self })
    }

    /// # Safety
    ///
    /// The handles are null or live, and so is the memory of each array.
    pub unsafe fn run(self, context: *const fk_context, stream: *mut c_void) -> Result<Outcome> {
        // SAFETY: the caller's promise.
        unsafe { self.run_weighted::<f64>(context, stream, None) }
    }

    /// # Safety
    ///
    /// As for [`Self::run`].
    unsafe fn run_weighted<W: Weight>(
        self,
        context: *const fk_context,
        stream: *mut c_void,
        weights: Option<Array<W>>,
    ) -> Result<Outcome> {
        let Self { a, over, out, counted, finite_only } = self;
        if let Some(weights) = weights {
            counted.iter().chain([&out]).try_for_each(|output| output.check_beside(&weights))?;
        }
        // SAFETY: the caller's promise, and the outputs are apart from every other array.
        unsafe {
            if !a.is_on_device {
                let mut options = MeanOptions::new().finite_only(finite_only);
                if let Some(weights) = weights {
                    options = options.weights(weights.input()?);
                }
                if let Some(counted) = counted {
                    options = options.counted(counted.slice_mut());
                }
                return Ok(resolve(context)?
                    .mean_with(a.input()?, over, out.slice_mut(), options)?
                    .into());
            }
            let gpu = Gpu::open(context, stream)?;
            let mut options = cuda::MeanOptions::new().finite_only(finite_only);
            if let Some(weights) = weights {
                options = options.weights(gpu.input(weights)?);
            }
            if let Some(counted) = counted {
                options = options.counted(gpu.output(counted)?);
            }
            Ok(gpu
                .stream
                .mean_with(gpu.input(a)?, over, gpu.output(out)?, options)
                .map(ran_on_gpu)?)
        }
    }
}
