//! A mean with options, on device memory.

use super::device::Gpu;
use super::driver::Queue;
use super::plan::mean::weighted::Plan;
use super::view::{MatMut, MatRef, Resident};
use crate::element::{Scalar, Weight};
use crate::error::Result;
use crate::mean::{WeightedMean, invalid_weight};
use ferrokern_kernels::entries::*;

/// Options of [`Stream::mean_with`](super::Stream::mean_with).
#[derive(Debug, Default)]
#[must_use]
pub struct MeanOptions<'a> {
    pub(super) weights: Option<Resident<'a>>,
    pub(super) finite_only: bool,
    pub(super) counted: Option<MatMut<'a, f64>>,
}

impl<'a> MeanOptions<'a> {
    /// Every cell counts, with a weight of 1.
    pub fn new() -> Self {
        Self::default()
    }

    /// As [`crate::MeanOptions::weights`], in device memory.
    pub fn weights<W: Weight>(mut self, weights: impl Into<MatRef<'a, W>>) -> Self {
        self.weights = Some(weights.into().resident);
        self
    }

    /// As [`crate::MeanOptions::finite_only`].
    pub fn finite_only(mut self, finite_only: bool) -> Self {
        self.finite_only = finite_only;
        self
    }

    /// As [`crate::MeanOptions::counted`], into device memory with no padding.
    pub fn counted(mut self, counted: impl Into<MatMut<'a, f64>>) -> Self {
        self.counted = Some(counted.into());
        self
    }
}

impl Gpu {
    /// With weights it waits for the queue, and an invalid one leaves the outputs as they were.
    ///
    /// # Safety
    ///
    /// The arrays are device memory that the call may use until its work has run.
    pub(super) unsafe fn weighted_mean(&self, queue: &Queue, mean: &WeightedMean) -> Result<()> {
        let kernel = match mean.matrix.stored.scalar {
            Scalar::U8 => MEAN_WEIGHTED_U8,
            Scalar::U16 => MEAN_WEIGHTED_U16,
            Scalar::I32 => MEAN_WEIGHTED_I32,
            Scalar::F32 => MEAN_WEIGHTED_F32,
            _ => MEAN_WEIGHTED_F64,
        };
        let plan = |room| Plan::new(mean, room, self.primary.multiprocessors);
        // SAFETY: the caller's promise, the plan's grids, and room of the plan's size.
        let enqueue = |Plan { passes, finishes, .. }| unsafe {
            for (blocks, params) in passes {
                queue.launch(kernel, (blocks, 1), params)?;
            }
            finishes.into_iter().try_for_each(|(blocks, params)| {
                queue.launch(MEAN_WEIGHTED_FINISH, (blocks, 1), params)
            })
        };
        let bytes = plan(0).room_bytes;
        let Some(weights) = mean.weights else {
            return match bytes {
                0 => enqueue(plan(0)),
                _ => self.partials.lend(queue, bytes, |room| enqueue(plan(room))),
            };
        };
        let room = self.scratch.lease(queue, bytes)?;
        room.zero(size_of::<u64>())?;
        enqueue(plan(room.address))?;
        match room.read::<u64>(1)?[0] {
            0 => Ok(()),
            fault => {
                let stored = weights.stored;
                let offset = (!fault - stored.address()) as usize;
                let col = offset % stored.pitch / stored.scalar.size();
                Err(invalid_weight(weights, offset / stored.pitch, col))
            }
        }
    }
}
