//! Matrix Market: the entry in row i and column j is the arc from i to j.

use super::lines::Lines;
use super::listed::{Promise, read_entries, vertex, words};
use super::number::{Numbers, count};
use super::zeros::Zeros;
use crate::graph::{Network, Rules};
use crate::terminal::quoted;
use anyhow::{Context, Result, bail, ensure};

const BANNER: &str = "%%MatrixMarket matrix coordinate real general";

#[derive(Clone, Copy)]
struct Banner {
    is_array: bool,
    is_pattern: bool,
    is_symmetric: bool,
}

pub fn is_banner(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or_default();
    first.starts_with('%') && first.trim_start_matches('%').eq_ignore_ascii_case("MatrixMarket")
}

fn banner(line: &str) -> Result<Banner> {
    let line = line.to_lowercase();
    let [_, object, storage, field, symmetry] = words(&line, BANNER)?;
    for (word, known) in [
        (object, &["matrix"][..]),
        (storage, &["coordinate", "array"]),
        (field, &["real", "double", "integer", "unsigned-integer", "pattern"]),
        (symmetry, &["general", "symmetric"]),
    ] {
        ensure!(known.contains(&word), "{} is not one of {}", quoted(word), known.join(", "));
    }
    let (is_array, is_pattern) = (storage == "array", field == "pattern");
    ensure!(!(is_array && is_pattern), "an array cannot be a pattern");
    Ok(Banner { is_array, is_pattern, is_symmetric: symmetry == "symmetric" })
}

/// The empty network that the size line describes, and the number of entries to come.
fn size(line: &str, banner: Banner, rules: &Rules) -> Result<(Network, usize)> {
    let (rows, columns, entries) = if banner.is_array {
        let [rows, columns] = words(line, "ROWS COLUMNS")?;
        (count(rows)?, count(columns)?, None)
    } else {
        let [rows, columns, entries] = words(line, "ROWS COLUMNS ENTRIES")?;
        (count(rows)?, count(columns)?, Some(count(entries)?))
    };
    ensure!(rows == columns, "a graph needs a square matrix, but this is {rows} x {columns}");
    let network = Network::counted(rows, 0, rules)?;
    let cells = if banner.is_symmetric { rows * (rows + 1) / 2 } else { rows * rows };
    Ok((network, entries.unwrap_or(cells)))
}

pub fn read(lines: &mut Lines, numbers: Numbers, rules: &Rules) -> Result<Network> {
    let Some(banner) = lines.find(|line| is_banner(line).then(|| banner(line)).transpose())? else {
        bail!(
            "there is no Matrix Market banner, such as \"{BANNER}\"; --format names another format"
        );
    };
    let (mut network, entries) = lines
        .find(|line| (!line.starts_with('%')).then(|| size(line, banner, rules)).transpose())?
        .context("the file ends before the line that gives its size")?;
    let (n, promise) = (network.names.len(), Promise { entries, line: lines.number() });

    // An array lists its columns in turn, and only the lower triangle if it is symmetric.
    let mut cells = (0..n).flat_map(|column| {
        (if banner.is_symmetric { column } else { 0 }..n).map(move |row| (row, column))
    });
    let mut zeros = Zeros::default();
    read_entries(lines, &['%'], Some(promise), numbers, |line, numbers| {
        let (from, to, weight) = if banner.is_array {
            let weight = numbers.read(words::<1>(line, "VALUE")?[0])?;
            let (row, column) = cells.next().context("the array is already full")?;
            zeros.see(row, column, weight);
            (row, column, weight)
        } else if banner.is_pattern {
            let [row, column] = words(line, "ROW COLUMN")?;
            (vertex(row, n)?, vertex(column, n)?, 1.0)
        } else {
            let [row, column, value] = words(line, "ROW COLUMN VALUE")?;
            (vertex(row, n)?, vertex(column, n)?, numbers.read(value)?)
        };
        if banner.is_symmetric {
            network.link(to, from, weight, rules)?;
        }
        network.link(from, to, weight, rules)
    })?;
    network.notes.extend(zeros.note(rules));
    Ok(network)
}
