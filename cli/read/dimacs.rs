//! The shortest-path format of the DIMACS challenges.

use super::lines::Lines;
use super::listed::{Promise, read_entries, vertex, words};
use super::number::{Numbers, count};
use crate::graph::{Network, Rules};
use crate::terminal::quoted;
use anyhow::{Context, Result, ensure};

const PROBLEM: &str = "p sp VERTICES ARCS";
const ARC: &str = "a FROM TO WEIGHT";

fn is_tagged(line: &str, tag: &str) -> bool {
    line.split_whitespace().next().is_some_and(|first| first.eq_ignore_ascii_case(tag))
}

pub fn is_problem(line: &str) -> bool {
    is_tagged(line, "p")
        && words::<4>(line, PROBLEM).is_ok_and(|[_, kind, ..]| is_tagged(kind, "sp"))
}

pub fn read(lines: &mut Lines, numbers: Numbers, rules: &Rules) -> Result<Network> {
    let problem = lines.find(|line| {
        if !is_tagged(line, "p") {
            let is_arc = words(line, ARC).is_ok_and(|[_, from, _, _]| count(from).is_ok());
            ensure!(!(is_arc && is_tagged(line, "a")), "an arc comes before \"{PROBLEM}\"");
            return Ok(None);
        }
        let [_, kind, vertices, arcs] = words(line, PROBLEM)?;
        ensure!(is_problem(line), "the problem is {}, but only \"sp\" is read", quoted(kind));
        Ok(Some((Network::counted(count(vertices)?, 0, rules)?, count(arcs)?)))
    })?;
    let (mut network, entries) = problem.with_context(|| {
        format!("there is no line \"{PROBLEM}\"; --format names another format")
    })?;

    let (n, promise) = (network.names.len(), Promise { entries, line: lines.number() });
    read_entries(lines, &['c', 'C'], Some(promise), numbers, |line, numbers| {
        let [tag, from, to, weight] = words(line, ARC)?;
        ensure!(matches!(tag, "a" | "A"), "expected \"{ARC}\", but found {}", quoted(line));
        network.link(vertex(from, n)?, vertex(to, n)?, numbers.read(weight)?, rules)
    })?;
    Ok(network)
}
