//! Finds the numbers of a grid among its titles, column names and row names.

use super::Table;
use super::row::{Row, commonest, is_label};
use crate::graph::Names;
use crate::read::lines::on_line;
use crate::read::number::{is_number, whole};
use anyhow::{Result, anyhow, ensure};

pub struct Frame {
    /// The number of cells in a row, its name included.
    pub width: usize,
    /// Where in the sample the numbers begin.
    pub first_row: usize,
    pub header: Option<Row>,
    pub has_row_names: bool,
    /// Whether the rows bear the names of the columns, as only a matrix of vertices does.
    pub names_agree: bool,
}

/// Whether the cells are whole numbers that rise by one, and if so the first.
pub fn counts_up<'a>(cells: impl Iterator<Item = &'a str>) -> Option<i64> {
    let numbers: Vec<_> = cells.map(whole).collect::<Option<_>>()?;
    let rises = numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
    numbers.first().copied().filter(|_| rises && numbers.len() > 1)
}

impl Frame {
    /// The frame of a matrix, in which an empty cell is no edge.
    pub fn of_matrix(table: &Table) -> Result<Self> {
        let (rows, mut frame) = (table.sample(), Self::by_words(table));
        if let (None, None, [first, below @ ..]) =
            (table.dialect.header, &frame.header, &rows[frame.first_row..])
            && frame.repeats_first_column(first, below)
        {
            // A symmetric matrix with an empty diagonal also repeats its first row downwards.
            let has_diagonal = below.iter().zip(1..).any(|(row, at)| !row.cell(at).is_empty());
            if has_diagonal || first.cells().any(is_label) || first.len() < frame.width {
                frame.take_header(first, true);
            } else if matches!(counts_up(first.cells().skip(1)), Some(0 | 1)) {
                let doubt = "this row can be names or weights; use --header yes or --header no";
                return Err(anyhow!(doubt).context(on_line(first.line)));
            }
        }
        if let Some(header) = &frame.header {
            let names: Vec<_> = header.cells().map(Names::likeness).collect();
            let below = &rows[frame.first_row..];
            let is_named = |row: &&Row| names.contains(&Names::likeness(row.cell(0)));
            let is_across = |row: &&Row| row.cells().skip(1).all(|cell| !is_label(cell));
            // Two columns of words are pairs of vertices, not a matrix of one.
            let has_corner = header.cell(0).is_empty()
                || header.len() < frame.width
                || (is_label(header.cell(0)) && frame.width > 2);
            frame.names_agree = has_corner
                && !below.is_empty()
                && below.iter().all(|it| is_named(it) && is_across(it));
            frame.has_row_names |= frame.names_agree;
        }
        Ok(frame)
    }

    /// The frame of a table that must have a number in every cell.
    pub fn of_array(table: &Table) -> Self {
        let mut frame = Self::by_words(table);
        if let (None, None, Some(first)) =
            (table.dialect.header, &frame.header, table.sample().get(frame.first_row))
            && first.cell(0).is_empty()
            && (frame.has_row_names || counts_up(first.cells().skip(1)) == Some(0))
        {
            frame.take_header(first, true);
        }
        frame
    }

    /// What can be told from which cells are words and which are numbers.
    fn by_words(table: &Table) -> Self {
        let rows = table.sample();
        let numeric: Vec<_> = rows.iter().filter(|row| row.has_number()).collect();
        let width = commonest(numeric.iter().map(|row| row.len()));
        let width = width.unwrap_or(rows[rows.len() - 1].len());
        let extent = numeric.iter().map(|row| row.extent()).filter(|&it| it <= width).max();
        let labelled = numeric.iter().filter(|row| is_label(row.cell(0))).count();
        let has_row_names = width > 1 && 2 * labelled > numeric.len();

        let is_wordy = |row: &Row| row.cells().all(|cell| cell.is_empty() || is_label(cell));
        let is_title = |row: &Row| is_wordy(row) || (is_label(row.cell(0)) && row.len() != width);
        let is_full = |row: &Row| {
            let span = row.extent() + usize::from(has_row_names && row.len() < width);
            (extent.unwrap_or(1)..=width).contains(&span) && row.filled() + 1 >= row.extent()
        };
        let titles = rows.iter().take_while(|row| is_title(row)).count();
        let header = match table.dialect.header {
            Some(false) => None,
            _ => rows[..titles].iter().rposition(|row| is_wordy(row) && is_full(row)),
        };

        let mut frame =
            Self { width, first_row: titles, header: None, has_row_names, names_agree: false };
        if has_row_names {
            // A short row with a name and a number is a fault, not a title.
            frame.first_row = rows.iter().take_while(|row| is_wordy(row)).count();
        }
        if let Some(header) = header {
            frame.first_row = header;
        } else if table.dialect.header == Some(true) {
            let full = rows.iter().position(|row| row.len() + 1 >= width && row.filled() > 1);
            frame.first_row = full.unwrap_or(0);
        } else {
            return frame;
        }
        let header = rows[frame.first_row];
        frame.take_header(header, header.cell(0).is_empty() || header.len() < width);
        frame
    }

    fn take_header(&mut self, header: &Row, implies_row_names: bool) {
        self.header = Some(header.clone());
        self.first_row += 1;
        self.has_row_names |= implies_row_names;
    }

    fn repeats_first_column(&self, first: &Row, below: &[&Row]) -> bool {
        let has_corner = first.len() >= self.width;
        let names = first.cells().skip(has_corner.into());
        !(below.is_empty() || (has_corner && is_number(first.cell(0))))
            && names.zip(below).all(|(name, row)| !name.is_empty() && name == row.cell(0))
    }

    /// The header's cells that stand above numbers. R and pandas may leave the corner out.
    pub fn column_names(&self) -> Option<Vec<&str>> {
        let header = self.header.as_ref()?;
        let has_corner = self.has_row_names && header.len() >= self.width;
        Some(header.cells().take(header.extent()).skip(has_corner.into()).collect())
    }

    /// Checks that a row has `columns` cells for numbers, and nothing after them.
    pub fn check_length(&self, row: &Row, columns: usize) -> Result<()> {
        let offset = usize::from(self.has_row_names);
        let found = if row.len() < columns + offset { row.len() } else { row.extent() };
        ensure!(
            (row.extent()..=row.len()).contains(&(columns + offset)),
            "{}: the row has {found} cells, but the table has {}",
            on_line(row.line),
            columns + offset
        );
        Ok(())
    }
}
