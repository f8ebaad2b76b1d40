//! Turns a stripe of distances on routing weights into a stripe of predecessors.

use super::{Arcs, CELLS, Stripe, THREADS, element, own_warp, unreached};
use crate::kernel::Kernel;

/// One warp for each node and chunk.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Params {
    pub distances: Stripe,
    /// It gets each predecessor as an `f64`, or infinity.
    pub parents: Stripe,
    /// `u32`: the first arc that enters each node, and the end of the last node's.
    pub starts: u64,
    /// Their ends are rows, and their values the vertices of those.
    pub arcs: Arcs,
    /// `u32`: the row of each node.
    pub rows: u64,
    pub nodes: u32,
}

pub struct Parents;

impl Kernel for Parents {
    type Params = Params;
    const THREADS: u32 = THREADS;
    const REGISTERS: u32 = 48;

    #[inline(always)]
    unsafe fn run(&Params { distances, parents, starts, arcs, rows, nodes }: &Params) {
        let node = own_warp();
        if node >= nodes {
            return;
        }
        // SAFETY: every index is in its list, and each row has one warp in a chunk.
        unsafe {
            let (mut arc, end) = (element::<u32>(starts, node), element::<u32>(starts, node + 1));
            let row = element(rows, node);
            let (to_head, mut found) = (distances.load::<1>(row), unreached());
            while arc < end {
                let (tail, [weight, vertex]) = arcs.load(arc);
                let to_tail = distances.load::<1>(tail);
                unroll!(cell < CELLS => {
                    // Between two infinities the difference is NaN, which equals nothing.
                    if to_head[cell][0] - to_tail[cell][0] == weight {
                        found[cell] = [vertex];
                    }
                });
                arc += 1;
            }
            parents.store(row, found);
        }
    }
}
