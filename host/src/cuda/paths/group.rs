//! The steps of a solve, for some graphs of a batch together.

use super::batch::{Batch, Watcher};
use super::passes::{Passes, Words};
use crate::cuda::plan::paths::Tiling;
use crate::error::Result;
use crate::paths::steps::{Job, Steps};
use crate::paths::{Arithmetic, Diagonal, Fault, Machine, Survey};
use ferrokern_kernels::entries::*;
use ferrokern_kernels::paths::tunings::LARGE_SIDE;
use ferrokern_kernels::paths::{Selection, blocked};

/// Its jobs are distinct graphs of the batch, and few enough for one grid.
pub struct GroupSteps<'a> {
    pub batch: Batch<'a>,
    pub report: Watcher<'a>,
}

impl Steps for GroupSteps<'_> {
    type Each<T> = Vec<T>;

    fn machine(&self) -> Machine {
        Machine { has_narrow_arithmetic: self.batch.queue.build.has_narrow_arithmetic() }
    }

    fn survey_weights(&mut self, jobs: &[Job]) -> Result<Vec<Result<Survey, Fault>>> {
        select(self.batch, jobs, |passes| passes.survey(Diagonal::Loops))
    }

    fn attempt(&mut self, arithmetic: Arithmetic, jobs: &[Job]) -> Result<Vec<Option<Fault>>> {
        select(self.batch, jobs, |passes| {
            passes.attempt(arithmetic, |graphs, words| {
                // SAFETY: the passes lend these graphs in these words, and have their findings.
                unsafe { self.run_rounds(graphs, words, jobs.len(), passes.findings()) }
            })
        })
    }

    /// The distances have replaced the weights.
    fn survey_distances(
        &mut self,
        _: Arithmetic,
        jobs: &[Job],
    ) -> Result<Vec<Result<Survey, Fault>>> {
        self.survey_weights(jobs)
    }
}

/// Runs `work` on the graphs of `jobs`.
fn select<T>(
    batch: Batch<'_>,
    jobs: &[Job],
    work: impl FnOnce(&Passes<'_>) -> Result<T>,
) -> Result<T> {
    let indices: Vec<u64> = jobs.iter().map(|job| job.graph as u64).collect();
    let consecutive = indices.windows(2).all(|pair| pair[0] + 1 == pair[1]);
    let list = (!consecutive).then(|| batch.lease(size_of_val(&*indices))).transpose()?;
    list.as_ref().map_or(Ok(()), |list| list.write(&indices))?;
    let first = batch.graphs.graph(if consecutive { jobs[0].graph } else { 0 });
    let graphs = Selection {
        start: first.address(),
        pitch: first.pitch as u64,
        list: list.as_ref().map_or(0, |list| list.address),
        n: first.rows as u32,
    };
    // SAFETY: the queue has the batch to itself, and the list waits for it when it drops.
    work(&unsafe {
        Passes::new(batch.gpu, batch.queue, (graphs, batch.format()), first.rows, jobs.len())
    }?)
}

impl GroupSteps<'_> {
    /// The blocked solve.
    ///
    /// # Safety
    ///
    /// The queue has `count` graphs of `words` to itself, and as many findings.
    unsafe fn run_rounds(
        &mut self,
        graphs: Selection,
        words: Words,
        count: usize,
        findings: u64,
    ) -> Result<()> {
        let Batch { gpu, queue, .. } = self.batch;
        let tiling = Tiling::new(graphs.n as usize, gpu.primary.multiprocessors);
        let kernel = match words {
            Words::Narrow => [TILE_64_U16, TILE_128_U16],
            Words::NonNegativeI32 => [TILE_64_I32, TILE_128_I32],
            Words::NonNegativeF32 => [TILE_64_F32, TILE_128_F32],
            Words::SignedF32 => [TILE_64_SIGNED_F32, TILE_128_SIGNED_F32],
            Words::SignedF64 => [TILE_64_F64, TILE_128_F64],
        }[usize::from(tiling.side == LARGE_SIDE)];
        let panels = self.batch.lease(count * tiling.panel_bytes(words.bytes() as u32))?;
        for (schedule, blocks) in tiling.launches(queue.build.overlaps_launches()) {
            let params = blocked::Params { graphs, panels: panels.address, findings, schedule };
            // SAFETY: the caller's promise, and the panels wait for the queue when they drop. This
            // kernel waits for the previous launch where it must.
            unsafe { queue.launch_overlapping(kernel, (blocks, count as u32), params) }?;
            if schedule.first_block > 0 {
                (self.report)(f64::from(schedule.round) / f64::from(schedule.tiles))?;
            }
        }
        Ok(())
    }
}
