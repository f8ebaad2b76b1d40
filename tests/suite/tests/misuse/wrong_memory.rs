use ferrokern::cuda::{self, Buffer, Device, Stream};
use ferrokern::{MatRef, Result};

fn write_through_a_reader(stream: &Stream, a: Buffer<i32>, b: Buffer<i32>) -> Result<()> {
    stream.copy(&a, b.slice(..)?)
}

fn host_memory_given_to_a_kernel(stream: &Stream, x: &[i32], mut b: Buffer<i32>) -> Result<()> {
    stream.copy(MatRef::new(x, 2, 2)?, &mut b)
}

fn foreign_pointer_in_safe_code(device: &Device, start: *const i32) -> Result<()> {
    cuda::MatRef::from_raw_parts(device, start, 1, 1, 0).map(drop)
}

fn main() {}
