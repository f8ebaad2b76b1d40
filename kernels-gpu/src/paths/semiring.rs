//! The kinds of min-plus arithmetic.

use super::rules::NARROW_NO_EDGE;
use core::marker::PhantomData;
use ferrokern_std::hardware::{Plain, target};

/// Min-plus arithmetic on words that hold `LANES` neighbouring cells of a row.
pub trait Semiring {
    type Word: Plain;
    const LANES: u32 = 1;
    const NO_EDGE: Self::Word;
    const ZERO: Self::Word;

    /// `min(best, a + b)`.
    fn relax(best: Self::Word, a: Self::Word, b: Self::Word) -> Self::Word;

    /// The word with one of its cells in every lane.
    #[inline(always)]
    fn spread(word: Self::Word, _lane: u32) -> Self::Word {
        word
    }

    /// The word of the two cells that these words are spread from, if it has two.
    #[inline(always)]
    fn join(first: Self::Word, _second: Self::Word) -> Self::Word {
        first
    }

    /// A word of the caller's matrix, made fit for this arithmetic.
    #[inline(always)]
    fn admit(word: Self::Word) -> Self::Word {
        word
    }

    #[inline(always)]
    fn is_negative(_word: Self::Word) -> bool {
        false
    }
}

/// Floats of any sign.
pub struct Signed<T>(PhantomData<T>);

macro_rules! signed {
    ($($type:ident: $min:expr;)*) => {$(
        impl Semiring for Signed<$type> {
            type Word = $type;
            const NO_EDGE: $type = $type::INFINITY;
            const ZERO: $type = 0.0;

            #[inline(always)]
            fn relax(best: $type, a: $type, b: $type) -> $type {
                $min(best, a + b)
            }

            /// Turns -0 into 0. With a plain 0 the addition would be moved into each branch that
            /// loads, where it waits for the load.
            #[inline(always)]
            fn admit(word: $type) -> $type {
                word + $type::from_bits(target::hidden(0).into())
            }

            #[inline(always)]
            fn is_negative(word: $type) -> bool {
                word < 0.0
            }
        }
    )*};
}

signed! {
    f32: f32::min;
    // There is no f64 minimum in hardware, and `f64::min` spends instructions on NaN.
    f64: |best, sum| if sum < best { sum } else { best };
}

/// `f32` with no negative weight, whose bits then order as integers do. Hopper takes the minimum
/// of three integers in one instruction, but of only two floats.
pub struct NonNegativeF32;

impl Semiring for NonNegativeF32 {
    type Word = f32;
    const NO_EDGE: f32 = f32::INFINITY;
    const ZERO: f32 = 0.0;

    #[inline(always)]
    fn relax(best: f32, a: f32, b: f32) -> f32 {
        f32::from_bits(best.to_bits().min((a + b).to_bits()))
    }

    #[inline(always)]
    fn admit(word: f32) -> f32 {
        Signed::<f32>::admit(word)
    }
}

/// `i32` with no negative weight. As `u32` no sum wraps, and one that reaches `i32::MAX` loses to
/// "no edge".
pub struct NonNegativeI32;

impl Semiring for NonNegativeI32 {
    type Word = i32;
    const NO_EDGE: i32 = i32::MAX;
    const ZERO: i32 = 0;

    #[inline(always)]
    fn relax(best: i32, a: i32, b: i32) -> i32 {
        best.cast_unsigned().min(a.wrapping_add(b).cast_unsigned()).cast_signed()
    }
}

/// Two `u16` cells in a word, saturating in the same way.
pub struct Narrow;

impl Semiring for Narrow {
    type Word = u32;
    const LANES: u32 = 2;
    const NO_EDGE: u32 = NARROW_NO_EDGE as u32 * 0x1_0001;
    const ZERO: u32 = 0;

    #[inline(always)]
    fn relax(best: u32, a: u32, b: u32) -> u32 {
        target::add_min_halves(best, a, b)
    }

    #[inline(always)]
    fn spread(word: u32, lane: u32) -> u32 {
        target::spread_half(word, lane)
    }

    #[inline(always)]
    fn join(first: u32, second: u32) -> u32 {
        first & 0xFFFF | second << 16
    }
}
