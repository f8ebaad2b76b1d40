//! add and mean.

use crate::cpu::{add, mean};
use crate::element::Element;
use crate::mean::Over;
use crate::raw::{Addition, RawMatrix};
use crate::threads::Threads;
use fearless_simd::Level;
use ferrokern_test_support::means::{Mean, assert_means};
use ferrokern_test_support::{Number, random_values};

const OVERS: [Over; 3] = [Over::All, Over::EachRow, Over::EachColumn];

pub fn adds_at_any_offset_and_in_place(level: Level) {
    let threads = Threads::new(3);
    for_types!(T in u8, i32, i64, f32, f64 => {
        for len in [0, 1, 15, 63, 64, 65, 200, 2_200_003 / size_of::<T>()] {
            let (first, second, third) = (1, len + 3, 2 * len + 6);
            for (a, b) in [(first, second), (third, second), (first, third), (third, third)] {
                let mut memory = random_values::<T>(3 * len + 80, 1);
                let mut expected = memory.clone();
                for i in 0..len {
                    expected[third + i] = memory[a + i].plus(memory[b + i]);
                }
                let start = memory.as_mut_ptr();
                let array = |at| RawMatrix::new(start.wrapping_add(at), 1, len, 0).unwrap();
                let addition = Addition::new(array(a), array(b), array(third)).unwrap();
                // SAFETY: all three lie in `memory`.
                unsafe { add::add(level, &threads, addition) }.unwrap();
                assert!(memory == expected, "{len} {} at {a} and {b}", T::NAME);
            }
        }
    });
}

#[test]
fn adds_past_the_cache() {
    let len = add::STREAMED_BYTES / size_of::<i64>() + 11;
    let (a, b) = (random_values::<i64>(len, 4), random_values::<i64>(len + 1, 5));
    let mut out = vec![-7_i64; len + 4];
    let arrays = [&raw const a[..], &raw const b[1..], &raw mut out[3..len + 3]];
    let [first, second, sums] = arrays.map(RawMatrix::of_slice);
    let addition = Addition::new(first, second, sums).unwrap();
    // SAFETY: all three are live, and nothing else uses `out`.
    unsafe { add::add(Level::new(), &Threads::new(3), addition) }.unwrap();
    assert!((0..len).all(|i| out[i + 3] == a[i].wrapping_add(b[i + 1])));
    assert_eq!([out[2], out[len + 3]], [-7, -7]);
}

/// The means of dense `values`, which are first spread out with `gap` poisoned cells after a row.
fn means<T: Number + Element>(
    (level, threads): (Level, usize),
    values: &[T],
    (cols, gap): (usize, usize),
    over: Over,
) -> Vec<f64> {
    let rows = values.len() / cols;
    let padded = values.chunks(cols).collect::<Vec<_>>().join(&vec![T::POISON; gap][..]);
    let matrix = RawMatrix::within(&padded[..], rows, cols, (cols + gap) * size_of::<T>()).unwrap();
    let count = match over {
        Over::All => 1,
        Over::EachRow => rows,
        Over::EachColumn => cols,
    };
    let mut out = vec![-1.0; count];
    // SAFETY: `padded` holds the matrix.
    unsafe { mean::mean(level, &Threads::new(threads), matrix, over, &mut out) }.unwrap();
    out
}

#[track_caller]
fn check_means<T: Number + Element>(level: Level, values: &[T], cols: usize) {
    for over in OVERS {
        let column = |col| Mean::of(values[col..].iter().step_by(cols).copied());
        let expected: Vec<_> = match over {
            Over::All => vec![Mean::of(values.iter().copied())],
            Over::EachRow => values.chunks(cols).map(|row| Mean::of(row.iter().copied())).collect(),
            Over::EachColumn => (0..cols).map(column).collect(),
        };
        for gap in [0, 3] {
            assert_means(&means((level, 3), values, (cols, gap), over), &expected);
        }
    }
}

pub fn means_of_every_shape(level: Level) {
    let shapes = [(1, 1), (1, 8193), (8193, 1), (2, 16401), (23000, 3), (257, 129), (7, 2049)];
    for_types!(T in u8, u16, i32, f32, f64 => {
        for (rows, cols) in shapes.into_iter().chain((2..36).map(|cols| (cols % 9 + 1, cols))) {
            check_means(level, &random_values::<T>(rows * cols, 2), cols);
        }
    });
}

pub fn means_of_extremes(level: Level) {
    for (rows, cols) in [(2, 1), (4100, 1), (3, 17), (700, 100), (2, 40000)] {
        for_types!(T in u8, u16, i32, f32, f64 => {
            for extreme in [T::MIN, T::MAX] {
                let values = vec![extreme; rows * cols];
                let of = |over| [0, 1].map(|gap| means((level, 1), &values, (cols, gap), over));
                for mean in OVERS.into_iter().flat_map(of).flatten() {
                    approx::assert_relative_eq!(mean, extreme.to_f64(), max_relative = 1e-12);
                }
            }
        });
    }
    // A column that overflows must not cost its neighbour the subnormals.
    let (tiny, huge, infinity) = (f64::from_bits(3), f64::MAX, f64::INFINITY);
    let values = [huge, tiny, 1.0, infinity, huge, huge, tiny, infinity, -infinity, -infinity];
    let columns = means((level, 1), &values, (5, 0), Over::EachColumn);
    assert_eq!([columns[0], columns[1], columns[2], columns[4]], [huge, tiny, infinity, -infinity]);
    assert!(columns[3].is_nan());
}

pub fn means_keep_their_bits(level: Level) {
    let values = random_values::<f64>(600_000, 3);
    for (shape, over) in
        [(3, 0), (60, 1), (300_000, 0)].into_iter().flat_map(|s| OVERS.map(|o| (s, o)))
    {
        let alone = means((Level::baseline(), 1), &values, shape, over);
        assert!(means((level, 5), &values, shape, over) == alone, "{over:?} of {shape:?}");
    }
    check_means(level, &values, 1000);
}
