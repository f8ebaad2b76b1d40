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
const HIGH_BIT: u32 = 0x8000;
const BOTH_CELLS: u32 = 0x1_0001;
const MAX_WEIGHT: u32 = NARROW_MAX_WEIGHT as u32;

/// Four blocks share a multiprocessor, so that some compute while others wait for memory.
type Words = Patch<Narrow, SIDE, 8, 8>;

/// A thread has one row and one word of each *band* of so many vertices.
const BAND: u32 = Words::DOWN;

pub trait Whole: Cell {
    /// The 16-bit cell, or [`HIGH_BIT`] if the weight is unfit for one.
    fn narrowed(self) -> u32;
    fn widened(cell: u32) -> Self;
}

macro_rules! whole {
    ($($type:ty: $low_bits:expr;)*) => {$(
        impl Whole for $type {
            #[inline(always)]
            fn narrowed(self) -> u32 {
                let whole = $low_bits(self) % (MAX_WEIGHT + 1);
                let other = if self == Self::NO_EDGE { NO_EDGE } else { HIGH_BIT };
                if whole as Self == self { whole } else { other }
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
    let (mut patch, mut joined) = (Words::empty(thread::thread_idx_x()), 0);
    // SAFETY: the caller's promise, and only cells inside the graph are touched.
    unsafe {
        let own = Share::<T>::new(params);
        // Most other graphs show at once.
        let sample: T = global::load(own.address(0, 2));
        if thread::sync_threads_or(sample.narrowed() & HIGH_BIT) != 0 {
            return false;
        }
        own.prefetch();
        unroll!(i < 8 => {
            let mut weights = [T::NO_EDGE; 16];
            unroll!(cell < 16, up to 16 => {
                if own.has(i, cell) {
                    weights[cell] = global::load(own.address(i, cell));
                }
            });
            unroll!(j < 8 => {
                // The compiler would else put off the packing, and keep both halves until then.
                patch.words[i][j] = hidden(weights[2 * j].narrowed() | weights[2 * j + 1].narrowed() << 16);
                joined |= patch.words[i][j];
            });
            if patch.y.thread / 2 == patch.x.thread {
                patch.words[i][i] &= 0xFFFF_0000_u32.rotate_left(patch.y.thread % 2 * 16);
            }
            if thread::sync_threads_or(joined & (HIGH_BIT * BOTH_CELLS)) != 0 {
                return false;
            }
        });
        patch.close::<false>(0, own.place.rows.next_multiple_of(BAND));

        // The first vertex lost along a path is one arc beyond a vertex that was kept. Adding sets a
        // cell's high bit if it is within an arc of "no edge", and adding 1 only if it is that.
        let mut is_near = 0;
        unroll!(i < 8 => { unroll!(j < 8 => {
            let word = patch.words[i][j];
            is_near |= (word + (MAX_WEIGHT + 1) * BOTH_CELLS) & !(word + BOTH_CELLS);
        })});
        if thread::sync_threads_or(is_near & (HIGH_BIT * BOTH_CELLS)) != 0 {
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

/// Where the running thread's 8 rows of 16 cells are. Within a band, the vertices take turns from its two
/// halves, so that neighbouring threads reach neighbouring cells.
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
        Self {
            place,
            top: y.thread / 2 + y.thread % 2 * BAND / 2,
            left: x.thread,
            cells: PhantomData,
        }
    }

    /// Asks for the whole graph, so that the bands need not wait for memory one after another.
    #[inline(always)]
    unsafe fn prefetch(&self) {
        const LINE_BYTES: u32 = 128;
        let (row, last) = (thread::thread_idx_x().min(self.place.rows - 1), self.place.cols - 1);
        unroll!(line < size_of::<T>() => {
            let col = line as u32 * LINE_BYTES / size_of::<T>() as u32;
            // SAFETY: the caller's promise that the graph is there.
            unsafe { global::prefetch(self.place.cell::<T>(row, col.min(last))) };
        });
    }

    #[inline(always)]
    fn row(&self, i: usize) -> u32 {
        self.top + BAND * i as u32
    }

    #[inline(always)]
    fn col(&self, cell: usize) -> u32 {
        self.left + Self::step(cell)
    }

    #[inline(always)]
    fn step(cell: usize) -> u32 {
        cell as u32 * BAND / 2
    }

    #[inline(always)]
    fn has(&self, i: usize, cell: usize) -> bool {
        let is_sure = |band: usize| BAND * (band as u32 + 1) <= LEAST;
        (is_sure(i) | (self.row(i) < self.place.rows))
            & (is_sure(cell / 2) | (self.col(cell) < self.place.cols))
    }

    #[inline(always)]
    fn address(&self, i: usize, cell: usize) -> u64 {
        self.place.cell::<T>(self.row(i), self.left)
            + u64::from(Self::step(cell)) * size_of::<T>() as u64
    }
}
