//! Runs a reduction: a query that keeps a few numbers of its distances, and no table.

use super::cursor::Cursor;
use super::faults::overflow_in_table;
use super::statistics::TOTALS;
use super::{CHECKED, PREPARED};
use crate::call::Call;
use crate::cpu::network::Runner;
use crate::cpu::network::consumers::reduced;
#[cfg(feature = "cuda")]
use crate::cuda::network::consumers::reduced::{Reducer, find as find_on_gpu};
use crate::element::Scalar;
use crate::error::Result;
use crate::memory::try_zeroed;
use crate::method::Method;
use crate::network::query::{Enough, Problem};
use crate::planner::{Delivery, Extent};
use crate::progress::Progress;

/// Searches for the nearest targets settle about so many times the nodes that hold them.
const SEARCH_OVERHEAD: f64 = 3.0;

pub(super) trait Reduction: reduced::Reduction {
    /// If it needs only so many of each source's nearest targets.
    fn enough(&self) -> Option<usize> {
        None
    }

    #[cfg(feature = "cuda")]
    fn on_gpu(&self, run: &mut dyn FnMut(&Reducer) -> Result<()>) -> Result<()>;
}

impl Call<'_> {
    /// Each attempt starts with a new reduction.
    pub(super) fn reduce<R: Reduction>(
        &mut self,
        problem: &Problem,
        progress: Progress,
        new: impl Fn() -> Result<R>,
    ) -> Result<R> {
        problem.check_sums(0)?;
        self.run(progress, |call, progress| {
            call.rule_out_faults(problem, overflow_in_table, progress)?;
            let reduction = new()?;
            match call.has_few_targets(problem) {
                _ if problem.ends().is_empty() => Ok(()),
                true => call.reduce_blocks(problem, &reduction, progress),
                false => call.reduce_stripes(problem, &reduction, progress),
            }?;
            Ok(reduction)
        })
    }

    fn reduce_stripes(
        &mut self,
        problem: &Problem,
        reduction: &impl Reduction,
        progress: &mut Progress,
    ) -> Result<()> {
        let (ends, sources, targets) =
            (problem.ends(), problem.sources.len(), problem.targets.len());
        let mut job = problem.job(Extent::rows(sources, targets, sources), TOTALS);
        let share =
            reduction.enough().map(|count| SEARCH_OVERHEAD * (count + 1) as f64 / targets as f64);
        job.searched_share = share.filter(|&share| share < 0.1);
        let mut pass =
            self.passes(problem, job, &mut progress.part(CHECKED, PREPARED))?.swap_remove(0);
        let progress = &mut progress.part(PREPARED, 1.0);
        self.begin(&pass);
        #[cfg(feature = "cuda")]
        if let Some(device) = self.gpu_for(&pass)? {
            return reduction
                .on_gpu(&mut |reducer| find_on_gpu(&device, &pass, ends, reducer, progress));
        }
        if let Some(count) = reduction
            .enough()
            .filter(|_| job.searched_share.is_some() && pass.plan.method == Method::Dijkstra)
        {
            let mut places = try_zeroed::<u32>(job.nodes)?;
            ends.targets.iter().for_each(|&target| places[pass.other(target) as usize] += 1);
            pass.enough = Some(Enough { count, places });
        }
        reduced::find(&mut Runner::new(self.threads(), pass), ends, reduction, progress)
    }

    fn reduce_blocks(
        &mut self,
        problem: &Problem,
        reduction: &impl Reduction,
        progress: &mut Progress,
    ) -> Result<()> {
        let mut cursor = Cursor::of_table(self, problem, Delivery::TABLE);
        cursor.is_scaled = true;
        while let Some(rows) = cursor.upcoming(problem) {
            let block =
                cursor.advance(self, problem, progress, |cursor, call, ends, progress| {
                    Ok(cursor.lend(call, (problem, ends), Scalar::F64, progress)?[0].stored)
                })?;
            // SAFETY: the cursor lends its block, which has no padding, until it advances.
            let cells = unsafe { std::slice::from_raw_parts(block.row(0), block.len()) };
            reduced::of_rows(self.threads(), rows.start, (cells, block.cols), reduction);
        }
        Ok(())
    }
}
