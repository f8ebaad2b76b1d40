//! The numerical rules of shortest paths: what saturates, what overflows, and
//! when an arc fits a distance. The kernels and both back ends take them from here.
//!
//! They are stated in `f64`, which holds every cell exactly, with infinity for "no edge".

use ferrokern_std::hardware::Plain;

/// Unreachable in 16-bit cells, where any longer sum saturates. The sum of two still fits.
pub const NARROW_NO_EDGE: u16 = 0x7FFF;

/// With heavier arcs a few hops saturate, and a narrow attempt would mostly be wasted.
pub const NARROW_MAX_WEIGHT: f64 = 4095.0;

/// From here up every `f64` is whole. Below, adding it rounds the fraction away.
pub const ALL_WHOLE: f64 = (1_u64 << 52) as f64;

/// No path of `f64` weights overflows once they are divided by this.
const HEADROOM: f64 = (1_u64 << 40) as f64;

/// The type of a matrix's cells, as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Format {
    I32,
    F32,
    F64,
}

impl Format {
    /// The relative rounding error of a sum.
    #[inline(always)]
    pub const fn epsilon(self) -> f64 {
        match self {
            Self::I32 => 0.0,
            Self::F32 => f32::EPSILON as f64,
            Self::F64 => f64::EPSILON,
        }
    }

    /// Path lengths below this are in range, with room in floats for rounding and for a sum of two.
    pub const fn safe_limit(self) -> f64 {
        match self {
            Self::I32 => i32::MAX as f64,
            Self::F32 => f32::MAX as f64 / 4.0,
            Self::F64 => f64::MAX / 4.0,
        }
    }

    /// As [`Self::safe_limit`], with negative weights. `i32` then runs as `f32`, and must be exact.
    pub const fn signed_limit(self) -> f64 {
        match self {
            Self::I32 => (1 << f32::MANTISSA_DIGITS) as f64,
            _ => self.safe_limit(),
        }
    }

    /// Whether a finite distance is in range. `i32::MAX` is not: it means unreachable.
    #[inline(always)]
    pub fn holds(self, distance: f64) -> bool {
        match self {
            Self::I32 => (i32::MIN.into()..i32::MAX.into()).contains(&distance),
            Self::F32 => (distance as f32).is_finite(),
            Self::F64 => distance.is_finite(),
        }
    }

    /// A decimal is known from its float if its digits, as a whole number, are below this.
    #[inline(always)]
    pub const fn digits_limit(self) -> f64 {
        if matches!(self, Self::F32) { 1e6 } else { 1e15 }
    }

    /// To the precision of a float's cells.
    #[inline(always)]
    pub fn round(self, number: f64) -> f64 {
        if self == Self::F32 { f64::from(number as f32) } else { number }
    }

    /// The power of two that makes its weights wide cells: `f64` that no path can overflow. Below 1
    /// it rounds the tiniest weights, so those distances only serve to rule out faults.
    #[inline(always)]
    pub const fn widening(self) -> f64 {
        if matches!(self, Self::F64) { HEADROOM.recip() } else { 1.0 }
    }

    /// Whether a distance in wide cells is a real one that is out of range.
    #[inline(always)]
    pub fn overflows(self, wide_distance: f64) -> bool {
        wide_distance.is_finite() && !self.holds(wide_distance / self.widening())
    }
}

/// The type of a matrix's cells.
pub trait Cell: Plain {
    const FORMAT: Format;
    const NO_EDGE: Self;

    /// "No edge" becomes infinity.
    fn to_f64(self) -> f64;

    /// Infinity becomes "no edge". A value out of range gives `None`.
    fn from_f64(value: f64) -> Option<Self>;

    /// The same, for a value that is in range or infinite.
    #[inline(always)]
    fn rounded(value: f64) -> Self {
        Self::from_f64(value).unwrap_or(Self::NO_EDGE)
    }

    /// Whether a float is from `-most` to `most`, or an integer from 0 to `most`.
    fn is_within(self, most: Self) -> bool;

    /// As [`has_fraction`](super::decimals::has_fraction), but it may take a large number for one.
    #[inline(always)]
    fn may_have_fraction(self) -> bool {
        false
    }

    /// A quick test that most [strays](super::decimals::Decimals::STRAY) pass, and nothing else.
    #[inline(always)]
    fn is_surely_stray(self) -> bool {
        false
    }

    /// As [`Scaling::apply`](super::decimals::Scaling::apply) with so many parts of this unit, for a
    /// decimal whose parts the type holds.
    #[inline(always)]
    fn scaled(self, _parts: Self, _unit: Self) -> Self {
        self
    }

    /// By how much the way over an arc is longer than the distance to its head.
    #[inline(always)]
    fn miss(to_tail: f64, weight: f64, to_head: f64) -> f64 {
        to_tail + weight - to_head
    }
}

impl Cell for i32 {
    const FORMAT: Format = Format::I32;
    const NO_EDGE: Self = Self::MAX;

    #[inline(always)]
    fn to_f64(self) -> f64 {
        if self == Self::NO_EDGE { f64::INFINITY } else { self.into() }
    }

