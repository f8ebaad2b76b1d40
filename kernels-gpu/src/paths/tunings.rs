//! The shape of each kernel that holds a tile in registers, with its reason.
//!
//! A tile has `side` vertices, and each thread holds `rows` x `words` of it. `stage_lines` lines
//! of the panels are in shared memory at a time, and `unrolled_pairs` pairs of them make one turn
//! of the inner loop. `registers` caps a thread, and so decides how many blocks share one of the
//! multiprocessors, which have 65,536 each.

use super::small::{Small, WIDEST_FITTED};
use super::tile::Tile;

/// The side for a problem too small to fill the GPU with large tiles. Its pivot closes sooner too.
pub const SMALL_SIDE: u32 = 64;
/// The side with the best ratio of arithmetic to loads.
pub const LARGE_SIDE: u32 = 128;

macro_rules! tunings {
    ($($(#[$doc:meta])* $name:ident = $kernel:ident { $($field:ident: $value:tt),* };)*) => {$(
        $(#[$doc])*
        pub type $name<S> = tunings!(@type $kernel<S> $($field $value)*);
    )*};
    (@type Small<$s:ident> side $a:tt rows $b:tt words $c:tt registers $d:tt) => {
        Small<$s, $a, $b, $c, $d, false>
    };
    (@type Fitted<$s:ident> side $a:tt rows $b:tt words $c:tt registers $d:tt) => {
        Small<$s, $a, $b, $c, $d, true>
    };
    (@type Tile<$s:ident>
        side $a:tt rows $b:tt words $c:tt stage_lines $d:tt unrolled_pairs $e:tt registers $f:tt
    ) => {
        Tile<$s, $a, $b, $c, $d, $e, $f>
    };
}

tunings! {
    /// Half a warp a graph. Few registers let many blocks hide each other's barriers.
    Graph16 = Small { side: 16, rows: 4, words: 4, registers: 48 };
    /// Two warps a graph.
    Graph32 = Small { side: 32, rows: 4, words: 4, registers: 48 };
    /// A thread does 64 relaxations between two barriers.
    Graph64 = Small { side: 64, rows: 8, words: 8, registers: 128 };
    Graph128 = Small { side: 128, rows: 8, words: 8, registers: 128 };
    /// For the sizes between, where most of a fixed tile would be padding.
    GraphFitted = Fitted { side: WIDEST_FITTED, rows: 8, words: 8, registers: 128 };

    /// An `f64` takes two registers, so these have a higher cap or half as many words.
    Graph16F64 = Small { side: 16, rows: 4, words: 4, registers: 80 };
    Graph32F64 = Small { side: 32, rows: 4, words: 4, registers: 80 };
    Graph64F64 = Small { side: 64, rows: 8, words: 4, registers: 128 };
    Graph128F64 = Small { side: 128, rows: 8, words: 4, registers: 128 };
    GraphFittedF64 = Fitted { side: 128, rows: 8, words: 4, registers: 128 };

    /// Four blocks of 256 threads share a multiprocessor.
    SmallTile = Tile {
        side: SMALL_SIDE, rows: 4, words: 4, stage_lines: 32, unrolled_pairs: 4, registers: 64
    };
    /// Half as many lines keep a stage at 16 kB.
    SmallTileF64 = Tile {
        side: SMALL_SIDE, rows: 4, words: 4, stage_lines: 16, unrolled_pairs: 4, registers: 80
    };
    /// Four 128-bit loads feed 64 relaxations, and two blocks share a multiprocessor.
    LargeTile = Tile {
        side: LARGE_SIDE, rows: 8, words: 8, stage_lines: 32, unrolled_pairs: 4, registers: 128
    };
    /// Two cells a word halve the threads, so four blocks share it, with smaller stages.
    LargeTileU16 = Tile {
        side: LARGE_SIDE, rows: 8, words: 8, stage_lines: 16, unrolled_pairs: 4, registers: 128
    };
    /// 32 cells fill half of a thread's registers, so the tile takes 512 threads. A stage is
    /// unrolled whole, since each turn of a loop ends by moving cells between registers.
    LargeTileF64 = Tile {
        side: LARGE_SIDE, rows: 8, words: 4, stage_lines: 16, unrolled_pairs: 8, registers: 128
    };
}
