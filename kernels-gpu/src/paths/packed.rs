//! As [`small`], for the graphs of one large tile whose weights are small whole numbers. Two cells
//! share a word, which halves the work. It runs first, and says which graphs it has solved.

use super::patch::{Patch, Place};
use super::rules::{Cell, NARROW_MAX_WEIGHT, NARROW_NO_EDGE};
use super::semiring::Narrow;
use super::small::Params;
use crate::kernel::Kernel;
use core::marker::PhantomData;
use ferrokern_std::hardware::global;
use ferrokern_std::hardware::target::hidden;
use ferrokern_std::thread;

/// The sizes that it takes. Smaller graphs would be mostly padding.
pub const LEAST: u32 = 97;
pub const SIDE: u32 = 128;
const NO_EDGE: u32 = NARROW_NO_EDGE as u32;
const MAX_WEIGHT: u32 = NARROW_MAX_WEIGHT as u32;

/// Four blocks share a multiprocessor, so that some compute while others wait for memory.
type Words = Patch<Narrow, SIDE, 8, 8>;

pub trait Whole: Cell {
    /// The 16-bit cell, and whether the weight is fit for one.
    fn narrowed(self) -> (u32, bool);
    fn widened(cell: u32) -> Self;
}

macro_rules! whole {
    ($($type:ty: $low_bits:expr;)*) => {$(
        impl Whole for $type {
            #[inline(always)]
            fn narrowed(self) -> (u32, bool) {
                let (whole, is_gap) = ($low_bits(self) % (MAX_WEIGHT + 1), self == Self::NO_EDGE);
                (if is_gap { NO_EDGE } else { whole }, is_gap | (whole as Self == self))
            }

            #[inline(always)]
            fn widened(cell: u32) -> Self {
                if cell == NO_EDGE { Self::NO_EDGE } else { cell as Self }
            }
        }
    )*};
}

// Adding leaves a small whole number in the low bits of a float.
whole! {
    i32: i32::cast_unsigned;
    f32: |weight: f32| (weight + f32::EPSILON.recip()).to_bits();
    f64: |weight: f64| (weight + f64::EPSILON.recip()).to_bits() as u32;
}

/// One block for each graph, all of which have [`LEAST`] vertices or more.
pub struct Packed<T>(PhantomData<T>);

impl<T: Whole> Kernel for Packed<T> {
    type Params = Params;
    const THREADS: u32 = Words::THREADS;
    const SHARED_BYTES: u32 = Words::CLOSE_BYTES;
    const REGISTERS: u32 = 128;

    #[inline(always)]
    unsafe fn run(params: &Params) {
        let graph = u64::from(thread::block_idx_x());
        // SAFETY: the block has the graph and its flag to itself.
        unsafe {
            let is_solved = solve::<T>(params);
            if thread::thread_idx_x() == 0 {
                global::store(params.solved + 4 * graph, u32::from(is_solved));
            }
        }
    }
}

/// Unless it returns true, the graph is as it was.
///
/// # Safety
///
/// The whole block is here, and has the graph to itself.
#[inline(always)]
unsafe fn solve<T: Whole>(params: &Params) -> bool {
    let (mut patch, mut is_fit) = (Words::empty(thread::thread_idx_x()), true);
    // SAFETY: the caller's promise, and only cells inside the graph are touched.
    unsafe {
        let own = Share::<T>::new(params);
        unroll!(i < 8 => {
            let mut weights = [T::NO_EDGE; 16];
            unroll!(cell < 16, up to 16 => {
                if own.has(i, cell) {
                    weights[cell] = global::load(own.address(i, cell));
                }
            });
            unroll!(j < 8 => {
                let ((low, is_low_fit), (high, is_high_fit)) =
                    (weights[2 * j].narrowed(), weights[2 * j + 1].narrowed());
                is_fit &= is_low_fit & is_high_fit;
                patch.words[i][j] = low | high << 16;
            });
            let j = Words::diagonal_word(i);
            if own.col(2 * j) / 2 == own.row(i) / 2 {
                patch.words[i][j] &= 0xFFFF_0000_u32.rotate_left(own.row(i) % 2 * 16);
            }
            if thread::sync_threads_and(is_fit.into()) == 0 {
                return false;
            }
        });
        patch.close::<false>(0, own.place.rows);

        // The first vertex lost along a path is one arc beyond a vertex that was kept. Adding sets a
        // cell's high bit if it is within an arc of "no edge", and adding 1 only if it is that.
        let mut is_near = 0;
        unroll!(i < 8 => { unroll!(j < 8 => {
            let word = patch.words[i][j];
            is_near |= (word + (MAX_WEIGHT + 1) * 0x1_0001) & !(word + 0x1_0001);
        })});
        if thread::sync_threads_or(is_near & 0x8000_8000) != 0 {
            return false;
        }
        let own = Share::<T>::new(params);
        unroll!(i < 8 => { unroll!(cell < 16, up to 16 => {
            if own.has(i, cell) {
                let distance = patch.words[i][cell / 2] >> (cell % 2 * 16) & 0xFFFF;
                global::store(own.address(i, cell), T::widened(distance));
            }
        })});
    }
    true
}

/// Where the running thread's 8 rows of 16 cells are.
struct Share<T> {
    place: Place,
    top: u32,
    left: u32,
    cells: PhantomData<T>,
}

impl<T> Share<T> {
    /// It is worked out anew each time, as the solve needs all registers.
    ///
    /// # Safety
    ///
    /// The block has a graph.
    #[inline(always)]
    unsafe fn new(params: &Params) -> Self {
        let Words { y, x, .. } = Words::empty(hidden(thread::thread_idx_x()));
        // SAFETY: the caller's promise.
        let place = unsafe { params.place::<T>(hidden(thread::block_idx_x()).into()) };
        Self { place, top: y.thread, left: 2 * x.thread, cells: PhantomData }
    }

    #[inline(always)]
    fn row(&self, i: usize) -> u32 {
        self.top + Words::DOWN * i as u32
    }

    #[inline(always)]
    fn col(&self, cell: usize) -> u32 {
        self.left + Self::step(cell)
    }

    #[inline(always)]
    fn step(cell: usize) -> u32 {
        cell as u32 / 2 * 2 * Words::ACROSS + cell as u32 % 2
    }

    #[inline(always)]
    fn has(&self, i: usize, cell: usize) -> bool {
        let is_sure = |band: usize| 16 * (band as u32 + 1) <= LEAST;
        (is_sure(i) | (self.row(i) < self.place.rows))
            & (is_sure(cell / 2) | (self.col(cell) < self.place.cols))
    }

    #[inline(always)]
    fn address(&self, i: usize, cell: usize) -> u64 {
        self.place.cell::<T>(self.row(i), self.left)
            + u64::from(Self::step(cell)) * size_of::<T>() as u64
    }
}
