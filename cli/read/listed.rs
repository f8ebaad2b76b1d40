//! What the formats with a header share: counted vertices, and a promised number of entries.

use super::lines::{Lines, on_line};
use super::number::{self, Numbers};
use crate::terminal::quoted;
use anyhow::{Context, Result, anyhow, ensure};

/// The index of a vertex that the file counts from 1.
pub fn vertex(text: &str, vertices: usize) -> Result<usize> {
    let number = number::whole(text).with_context(|| format!("{} is no vertex", quoted(text)))?;
    ensure!(
        (1..=vertices as i64).contains(&number),
        "there is no vertex {number}: the header says {vertices} vertices, counted from 1"
    );
    Ok(number as usize - 1)
}

/// The `N` words of a line that should look like `form`.
pub fn words<'a, const N: usize>(line: &'a str, form: &str) -> Result<[&'a str; N]> {
    let mut words = line.split_whitespace();
    let found = std::array::from_fn(|_| words.next().unwrap_or_default());
    ensure!(
        !found[N - 1].is_empty() && words.next().is_none(),
        "expected \"{form}\", but found {}",
        quoted(line)
    );
    Ok(found)
}

/// The number of entries that a header promises, and the header's line.
#[derive(Clone, Copy)]
pub struct Promise {
    pub entries: usize,
    pub line: usize,
}

/// Gives `read` each remaining line that is no comment, and holds the file to its promise.
pub fn read_entries(
    lines: &mut Lines,
    comments: &[char],
    promise: Option<Promise>,
    mut numbers: Numbers,
    mut read: impl FnMut(&str, &mut Numbers) -> Result<()>,
) -> Result<()> {
    let mut found = 0;
    lines.for_each(|line| {
        if line.starts_with(comments) {
            return Ok(());
        }
        if let Some(Promise { entries, line }) = promise {
            ensure!(
                found < entries,
                "this entry is beyond the {entries} that line {line} promises"
            );
        }
        found += 1;
        read(line, &mut numbers)
    })?;
    match promise {
        Some(Promise { entries, line }) if found < entries => Err(anyhow!(
            "the header promises {entries} entries, but the file ends after {found}, at line {}",
            lines.number()
        )
        .context(on_line(line))),
        _ => Ok(()),
    }
}
