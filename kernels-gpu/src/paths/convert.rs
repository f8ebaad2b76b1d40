//! Converts graphs between element types. Only uncommon inputs come here, so one kernel serves
//! every pair of types.

use super::weight::Weight;
use super::{Findings, PASS_THREADS, Selection, record};
use crate::hardware::{global, thread};
use crate::kernel::Kernel;
use core::mem::offset_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Format {
    I32,
    F32,
    F64,
}

/// The grid has a block for each row. Source and target are apart, or the same cells.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub source: Selection,
    pub target: Selection,
    /// Gets the first cell that the target cannot hold.
    pub findings: u64,
    pub scale: f64,
    pub from: Format,
    pub to: Format,
}

pub struct Convert;

impl Kernel for Convert {
    type Params = Params;
    const THREADS: u32 = PASS_THREADS;
    const REGISTERS: u32 = 32;

    #[inline(always)]
    unsafe fn run(params: &Params) {
        let (row, n) = (u64::from(thread::block_x()), u64::from(params.source.n));
        let mut col = u64::from(thread::index());
        let mut overflow = 0;
        // SAFETY: one thread alone reads and writes each cell of the row.
        unsafe {
            let source = params.source.graph() + row * params.source.pitch;
            let target = params.target.graph() + row * params.target.pitch;
            while col < n {
                let value = match params.from {
                    Format::I32 => load::<i32>(source, col),
                    Format::F32 => load::<f32>(source, col),
                    Format::F64 => load::<f64>(source, col),
                };
                let scaled = value * params.scale;
                let stored = match params.to {
                    Format::I32 => store::<i32>(target, col, scaled),
                    Format::F32 => store::<f32>(target, col, scaled),
                    Format::F64 => store::<f64>(target, col, scaled),
                };
                if !stored || scaled.is_finite() != value.is_finite() {
                    overflow = overflow.max(!(row * n + col));
                }
                col += u64::from(PASS_THREADS);
            }
            if overflow != 0 {
                record(params.findings, offset_of!(Findings, overflow), overflow);
            }
        }
    }
}

#[inline(always)]
unsafe fn load<T: Weight>(row: u64, col: u64) -> f64 {
    // SAFETY: the caller's promise that the cell is there.
    unsafe { global::load::<T>(row + col * size_of::<T>() as u64) }.to_f64()
}

/// Stores the value if `T` holds it, and says whether it did.
#[inline(always)]
unsafe fn store<T: Weight>(row: u64, col: u64, value: f64) -> bool {
    let Some(cell) = T::from_f64(value) else { return false };
    // SAFETY: the caller's promise that the cell is there.
    unsafe { global::store(row + col * size_of::<T>() as u64, cell) };
    true
}
