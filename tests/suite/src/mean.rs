//! mean.

use crate::case::{assert_invalid, assert_same_bits, for_all};
use crate::rig::{Layout, Rig};
use ferrokern::{MatRef, MeanElement, Over};
use ferrokern_test_support::means::{assert_means, means};
use ferrokern_test_support::{Number, random_values};
use proptest::prop_oneof;

cases! {
    InBothMemories: short_rows<u8, u16, i32, f32, f64>;
    InBothMemories: narrow_rows<u8, u16, i32, f32, f64>;
    InBothMemories: many_rows<u8, u16, i32, f32, f64>;
    InBothMemories: few_long_rows<u8, u16, i32, f32, f64>;
    InBothMemories: any_shape<u8, u16, i32, f32, f64>;
    OnDevice: every_alignment_of_start_and_pitch<u8, u16, i32, f32, f64>;
    InBothMemories: window_of_sevens;
    InBothMemories: integer_sums_are_exact;
    InBothMemories: many_ones_give_exactly_one;
    InBothMemories: small_terms_are_not_lost;
    InBothMemories: extreme_floats<f32, f64>;
    InBothMemories: nan_and_infinity_propagate<f32, f64>;
    InBothMemories: bits_never_vary<f32, f64>;
    InBothMemories: pitch_is_in_bytes;
    InBothMemories: mean_of_nothing_is_an_error;
    OnHost: column_major_and_windows;
    OnHost: bad_views_are_refused;
}

pub const OVERS: [Over; 3] = [Over::All, Over::EachRow, Over::EachColumn];

/// Checks all three means of the matrix at `layout` in `field`.
fn check_field<T: Number + MeanElement>(rig: &Rig, field: &[T], layout: Layout) {
    for over in OVERS {
        trying!("{over:?} of {} at {layout:?}", T::NAME);
        let expected =
            means(layout.rows, layout.cols, over, |row, col| field[layout.index(row, col)]);
        assert_means(&rig.mean(field, layout, over).unwrap(), &expected);
    }
}

pub fn check<T: Number + MeanElement>(rig: &Rig, layout: Layout, seed: u64) {
    check_field(rig, &layout.spread(&random_values::<T>(layout.rows * layout.cols, seed)), layout);
}

/// Checks each shape dense, with odd padding at an odd offset, and with aligned rows.
fn check_shapes<T: Number + MeanElement>(rig: &Rig, shapes: &[(usize, usize)]) {
    for &(rows, cols) in shapes {
        for (offset, padding) in [(0, 0), (3, 1 + cols % 2), (0, 16 - cols % 16)] {
            check::<T>(rig, Layout::padded(rows, cols, offset, padding), cols as u64);
        }
    }
}

fn short_rows<T: Number + MeanElement>(rig: &Rig) {
    check_shapes::<T>(
        rig,
        &[(1, 1), (5000, 1), (1025, 2), (7, 3), (4097, 4), (300, 5), (999, 8), (1, 15), (257, 16)],
    );
}

fn narrow_rows<T: Number + MeanElement>(rig: &Rig) {
    check_shapes::<T>(
        rig,
        &[(2, 17), (513, 31), (33, 33), (700, 61), (65, 127), (40, 256), (9, 1025)],
    );
}

fn many_rows<T: Number + MeanElement>(rig: &Rig) {
    check_shapes::<T>(rig, &[(4095, 19), (4096, 70), (70_001, 6)]);
    check::<T>(rig, Layout::padded(4101, rig.sized(270, 1100), 1, 3), 1);
}

fn few_long_rows<T: Number + MeanElement>(rig: &Rig) {
    check_shapes::<T>(rig, &[(1, 70_001), (3, 33_333), (37, 4099)]);
    check::<T>(rig, Layout::padded(2, rig.sized(400_001, 1_200_001), 1, 2), 1);
}

