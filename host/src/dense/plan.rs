//! Chooses the cheapest arithmetic that is still exact for a graph. Everything here is a pure
//! function of the problem, a survey and the instructions.
//!
//! Decimals are scaled to whole numbers on their way into any arithmetic.
//!
//! The fast arithmetics saturate: a sum that is too large reads as unreachable. Every finite cell
//! that they leave is still the length of a real path and no more than the arc that was there, so
//! the next may start from their result or from the weights, and finds the same distances.

use super::survey::Survey;
use ferrokern_kernels::paths::decimals::{Decimals, Scaling};
use ferrokern_kernels::paths::rules::{self, Format, NARROW_MAX_WEIGHT, NARROW_NO_EDGE};

/// Where every pair has an arc, no distance is longer than that.
const NARROW_MAX_COMPLETE: f64 = NARROW_NO_EDGE as f64 - 1.0;
const INTEGER_MAX_WEIGHT: f64 = (i32::MAX / 8) as f64;

/// What is asked of one graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Problem {
    pub format: Format,
    pub n: usize,
}

/// What a plan needs to know about a back end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Instructions {
    /// Whether it relaxes 16-bit cells faster than 32-bit ones.
    pub has_narrow_arithmetic: bool,
}

/// The numbers in which one attempt works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    /// `u16` cells that saturate at [`NARROW_NO_EDGE`].
    Narrow,
    /// `u32` cells that saturate at `i32::MAX`, for an `f64` matrix.
    Integer,
    /// The element type, with no negative weight: `i32` runs as `u32` and saturates at
    /// `i32::MAX`, and floats may be compared by their bits.
    NonNegative,
    /// `f64` cells after [`Format::widening`], which no path can overflow. A distance that the
    /// element type cannot hold is an overflow fault.
    Wide,
    /// Floats of any sign, whose sums stay in range. `i32` runs as `f32`, which then holds every
    /// sum exactly.
    Signed,
}

impl Arithmetic {
    /// One that follows another is always later in this list.
    pub const ALL: [Self; 5] =
        [Self::Narrow, Self::Integer, Self::NonNegative, Self::Wide, Self::Signed];

    /// What any weights go through on the way into its cells.
    pub fn scaling(self, format: Format) -> Scaling {
        Scaling::NONE.times(if self == Self::Wide { format.widening() } else { 1.0 })
    }

    /// Whether it only rules out faults. Its distances are dropped, and [`Self::Signed`] follows.
    pub fn is_trial(self, format: Format) -> bool {
        self.scaling(format) != Scaling::NONE
    }
}

/// How graphs are solved once. Those that have the same attempt can be solved together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Attempt {
    pub arithmetic: Arithmetic,
    /// What the weights go through on the way into its cells.
    pub scaling: Scaling,
    /// Whether to solve only the cells on and below the diagonal, and copy them to the rest.
    pub is_triangle: bool,
}

/// The next attempt at a graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plan {
    pub problem: Problem,
    pub weights: Survey,
    pub arithmetic: Arithmetic,
}

impl Plan {
    pub fn new(problem: Problem, weights: Survey, instructions: Instructions) -> Self {
        let Problem { format, n } = problem;
        let narrowing_pays = instructions.has_narrow_arithmetic;
        let scaling = weights.decimals.exact_scaling();
        let heaviest = scaling.map_or(f64::INFINITY, |scaling| scaling.apply(weights.largest));
        let narrow_max = if weights.has_gaps() { NARROW_MAX_WEIGHT } else { NARROW_MAX_COMPLETE };
        let arithmetic = if weights.has_negatives() {
            let in_range = weights.magnitude() * (n as f64) < format.signed_limit();
            if in_range { Arithmetic::Signed } else { Arithmetic::Wide }
        } else if narrowing_pays && heaviest <= narrow_max {
            Arithmetic::Narrow
        } else if format == Format::F64 && heaviest <= INTEGER_MAX_WEIGHT {
            Arithmetic::Integer
        } else {
            Arithmetic::NonNegative
        };
        Self { problem, weights, arithmetic }
    }

