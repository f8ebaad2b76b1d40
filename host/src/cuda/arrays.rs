//! Launches add and mean.

use super::device::Gpu;
use super::driver::Queue;
use super::plan::{self, mean::Pass};
use crate::element::Scalar;
use crate::error::Result;
use crate::mean::Over;
use crate::raw::{Addition, RawMatrix};
use ferrokern_kernels::entries::*;

impl Gpu {
    /// # Safety
    ///
    /// The arrays are device memory that the call may use until its work has run.
    pub unsafe fn add(&self, queue: &Queue, addition: Addition) -> Result<()> {
        if addition.out.is_empty() {
            return Ok(());
        }
        let kernel = match addition.out.scalar {
            Scalar::I32 => ADD_I32,
            Scalar::I64 => ADD_I64,
            Scalar::F32 => ADD_F32,
            Scalar::F64 => ADD_F64,
            _ => ADD_U8,
        };
        let (blocks, params) = plan::add(addition);
        // SAFETY: the caller's promise, and the plan's grid.
        unsafe { queue.launch(kernel, (blocks, 1), params) }
    }

    /// # Safety
    ///
    /// As for [`Self::add`]. The matrix is not empty, and `out` has room for its means.
    pub unsafe fn mean(
        &self,
        queue: &Queue,
        matrix: RawMatrix,
        over: Over,
        out: u64,
    ) -> Result<()> {
        let (rows, short_rows, columns, finish) = match matrix.scalar {
            Scalar::U8 => (MEAN_ROWS_U8, MEAN_SHORT_ROWS_U8, MEAN_COLUMNS_U8, MEAN_FINISH_U8),
            Scalar::U16 => (MEAN_ROWS_U16, MEAN_SHORT_ROWS_U16, MEAN_COLUMNS_U16, MEAN_FINISH_U16),
            Scalar::I32 => (MEAN_ROWS_I32, MEAN_SHORT_ROWS_I32, MEAN_COLUMNS_I32, MEAN_FINISH_I32),
            Scalar::F32 => (MEAN_ROWS_F32, MEAN_SHORT_ROWS_F32, MEAN_COLUMNS_F32, MEAN_FINISH_F32),
            _ => (MEAN_ROWS_F64, MEAN_SHORT_ROWS_F64, MEAN_COLUMNS_F64, MEAN_FINISH_F64),
        };
        let plan = plan::mean::Plan::new(matrix, over, out, self.primary.multiprocessors);
        // SAFETY: the caller's promise, the plan's grids, and partial sums of the plan's size.
        let enqueue = |plan: plan::mean::Plan| unsafe {
            match plan.pass {
                Pass::Rows(params) => queue.launch(rows, plan.grid, params),
                Pass::ShortRows(params) => queue.launch(short_rows, plan.grid, params),
                Pass::Columns(params) => queue.launch(columns, plan.grid, params),
            }?;
            plan.finish.map_or(Ok(()), |(blocks, params)| queue.launch(finish, (blocks, 1), params))
        };
        match plan.partial_bytes() {
            0 => enqueue(plan),
            bytes => self.partials.lend(queue, bytes, |at| enqueue(plan.with_partials(at))),
        }
    }
}
