//! ferrokern's GPU kernels, and building blocks for kernels of your own.
//!
//! The crate is `no_std` and compiles to PTX for `nvptx64-nvidia-cuda`. Its layers point one way:
//! an operation calls [`block`], which calls [`warp`], which calls the hardware layer.
//!
//! ```no_run
//! use ferrokern_kernels::{block, println, thread};
//!
//! /// Launch with `block::reduce_shared_bytes::<u32>()` bytes of shared memory.
//! unsafe fn count_threads() {
//!     // SAFETY: every thread of the block gets here, and nothing else uses shared memory.
//!     let total = unsafe { block::reduce(1_u32, |a, b| a + b) };
//!     if thread::index() == 0 {
//!         println!("block {} has {total} threads", thread::block_x());
//!     }
//! }
//! ```
#![no_std]
#![cfg_attr(
    target_arch = "nvptx64",
    feature(abi_ptx, stdarch_nvptx, asm_experimental_arch, link_llvm_intrinsics),
    allow(internal_features)
)]

#[macro_use]
mod unroll;

pub mod block;
mod hardware;
mod print;
mod span;
pub mod warp;

pub use hardware::{Plain, thread};
#[doc(hidden)]
pub use print::print_line;

// What follows is shared with the crate `ferrokern` of exactly this version, and is no public API.
#[doc(hidden)]
pub use hardware::VECTOR_BYTES;
#[doc(hidden)]
pub mod add;
#[doc(hidden)]
pub mod entries;
#[doc(hidden)]
pub mod kernel;
#[doc(hidden)]
pub mod mean;
#[doc(hidden)]
pub mod network;
#[doc(hidden)]
pub mod paths;

#[cfg(not(target_arch = "nvptx64"))]
#[doc(hidden)]
pub mod emulated {
    pub use crate::entries::ENTRIES;
    pub use crate::hardware::target::{Access, Handover, Position};
    pub use crate::kernel::Entry;
}
