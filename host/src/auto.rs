//! Decides whether a solve on host memory is faster on the GPU. `docs/performance.md` has the
//! measurements behind the constants.

use crate::paths::Graphs;
use std::sync::atomic::{AtomicU64, Ordering};

/// Relaxations a second on one CPU thread, for 4-byte weights.
const CPU_RATE: f64 = 2.0e10;
/// The same for the GPU.
const GPU_RATE: f64 = 1.0e13;
/// What any solve on the GPU takes, and what it takes more for each vertex.
const GPU_CALL_SECONDS: f64 = 150e-6;
const GPU_VERTEX_SECONDS: f64 = 0.4e-6;
/// Bytes of matrix a second, there and back.
const LINK_RATE: f64 = 5.0e9;
/// Starting the driver and loading kernels.
const START_SECONDS: f64 = 0.6;

/// What solves in this process would have saved had the driver been running.
static FORGONE_MICROSECONDS: AtomicU64 = AtomicU64::new(0);

/// The seconds that a running GPU would save; negative if the CPU is faster.
fn saving(graphs: &Graphs, threads: usize) -> f64 {
    let work = graphs.relaxations() * graphs.matrix.scalar.size() as f64 / 4.0;
    let gpu = GPU_CALL_SECONDS
        + GPU_VERTEX_SECONDS * graphs.n as f64
        + graphs.matrix.dense_bytes() as f64 / LINK_RATE
        + work / GPU_RATE;
    work / (CPU_RATE * threads as f64) - gpu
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
