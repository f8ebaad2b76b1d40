//! Splits lines into rows of cells.

use super::attributes::Attributes;
use super::row::{Row, is_comment};
use crate::error::{Place, Result, ensure};
use crate::memory::grow;
use crate::options::Separator;
use crate::text::{Lines, is_filler};
use csv_core::ReadRecordResult;

/// A matrix this wide would fill any disk, and a row's cells take memory of their own.
const MOST_CELLS: usize = 1 << 22;

#[derive(Clone)]
pub enum Syntax {
    Separated(Separator),
    Attributes(Attributes),
}

pub struct Splitter<'a> {
    syntax: &'a Syntax,
    /// Whether no line has a quote, a comment, or a byte that is not printable ASCII or a tab.
    all_are_plain: bool,
    parser: Option<csv_core::Reader>,
    input: String,
    ends: Vec<usize>,
    pub has_comments: bool,
}

/// One pass with no branch, which the compiler turns into vector instructions.
fn is_plain(bytes: &[u8]) -> bool {
    let is_odd = |byte: u8| {
        let is_control = (byte < b' ') & (byte != b'\t') & (byte != b'\n') & (byte != b'\r');
        is_control | (byte > b'~') | (byte == b'"') | (byte == b'#')
    };
    !bytes.iter().fold(false, |any, &byte| any | is_odd(byte))
}

fn is_separator_hint(line: &str) -> bool {
    line.len() <= 5 && line.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("sep="))
}

impl<'a> Splitter<'a> {
    pub fn new(syntax: &'a Syntax, lines: &Lines) -> Self {
        let (all_are_plain, input, ends) = (is_plain(lines.rest()), String::new(), Vec::new());
        Self { syntax, all_are_plain, parser: None, input, ends, has_comments: false }
    }

    /// Reads the next row, if a whole one is left. A row whose quote stays open is left in `lines`.
    #[inline]
    pub fn next(&mut self, lines: &mut Lines, row: &mut Row) -> Result<bool> {
        loop {
            let before = lines.clone();
            let Some(line) = lines.next() else { return Ok(false) };
            let starts_plainly = line.bytes().next().is_some_and(|it| it.is_ascii_alphanumeric());
            let content = if starts_plainly { line } else { line.trim_start() };
            if is_comment(content) {
                self.has_comments = true;
                continue;
            }
            lines
                .check_decoded()
                .or_else(|error| self.ends_at_comment(line).then_some(()).ok_or(error))?;
            if is_filler(content) && !line.contains('\t') || is_separator_hint(line) {
                continue;
            }
            row.line = lines.number();
            row.starts_with_quote = content.starts_with('"');
            row.text.clear();
            row.spans.clear();
            if line.len() > MOST_CELLS {
                self.make_room(line, row).on_line(row.line)?;
            }
            match self.syntax {
                Syntax::Attributes(_) if content.is_empty() => continue,
                Syntax::Attributes(attributes) => {
                    attributes.split(content, row).on_line(row.line)?
                }
                &Syntax::Separated(separator)
                    if self.all_are_plain || is_plain(line.as_bytes()) =>
                {
                    split_plain(line, separator, row);
                }
                &Syntax::Separated(separator) => {
                    if !self.split(line, lines, separator, row)? {
                        *lines = before;
                        return Ok(false);
                    }
                    // A spreadsheet quotes a comment that holds the separator.
                    if is_comment(row.cell(0)) && row.filled() == 1 {
                        continue;
                    }
                }
            }
            return Ok(true);
        }
    }

    /// Whether the rest of the line after a `#` is left out.
    fn ends_at_comment(&self, line: &str) -> bool {
        matches!(self.syntax, Syntax::Separated(Separator::Blank)) && uncommented(line) != line
    }

    #[cold]
    fn make_room(&self, line: &str, row: &mut Row) -> Result<()> {
        let cells = match self.syntax {
            Syntax::Separated(Separator::Blank) => line.split_whitespace().count(),
            Syntax::Separated(separator) => line.split(separator.character()).count(),
            Syntax::Attributes(_) => line.split(',').count(),
        };
        ensure!(
            cells <= MOST_CELLS,
            TooLarge,
            "the row has more than the limit of {MOST_CELLS} cells"
        );
        grow(&mut row.spans, cells)
    }

