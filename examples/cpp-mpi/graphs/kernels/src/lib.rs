//! Builds the graph of each set of bus routes, as `scorer.hpp` describes it.

use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use ferrokern_std::{address_space, kernel, thread};

/// The threads of a block.
pub const THREADS: u32 = 256;

/// A block builds so many cells of its matrix at a time, since atomics are fastest in shared memory.
const STRIP_CELLS: usize = 8192;

#[address_space(shared)]
static mut STRIP: [MaybeUninit<u32>; STRIP_CELLS] = [MaybeUninit::uninit(); STRIP_CELLS];

/// Sets that each differ from one base set in up to two routes.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Batch {
    /// The stops of the city.
    pub stops: u32,
    /// The routes of the base.
    pub routes: u32,
    /// The numbers in a record: a route's place in its set, or -1 for none, its length, and its stops.
    pub record_len: u32,
    /// What a change of bus costs.
    pub change_minutes: f32,
}

/// A block writes the matrix of one set. `records` has the routes of the base, and then two for each
/// set. `minutes` is the matrix of the city's links.
///
/// # Safety
///
/// The arrays are as the batch says, with a set for each block of [`THREADS`].
#[kernel]
pub unsafe fn build_graphs(
    batch: Batch,
    records: *const i32,
    minutes: *const f32,
    graphs: *mut f32,
) {
    let (set, own) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let (cells, strip) = ((batch.stops as usize).pow(2), (&raw mut STRIP).cast::<u32>());
    for first in (0..cells).step_by(STRIP_CELLS) {
        let own_cells = (own..STRIP_CELLS.min(cells - first)).step_by(THREADS as usize);
        // SAFETY: the caller's promise, and the whole block reaches each barrier.
        unsafe {
            for cell in own_cells.clone() {
                *strip.add(cell) = f32::INFINITY.to_bits();
            }
            thread::sync_threads();
            add_rides(batch, records, minutes, first);
            thread::sync_threads();
            for cell in own_cells {
                *graphs.add(set * cells + first + cell) = f32::from_bits(*strip.add(cell));
            }
        }
    }
}

/// Puts the rides of the block's set into the strip that starts at cell `first`.
///
/// # Safety
///
/// As for [`build_graphs`].
#[inline(always)]
unsafe fn add_rides(batch: Batch, records: *const i32, minutes: *const f32, first: usize) {
    let (set, strip) = (thread::block_idx_x() as usize, (&raw mut STRIP).cast::<u32>());
    let (stops, routes, len) =
        (batch.stops as usize, batch.routes as usize, batch.record_len as usize);
    // SAFETY: the caller's promise.
    unsafe {
        let changed = [0, 1].map(|index| records.add((routes + 2 * set + index) * len));
        // A thread rides one route from one stop, in both directions.
        let longest = batch.record_len - 2;
        for ride in (thread::thread_idx_x()..batch.routes * longest).step_by(THREADS as usize) {
            let (route, start) = ((ride / longest) as i32, (ride % longest) as i32);
            let new = changed.into_iter().find(|&record| *record == route);
            let record = new.unwrap_or(records.add(route as usize * len));
            let (count, stop) = (*record.add(1), |at: i32| *record.add(2 + at as usize) as usize);
            if start >= count {
                continue;
            }
            let row = stop(start) * stops;
            if row + stops <= first || row >= first + STRIP_CELLS {
                continue;
            }
            for direction in [-1, 1] {
                let mut sum = 0.0;
                // The threads of a route keep in step, so that they read each link together.
                for step in 1..count {
                    let at = if direction > 0 { step } else { count - 1 - step };
                    if (at - start) * direction <= 0 {
                        continue;
                    }
                    sum += f64::from(*minutes.add(stop(at - direction) * stops + stop(at)));
                    let weight = (sum + f64::from(batch.change_minutes)) as f32;
                    let cell = (row + stop(at)).wrapping_sub(first);
                    if cell < STRIP_CELLS {
                        // Floats that are not negative are in the order of their bits.
                        AtomicU32::from_ptr(strip.add(cell)).fetch_min(weight.to_bits(), Relaxed);
                    }
                }
            }
        }
    }
}
