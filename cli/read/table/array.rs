//! A table with a number in every cell, for `mean` and `add`.

use super::Table;
use super::frame::{Frame, counts_up};
use super::row::{Row, commonest, is_label};
use crate::array::{Array, Cells};
use crate::memory::Memory;
use crate::read::lines::on_line;
use crate::read::number::{Numbers, is_number};
use crate::terminal::quoted;
use anyhow::{Context, Result, ensure};

/// The cells are `i64` if all are written as whole numbers, and otherwise `f64`.
pub fn read(mut table: Table, memory: Memory) -> Result<Array> {
    let frame = Frame::of_array(&table);
    let offset = usize::from(frame.has_row_names);
    let sample = table.sample().split_off(frame.first_row);
    let extent =
        commonest(sample.iter().map(|row| row.extent())).context("there are no numbers")?;
    let headings = frame.column_names().unwrap_or_default();
    let width = headings.len().max(extent - offset);

    // Under a header, a column of words holds names or remarks.
    let is_text = |&column: &usize| {
        let cells = || sample.iter().map(move |row| row.cell(column));
        frame.header.is_some() && cells().any(is_label) && !cells().any(is_number)
    };
    let (text, columns): (Vec<_>, Vec<_>) = (offset..offset + width).partition(is_text);
    ensure!(!columns.is_empty(), "there are no numbers");
    let name_column = frame.has_row_names.then_some(0).or(text.first().copied());
    let note = match text.iter().find(|&&column| Some(column) != name_column) {
        Some(column) => {
            Some(format!("columns of text, such as column {}, were left out", column + 1))
        }
        None if frame.header.is_some() || table.dialect.header.is_some() => None,
        None => doubt_about_header(&sample, offset),
    };

    let mut numbers = Numbers::new(table.dialect.decimal);
    let (mut cells, mut row_names, mut rows) = (Cells::I64(Vec::new()), Vec::new(), 0);
    table.for_each(frame.first_row, |row| {
        if row.is_bare() {
            return Ok(());
        }
        frame.check_length(row, width)?;
        if let Some(name) = name_column.map(|column| row.cell(column)) {
            ensure!(
                !["total", "totals", "sum"].iter().any(|word| name.eq_ignore_ascii_case(word)),
                "{}: {} looks like a row of totals; remove it, or start it with #",
                on_line(row.line),
                quoted(name)
            );
            memory.push(&mut row_names, name.to_owned())?;
        }
        rows += 1;
        columns.iter().try_for_each(|&column| {
            push(&mut cells, row.cell(column), &mut numbers, memory)
                .with_context(|| row.place(column))
        })
    })?;
    let heading = |column: &usize| headings.get(column - offset).map(|&name| name.to_owned());
    let column_names = columns.iter().map(heading).collect::<Option<_>>().unwrap_or_default();
    Ok(Array { shape: vec![rows, columns.len()], cells, row_names, column_names, note })
}

fn push(cells: &mut Cells, text: &str, numbers: &mut Numbers, memory: Memory) -> Result<()> {
    match (&mut *cells, text.parse()) {
        (Cells::I64(whole), Ok(number)) => memory.push(whole, number),
        (Cells::F64(floats), _) => memory.push(floats, numbers.read(text)?),
        _ => {
            *cells = Cells::F64(cells.to_f64(memory)?);
            push(cells, text, numbers, memory)
        }
    }
}

/// Column numbers and years are headers that look like data.
fn doubt_about_header(rows: &[&Row], offset: usize) -> Option<String> {
    let first_of = |row: &Row| counts_up(row.cells().take(row.extent()).skip(offset));
    let [first, second, ..] = rows else { return None };
    (matches!(first_of(first), Some(0 | 1800..=2200)) && first_of(second).is_none()).then(|| {
        format!(
            "line {} was read as numbers; if it names the columns, use --header yes",
            first.line
        )
    })
}
