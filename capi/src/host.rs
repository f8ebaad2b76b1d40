//! Operations on host memory.

use crate::arguments::{Array, Mean, Solve, addition, cells, check_output};
use crate::boundary::guard;
use crate::context::{fk_context, resolve};
use crate::outcome::{fk_error, list_statuses};
use ferrokern::{MatMut, MatRef, PathOptions, shortest_path};

macro_rules! add {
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

add! {
    /// fk_add_T: out[i] = a[i] + b[i] for i < n. Integers wrap. `out` may be exactly `a` or `b`; a
    /// partial overlap is an error.
    fk_add_u8: u8,
    fk_add_i32: i32,
    fk_add_i64: i64,
    fk_add_f32: f32,
    fk_add_f64: f64,
}

macro_rules! mean {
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
            // SAFETY: the header's contract, and `Mean` has checked that `out` is apart from `a`.
            unsafe {
                guard(error, || {
                    let Mean { over, out, .. } = Mean::new(rows, cols, a, pitch_bytes, over, out)?;
                    let matrix = MatRef::from_raw_parts(a, rows, cols, pitch_bytes)?;
                    Ok(resolve(context)?.mean(matrix, over, out.slice_mut())?)
                })
            }
        }
    )*};
}

mean! {
    /// fk_mean_T: writes 1, `rows` or `cols` means to `out`, as `over` (an fk_over) says. Integer
    /// sums are exact. Float sums are within 1e-12, relative to the mean of the magnitudes. NaN and
    /// infinity propagate, padding has no effect, and the mean of nothing is an error.
    fk_mean_u8: u8,
    fk_mean_u16: u16,
    fk_mean_i32: i32,
    fk_mean_f32: f32,
    fk_mean_f64: f64,
}

/// # Safety
///
/// `predecessors` is live host memory that nothing else uses during `'a`.
unsafe fn options<'a>(predecessors: Option<Array<i32>>) -> PathOptions<'a> {
    match predecessors {
        // SAFETY: the caller's promise.
        Some(predecessors) => PathOptions::new().predecessors(unsafe { predecessors.slice_mut() }),
        None => PathOptions::new(),
    }
}

macro_rules! floyd_warshall {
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
            // SAFETY: the header's contract, and `Solve` has checked that the arrays are apart.
            unsafe {
                guard(error, || {
                    let solve = Solve::single(n, dist, pitch_bytes, predecessors_or_null)?;
                    let matrix = MatMut::from_raw_parts(dist, n, n, pitch_bytes)?;
                    Ok(resolve(context)?.floyd_warshall_with(matrix, options(solve.predecessors))?)
                })
            }
        }
    )*};
}

floyd_warshall! {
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

macro_rules! floyd_warshall_batch {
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
            // SAFETY: the header's contract, and `Solve` has checked that the arrays are apart.
            unsafe {
                guard(error, || {
                    let Solve { dist, predecessors, statuses } =
                        Solve::batch(count, n, dist, predecessors_or_null, statuses_or_null)?;
                    let (matrices, options) = (dist.slice_mut(), options(predecessors));
                    let batch = resolve(context)?.floyd_warshall_batch(count, n, matrices, options)?;
                    if let Some(statuses) = statuses {
                        list_statuses(&batch, statuses.slice_mut());
                    }
                    Ok(batch)
                })
            }
        }
    )*};
}

floyd_warshall_batch! {
    /// fk_floyd_warshall_batch_T: solves `count` graphs of n x n with no padding that lie back to
    /// back, as do their predecessors. A bad graph does not spoil the others: the call returns the
    /// first failure, FK_DETAIL_GRAPH names its graph, and the `count` statuses tell of each. If the
    /// call as a whole fails, there is no FK_DETAIL_GRAPH and the statuses are not written.
    fk_floyd_warshall_batch_i32: i32,
    fk_floyd_warshall_batch_f32: f32,
    fk_floyd_warshall_batch_f64: f64,
}

/// Lists a shortest path, `from` and `to` included, from the n x n predecessors of a solve, in host
/// memory. `path` needs room for n vertices. `*length` becomes their number: 0 if there is no path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fk_shortest_path(
    n: usize,
    predecessors: *const i32,
    from: usize,
    to: usize,
    path: *mut i32,
    length: *mut usize,
    error: *mut fk_error,
) -> i32 {
    // SAFETY: the header's contract. Each pointer is checked before it is used.
    unsafe {
        guard(error, || {
            let predecessors = Array::row("predecessors", predecessors, cells(1, n)?)?;
            let path = Array::row("path", path, n)?;
            path.check_apart_from(&predecessors)?;
            check_output("length", length)?;
            let vertices = shortest_path(predecessors.slice(), n, from, to)?.unwrap_or_default();
            for (slot, &vertex) in path.slice_mut().iter_mut().zip(&vertices) {
                *slot = vertex as i32;
            }
            length.write(vertices.len());
            Ok(())
        })
    }
}