fn any_shape<T: Number + MeanElement>(rig: &Rig) {
    let shapes = prop_oneof![
        (1..40_usize, 1..40_usize),
        (1..8_usize, 1..9000_usize),
        (1..6000_usize, 1..24_usize),
        (1..300_usize, 1..300_usize)
    ];
    for_all(32, (shapes, 0..33_usize, 0..40_usize), |((rows, cols), offset, padding)| {
        check::<T>(rig, Layout::padded(rows, cols, offset, padding), offset as u64);
    });
}

/// Each field is a whole allocation, so the emulator and memcheck see any read past the last row.
fn every_alignment_of_start_and_pitch<T: Number + MeanElement>(rig: &Rig) {
    let lanes = 16 / size_of::<T>();
    for (offset, padding) in
        (0..lanes).flat_map(|offset| (0..lanes).map(move |padding| (offset, padding)))
    {
        let cols = [3, 21, 150][(offset + padding) % 3];
        check::<T>(rig, Layout::padded(35, cols, offset, padding), 2);
    }
}

fn window_of_sevens(rig: &Rig) {
    for offset in 0..=16 {
        let layout = Layout { offset, rows: 9, cols: 19, pitch: 48 };
        let mut field = layout.spread(&[7_u8; 9 * 19]);
        field.resize(9 * 48, 255);
        for over in OVERS {
            let means = rig.mean(&field, layout, over).unwrap();
            assert!(means.iter().all(|&mean| mean == 7.0), "{over:?} at {offset}: {means:?}");
        }
    }
}

fn mean_of_constant<T: Number + MeanElement>(rig: &Rig, value: T, rows: usize, cols: usize) -> f64 {
    rig.mean(&vec![value; rows * cols], Layout::dense(rows, cols), Over::All).unwrap()[0]
}

fn integer_sums_are_exact(rig: &Rig) {
    assert_eq!(mean_of_constant(rig, u16::MAX, 257, 256), 65535.0);
    assert_eq!(mean_of_constant(rig, u8::MAX, 4105, 4105), 255.0);
    // Long lines of the extremes overflow any narrow partial sum.
    for layout in [Layout::dense(70_000, 16), Layout::dense(2, 300_000)] {
        let len = layout.rows * layout.cols;
        check_field(rig, &vec![u8::MAX; len], layout);
        check_field(rig, &vec![u16::MAX; len], layout);
        check_field(rig, &vec![i32::MIN; len], layout);
    }
    let cancelling = [i32::MAX, i32::MIN, i32::MAX, -i32::MAX];
    assert_eq!(rig.mean(&cancelling, Layout::dense(1, 4), Over::All).unwrap(), [-0.25]);
}

fn many_ones_give_exactly_one(rig: &Rig) {
    assert_eq!(mean_of_constant(rig, 1.0_f32, 1, 1 << 25), 1.0);
}

/// Added one by one to the first, every later term would be rounded away.
fn small_terms_are_not_lost(rig: &Rig) {
    let mut terms = vec![1e-16; 1 << 20];
    terms[..16].fill(1.0);
    for cols in [1, 16, 1 << 20] {
        check_field(rig, &terms, Layout::dense(terms.len() / cols, cols));
    }
}

fn extreme_floats<T: Number + MeanElement>(rig: &Rig) {
    let highest = T::of(T::HIGHEST);
    assert_eq!(mean_of_constant(rig, highest, 1, 2), T::HIGHEST);
    let subnormal = T::of(0.25 / T::HIGHEST);
    for layout in
        [Layout::padded(3, 2, 0, 1), Layout::padded(50, 300, 1, 1), Layout::dense(1, 50_000)]
    {
        let len = layout.rows * layout.cols;
        check_field(rig, &layout.spread(&vec![highest; len]), layout);
        check_field(rig, &layout.spread(&vec![subnormal; len]), layout);
        let mixed =
            (0..len).map(|index| T::of(if index < len / 3 { T::LOWEST } else { T::HIGHEST }));
        check_field(rig, &layout.spread(&mixed.collect::<Vec<_>>()), layout);
    }
}

