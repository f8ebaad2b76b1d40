//! The plain min-plus product.

use crate::Number;
use crate::paths::length;
use ferrokern::Weight;

/// One cell of `min(c, a ⊗ b)`, rounded once to `T`, or `None` if `T` cannot hold it. `pairs` gives
/// a row of `a` beside a column of `b`.
pub fn cell<T: Number + Weight>(c: T, pairs: impl Iterator<Item = (T, T)>) -> Option<T> {
    // No sum of two halves overflows, but halving rounds the tiniest numbers.
    let (mut least, mut half) = (length(c), length(c) / 2.0);
    for (a, b) in pairs {
        least = least.min(length(a) + length(b));
        half = half.min(length(a) / 2.0 + length(b) / 2.0);
    }
    let fits = match T::EPSILON == 0.0 {
        true => (T::LOWEST..T::HIGHEST).contains(&least),
        false => T::of(least).to_f64().is_finite(),
    };
    (fits || half == f64::INFINITY).then_some(T::of(least + 0.0))
}

/// Every [`cell`], for dense row-major matrices. `c` has `cols` columns.
pub fn product<T: Number + Weight>(a: &[T], b: &[T], c: &[T], cols: usize) -> Vec<Option<T>> {
    let depth = b.len() / cols;
    let pairs =
        |row: usize, col: usize| (0..depth).map(move |k| (a[row * depth + k], b[k * cols + col]));
    (0..c.len()).map(|index| cell(c[index], pairs(index / cols, index % cols))).collect()
}
