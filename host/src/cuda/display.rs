//! Prints device matrices, for debugging.

use super::buffer::Matrix;
use super::stream::Stream;
use super::view::MatRef;
use crate::element::Element;
use crate::error::Result;
use std::fmt::{self, Display};
use std::ops::Range;

/// A side longer than this shows only its ends.
const WHOLE_UP_TO: usize = 10;
const END: usize = 4;
const GAP: &str = "...";

/// The parts of a side that are shown, with `None` for the gap between two.
fn shown(len: usize) -> Vec<Option<Range<usize>>> {
    if len <= WHOLE_UP_TO {
        vec![Some(0..len)]
    } else {
        vec![Some(0..END), None, Some(len - END..len)]
    }
}

/// Downloads the cells that are shown, as rows of text.
fn cells<T: Element>(matrix: MatRef<'_, T>, precision: Option<usize>) -> Result<Vec<Vec<String>>> {
    let text = |value: T| match precision {
        Some(digits) => format!("{value:.digits$?}"),
        None => format!("{value:?}"),
    };
    let (stream, mut table) = (Stream::new(matrix.resident.device)?, Vec::new());
    for rows in shown(matrix.rows()) {
        let Some(rows) = rows else {
            table.push(vec![GAP.into()]);
            continue;
        };
        for row in rows {
            let mut line = Vec::new();
            for cols in shown(matrix.cols()) {
                match cols {
                    Some(cols) => line.extend(
                        stream.to_vec(matrix.window(row..=row, cols)?)?.into_iter().map(text),
                    ),
                    None => line.push(GAP.into()),
                }
            }
            table.push(line);
        }
    }
    Ok(table)
}

impl<T: Element> Display for MatRef<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} x {} {}", self.rows(), self.cols(), T::SCALAR.name())?;
        if self.resident.raw.is_empty() {
            return Ok(());
        }
        let table = match cells(*self, formatter.precision()) {
            Ok(table) => table,
            // Returning an error would make `println!` panic.
            Err(error) => return write!(formatter, " (unreadable: {error})"),
        };
        let width = table.iter().flatten().map(String::len).max().unwrap_or(0);
        for line in table {
            writeln!(formatter)?;
            line.iter().try_for_each(|cell| write!(formatter, " {cell:>width$}"))?;
        }
        Ok(())
    }
}

impl<T: Element> Display for Matrix<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(formatter)
    }
}
