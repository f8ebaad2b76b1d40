//! Arcs, column by column.

use super::Names;
use crate::error::Result;
use crate::memory::{Memory, append, collect, grow};
use crate::reading::Direction;
use crate::threads::Threads;

#[derive(Default)]
pub struct Arcs {
    pub tails: Vec<u32>,
    pub heads: Vec<u32>,
    pub weights: Vec<f64>,
    /// A list for each further column.
    pub values: Vec<Vec<f64>>,
    /// Empty unless the rows state their direction.
    pub is_two_way: Vec<bool>,
}

impl Arcs {
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    #[inline]
    pub fn push(&mut self, tail: u32, head: u32, weight: f64) {
        self.tails.push(tail);
        self.heads.push(head);
        self.weights.push(weight);
    }

    /// Makes room for `more` arcs.
    pub fn grow(&mut self, more: usize, memory: Memory) -> Result<()> {
        self.check_room(more, memory)?;
        grow(&mut self.tails, more)?;
        grow(&mut self.heads, more)?;
        grow(&mut self.weights, more)
    }

    fn check_room(&self, more: usize, memory: Memory) -> Result<()> {
        let arcs = self.len() as f64 + more as f64;
        let bytes_each = 2 * size_of::<u32>() + (1 + self.values.len()) * size_of::<f64>();
        memory.check(arcs * bytes_each as f64, || format!("{arcs} arcs"))
    }

    /// Moves all of `part` to the end.
    pub fn append(&mut self, part: &mut Self, memory: Memory) -> Result<()> {
        self.values.resize(part.values.len().max(self.values.len()), Vec::new());
        self.check_room(part.len(), memory)?;
        append(&mut self.tails, &mut part.tails)?;
        append(&mut self.heads, &mut part.heads)?;
        append(&mut self.weights, &mut part.weights)?;
        append(&mut self.is_two_way, &mut part.is_two_way)?;
        self.values.iter_mut().zip(&mut part.values).try_for_each(|(all, part)| append(all, part))
    }

    pub fn remove_first(&mut self) {
        self.tails.remove(0);
        self.heads.remove(0);
        self.weights.remove(0);
        self.values.iter_mut().for_each(|values| _ = values.remove(0));
    }

    pub fn renumber(&mut self, threads: Threads, vertex: impl Fn(u32) -> u32 + Sync) {
        for ends in [&mut self.tails, &mut self.heads] {
            threads.for_each_piece(ends, |_, ends| {
                ends.iter_mut().for_each(|end| *end = vertex(*end))
            });
        }
    }

    /// Moves the arcs from some numbered vertices to others, among which are all that they touch.
    pub fn rename(&mut self, old: &Names, new: &Names) -> Result<()> {
        let vertex = |vertex| old.number(vertex).and_then(|it| new.numbered(it)).unwrap_or(0);
        if old.len() != new.len() || (0..old.len()).any(|it| vertex(it) as usize != it) {
            let vertices = collect((0..old.len()).map(vertex))?;
            self.renumber(Threads::ONE, |vertex| vertices[vertex as usize]);
        }
        Ok(())
    }

    pub fn add_ways_back(&mut self, direction: Direction, memory: Memory) -> Result<()> {
        if direction == Direction::OneWay {
            return Ok(());
        }
        let listed = self.len();
        self.grow(listed, memory)?;
        self.values.iter_mut().try_for_each(|values| grow(values, listed))?;
        for arc in 0..listed {
            let (tail, head) = (self.tails[arc], self.heads[arc]);
            if tail != head && (direction == Direction::BothWays || self.is_two_way[arc]) {
                self.push(head, tail, self.weights[arc]);
                self.values.iter_mut().for_each(|values| values.push(values[arc]));
            }
        }
        Ok(())
    }
}
