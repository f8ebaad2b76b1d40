//! Splits lines into rows, and keeps the first rows for a look at the table's layout.

use super::Dialect;
use super::row::{Row, is_comment};
use super::separator::Separator;
use crate::read::lines::{Lines, is_filler, on_line};
use anyhow::{Context, Result, ensure};
use csv_core::ReadRecordResult;

const SAMPLE_ROWS: usize = 32;

pub struct Table {
    pub dialect: Dialect,
    splitter: Splitter,
    /// The first rows, bare ones included.
    head: Vec<Row>,
}

fn is_separator_hint(line: &str) -> bool {
    line.len() <= 5 && line.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("sep="))
}

impl Table {
    pub fn new(mut lines: Lines, dialect: Dialect) -> Result<Self> {
        let is_row = |line: &str| !is_filler(line.trim()) && !is_comment(line.trim());
        let mut first = lines.peek(SAMPLE_ROWS, is_row)?;
        first.retain(|line| is_row(line));
        let separator = dialect.separator.unwrap_or_else(|| Separator::of(&first));

        let mut splitter = Splitter::new(lines, separator);
        let (mut head, mut row, mut filled) = (Vec::new(), Row::default(), 0);
        while filled < SAMPLE_ROWS && splitter.next(&mut row)? {
            filled += usize::from(!row.is_bare());
            head.push(row.clone());
        }
        ensure!(filled > 0, "there is no data, only empty lines and comments at most");
        Ok(Self { dialect, splitter, head })
    }

    /// The first rows that hold something. There is at least one.
    pub fn sample(&self) -> Vec<&Row> {
        self.head.iter().filter(|row| !row.is_bare()).collect()
    }

    /// The number of rows of bare separators among the first.
    pub fn bare_rows(&self) -> usize {
        self.head.iter().filter(|row| row.is_bare()).count()
    }

    /// Whether an empty cell leaves no trace, so that a short row is a shifted one.
    pub fn is_blank_separated(&self) -> bool {
        self.splitter.separator == Separator::Blank
    }

    pub fn has_comments(&self) -> bool {
        self.splitter.has_comments
    }

    /// Visits every row that comes after the first `skipped` of the sample, bare ones included.
    pub fn for_each(
        &mut self,
        skipped: usize,
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let last_skipped = self.sample()[..skipped].last().map_or(0, |row| row.line);
        self.head.iter().filter(|row| row.line > last_skipped).try_for_each(&mut visit)?;
        let mut row = Row::default();
        while self.splitter.next(&mut row)? {
            visit(&row)?;
        }
        Ok(())
    }
}

/// Feeds the CSV parser one line at a time, so that comments and line numbers stay exact.
struct Splitter {
    lines: Lines,
    separator: Separator,
    parser: csv_core::Reader,
    input: String,
    has_comments: bool,
}

impl Splitter {
    fn new(lines: Lines, separator: Separator) -> Self {
        let parser = csv_core::ReaderBuilder::new().delimiter(separator.character() as u8).build();
        Self { lines, separator, parser, input: String::new(), has_comments: false }
    }

    fn next(&mut self, row: &mut Row) -> Result<bool> {
        while let Some(line) = self.lines.take()? {
            let content = line.trim_start();
            if is_comment(content) {
                self.has_comments = true;
            } else if (!is_filler(content) || line.contains('\t')) && !is_separator_hint(line) {
                prepare(line, self.separator, &mut self.input);
                row.line = self.lines.number();
                self.split(row)?;
                // A spreadsheet quotes a comment that holds the separator.
                if !(is_comment(&row.text) && row.filled() == 1) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Splits the prepared line, and takes more lines while a quote is open.
    fn split(&mut self, row: &mut Row) -> Result<()> {
        let mut text = std::mem::take(&mut row.text).into_bytes();
        let (mut bytes, mut cells) = (0, 0);
        loop {
            // Each byte of input gives at most one byte, or one cell, of output.
            text.resize(bytes + self.input.len() + 1, 0);
            row.ends.resize(cells + self.input.len() + 1, 0);
            let (state, _, more_bytes, more_cells) = self.parser.read_record(
                self.input.as_bytes(),
                &mut text[bytes..],
                &mut row.ends[cells..],
            );
            (bytes, cells) = (bytes + more_bytes, cells + more_cells);
            if state != ReadRecordResult::InputEmpty {
                break;
            }
            let line = self.lines.take()?.context("a quote is never closed");
            prepare(line.with_context(|| on_line(row.line))?, self.separator, &mut self.input);
        }
        text.truncate(bytes);
        row.text = String::from_utf8(text)?;
        row.ends.truncate(cells);
        if self.separator == Separator::Blank {
            row.ends.dedup();
            row.ends.retain(|&end| end > 0);
        }
        Ok(())
    }
}

/// Brings a line into the form that a CSV parser knows.
fn prepare(mut line: &str, separator: Separator, input: &mut String) {
    input.clear();
    // Most lines have no quote, comment or unusual blank, and one pass with no branch shows it.
    if line.bytes().fold(true, |plain, byte| plain & matches!(byte, b' ' | b'$'..=b'~')) {
        input.push_str(line);
    } else if separator == Separator::Blank {
        if line.contains('#') && !line.contains('"') {
            let starts = line.match_indices('#').map(|(start, _)| start);
            let mut comments = starts.filter(|&start| line[..start].ends_with([' ', '\t']));
            line = &line[..comments.find(|&at| is_comment(&line[at..])).unwrap_or(line.len())];
        }
        input.extend(line.chars().map(|c| if c.is_whitespace() { ' ' } else { c }));
    } else if line.contains('"') {
        // A quote counts only at the very start of a cell.
        let pieces = line.split_inclusive(separator.character());
        input.extend(pieces.map(|piece| match piece.trim_start_matches(' ') {
            quoted if quoted.starts_with('"') => quoted,
            _ => piece,
        }));
    } else {
        input.push_str(line);
    }
    input.push('\n');
}
