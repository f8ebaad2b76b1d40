//! The plain reference for means.

use crate::Number;
use approx::abs_diff_eq;
use ferrokern::Over;

/// A true mean, and how far from it a result may be.
#[derive(Clone, Copy, Debug)]
pub struct Mean {
    /// The mean.
    pub value: f64,
    /// The error that the contract allows.
    pub allowed: f64,
}

impl Mean {
    /// Integers are summed exactly, and floats with twice the precision of `f64`.
    pub fn of<T: Number>(values: impl Iterator<Item = T> + Clone) -> Self {
        let count = values.clone().count() as f64;
        let values = values.map(T::to_f64);
        if T::EPSILON == 0.0 {
            let sum = values.map(|value| i128::from(value as i64)).sum::<i128>() as f64;
            // Past 53 bits the exact sum is rounded before it is divided.
            let ulps = if sum.abs() < 2_f64.powi(53) { 0.0 } else { 2.0 };
            return Self { value: sum / count, allowed: ulps * f64::EPSILON * (sum / count).abs() };
        }
        let special: f64 = values.clone().filter(|value| !value.is_finite()).sum();
        if special != 0.0 {
            return Self { value: special, allowed: 0.0 };
        }
        let huge = values.clone().any(|value| value.abs() > 1e280);
        let unit = if huge { 2_f64.powi(64) } else { 1.0 };
        let (mut sum, mut lost, mut magnitude) = (0.0, 0.0, 0.0);
        for value in values.map(|value| value / unit) {
            let rounded = sum + value;
            let taken = rounded - sum;
            lost += (sum - (rounded - taken)) + (value - taken);
            sum = rounded;
            magnitude += value.abs();
        }
        Self { value: (sum + lost) / count * unit, allowed: 1e-12 * (magnitude / count) * unit }
    }

    /// Whether `actual` meets the contract.
    pub fn allows(self, actual: f64) -> bool {
        actual == self.value
            || actual.is_nan() && self.value.is_nan()
            || abs_diff_eq!(actual, self.value, epsilon = self.allowed)
    }
}

/// The means of the matrix whose element at `(row, col)` is `cell(row, col)`.
pub fn means<T: Number>(
    rows: usize,
    cols: usize,
    over: Over,
    cell: impl Fn(usize, usize) -> T + Copy,
) -> Vec<Mean> {
    let row = move |row| (0..cols).map(move |col| cell(row, col));
    match over {
        Over::All => vec![Mean::of((0..rows).flat_map(row))],
        Over::EachRow => (0..rows).map(row).map(Mean::of).collect(),
        Over::EachColumn => {
            (0..cols).map(|col| Mean::of((0..rows).map(move |row| cell(row, col)))).collect()
        }
        _ => panic!("there is no reference for {over:?}"),
    }
}

/// The weighted means, and the weights that they count, where `cell(row, col)` is a value and its
/// weight. Their products must not underflow.
pub fn weighted_means<T: Number>(
    rows: usize,
    cols: usize,
    over: Over,
    finite_only: bool,
    cell: impl Fn(usize, usize) -> (T, f64) + Copy,
) -> [Vec<Mean>; 2] {
    let term = move |row, col| {
        let (value, weight) = cell(row, col);
        let value = value.to_f64();
        let is_finite = value.is_finite() && (T::NAME != "i32" || value != T::HIGHEST);
        if weight > 0.0 && (is_finite || !finite_only) {
            (value * weight, weight)
        } else {
            (0.0, 0.0)
        }
    };
    let products = means(rows, cols, over, move |row, col| term(row, col).0);
    let weights = means(rows, cols, over, move |row, col| term(row, col).1);
    let cells = (rows * cols / weights.len()) as f64;
    let quotient = |(product, weight): (&Mean, &Mean)| Mean {
        value: product.value / weight.value,
        allowed: product.allowed / weight.value,
    };
    let total =
        |weight: &Mean| Mean { value: weight.value * cells, allowed: weight.allowed * cells };
    [products.iter().zip(&weights).map(quotient).collect(), weights.iter().map(total).collect()]
}

/// Checks results against [`means`].
#[track_caller]
pub fn assert_means(actual: &[f64], expected: &[Mean]) {
    assert_eq!(actual.len(), expected.len());
    for (index, (&actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!(expected.allows(actual), "mean {index} is {actual:?}, not {:?}", expected.value);
    }
}
