//! `fk_mean_T` and `fk_cuda_mean_T`.

use crate::array::Array;
use crate::boundary::guard;
use crate::context::fk_context;
use crate::mean::{Mean, means};
use crate::outcome::{Result, fk_error};
use ferrokern::MeanElement;
use std::ffi::c_void;
use std::ptr;

fn mean_into<T: MeanElement>(a: Array<T>, over: i32, out: *mut f64) -> Result<Mean<T>> {
    let (over, len) = means(over, a.rows, a.cols)?;
    Mean::new(a, over, Array::row("out", out, len)?.beside(&a))
}

macro_rules! mean_on_host {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            context: *const fk_context,
            rows: usize,
            cols: usize,
            a: *const $type,
            pitch_bytes: usize,
            over: i32,
            out: *mut f64,
            error: *mut fk_error,
        ) -> i32 {
            // SAFETY: the header's contract.
            unsafe {
                guard(error, || {
                    let a = Array::matrix("a", a, rows, cols, pitch_bytes)?;
                    mean_into(a, over, out)?.run(context, ptr::null_mut())
                })
            }
        }
    )*};
}

mean_on_host! {
    /// fk_mean_T: writes 1, `rows` or `cols` means to `out`, as `over` (an fk_over) says. Integer
    /// sums are exact. Float sums are within 1e-12, relative to the mean of the magnitudes. NaN and
    /// infinity propagate, padding has no effect, and the mean of nothing is an error.
    fk_mean_u8: u8,
    fk_mean_u16: u16,
    fk_mean_i32: i32,
    fk_mean_f32: f32,
    fk_mean_f64: f64,
}

macro_rules! mean_on_device {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            context: *const fk_context,
            stream: *mut c_void,
            rows: usize,
            cols: usize,
            a: *const $type,
            pitch_bytes: usize,
            over: i32,
            out: *mut f64,
            error: *mut fk_error,
        ) -> i32 {
            // SAFETY: the header's contract.
            unsafe {
                guard(error, || {
                    let a = Array::matrix("a", a, rows, cols, pitch_bytes)?.on_device();
                    mean_into(a, over, out)?.run(context, stream)
                })
            }
        }
    )*};
}

mean_on_device! {
    /// fk_cuda_mean_T: enqueues fk_mean_T on device memory, `out` included.
    fk_cuda_mean_u8: u8,
    fk_cuda_mean_u16: u16,
    fk_cuda_mean_i32: i32,
    fk_cuda_mean_f32: f32,
    fk_cuda_mean_f64: f64,
}
