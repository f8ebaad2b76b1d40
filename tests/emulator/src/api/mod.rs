//! The exported calls, as cuda.h declares them.
//!
//! # Safety
//!
//! Each `unsafe` call asks of its pointers what cuda.h asks for the call of that name.

mod addresses;
mod copies;
mod device;
mod graphs;
mod memory;
mod modules;
mod pools;
mod streams;

use crate::failure::Result;
use std::mem::MaybeUninit;

/// A parameter that receives a result.
type Out<'a, T> = &'a mut MaybeUninit<T>;

fn give<T>(out: Out<T>, value: T) -> Result {
    out.write(value);
    Ok(())
}

const MAX_PITCH: usize = i32::MAX as usize;
/// What `cuMemAllocPitch` pads rows to.
const ROW_ALIGNMENT: usize = 512;
const DEFAULT_SHARED_BYTES: u32 = 48 << 10;

/// The most shared memory that a block can ask for. Every GPU since 7.0 has the lower figure.
fn most_shared_bytes(compute_capability: u64) -> u32 {
    if compute_capability == 90 { 227 << 10 } else { 64 << 10 }
}
