//! mean, with weights or of the finite cells alone.

use crate::case::{assert_fails, assert_invalid, assert_same_bits, for_all};
use crate::mean::OVERS;
use crate::rig::{Layout, Memory, Rig};
use ferrokern::{ErrorKind, MatRef, MeanElement, MeanOptions, Over, Result, Weight, cuda};
use ferrokern_test_support::means::{assert_means, weighted_means};
use ferrokern_test_support::{Number, Rng, random_values};
use proptest::prop_oneof;

cases! {
    InBothMemories: every_type_of_weight<u8, u16, i32, f32, f64>;
    InBothMemories: any_shape<i32, f32, f64>;
    InBothMemories: long_lines<f32, f64>;
    InBothMemories: trips_that_cannot_be_made;
    InBothMemories: nothing_counted_is_nan;
    InBothMemories: whole_numbers_are_exact;
    InBothMemories: small_terms_are_not_lost;
    InBothMemories: products_may_leave_the_range;
    InBothMemories: invalid_weights_change_nothing<i32, f32, f64>;
    InBothMemories: bits_never_vary;
    InBothMemories: shapes_must_fit;
    OnHost: either_may_be_column_major;
    OnHost: no_options_give_the_plain_mean;
    OnDevice: one_view_may_be_its_own_weights;
}

/// What an output holds before the call.
const UNTOUCHED: f64 = -77.0;

/// A matrix, with poison in its padding.
struct Field<T> {
    cells: Vec<T>,
    layout: Layout,
}

impl<T: Number> Field<T> {
    fn new(layout: Layout, cells: &[T]) -> Self {
        Self { cells: layout.spread(cells), layout }
    }

    fn row(cells: &[T]) -> Self {
        Self::new(Layout::dense(1, cells.len()), cells)
    }

    /// About `rare` cells in all are not finite, where the type has such values.
    fn values(layout: Layout, rare: usize) -> Self {
        let (mut cells, mut rng) = (random_values(layout.rows * layout.cols, 1), Rng::with_seed(2));
        for special in [f64::INFINITY, f64::NAN, f64::NEG_INFINITY].into_iter().cycle().take(rare) {
            let at = rng.usize(..cells.len());
            cells[at] = T::of(special);
        }
        Self::new(layout, &cells)
    }

    /// A quarter of them are 0.
    fn weights(layout: Layout) -> Self {
        let weights = random_values::<f64>(layout.rows * layout.cols, 3);
        Self::new(layout, &weights.iter().map(|weight| T::of(weight.max(0.0))).collect::<Vec<_>>())
    }

    /// One row or one column repeats.
    fn at(&self, row: usize, col: usize) -> T {
        self.cells[self.layout.index(row % self.layout.rows, col % self.layout.cols)]
    }

    fn view(&self) -> MatRef<'_, T> {
        self.layout.host(&self.cells).unwrap()
    }
}

const NO_WEIGHTS: Option<&Field<f64>> = None;

/// The means, and the weights that they counted.
fn means<T: Number + MeanElement, W: Number + Weight>(
    rig: &Rig,
    matrix: &Field<T>,
    weights: Option<&Field<W>>,
    finite_only: bool,
    over: Over,
) -> Result<[Vec<f64>; 2]> {
    let len = matrix.layout.means(over);
    // The cell on each side shows a stray write.
    let (mut out, mut counted) = (vec![UNTOUCHED; len + 2], vec![UNTOUCHED; len + 2]);
    let result = if rig.memory == Memory::Host {
        let mut options =
            MeanOptions::new().finite_only(finite_only).counted(&mut counted[1..=len]);
        if let Some(weights) = weights {
            options = options.weights(weights.view());
        }
        let report = rig.context().mean_with(matrix.view(), over, &mut out[1..=len], options);
        report.map(|report| assert_eq!(report.backend(), rig.backend()))
    } else {
        let (stream, values) = (rig.stream(), rig.buffer(&matrix.cells));
        let weights = weights.map(|weights| (weights.layout, rig.buffer(&weights.cells)));
        let (mut means, mut totals) = (rig.buffer(&out), rig.buffer(&counted));
        let mut options =
            cuda::MeanOptions::new().finite_only(finite_only).counted(totals.slice_mut(1..=len)?);
        if let Some((layout, weights)) = &weights {
            options = options.weights(layout.device(weights)?);
        }
        let values = matrix.layout.device(&values)?;
        let result = stream.mean_with(values, over, means.slice_mut(1..=len)?, options);
        (out, counted) = (stream.to_vec(&means)?, stream.to_vec(&totals)?);
        result
    };
    for output in [&out, &counted] {
        assert_eq!([output[0], output[len + 1]], [UNTOUCHED; 2], "a write outside the output");
        assert!(result.is_ok() || output.iter().all(|&cell| cell == UNTOUCHED), "an error wrote");
    }
    result.map(|()| [out, counted].map(|output| output[1..=len].to_vec()))
}

