//! Reduces the distances of each lane to a few numbers: its accessibility, its nearest targets, or
//! its counts in some bins.

use super::decay::{self, Curve};
use super::{Stripe, THREADS, element, own_thread};
use crate::kernel::Kernel;
use ferrokern_std::hardware::global;
use ferrokern_std::thread;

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
/// It has the loads of `$batch` in flight together.
macro_rules! for_each_target {
    ($params:ident, $lane:ident, $batch:literal, |$target:ident, $distance:ident| $body:block) => {
        let mut first = thread::block_idx_y() * $params.rows_in_part;
        let end = $params.count.min(first + $params.rows_in_part);
        while first < end {
            let mut distances = [f64::INFINITY; $batch];
            unroll!(turn < $batch, up to 16 => {
                if first + (turn as u32) < end {
                    let row = element($params.rows, first + turn as u32);
                    distances[turn] = global::load($params.stripe.cell(row, $lane));
                }
            });
            unroll!(turn < $batch, up to 16 => {
                let ($target, $distance) = (first + turn as u32, distances[turn]);
                if $distance <= $params.cutoff $body
            });
            first += $batch;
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
                for_each_target!(params, lane, 4, |target, distance| {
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
            for_each_target!(params, lane, 4, |_target, distance| {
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

/// There is one part. Its results are pairs of a distance and a target's place, as a heap with the
/// furthest first. Those that stand for no target are infinite.
pub struct Nearest;

impl Kernel for Nearest {
    type Params = Params;
    const THREADS: u32 = THREADS;
    const REGISTERS: u32 = 96;

    #[inline(always)]
    unsafe fn run(params: &Params) {
        let (lane, count, mut furthest) = (own_thread() as u32, params.width / 2, f64::INFINITY);
        if lane >= params.stripe.lanes {
            return;
        }
        // SAFETY: the arrays are as the parameters say, and the heap has `count` pairs.
        unsafe {
            params.fill(lane, f64::INFINITY);
            for_each_target!(params, lane, 16, |target, distance| {
                if distance < furthest {
                    let (new, mut hole) = ([distance, f64::from(target)], 0);
                    loop {
                        let left = pair(params, 2 * hole + 1, count, lane);
                        let right = pair(params, 2 * hole + 2, count, lane);
                        let (child, further) = if is_further(right, left) {
                            (2 * hole + 2, right)
                        } else {
                            (2 * hole + 1, left)
                        };
                        let sinks = is_further(further, new);
                        let kept = if sinks { further } else { new };
                        global::store(params.result(2 * hole, lane), kept[0]);
                        global::store(params.result(2 * hole + 1, lane), kept[1]);
                        furthest = if hole == 0 { kept[0] } else { furthest };
                        if !sinks {
                            break;
                        }
                        hole = child;
                    }
                }
            });
        }
    }
}

/// # Safety
///
/// The lane has a heap of `count` pairs.
#[inline(always)]
unsafe fn pair(params: &Params, index: u32, count: u32, lane: u32) -> [f64; 2] {
    if index >= count {
        return [f64::NEG_INFINITY, -1.0];
    }
    // SAFETY: the caller's promise.
    unsafe {
        [
            global::load(params.result(2 * index, lane)),
            global::load(params.result(2 * index + 1, lane)),
        ]
    }
}

#[inline(always)]
fn is_further(a: [f64; 2], b: [f64; 2]) -> bool {
    a[0] > b[0] || (a[0] == b[0] && a[1] > b[1])
}

/// One thread for each of the `cells` of a part.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct AddParams {
    pub parts: u64,
    pub cells: u64,
    pub count: u64,
}

/// Adds all parts to the first, in their order.
pub struct AddParts;

impl Kernel for AddParts {
    type Params = AddParams;
    const THREADS: u32 = THREADS;
    const REGISTERS: u32 = 32;

    #[inline(always)]
    unsafe fn run(&AddParams { parts, cells, count }: &AddParams) {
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
