//! Packs each row into `u16` cells at its own start, and back, so narrowing takes no memory.

use super::rules::{Cell, NARROW_NO_EDGE as NO_EDGE};
use super::{PASS_THREADS, Selection};
use crate::hardware::{global, thread};
use crate::kernel::Kernel;
use core::marker::PhantomData;

const BATCH: usize = 4;
/// The words that a block moves between two barriers.
const CHUNK: u32 = PASS_THREADS * BATCH as u32;

/// The address of the row of this block.
///
/// # Safety
///
/// As for [`Selection::graph`].
#[inline(always)]
unsafe fn own_row(graphs: &Selection) -> u64 {
    // SAFETY: the caller's promise that the grid matches the selection.
    unsafe { graphs.graph() + u64::from(thread::block_x()) * graphs.pitch }
}

#[inline(always)]
fn own_word(chunk: u32, step: usize) -> u32 {
    chunk * CHUNK + step as u32 * PASS_THREADS + thread::index()
}

/// Packs whole weights below [`NO_EDGE`], and zeroes the diagonal. The grid has a block for each
/// row.
pub struct Pack<T>(PhantomData<T>);

impl<T: Cell> Kernel for Pack<T> {
    type Params = Selection;
    const THREADS: u32 = PASS_THREADS;
    const REGISTERS: u32 = 48;

    #[inline(always)]
    unsafe fn run(graphs: &Selection) {
        // SAFETY: going up the row, a chunk overwrites only cells that it or an earlier one read.
        unsafe {
            let row = own_row(graphs);
            for chunk in 0..graphs.n.div_ceil(2 * CHUNK) {
                let mut cells = [[T::NO_EDGE; 2]; BATCH];
                unroll!(step < BATCH => { unroll!(lane < 2 => {
                    let col = 2 * own_word(chunk, step) + lane as u32;
                    if col < graphs.n {
                        cells[step][lane] = global::load(row + u64::from(col) * size_of::<T>() as u64);
                    }
                })});
                thread::sync_threads();
                unroll!(step < BATCH => {
                    let word = own_word(chunk, step);
                    let cell = |lane: u32| match 2 * word + lane == thread::block_x() {
                        true => 0,
                        false => (cells[step][lane as usize].to_f64() as u32).min(NO_EDGE.into()),
                    };
                    if 2 * word < graphs.n {
                        global::store(row + u64::from(word) * 4, cell(0) | cell(1) << 16);
                    }
                });
            }
        }
    }
}

/// Undoes [`Pack`], with the same grid.
pub struct Unpack<T>(PhantomData<T>);

impl<T: Cell> Kernel for Unpack<T> {
    type Params = Selection;
    const THREADS: u32 = PASS_THREADS;
    const REGISTERS: u32 = 48;

    #[inline(always)]
    unsafe fn run(graphs: &Selection) {
        // SAFETY: going down the row, a chunk overwrites only words that it or an earlier one read.
        unsafe {
            let row = own_row(graphs);
            for chunk in (0..graphs.n.div_ceil(2 * CHUNK)).rev() {
                // A thread takes single cells here, so that a warp's stores fill whole sectors.
                let col = |step: usize| own_word(2 * chunk, step);
                let mut cells = [NO_EDGE; 2 * BATCH];
                unroll!(step < 2 * BATCH => {
                    if col(step) < graphs.n {
                        cells[step] = global::load(row + u64::from(col(step)) * 2);
                    }
                });
                thread::sync_threads();
                unroll!(step < 2 * BATCH => {
                    let finite = T::from_f64(cells[step].into()).filter(|_| cells[step] != NO_EDGE);
                    if col(step) < graphs.n {
                        let address = row + u64::from(col(step)) * size_of::<T>() as u64;
                        global::store(address, finite.unwrap_or(T::NO_EDGE));
                    }
                });
            }
        }
    }
}
