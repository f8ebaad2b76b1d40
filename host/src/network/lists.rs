//! Weighted arcs, listed by the node at one end.

use super::memory::{collect, filled, sizes_to_starts};
use super::pattern::{Pattern, Way};
use crate::error::Result;
use std::ops::Range;

/// No arc in it is closed or a loop.
#[derive(Default)]
pub(crate) struct Lists {
    /// One more than there are lists.
    pub starts: Vec<u32>,
    /// The other end of each arc.
    pub ends: Vec<u32>,
    pub weights: Vec<f64>,
}

impl Lists {
    /// The open arcs of each node, and the caller's number for each.
    pub fn of_arcs(pattern: &Pattern, weights: &[f64], way: Way) -> Result<(Self, Vec<u32>)> {
        let (owners, others) = pattern.ends(way);
        let mut numbers = filled(owners.len() + 1, 0)?;
        let mut open = 0;
        for (arc, &weight) in weights.iter().enumerate() {
            numbers[open] = arc as u32;
            open += usize::from(weight < f64::INFINITY);
        }
        numbers.truncate(open);

        let mut starts = filled(pattern.nodes() + 1, 0)?;
        if owners.is_sorted() {
            // Counting would make each arc of a node wait for the one before.
            for (slot, &arc) in numbers.iter().enumerate() {
                starts[owners[arc as usize] as usize + 1] = slot as u32 + 1;
            }
            (1..starts.len()).for_each(|node| starts[node] = starts[node].max(starts[node - 1]));
        } else {
            numbers.iter().for_each(|&arc| starts[owners[arc as usize] as usize] += 1);
            sizes_to_starts(&mut starts);
            let (mut next, mut sorted) = (collect(starts.iter().copied())?, filled(open, 0)?);
            for &arc in &numbers {
                let slot = &mut next[owners[arc as usize] as usize];
                sorted[*slot as usize] = arc;
                *slot += 1;
            }
            numbers = sorted;
        }
        let (ends, weights) = (pick(others, &numbers)?, pick(weights, &numbers)?);
        Ok((Self { starts, ends, weights }, numbers))
    }

    #[inline(always)]
    pub fn slots(&self, owner: u32) -> Range<usize> {
        self.starts[owner as usize] as usize..self.starts[owner as usize + 1] as usize
    }

    #[inline(always)]
    pub fn ends(&self, owner: u32) -> &[u32] {
        &self.ends[self.slots(owner)]
    }

    /// The other end and the weight of each arc of one list.
    #[inline(always)]
    pub fn arcs(&self, owner: u32) -> impl Iterator<Item = (u32, f64)> {
        let slots = self.slots(owner);
        self.ends[slots.clone()].iter().copied().zip(self.weights[slots].iter().copied())
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }
}

pub(crate) fn pick<T: Copy>(values: &[T], indices: &[u32]) -> Result<Vec<T>> {
    collect(indices.iter().map(|&index| values[index as usize]))
}
