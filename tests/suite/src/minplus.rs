//! The min-plus product.

use crate::case::{assert_fails, assert_invalid, assert_same_bits, for_all};
use crate::paths::{Weights, huge_unit};
use crate::rig::{Layout, Memory, Rig, Target};
use ferrokern::{Backend, Context, ErrorKind, MatMut, MatRef, Result, Weight};
use ferrokern_test_support::{Number, Rng, driver, emulator, minplus};
use proptest::sample::select;

cases! {
    InBothMemories: each_family_at_the_edges_of_tiles<i32, f32, f64>;
    InBothMemories: any_shape<i32, f32, f64>;
    InBothMemories: long_sides<i32, f64>;
    OnDevice: large_tiles<i32, f32, f64>;
    OnHost: any_operand_may_be_column_major<i32, f32, f64>;
    InBothMemories: invalid_weight_is_named<f32, f64>;
    InBothMemories: overflow_is_named_unless_another_way_is_shorter<i32, f32, f64>;
    InBothMemories: limits_of_i32;
    InBothMemories: tiny_f64_beside_huge;
    InBothMemories: negative_zero_is_zero;
    InBothMemories: empty_and_unequal_shapes;
    OnHost: windows_of_one_matrix;
    OnEmulator: failing_driver_changes_nothing;
    OnDevice: auto_takes_the_gpu_for_large_work;
}

/// Rows, depth and columns.
pub type Shape = (usize, usize, usize);

/// Dense row-major `a`, `b` and `c`.
#[derive(Clone)]
pub struct Operands<T> {
    shape: Shape,
    cells: [Vec<T>; 3],
}

impl<T: Number + Weight> Operands<T> {
    /// A third of the cells are "no edge".
    pub fn random(weights: Weights, shape: Shape, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut weight = || match weights {
            _ if rng.u8(..3) == 0 => f64::INFINITY,
            Weights::Small => rng.u8(..).into(),
            Weights::Full => rng.f64() * 1e6,
            Weights::Signed => rng.f64() * 1e6 - 3e5,
            Weights::Huge => (rng.f64() * 7.8 - 3.9) * huge_unit::<T>(),
        };
        let cells =
            sides(shape).map(|(rows, cols)| (0..rows * cols).map(|_| T::of(weight())).collect());
        Self { shape, cells }
    }

    /// All are "no edge" but these, given as operand, row, column and weight.
    fn sparse(shape: Shape, weights: &[(usize, usize, usize, f64)]) -> Self {
        let mut cells = sides(shape).map(|(rows, cols)| vec![T::NO_EDGE; rows * cols]);
        for &(operand, row, col, weight) in weights {
            cells[operand][row * sides(shape)[operand].1 + col] = T::of(weight);
        }
        Self { shape, cells }
    }

    /// Multiplies them with `padding` and poison around each row, and returns `c` as it is then.
    fn run(&self, rig: &Rig, padding: usize) -> (Result<()>, Vec<T>) {
        let layouts @ [at_a, at_b, at_c] = [0, 1, 2].map(|operand| {
            let (rows, cols) = sides(self.shape)[operand];
            Layout::padded(rows, cols, padding * operand, padding * (3 - operand))
        });
        let [a, b, mut c] = [0, 1, 2].map(|operand| layouts[operand].spread(&self.cells[operand]));
        let result = if rig.memory == Memory::Host {
            let (a, b) = (at_a.host(&a).unwrap(), at_b.host(&b).unwrap());
            let result = rig.context().minplus(a, b, at_c.host_mut(&mut c).unwrap());
            result.map(|report| assert_eq!(report.backend(), rig.backend()))
        } else {
            let (stream, [a, b, mut out]) = (rig.stream(), [&a, &b, &c].map(|it| rig.buffer(it)));
            let (a, b) = (at_a.device(&a).unwrap(), at_b.device(&b).unwrap());
            let result = stream.minplus(a, b, at_c.device_mut(&mut out).unwrap());
            c = stream.to_vec(&out).unwrap();
            result
        };
        (result, at_c.gather(&c))
    }

    /// Every cell of the result, or the first that overflows.
    fn expected(&self) -> Result<Vec<T>, (usize, usize)> {
        let ([a, b, c], cols) = (&self.cells, self.shape.2);
        let cells = minplus::product(a, b, c, cols).into_iter().enumerate();
        cells.map(|(index, cell)| cell.ok_or((index / cols, index % cols))).collect()
    }

