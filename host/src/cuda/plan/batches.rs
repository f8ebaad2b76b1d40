//! Chooses the kernel for the graphs of one size in a batch.

use ferrokern_kernels::paths::rules::Format;
use ferrokern_kernels::paths::{medium, packed, small};

/// Fewer are better spread over many blocks.
const LEAST_GRAPHS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// In registers, by the kernel for this one of [`small::SIZES`].
    Fixed(usize),
    /// In registers, in a tile of this side.
    Fitted(u32),
    /// By one block for each graph, if that [pays](Self::panels_pay), with the kernel for this one of
    /// [`medium::PITCHES`].
    Panels(usize),
    /// By many blocks for each.
    Tiles,
}

impl Way {
    /// For the graphs of `n` vertices, in a batch of `count` graphs in all.
    pub fn of(n: usize, format: Format, count: usize) -> Self {
        let side = n.next_multiple_of(small::SIDE_STEP as usize);
        if let Some(size) = small::SIZES.iter().position(|&(fixed, _)| n <= fixed as usize) {
            let fixed = small::SIZES[size].0 as usize;
            return if side == fixed || fixed <= 32 {
                Self::Fixed(size)
            } else {
                Self::Fitted(side as u32)
            };
        }
        let word = if format == Format::F64 { 8 } else { 4 };
        if count < LEAST_GRAPHS || n > medium::PITCHES[1] as usize / word {
            Self::Tiles
        } else if word == 4 && side <= small::WIDEST_FITTED as usize {
            Self::Fitted(side as u32)
        } else {
            // The wide kernel is soon the faster, since half as many sheets compete for the cache.
            Self::Panels(usize::from(n > medium::PITCHES[0] as usize / 8))
        }
    }

    /// Whether the graphs that share a kernel with one of `n` vertices may try 16-bit cells first.
    pub fn may_pack(n: usize) -> bool {
        const { assert!(packed::LEAST % small::SIDE_STEP == 1) };
        (packed::LEAST as usize..=packed::SIDE as usize).contains(&n)
    }

    /// Whether panels beat tiles for `count` graphs of up to `n` vertices, which have so many
    /// different sizes. Few graphs would leave most of the GPU idle.
    pub fn panels_pay(n: usize, count: usize, sizes: usize, multiprocessors: u32) -> bool {
        // In the time that a multiprocessor takes for a relaxation in panels.
        const TILE_RELAXATION: f64 = 1.5;
        const TILE_ROUNDS_PER_VERTEX: f64 = 3e4;
        let (cubed, multiprocessors) = ((n as f64).powi(3), multiprocessors as usize);
        let panels = count.div_ceil(multiprocessors) as f64 * cubed;
        let tiles = TILE_RELAXATION * cubed * count as f64 / multiprocessors as f64;
        count >= LEAST_GRAPHS && panels < tiles + TILE_ROUNDS_PER_VERTEX * (sizes * n) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_gets_a_kernel_that_can_take_it() {
        for (n, (format, word, least)) in
            (1..1000).flat_map(|n| [(Format::F32, 4, 177), (Format::F64, 8, 129)].map(|it| (n, it)))
        {
            match Way::of(n as usize, format, 1000) {
                Way::Fixed(size) => assert!(n <= small::SIZES[size].0),
                Way::Fitted(side) => assert!((n..n + small::SIDE_STEP).contains(&side) && n > 32),
                Way::Panels(width) => assert!(n >= least && n * word <= medium::PITCHES[width]),
                Way::Tiles => assert!(n * word > medium::PITCHES[1]),
            }
        }
    }

    #[test]
    fn a_few_large_graphs_go_to_tiles() {
        let pays = |n, count| Way::panels_pay(n, count, 1, 132);
        assert_eq!(
            [pays(600, 1), pays(600, 20), pays(600, 400), pays(180, 8)],
            [false, false, true, true]
        );
    }
}