    pub fn attempt(&self) -> Attempt {
        let Self { problem, weights, arithmetic } = *self;
        let (decimals, plain) = (weights.decimals, arithmetic.scaling(problem.format));
        let scaling = match arithmetic {
            Arithmetic::Narrow | Arithmetic::Integer => decimals.scaling(),
            _ if decimals.has_tenths() => decimals.scaling().without_growth().times(plain.unit),
            _ => plain,
        };
        // A negative cycle is left to the whole matrix, so that the same vertex is named.
        Attempt { arithmetic, scaling, is_triangle: weights.symmetric && !weights.has_negatives() }
    }

    /// The bytes of a cell in this attempt.
    pub fn cell_bytes(&self) -> usize {
        match (self.arithmetic, self.problem.format) {
            (Arithmetic::Narrow, _) => 2,
            (Arithmetic::Wide, _) | (Arithmetic::NonNegative | Arithmetic::Signed, Format::F64) => {
                8
            }
            _ => 4,
        }
    }

    /// Whether a distance could be lost, so that [`Self::next`] needs a survey of the result.
    pub fn may_saturate(&self) -> bool {
        self.weights.has_gaps()
            && self.saturation().is_some_and(|limit| self.longest_path() >= limit)
    }

    /// The attempt that must follow this one, or `None` if its result stands.
    pub fn next(&self, distances: Option<&Survey>) -> Option<Self> {
        // The first vertex lost along a path is one arc beyond a vertex that was kept.
        let saturated = self.may_saturate()
            && distances.zip(self.saturation()).is_some_and(|(distances, limit)| {
                distances.has_gaps() && distances.largest + self.weights.largest >= limit
            });
        let arithmetic = match self.arithmetic {
            Arithmetic::Narrow if saturated && self.problem.format == Format::F64 => {
                Arithmetic::Integer
            }
            Arithmetic::Narrow | Arithmetic::Integer if saturated => Arithmetic::NonNegative,
            Arithmetic::NonNegative if saturated => Arithmetic::Wide,
            trial if trial.is_trial(self.problem.format) => Arithmetic::Signed,
            _ => return None,
        };
        Some(Self { arithmetic, ..*self })
    }

    /// The relative rounding in the distances: 0 if they are exact.
    pub fn epsilon(&self) -> f64 {
        let epsilon = self.problem.format.epsilon();
        if self.weights.decimals == Decimals::WHOLE && self.longest_path() * epsilon < 0.5 {
            0.0
        } else {
            epsilon
        }
    }

    /// Whether a needed arc can look too heavy: see [`rules::is_useful`].
    pub fn needs_slack(&self) -> bool {
        self.weights.has_negatives() && self.epsilon() > 0.0
    }

    /// The slack that nearly always keeps every needed arc.
    #[cfg(feature = "cuda")]
    pub fn usual_slack(&self) -> f64 {
        let slack = rules::usual_slack(self.epsilon(), self.weights.magnitude());
        if self.needs_slack() { slack } else { 0.0 }
    }

    /// The slack that always does, where any is needed.
    pub fn worst_slack(&self, distances: &Survey) -> f64 {
        rules::worst_slack(self.epsilon(), self.problem.n, distances.magnitude())
    }

    fn longest_path(&self) -> f64 {
        self.weights.magnitude() * self.problem.n as f64
    }

