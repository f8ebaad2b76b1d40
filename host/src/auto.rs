//! Decides whether a solve on host memory is faster on the GPU. `docs/performance.md` has the
//! measurements behind the constants.

use crate::cuda::STAGED_FROM_BYTES;
use crate::paths::Graphs;
use std::sync::atomic::{AtomicU64, Ordering};

/// One CPU thread's time for a relaxation and for a cell, with 4-byte weights.
const CPU_RELAXATION_SECONDS: f64 = 1.0 / 25e9;
const CPU_CELL_SECONDS: f64 = 2e-9;
/// The vertices that a graph needs for each CPU thread that it keeps busy.
const VERTICES_PER_THREAD: f64 = 220.0;

const GPU_RELAXATION_SECONDS: f64 = 1.0 / 13e12;
/// What any solve on the GPU takes, and what its rounds add for each vertex.
const GPU_CALL_SECONDS: f64 = 70e-6;
const GPU_VERTEX_SECONDS: f64 = 0.3e-6;
/// Bytes of matrix a second, there and back: through the driver, and staged by threads.
const SMALL_LINK_RATE: f64 = 2.5e9;
const STAGED_LINK_RATE: f64 = 8e9;
/// Starting the driver and loading kernels.
const START_SECONDS: f64 = 0.3;

/// What solves in this process would have saved had the driver been running.
static FORGONE_MICROSECONDS: AtomicU64 = AtomicU64::new(0);

/// The seconds that a running GPU would save; negative if the CPU is faster.
fn saving(graphs: &Graphs, threads: usize) -> f64 {
    let (n, bytes) = (graphs.n as f64, graphs.matrix.dense_bytes());
    let work = graphs.relaxations() * graphs.matrix.scalar.size() as f64 / 4.0;
    let busy_threads =
        (graphs.count as f64 * (n / VERTICES_PER_THREAD).max(1.0)).min(threads as f64);
    let cpu = (work * CPU_RELAXATION_SECONDS + graphs.matrix.len() as f64 * CPU_CELL_SECONDS)
        / busy_threads;
    let link_rate = if bytes < STAGED_FROM_BYTES { SMALL_LINK_RATE } else { STAGED_LINK_RATE };
    let gpu = GPU_CALL_SECONDS
        + n * GPU_VERTEX_SECONDS
        + bytes as f64 / link_rate
        + work * GPU_RELAXATION_SECONDS;
    cpu - gpu
}

/// The driver is started once the savings would have paid for it, by one solve or by many.
pub fn prefers_gpu(graphs: &Graphs, threads: usize, driver_is_running: bool) -> bool {
    let saving = saving(graphs, threads);
    if saving <= 0.0 || driver_is_running {
        return saving > 0.0;
    }
    let before = FORGONE_MICROSECONDS.fetch_add((saving * 1e6) as u64, Ordering::Relaxed);
    before as f64 / 1e6 + saving > START_SECONDS
}
