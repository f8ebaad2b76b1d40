//! The arithmetic in which each element type is summed.

use bytemuck::Zeroable;
use std::ops::Add;

pub(super) trait Summation {
    type Element: Copy + Sync + Into<f64>;
    /// Holds the sum of one leaf.
    type Sum: Copy + Default + Zeroable + Into<Self::Total> + 'static;
    /// Holds the sum of any matrix.
    type Total: Copy + Send + Zeroable + Add<Output = Self::Total>;
    /// Takes over where [`Self::may_have_overflowed`].
    type Rescue: Summation<Element = Self::Element>;

    fn term(element: Self::Element) -> Self::Sum;
    fn plus(a: Self::Sum, b: Self::Sum) -> Self::Sum;
    fn mean(total: Self::Total, count: usize) -> f64;

    /// [`Self::mean`] of one leaf, in a form that vectorises.
    #[inline(always)]
    fn leaf_mean(sum: Self::Sum, count: usize) -> f64 {
        Self::mean(sum.into(), count)
    }

    fn may_have_overflowed(_mean: f64) -> bool {
        false
    }
}

macro_rules! summations {
    ($($element:ty: $sum:ty, $total:ty, $plus:ident, $rescue:ty $(, $overflowed:expr)?;)*) => {$(
        impl Summation for $element {
            type Element = Self;
            type Sum = $sum;
            type Total = $total;
            type Rescue = $rescue;

            #[inline(always)]
            fn term(element: Self) -> $sum {
                element.into()
            }
            #[inline(always)]
            fn plus(a: $sum, b: $sum) -> $sum {
                a.$plus(b)
            }
            fn mean(total: $total, count: usize) -> f64 {
                total as f64 / count as f64
            }
            #[inline(always)]
            fn leaf_mean(sum: $sum, count: usize) -> f64 {
                sum as f64 / count as f64
            }
            $(#[inline(always)]
            fn may_have_overflowed(mean: f64) -> bool {
                $overflowed(mean)
            })?
        }
    )*};
}

// No leaf wraps, but a checked add would not vectorise in a debug build.
summations! {
    u8: i32, i64, wrapping_add, Self;
    u16: i32, i64, wrapping_add, Self;
    i32: i64, i128, wrapping_add, Self;
    f32: f64, f64, add, Self;
    f64: f64, f64, add, Shrunk, |mean: f64| !mean.is_finite();
}

/// `f64` scaled down so that no sum overflows. That loses the tiniest values, so it is only for
/// sums which were not finite at full scale.
pub(super) struct Shrunk;

impl Shrunk {
    /// More than the number of elements in any memory.
    const FACTOR: f64 = (1_u64 << 48) as f64;
}

impl Summation for Shrunk {
    type Element = f64;
    type Sum = f64;
    type Total = f64;
    type Rescue = Self;

    #[inline(always)]
    fn term(element: f64) -> f64 {
        element / Self::FACTOR
    }

    #[inline(always)]
    fn plus(a: f64, b: f64) -> f64 {
        a + b
    }

    fn mean(total: f64, count: usize) -> f64 {
        // Rounding must not lift a mean of finite values to infinity.
        let mean = total / count as f64 * Self::FACTOR;
        if total.is_finite() { mean.clamp(f64::MIN, f64::MAX) } else { total }
    }
}
