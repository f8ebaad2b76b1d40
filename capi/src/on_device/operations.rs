//! Operations on device memory.

use super::Gpu;
use crate::arguments::{Array, Mean, Solve, addition};
use crate::boundary::guard;
use crate::context::fk_context;
use crate::outcome::{Outcome, Result, fk_error, fk_status, list_statuses};
use ferrokern::cuda::PathOptions;
use ferrokern::{Backend, BatchReport, Weight};
use std::ffi::c_void;

fn ran_on_gpu((): ()) -> Outcome {
    Outcome::from(()).ran_on(Backend::Cuda)
}

macro_rules! add {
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

add! {
    /// fk_cuda_add_T: enqueues fk_add_T on device memory.
    fk_cuda_add_u8: u8,
    fk_cuda_add_i32: i32,
    fk_cuda_add_i64: i64,
    fk_cuda_add_f32: f32,
    fk_cuda_add_f64: f64,
}

macro_rules! mean {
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
                    let Mean { a, over, out } = Mean::new(rows, cols, a, pitch_bytes, over, out)?;
                    let gpu = Gpu::open(context, stream)?;
                    Ok(gpu.stream.mean(gpu.input(a)?, over, gpu.output(out)?).map(ran_on_gpu)?)
                })
            }
        }
    )*};
}

mean! {
    /// fk_cuda_mean_T: enqueues fk_mean_T on device memory, `out` included.
    fk_cuda_mean_u8: u8,
    fk_cuda_mean_u16: u16,
    fk_cuda_mean_i32: i32,
    fk_cuda_mean_f32: f32,
    fk_cuda_mean_f64: f64,
}

/// # Safety
///
/// As for [`Gpu::output`].
unsafe fn options(gpu: &Gpu, predecessors: Option<Array<i32>>) -> Result<PathOptions<'_>> {
    Ok(match predecessors {
        // SAFETY: the caller's promise.
        Some(predecessors) => PathOptions::new().predecessors(unsafe { gpu.output(predecessors) }?),
        None => PathOptions::new(),
    })
}

macro_rules! floyd_warshall {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            context: *const fk_context,
            stream: *mut c_void,
            n: usize,
            dist: *mut $type,
            pitch_bytes: usize,
            predecessors_or_null: *mut i32,
            error: *mut fk_error,
        ) -> i32 {
            // SAFETY: the header's contract.
            unsafe {
                guard(error, || {
                    let solve = Solve::single(n, dist, pitch_bytes, predecessors_or_null)?;
                    let gpu = Gpu::open(context, stream)?;
                    let (dist, options) = (gpu.output(solve.dist)?, options(&gpu, solve.predecessors)?);
                    Ok(gpu.stream.floyd_warshall_with(dist, options).map(ran_on_gpu)?)
                })
            }
        }
    )*};
}

floyd_warshall! {
    /// fk_cuda_floyd_warshall_T: fk_floyd_warshall_T on device memory. It returns when done. After
    /// FK_INVALID_INPUT `dist` is as it was; after any other error its contents are unspecified.
    fk_cuda_floyd_warshall_i32: i32,
    fk_cuda_floyd_warshall_f32: f32,
    fk_cuda_floyd_warshall_f64: f64,
}

/// # Safety
///
/// As for [`Gpu::output`], for each array.
unsafe fn solve_batch<T: Weight>(
    gpu: &Gpu,
    count: usize,
    n: usize,
    solve: &Solve<T>,
) -> Result<BatchReport> {
    // SAFETY: the caller's promise.
    let (dist, options, statuses) = unsafe {
        let statuses = solve.statuses.map(|statuses| gpu.output(statuses)).transpose()?;
        (gpu.output(solve.dist)?, options(gpu, solve.predecessors)?, statuses)
    };
    let Some(statuses) = statuses else {
        return Ok(gpu.stream.floyd_warshall_batch(count, n, dist, options)?);
    };
    let mut listed = Vec::new();
    listed
        .try_reserve_exact(count)
        .map_err(|cause| Outcome::new(fk_status::FK_OUT_OF_MEMORY, format!("statuses: {cause}")))?;
    listed.resize(count, 0);
    let batch = gpu.stream.floyd_warshall_batch(count, n, dist, options)?;
    list_statuses(&batch, &mut listed);
    gpu.stream.upload(listed.as_slice(), statuses)?;
    Ok(batch)
}

macro_rules! floyd_warshall_batch {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            context: *const fk_context,
            stream: *mut c_void,
            count: usize,
            n: usize,
            dist: *mut $type,
            predecessors_or_null: *mut i32,
            statuses_or_null: *mut i32,
            error: *mut fk_error,
        ) -> i32 {
            // SAFETY: the header's contract.
            unsafe {
                guard(error, || {
                    let solve = Solve::batch(count, n, dist, predecessors_or_null, statuses_or_null)?;
                    solve_batch(&Gpu::open(context, stream)?, count, n, &solve)
                })
            }
        }
    )*};
}

floyd_warshall_batch! {
    /// fk_cuda_floyd_warshall_batch_T: fk_floyd_warshall_batch_T on device memory, the statuses
    /// included. It returns when done. The matrix of a graph that failed is unspecified.
    fk_cuda_floyd_warshall_batch_i32: i32,
    fk_cuda_floyd_warshall_batch_f32: f32,
    fk_cuda_floyd_warshall_batch_f64: f64,
}
