//! The file's own names for its vertices.

use crate::terminal::quoted;
use anyhow::{Result, bail};
use std::ops::Deref;
use unicode_normalization::UnicodeNormalization;

/// A name for each row of the matrix.
#[derive(Clone, Debug, Default)]
pub struct Names(Vec<String>);

impl Deref for Names {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl FromIterator<String> for Names {
    fn from_iter<I: IntoIterator<Item = String>>(names: I) -> Self {
        Self(names.into_iter().collect())
    }
}

impl Names {
    pub fn counted(first: usize, count: usize) -> Self {
        (first..first + count).map(|number| number.to_string()).collect()
    }

    /// One spelling for what is the same text: an accent may be stored apart from its letter, and
    /// a pasted space may be a no-break one.
    pub fn normalized(name: &str) -> String {
        name.trim()
            .nfc()
            .map(|c| if matches!(c, '\u{a0}' | '\u{202f}') { ' ' } else { c })
            .collect()
    }

    /// What names that are probably meant to be the same have in common.
    pub fn likeness(name: &str) -> String {
        let name = name.trim().nfkc().collect::<String>().to_lowercase();
        let name = name.strip_suffix('.').unwrap_or(&name);
        name.parse::<i128>().map_or_else(|_| name.to_owned(), |number| number.to_string())
    }

    /// The vertex of this name, or else the only one with a similar name.
    pub fn find(&self, wanted: &str) -> Result<usize> {
        let (spelling, likeness) = (Self::normalized(wanted), Self::likeness(wanted));
        if let Some(vertex) = self.iter().position(|name| *name == spelling) {
            return Ok(vertex);
        }
        let mut similar = (0..self.len()).filter(|&index| Self::likeness(&self[index]) == likeness);
        match (similar.next(), similar.next()) {
            (Some(vertex), None) => Ok(vertex),
            _ => bail!("there is no vertex {}; the vertices are {}", quoted(wanted), self.sample()),
        }
    }

    /// Enough of the names to show how they are spelled or counted.
    pub fn sample(&self) -> String {
        match &self[..] {
            [first, second, _, _, .., last] => format!("{first}, {second}, ..., {last}"),
            few => few.join(", "),
        }
    }
}
