//! A pattern with weights, and what calls have worked out about them.
//!
//! Every type is solved in `f64`, which holds each weight exactly, and is rounded once at the end.

use super::analysis::Analysis;
use super::factor::Factor;
use super::lists::Lists;
use super::memory::cached;
use super::pattern::{Pattern, Way};
use super::reach::{Reach, Trial};
use super::{potentials, routing};
use crate::element::Scalar;
use crate::error::{Detail, Error, Result};
use crate::paths::{Fault, Progress};
use crate::threads::{Threads, lock};
use ferrokern_kernels::paths::rules::{Format, is_invalid};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, OnceLock};

/// What one pass over the open arcs found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WeightSurvey {
    pub open: usize,
    pub lightest: f64,
    pub heaviest: f64,
    /// No path is longer than this, or shorter than its negative.
    pub bound: f64,
}

impl WeightSurvey {
    fn of(weights: &[f64], nodes: usize) -> Self {
        // Side by side, so that the loop is vectorised.
        const LANES: usize = 4;
        let (mut lightest, mut heaviest) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
        let mut sums = [0.0; LANES];
        let (chunks, rest) = weights.as_chunks::<LANES>();
        let last = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(f64::INFINITY));
        let mut note = |chunk: &[f64; LANES]| {
            for (lane, &weight) in chunk.iter().enumerate() {
                let is_open = weight < f64::INFINITY;
                let finite = if is_open { weight } else { f64::NEG_INFINITY };
                lightest[lane] = if weight < lightest[lane] { weight } else { lightest[lane] };
                heaviest[lane] = if finite > heaviest[lane] { finite } else { heaviest[lane] };
                sums[lane] += if is_open { weight.abs() } else { 0.0 };
            }
        };
        chunks.iter().for_each(&mut note);
        note(&last);
        let open = weights.iter().filter(|&&weight| weight < f64::INFINITY).count();
        if open == 0 {
            return Self { open, lightest: 0.0, heaviest: 0.0, bound: 0.0 };
        }
        let lightest = lightest.into_iter().fold(f64::INFINITY, f64::min);
        let heaviest = heaviest.into_iter().fold(f64::NEG_INFINITY, f64::max);
        let bound = (heaviest.max(-lightest) * nodes as f64).min(sums.iter().sum());
        Self { open, lightest, heaviest, bound }
    }

    /// The weight that every arc has, if there is one and it is not negative.
    pub fn common_weight(&self) -> Option<f64> {
        (self.lightest == self.heaviest && self.lightest >= 0.0).then_some(self.lightest)
    }
}

pub(crate) struct Graph {
    pub pattern: Arc<Pattern>,
    /// Infinite for a closed arc and for a loop.
    pub weights: Arc<Vec<f64>>,
    pub survey: WeightSurvey,
    /// The caller's element type.
    pub scalar: Scalar,
    negative_loop: Option<u32>,
    lists: [OnceLock<Lists>; 2],
    halves: [OnceLock<[Lists; 2]>; 2],
    potentials: OnceLock<Result<Vec<f64>, u32>>,
    reach: [OnceLock<Reach>; 2],
    routing: OnceLock<Option<Arc<Graph>>>,
    factors: Mutex<Vec<Arc<Factor>>>,
    /// The time spent in calls that were too small to pay for an elimination.
    pub unprepared_microseconds: AtomicU64,
}

impl Graph {
    pub fn new(pattern: Arc<Pattern>, mut weights: Vec<f64>, scalar: Scalar) -> Result<Self> {
        if weights.len() != pattern.arcs() {
            let (arcs, weights) = (pattern.arcs(), weights.len());
            return Err(Error::invalid(format!("there are {arcs} arcs, but {weights} weights")));
        }
        // A fold is vectorised, where a search is not.
        if weights.iter().fold(false, |any, &weight| any | is_invalid(weight))
            && let Some(arc) = weights.iter().position(|&weight| is_invalid(weight))
        {
            let (tail, head) = (pattern.tails[arc], pattern.vertex(pattern.heads[arc]));
            return Err(Error::invalid(format!(
                "the weight of arc {arc}, from vertex {tail} to vertex {head}, is NaN or \
                 -infinity; +infinity closes an arc"
            ))
            .with(Detail::Cell(tail as usize, head as usize)));
        }
        let mut negative_loop = None;
        for ((weight, &tail), &head) in weights.iter_mut().zip(&*pattern.tails).zip(&*pattern.heads)
        {
            if tail == head && std::mem::replace(weight, f64::INFINITY) < 0.0 {
                negative_loop.get_or_insert(tail);
            }
        }
        Ok(Self::checked(pattern, Arc::new(weights), scalar, negative_loop))
    }

