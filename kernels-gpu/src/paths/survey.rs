//! One pass that validates a matrix and measures its weights.

use super::rules::{ALL_WHOLE, Cell, is_invalid};
use super::{Findings, PASS_THREADS, Selection, own_findings, record};
use crate::hardware::global;
use crate::kernel::Kernel;
use crate::warp::{self, LANES};
use core::marker::PhantomData;
use core::mem::offset_of;

const BATCH: usize = 8;

/// The most cells of a row that one warp reads, so that a few long rows still fill the GPU.
pub const SEGMENT: u32 = 1 << 14;

/// The warps of the grid's first dimension share the segments of the rows.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub graphs: Selection,
    pub findings: u64,
    /// A lone matrix need not be square.
    pub rows: u32,
    /// Whether the cells are arcs, so that those on the diagonal count only if they are negative.
    pub skips_loops: bool,
}

pub struct Survey<T>(PhantomData<T>);

impl<T: Cell> Kernel for Survey<T> {
    type Params = Params;
    const THREADS: u32 = PASS_THREADS;
    const REGISTERS: u32 = 64;

    #[inline(always)]
    unsafe fn run(&Params { graphs, findings, rows, skips_loops }: &Params) {
        let n = graphs.n;
        let segments = u64::from(n.div_ceil(SEGMENT).max(1));
        let (mut segment, warps) = warp::position();
        let mut found = Findings::default();
        // SAFETY: only cells of the graph are read, and whole warps reduce.
        unsafe {
            let graph = graphs.graph();
            while segment < u64::from(rows) * segments {
                let (row, start) = (segment / segments, (segment % segments) as u32 * SEGMENT);
                let own_col = if skips_loops { row as u32 } else { u32::MAX };
                let (mut first, end) = (start + warp::lane(), n.min(start + SEGMENT));
                while first < end {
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
                        if is_invalid(weight) {
                            found.invalid = found.invalid.max(!(row * u64::from(n) + u64::from(col(step))));
                        } else if col(step) < n && (weight < 0.0 || col(step) != own_col) {
                            note(&mut found, weight);
                        }
                    });
                    first = col(BATCH);
                }
                segment += warps;
            }

            let fields = [
                (offset_of!(Findings, largest), found.largest),
                (offset_of!(Findings, deepest), found.deepest),
                (offset_of!(Findings, has_fractions), found.has_fractions),
                (offset_of!(Findings, invalid), found.invalid),
            ];
            unroll!(field < 4 => {
                let value = warp::reduce(fields[field].1, u64::max);
                if warp::lane() == 0 && value != 0 {
                    record(findings, fields[field].0, value);
                }
            });
            let gaps = warp::reduce(found.gaps, |a, b| a + b);
            if warp::lane() == 0 && gaps != 0 {
                global::atomic_add(
                    own_findings(findings) + offset_of!(Findings, gaps) as u64,
                    gaps,
                );
            }
        }
    }
}

#[inline(always)]
fn note(found: &mut Findings, weight: f64) {
    let magnitude = weight.abs();
    if weight == f64::INFINITY {
        found.gaps += 1;
    } else if weight < 0.0 {
        found.deepest = found.deepest.max(magnitude.to_bits());
    } else {
        found.largest = found.largest.max(magnitude.to_bits());
    }
    found.has_fractions |=
        u64::from(magnitude < ALL_WHOLE && magnitude + ALL_WHOLE - ALL_WHOLE != magnitude);
}
