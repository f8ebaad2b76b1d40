//! Reading a path from the predecessors of a solve.

use crate::array::{Array, cells, check_pointer};
use crate::boundary::guard;
use crate::outcome::fk_error;
use ferrokern::shortest_path;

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
            check_pointer("length", length)?;
            let vertices = shortest_path(predecessors.slice(), n, from, to)?.unwrap_or_default();
            for (slot, &vertex) in path.slice_mut().iter_mut().zip(&vertices) {
                *slot = vertex as i32;
            }
            length.write(vertices.len());
            Ok(())
        })
    }
}