    /// The length from which a sum may read as unreachable.
    fn saturation(&self) -> Option<f64> {
        // Half a part less, since the decimals that it is compared with are rounded.
        let of_parts = |parts: f64| Some(self.weights.decimals.scaling().undo(parts - 0.5));
        match self.arithmetic {
            Arithmetic::Narrow => of_parts(NARROW_NO_EDGE.into()),
            Arithmetic::Integer => of_parts(i32::MAX.into()),
            Arithmetic::NonNegative => Some(self.problem.format.safe_limit()),
            Arithmetic::Wide | Arithmetic::Signed => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Arithmetic::*;
    use super::Format::*;
    use super::*;

    fn survey(smallest: f64, largest: f64, gaps: usize) -> Survey {
        let decimals = Decimals::of(smallest, F64).join(Decimals::of(largest, F64));
        Survey { largest, smallest, decimals, gaps, symmetric: false }
    }

    fn plan(format: Format, weights: Survey) -> Plan {
        Plan::new(
            Problem { format, n: 1024 },
            weights,
            Instructions { has_narrow_arithmetic: true },
        )
    }

    #[test]
    fn the_first_arithmetic_is_the_cheapest_that_may_do() {
        for (format, smallest, largest, expected) in [
            (F64, 0.0, 4095.0, Narrow),
            (F64, 0.0, 4096.0, Integer),
            (F64, 0.0, 3e8, NonNegative),
            (I32, 0.0, 4096.0, NonNegative),
            (F32, 0.0, 40.95, Narrow),
            (F64, 0.0, 40.96, Integer),
            (F32, 0.0, 1.0 / 3.0, NonNegative),
            (F64, 0.0, f64::MAX, NonNegative),
            (I32, -1.0, 16383.0, Signed),
            (I32, -16384.0, 1.0, Wide),
            (F32, -0.5, 1e34, Signed),
            (F32, -0.5, 1e35, Wide),
            (F64, -1e305, 0.0, Wide),
        ] {
            let found = plan(format, survey(smallest, largest, 1)).arithmetic;
            assert_eq!(found, expected, "{format:?} from {smallest} to {largest}");
        }
    }

    #[test]
    fn a_complete_graph_is_narrow_if_its_arcs_are() {
        let first = |largest| plan(F64, survey(0.0, largest, 0)).arithmetic;
        assert_eq!([first(327.66), first(327.67)], [Narrow, Integer]);
    }

    #[test]
    fn without_narrow_instructions_only_f64_becomes_smaller() {
        let instructions = Instructions { has_narrow_arithmetic: false };
        let first = |format| Plan::new(Problem { format, n: 9 }, survey(0.0, 7.0, 0), instructions);
        let found = [I32, F32, F64].map(|format| first(format).arithmetic);
        assert_eq!(found, [NonNegative, NonNegative, Integer]);
    }

    #[test]
    fn a_result_is_doubted_only_if_a_path_could_saturate() {
        let doubted = |largest, gaps| plan(F32, survey(0.0, largest, gaps)).may_saturate();
        assert_eq!([doubted(32.0, 1), doubted(31.0, 1), doubted(32.0, 0)], [true, false, false]);
    }

    #[test]
    fn it_retries_only_if_a_gap_lies_one_arc_from_the_limit() {
        let narrow = plan(I32, survey(0.0, 100.0, 1));
        let next = |largest, gaps| Some(narrow.next(Some(&survey(0.0, largest, gaps)))?.arithmetic);
        assert_eq!(next(32667.0, 1), Some(NonNegative));
        assert_eq!([next(32666.0, 1), next(32667.0, 0)], [None, None]);
    }

    #[test]
    fn whole_f64_goes_through_ever_wider_cells() {
        let far = survey(0.0, 3e9, 1);
        let problem = Problem { format: F64, n: 1 << 20 };
        let first = Plan::new(
            problem,
            survey(0.0, 4095.0, 1),
            Instructions { has_narrow_arithmetic: true },
        );
        let plans = std::iter::successors(Some(first), |it| it.next(Some(&far)));
        assert_eq!(
            plans.map(|plan| plan.arithmetic).collect::<Vec<_>>(),
            [Narrow, Integer, NonNegative]
        );
    }

    #[test]
    fn only_a_symmetric_matrix_with_no_negative_cell_is_halved() {
        let is_halved = |smallest, symmetric| {
            plan(F32, Survey { symmetric, ..survey(smallest, 9.0, 0) }).attempt().is_triangle
        };
        assert_eq!(
            [is_halved(0.0, true), is_halved(0.0, false), is_halved(-1.0, true)],
            [true, false, false]
        );
    }

    #[test]
    fn a_scaled_solve_is_only_a_trial() {
        for (format, huge, expected) in
            [(F32, 3e38, &[NonNegative, Wide][..]), (F64, f64::MAX, &[NonNegative, Wide, Signed])]
        {
            let cells = survey(0.0, huge, 1);
            let plans =
                std::iter::successors(Some(plan(format, cells)), |it| it.next(Some(&cells)));
            assert_eq!(plans.map(|plan| plan.arithmetic).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn only_negative_weights_that_round_need_slack() {
        let needs =
            |format, smallest, largest| plan(format, survey(smallest, largest, 0)).needs_slack();
        assert!(needs(F64, -0.5, 1.0) && needs(F32, -1.0, 1e6));
        assert!(!needs(F64, 0.0, 0.5) && !needs(F32, -1.0, 100.0) && !needs(I32, -1.0, 1e9));
    }
}
