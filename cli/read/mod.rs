//! The formats that are read, and how one is told from another.

mod dimacs;
mod lines;
mod listed;
#[cfg(test)]
mod mangled;
mod matrix_market;
mod npy;
mod number;
mod source;
mod table;
mod tntp;
mod zeros;

pub use number::whole;
pub use source::Source;
pub use table::Dialect;

use crate::array::Array;
use crate::graph::{Cell, Graph, Network, Rules};
use crate::memory::Memory;
use crate::terminal;
use anyhow::{Context, Result, bail, ensure};
use lines::Lines;
use number::Numbers;
use source::Content;
use table::{Choice, Table};

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Matrix Market
    Mtx,
    /// DIMACS shortest paths
    #[value(alias = "gr")]
    Dimacs,
    /// A TNTP network
    Tntp,
    /// Delimited text with an edge in each row
    Edges,
    /// Delimited text with a row and a column for each vertex
    Matrix,
    /// A square NumPy array
    Npy,
}

/// The options that say how a graph's file is laid out.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct Layout {
    /// The file's format [default: told from its content]
    #[arg(long, value_name = "F", ignore_case = true)]
    format: Option<Format>,

    /// The columns of an edge list, by name or by number from 1
    #[arg(long, value_name = "FROM,TO[,WEIGHT]")]
    columns: Option<Choice>,

    #[command(flatten)]
    dialect: Dialect,
}

pub fn graph<T: Cell>(source: &Source, layout: &Layout, rules: &Rules) -> Result<Graph<T>> {
    let graph =
        source.open().and_then(|content| graph_in(content, &source.extension(), layout, rules));
    let graph = graph.with_context(|| source.to_string())?;
    tell_notes(source, &graph.notes);
    Ok(graph)
}

pub fn array(source: &Source, dialect: Dialect) -> Result<Array> {
    let array = source.open().and_then(|content| array_in(content, dialect, Memory::available()));
    let array = array.with_context(|| source.to_string())?;
    tell_notes(source, array.note.as_slice());
    Ok(array)
}

fn tell_notes(source: &Source, notes: &[String]) {
    notes.iter().for_each(|note| terminal::tell("note", format_args!("{source}: {note}")));
}

fn array_in(content: Content, dialect: Dialect, memory: Memory) -> Result<Array> {
    match content {
        Content::Npy(reader) => npy::read_array(reader, memory),
        Content::Text(mut lines) => {
            let format = announced_format(&mut lines, "")?;
            ensure!(format.is_none(), "this is a network, which only `ferrokern paths` reads");
            table::read_array(Table::new(lines, dialect)?, memory)
        }
    }
}

fn graph_in<T: Cell>(
    content: Content,
    extension: &str,
    layout: &Layout,
    rules: &Rules,
) -> Result<Graph<T>> {
    let (mut lines, format) = match (content, layout.format) {
        (Content::Text(lines), format) => (lines, format),
        (Content::Npy(reader), None | Some(Format::Npy | Format::Matrix)) => {
            layout.check_columns(Format::Npy)?;
            return npy::read_graph(reader, rules);
        }
        (Content::Npy(_), _) => bail!("this is a .npy file, but --format names another format"),
    };
    let format = match format {
        None => announced_format(&mut lines, extension)?
            .or(layout.columns.as_ref().map(|_| Format::Edges)),
        chosen => chosen,
    };
    format.map_or(Ok(()), |format| layout.check_columns(format))?;
    Graph::new(network_in(lines, format, layout, rules)?, rules)
}

fn network_in(
    mut lines: Lines,
    format: Option<Format>,
    layout: &Layout,
    rules: &Rules,
) -> Result<Network> {
    let numbers = Numbers::new(layout.dialect.decimal);
    match format {
        Some(Format::Mtx) => matrix_market::read(&mut lines, numbers, rules),
        Some(Format::Dimacs) => dimacs::read(&mut lines, numbers, rules),
        Some(Format::Tntp) => tntp::read(&mut lines, numbers, rules),
        Some(Format::Npy) => bail!("this does not start as a .npy file does"),
        Some(Format::Edges | Format::Matrix) | None => {
            let table = Table::new(lines, layout.dialect)?;
            match format.map_or_else(|| table::format_of(&table), Ok)? {
                Format::Edges => table::read_edges(table, layout.columns.as_ref(), rules),
                _ => table::read_matrix(table, rules),
            }
        }
    }
}

impl Layout {
    fn check_columns(&self, format: Format) -> Result<()> {
        ensure!(
            self.columns.is_none() || format == Format::Edges,
            "--columns is only for edge lists"
        );
        Ok(())
    }
}

/// The format that a header names, or else the extension. A table announces nothing.
fn announced_format(lines: &mut Lines, extension: &str) -> Result<Option<Format>> {
    const LINES_OF_TITLE: usize = 16;
    let is_content = |line: &str| {
        let first = line.split_whitespace().next().unwrap_or("c");
        !first.starts_with(['%', '#', '~']) && !first.eq_ignore_ascii_case("c")
    };
    let by_header =
        lines.peek(LINES_OF_TITLE, is_content)?.into_iter().find_map(|line| match line {
            _ if matrix_market::is_banner(line) => Some(Format::Mtx),
            _ if dimacs::is_problem(line) => Some(Format::Dimacs),
            _ if tntp::is_metadata(line) => Some(Format::Tntp),
            _ => None,
        });
    Ok(by_header.or(match extension {
        "mtx" => Some(Format::Mtx),
        "gr" => Some(Format::Dimacs),
        "tntp" => Some(Format::Tntp),
        "npy" => Some(Format::Npy),
        _ => None,
    }))
}
