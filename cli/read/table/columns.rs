//! Which columns of an edge list hold what, and where its edges begin.

use super::Table;
use super::row::{Row, commonest, is_label};
use crate::read::number::is_number;
use crate::terminal::quoted;
use anyhow::{Context, Result, bail, ensure};
use std::str::FromStr;

/// The usual words for the two ends of an edge, the least doubtful first.
const FROM: [&str; 11] =
    ["from", "source", "src", "origin", "tail", "init", "start", "node1", "vertex1", "u", "i"];
const TO: [&str; 13] = [
    "to",
    "target",
    "dst",
    "dest",
    "destination",
    "head",
    "term",
    "end",
    "node2",
    "vertex2",
    "v",
    "j",
    "sink",
];

/// The value of `--columns`: names, or numbers counted from 1.
#[derive(Clone, Debug)]
pub struct Choice(Vec<String>);

impl FromStr for Choice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let columns: Vec<_> = text.split(',').map(|column| column.trim().to_owned()).collect();
        let is_sound = |(index, column): (usize, &String)| {
            !column.is_empty() && column != "0" && !columns[..index].contains(column)
        };
        if matches!(columns.len(), 2 | 3) && columns.iter().enumerate().all(is_sound) {
            Ok(Self(columns))
        } else {
            Err("give two or three different columns, by name or by number from 1")
        }
    }
}

impl Choice {
    fn locate(&self, header: Option<&Row>) -> Option<Vec<usize>> {
        let locate = |column: &String| match column.parse::<usize>() {
            Ok(number) => number.checked_sub(1),
            Err(_) => header?.cells().position(|cell| words(cell) == words(column)),
        };
        self.0.iter().map(locate).collect()
    }
}

pub struct Columns {
    pub from: usize,
    pub to: usize,
    pub weight: Option<usize>,
    pub width: usize,
    /// The number of rows above the first edge.
    pub skipped: usize,
    /// Whether the last of those is a header whose names are known.
    pub has_header: bool,
}

/// The lower-case words of a column's name, as in `from_stop` or `FromNodeId`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// The one column that a keyword names, or else the one whose name holds it.
fn column_named(header: &Row, keywords: &[&str]) -> Option<usize> {
    let names: Vec<_> = header.cells().map(words).collect();
    let only = |matches: &dyn Fn(&[String]) -> bool| {
        let mut found = (0..names.len()).filter(|&column| matches(&names[column]));
        found.next().filter(|_| found.next().is_none())
    };
    keywords.iter().find_map(|keyword| {
        only(&|name| name.concat() == *keyword)
            .or_else(|| only(&|name| keyword.len() > 1 && name.iter().any(|word| word == keyword)))
    })
}

fn width(table: &Table) -> usize {
    commonest(table.sample().iter().map(|row| row.extent())).unwrap_or(0)
}

/// The first row of the sample in which `locate` finds the columns, and those columns.
fn find_header(
    table: &Table,
    locate: impl Fn(&Row) -> Option<Vec<usize>>,
) -> Option<(usize, Vec<usize>)> {
    let width = width(table);
    let fits =
        |row: &Row| row.extent() == width || (row.extent() > width && !table.is_blank_separated());
    let rows = table.sample().into_iter().enumerate().filter(|(_, row)| fits(row));
    rows.filter(|(_, row)| table.dialect.header != Some(false) && !row.has_number())
        .find_map(|(index, row)| Some((index, locate(row)?)))
}

fn known_ends(header: &Row) -> Option<Vec<usize>> {
    let (from, to) = (column_named(header, &FROM)?, column_named(header, &TO)?);
    (from != to).then(|| vec![from, to])
}

pub fn has_known_header(table: &Table) -> bool {
    find_header(table, known_ends).is_some()
}

