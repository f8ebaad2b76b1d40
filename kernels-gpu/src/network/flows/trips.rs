//! Puts a lane's trips on the rows at which their paths end, and says how that went.

use super::Paths;
use crate::network::customize::span;
use crate::network::{NONE, element};
use crate::paths::rules::lesser;
use ferrokern_std::hardware::global;
use ferrokern_std::{block, thread};

/// The trips that are made, those that have no path, the first place of those or infinity, and the
/// worst fault.
pub type Outcome = [f64; 4];
/// As much of one as a block reduces at once.
pub(super) type Half = [f64; 2];
pub const TOO_MANY_PATHS: f64 = 1.0;
pub const INVALID_TRIPS: f64 = 2.0;
pub const NOTHING: Outcome = [0.0, 0.0, f64::INFINITY, 0.0];

#[inline(always)]
pub fn join(a: Outcome, b: Outcome) -> Outcome {
    let [made, stranded] = totals([a[0], a[1]], [b[0], b[1]]);
    let [first, fault] = worst([a[2], a[3]], [b[2], b[3]]);
    [made, stranded, first, fault]
}

#[inline(always)]
fn totals(a: Half, b: Half) -> Half {
    [a[0] + b[0], a[1] + b[1]]
}

#[inline(always)]
fn worst(a: Half, b: Half) -> Half {
    [lesser(a[0], b[0]), -lesser(-a[1], -b[1])]
}

/// A lane has trips at some *places*.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Trips {
    /// The `f64` of the first lane and place, and the bytes to that of the next lane and the next place.
    pub cells: u64,
    pub steps: [u64; 2],
    /// Two `u32` for each place: its row, or [`NONE`] if an earlier one has that; and the next that has it.
    pub places: u64,
    /// `u32`: where each lane's places start, and where the last one's end. With 0, each has `count`.
    pub starts: u64,
    /// A cell below this is invalid.
    pub least: f64,
    pub count: u32,
}

/// Puts the trips of the block's lane on their rows, and gives each thread the halves of their outcome.
///
/// # Safety
///
/// The cells are started, and a barrier has followed. The rest is as for [`block::reduce`].
#[inline(always)]
pub(super) unsafe fn sow(paths: &Paths, trips: &Trips, own_rows: u64) -> [Half; 2] {
    let (lane, mut outcome) = (thread::block_idx_x(), NOTHING);
    let cells = trips.cells + u64::from(lane) * trips.steps[0];
    // SAFETY: every index is in its list, and each row has one first place.
    unsafe {
        let [first, end] =
            if trips.starts == 0 { [0, trips.count] } else { span(trips.starts, lane) };
        let (own_row, mut place) = (element::<u32>(own_rows, lane), first + thread::thread_idx_x());
        while place < end {
            let ([row, _], mut amount, mut own) =
                (element::<[u32; 2]>(trips.places, place), 0.0, NOTHING);
            let mut next = if row == NONE { NONE } else { place };
            while next != NONE {
                let cell: f64 = global::load(cells + u64::from(next) * trips.steps[1]);
                own[3] = if cell >= trips.least && cell < f64::INFINITY {
                    own[3]
                } else {
                    INVALID_TRIPS
                };
                (amount, next) = (amount + cell, element::<[u32; 2]>(trips.places, next)[1]);
            }
            if amount != 0.0 && row != own_row {
                if global::load::<u64>(paths.count(lane, row)) == 0 {
                    (own[1], own[2]) = (amount, place.into());
                } else {
                    global::store(paths.flow(lane, row), amount);
                    own[0] = amount;
                }
            }
            (outcome, place) = (join(outcome, own), place + thread::block_dim_x());
        }
        let [made, stranded, first, fault] = outcome;
        [block::reduce([made, stranded], totals), block::reduce([first, fault], worst)]
    }
}