    fn checked(
        pattern: Arc<Pattern>,
        weights: Arc<Vec<f64>>,
        scalar: Scalar,
        negative_loop: Option<u32>,
    ) -> Self {
        let survey = WeightSurvey::of(&weights, pattern.nodes());
        let (lists, halves, potentials, reach, routing, factors, unprepared_microseconds) =
            Default::default();
        Self {
            pattern,
            weights,
            survey,
            scalar,
            negative_loop,
            lists,
            halves,
            potentials,
            reach,
            routing,
            factors,
            unprepared_microseconds,
        }
    }

    pub fn with_no_through(&self, vertices: &[u32]) -> Result<Self> {
        let pattern = Arc::new(self.pattern.with_no_through(vertices)?);
        Ok(Self::checked(pattern, self.weights.clone(), self.scalar, self.negative_loop))
    }

    /// The same pattern with other weights, which are valid and leave the loops closed.
    pub fn reweighted(&self, weights: Vec<f64>) -> Self {
        Self::checked(self.pattern.clone(), Arc::new(weights), Scalar::F64, self.negative_loop)
    }

    /// Closed arcs are left out wherever an infinite weight would not do the same: for the methods
    /// that read no weights, and for the one that looks for a path's last arc.
    pub fn lists(&self, way: Way) -> Result<&Lists> {
        let reads_weights = way == Way::Leaving && self.survey.common_weight().is_none();
        let may_keep_closed = reads_weights || self.survey.open == self.weights.len();
        cached(&self.lists[way as usize], || {
            Lists::of_arcs(&self.pattern, &self.weights, way, may_keep_closed)
        })
    }

    /// The open arcs whose other end is a higher node than the one that lists them, and the rest.
    pub fn halves(&self, way: Way) -> Result<&[Lists; 2]> {
        let half = |is_higher| {
            Lists::of_some_arcs(&self.pattern, &self.weights, way, |owner, other| {
                (other > owner) == is_higher
            })
        };
        cached(&self.halves[way as usize], || Ok([half(true)?, half(false)?]))
    }

    /// Fails if there is a negative cycle anywhere. The other methods count on this check.
    pub fn rule_out_negative_cycles(&self, progress: &mut Progress) -> Result<()> {
        let mut on_cycle = self.negative_loop;
        if on_cycle.is_none() && self.survey.lightest < 0.0 {
            let find = || potentials::find(self.lists(Way::Leaving)?, progress);
            on_cycle = cached(&self.potentials, find)?.as_ref().err().copied();
        }
        on_cycle.map_or(Ok(()), |vertex| {
            Err(Fault::NegativeCycle { vertex: vertex as usize }.error(self.scalar))
        })
    }

    /// See [`potentials`]. They are empty if no weight is negative.
    pub fn potentials(&self) -> &[f64] {
        self.potentials.get().and_then(|found| found.as_deref().ok()).unwrap_or_default()
    }

    /// No distance is below the negative of this.
    pub fn deepest_potential(&self) -> f64 {
        self.potentials().iter().fold(0.0, |deepest, potential| deepest.max(-potential))
    }

    pub fn known_factor(&self, analysis: &Arc<Analysis>) -> Option<Arc<Factor>> {
        lock(&self.factors).iter().find(|factor| Arc::ptr_eq(&factor.analysis, analysis)).cloned()
    }

    pub fn factor(
        &self,
        analysis: &Arc<Analysis>,
        threads: &Threads,
        progress: &mut Progress,
    ) -> Result<Arc<Factor>> {
        if let Some(factor) = self.known_factor(analysis) {
            return Ok(factor);
        }
        let factor = Arc::new(Factor::new(self, analysis.clone(), None, threads, progress)?);
        let mut factors = lock(&self.factors);
        factors.retain(|other| !Arc::ptr_eq(&other.analysis, analysis));
        factors.push(factor.clone());
        Ok(factor)
    }

    pub fn reach(&self, trial: Trial) -> Result<Reach> {
        cached(&self.reach[trial as usize], || Reach::of(self, trial)).copied()
    }

    /// See [`routing`].
    pub fn routing(self: &Arc<Self>) -> Result<Option<&Arc<Self>>> {
        if routing::needs_no_change(self) {
            return Ok(Some(self));
        }
        let make = || Ok(routing::weights(self)?.map(|weights| Arc::new(self.reweighted(weights))));
        Ok(cached(&self.routing, make)?.as_ref())
    }

    pub fn has_whole_weights(&self) -> bool {
        let is_whole = |&weight: &f64| weight == weight.trunc();
        match self.survey.common_weight() {
            Some(weight) => is_whole(&weight),
            None => self.scalar == Scalar::I32 || self.weights.iter().all(is_whole),
        }
    }

    /// Whether a sum may pass the range of `f64` itself.
    pub fn is_huge(&self) -> bool {
        self.survey.bound >= Format::F64.safe_limit()
    }
}
