//! `fk_floyd_warshall_T`, `fk_floyd_warshall_batch_T` and their `fk_cuda_` twins.

use crate::array::{Array, cells};
use crate::boundary::guard;
use crate::context::fk_context;
use crate::outcome::{Result, fk_error};
use crate::solve::{Graphs, Solve};
use ferrokern::Weight;
use std::ffi::c_void;
use std::ptr;

/// A solve whose outputs, if they are not null, lie in the same memory as `dist`.
fn solve_into<T: Weight>(
    dist: Array<T>,
    graphs: Graphs,
    predecessors: *mut i32,
    statuses: *mut i32,
) -> Result<Solve<T>> {
    let output = |name, start: *mut i32, len| {
        (!start.is_null())
            .then(|| Array::row(name, start, len).map(|row| row.beside(&dist)))
            .transpose()
    };
    let predecessors = output("predecessors", predecessors, dist.len())?;
    Solve::new(dist, graphs, predecessors, output("statuses", statuses, graphs.count())?)
}

macro_rules! floyd_warshall_on_host {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            context: *const fk_context,
            n: usize,
            dist: *mut $type,
            pitch_bytes: usize,
            predecessors_or_null: *mut i32,
            error: *mut fk_error,
        ) -> i32 {
            // SAFETY: the header's contract.
            unsafe {
                guard(error, || {
                    let dist = Array::matrix("dist", dist, n, n, pitch_bytes)?;
                    solve_into(dist, Graphs::One, predecessors_or_null, ptr::null_mut())?
                        .run(context, ptr::null_mut(), None)
                })
            }
        }
    )*};
}

floyd_warshall_on_host! {
    /// fk_floyd_warshall_T: replaces the arc weights of an n x n matrix by shortest distances. Row
    /// i, column j is from i to j. INFINITY, or INT32_MAX, means no edge and unreachable; 0 is a
    /// real edge; weights may be negative. NaN and -INFINITY are FK_INVALID_INPUT. After any error
    /// `dist` is as it was.
    ///
    /// The predecessors are n x n with no padding: [i * n + j] is the vertex before j on a shortest
    /// path from i, or -1 if there is none.
    fk_floyd_warshall_i32: i32,
    fk_floyd_warshall_f32: f32,
    fk_floyd_warshall_f64: f64,
}

macro_rules! floyd_warshall_on_device {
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
                    let dist = Array::matrix("dist", dist, n, n, pitch_bytes)?.on_device();
                    solve_into(dist, Graphs::One, predecessors_or_null, ptr::null_mut())?
                        .run(context, stream, None)
                })
            }
        }
    )*};
}

floyd_warshall_on_device! {
    /// fk_cuda_floyd_warshall_T: fk_floyd_warshall_T on device memory. It returns when done. After
    /// FK_INVALID_INPUT `dist` is as it was; after any other error its contents are unspecified.
    fk_cuda_floyd_warshall_i32: i32,
    fk_cuda_floyd_warshall_f32: f32,
    fk_cuda_floyd_warshall_f64: f64,
}

macro_rules! floyd_warshall_batch_on_host {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            context: *const fk_context,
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
                    let dist = Array::row("dist", dist, cells(count, n)?)?;
                    let graphs = Graphs::Batch { count, n };
                    solve_into(dist, graphs, predecessors_or_null, statuses_or_null)?
                        .run(context, ptr::null_mut(), None)
                })
            }
        }
    )*};
}

floyd_warshall_batch_on_host! {
    /// fk_floyd_warshall_batch_T: solves `count` graphs of n x n with no padding that lie back to
    /// back, as do their predecessors. A bad graph does not spoil the others: the call returns the
    /// first failure, FK_DETAIL_GRAPH names its graph, and the `count` statuses tell of each. If the
    /// call as a whole fails, there is no FK_DETAIL_GRAPH and the statuses are not written.
    fk_floyd_warshall_batch_i32: i32,
    fk_floyd_warshall_batch_f32: f32,
    fk_floyd_warshall_batch_f64: f64,
}

macro_rules! floyd_warshall_batch_on_device {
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
                    let dist = Array::row("dist", dist, cells(count, n)?)?.on_device();
                    let graphs = Graphs::Batch { count, n };
                    solve_into(dist, graphs, predecessors_or_null, statuses_or_null)?
                        .run(context, stream, None)
                })
            }
        }
    )*};
}

floyd_warshall_batch_on_device! {
    /// fk_cuda_floyd_warshall_batch_T: fk_floyd_warshall_batch_T on device memory, the statuses
    /// included. It returns when done. The matrix of a graph that failed is unspecified.
    fk_cuda_floyd_warshall_batch_i32: i32,
    fk_cuda_floyd_warshall_batch_f32: f32,
    fk_cuda_floyd_warshall_batch_f64: f64,
}
