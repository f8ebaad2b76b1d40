//! The files that results are written to.

mod draft;
mod signals;

pub use draft::Draft;

use anyhow::Result;
use clap::builder::{PathBufValueParser, TypedValueParser};
use ferrokern_io::write::{Element, Npy};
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

pub fn npy<T: Element>(out: impl Write, shape: &[usize], cells: &[T]) -> Result<()> {
    let mut file = Npy::new(out, shape)?;
    file.push(cells)?;
    Ok(file.finish()?)
}
