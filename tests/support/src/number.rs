//! What the tests need to know about an element type.

use crate::Rng;
use ferrokern::Element;
use std::convert::identity;
use std::ops::Add;

/// An element type, with the conversions that generic tests need.
pub trait Number: Element {
    /// The type's name.
    const NAME: &'static str;
    /// The relative spacing of its values: 0 for integers.
    const EPSILON: f64;
    /// The smallest finite value.
    const LOWEST: f64;
    /// The largest finite value.
    const HIGHEST: f64;
    /// A value for padding, which spoils any result that it gets into.
    const POISON: Self;

    /// Converts as `as` does, so infinity becomes "no edge" in every weight type.
    fn of(value: f64) -> Self;
    /// Converts as `as` does.
    fn to_f64(self) -> f64;
    /// The bit pattern, to compare NaNs and signed zeros.
    fn bits(self) -> u64;
    /// The sum. Integers wrap.
    fn plus(self, other: Self) -> Self;
    /// Any integer of the type, or a fraction from -1000 to 3000.
    fn random(rng: &mut Rng) -> Self;
}

macro_rules! numbers {
    ($($type:ident: $epsilon:expr, $poison:expr, $bits:expr, $plus:expr, $random:expr;)*) => {$(
        impl Number for $type {
            const NAME: &'static str = stringify!($type);
            const EPSILON: f64 = $epsilon;
            const LOWEST: f64 = $type::MIN as f64;
            const HIGHEST: f64 = $type::MAX as f64;
            const POISON: Self = $poison;

            #[inline]
            fn of(value: f64) -> Self {
                value as Self
            }
            #[inline]
            fn to_f64(self) -> f64 {
                self as f64
            }
            #[inline]
            fn bits(self) -> u64 {
                $bits(self) as u64
            }
            #[inline]
            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }
            #[inline]
            fn random(rng: &mut Rng) -> Self {
                $random(rng) as Self
            }
        }
    )*};
}

numbers! {
    u8: 0.0, u8::MAX, identity, u8::wrapping_add, any_bits;
    u16: 0.0, u16::MAX, identity, u16::wrapping_add, any_bits;
    i32: 0.0, -0x5A5A_5A5A, identity, i32::wrapping_add, any_bits;
    i64: 0.0, -0x5A5A_5A5A_5A5A, identity, i64::wrapping_add, any_bits;
    f32: f32::EPSILON as f64, f32::NAN, f32::to_bits, f32::add, fraction;
    f64: f64::EPSILON, f64::NAN, f64::to_bits, f64::add, fraction;
}

fn any_bits(rng: &mut Rng) -> u64 {
    rng.u64(..)
}

fn fraction(rng: &mut Rng) -> f64 {
    rng.f64() * 4000.0 - 1000.0
}

/// `len` values of [`Number::random`].
pub fn random_values<T: Number>(len: usize, seed: u64) -> Vec<T> {
    let mut rng = Rng::with_seed(seed);
    (0..len).map(|_| T::random(&mut rng)).collect()
}