    /// Holds the outcome against the reference, and returns it.
    pub fn check(&self, rig: &Rig, padding: usize) -> Result<Vec<T>, (usize, usize)> {
        trying!("{} of {:?} with padding {padding}", T::NAME, self.shape);
        let ((result, c), expected) = (self.run(rig, padding), self.expected());
        match &expected {
            Ok(cells) => {
                result.unwrap();
                assert_same_bits(&c, cells, "the product");
            }
            Err(cell) => {
                let error = assert_fails(result, ErrorKind::Overflow, T::NAME);
                assert_eq!(error.cell(), Some(*cell));
                if rig.memory == Memory::Host {
                    assert_same_bits(&c, &self.cells[2], "c changed in a failure");
                }
            }
        }
        expected
    }
}

fn sides((rows, depth, cols): Shape) -> [(usize, usize); 3] {
    [(rows, depth), (depth, cols), (rows, cols)]
}

fn each_family_at_the_edges_of_tiles<T: Number + Weight>(rig: &Rig) {
    for weights in Weights::ALL {
        trying!("{weights:?}");
        for shape in
            [(1, 1, 1), (64, 32, 64), (63, 33, 65), (65, 31, 63), (5, 129, 513), (257, 3, 7)]
        {
            Operands::<T>::random(weights, shape, 1).check(rig, shape.0 % 2).unwrap();
        }
    }
}

fn any_shape<T: Number + Weight>(rig: &Rig) {
    let side = || 1..rig.sized(100, 400_usize);
    let inputs = (select(&Weights::ALL), (side(), side(), side()), 0..4_usize, 0..1000_u64);
    for_all(rig.sized(12, 48), inputs, |(weights, shape, padding, seed)| {
        Operands::<T>::random(weights, shape, seed).check(rig, padding).unwrap();
    });
}

/// Each takes more than one launch.
fn long_sides<T: Number + Weight>(rig: &Rig) {
    for shape in [(16_390, 2, 2), (2, 2, 16_390), (3, 4100, 2)] {
        let mut operands = Operands::<T>::random(Weights::Full, shape, 2);
        // The very last cell of each factor decides one of the result.
        for factor in &mut operands.cells[..2] {
            *factor.last_mut().unwrap() = T::of(0.0);
        }
        assert_eq!(operands.check(rig, 1).unwrap().last(), Some(&T::of(0.0)));
    }
}

/// The least work that gets large tiles. It has part of a tile at each edge.
pub fn shape_for_large_tiles() -> Shape {
    let tiles = (8 * driver::multiprocessors() - 1).isqrt() + 1;
    (tiles * 128 - 5, 35, tiles * 128 - 9)
}

fn large_tiles<T: Number + Weight>(rig: &Rig) {
    for weights in [Weights::Full, Weights::Signed] {
        Operands::<T>::random(weights, shape_for_large_tiles(), 3).check(rig, 1).unwrap();
    }
}

fn transposed<T: Copy>(cells: &[T], rows: usize) -> Vec<T> {
    let cols = cells.len() / rows;
    (0..cells.len()).map(|index| cells[index % rows * cols + index / rows]).collect()
}

impl<T: Number + Weight> Operands<T> {
    /// As [`Self::run`] on host memory, with the operands that `flips` names stored by columns.
    fn run_flipped(&self, rig: &Rig, flips: [bool; 3]) -> (Result<()>, Vec<T>) {
        let stored = |operand: usize| match (sides(self.shape)[operand], &self.cells[operand]) {
            ((rows, cols), cells) if flips[operand] => (transposed(cells, rows), cols, rows),
            ((rows, cols), cells) => (cells.clone(), rows, cols),
        };
        let [a, b, (mut c, rows, cols)] = [0, 1, 2].map(stored);
        let [a, b] = [(&a, flips[0]), (&b, flips[1])].map(|((cells, rows, cols), flip)| {
            let view = MatRef::new(cells, *rows, *cols).unwrap();
            if flip { view.transpose() } else { view }
        });
        let out = MatMut::new(&mut c, rows, cols).unwrap();
        let result = rig.context().minplus(a, b, if flips[2] { out.transpose() } else { out });
        (result.map(drop), if flips[2] { transposed(&c, rows) } else { c })
    }
}

