//! Decides whether work on host memory is faster on the GPU. `docs/performance.md` has the
//! measurements behind the constants.

use crate::cuda::STAGED_FROM_BYTES;
use crate::cuda::offload::Speed;
use crate::element::Scalar;
use crate::network::plan::GpuRates;
use crate::paths::{Graphs, Product};
use std::sync::atomic::{AtomicU64, Ordering};

/// One CPU thread's time for a relaxation and for a cell, with 4-byte weights.
const CPU_RELAXATION_SECONDS: f64 = 1.0 / 25e9;
const CPU_CELL_SECONDS: f64 = 2e-9;
/// Waking the other threads, and waiting for the last.
const CPU_SHARING_SECONDS: f64 = 0.3e-3;
/// The vertices that a graph needs for each CPU thread that it keeps busy.
const VERTICES_PER_THREAD: f64 = 220.0;
/// The cells of a product that keep one CPU thread busy, and one multiprocessor.
const PRODUCT_CELLS_PER_WORKER: f64 = 4096.0;

/// What a multiprocessor relaxes in one tick of its clock, with 4-byte weights.
const GPU_RELAXATIONS_PER_TICK: f64 = 50.0;
/// What any call on the GPU takes, and what the rounds of a solve add for each vertex.
const GPU_CALL_SECONDS: f64 = 70e-6;
const GPU_VERTEX_SECONDS: f64 = 0.3e-6;
/// Bytes of matrix a second, there and back: through the driver, and staged by threads.
const SMALL_LINK_RATE: f64 = 2.5e9;
const STAGED_LINK_RATE: f64 = 8e9;
/// Starting the driver and loading kernels.
const START_SECONDS: f64 = 0.3;

/// An H100, which stands for a GPU that is not open yet.
const FAST_GPU: Speed = Speed { multiprocessors: 132, clock_khz: 1_980_000, f64_ratio: 2 };

/// What calls in this process would have saved had the driver been running.
static FORGONE_MICROSECONDS: AtomicU64 = AtomicU64::new(0);

/// The rates of an open GPU, or those of a fast one that is still to be started.
pub fn network_rates(open: Option<Speed>) -> GpuRates {
    /// What the whole `f64` solve reaches of the rate that the GPU's ratio suggests.
    const EFFICIENCY: f64 = 0.72;
    let gpu = open.unwrap_or(FAST_GPU);
    let ticks = f64::from(gpu.multiprocessors) * f64::from(gpu.clock_khz) * 1e3;
    GpuRates {
        start_seconds: if open.is_some() { 0.0 } else { START_SECONDS },
        dense_rate: EFFICIENCY * ticks * GPU_RELAXATIONS_PER_TICK / f64::from(gpu.f64_ratio.max(2)),
        size: f64::from(gpu.multiprocessors) / f64::from(FAST_GPU.multiprocessors),
    }
}

/// The size of a call.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    scalar: Scalar,
    relaxations: f64,
    /// The cells of all its matrices.
    cells: usize,
    /// The most CPU threads and multiprocessors that it keeps busy.
    threads: f64,
    multiprocessors: f64,
    /// What the GPU takes however fast it is.
    latency: f64,
}

impl Work {
    pub fn of_solve(graphs: &Graphs) -> Self {
        let (count, n) = (graphs.count as f64, graphs.n as f64);
        let relaxations = match graphs.is_ragged() {
            true => (0..graphs.count).map(|graph| (graphs.size(graph) as f64).powi(3)).sum(),
            false => count * n.powi(3),
        };
        Self {
            scalar: graphs.matrix.scalar,
            relaxations,
            cells: graphs.matrix.len(),
            threads: count * (n / VERTICES_PER_THREAD).max(1.0),
            multiprocessors: f64::INFINITY,
            latency: GPU_CALL_SECONDS + n * GPU_VERTEX_SECONDS,
        }
    }

    pub fn of_product(product: &Product) -> Self {
        let [a, b, c] = [product.a, product.b, product.c].map(|operand| operand.stored.len());
        let workers = c as f64 / PRODUCT_CELLS_PER_WORKER;
        Self {
            scalar: product.c.stored.scalar,
            relaxations: c as f64 * product.depth() as f64,
            cells: a + b + c,
            threads: workers.max(1.0),
            multiprocessors: workers,
            // It has three matrices to copy and to survey.
            latency: 3.0 * GPU_CALL_SECONDS,
        }
    }

    /// The seconds that a running GPU would save; negative if the CPU is faster.
    fn saving(&self, threads: usize, gpu: Speed) -> f64 {
        let (size, is_f64) = (self.scalar.size(), self.scalar == Scalar::F64);
        let cpu_relaxing = self.relaxations * size as f64 / 4.0 * CPU_RELAXATION_SECONDS;
        let alone = cpu_relaxing + self.cells as f64 * CPU_CELL_SECONDS;
        let cpu = alone.min(CPU_SHARING_SECONDS + alone / self.threads.min(threads as f64));

        let ticks =
            self.multiprocessors.min(gpu.multiprocessors.into()) * f64::from(gpu.clock_khz) * 1e3;
        let slowdown = if is_f64 { gpu.f64_ratio.max(2).into() } else { 1.0 };
        let gpu_relaxing = self.relaxations * slowdown / (ticks * GPU_RELAXATIONS_PER_TICK);
        let bytes = self.cells * size;
        let link_rate = if bytes < STAGED_FROM_BYTES { SMALL_LINK_RATE } else { STAGED_LINK_RATE };
        cpu - (self.latency + bytes as f64 / link_rate + gpu_relaxing)
    }

    /// Whether to open the GPU and look at it. The driver is started once the savings would have
    /// paid for it, by one call or by many.
    pub fn may_suit_gpu(&self, threads: usize, driver_is_running: bool) -> bool {
        let saving = self.saving(threads, FAST_GPU);
        let may_save = saving > 0.0;
        if !may_save || driver_is_running {
            return may_save;
        }
        let before = FORGONE_MICROSECONDS.fetch_add((saving * 1e6) as u64, Ordering::Relaxed);
        before as f64 / 1e6 + saving > START_SECONDS
    }

    /// Whether this GPU, which is open, beats the CPU.
    pub fn suits(&self, threads: usize, gpu: Speed) -> bool {
        self.saving(threads, gpu) > 0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raw::RawMatrix;

    fn solve(scalar: Scalar, n: usize) -> Work {
        let (start, pitch) = (std::ptr::null_mut(), n * scalar.size());
        Work::of_solve(
            &Graphs::single(RawMatrix { start, rows: n, cols: n, pitch, scalar }).unwrap(),
        )
    }

    #[test]
    fn a_gpu_that_is_slow_in_f64_gets_only_the_other_types() {
        let laptop = Speed { multiprocessors: 20, clock_khz: 1_700_000, f64_ratio: 64 };
        let suits = |scalar, gpu| solve(scalar, 8192).suits(16, gpu);
        assert!(suits(Scalar::F32, laptop) && suits(Scalar::I32, laptop));
        assert!(!suits(Scalar::F64, laptop));
        assert!(suits(Scalar::F64, Speed { f64_ratio: 2, ..laptop }));
    }

    #[test]
    fn the_size_and_the_clock_of_the_gpu_count() {
        let work = solve(Scalar::F32, 8192);
        assert!(work.suits(16, FAST_GPU));
        assert!(!work.suits(16, Speed { multiprocessors: 2, ..FAST_GPU }));
        assert!(!work.suits(16, Speed { clock_khz: 30_000, ..FAST_GPU }));
    }
}
