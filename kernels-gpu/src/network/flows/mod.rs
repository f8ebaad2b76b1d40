//! Puts trips on the shortest paths of a stripe that has a row for every node.
//!
//! [`mark`] finds the arcs that each lane's paths use. [`flood`] counts those paths outward from the
//! anchor, and carries the [`trips`] back. [`collect`] then adds up the lanes of each arc. Every sum has a
//! fixed order.
//!
//! Each lane floods its rows in an order of its own. So its bits and cells lie together, unlike a stripe's.

pub mod collect;
pub mod flood;
pub mod mark;
mod marked;
pub mod trips;

use super::CHUNK;
use super::last_arcs::Mask;
use ferrokern_std::warp::LANES;

/// A pair may have so many paths. With more, its trips on each could be too few for an `f64`.
pub const MOST_PATHS: f64 = 1e270;

/// The paths to a row, and the trips on each single one of them.
pub type Cell = [f64; 2];

/// The arcs of each row in one direction. A *slot* is a place in all these lists together.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Lists {
    /// `u32`: where each list starts, and where the last one ends.
    pub starts: u64,
    /// Two `u32` for each slot: the row at its other end, and its arc's number.
    pub arcs: u64,
    /// Each lane's paths use the arcs of these slots.
    pub used: Bits,
}

/// Some bits for each lane, in `u32`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Bits {
    pub start: u64,
    pub pitch: u64,
}

impl Bits {
    /// For one lane.
    pub const fn bytes(bits: usize) -> usize {
        4 * bits.div_ceil(LANES as usize)
    }

    /// The address of the word that has this bit.
    #[inline(always)]
    fn word(self, lane: u32, bit: u32) -> u64 {
        self.start + u64::from(lane) * self.pitch + u64::from(bit / LANES * 4)
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Paths {
    pub inward: Lists,
    pub outward: Lists,
    /// A [`Mask`] for each chunk and arc: the lanes whose paths use it.
    pub masks: u64,
    /// A [`Cell`] for each lane and row.
    pub cells: u64,
    pub lanes: u32,
    pub rows: u32,
    pub arcs: u32,
    /// 1 if each cell has one path at most.
    pub is_tree: u32,
}

impl Paths {
    /// The address of an arc's mask in the chunk of this lane.
    #[inline(always)]
    fn mask(&self, arc: u32, lane: u32) -> u64 {
        let index = u64::from(lane / CHUNK) * u64::from(self.arcs) + u64::from(arc);
        self.masks + index * size_of::<Mask>() as u64
    }

    /// The address of a cell, and so of its count.
    #[inline(always)]
    fn count(&self, lane: u32, row: u32) -> u64 {
        let index = u64::from(lane) * u64::from(self.rows) + u64::from(row);
        self.cells + index * size_of::<Cell>() as u64
    }

    #[inline(always)]
    fn flow(&self, lane: u32, row: u32) -> u64 {
        self.count(lane, row) + 8
    }
}
