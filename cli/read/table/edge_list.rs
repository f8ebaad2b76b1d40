//! One edge in each row, between vertices with any names.

use super::Table;
use super::columns::{Choice, Columns};
use super::row::{Row, is_comment, is_missing};
use crate::graph::{Network, Roster, Rules};
use crate::read::lines::on_line;
use crate::read::number::{Numbers, is_number};
use crate::terminal::quoted;
use anyhow::{Context, Result, bail, ensure};

/// A fraction of a second: too large a graph is refused soon, yet with a telling size.
const EDGES_BETWEEN_CHECKS: usize = 200_000;

pub fn read(mut table: Table, choice: Option<&Choice>, rules: &Rules) -> Result<Network> {
    let columns = Columns::new(&table, choice, rules.meaning.unweighted)?;
    let (mut network, mut roster) = (Network::default(), Roster::default());
    let mut numbers = Numbers::new(table.dialect.decimal);
    let mut edges = 0;
    let least_cells = if table.is_blank_separated() { columns.width } else { 0 };

    table.for_each(columns.skipped, |row| {
        if row.is_bare() {
            return Ok(());
        }
        ensure!(
            row.len() >= least_cells
                && (row.len() <= columns.width || row.extent() <= columns.width),
            "{}: the row has {} cells, but the table has {}",
            on_line(row.line),
            row.extent(),
            columns.width
        );
        edges += 1;
        if edges % EDGES_BETWEEN_CHECKS == 0 {
            let so_far = || format!("{}, with more to come", on_line(row.line));
            rules.check_size(roster.len(), 0).with_context(so_far)?;
        }
        let mut vertex = |column| roster.enrol(row.cell(column)).with_context(|| row.place(column));
        let (from, to) = (vertex(columns.from)?, vertex(columns.to)?);
        columns
            .weight
            .map_or(Ok(1.0), |column| numbers.read(row.cell(column)))
            .and_then(|weight| network.link(from, to, weight, rules))
            .with_context(|| row.place(columns.weight.unwrap_or(columns.to)))
    })?;
    ensure!(edges > 0, "there is a header, but no edge below it");
    rules.check_size(roster.len(), 0)?;

    if table.dialect.header.is_none() {
        check_skipped_rows(&table.sample()[..columns.skipped], &columns, &roster)?;
        if columns.weight.is_none() && !columns.has_header {
            check_first_edge(table.sample()[columns.skipped], &columns, &network)?;
        }
    }
    roster.name(&mut network, rules);
    network.notes.extend(doubts(&table, &columns, &network.names));
    Ok(network)
}

/// What was read in the likeliest way, but may have been meant otherwise.
fn doubts(table: &Table, columns: &Columns, names: &[String]) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(title) = table.sample()[..columns.skipped].last()
        && title.filled() > 1
        && title.extent() != columns.width
    {
        notes.push(format!(
            "line {} is not as long as the edges, and was read as a title",
            title.line
        ));
    }
    if let Some(name) = names.iter().find(|name| is_missing(name)) {
        notes
            .push(format!("{} looks like a missing value, but was read as a vertex", quoted(name)));
    }
    if let Some(name) = names.iter().find(|name| table.has_comments() && is_comment(name)) {
        let advice = "lines that start with # or % were read as comments; put quotes round names";
        notes.push(format!("{advice} like {}", quoted(name)));
    }
    notes
}

/// A title or header that names vertices may well have been an edge.
fn check_skipped_rows(rows: &[&Row], columns: &Columns, roster: &Roster) -> Result<()> {
    // A header with a known name for each end and a word for the weight is surely one.
    let sure = usize::from(columns.has_header && columns.weight.is_some());
    for row in &rows[..rows.len() - sure] {
        let ends = [row.cell(columns.from), row.cell(columns.to)];
        let vertices: Vec<_> = ends.into_iter().filter(|name| roster.contains(name)).collect();
        let is_edge_sized = row.extent() <= columns.width || is_number(row.cell(columns.width));
        if vertices.len() > sure && row.filled() > 1 && is_edge_sized {
            bail!(
                "{}: this looks like a title or header, but {} is also a vertex; use --header no \
                 if it is an edge, --header yes if it is a header, or start it with #",
                on_line(row.line),
                quoted(vertices[0])
            );
        }
    }
    Ok(())
}

/// With no weight to go by, two words that never come again may well have been a header.
fn check_first_edge(row: &Row, columns: &Columns, network: &Network) -> Result<()> {
    let [first, rest @ ..] = &network.arcs[..] else { return Ok(()) };
    let is_word = |column| row.cell(column).chars().filter(|c| c.is_alphabetic()).count() > 1;
    let is_end = |vertex| vertex == first.from || vertex == first.to;
    let recurs = rest.is_empty() || rest.iter().any(|arc| is_end(arc.from) || is_end(arc.to));
    ensure!(
        recurs || !is_word(columns.from) || !is_word(columns.to),
        "{}: this row can be a header or an edge; use --header yes or --header no",
        on_line(row.line)
    );
    Ok(())
}
