//! One pass that validates a graph and measures its weights.

use super::weight::Weight;
use super::{Findings, PASS_THREADS, Selection, record};
use crate::hardware::global;
use crate::kernel::Kernel;
use crate::warp::{self, LANES};
use core::marker::PhantomData;
use core::mem::offset_of;

const BATCH: usize = 8;

/// The warps of the grid's first dimension share the rows.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub graphs: Selection,
    pub findings: u64,
}

pub struct Survey<T>(PhantomData<T>);

impl<T: Weight> Kernel for Survey<T> {
    type Params = Params;
    const THREADS: u32 = PASS_THREADS;
    const REGISTERS: u32 = 64;

    #[inline(always)]
    unsafe fn run(&Params { graphs, findings }: &Params) {
        let n = graphs.n;
        let (mut row, warps) = warp::position();
        let mut found = Findings::default();
        // SAFETY: only cells of the graph are read, and whole warps reduce.
        unsafe {
            let graph = graphs.graph();
            while row < n.into() {
                let mut first = warp::lane();
                while first < n {
                    let col = |step: usize| first + step as u32 * LANES;
                    let address =
                        graph + row * graphs.pitch + u64::from(first) * size_of::<T>() as u64;
                    let mut batch = [T::NO_EDGE; BATCH];
                    unroll!(step < BATCH => {
                        if col(step) < n {
                            batch[step] = global::load(address + (step * LANES as usize * size_of::<T>()) as u64);
                        }
                    });
                    unroll!(step < BATCH => {
                        let weight = batch[step].to_f64();
                        if weight.is_nan() || weight == f64::NEG_INFINITY {
                            found.invalid = found.invalid.max(!(row * u64::from(n) + u64::from(col(step))));
                        } else if col(step) < n && (weight < 0.0 || row != col(step).into()) {
                            note(&mut found, weight);
                        }
                    });
                    first = col(BATCH);
                }
                row += warps;
            }

            let fields = [
                (offset_of!(Findings, largest), found.largest),
                (offset_of!(Findings, deepest), found.deepest),
                (offset_of!(Findings, has_fractions), found.has_fractions),
                (offset_of!(Findings, has_gaps), found.has_gaps),
                (offset_of!(Findings, invalid), found.invalid),
            ];
            unroll!(field < 5 => {
                let value = warp::reduce(fields[field].1, u64::max);
                if warp::lane() == 0 && value != 0 {
                    record(findings, fields[field].0, value);
                }
            });
        }
    }
}

#[inline(always)]
fn note(found: &mut Findings, weight: f64) {
    // From here up every f64 is whole; below, adding it rounds the fraction away.
    const WHOLE: f64 = (1_u64 << 52) as f64;
    let magnitude = weight.abs();
    if weight == f64::INFINITY {
        found.has_gaps = 1;
    } else if weight < 0.0 {
        found.deepest = found.deepest.max(magnitude.to_bits());
    } else {
        found.largest = found.largest.max(magnitude.to_bits());
    }
    found.has_fractions |= u64::from(magnitude < WHOLE && magnitude + WHOLE - WHOLE != magnitude);
}
