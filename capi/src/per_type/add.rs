//! `fk_add_T` and `fk_cuda_add_T`.

use crate::array::Array;
use crate::boundary::guard;
use crate::context::{fk_context, resolve};
use crate::gpu::Gpu;
use crate::outcome::{Result, fk_error, ran_on_gpu};
use ferrokern::Element;
use std::ffi::c_void;

/// The arrays of an add. The Rust API checks how they overlap.
fn addition<T: Element>(n: usize, a: *const T, b: *const T, out: *mut T) -> Result<[Array<T>; 3]> {
    Ok([Array::row("a", a, n)?, Array::row("b", b, n)?, Array::row("out", out, n)?])
}

macro_rules! add_on_host {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            context: *const fk_context,
            n: usize,
            a: *const $type,
            b: *const $type,
            out: *mut $type,
            error: *mut fk_error,
        ) -> i32 {
            // SAFETY: the header's contract.
            unsafe {
                guard(error, || {
                    let [a, b, out] = addition(n, a, b, out)?;
                    Ok(resolve(context)?.add_raw(n, a.start, b.start, out.start)?)
                })
            }
        }
    )*};
}

add_on_host! {
    /// fk_add_T: out[i] = a[i] + b[i] for i < n. Integers wrap. `out` may be exactly `a` or `b`; a
    /// partial overlap is an error.
    fk_add_u8: u8,
    fk_add_i32: i32,
    fk_add_i64: i64,
    fk_add_f32: f32,
    fk_add_f64: f64,
}

macro_rules! add_on_device {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            context: *const fk_context,
            stream: *mut c_void,
            n: usize,
            a: *const $type,
            b: *const $type,
            out: *mut $type,
            error: *mut fk_error,
        ) -> i32 {
            // SAFETY: the header's contract.
            unsafe {
                guard(error, || {
                    let [a, b, out] = addition(n, a, b, out)?;
                    let gpu = Gpu::open(context, stream)?;
                    let (a, b, out) = (gpu.input(a)?, gpu.input(b)?, gpu.output(out)?);
                    Ok(gpu.stream.add(a, b, out).map(ran_on_gpu)?)
                })
            }
        }
    )*};
}

add_on_device! {
    /// fk_cuda_add_T: enqueues fk_add_T on device memory.
    fk_cuda_add_u8: u8,
    fk_cuda_add_i32: i32,
    fk_cuda_add_i64: i64,
    fk_cuda_add_f32: f32,
    fk_cuda_add_f64: f64,
}
