//! The positions that a climb or a sweep must visit.

use super::analysis::Analysis;
use super::lists::Lists;
use super::memory::{filled, reserve};
use crate::error::Result;

/// Some positions, and all that their shortcuts of one way lead up to, as far as the core.
pub(crate) struct Closure {
    is_found: Vec<bool>,
    /// In rising order.
    positions: Vec<u32>,
    /// How many of them lie below the core.
    removed: usize,
}

impl Closure {
    pub fn new(analysis: &Analysis) -> Result<Self> {
        let mut positions = Vec::new();
        reserve(&mut positions, analysis.nodes.len())?;
        Ok(Self { is_found: filled(analysis.nodes.len(), false)?, positions, removed: 0 })
    }

    /// Its time follows what it finds, not the size of the network.
    pub fn find(&mut self, analysis: &Analysis, shortcuts: &Lists, starts: &[u32]) {
        let (Self { is_found, positions, removed }, shortcuts) = (self, shortcuts.view());
        positions.drain(..).for_each(|position| is_found[position as usize] = false);
        let mut add = |positions: &mut Vec<u32>, position: u32| {
            if !std::mem::replace(&mut is_found[position as usize], true) {
                positions.push(position);
            }
        };
        starts.iter().for_each(|&position| add(positions, position));
        let (count, mut scanned) = (analysis.nodes.len(), 0);
        while scanned < positions.len() && positions.len() < count {
            let position = positions[scanned];
            scanned += 1;
            if (position as usize) < analysis.removed {
                shortcuts.ends(position).iter().for_each(|&upper| add(positions, upper));
            }
        }
        if positions.len() < count / 16 {
            positions.sort_unstable();
        } else {
            positions.clear();
            positions.extend((0..count as u32).filter(|&position| is_found[position as usize]));
        }
        *removed = positions.partition_point(|&position| (position as usize) < analysis.removed);
    }

    pub fn all(&self) -> &[u32] {
        &self.positions
    }

    pub fn removed(&self) -> &[u32] {
        &self.positions[..self.removed]
    }

    pub fn core(&self) -> &[u32] {
        &self.positions[self.removed..]
    }

    #[inline(always)]
    pub fn contains(&self, position: u32) -> bool {
        self.is_found[position as usize]
    }
}
