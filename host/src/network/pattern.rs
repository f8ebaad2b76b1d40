//! Which arcs a network has, whatever they weigh.
//!
//! The methods work on *nodes*. A vertex is the node of the same number. A no-through vertex keeps
//! only the arcs that leave it, and those that enter it go to a further node of its own.

use super::analysis::Analysis;
use super::elimination::Tally;
use super::memory::collect;
use crate::error::{Error, Result};
use std::sync::{Arc, Mutex};

/// With these limits, 32 bits number every node and both ends of every arc.
const MAX_VERTICES: usize = 1 << 29;
pub(crate) const MAX_ARCS: usize = 1 << 30;

/// The arcs of a node in one direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    Leaving,
    Entering,
}

impl Way {
    pub fn reversed(self) -> Self {
        if self == Self::Leaving { Self::Entering } else { Self::Leaving }
    }
}

pub(crate) struct Pattern {
    pub vertices: usize,
    /// The nodes at the ends of each arc. Both are the same in a loop.
    pub tails: Arc<Vec<u32>>,
    pub heads: Arc<Vec<u32>>,
    /// The vertex of each further node.
    no_through: Vec<u32>,
    /// The node that each vertex's arcs enter; empty if there are no further nodes.
    arrivals: Vec<u32>,
    pub analyses: Mutex<Vec<Arc<Analysis>>>,
    /// How the last analysis that was given up began, and how far it came.
    pub abandoned: Mutex<Option<[Tally; 2]>>,
}

impl Pattern {
    pub fn from_arcs(vertices: usize, tails: &[u32], heads: &[u32]) -> Result<Self> {
        if tails.len() != heads.len() {
            let (tails, heads) = (tails.len(), heads.len());
            return Err(Error::invalid(format!("there are {tails} tails, but {heads} heads")));
        }
        check_size(vertices, heads.len())?;
        check_vertices("the tail of arc", tails, vertices)?;
        Self::new(vertices, collect(tails.iter().copied())?, heads)
    }

    pub fn from_csr(offsets: &[usize], heads: &[u32]) -> Result<Self> {
        let Some((&last, vertices)) = offsets.split_last().map(|(last, rest)| (last, rest.len()))
        else {
            return Err(Error::invalid("n vertices need n + 1 offsets, but there are none"));
        };
        check_size(vertices, heads.len())?;
        if offsets[0] != 0 || last != heads.len() {
            return Err(Error::invalid(format!(
                "the offsets must run from 0 to the number of arcs, {}, but they run from {} to \
                 {last}",
                heads.len(),
                offsets[0]
            )));
        }
        if let Some(before) = offsets.windows(2).position(|pair| pair[0] > pair[1]) {
            return Err(Error::invalid(format!(
                "the offsets must never fall, but offset {before} is {} and the next is {}",
                offsets[before],
                offsets[before + 1]
            )));
        }
        let mut tails = super::filled(heads.len(), 0)?;
        for (tail, arcs) in offsets.windows(2).enumerate() {
            tails[arcs[0]..arcs[1]].fill(tail as u32);
        }
        Self::new(vertices, tails, heads)
    }

    fn new(vertices: usize, tails: Vec<u32>, heads: &[u32]) -> Result<Self> {
        check_vertices("the head of arc", heads, vertices)?;
        let (tails, heads) = (Arc::new(tails), Arc::new(collect(heads.iter().copied())?));
        let (no_through, arrivals, analyses, abandoned) = Default::default();
        Ok(Self { vertices, tails, heads, no_through, arrivals, analyses, abandoned })
    }

    /// The same arcs, with these no-through vertices in place of its own.
    pub fn with_no_through(&self, no_through: &[u32]) -> Result<Self> {
        let vertices = self.vertices;
        check_vertices("no-through entry", no_through, vertices)?;
        let mut no_through = collect(no_through.iter().copied())?;
        no_through.sort_unstable();
        no_through.dedup();
        let mut arrivals = collect(0..if no_through.is_empty() { 0 } else { vertices as u32 })?;
        for (node, &vertex) in (vertices as u32..).zip(&no_through) {
            arrivals[vertex as usize] = node;
        }
        let heads = collect(self.tails.iter().zip(&*self.heads).map(|(&tail, &head)| {
            let head = self.vertex(head);
            arrivals.get(head as usize).copied().filter(|_| head != tail).unwrap_or(head)
        }))?;
        let (tails, heads) = (self.tails.clone(), Arc::new(heads));
        let (analyses, abandoned) = Default::default();
        Ok(Self { vertices, tails, heads, no_through, arrivals, analyses, abandoned })
    }

    pub fn nodes(&self) -> usize {
        self.vertices + self.no_through.len()
    }

    pub fn arcs(&self) -> usize {
        self.tails.len()
    }

    /// The node that has the arcs of `vertex` that go this way.
    #[inline(always)]
    pub fn node(&self, vertex: u32, way: Way) -> u32 {
        match way {
            Way::Leaving => vertex,
            Way::Entering => self.arrivals.get(vertex as usize).copied().unwrap_or(vertex),
        }
    }

    pub fn vertex(&self, node: u32) -> u32 {
        (node as usize).checked_sub(self.vertices).map_or(node, |index| self.no_through[index])
    }

    /// For each arc, the node that lists it among those of this way, and its other end.
    pub fn ends(&self, way: Way) -> (&Arc<Vec<u32>>, &Arc<Vec<u32>>) {
        match way {
            Way::Leaving => (&self.tails, &self.heads),
            Way::Entering => (&self.heads, &self.tails),
        }
    }
}

fn check_size(vertices: usize, arcs: usize) -> Result<()> {
    if vertices > MAX_VERTICES || arcs > MAX_ARCS {
        return Err(Error::invalid(format!(
            "a network may have {MAX_VERTICES} vertices and {MAX_ARCS} arcs, but this one has \
             {vertices} and {arcs}"
        )));
    }
    Ok(())
}

/// `what`, followed by an index, names an entry of the list.
pub(crate) fn check_vertices(what: &str, list: &[u32], vertices: usize) -> Result<()> {
    // A maximum is vectorised, where a search is not.
    if list.iter().copied().max().is_some_and(|largest| largest as usize >= vertices)
        && let Some(index) = list.iter().position(|&vertex| vertex as usize >= vertices)
    {
        return Err(Error::invalid(format!(
            "{what} {index} is vertex {}, but the network has {vertices} vertices, numbered from 0",
            list[index]
        )));
    }
    Ok(())
}
