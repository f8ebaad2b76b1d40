//! Delimited text: an edge list, a square matrix, or a plain table of numbers.

mod array;
mod columns;
mod edge_list;
mod frame;
mod row;
mod rows;
mod separator;
mod square;

pub use array::read as read_array;
pub use columns::Choice;
pub use edge_list::read as read_edges;
pub use rows::Table;
pub use square::read as read_matrix;

use super::Format;
use super::number::{Mark, is_number};
use anyhow::{Result, bail};
use frame::Frame;
use row::Row;

/// The options that say how delimited text is written.
#[derive(clap::Args, Clone, Copy, Debug, Default)]
#[command(next_help_heading = "Reading text (told from the content by default)")]
pub struct Dialect {
    /// What separates the cells of a row
    #[arg(long, ignore_case = true)]
    pub separator: Option<separator::Separator>,

    /// Whether the first row names the columns
    #[arg(long, value_name = "yes|no", hide_possible_values = true)]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    pub header: Option<bool>,

    /// The decimal mark
    #[arg(long, value_name = "MARK", ignore_case = true)]
    pub decimal: Option<Mark>,
}

/// Whether a table is an edge list or a matrix. A small square of numbers can be either.
pub fn format_of(table: &Table) -> Result<Format> {
    let frame = Frame::of_matrix(table)?;
    if frame.names_agree {
        return Ok(Format::Matrix);
    }
    let rows = &table.sample()[frame.first_row..];
    let offset = usize::from(frame.has_row_names);
    let is_numeric = |row: &Row| row.cells().skip(offset).all(|it| it.is_empty() || is_number(it));
    let extent = rows.iter().map(|row| row.extent()).max().unwrap_or(0);
    // One bad cell in a wide table is a fault in a matrix, and is best reported as that.
    let is_wide = extent > 3 && rows.iter().any(|row| is_numeric(row));
    let is_grid = is_wide || (!rows.is_empty() && rows.iter().all(|row| is_numeric(row)));
    if !is_grid || columns::has_known_header(table) {
        return Ok(Format::Edges);
    }

    let is_gap = |cell: &str| cell.is_empty() || cell.parse() == Ok(f64::INFINITY);
    let lacks_a_vertex = rows.iter().any(|row| is_gap(row.cell(0)) || is_gap(row.cell(1)));
    let side = frame.width - offset;
    let is_square = rows.len() + offset == extent;
    let could_be_square =
        is_square || (rows.len()..=rows.len() + table.bare_rows()).contains(&side);
    if is_wide || (lacks_a_vertex && (frame.width > 3 || could_be_square)) {
        Ok(Format::Matrix)
    } else if is_square {
        bail!(
            "a table of {} x {extent} can be a list of edges or a matrix; use --format edges or \
             --format matrix",
            rows.len()
        )
    } else {
        Ok(Format::Edges)
    }
}
