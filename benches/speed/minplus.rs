//! The rows for the min-plus product.

use crate::gpu::Gpu;
use crate::harness::Bench;
use crate::row::Row;
use crate::timing::wall_seconds;
use ferrokern::cuda::{self, Buffer};
use ferrokern::{Context, MatMut, MatRef, Weight};
use ferrokern_test_support::{Number, Rng, minplus};

/// Relaxations a second, for `f32` with no negative weight.
const TARGET_RATE: f64 = 14.5e12;

/// A square C, which starts as "no edge", and factors of random weights from 1 to 1,000,000.
struct Product<T> {
    side: usize,
    depth: usize,
    a: Vec<T>,
    b: Vec<T>,
}

impl<T: Number + Weight> Product<T> {
    fn row(group: &str, side: usize, depth: usize) -> Row {
        Row::named(format!("{group}/minplus/{}/{side}x{depth}x{side}", T::NAME))
    }

    fn new(side: usize, depth: usize) -> Self {
        let mut rng = Rng::with_seed(1);
        let mut factor = || (0..side * depth).map(|_| T::of(1.0 + 999_999.0 * rng.f64())).collect();
        Self { side, depth, a: factor(), b: factor() }
    }

    /// Holds three rows of the result against the plain product.
    fn check(&self, read_row: impl Fn(usize) -> Vec<T>) {
        let Self { side, depth, .. } = *self;
        for row in [0, side / 3, side - 1] {
            let (a, c) = (&self.a[row * depth..][..depth], vec![T::NO_EDGE; side]);
            let expected = minplus::product(a, &self.b, &c, side);
            assert!(read_row(row).into_iter().map(Some).eq(expected), "row {row} is wrong");
        }
    }
}

pub fn gpu_rows(bench: &mut Bench, gpu: &Gpu) {
    fn row<T: Number + Weight>(bench: &mut Bench, gpu: &Gpu, rate: Option<f64>) {
        let (side, depth) = (bench.size(16_384, 100), bench.size(512, 10));
        let target = rate.map(|rate| (side * side * depth) as f64 / rate);
        bench.row(Product::<T>::row("gpu", side, depth).within(target), |repeat| {
            let product = Product::<T>::new(side, depth);
            let upload = |cells: &[T]| Buffer::from_slice(&gpu.device, cells).unwrap();
            let (a, b) = (upload(&product.a), upload(&product.b));
            let (empty, mut c) = (upload(&vec![T::NO_EDGE; side * side]), gpu.zeroed(side * side));
            let a = cuda::MatRef::from(&a).reshape(side, depth, 0).unwrap();
            let b = cuda::MatRef::from(&b).reshape(depth, side, 0).unwrap();
            repeat(&mut || {
                gpu.stream.copy(&empty, &mut c).unwrap();
                gpu.stream.synchronize().unwrap();
                let c = cuda::MatMut::from(&mut c).reshape(side, side, 0).unwrap();
                gpu.time(|| gpu.stream.minplus(a, b, c).unwrap())
            });
            product.check(|row| gpu.read(&c, row * side..(row + 1) * side));
        });
    }
    row::<f32>(bench, gpu, Some(TARGET_RATE));
    row::<i32>(bench, gpu, None);
    row::<f64>(bench, gpu, None);
}

pub fn cpu_rows(bench: &mut Bench, cpu: &Context) {
    fn row<T: Number + Weight>(bench: &mut Bench, cpu: &Context) {
        let (side, depth) = (bench.size(4096, 32), bench.size(512, 10));
        bench.row(Product::<T>::row("cpu", side, depth), |repeat| {
            let (product, mut c) = (Product::<T>::new(side, depth), vec![T::NO_EDGE; side * side]);
            let a = MatRef::new(&product.a, side, depth).unwrap();
            let b = MatRef::new(&product.b, depth, side).unwrap();
            repeat(&mut || {
                c.fill(T::NO_EDGE);
                let c = MatMut::new(&mut c, side, side).unwrap();
                wall_seconds(|| _ = cpu.minplus(a, b, c).unwrap())
            });
            product.check(|row| c[row * side..][..side].to_vec());
        });
    }
    row::<f32>(bench, cpu);
    row::<i32>(bench, cpu);
    row::<f64>(bench, cpu);
}
