//! Two kernels made of ferrokern's building blocks. Each has a block for each row of a matrix.
#![no_std]
#![feature(abi_ptx, stdarch_nvptx)]

use ferrokern_kernels::{block, println, thread, warp};

/// This thread's share of its block's row.
#[inline(always)]
unsafe fn own_cells(matrix: *const f32, cols: u32) -> impl Iterator<Item = f32> {
    let first = thread::block_x() as usize * cols as usize;
    let own = (thread::index()..cols).step_by(thread::count() as usize);
    // SAFETY: the caller's promise that the row is there.
    own.map(move |col| unsafe { *matrix.add(first + col as usize) })
}

/// Writes each row's sum of squares, and prints that of the first.
///
/// # Safety
///
/// A block is made of whole warps and has `block::reduce_shared_bytes::<f32>()` of shared memory.
/// `matrix` has a dense row, and `out` an element, for each block.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn sum_of_squares(matrix: *const f32, cols: u32, out: *mut f32) {
    // SAFETY: the caller's promise, and every thread reaches the reduction.
    unsafe {
        let own: f32 = own_cells(matrix, cols).map(|cell| cell * cell).sum();
        let total = block::reduce(own, |a, b| a + b);
        if thread::index() == 0 {
            *out.add(thread::block_x() as usize) = total;
            if thread::block_x() == 0 {
                println!(
                    "on the GPU: the squares of row 0's {cols} cells add up to {}",
                    total as u64
                );
            }
        }
    }
}

/// Writes each row's largest cell.
///
/// # Safety
///
/// A block is one warp. The memory is as for [`sum_of_squares`].
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn largest(matrix: *const f32, cols: u32, out: *mut f32) {
    // SAFETY: the caller's promise, and every lane reaches the reduction.
    unsafe {
        let own = own_cells(matrix, cols).fold(f32::NEG_INFINITY, f32::max);
        let largest = warp::reduce(own, f32::max);
        if warp::lane() == 0 {
            *out.add(thread::block_x() as usize) = largest;
        }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: it ends the kernel.
    unsafe { core::arch::nvptx::trap() }
}
