//! Comma-separated text whose names stay text in a spreadsheet.

use crate::error::{Error, Result};
use crate::graph::Weight;
use crate::number::write_exact;
use std::io::{self, Write};

/// Writes rows of names and numbers.
///
/// A name that a spreadsheet would run or convert, such as `=A1` or `007`, gets an apostrophe before
/// it, which the readers take off again.
pub struct Csv<W: Write> {
    writer: csv::Writer<W>,
    text: String,
}

fn failure(error: csv::Error) -> Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error.into(),
        other => io::Error::other(format!("{other:?}")).into(),
    }
}

impl<W: Write> Csv<W> {
    /// Starts an empty file.
    pub fn new(out: W) -> Self {
        // A quote keeps a row whose name holds # from being read as a comment.
        let writer = csv::WriterBuilder::new().comment(Some(b'#')).flexible(true).from_writer(out);
        Self { writer, text: String::new() }
    }

    /// Writes a row of names alone, such as a header.
    pub fn names(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        self.row::<f64>(names, &[])
    }

    /// Writes a row of names and then numbers, each in the shortest form that reads back the same.
    /// No edge or no path is `Inf`.
    pub fn row<T: Weight>(
        &mut self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        numbers: &[T],
    ) -> Result<()> {
        for name in names {
            self.text.clear();
            self.text.extend(needs_guard(name.as_ref()).then_some('\''));
            self.text.push_str(name.as_ref());
            self.writer.write_field(&self.text).map_err(failure)?;
        }
        let mut digits = zmij::Buffer::new();
        for &number in numbers {
            let text = match number.widened() {
                f64::INFINITY => "Inf",
                // Several times as fast, and with no exponent in this range either.
                wide if size_of::<T>() == size_of::<f64>() && (1e-4..1e15).contains(&wide) => {
                    let text = digits.format_finite(wide);
                    text.strip_suffix(".0").unwrap_or(text)
                }
                _ => {
                    write_exact(number, &mut self.text);
                    &self.text
                }
            };
            self.writer.write_field(text).map_err(failure)?;
        }
        self.writer.write_record(None::<&str>).map_err(failure)
    }

    /// Writes what is still buffered.
    pub fn finish(mut self) -> Result<()> {
        Ok(self.writer.flush()?)
    }
}

/// Whether a spreadsheet would run a name as a formula, or change it into a number or a date that
/// reads differently.
fn needs_guard(name: &str) -> bool {
    let is_formula = name.starts_with(['=', '+', '-', '@', '%', '\t', '\r']);
    let is_numeric = name.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && name.chars().all(|c| !c.is_alphabetic() || c.eq_ignore_ascii_case(&'e'));
    // Spreadsheets show longer numbers with an exponent.
    let survives = name.len() <= 11
        && name.bytes().all(|byte| byte.is_ascii_digit())
        && (name.len() == 1 || !name.starts_with('0'));
    is_formula || (is_numeric && !survives)
}

/// A name without the apostrophe that our own files put before it.
#[inline]
pub fn unguarded(name: &str) -> &str {
    name.strip_prefix('\'').filter(|bare| needs_guard(bare)).unwrap_or(name)
}
