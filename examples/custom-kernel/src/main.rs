//! Loads the kernels of `kernel/` and launches them with `cust`.
//!
//! ```sh
//! cargo xtask ptx --crate examples/custom-kernel/kernel --out target/custom.ptx
//! cargo run -p custom-kernel -- target/custom.ptx
//! ```

use anyhow::{Context as _, Result, ensure};
use cust::prelude::*;
use ferrokern_kernels::{block, warp};

const ROWS: usize = 4;
const COLS: usize = 1000;

fn main() -> Result<()> {
    let path = std::env::args().nth(1).context("usage: custom-kernel FILE.ptx")?;
    let ptx = std::fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;

    // ferrokern binds the driver for `cust` too, and says what is wrong if there is no GPU.
    ferrokern::Context::new()?.device()?;
    let _context = Context::new(Device::get_device(0)?)?;
    let module = Module::from_ptx(ptx, &[])?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;

    // Small whole numbers, so that every order of adding gives the same sum.
    let cells: Vec<f32> = (0..ROWS * COLS).map(|i| (i * 7 % (50 + i / COLS)) as f32).collect();
    let matrix = DeviceBuffer::from_slice(&cells)?;
    let each_row = |kernel: &str, threads: u32, shared_bytes: u32| -> Result<Vec<f32>> {
        let (kernel, out) = (module.get_function(kernel)?, DeviceBuffer::<f32>::zeroed(ROWS)?);
        // SAFETY: the grid and the arguments are what both kernels ask for.
        unsafe {
            launch!(kernel<<<ROWS as u32, threads, shared_bytes, stream>>>(
                matrix.as_device_ptr(), COLS as u32, out.as_device_ptr()
            ))?;
        }
        stream.synchronize()?;
        Ok(out.as_host_vec()?)
    };
    let squares = each_row("sum_of_squares", 256, block::reduce_shared_bytes::<f32>())?;
    let largest = each_row("largest", warp::LANES, 0)?;

    for ((row, squares), largest) in cells.chunks(COLS).zip(squares).zip(largest) {
        println!("sum of squares {squares}, largest {largest}");
        ensure!(squares == row.iter().map(|cell| cell * cell).sum(), "the CPU gets another sum");
        ensure!(largest == row.iter().copied().fold(0.0, f32::max), "the CPU finds another cell");
    }
    Ok(())
}