fn check_fields<T: Number + MeanElement, W: Number + Weight>(
    rig: &Rig,
    matrix: &Field<T>,
    weights: Option<&Field<W>>,
    finite_only: bool,
) {
    let (layout, of_weights) = (matrix.layout, weights.map(|weights| weights.layout));
    for over in OVERS {
        trying!("{over:?} of {layout:?}, {} weights {of_weights:?}, {finite_only}", W::NAME);
        let expected = weighted_means(layout.rows, layout.cols, over, finite_only, |row, col| {
            (matrix.at(row, col), weights.map_or(1.0, |weights| weights.at(row, col).to_f64()))
        });
        let actual = means(rig, matrix, weights, finite_only, over).unwrap();
        actual.iter().zip(&expected).for_each(|(actual, expected)| assert_means(actual, expected));
    }
}

/// A weight for each cell, one row and one column. Only a dense matrix gets dense weights.
fn weight_layouts(Layout { rows, cols, pitch, .. }: Layout) -> [Layout; 3] {
    let padding = (pitch - cols) * 2;
    [(rows, cols), (1, cols), (rows, 1)].map(|(rows, cols)| Layout::padded(rows, cols, 1, padding))
}

/// Checks every mean with no weights, and with each shape of them.
pub fn check<T: Number + MeanElement, W: Number + Weight>(
    rig: &Rig,
    layout: Layout,
    finite_only: bool,
) {
    let matrix =
        Field::<T>::values(layout, if finite_only { layout.rows + layout.cols } else { 2 });
    check_fields(rig, &matrix, NO_WEIGHTS, finite_only);
    for layout in weight_layouts(layout) {
        check_fields(rig, &matrix, Some(&Field::<W>::weights(layout)), finite_only);
    }
}

fn every_type_of_weight<T: Number + MeanElement>(rig: &Rig) {
    for (layout, finite_only) in [
        (Layout::dense(1, 1), false),
        (Layout::dense(67, 71), true),
        (Layout::padded(5, 531, 3, 1), false),
    ] {
        check::<T, i32>(rig, layout, finite_only);
        check::<T, f32>(rig, layout, finite_only);
        check::<T, f64>(rig, layout, finite_only);
    }
}

fn any_shape<T: Number + MeanElement>(rig: &Rig) {
    let shapes = prop_oneof![
        (1..40_usize, 1..40_usize),
        (1..6_usize, 1..5000_usize),
        (1..3000_usize, 1..10_usize),
        (1..150_usize, 1..150_usize)
    ];
    for_all(16, (shapes, 0..5_usize, 0..3_usize), |((rows, cols), offset, padding)| {
        check::<T, f32>(rig, Layout::padded(rows, cols, offset, padding), offset > 0);
    });
}

/// These have so many partial sums that adding them up takes several launches.
fn long_lines<T: Number + MeanElement>(rig: &Rig) {
    let long = 140_001;
    for layout in [Layout::padded(2, long, 1, 2), Layout::dense(long, 1), Layout::dense(1100, 130)]
    {
        check::<T, f64>(rig, layout, true);
    }
    if rig.sized(false, true) {
        check::<T, f32>(rig, Layout::padded(1101, 2100, 1, 3), true);
    }
}

/// The one mean of a row, and the weight that it counted.
fn of_row<T: Number + MeanElement>(
    rig: &Rig,
    row: &[T],
    weights: &[f64],
    finite_only: bool,
) -> [f64; 2] {
    let weights = Field::row(weights);
    means(rig, &Field::row(row), Some(&weights), finite_only, Over::All).unwrap().map(|one| one[0])
}

fn trips_that_cannot_be_made(rig: &Rig) {
    let (infinity, trips) = (f32::INFINITY, [30.0, 10.0, 5.0]);
    assert_eq!(of_row(rig, &[10.0, 20.0, infinity], &trips, true), [12.5, 40.0]);
    assert_eq!(of_row(rig, &[10.0, 20.0, infinity], &trips, false), [f64::INFINITY, 45.0]);
    assert_eq!(of_row(rig, &[10, 20, i32::MAX], &trips, true), [12.5, 40.0]);
    assert_eq!(of_row(rig, &[i32::MAX], &[2.0], false), [i32::MAX.into(), 2.0]);
    assert_eq!(of_row(rig, &[u8::MAX], &[2.0], true), [255.0, 2.0]);
    assert_eq!(of_row(rig, &[infinity, 4.0, f32::NAN], &[0.0, 3.0, -0.0], false), [4.0, 3.0]);
}

