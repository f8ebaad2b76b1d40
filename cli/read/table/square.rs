//! A square matrix as text. `Inf` or an empty cell is no edge.

use super::Table;
use super::frame::Frame;
use crate::graph::{Names, Network, Rules};
use crate::read::lines::on_line;
use crate::read::number::Numbers;
use crate::read::zeros::Zeros;
use crate::terminal::quoted;
use crate::write::spreadsheet_text;
use anyhow::{Context, Result, bail, ensure};
use std::collections::HashSet;

/// A row that holds something.
struct Filled {
    line: usize,
    name: String,
    /// Its place if rows of bare separators count as vertices with no edges.
    place: usize,
}

pub fn read(mut table: Table, rules: &Rules) -> Result<Network> {
    let frame = Frame::of_matrix(&table)?;
    let offset = usize::from(frame.has_row_names);
    let column_names = frame.column_names();
    let columns = column_names.as_ref().map_or(frame.width - offset, Vec::len);
    rules.check_size(columns, 0)?;

    let mut network = Network::default();
    let mut numbers = Numbers::new(table.dialect.decimal);
    let (mut rows, mut places, mut used_columns) = (Vec::new(), 0, 0);
    let mut zeros = Zeros::default();
    table.for_each(frame.first_row, |row| {
        if row.is_bare() {
            places += usize::from(offset == 0 && row.len() >= columns);
            return Ok(());
        }
        frame.check_length(row, columns)?;
        ensure!(rows.len() < columns, "{}: {}", on_line(row.line), not_square("more", columns));
        used_columns = used_columns.max(row.extent() - offset);
        for column in 0..columns {
            let cell = row.cell(offset + column);
            let weight = if cell.is_empty() { Ok(f64::INFINITY) } else { numbers.read(cell) };
            weight
                .inspect(|&weight| zeros.see(rows.len(), column, weight))
                .and_then(|weight| network.link(rows.len(), column, weight, rules))
                .with_context(|| row.place(offset + column))?;
        }
        let name = if frame.has_row_names { unguarded(row.cell(0)) } else { String::new() };
        rows.push(Filled { line: row.line, name, place: places });
        places += 1;
        Ok(())
    })?;

    let last_place = rows.last().context("there are no numbers")?.place;
    let ends_in_separator =
        column_names.is_none() && rows.len() == used_columns && places != columns;
    let is_square = rows.len() == columns || ends_in_separator;
    let n = if is_square { rows.len().max(used_columns) } else { columns };
    ensure!(is_square || (last_place < n && n <= places), not_square(rows.len(), columns));

    network.names = match (&column_names, &frame.header) {
        (Some(names), Some(header)) => {
            distinct(names.iter().map(|it| (unguarded(it), header.line)))?
        }
        _ if frame.has_row_names => distinct(rows.iter().map(|row| (row.name.clone(), row.line)))?,
        _ => Names::counted(0, n),
    };
    let vertices = match (frame.has_row_names, is_square) {
        (true, _) => match_rows(&rows, &network.names)?,
        (false, true) => (0..n).collect(),
        (false, false) => rows.iter().map(|row| row.place).collect(),
    };
    for arc in &mut network.arcs {
        arc.from = vertices[arc.from as usize] as u32;
    }
    network.notes.extend(zeros.note(rules));
    Ok(network)
}

fn not_square(rows: impl std::fmt::Display, columns: usize) -> String {
    format!(
        "a matrix must be square, but this has {columns} columns and {rows} rows; if it lists \
         edges use --columns FROM,TO,WEIGHT, and if its first row holds names use --header yes"
    )
}

/// A name without the apostrophe that our own CSV files put before it.
fn unguarded(name: &str) -> String {
    let bare = name.strip_prefix('\'').filter(|bare| spreadsheet_text(bare) == name);
    Names::normalized(bare.unwrap_or(name))
}

fn distinct(names: impl Iterator<Item = (String, usize)>) -> Result<Names> {
    let mut seen = HashSet::new();
    names
        .map(|(name, line)| {
            ensure!(!name.is_empty(), "{}: a vertex has no name", on_line(line));
            ensure!(
                seen.insert(name.clone()),
                "{}: {} is named twice",
                on_line(line),
                quoted(&name)
            );
            Ok(name)
        })
        .collect()
}

/// The vertex of each row: they may come in another order than the columns.
fn match_rows(rows: &[Filled], names: &Names) -> Result<Vec<usize>> {
    let is_index = rows.iter().enumerate().all(|(index, row)| row.name == index.to_string());
    if is_index && names.find("0").is_err() {
        return Ok((0..rows.len()).collect());
    }
    let mut is_taken = vec![false; names.len()];
    let vertex_of = |Filled { line, name, .. }: &Filled| {
        let Ok(vertex) = names.find(name) else {
            bail!("{}: no column bears this row's name, {}", on_line(*line), quoted(name));
        };
        let is_repeat = std::mem::replace(&mut is_taken[vertex], true);
        ensure!(!is_repeat, "{}: {} is named twice", on_line(*line), quoted(name));
        Ok(vertex)
    };
    rows.iter().map(vertex_of).collect()
}
