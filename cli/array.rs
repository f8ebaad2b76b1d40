//! An array of numbers, as `mean` and `add` take it.

use crate::memory::{Memory, reserve};
use anyhow::Result;

/// Row-major elements, in one of the library's types.
#[derive(Debug)]
pub enum Cells {
    U8(Vec<u8>),
    U16(Vec<u16>),
    I32(Vec<i32>),
    I64(Vec<i64>),
    F32(Vec<f32>),
    F64(Vec<f64>),
}

#[derive(Debug)]
pub struct Array {
    pub shape: Vec<usize>,
    pub cells: Cells,
    /// Empty unless the file names them.
    pub row_names: Vec<String>,
    pub column_names: Vec<String>,
    /// What the user should know about how the file was read.
    pub note: Option<String>,
}

pub fn shape_text(shape: &[usize]) -> String {
    let sides: Vec<_> = shape.iter().map(usize::to_string).collect();
    if sides.is_empty() { "one number".into() } else { sides.join(" x ") }
}

pub fn converted<S: Copy, T>(cells: &[S], memory: Memory, convert: fn(S) -> T) -> Result<Vec<T>> {
    let bytes = cells.len() as f64 * (size_of::<S>() + size_of::<T>()) as f64;
    memory.check(bytes, || format!("converting to {}", std::any::type_name::<T>()))?;
    let mut converted = Vec::new();
    reserve(&mut converted, cells.len())?;
    converted.extend(cells.iter().map(|&cell| convert(cell)));
    Ok(converted)
}

macro_rules! cast {
    ($cells:expr, $memory:expr, $type:ty) => {
        match $cells {
            Cells::U8(cells) => converted(cells, $memory, |cell| cell as $type),
            Cells::U16(cells) => converted(cells, $memory, |cell| cell as $type),
            Cells::I32(cells) => converted(cells, $memory, |cell| cell as $type),
            Cells::I64(cells) => converted(cells, $memory, |cell| cell as $type),
            Cells::F32(cells) => converted(cells, $memory, |cell| cell as $type),
            Cells::F64(cells) => converted(cells, $memory, |cell| cell as $type),
        }
    };
}

impl Cells {
    pub fn to_f64(&self, memory: Memory) -> Result<Vec<f64>> {
        cast!(self, memory, f64)
    }

    /// Floats lose their fractions.
    pub fn to_i64(&self, memory: Memory) -> Result<Vec<i64>> {
        cast!(self, memory, i64)
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::F32(_) | Self::F64(_))
    }
}
