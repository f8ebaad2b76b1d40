//! The `_net.tntp` files of transport research. The weight is the free-flow time.

use super::lines::{Lines, on_line};
use super::listed::{Promise, read_entries, vertex};
use super::number::{Numbers, count};
use crate::graph::{Network, Rules};
use crate::terminal::quoted;
use anyhow::{Context, Result, bail, ensure};

const NODES: &str = "NUMBER OF NODES";
const LINKS: &str = "NUMBER OF LINKS";
const FIRST_THRU: &str = "FIRST THRU NODE";
const END: &str = "END OF METADATA";

/// The key, in capitals, and the value of a line `<KEY> value`.
fn metadata(line: &str) -> Option<(String, &str)> {
    let (key, value) = line.trim().strip_prefix('<')?.split_once('>')?;
    Some((key.trim().to_uppercase(), value.split('~').next()?.trim()))
}

pub fn is_metadata(line: &str) -> bool {
    metadata(line).is_some_and(|(key, _)| [NODES, LINKS, FIRST_THRU, END].contains(&&*key))
}

pub fn read(lines: &mut Lines, numbers: Numbers, rules: &Rules) -> Result<Network> {
    let (mut nodes, mut promise, mut first_thru) = (None, None, 1);
    loop {
        let line = lines.number() + 1;
        let Some(text) = lines.take()? else {
            bail!("there is no <{END}>; --format names another format");
        };
        let Some((key, value)) = metadata(text) else { continue };
        let value = || count(value).with_context(|| on_line(line));
        match &*key {
            NODES => nodes = Some((value()?, line)),
            LINKS => promise = Some(Promise { entries: value()?, line }),
            FIRST_THRU => first_thru = value()?,
            END => break,
            _ => {}
        }
    }
    let (n, line) =
        nodes.with_context(|| format!("there is no <{NODES}>, as in a _net.tntp file"))?;
    let zones = first_thru.saturating_sub(1).min(n);
    let mut network = Network::counted(n, zones, rules).with_context(|| on_line(line))?;

    read_entries(lines, &['~'], promise, numbers, |line, numbers| {
        let (row, rest) = line.split_at(line.find([';', '~']).unwrap_or(line.len()));
        let rest = rest.trim_start_matches([';', ' ', '\t']);
        ensure!(rest.is_empty() || rest.starts_with('~'), "{} follows the \";\"", quoted(rest));
        let mut words = row.split_whitespace();
        let (Some(tail), Some(head), Some(time)) = (words.next(), words.next(), words.nth(2))
        else {
            bail!("expected \"TAIL HEAD CAPACITY LENGTH TIME ...\", but found {}", quoted(line));
        };
        network.link(vertex(tail, n)?, vertex(head, n)?, numbers.read(time)?, rules)
    })?;
    Ok(network)
}
