//! A file named on the command line, or standard input.

use super::lines::Lines;
use anyhow::Result;
use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

const NPY_MAGIC: &[u8] = b"\x93NUMPY";

#[derive(Clone, Debug)]
pub struct Source(PathBuf);

impl From<OsString> for Source {
    fn from(path: OsString) -> Self {
        Self(path.into())
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path().unwrap_or(Path::new("standard input")).display().fmt(formatter)
    }
}

impl Source {
    /// `None` for standard input.
    pub fn path(&self) -> Option<&Path> {
        (self.0 != Path::new("-")).then_some(&self.0)
    }

    pub fn extension(&self) -> String {
        self.0.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub fn open(&self) -> Result<Content> {
        match self.path() {
            Some(path) => Content::of(File::open(path)?),
            None => Content::of(io::stdin()),
        }
    }
}

/// Read as a stream, so that a header can be refused without waiting for the rest.
pub enum Content {
    Npy(Box<dyn Read>),
    Text(Lines),
}

impl Content {
    pub fn of(mut reader: impl Read + 'static) -> Result<Self> {
        let mut start = Vec::new();
        reader.by_ref().take(NPY_MAGIC.len() as u64).read_to_end(&mut start)?;
        let is_npy = start == NPY_MAGIC;
        let whole = Box::new(Cursor::new(start).chain(reader));
        Ok(if is_npy { Self::Npy(whole) } else { Self::Text(Lines::new(whole)) })
    }
}