fn any_operand_may_be_column_major<T: Number + Weight>(rig: &Rig) {
    let huge = 5.0 * huge_unit::<T>();
    let overflowing = Operands::<T>::sparse((3, 4, 5), &[(0, 1, 2, huge), (1, 2, 4, huge)]);
    for bits in 0..8 {
        let flips = [1, 2, 4].map(|bit| bits & bit != 0);
        trying!("{flips:?}");
        let operands = Operands::<T>::random(Weights::ALL[bits % 3 + 1], (37, 41, 70), 4);
        let (result, c) = operands.run_flipped(rig, flips);
        result.unwrap();
        assert_same_bits(&c, &operands.expected().unwrap(), "the product");
        assert_eq!(overflowing.run_flipped(rig, flips).0.unwrap_err().cell(), Some((1, 4)));
    }
}

fn invalid_weight_is_named<T: Number + Weight>(rig: &Rig) {
    let cells = [(0, 0, 0), (0, 2, 16_400), (1, 16_400, 1), (2, 1, 1), (2, 2, 0)];
    for ((operand, row, col), weight) in cells.into_iter().zip([f64::NAN, -f64::INFINITY].repeat(3))
    {
        let arcs = [(0, 0, 1, 1.0), (1, 1, 0, 1.0), (operand, row, col, weight)];
        let operands = Operands::<T>::sparse((3, 16_401, 2), &arcs);
        let mut outcomes = vec![operands.run(rig, 1)];
        outcomes.extend((rig.memory == Memory::Host).then(|| operands.run_flipped(rig, [true; 3])));
        for (result, c) in outcomes {
            let error =
                assert_fails(result, ErrorKind::InvalidInput, ["in a", "in b", "in c"][operand]);
            assert_eq!(error.cell(), Some((row, col)));
            assert_same_bits(&c, &operands.cells[2], "c changed in a failure");
        }
    }
}

fn overflow_is_named_unless_another_way_is_shorter<T: Number + Weight>(rig: &Rig) {
    let (shape, huge) = ((70, 3, 600), 5.0 * huge_unit::<T>());
    let check = |weights: &[_]| Operands::<T>::sparse(shape, weights).check(rig, 1).map(drop);
    for weight in [huge, -huge] {
        let two = [(0, 69, 0, weight), (1, 0, 1, weight), (0, 2, 1, weight), (1, 1, 599, weight)];
        assert_eq!(check(&two), Err((2, 599)));
    }
    let [first, second] = [(0, 2, 1, huge), (1, 1, 599, huge)];
    assert_eq!(check(&[first, second, (2, 2, 599, huge)]), Ok(()));
    assert_eq!(check(&[first, second, (0, 2, 2, 1.0), (1, 2, 599, 1.0)]), Ok(()));
}

/// The one cell of `min(c, a + b)`.
fn least<T: Number + Weight>(rig: &Rig, a: f64, b: f64, c: f64) -> Option<T> {
    let operands = Operands::<T>::sparse((1, 1, 1), &[(0, 0, 0, a), (1, 0, 0, b), (2, 0, 0, c)]);
    operands.check(rig, 0).ok().map(|cells| cells[0])
}

fn limits_of_i32(rig: &Rig) {
    let (highest, lowest, none) = (f64::from(i32::MAX), f64::from(i32::MIN), f64::INFINITY);
    assert_eq!(least(rig, highest - 8.0, 7.0, none), Some(i32::MAX - 1));
    assert_eq!(least::<i32>(rig, highest - 7.0, 7.0, none), None);
    assert_eq!(least(rig, lowest + 7.0, -7.0, none), Some(i32::MIN));
    assert_eq!(least::<i32>(rig, lowest + 7.0, -8.0, none), None);
    // "No edge" is infinity, not a large number.
    assert_eq!(least(rig, none, -5.0, none), Some(i32::MAX));
    // An odd number that `f32` cannot hold.
    assert_eq!(least(rig, -1.0, 2.0, -16_777_217.0), Some(-16_777_217));
}

fn tiny_f64_beside_huge(rig: &Rig) {
    let tiny = f64::from_bits(3);
    let weights = [(0, 0, 0, tiny), (1, 0, 0, tiny), (0, 0, 1, f64::MAX), (1, 1, 0, f64::MAX)];
    assert_eq!(Operands::<f64>::sparse((1, 2, 1), &weights).check(rig, 0), Ok(vec![2.0 * tiny]));
}

