//! The CUDA driver, through `cust`. No other module names it.

mod context;
mod forward;
mod launch;
mod memory;
mod module;
mod queue;
mod status;

pub use context::{Bound, Primary, gpu_count};
pub use memory::{Allocation, Pinned};
pub use queue::{Direction, Event, OwnedStream, Queue, StreamHandle};
