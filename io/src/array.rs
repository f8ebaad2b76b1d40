//! An array of numbers.

use crate::reading::Reading;

/// The elements of an array in row-major order.
///
/// Text gives `I64` if every cell is written as a whole number, and otherwise `F64`. From NumPy,
/// `bool` becomes `U8`, narrower signed integers `I32`, and wider unsigned ones `I64`.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "each is named for its type")]
pub enum Cells {
    U8(Vec<u8>),
    U16(Vec<u16>),
    I32(Vec<i32>),
    I64(Vec<i64>),
    F32(Vec<f32>),
    F64(Vec<f64>),
}

/// An array that was read from a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Array {
    /// The length of each axis. Text has rows and columns.
    pub shape: Vec<usize>,
    /// The elements.
    pub cells: Cells,
    /// Empty unless the file names the rows.
    pub row_names: Vec<String>,
    /// Empty unless the file names the columns.
    pub column_names: Vec<String>,
    /// How the file was read. Only its format, the columns left out and the notes apply.
    pub reading: Reading,
}
