//! One row of cells.

use crate::read::number::is_number;

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub line: usize,
    /// The cells back to back, and where each ends.
    pub text: String,
    pub ends: Vec<usize>,
}

impl Row {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The trimmed cell, which is empty beyond the row's end.
    pub fn cell(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        // Fixed-width exports pad with NUL.
        self.text[start..end].trim_matches(|c: char| c.is_whitespace() || c == '\0')
    }

    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        (0..self.len()).map(|index| self.cell(index))
    }

    /// The length without the empty cells at the end.
    pub fn extent(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// Whether it is nothing but separators.
    pub fn is_bare(&self) -> bool {
        self.cells().all(str::is_empty)
    }

    pub fn has_number(&self) -> bool {
        self.cells().any(is_number)
    }

    pub fn place(&self, column: usize) -> String {
        format!("line {}, column {}", self.line, column + 1)
    }
}

/// Whether a cell is a word that can name something, and not a number or a stand-in for one.
pub fn is_label(cell: &str) -> bool {
    !is_number(cell) && !is_missing(cell)
}

pub fn is_missing(cell: &str) -> bool {
    const WORDS: [&str; 8] = ["", "-", "?", "na", "n/a", "nan", "null", "none"];
    is_spreadsheet_error(cell) || WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

fn is_spreadsheet_error(text: &str) -> bool {
    const ERRORS: [&str; 7] = ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];
    ERRORS.iter().any(|error| text.starts_with(error))
}

pub fn is_comment(text: &str) -> bool {
    text.starts_with(['#', '%']) && !is_spreadsheet_error(text)
}

/// The commonest of some widths. A tie goes to the later one, since titles come first.
pub fn commonest(widths: impl Iterator<Item = usize>) -> Option<usize> {
    let widths: Vec<_> = widths.collect();
    widths.iter().copied().max_by_key(|width| widths.iter().filter(|&it| it == width).count())
}