/// Its bits would order after every other number's.
fn negative_zero_is_zero(rig: &Rig) {
    for (a, c) in [(-0.0, 1.0), (1.0, -0.0)] {
        assert_eq!(least::<f32>(rig, a, -0.0, c).map(f32::to_bits), Some(0));
    }
}

fn empty_and_unequal_shapes(rig: &Rig) {
    let run = |[a, b, c]: [(usize, usize); 3]| -> Result<Vec<i32>> {
        let mut out = vec![7; 6];
        if rig.memory == Memory::Host {
            let (a, b) = (MatRef::new(&[1; 6], a.0, a.1)?, MatRef::new(&[1; 6], b.0, b.1)?);
            rig.context().minplus(a, b, MatMut::new(&mut out, c.0, c.1)?)?;
            return Ok(out);
        }
        let (stream, ones, mut out) = (rig.stream(), rig.buffer(&[1; 6]), rig.buffer(&out));
        let view = |(rows, cols)| ones.slice(..)?.reshape(rows, cols, 0);
        stream.minplus(view(a)?, view(b)?, out.slice_mut(..)?.reshape(c.0, c.1, 0)?)?;
        stream.to_vec(&out)
    };
    assert_eq!(run(sides((2, 1, 3))).unwrap(), [2; 6]);
    for shape in [(0, 2, 3), (2, 0, 3), (2, 3, 0), (0, 0, 0)] {
        assert_eq!(run(sides(shape)).unwrap(), [7; 6]);
    }
    assert_invalid(run([(2, 3), (2, 3), (2, 3)]), "a is 2 x 3, b is 2 x 3 and c is 2 x 3");
    assert_invalid(run([(2, 1), (1, 3), (3, 2)]), "c is 3 x 2");
    assert_invalid(run(sides((0, 1 << 31, 0))), "sides of up to 2147483647");
}

fn windows_of_one_matrix(rig: &Rig) {
    let mut cells = [1, 2, 50, 60, 3, 4, 70, 4];
    let start = cells.as_mut_ptr();
    // SAFETY: every window lies within the array, and a call that would alias is refused.
    let run = |first_col| unsafe {
        let factor = MatRef::from_raw_parts(start, 2, 2, 16)?;
        rig.context().minplus(
            factor,
            factor,
            MatMut::from_raw_parts(start.add(first_col), 2, 2, 16)?,
        )
    };
    assert_invalid(run(0), "overlaps a");
    assert_invalid(run(1), "overlaps a");
    run(2).unwrap();
    assert_eq!(cells, [1, 2, 2, 3, 3, 4, 4, 4]);
}

fn failing_driver_changes_nothing(rig: &Rig) {
    let (rig, operands) =
        (&rig.in_memory(Memory::Host), Operands::<i32>::random(Weights::Huge, (3, 4, 5), 5));
    operands.check(rig, 1).unwrap();
    for successes in 0.. {
        emulator::fail(None, successes, 999);
        let (result, c) = operands.run(rig, 1);
        let failed = emulator::stop_failing();
        trying!("a failure of {failed:?} after {successes} calls");
        let expected =
            if result.is_ok() { &operands.expected().unwrap() } else { &operands.cells[2] };
        assert_same_bits(&c, expected, "c");
        if failed.is_none() {
            assert!(result.is_ok() && successes > 10);
            break;
        }
    }
}

fn auto_takes_the_gpu_for_large_work(rig: &Rig) {
    let context = Context::builder().backend(Backend::Auto).threads(1).build().unwrap();
    context.device().unwrap();
    let run = |side: usize, weight: f32| {
        let (ones, mut c) = (vec![1.0; side * side], vec![weight; side * side]);
        let factor = MatRef::new(&ones, side, side)?;
        let report = context.minplus(factor, factor, MatMut::new(&mut c, side, side)?)?;
        assert!(c.iter().all(|&cell| cell == 2.0));
        Ok(report.backend())
    };
    let large = if rig.target == Target::Gpu { 1000 } else { 300 };
    assert_eq!([run(8, 9.0).unwrap(), run(large, 9.0).unwrap()], [Backend::Cpu, Backend::Cuda]);
    assert_invalid(run(large, f32::NAN), "in c");
}