    /// Splits a line that may have quotes, and takes more lines while one is open.
    fn split(
        &mut self,
        line: &str,
        lines: &mut Lines,
        separator: Separator,
        row: &mut Row,
    ) -> Result<bool> {
        let parser = self.parser.get_or_insert_with(|| {
            csv_core::ReaderBuilder::new().delimiter(separator.character() as u8).build()
        });
        prepare(line, separator, &mut self.input);
        let mut text = std::mem::take(&mut row.text).into_bytes();
        let (mut bytes, mut cells) = (0, 0);
        loop {
            // Each byte of input gives at most one byte, or one cell, of output.
            let most_cells = cells + self.input.len().min(MOST_CELLS) + 1;
            grow(&mut text, self.input.len() + 1)?;
            text.resize(bytes + self.input.len() + 1, 0);
            self.ends.resize(most_cells.max(self.ends.len()), 0);
            let (state, _, more_bytes, more_cells) = parser.read_record(
                self.input.as_bytes(),
                &mut text[bytes..],
                &mut self.ends[cells..],
            );
            (bytes, cells) = (bytes + more_bytes, cells + more_cells);
            ensure!(
                cells <= MOST_CELLS,
                TooLarge @ row.line,
                "the row has more than the limit of {MOST_CELLS} cells"
            );
            if state != ReadRecordResult::InputEmpty {
                break;
            }
            let Some(line) = lines.next() else { return Ok(false) };
            lines.check_decoded()?;
            prepare(line, separator, &mut self.input);
        }
        text.truncate(bytes);
        // Only whole characters were dropped.
        row.text = String::from_utf8(text).unwrap_or_default();

        // Fixed-width exports pad with NUL.
        let is_padding = |c: char| c.is_whitespace() || c == '\0';
        let mut start = 0;
        for &end in &self.ends[..cells] {
            let cell = row.text.get(start..end).unwrap_or_default();
            if !cell.is_empty()
                || separator != Separator::Blank
                || row.spans.is_empty() && row.starts_with_quote
            {
                let cell = cell.trim_end_matches(is_padding);
                let first = start + cell.len() - cell.trim_start_matches(is_padding).len();
                row.spans.push((first as u32, (start + cell.len()) as u32));
            }
            start = end;
        }
        Ok(true)
    }
}

#[inline]
fn split_plain(line: &str, separator: Separator, row: &mut Row) {
    row.text.push_str(line);
    let bytes = line.as_bytes();
    let mut start = 0;
    let mut end_cell = |end: usize| {
        let (mut first, mut last) = (start, end);
        if separator != Separator::Blank {
            while first < last && bytes[first] <= b' ' {
                first += 1;
            }
            while first < last && bytes[last - 1] <= b' ' {
                last -= 1;
            }
        }
        if first < last || separator != Separator::Blank {
            row.spans.push((first as u32, last as u32));
        }
        start = end + 1;
    };
    if separator == Separator::Blank {
        (0..bytes.len()).filter(|&at| bytes[at] <= b' ').for_each(&mut end_cell);
    } else {
        let mark = separator.character() as u8;
        (0..bytes.len()).filter(|&at| bytes[at] == mark).for_each(&mut end_cell);
    }
    end_cell(bytes.len());
}

/// A blank-separated line without the comment at its end.
fn uncommented(line: &str) -> &str {
    if line.contains('"') {
        return line;
    }
    let starts = line.match_indices('#').map(|(start, _)| start);
    let mut comments = starts.filter(|&start| line[..start].ends_with([' ', '\t']));
    &line[..comments.find(|&at| is_comment(&line[at..])).unwrap_or(line.len())]
}

/// Brings a line into the form that a CSV parser knows.
fn prepare(line: &str, separator: Separator, input: &mut String) {
    input.clear();
    if separator == Separator::Blank {
        input.extend(uncommented(line).chars().map(|c| if c.is_whitespace() { ' ' } else { c }));
    } else if line.as_bytes().windows(2).any(|pair| pair == b" \"") {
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
