//! The element types of a distance matrix, seen through `f64`, which holds each exactly.

use crate::hardware::Plain;

pub trait Weight: Plain {
    const NO_EDGE: Self;
    /// The relative rounding error of a sum.
    const EPSILON: f64;

    /// "No edge" becomes infinity.
    fn to_f64(self) -> f64;
    /// Infinity becomes "no edge". A value out of range gives `None`.
    fn from_f64(value: f64) -> Option<Self>;
}

impl Weight for i32 {
    const NO_EDGE: Self = Self::MAX;
    const EPSILON: f64 = 0.0;

    #[inline(always)]
    fn to_f64(self) -> f64 {
        if self == Self::NO_EDGE { f64::INFINITY } else { self.into() }
    }

    #[inline(always)]
    fn from_f64(value: f64) -> Option<Self> {
        let fits = (Self::MIN.into()..Self::MAX.into()).contains(&value);
        (fits || value == f64::INFINITY).then_some(value as Self)
    }
}

impl Weight for f32 {
    const NO_EDGE: Self = Self::INFINITY;
    const EPSILON: f64 = Self::EPSILON as f64;

    #[inline(always)]
    fn to_f64(self) -> f64 {
        self.into()
    }

    #[inline(always)]
    fn from_f64(value: f64) -> Option<Self> {
        ((value as Self).is_finite() || value == f64::INFINITY).then_some(value as Self)
    }
}

impl Weight for f64 {
    const NO_EDGE: Self = Self::INFINITY;
    const EPSILON: f64 = Self::EPSILON;

    #[inline(always)]
    fn to_f64(self) -> f64 {
        self
    }

    #[inline(always)]
    fn from_f64(value: f64) -> Option<Self> {
        Some(value)
    }
}
