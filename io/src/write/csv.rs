//! Comma-separated text whose names stay text in a spreadsheet.

use crate::error::Result;
use crate::graph::{Precision, Weight};
use crate::number::write_exact;
use std::io::{BufWriter, Write};

/// Writes rows of names and numbers.
///
/// A name that a spreadsheet would run or convert, such as `=A1` or `007`, gets an apostrophe before
/// it, which the readers take off again.
pub struct Csv<W: Write> {
    out: BufWriter<W>,
    /// Only names pass through it: a number needs no quotes, and there are many.
    quoting: csv_core::Writer,
    text: String,
}

impl<W: Write> Csv<W> {
    /// Starts an empty file.
    pub fn new(out: W) -> Self {
        // A quote keeps a row whose name holds # from being read as a comment.
        let quoting = csv_core::WriterBuilder::new().comment(Some(b'#')).build();
        Self { out: BufWriter::new(out), quoting, text: String::new() }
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
        let (mut cells, mut is_blank) = (0, numbers.is_empty());
        for name in names {
            if cells > 0 {
                self.out.write_all(b",")?;
            }
            self.name(name.as_ref())?;
            is_blank &= cells == 0 && name.as_ref().is_empty();
            cells += 1;
        }
        let mut digits = zmij::Buffer::new();
        for &number in numbers {
            // Several times as fast as the standard library, and the same in these ranges.
            let text = match (number.widened(), T::PRECISION) {
                (f64::INFINITY, _) => "Inf",
                (wide @ 1e-3..1e7, Precision::F32) => digits.format_finite(wide as f32),
                (wide @ 1e-4..1e15, Precision::F64 | Precision::I32) => digits.format_finite(wide),
                _ => {
                    write_exact(number, &mut self.text);
                    &self.text
                }
            };
            if cells > 0 {
                self.out.write_all(b",")?;
            }
            self.out.write_all(text.strip_suffix(".0").unwrap_or(text).as_bytes())?;
            cells += 1;
        }
        // An empty line would be no row.
        Ok(self.out.write_all(if is_blank { b"\"\"\n" } else { b"\n" })?)
    }

    fn name(&mut self, name: &str) -> Result<()> {
        let guard = if needs_guard(name) { "'" } else { "" };
        if self.quoting.should_quote(name.as_bytes()) {
            return Ok(write!(self.out, "\"{guard}{}\"", name.replace('"', "\"\""))?);
        }
        self.out.write_all(guard.as_bytes())?;
        Ok(self.out.write_all(name.as_bytes())?)
    }

    /// Writes what is still buffered.
    pub fn finish(mut self) -> Result<()> {
        Ok(self.out.flush()?)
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