fn nan_and_infinity_propagate<T: Number + MeanElement>(rig: &Rig) {
    let infinity = f64::INFINITY;
    let pair =
        |pair: [f64; 2]| rig.mean(&pair.map(T::of), Layout::dense(1, 2), Over::All).unwrap()[0];
    assert_eq!(pair([1.0, infinity]), infinity);
    assert!(pair([infinity, -infinity]).is_nan());
    for layout in
        [Layout::padded(40, 3, 0, 0), Layout::padded(30, 70, 1, 1), Layout::dense(4, 20_000)]
    {
        for specials in
            [[infinity, 1.0], [-infinity, -infinity], [infinity, -infinity], [f64::NAN, 1.0]]
        {
            let mut field = layout.spread(&random_values::<T>(layout.rows * layout.cols, 3));
            field[layout.index(1, 0)] = T::of(specials[0]);
            field[layout.index(1, layout.cols - 1)] = T::of(specials[1]);
            check_field(rig, &field, layout);
        }
    }
}

fn bits_never_vary<T: Number + MeanElement>(rig: &Rig) {
    let layout = Layout::padded(301, 1003, 1, 2);
    // A wide range of magnitudes makes the order of a sum show.
    let cells = random_values::<f64>(301 * 1003, 5).into_iter().map(|value| T::of(value.powi(7)));
    let field = layout.spread(&cells.collect::<Vec<_>>());
    for over in OVERS {
        let first = rig.mean(&field, layout, over).unwrap();
        for _ in 0..3 {
            assert_same_bits(&rig.mean(&field, layout, over).unwrap(), &first, "a repeated mean");
        }
    }
}

fn pitch_is_in_bytes(rig: &Rig) {
    let field = [1.0, 2.0, 3.0, f32::NAN, 4.0, 5.0, 6.0];
    let mean = |pitch| rig.mean(&field, Layout { offset: 0, rows: 2, cols: 3, pitch }, Over::All);
    assert_eq!(mean(4).unwrap(), [3.5]);
    assert_invalid(mean(1), "in bytes");
}

fn mean_of_nothing_is_an_error(rig: &Rig) {
    for over in OVERS {
        assert_invalid(rig.mean::<f32>(&[], Layout::dense(0, 5), over), "nothing");
        assert_invalid(rig.mean::<f32>(&[], Layout::dense(5, 0), over), "nothing");
    }
}

fn column_major_and_windows(rig: &Rig) {
    let layout = Layout::padded(23, 41, 0, 2);
    let field = layout.spread(&random_values::<i32>(23 * 41, 6));
    let view = layout.host(&field).unwrap().transpose().window(5..35, 2..=20).unwrap();
    for over in OVERS {
        let expected = means(30, 19, over, |row, col| field[layout.index(col + 2, row + 5)]);
        let mut out = vec![0.0; expected.len()];
        rig.context().mean(view, over, &mut out).unwrap();
        assert_means(&out, &expected);
    }
}

fn bad_views_are_refused(rig: &Rig) {
    let cells = [1.0_f32; 6];
    let view = MatRef::new(&cells, 2, 3).unwrap();
    assert_invalid(rig.context().mean(view, Over::EachRow, &mut [0.0; 3]), "output");
    assert_invalid(MatRef::new(&cells, 2, 4), "8 elements");
    assert_invalid(MatRef::with_pitch(&cells, 1, 3, 14), "multiple of 4");
    assert_invalid(MatRef::new(&cells, usize::MAX, usize::MAX), "larger than any memory");
    assert_invalid(view.window(..3, ..), "range");
    // SAFETY: it has no elements.
    let null = unsafe { MatRef::<f32>::from_raw_parts(std::ptr::null(), 0, 5, 0) }.unwrap();
    assert_invalid(rig.context().mean(null, Over::All, &mut [0.0]), "nothing");
}