fn nothing_counted_is_nan(rig: &Rig) {
    for [mean, counted] in
        [of_row(rig, &[1, 2], &[0.0; 2], false), of_row(rig, &[i32::MAX, 2], &[1.0, 0.0], true)]
    {
        assert!(mean.is_nan() && counted == 0.0, "{mean} of a weight of {counted}");
    }
}

fn whole_numbers_are_exact(rig: &Rig) {
    let cancelling = [i32::MAX - 1, i32::MIN, i32::MAX, 1, 0].repeat(20_000);
    let found = means(rig, &Field::row(&cancelling), NO_WEIGHTS, true, Over::All).unwrap();
    assert_eq!(found, [[-0.25], [80_000.0]]);
}

/// Added one by one to the first, every later weight would be rounded away.
fn small_terms_are_not_lost(rig: &Rig) {
    let mut weights = vec![1e-16; 1 << 18];
    weights[..16].fill(1.0);
    for cols in [1, 16, 1 << 18] {
        let layout = Layout::dense(weights.len() / cols, cols);
        let matrix = Field::<u8>::values(layout, 0);
        check_fields(rig, &matrix, Some(&Field::new(layout, &weights)), false);
    }
}

fn products_may_leave_the_range(rig: &Rig) {
    let (huge, tiny) = (f64::MAX, f64::from_bits(3));
    let layout = Layout::padded(9, 300, 1, 1);
    for value in [huge, -1e200, 0.3, 0.0, 1e-200, f64::MIN_POSITIVE, f64::INFINITY] {
        for weight in [huge, 1e200, 0.7, 1e-200, tiny] {
            let matrix = Field::new(layout, &vec![value; 9 * 300]);
            for (layout, over) in
                weight_layouts(layout).into_iter().flat_map(|it| OVERS.map(|over| (it, over)))
            {
                trying!("{over:?} of {value:e} with weights of {weight:e} at {layout:?}");
                let weights = Field::new(layout, &vec![weight; layout.rows * layout.cols]);
                let [means, counted] = means(rig, &matrix, Some(&weights), false, over).unwrap();
                let total = weight * (9 * 300 / means.len()) as f64;
                let near = |a: f64, b: f64| a == b || (a / b - 1.0).abs() < 1e-12;
                assert!(means.iter().all(|&mean| near(mean, value)), "{means:?}");
                assert!(counted.iter().all(|&counted| near(counted, total)), "{counted:?}");
            }
        }
    }
    // The light cell decides the mean, and a cell that is left out takes its weight with it.
    let [mean, _] = of_row(rig, &[1e300, 0.0], &[1e-200, 1e200], false);
    assert!((mean / 1e-100 - 1.0).abs() < 1e-12, "{mean:e}");
    assert_eq!(of_row(rig, &[f64::NAN, 0.25], &[huge, tiny], true), [0.25, tiny]);
    assert_eq!(of_row(rig, &[f64::INFINITY, -huge], &[tiny, huge], false)[0], f64::INFINITY);
}

fn invalid_weights_change_nothing<W: Number + Weight>(rig: &Rig) {
    let invalid: &[f64] =
        if W::EPSILON == 0.0 { &[-1.0] } else { &[-1e-30, f64::NAN, f64::INFINITY] };
    for layout in [Layout::dense(3, 2), Layout::padded(21, 1300, 1, 2), Layout::dense(90, 70)] {
        // A weight is an error even where its cell is left out.
        let matrix = Field::new(layout, &vec![f32::INFINITY; layout.rows * layout.cols]);
        for (layout, &weight) in weight_layouts(layout).into_iter().zip(invalid.iter().cycle()) {
            let (mut weights, first) =
                (Field::<W>::weights(layout), (layout.rows / 2, layout.cols / 3));
            weights.cells[layout.index(first.0, first.1)] = W::of(weight);
            weights.cells[layout.index(layout.rows - 1, layout.cols - 1)] = W::of(weight);
            for over in OVERS {
                trying!("{over:?} with a weight of {weight} in {layout:?}");
                let result = means(rig, &matrix, Some(&weights), true, over);
                let error =
                    assert_fails(result, ErrorKind::InvalidInput, "negative, NaN or infinite");
                assert_eq!(error.cell(), Some(first));
            }
        }
    }
}

