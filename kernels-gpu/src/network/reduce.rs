//! Reduces the distances of each lane to a few numbers: its accessibility, its nearest targets, or
//! its counts in some bins.

use super::decay::{self, Curve};
use super::{Stripe, THREADS, element, own_thread};
use crate::kernel::Kernel;
use ferrokern_std::hardware::global;
use ferrokern_std::thread;

const BATCH: usize = 4;

/// One thread for each lane. The grid's second dimension counts the parts of the targets.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub stripe: Stripe,
    /// `u32`: the row of each of `count` targets.
    pub rows: u64,
    /// What each kernel says.
    pub given: [u64; 2],
    /// It gets `width` rows with an `f64` for each lane, for one part after another.
    pub parts: u64,
    /// It is finite.
    pub cutoff: f64,
    pub count: u32,
    pub rows_in_part: u32,
    pub width: u32,
    /// The items of the first that is given.
    pub items: u32,
}

impl Params {
    #[inline(always)]
    fn result(&self, index: u32, lane: u32) -> u64 {
        let row = u64::from(thread::block_idx_y()) * u64::from(self.width) + u64::from(index);
        self.parts + 8 * (row * u64::from(self.stripe.lanes) + u64::from(lane))
    }

    /// # Safety
    ///
    /// The lane is the stripe's.
    #[inline(always)]
    unsafe fn fill(&self, lane: u32, value: f64) {
        let mut index = 0;
        while index < self.width {
            // SAFETY: each part has the rows.
            unsafe { global::store(self.result(index, lane), value) };
            index += 1;
        }
    }
}

/// Runs `$body` for each target of the thread's part that is within the cutoff, in their order.
macro_rules! for_each_target {
    ($params:ident, $lane:ident, |$target:ident, $distance:ident| $body:block) => {
        let mut first = thread::block_idx_y() * $params.rows_in_part;
        let end = $params.count.min(first + $params.rows_in_part);
        while first < end {
            let mut distances = [f64::INFINITY; BATCH];
            unroll!(turn < BATCH => {
                if first + (turn as u32) < end {
                    let row = element($params.rows, first + turn as u32);
                    distances[turn] = global::load($params.stripe.cell(row, $lane));
                }
            });
            unroll!(turn < BATCH => {
                let ($target, $distance) = (first + turn as u32, distances[turn]);
                if $distance <= $params.cutoff $body
            });
            first += BATCH as u32;
        }
    };
}

/// It is given the curves, and the columns of opportunities of each target. The results are those of
/// each curve, for one column after another.
pub struct Access;

impl Kernel for Access {
    type Params = Params;
    const THREADS: u32 = THREADS;
    const REGISTERS: u32 = 80;

    #[inline(always)]
    unsafe fn run(params: &Params) {
        let (lane, [curves, opportunities], mut index) = (own_thread() as u32, params.given, 0);
        let (items, mut column, mut item) = (params.items, 0, 0);
        let columns = u64::from(params.width / items.max(1));
        while lane < params.stripe.lanes && index < params.width {
            // SAFETY: the arrays are as the parameters say.
            unsafe {
                let [[kind, cutoff], [length, rate]]: [[f64; 2]; 2] =
                    [element(curves, 2 * item), element(curves, 2 * item + 1)];
                let (curve, mut sum) = (Curve { kind: kind.to_bits(), cutoff, length, rate }, 0.0);
                for_each_target!(params, lane, |target, distance| {
                    let share = match curve.kind {
                        decay::STEP => curve.of::<{ decay::STEP }>(distance),
                        decay::EXPONENTIAL => curve.of::<{ decay::EXPONENTIAL }>(distance),
                        decay::LINEAR => curve.of::<{ decay::LINEAR }>(distance),
                        decay::INVERSE => curve.of::<{ decay::INVERSE }>(distance),
                        decay::INVERSE_SQUARE => curve.of::<{ decay::INVERSE_SQUARE }>(distance),
                        _ => curve.of::<{ decay::POWER }>(distance),
                    };
                    sum += share
                        * global::load::<f64>(
                            opportunities + 8 * (u64::from(target) * columns + column),
                        );
                });
                global::store(params.result(index, lane), sum);
            }
            (column, item) = if item + 1 == items { (column + 1, 0) } else { (column, item + 1) };
            index += 1;
        }
    }
}

/// It is given the least distance of each bin, in rising order.
pub struct Bins;

impl Kernel for Bins {
    type Params = Params;
    const THREADS: u32 = THREADS;
    const REGISTERS: u32 = 48;

    #[inline(always)]
    unsafe fn run(params: &Params) {
        let lane = own_thread() as u32;
        if lane >= params.stripe.lanes {
            return;
        }
        // SAFETY: the arrays are as the parameters say.
        unsafe {
            params.fill(lane, 0.0);
            for_each_target!(params, lane, |_target, distance| {
                let (mut low, mut high) = (0, params.width);
                while low < high {
                    let middle = (low + high) / 2;
                    let is_reached = element::<f64>(params.given[0], middle) <= distance;
                    (low, high) = if is_reached { (middle + 1, high) } else { (low, middle) };
                }
                if low > 0 {
                    let count = params.result(low - 1, lane);
                    global::store(count, global::load::<f64>(count) + 1.0);
                }
            });
        }
    }
}

