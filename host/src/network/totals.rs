//! What is kept of one source's distances.

use ferrokern_kernels::paths::rules::lesser;

/// Over the targets that the source reaches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Totals {
    pub reached: f64,
    pub sum: f64,
    pub largest: f64,
    pub smallest: f64,
}

impl Totals {
    pub const NONE: Self =
        Self { reached: 0.0, sum: 0.0, largest: f64::NEG_INFINITY, smallest: f64::INFINITY };

    /// `cutoff` is finite.
    #[inline(always)]
    pub fn of_one(distance: f64, cutoff: f64) -> Self {
        let reached = Self { reached: 1.0, sum: distance, largest: distance, smallest: distance };
        if distance <= cutoff { reached } else { Self::NONE }
    }

    #[inline(always)]
    pub fn join(self, other: Self) -> Self {
        Self {
            reached: self.reached + other.reached,
            sum: self.sum + other.sum,
            largest: if self.largest > other.largest { self.largest } else { other.largest },
            smallest: lesser(self.smallest, other.smallest),
        }
    }
}