fn bits_never_vary(rig: &Rig) {
    let layout = Layout::padded(601, 1003, 1, 2);
    let (matrix, weights) = (Field::<f64>::values(layout, 99), Field::<f64>::weights(layout));
    for over in OVERS {
        let take = || means(rig, &matrix, Some(&weights), true, over).unwrap().concat();
        assert_same_bits(&take(), &take(), "a repeated mean");
    }
}

fn shapes_must_fit(rig: &Rig) {
    let matrix = Field::<f32>::values(Layout::dense(2, 3), 0);
    for (rows, cols) in [(3, 2), (1, 2), (3, 1), (1, 1), (1, 6)] {
        let weights = Field::<f32>::weights(Layout::dense(rows, cols));
        assert_invalid(means(rig, &matrix, Some(&weights), false, Over::All), "the weights are");
    }
    let nothing = Field::<f32> { cells: Vec::new(), layout: Layout::dense(0, 3) };
    assert_invalid(means(rig, &nothing, NO_WEIGHTS, true, Over::All), "nothing");
    let mut counted = [0.0; 3];
    let options = MeanOptions::new().counted(&mut counted);
    let result = rig.context().mean_with(matrix.view(), Over::EachRow, &mut [0.0; 2], options);
    assert_invalid(result, "counted weights need 2");
}

fn either_may_be_column_major(rig: &Rig) {
    fn stored<T: Number>(
        make: impl Fn(Layout) -> Field<T>,
        shape: (usize, usize),
        turned: bool,
    ) -> Field<T> {
        let (rows, cols) = if turned { (shape.1, shape.0) } else { shape };
        make(Layout::padded(rows, cols, 1, 2))
    }
    fn view<T: Number>(field: &Field<T>, turned: bool) -> MatRef<'_, T> {
        if turned { field.view().transpose() } else { field.view() }
    }
    fn at<T: Number>(field: &Field<T>, turned: bool, row: usize, col: usize) -> T {
        if turned { field.at(col, row) } else { field.at(row, col) }
    }
    let (rows, cols) = (23, 41);
    for turned in [(false, true), (true, false), (true, true)] {
        let matrix = stored(|layout| Field::<i32>::values(layout, 30), (rows, cols), turned.0);
        for shape in [(rows, cols), (1, cols), (rows, 1)] {
            let mut weights = stored(Field::<f32>::weights, shape, turned.1);
            let take = |weights: &Field<f32>, over, out: &mut [f64]| {
                let options = MeanOptions::new().weights(view(weights, turned.1)).finite_only(true);
                rig.context().mean_with(view(&matrix, turned.0), over, out, options)
            };
            for over in OVERS {
                trying!("{over:?} with weights of {shape:?}, transposed: {turned:?}");
                let [expected, _] = weighted_means(rows, cols, over, true, |row, col| {
                    (at(&matrix, turned.0, row, col), at(&weights, turned.1, row, col).into())
                });
                let mut out = vec![UNTOUCHED; expected.len()];
                take(&weights, over, &mut out).unwrap();
                assert_means(&out, &expected);
            }
            *weights.cells.last_mut().unwrap() = -1.0;
            let error = take(&weights, Over::All, &mut [0.0]).unwrap_err();
            assert_eq!(error.cell(), Some((shape.0 - 1, shape.1 - 1)));
        }
    }
}

fn no_options_give_the_plain_mean(rig: &Rig) {
    let (matrix, mut out) = (Field::<f64>::values(Layout::dense(7, 900), 0), [0.0; 7]);
    rig.context().mean_with(matrix.view(), Over::EachRow, &mut out, MeanOptions::new()).unwrap();
    let plain = rig.mean(&matrix.cells, matrix.layout, Over::EachRow).unwrap();
    assert_same_bits(&out, &plain, "a mean with no options");
}

fn one_view_may_be_its_own_weights(rig: &Rig) {
    let (stream, values, mut out) = (rig.stream(), rig.buffer(&[1, 3]), rig.buffer(&[0.0]));
    for (options, expected) in
        [(cuda::MeanOptions::new().weights(&values), 2.5), (cuda::MeanOptions::new(), 2.0)]
    {
        stream.mean_with(&values, Over::All, &mut out, options).unwrap();
        assert_eq!(stream.to_vec(&out).unwrap(), [expected]);
    }
}
