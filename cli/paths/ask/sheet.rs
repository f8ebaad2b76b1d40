//! The rows of a short file that names vertices of the network.
//!
//! Its titles and header are told from its data by what the network's names are.

use crate::input::Source;
use anyhow::{Context, Result, ensure};
use ferrokern_io::{Names, Options};

pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    /// The cell, which is empty beyond the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }

    pub fn vertex(&self, column: usize, names: &Names) -> Result<u32> {
        ensure!(!self.cell(column).is_empty(), "a vertex is missing");
        Ok(names.find(self.cell(column))?)
    }

    pub fn check_width(&self, header: &Self) -> Result<()> {
        let (cells, names) = (self.cells.len(), header.cells.len());
        ensure!(cells <= names, "the row has {cells} cells, but the header has {names}");
        Ok(())
    }
}

pub struct Sheet {
    pub file: String,
    pub header: Option<Row>,
    /// There is at least one.
    pub rows: Vec<Row>,
}

impl Sheet {
    /// The header is the last row above the first that `is_data`, if it `is_header`. A row above the
    /// header is a title. With no header, only a row that `is_title` is.
    pub fn read(
        file: &Source,
        names: &Names,
        options: &Options,
        is_data: impl Fn(&Row) -> bool,
        is_header: impl Fn(&Row) -> bool,
        is_title: impl Fn(&Row) -> bool,
    ) -> Result<Self> {
        const MOST_TITLES: usize = 32;
        let rows = ferrokern_io::read_rows(file.open(), options)?;
        let mut rows: Vec<_> = rows.into_iter().map(|(line, cells)| Row { line, cells }).collect();
        // A row of data with a slip in it must not pass for either.
        let lacks_vertices = |row: &Row| row.filled().all(|cell| names.find(cell).is_err());
        let is_header = |row: &Row| is_header(row) && lacks_vertices(row);
        let is_title = |row: &Row| is_title(row) && lacks_vertices(row);
        let top = || rows.iter().take(MOST_TITLES).take_while(|row| !is_data(row));
        let header =
            top().enumerate().filter(|(_, row)| is_header(row)).map(|(index, _)| index).last();
        let skipped =
            header.map_or_else(|| top().take_while(|row| is_title(row)).count(), |index| index + 1);
        // The last row is read whatever it is, so that a wrong one is named.
        let skipped =
            if header.is_some() { skipped } else { skipped.min(rows.len().saturating_sub(1)) };
        let header = rows.drain(..skipped).next_back().filter(|_| header.is_some());
        ensure!(!rows.is_empty(), "{file}: there is a header, but nothing below it");
        Ok(Self { file: file.to_string(), header, rows })
    }

    pub fn place(&self, row: &Row) -> String {
        format!("{}: line {}", self.file, row.line)
    }

    /// Reads each row, and adds its place to an error.
    pub fn each<T>(&self, mut read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        let may_be_title = |row: &Row| self.header.is_none() && row.line == self.rows[0].line;
        let read = |row: &Row| {
            let fits = self.header.iter().try_for_each(|header| row.check_width(header));
            let read = fits.and_then(|()| read(row)).map_err(|error| match may_be_title(row) {
                true => {
                    anyhow::anyhow!("{error:#} (if this is a title or a header, start it with #)")
                }
                false => error,
            });
            read.with_context(|| self.place(row))
        };
        self.rows.iter().map(read).collect()
    }
}

/// Whether a row starts with a word, in a network whose names are all numbers.
pub fn is_word_among_numbers(row: &Row, names: &Names) -> bool {
    let is_word = |text: &str| text.starts_with(char::is_alphabetic);
    row.filled().next().is_some_and(is_word) && names.iter().all(|name| name.parse::<f64>().is_ok())
}
