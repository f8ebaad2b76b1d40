//! What only device memory has: buffers, copies, streams and graphs.

pub mod capture;
pub mod copies;
pub mod freeing;
pub mod ordering;
pub mod pointers;
pub mod reset;
pub mod steady;

use crate::rig::{Layout, Rig};
use ferrokern::Over;
use ferrokern::cuda::{Buffer, Stream};
use ferrokern_test_support::means::{assert_means, means};
use ferrokern_test_support::random_values;

/// An add and the three means of its sums, ready to enqueue. Several blocks share some of the
/// means, which therefore need scratch memory.
pub struct Pipeline {
    layout: Layout,
    input: Buffer<i32>,
    sums: Buffer<i32>,
    means: [(Over, Buffer<f64>); 3],
    doubled: Vec<i32>,
}

impl Pipeline {
    pub fn new(rig: &Rig, rows: usize, cols: usize, seed: u64) -> Self {
        let zeros = vec![0; rows * cols];
        let mut pipeline = Self {
            layout: Layout::dense(rows, cols),
            input: rig.buffer(&zeros),
            sums: rig.buffer(&zeros),
            means: [(Over::All, 1), (Over::EachRow, rows), (Over::EachColumn, cols)]
                .map(|(over, len)| (over, rig.buffer(&vec![f64::NAN; len]))),
            doubled: zeros,
        };
        pipeline.refill(&rig.stream(), seed);
        pipeline
    }

    pub fn refill(&mut self, stream: &Stream, seed: u64) {
        let values = random_values::<i32>(self.input.len(), seed);
        stream.upload(&values[..], &mut self.input).unwrap();
        self.doubled = values.iter().map(|value| value.wrapping_mul(2)).collect();
    }

    pub fn enqueue(&mut self, stream: &Stream) {
        stream.add(&self.input, &self.input, &mut self.sums).unwrap();
        for (over, out) in &mut self.means {
            stream.mean(self.layout.device(&self.sums).unwrap(), *over, out).unwrap();
        }
    }

    #[track_caller]
    pub fn assert_done(&self, stream: &Stream) {
        let Layout { rows, cols, .. } = self.layout;
        for (over, out) in &self.means {
            let expected = means(rows, cols, *over, |row, col| self.doubled[row * cols + col]);
            assert_means(&stream.to_vec(out).unwrap(), &expected);
        }
    }
}

/// Wide and tall, so that the means of rows and those of columns are each split.
pub const SHAPES: [(usize, usize); 2] = [(2, 90_001), (9001, 21)];
