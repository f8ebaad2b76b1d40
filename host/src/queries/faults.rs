//! Rules out negative cycles and overflow, before any output is touched.

use super::call::Call;
use crate::error::Result;
use crate::network::pattern::Way;
use crate::network::problem::Problem;
use crate::network::search::{Search, Terrain};
use crate::paths::{Fault, Progress};
use ferrokern_kernels::paths::rules::Format;

/// The part of a call's progress that the checks may take.
pub(super) const CHECKED: f64 = 0.02;

/// Which distances between a problem's sources and targets are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Table,
    Pairs,
}

impl Call<'_> {
    /// With weights so large that a distance may overflow, this solves the problem once and keeps
    /// nothing.
    pub fn rule_out_faults(
        &self,
        problem: &Problem,
        mut extent: Extent,
        progress: &mut Progress,
    ) -> Result<()> {
        let (scalar, progress) = (problem.graph.scalar, &mut progress.part(0.0, CHECKED));
        if let Some(mut wide) = problem.widened()?.filter(|wide| !wide.table().is_empty()) {
            wide.graph.rule_out_negative_cycles(progress)?;
            if problem.needs_all_pairs_in_range() {
                (wide, extent) = (wide.into_all_pairs()?, Extent::Table);
            }
            let found = match extent {
                Extent::Table => self.overflow_in_table(&wide, scalar.format(), progress),
                Extent::Pairs => self.overflow_in_pairs(&wide, scalar.format(), progress),
            };
            if let Some([row, col]) = found?.map(|pair| pair.map(|vertex| vertex as usize)) {
                return Err(Fault::Overflow { row, col }.error(scalar));
            }
        }
        problem.graph.rule_out_negative_cycles(progress)
    }

    fn overflow_in_table(
        &self,
        wide: &Problem,
        format: Format,
        progress: &mut Progress,
    ) -> Result<Option<[u32; 2]>> {
        let totals = self.totals(wide, progress)?;
        let worst = totals.iter().zip(&*wide.sources).find_map(|(totals, &source)| {
            let mut extremes = [totals.largest, totals.smallest].into_iter();
            extremes.find(|&distance| format.overflows(distance)).map(|distance| (source, distance))
        });
        let Some((source, worst)) = worst else { return Ok(None) };

        let pattern = &wide.graph.pattern;
        let mut search = Search::new(pattern.nodes())?;
        search.run(&Terrain::new(&wide.graph, Way::Leaving, wide.cutoff)?, source, &[]);
        let distance = |target: u32| search.distances[pattern.node(target, Way::Entering) as usize];
        let targets = wide.targets.iter().copied().filter(|&target| target != source);
        let is_beyond = |&to: &u32| distance(to) <= wide.cutoff && format.overflows(distance(to));
        // This search may round to just within the range.
        let miss = |target: u32| (distance(target) - worst).abs();
        let nearest = || targets.clone().min_by(|&a, &b| miss(a).total_cmp(&miss(b)));
        Ok(targets.clone().find(is_beyond).or_else(nearest).map(|target| [source, target]))
    }

    fn overflow_in_pairs(
        &self,
        wide: &Problem,
        format: Format,
        progress: &mut Progress,
    ) -> Result<Option<[u32; 2]>> {
        let distances = self.pairs(wide, progress)?.swap_remove(0);
        let first = distances.iter().position(|&distance| format.overflows(distance));
        Ok(first.map(|pair| [wide.sources[pair], wide.targets[pair]]))
    }
}
