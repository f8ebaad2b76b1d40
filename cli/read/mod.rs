//! The formats that are read, and how one is told from another.

mod dimacs;
mod lines;
mod listed;
mod matrix_market;
mod number;
mod source;
mod tntp;
mod zeros;

pub use source::Source;

use crate::graph::{Cell, Graph, Rules};
use anyhow::{Result, bail};
use lines::Lines;
use number::Numbers;
use source::Content;

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    /// Matrix Market
    Mtx,
    /// DIMACS .gr
    Dimacs,
    /// A TNTP network
    Tntp,
}

/// The options that say how a graph's file is laid out.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct Layout {
    /// The file's format [default: told from its content]
    #[arg(long, value_name = "F", ignore_case = true)]
    format: Option<Format>,

    /// The decimal mark
    #[arg(long, value_name = "MARK", ignore_case = true)]
    decimal: Option<number::Mark>,
}

pub fn graph<T: Cell>(source: &Source, layout: &Layout, rules: &Rules) -> Result<Graph<T>> {
    let Content::Text(mut lines) = source.open()? else { bail!("this is not text") };
    let numbers = Numbers::new(layout.decimal);
    let network = match layout.format.or(announced_format(&mut lines, &source.extension())?) {
        Some(Format::Mtx) | None => matrix_market::read(&mut lines, numbers, rules),
        Some(Format::Dimacs) => dimacs::read(&mut lines, numbers, rules),
        Some(Format::Tntp) => tntp::read(&mut lines, numbers, rules),
    };
    Graph::new(network?, rules)
}

/// The format that a header names, or else the extension. A table announces nothing.
fn announced_format(lines: &mut Lines, extension: &str) -> Result<Option<Format>> {
    const LINES_OF_TITLE: usize = 16;
    let is_content = |line: &str| {
        let first = line.split_ascii_whitespace().next().unwrap_or("c");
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
        _ => None,
    }))
}
