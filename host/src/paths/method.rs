//! Chooses the cheapest arithmetic that is still exact for a graph.
//!
//! The fast methods saturate: a sum that is too large reads as unreachable. Every finite cell that
//! they leave is still the length of a real path and no more than the arc that was there, so the
//! next method may start from their result or from the weights, and finds the same distances.

use crate::element::Scalar;

/// Unreachable in [`Method::Narrow`]. The sum of two still fits 16 bits.
pub(crate) const NARROW_NO_EDGE: u16 = ferrokern_kernels::paths::narrow::NO_EDGE;

/// With heavier arcs a few hops saturate, and the narrow attempt would mostly be wasted.
const NARROW_MAX_WEIGHT: f64 = 4095.0;

/// What one pass over a matrix found. Positive cells on the diagonal are left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Survey {
    /// The largest finite cell, or 0.
    pub largest: f64,
    /// The smallest cell, or 0.
    pub smallest: f64,
    /// Whether every finite cell is a whole number.
    pub whole: bool,
    /// Whether any cell is "no edge".
    pub has_gaps: bool,
}

impl Survey {
    /// The largest magnitude of a finite cell.
    pub fn magnitude(&self) -> f64 {
        self.largest.max(-self.smallest)
    }
}

/// The arithmetic of one attempt at a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Method {
    /// `u16` cells that saturate at [`NARROW_NO_EDGE`].
    Narrow,
    /// The element type, with no negative weight: `i32` runs as `u32` and saturates at
    /// `i32::MAX`, and floats may be compared by their bits.
    NonNegative,
    /// `f64` cells multiplied by [`wide_scale`], which no path can overflow. A distance that the
    /// element type cannot hold is an overflow fault.
    Wide,
    /// Floats of any sign, whose sums stay in range. `i32` runs as `f32`, which then holds every
    /// sum exactly.
    Signed,
}

impl Method {
    pub fn first(scalar: Scalar, n: usize, weights: &Survey) -> Self {
        if weights.smallest < 0.0 {
            let limit = if scalar == Scalar::I32 { f64::from(1 << 24) } else { safe_limit(scalar) };
            let longest_path = weights.magnitude() * n as f64;
            if longest_path < limit { Self::Signed } else { Self::Wide }
        } else if weights.whole && weights.largest <= NARROW_MAX_WEIGHT {
            Self::Narrow
        } else {
            Self::NonNegative
        }
    }

    /// The method that must follow this one, or `None` if its result stands. `distances` surveys
    /// that result; it is needed only if [`Self::may_saturate`].
    pub fn next(
        self,
        scalar: Scalar,
        weights: &Survey,
        distances: Option<&Survey>,
    ) -> Option<Self> {
        // The first vertex lost along a path is one arc beyond a vertex that was kept.
        let saturated = distances.is_some_and(|distances| {
            distances.has_gaps && distances.largest + weights.largest >= self.limit(scalar)
        });
        match self {
            Self::Narrow if saturated => Some(Self::NonNegative),
            Self::NonNegative if saturated => Some(Self::Wide),
            Self::Wide if !wide_is_lossless(scalar) => Some(Self::Signed),
            _ => None,
        }
    }

    pub fn may_saturate(self, scalar: Scalar, n: usize, weights: &Survey) -> bool {
        matches!(self, Self::Narrow | Self::NonNegative)
            && weights.has_gaps
            && weights.largest * n as f64 >= self.limit(scalar)
    }

    fn limit(self, scalar: Scalar) -> f64 {
        if self == Self::Narrow { NARROW_NO_EDGE.into() } else { safe_limit(scalar) }
    }
}

/// Path lengths below this are in range, with room in floats for rounding and for a sum of two.
pub(crate) fn safe_limit(scalar: Scalar) -> f64 {
    match scalar {
        Scalar::F32 => f64::from(f32::MAX) / 4.0,
        Scalar::F64 => f64::MAX / 4.0,
        _ => i32::MAX.into(),
    }
}

/// The power of two by which [`Method::Wide`] multiplies the weights.
pub(crate) fn wide_scale(scalar: Scalar) -> f64 {
    if wide_is_lossless(scalar) { 1.0 } else { 1.0 / (1_u64 << 40) as f64 }
}

/// Scaling rounds the tiniest `f64` weights. There the wide solve only rules out faults, its
/// distances are dropped, and [`Method::Signed`] follows.
pub(crate) fn wide_is_lossless(scalar: Scalar) -> bool {
    scalar != Scalar::F64
}
