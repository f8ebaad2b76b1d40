//! The formats that results are written in.

mod draft;
mod heat_map;

pub use draft::Draft;
pub use heat_map::heat_map;

use anyhow::Result;
use clap::builder::{PathBufValueParser, TypedValueParser};
use npyz::WriterBuilder;
use std::io::Write;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Npy,
    Csv,
    Png,
}

impl Kind {
    fn extension(self) -> &'static str {
        match self {
            Self::Npy => "npy",
            Self::Csv => "csv",
            Self::Png => "png",
        }
    }
}

/// An output file, whose extension gives its format.
#[derive(Clone, Debug)]
pub struct Target {
    path: PathBuf,
    kind: Kind,
}

impl Target {
    pub fn parser(kinds: &'static [Kind]) -> impl TypedValueParser<Value = Self> {
        PathBufValueParser::new().try_map(move |path| {
            let extension = path.extension().unwrap_or_default();
            match kinds.iter().find(|kind| extension.eq_ignore_ascii_case(kind.extension())) {
                Some(&kind) => Ok(Self { path, kind }),
                None => {
                    let known: Vec<_> = kinds.iter().map(|kind| kind.extension()).collect();
                    Err(format!("the name must end in .{}", known.join(" or .")))
                }
            }
        })
    }
}

pub fn npy<T: npyz::AutoSerialize>(out: impl Write, shape: &[usize], cells: &[T]) -> Result<()> {
    let shape: Vec<_> = shape.iter().map(|&side| side as u64).collect();
    let options = npyz::WriteOptions::new().default_dtype().shape(&shape);
    let mut writer = options.writer(out).begin_nd()?;
    cells.iter().try_for_each(|cell| writer.push(cell))?;
    Ok(writer.finish()?)
}

/// A square table with a label above each column and before each row.
pub fn labelled_csv<T, Text: AsRef<[u8]>>(
    out: impl Write,
    labels: &[String],
    cells: &[T],
    text: impl Fn(&T) -> Text,
) -> Result<()> {
    // A quote keeps a row whose label holds # from being read as a comment.
    let mut writer = csv::WriterBuilder::new().comment(Some(b'#')).from_writer(out);
    writer.write_field("")?;
    writer.write_record(labels)?;
    for (label, row) in labels.iter().zip(cells.chunks(labels.len())) {
        writer.write_field(label)?;
        writer.write_record(row.iter().map(&text))?;
    }
    Ok(writer.flush()?)
}

/// Puts an apostrophe before a name that a spreadsheet would run as a formula, or change into a
/// number or a date that reads differently.
pub fn spreadsheet_text(name: &str) -> String {
    let is_formula = name.starts_with(['=', '+', '-', '@', '%', '\t', '\r']);
    let is_numeric = name.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && name.chars().all(|c| !c.is_alphabetic() || c.eq_ignore_ascii_case(&'e'));
    // Spreadsheets show longer numbers with an exponent.
    let survives = name.len() <= 11 && name.parse::<u64>().is_ok_and(|it| it.to_string() == name);
    if is_formula || (is_numeric && !survives) { format!("'{name}") } else { name.to_owned() }
}
