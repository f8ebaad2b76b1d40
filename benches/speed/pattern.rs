//! Random values that repeat, so that gigabytes are quick to make and their sums quick to know.

use crate::gpu::Gpu;
use ferrokern::cuda::Buffer;
use ferrokern_test_support::{Number, random_values};
use rayon::prelude::*;
use std::ops::Range;

/// A prime, so that no pitch or tile size hides a wrong index.
const PERIOD: usize = 10_007;

/// Floats are whole multiples of one over this, which makes the reference sums exact.
const GRAIN: f64 = 256.0;

pub struct Pattern<T> {
    values: Vec<T>,
    /// The sum of the first `i` values, in grains.
    sums: Vec<i128>,
}

impl<T: Number> Pattern<T> {
    pub fn new(seed: u64) -> Self {
        let grains = |value: T| (value.to_f64() * GRAIN).round();
        let values = random_values(PERIOD, seed);
        let values: Vec<T> = values.into_iter().map(|value| T::of(grains(value) / GRAIN)).collect();
        let mut sums = vec![0];
        for (index, &value) in values.iter().enumerate() {
            sums.push(sums[index] + grains(value) as i128);
        }
        Self { values, sums }
    }

    /// With other values, of which [`Self::mean`] knows nothing.
    pub fn map(self, change: impl Fn(T) -> T) -> Self {
        Self { values: self.values.into_iter().map(change).collect(), sums: Vec::new() }
    }

    pub fn at(&self, index: usize) -> T {
        self.values[index % PERIOD]
    }

    pub fn on_host(&self, len: usize) -> Vec<T> {
        let mut values = vec![T::default(); len];
        values
            .par_chunks_mut(PERIOD)
            .for_each(|period| period.copy_from_slice(&self.values[..period.len()]));
        values
    }

    pub fn on_device(&self, gpu: &Gpu, len: usize) -> Buffer<T> {
        let piece = Buffer::from_slice(&gpu.device, &self.on_host(len.min(400 * PERIOD))).unwrap();
        let mut buffer = gpu.zeroed(len);
        for start in (0..len).step_by(piece.len()) {
            let count = piece.len().min(len - start);
            let to = buffer.slice_mut(start..start + count).unwrap();
            gpu.stream.copy(piece.slice(..count).unwrap(), to).unwrap();
        }
        gpu.stream.synchronize().unwrap();
        buffer
    }

    /// The mean of `rows` runs of `cols` values, which begin `pitch` apart from index `start`.
    pub fn mean(&self, start: usize, rows: usize, cols: usize, pitch: usize) -> f64 {
        let before =
            |end: usize| (end / PERIOD) as i128 * self.sums[PERIOD] + self.sums[end % PERIOD];
        let row = |row: usize| before(start + row * pitch + cols) - before(start + row * pitch);
        let mut sum: i128 = (0..rows % PERIOD).map(row).sum();
        if rows >= PERIOD {
            // The rows repeat too.
            sum += (rows / PERIOD) as i128 * (0..PERIOD).map(row).sum::<i128>();
        }
        sum as f64 / GRAIN / (rows * cols) as f64
    }
}

/// The parts of an output that are checked: its start, somewhere inside, and its end.
pub fn probes(len: usize, width: usize) -> [Range<usize>; 3] {
    let width = width.min(len);
    [0, (len - width) * 3 / 7, len - width].map(|start| start..start + width)
}
