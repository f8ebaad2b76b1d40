//! What a case runs on. Its calls look the same for host and device memory.

use crate::case::assert_same_bits;
use ferrokern::cuda::{self, Buffer, Device, Stream};
use ferrokern::{Backend, Context, Element, MatMut, MatRef, MeanElement, Over, Result};
use ferrokern_test_support::{Number, emulator};
use std::sync::OnceLock;

/// What runs the operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The CPU back end.
    Cpu,
    /// The CUDA back end, on the stand-in driver.
    Emulated,
    /// The CUDA back end, on a real GPU.
    Gpu,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Host,
    Device,
}

pub struct Rig {
    pub target: Target,
    pub memory: Memory,
    context: OnceLock<Context>,
}

impl Rig {
    /// It makes its context on first use.
    pub fn new(target: Target, memory: Memory) -> Self {
        Self { target, memory, context: OnceLock::new() }
    }

    pub fn sharing(target: Target, memory: Memory, context: Context) -> Self {
        Self { target, memory, context: context.into() }
    }

    pub fn in_memory(&self, memory: Memory) -> Self {
        Self::sharing(self.target, memory, self.context().clone())
    }

    pub fn backend(&self) -> Backend {
        if self.target == Target::Cpu { Backend::Cpu } else { Backend::Cuda }
    }

    pub fn context(&self) -> &Context {
        self.context.get_or_init(|| Context::builder().backend(self.backend()).build().unwrap())
    }

    pub fn device(&self) -> Device {
        self.context().device().unwrap()
    }

    pub fn stream(&self) -> Stream {
        Stream::new(&self.device()).unwrap()
    }

    pub fn buffer<T: Element>(&self, values: &[T]) -> Buffer<T> {
        Buffer::from_slice(&self.device(), values).unwrap()
    }

    /// Picks a size. The emulator is slower than a GPU, and fills up sooner.
    pub fn sized<T>(&self, without_gpu: T, on_gpu: T) -> T {
        if self.target == Target::Gpu { on_gpu } else { without_gpu }
    }

    /// Changes a setting of the emulator for a while, and does nothing on other targets.
    pub fn emulating(&self, setting: &'static str, value: u64) -> Option<emulator::Setting> {
        (self.target == Target::Emulated).then(|| emulator::set(setting, value))
    }

    /// The means of the matrix at `layout` in `field`.
    pub fn mean<T: Number + MeanElement>(
        &self,
        field: &[T],
        layout: Layout,
        over: Over,
    ) -> Result<Vec<f64>> {
        let len = layout.means(over);
        // The cell on each side shows a stray write.
        let mut out = vec![-77.0; len + 2];
        if self.memory == Memory::Host {
            let report = self.context().mean(layout.host(field)?, over, &mut out[1..=len])?;
            assert_eq!(report.backend(), self.backend());
        } else {
            let (stream, field, mut means) = (self.stream(), self.buffer(field), self.buffer(&out));
            stream.mean(layout.device(&field)?, over, means.slice_mut(1..len + 1)?)?;
            out = stream.to_vec(&means)?;
        }
        assert_eq!([out[0], out[len + 1]], [-77.0; 2], "the mean wrote outside its output");
        Ok(out[1..=len].to_vec())
    }
}

/// Where a matrix lies in an array, its field, which ends with the matrix. All in elements.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub offset: usize,
    pub rows: usize,
    pub cols: usize,
    pub pitch: usize,
}

impl Layout {
    pub fn dense(rows: usize, cols: usize) -> Self {
        Self::padded(rows, cols, 0, 0)
    }

    pub fn padded(rows: usize, cols: usize, offset: usize, padding: usize) -> Self {
        Self { offset, rows, cols, pitch: cols + padding }
    }

    /// How many means it has.
    pub fn means(self, over: Over) -> usize {
        match over {
            Over::EachRow => self.rows,
            Over::EachColumn => self.cols,
            _ => 1,
        }
    }

    pub fn index(self, row: usize, col: usize) -> usize {
        self.offset + row * self.pitch + col
    }

    /// A field with these row-major cells, and poison everywhere else.
    pub fn spread<T: Number>(self, cells: &[T]) -> Vec<T> {
        let mut field = vec![T::POISON; self.index(self.rows - 1, self.cols)];
        for (row, cells) in cells.chunks(self.cols).enumerate() {
            field[self.index(row, 0)..][..self.cols].copy_from_slice(cells);
        }
        field
    }

    /// Undoes [`Self::spread`], and checks that the poison is untouched.
    #[track_caller]
    pub fn gather<T: Number>(self, field: &[T]) -> Vec<T> {
        let rows = (0..self.rows).map(|row| &field[self.index(row, 0)..][..self.cols]);
        let cells = rows.collect::<Vec<_>>().concat();
        assert_same_bits(field, &self.spread(&cells), "the padding changed");
        cells
    }

    pub fn host<T: Element>(self, field: &[T]) -> Result<MatRef<'_, T>> {
        MatRef::with_pitch(&field[self.offset..], self.rows, self.cols, self.pitch * size_of::<T>())
    }

    pub fn host_mut<T: Element>(self, field: &mut [T]) -> Result<MatMut<'_, T>> {
        MatMut::with_pitch(
            &mut field[self.offset..],
            self.rows,
            self.cols,
            self.pitch * size_of::<T>(),
        )
    }

    pub fn device<T: Element>(self, field: &Buffer<T>) -> Result<cuda::MatRef<'_, T>> {
        field.slice(self.offset..)?.reshape(self.rows, self.cols, self.pitch * size_of::<T>())
    }

    pub fn device_mut<T: Element>(self, field: &mut Buffer<T>) -> Result<cuda::MatMut<'_, T>> {
        field.slice_mut(self.offset..)?.reshape(self.rows, self.cols, self.pitch * size_of::<T>())
    }
}
