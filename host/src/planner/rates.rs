//! The rates that every estimate is made of. `docs/performance.md` says how they were measured.
//!
//! Only their ratios matter: where two choices come close, either is nearly as fast as the best.

pub const NANO: f64 = 1e-9;
pub const MICRO: f64 = 1e-6;

/// The anchors that the CPU sweeps at once, and that it searches breadth first at once.
pub const LANES: usize = 16;
pub const BIT_LANES: usize = 256;

/// The threads that a plan assumes, where their number must not sway it.
pub const USUAL_THREADS: usize = 4;

/// One CPU thread's `f64` relaxations a second in the dense solve, and its time for an `f64` cell.
pub const CPU_DENSE_RATE: f64 = 1.2e10;
pub const CPU_CELL_SECONDS: f64 = 4.0 * NANO;
/// Waking the other threads, and waiting for the last.
pub const CPU_SHARING_SECONDS: f64 = 300.0 * MICRO;
/// The vertices that a matrix needs for each CPU thread that it keeps busy.
pub const VERTICES_PER_THREAD: f64 = 220.0;
/// The cells of a product that keep one CPU thread busy, and one multiprocessor.
pub const PRODUCT_CELLS_PER_WORKER: f64 = 4096.0;
/// What contraction and customization together spend on each pair of a node's upward neighbours.
pub const PAIR_SECONDS: f64 = 3.0 * NANO;
/// The same if a GPU customizes.
pub const GPU_PAIR_SECONDS: f64 = 1.4 * NANO;
/// The relaxation of one row of a stripe by another that is in the cache.
pub const ROW_SECONDS: f64 = 2.0 * NANO;
/// A search that settles more nodes than this waits ever longer for memory.
pub const CACHED_NODES: f64 = 2.5e5;

/// Starting the driver and loading kernels.
pub const START_SECONDS: f64 = 0.3;
/// What a multiprocessor relaxes in one tick of its clock, with 4-byte weights.
pub const GPU_RELAXATIONS_PER_TICK: f64 = 50.0;
/// What the whole `f64` solve reaches of the rate that the GPU's ratio suggests.
pub const GPU_F64_EFFICIENCY: f64 = 0.72;
/// Bytes a second from an H100's memory, and from its second-level cache.
pub const GPU_MEMORY_RATE: f64 = 2.5e12;
pub const GPU_CACHE_RATE: f64 = 4e12;
pub const LAUNCH_SECONDS: f64 = 5.0 * MICRO;
/// What any call on a matrix takes, and any pass over a network.
pub const GPU_CALL_SECONDS: f64 = 70.0 * MICRO;
pub const GPU_PASS_SECONDS: f64 = 300.0 * MICRO;
/// What the rounds of a dense solve add for each vertex.
pub const GPU_VERTEX_SECONDS: f64 = 0.3 * MICRO;
/// What a warp waits for each arc of a list, since it takes them one after another.
pub const GPU_ARC_SECONDS: f64 = 0.5 * MICRO;

/// A smaller copy goes through the driver. A larger one is worth waking threads to stage.
pub const STAGED_FROM_BYTES: usize = 8 << 20;
/// Bytes a second in one direction: through the driver, and staged.
pub const DRIVER_LINK_RATE: f64 = 5e9;
pub const STAGED_LINK_RATE: f64 = 16e9;
/// A result comes down as fast as threads can fill its fresh pages, each at this rate.
pub const THREAD_LINK_RATE: f64 = 3.6e9;
pub const MOST_LINK_THREADS: usize = 16;
