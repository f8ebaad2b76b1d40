//! The launches that find predecessors.

use super::batch::{Batch, Watcher};
use super::passes::for_format;
use crate::cuda::driver::Direction;
use crate::cuda::plan::paths::{WARPS_PER_BLOCK, pass_blocks};
use crate::cuda::scratch::Lease;
use crate::error::Result;
use ferrokern_kernels::entries::*;
use ferrokern_kernels::paths::{PASS_THREADS, arcs, parents, trees};

/// A vertex with more useful arcs than this, or than a quarter of n, is read from the matrix.
const MAX_LISTED_ARCS: usize = 255;
/// The cells of the trees of one launch, so that progress is heard and a cancel is prompt.
const CELLS_PER_LAUNCH: usize = 1 << 27;

pub struct Trees<'a> {
    batch: Batch<'a>,
    predecessors: u64,
    weights: Lease<'a>,
    lists: Lease<'a>,
    inbound: Lease<'a>,
    queues: Lease<'a>,
    capacity: usize,
    blocks: u32,
}

impl<'a> Trees<'a> {
    pub fn reserve(batch: Batch<'a>, predecessors: u64) -> Result<Self> {
        let (matrix, n) = (batch.graphs.matrix, batch.graphs.n);
        let capacity = (n / 4).min(MAX_LISTED_ARCS);
        let blocks = pass_blocks(matrix.rows, batch.gpu.primary.multiprocessors);
        Ok(Self {
            batch,
            predecessors,
            weights: batch.lease(matrix.dense_bytes())?,
            lists: batch.lease(matrix.rows * (1 + capacity) * size_of::<u32>())?,
            inbound: batch.lease(parents::inbound_bytes(
                matrix.rows,
                capacity,
                matrix.scalar.size(),
            ))?,
            queues: batch.lease((blocks * WARPS_PER_BLOCK) as usize * n * size_of::<u32>())?,
            capacity,
            blocks,
        })
    }

    /// Copies the weights, before the solve replaces them.
    pub fn keep_weights(&self) -> Result<()> {
        let matrix = self.batch.graphs.matrix;
        // SAFETY: the solver has the graphs to itself, and the lease has their size.
        unsafe { self.batch.queue.copy(Direction::OnDevice, matrix, self.weights.matrix(matrix)) }
    }

    pub fn grow(&self, slack: f64, report: Watcher<'_>) -> Result<()> {
        let (matrix, n, grid) = (self.batch.graphs.matrix, self.batch.graphs.n, (self.blocks, 1));
        let arcs = arcs::Params {
            distances: matrix.address(),
            pitch: matrix.pitch as u64,
            weights: self.weights.address,
            lists: self.lists.address,
            inbound: self.inbound.address,
            rows: matrix.rows as u64,
            n: n as u32,
            capacity: self.capacity as u32,
            slack,
        };
        let (queue, format) = (self.batch.queue, self.batch.format());
        let outbound = for_format(format, [LIST_ARCS_I32, LIST_ARCS_F32, LIST_ARCS_F64]);
        let inbound = for_format(format, [LIST_INBOUND_I32, LIST_INBOUND_F32, LIST_INBOUND_F64]);
        let pick = for_format(format, [PICK_PARENTS_I32, PICK_PARENTS_F32, PICK_PARENTS_F64]);
        let grow = for_format(format, [GROW_TREES_I32, GROW_TREES_F32, GROW_TREES_F64]);
        let thread_for_each = |items: usize| (items.div_ceil(PASS_THREADS as usize) as u32, 1);
        // SAFETY: the solver has the graphs to itself, and `reserve` sized the leases.
        unsafe {
            queue.launch(outbound, grid, arcs)?;
            queue.launch(inbound, thread_for_each(matrix.rows), arcs)?;
        }

        let warps = (self.blocks * WARPS_PER_BLOCK) as usize;
        let rows_per_launch = CELLS_PER_LAUNCH.div_ceil(n).next_multiple_of(warps);
        for first in (0..matrix.rows).step_by(rows_per_launch) {
            let end = matrix.rows.min(first + rows_per_launch);
            let params = trees::Params {
                arcs,
                predecessors: self.predecessors,
                queues: self.queues.address,
                first_row: first as u64,
                end_row: end as u64,
            };
            // SAFETY: as above.
            unsafe {
                queue.launch(pick, thread_for_each((end - first) * n), params)?;
                queue.launch(grow, grid, params)?;
            }
            report(end as f64 / matrix.rows as f64)?;
        }
        Ok(())
    }
}
