//! GPU kernels in pure Rust: elementwise add, the mean of a pitched 2D array, the min-plus product
//! and Floyd-Warshall shortest paths. No CUDA toolkit is needed, and the same binary runs on the
//! CPU where there is no GPU.
//!
//! A [`Context`] works on host memory and blocks until it is done. The `cuda` module works on
//! device memory.
//!
//! ```
//! use ferrokern::{Context, MatMut, PathOptions, shortest_path};
//!
//! const X: f32 = f32::INFINITY; // no edge
//! let mut distances = [
//!     0.0, 4.0, 9.0, //
//!     X, 0.0, 3.0, //
//!     X, X, 0.0,
//! ];
//! let mut predecessors = [0; 9];
//! Context::new()?.floyd_warshall_with(
//!     MatMut::new(&mut distances, 3, 3)?,
//!     PathOptions::new().predecessors(&mut predecessors),
//! )?;
//! assert_eq!(distances[2], 7.0);
//! assert_eq!(shortest_path(&predecessors, 3, 0, 2)?, Some(vec![0, 1, 2]));
//! # Ok::<(), ferrokern::Error>(())
//! ```

#[cfg(feature = "cuda")]
mod auto;
mod backend;
mod context;
mod cpu;
mod crew;
#[cfg(feature = "cuda")]
pub mod cuda;
mod dispatch;
mod element;
mod error;
mod host_copy;
mod mean;
mod method;
mod network;
mod pages;
mod paths;
mod queries;
mod raw;
mod settings;
mod threads;
mod view;

pub use backend::{Backend, Report};
pub use context::{Context, gpu_count};
pub use element::{AddElement, Element, MeanElement, Weight};
pub use error::{Error, ErrorKind, Result};
pub use mean::{MeanOptions, Over};
pub use method::Method;
pub use network::{Network, Query};
pub use paths::{BatchReport, PathOptions, shortest_path};
pub use queries::{DemandStatistics, Route, Rows, SourceStatistics, Statistics, Within};
pub use settings::ContextBuilder;
pub use view::{MatMut, MatRef};
