//! Sums along rows: a group of threads takes one segment of one row.

use super::sum::Summand;
use super::{BATCH, Output, Span, THREADS};
use crate::block;
use crate::hardware::{VECTOR_BYTES, Vector, thread};
use crate::kernel::Kernel;
use crate::span::Request;
use core::marker::PhantomData;

/// The grid has `group` threads for each of `rows * segments` sums, which are stored in that order.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub span: Span,
    pub pitch: u64,
    pub rows: u64,
    pub row_bytes: u64,
    pub output: Output,
    /// If above 1, `rows * segments` fits 32 bits.
    pub segments: u32,
    /// A multiple of the element size, below 2^31.
    pub segment_bytes: u32,
    /// Threads for each sum: a power of two up to a warp, or the block.
    pub group: u32,
}

pub struct Rows<T>(PhantomData<T>);

impl<T: Summand> Kernel for Rows<T> {
    type Params = Params;
    const THREADS: u32 = THREADS;
    const SHARED_BYTES: u32 = block::reduce_shared_bytes::<T::Block>();
    const REGISTERS: u32 = if T::LANES == 16 { 64 } else { 48 };

    #[inline(always)]
    unsafe fn run(params: &Params) {
        let &Params { span, output, segments, group, .. } = params;
        let member = thread::index() & (group - 1);
        let thread = u64::from(thread::block_x()) * u64::from(THREADS) + u64::from(thread::index());
        let item = thread >> group.trailing_zeros();
        let (row, segment) = match segments {
            0 | 1 => (item, 0),
            _ => (u64::from(item as u32 / segments), item as u32 % segments),
        };

        // The segment, as offsets from the aligned address at or before its start.
        let skipped = u64::from(segment) * u64::from(params.segment_bytes);
        let start = span.start + row * params.pitch + skipped;
        let base = start & !(VECTOR_BYTES - 1);
        let from = (start - base) as u32;
        let bytes = (params.row_bytes - skipped).min(params.segment_bytes.into()) as u32;
        let to = if row < params.rows { from + bytes } else { 0 };

        let stride = group * VECTOR_BYTES as u32;
        let mut offset = member * VECTOR_BYTES as u32;
        let mut sum = T::Block::default();
        // SAFETY: loads stay in the span, the whole block reduces, and only real rows are stored.
        unsafe {
            while offset < to {
                let at = |step: usize| offset + step as u32 * stride;
                let mut requests = [Request::ZEROS; BATCH];
                unroll!(step < BATCH => {
                    let address = (base + u64::from(at(step))) & !(VECTOR_BYTES - 1);
                    requests[step] = span.request(address, u32::from(at(step) < to));
                });
                let mut batch = T::Thread::default();
                unroll!(step < BATCH => {
                    let vector = span.receive::<T>(requests[step]);
                    let vector = trim::<T>(vector, from.saturating_sub(at(step)), to.saturating_sub(at(step)));
                    batch = batch + T::total(vector);
                });
                sum = sum + batch.into();
                offset = at(BATCH);
            }
            sum = block::reduce_groups(sum, group, |a, b| a + b);
            if member == 0 && row < params.rows {
                output.store(item, sum);
            }
        }
    }
}

/// Zeroes the bytes outside `from..to`, which are padding or another segment's.
#[inline(always)]
fn trim<T>(vector: Vector, from: u32, to: u32) -> Vector {
    if from == 0 && to >= VECTOR_BYTES as u32 {
        return vector;
    }
    let kept: u32 = ((1 << to.min(VECTOR_BYTES as u32)) - 1) >> from << from;
    core::array::from_fn(|word| {
        let bits = kept >> (4 * word) & 0xF;
        if size_of::<T>() >= 4 {
            if bits == 0 { 0 } else { vector[word] }
        } else {
            // The products move each of the four bits to its own byte, then fill that byte.
            vector[word] & (((bits * 0x0020_4081) & 0x0101_0101) * 0xFF)
        }
    })
}
