//! The arcs that are solved: those of the file, or those after a what-if's changes.

use super::cycle::negative_cycle;
use crate::cell::Cell;
use crate::memory::{Memory, filled};
use crate::terminal::{exact, quoted, rounded};
use anyhow::{Context, Result, anyhow, bail};
use ferrokern::{ErrorKind, Network};
use ferrokern_io::{Graph, Names};
use std::borrow::Cow;
use std::cell::OnceCell;

#[derive(Clone)]
pub struct Scenario<'a, T: Clone> {
    /// What a message calls it.
    pub title: String,
    pub names: &'a Names,
    pub tails: Cow<'a, [u32]>,
    pub heads: Cow<'a, [u32]>,
    pub weights: Cow<'a, [T]>,
    /// One list for each column that is summed along the paths.
    pub values: Vec<Cow<'a, [f64]>>,
    pub no_through: &'a [u32],
    /// Made on first use, as a solve on a matrix needs none.
    network: OnceCell<Network<T>>,
}

/// A header can promise more vertices than their shortest lists have room for.
pub fn check_memory<T>(graph: &Graph<T>) -> Result<()> {
    const BYTES_A_VERTEX: f64 = 64.0;
    let vertices = graph.names().len();
    Memory::available().check(vertices as f64 * BYTES_A_VERTEX, || format!("{vertices} vertices"))
}

pub fn name(names: &Names, vertex: u32) -> Cow<'_, str> {
    names.get(vertex as usize).unwrap_or_default()
}

/// As in `from "A" to "B"`.
pub fn between(names: &Names, from: u32, to: u32) -> String {
    format!("from {} to {}", quoted(&name(names, from)), quoted(&name(names, to)))
}

impl<'a, T: Cell> Scenario<'a, T> {
    pub fn new(
        graph: &'a Graph<T>,
        title: String,
        along: &[String],
        no_through: &'a [u32],
    ) -> Result<Self> {
        let values = along.iter().map(|column| graph.values(column).unwrap_or_default().into());
        let scenario = Self {
            title,
            names: graph.names(),
            tails: graph.tails().into(),
            heads: graph.heads().into(),
            weights: graph.weights().into(),
            values: values.collect(),
            no_through,
            network: OnceCell::new(),
        };
        scenario.check_values(along).map(|()| scenario)
    }

    pub fn check_values(&self, along: &[String]) -> Result<()> {
        for (column, values) in along.iter().zip(&self.values) {
            let is_wrong =
                |&arc: &usize| !values[arc].is_finite() && self.weights[arc] != T::NO_EDGE;
            if let Some(arc) = (0..values.len()).find(is_wrong) {
                bail!(
                    "{}: {} is {} on the edge {}, and so cannot be summed along a path",
                    self.title,
                    quoted(column),
                    exact(values[arc]),
                    between(self.names, self.tails[arc], self.heads[arc])
                );
            }
        }
        Ok(())
    }

    pub fn network(&self) -> Result<&Network<T>> {
        if let Some(network) = self.network.get() {
            return Ok(network);
        }
        let build =
            || match Network::from_arcs(self.names.len(), &self.tails, &self.heads, &self.weights)?
            {
                network if self.no_through.is_empty() => Ok(network),
                network => network.with_no_through(self.no_through),
            };
        let network = build().with_context(|| self.title.clone())?;
        Ok(self.network.get_or_init(|| network))
    }

    /// `other` has the same arcs with other weights, so one analysis serves both.
    pub fn share_analysis(&mut self, other: &Self) -> Result<()> {
        self.network = other.network()?.with_weights(&self.weights)?.into();
        Ok(())
    }

    /// The open arcs in the order of their tails, and where those of each vertex start.
    pub fn leaving(&self) -> Result<(Vec<u32>, Vec<usize>)> {
        let open = || (0..self.tails.len()).filter(|&arc| self.weights[arc] != T::NO_EDGE);
        let mut starts = filled(self.names.len() + 1, 0)?;
        open().for_each(|arc| starts[self.tails[arc] as usize] += 1);
        (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut arcs = filled(starts[self.names.len()], 0)?;
        for arc in open().rev() {
            let start = &mut starts[self.tails[arc] as usize];
            *start -= 1;
            arcs[*start] = arc as u32;
        }
        Ok((arcs, starts))
    }

    /// The number of ordered pairs of different vertices that an open arc joins.
    pub fn edges(&self) -> Result<usize> {
        let mut last_tails = filled(self.names.len(), u32::MAX)?;
        let is_new = |&arc: &u32| {
            let (tail, head) = (self.tails[arc as usize], self.heads[arc as usize]);
            tail != head && std::mem::replace(&mut last_tails[head as usize], tail) != tail
        };
        Ok(self.leaving()?.0.into_iter().filter(is_new).count())
    }

    /// Says why a solve failed, in the file's own names.
    pub fn explain(&self, error: ferrokern::Error) -> anyhow::Error {
        let cause = match (error.kind(), error.vertex(), error.cell()) {
            (ErrorKind::NegativeCycle, Some(vertex), _) => {
                anyhow!("a negative cycle leaves no shortest paths: {}", self.cycle(vertex as u32))
            }
            (ErrorKind::Overflow, _, Some((from, to))) => anyhow!(
                "the distance {} overflows {}; {}",
                between(self.names, from as u32, to as u32),
                std::any::type_name::<T>(),
                if size_of::<T>() < size_of::<f64>() {
                    "use --type f64"
                } else {
                    "scale the weights"
                }
            ),
            _ => error.into(),
        };
        cause.context(self.title.clone())
    }

    fn cycle(&self, through: u32) -> String {
        let vertex = quoted(&name(self.names, through));
        match negative_cycle(self, through) {
            Ok(Some(arcs)) => {
                let tails =
                    arcs.iter().chain(&arcs[..1]).map(|&arc| name(self.names, self.tails[arc]));
                let weight = arcs.iter().map(|&arc| self.weights[arc].as_printed()).sum();
                format!("{} weighs {}", tails.collect::<Vec<_>>().join(" -> "), rounded(weight))
            }
            Ok(None) => format!("one through {vertex} rounds to below 0"),
            Err(_) => format!("one passes through {vertex}"),
        }
    }
}