/// A part's results are a [`Heap`].
pub struct Nearest;

impl Kernel for Nearest {
    type Params = Params;
    const THREADS: u32 = THREADS;
    const REGISTERS: u32 = 64;

    #[inline(always)]
    unsafe fn run(params: &Params) {
        let (lane, mut furthest) = (own_thread() as u32, f64::INFINITY);
        if lane >= params.stripe.lanes {
            return;
        }
        let heap =
            Heap { start: params.result(0, lane), lanes: params.stripe.lanes, width: params.width };
        // SAFETY: the arrays are as the parameters say.
        unsafe {
            params.fill(lane, f64::INFINITY);
            for_each_target!(params, lane, |target, distance| {
                if distance < furthest {
                    furthest = heap.replace_furthest([distance, f64::from(target)]);
                }
            });
        }
    }
}

/// One lane's pairs of a distance and a target's place, with the furthest first. Those that stand for no
/// target are infinite.
#[derive(Clone, Copy)]
struct Heap {
    start: u64,
    lanes: u32,
    width: u32,
}

/// # Safety
///
/// For each method, the running thread has the heap to itself.
impl Heap {
    #[inline(always)]
    fn addresses(self, index: u32) -> [u64; 2] {
        let pitch = 8 * u64::from(self.lanes);
        let first = self.start + 2 * u64::from(index) * pitch;
        [first, first + pitch]
    }

    #[inline(always)]
    unsafe fn pair(self, index: u32) -> [f64; 2] {
        if index >= self.width / 2 {
            return [f64::NEG_INFINITY, -1.0];
        }
        let [distance, place] = self.addresses(index);
        // SAFETY: the caller's promise.
        unsafe { [global::load(distance), global::load(place)] }
    }

    /// Returns the distance that is then the furthest.
    #[inline(always)]
    unsafe fn replace_furthest(self, new: [f64; 2]) -> f64 {
        let (mut hole, mut furthest) = (0, 0.0);
        // SAFETY: the caller's promise.
        unsafe {
            loop {
                let (left, right) = (self.pair(2 * hole + 1), self.pair(2 * hole + 2));
                let (child, further) = if is_further(right, left) {
                    (2 * hole + 2, right)
                } else {
                    (2 * hole + 1, left)
                };
                let sinks = is_further(further, new);
                let (kept, [distance, place]) =
                    (if sinks { further } else { new }, self.addresses(hole));
                global::store(distance, kept[0]);
                global::store(place, kept[1]);
                furthest = if hole == 0 { kept[0] } else { furthest };
                if !sinks {
                    return furthest;
                }
                hole = child;
            }
        }
    }
}

#[inline(always)]
fn is_further(a: [f64; 2], b: [f64; 2]) -> bool {
    a[0] > b[0] || (a[0] == b[0] && a[1] > b[1])
}

/// One thread for each result of a part.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct JoinParams {
    pub parts: u64,
    pub count: u64,
    pub lanes: u32,
    pub width: u32,
}

/// Leaves the nearest of all parts in the first.
pub struct MergeHeaps;

impl Kernel for MergeHeaps {
    type Params = JoinParams;
    const THREADS: u32 = THREADS;
    const REGISTERS: u32 = 48;

    #[inline(always)]
    unsafe fn run(&JoinParams { parts, count, lanes, width }: &JoinParams) {
        let heap = Heap { start: parts + 8 * own_thread(), lanes, width };
        // The pairs of the later parts follow on from those of the first.
        let all = Heap { width: count as u32 * width, ..heap };
        let mut index = width / 2;
        while own_thread() < lanes.into() && index < all.width / 2 {
            // SAFETY: each lane has one thread.
            unsafe {
                let pair = all.pair(index);
                if is_further(heap.pair(0), pair) {
                    heap.replace_furthest(pair);
                }
            }
            index += 1;
        }
    }
}

/// Adds all parts to the first, in their order.
pub struct AddParts;

impl Kernel for AddParts {
    type Params = JoinParams;
    const THREADS: u32 = THREADS;
    const REGISTERS: u32 = 32;

    #[inline(always)]
    unsafe fn run(&JoinParams { parts, count, lanes, width }: &JoinParams) {
        let cells = u64::from(lanes) * u64::from(width);
        let (cell, mut part, mut sum) = (own_thread(), 0, 0.0);
        if cell >= cells {
            return;
        }
        // SAFETY: each part has the cell.
        unsafe {
            while part < count {
                sum += global::load::<f64>(parts + 8 * (part * cells + cell));
                part += 1;
            }
            global::store(parts + 8 * cell, sum);
        }
    }
}
