//! Elementwise add.

use super::crew::Crew;
use super::rows::ranges;
use crate::element::Scalar;
use crate::error::Result;
use crate::raw::Addition;
use crate::threads::Threads;
use fearless_simd::{Level, dispatch};
use std::array;
use std::ops::{Add, Range};

/// The bytes of each array in one task.
const TASK_BYTES: usize = 1 << 18;

/// The cost of one byte of output.
const BYTE_COST: usize = 2;

/// # Safety
///
/// The arrays are live host memory, and nothing else uses `out`.
pub(super) unsafe fn add(level: Level, threads: &Threads, addition: Addition) -> Result<()> {
    let (scalar, len) = (addition.out.scalar, addition.out.len());
    let mut crew = Crew::new(level, threads, len * scalar.size() * BYTE_COST)?;
    crew.run(ranges(len, TASK_BYTES / scalar.size()), TASK_BYTES * BYTE_COST, |range| {
        // SAFETY: the ranges lie within the arrays and apart, and each arm has their type.
        unsafe {
            match scalar {
                Scalar::U8 => add_range::<_, 64>(level, addition, range, u8::wrapping_add),
                Scalar::U16 => add_range::<_, 32>(level, addition, range, u16::wrapping_add),
                Scalar::I32 => add_range::<_, 16>(level, addition, range, i32::wrapping_add),
                Scalar::I64 => add_range::<_, 8>(level, addition, range, i64::wrapping_add),
                Scalar::F32 => add_range::<_, 16>(level, addition, range, f32::add),
                Scalar::F64 => add_range::<_, 8>(level, addition, range, f64::add),
            }
        }
    })
}

/// Reads `LANES` sums before it writes them, through pointers, so `out` may be an input.
///
/// # Safety
///
/// The arrays hold `T` throughout `range`, and nothing else uses that part of `out`.
unsafe fn add_range<T: Copy, const LANES: usize>(
    level: Level,
    Addition { a, b, out }: Addition,
    range: Range<usize>,
    plus: impl Fn(T, T) -> T,
) {
    let [a, b, out] = [a, b, out].map(|array| array.row::<T>(0).wrapping_add(range.start));
    let len = range.len();
    // Stores that straddle cache lines cost double, so the vectors start on one.
    let head = out.align_offset(64).min(len);
    let tail = len - (len - head) % LANES;
    dispatch!(level, _ => {
        let (a, b, out) = (a, b, out);
        for at in (head..tail).step_by(LANES) {
            // SAFETY: `at + LANES <= len`, and an array is aligned as its element is.
            unsafe {
                let (a, b) = (*a.add(at).cast::<[T; LANES]>(), *b.add(at).cast::<[T; LANES]>());
                *out.add(at).cast::<[T; LANES]>() = array::from_fn(|lane| plus(a[lane], b[lane]));
            }
        }
    });
    for at in (0..head).chain(tail..len) {
        // SAFETY: `at < len`.
        unsafe { *out.add(at) = plus(*a.add(at), *b.add(at)) };
    }
}