impl Columns {
    pub fn new(table: &Table, choice: Option<&Choice>, unweighted: bool) -> Result<Self> {
        let (rows, width) = (table.sample(), width(table));
        let numbered = choice.and_then(|choice| choice.locate(None));
        let header = match (choice, &numbered) {
            (Some(choice), None) => {
                Some(find_header(table, |row| choice.locate(Some(row))).with_context(|| {
                    format!("no header names the columns {}", quoted(&choice.0.join(",")))
                })?)
            }
            _ => find_header(table, known_ends),
        };
        if let Some((index, named)) = header {
            let picked = numbered.unwrap_or(named);
            let weight = match choice {
                Some(_) => picked.get(2).copied(),
                None => weight_column(rows[index], &rows[index + 1..], &picked, unweighted)?,
            };
            let (from, to, width) = (picked[0], picked[1], rows[index].extent());
            return Ok(Self { from, to, weight, width, skipped: index + 1, has_header: true });
        }

        let line = rows[rows.len() - 1].line;
        let picked = match (numbered, width) {
            (Some(numbered), _) => numbered,
            (None, 2) => vec![0, 1],
            (None, 3) if unweighted && !rows.iter().any(|row| is_number(row.cell(2))) => vec![0, 1],
            (None, 3) => vec![0, 1, 2],
            (None, 1) => {
                bail!("line {line}: an edge needs two cells; --separator names what parts them")
            }
            _ => {
                bail!(
                    "line {line}: there are {width} columns; pick those of the edges with --columns \
                 FROM,TO,WEIGHT (a matrix has only numbers after its first column)"
                )
            }
        };
        let (from, to, weight) = (picked[0], picked[1], picked.get(2).copied());
        let mut columns = Self { from, to, weight, width, skipped: 0, has_header: false };
        columns.skipped = columns.rows_above_edges(&rows, table.dialect.header);
        Ok(columns)
    }

    fn rows_above_edges(&self, rows: &[&Row], header: Option<bool>) -> usize {
        let has_numbered_ends =
            |row: &Row| is_number(row.cell(self.from)) && is_number(row.cell(self.to));
        let first_full = rows.iter().position(|row| row.extent() == self.width).unwrap_or(0);
        let is_edge = |(index, row): (usize, &&Row)| {
            let below = &rows[index + 1..];
            let is_heading = match self.weight {
                Some(weight) => is_label(row.cell(weight)),
                None => {
                    !below.is_empty()
                        && !row.has_number()
                        && below.iter().all(|it| has_numbered_ends(it))
                }
            };
            has_numbered_ends(row) || (row.extent() == self.width && !is_heading)
        };
        match header {
            Some(true) => first_full + 1,
            Some(false) => rows.iter().take_while(|row| row.filled() == 1).count(),
            None => rows.iter().enumerate().position(is_edge).unwrap_or(first_full),
        }
    }
}

/// The column called "weight", or else the only other one that holds numbers.
fn weight_column(
    header: &Row,
    rows: &[&Row],
    ends: &[usize],
    unweighted: bool,
) -> Result<Option<usize>> {
    let is_key = |column: usize| {
        words(header.cell(column)).last().is_none_or(|it| it == "id" || it == "index")
    };
    let others: Vec<_> =
        (0..header.extent()).filter(|&it| !ends.contains(&it) && !is_key(it)).collect();
    let mut numeric = others.clone();
    numeric.retain(|&column| rows.iter().any(|row| is_number(row.cell(column))));
    let named = others.iter().find(|&&column| words(header.cell(column)) == ["weight"]);
    if let (Some(&column), _) | (None, &[column]) = (named, &numeric[..]) {
        return Ok(Some(column));
    }
    let names: Vec<_> = others.iter().map(|&column| quoted(header.cell(column))).collect();
    ensure!(
        others.is_empty() || unweighted || rows.is_empty(),
        "line {}: {} of {} holds numbers; pick the weight with --columns FROM,TO,WEIGHT, or use \
         --unweighted",
        header.line,
        if numeric.is_empty() { "none" } else { "more than one" },
        names.join(", ")
    );
    Ok(None)
}