    #[inline(always)]
    fn from_f64(value: f64) -> Option<Self> {
        (Self::FORMAT.holds(value) || value == f64::INFINITY).then_some(value as Self)
    }

    #[inline(always)]
    fn is_within(self, most: Self) -> bool {
        self.cast_unsigned() <= most.cast_unsigned()
    }
}

/// In the float's own arithmetic, since many GPUs are slow in `f64`.
macro_rules! float_cell {
    () => {
        #[inline(always)]
        fn rounded(value: f64) -> Self {
            value as Self
        }

        #[inline(always)]
        fn is_within(self, most: Self) -> bool {
            self.abs() <= most
        }

        #[inline(always)]
        fn may_have_fraction(self) -> bool {
            let rounder = 1.5 / Self::EPSILON;
            self + rounder - rounder != self
        }

        #[inline(always)]
        fn is_surely_stray(self) -> bool {
            let (rounder, mut tens) = (1.0 / Self::EPSILON, 1.0);
            unroll!(step < 4 => {
                let more = tens * [1e4, 1e2, 1e2, 1e1][step % 4];
                tens = if self.abs() * more < Self::FORMAT.digits_limit() as Self { more } else { tens };
            });
            let digits = self.abs() * tens;
            (digits + rounder - rounder - digits).abs() > 2.0 * Self::EPSILON * digits
        }

        #[inline(always)]
        fn scaled(self, parts: Self, unit: Self) -> Self {
            let (rounder, whole) = (1.5 / Self::EPSILON, self * parts);
            if whole.abs() < rounder / 3.0 { (whole + rounder - rounder) * unit } else { self * (parts * unit) }
        }
    };
}

impl Cell for f32 {
    const FORMAT: Format = Format::F32;
    const NO_EDGE: Self = Self::INFINITY;

    float_cell!();

    #[inline(always)]
    fn to_f64(self) -> f64 {
        self.into()
    }

    #[inline(always)]
    fn from_f64(value: f64) -> Option<Self> {
        (Self::FORMAT.holds(value) || value == f64::INFINITY).then_some(value as Self)
    }
}

impl Cell for f64 {
    const FORMAT: Format = Format::F64;
    const NO_EDGE: Self = Self::INFINITY;

    float_cell!();

    #[inline(always)]
    fn to_f64(self) -> f64 {
        self
    }

    #[inline(always)]
    fn from_f64(value: f64) -> Option<Self> {
        Some(value)
    }

    /// A way that overflows may be a rounding away from the distance, or twice as long.
    #[inline(always)]
    fn miss(to_tail: f64, weight: f64, to_head: f64) -> f64 {
        let way = to_tail + weight;
        if way < f64::INFINITY { way - to_head } else { to_tail - to_head + weight }
    }
}

/// NaN and -infinity are no weights.
#[inline(always)]
pub fn is_invalid(weight: f64) -> bool {
    weight.is_nan() || weight == f64::NEG_INFINITY
}

/// One instruction on a CPU, where `f64::min` takes three to deal with NaN.
#[inline(always)]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// How far ordinary rounding moves a distance. An arc fits if its [`Cell::miss`] is within this
/// for its two ends together. That stays below 1, so that whole numbers add up exactly.
#[inline(always)]
pub fn rounding(epsilon: f64, distance: f64) -> f64 {
    lesser(2.0 * epsilon * lesser(distance.abs(), f64::MAX), 0.25)
}

/// Whether an arc will do as the whole path between its ends. Among points of a line, rounding
/// takes a distance some ten epsilons below it. Whole numbers that are exact must be equal.
#[inline(always)]
pub fn is_direct(epsilon: f64, weight: f64, distance: f64) -> bool {
    let (miss, unit) = (weight - distance, epsilon * distance.abs());
    (miss <= 16.0 * unit) & ((miss < 1.0) | (unit >= 2.0))
}

/// Whether an arc may be on a shortest path, given the distance between its ends. With no negative
/// weight a `slack` of 0 is exact. With some, rounding round a cycle of weight zero can take a
/// distance below an arc that is needed.
#[inline(always)]
pub fn is_useful(weight: f64, distance: f64, slack: f64) -> bool {
    (weight < f64::INFINITY) & (weight <= distance + slack)
}

/// The slack that keeps every needed arc: one rounding for each vertex.
pub fn worst_slack(epsilon: f64, vertices: usize, largest_distance: f64) -> f64 {
    2.0 * epsilon * vertices as f64 * largest_distance
}

/// The slack that nearly always does, for a search that can go back to all arcs when it is stuck.
pub fn usual_slack(epsilon: f64, largest_weight: f64) -> f64 {
    const ROUNDINGS: f64 = 64.0;
    (ROUNDINGS * epsilon * largest_weight).max(f64::MIN_POSITIVE)
}

/// The miss to allow when no arc fits any more. The true path to each vertex that is left leaves
/// the tree by an arc that misses by at least `least_miss`, so allowing about that much is safe.
#[inline(always)]
pub fn allowance(least_miss: f64) -> f64 {
    lesser(2.0 * least_miss, f64::MAX)
}
