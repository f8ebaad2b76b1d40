//! Launches every kernel on the least work that reaches it, for compute-sanitizer.

use crate::paths::batches::{self, TWO_TILES, count_for_large_tiles};
use crate::paths::{BLOCKED, SIZES, Weights};
use crate::rig::{Layout, Rig, Target};
use crate::{add, mean};
use ferrokern::{MeanElement, Weight};
use ferrokern_test_support::{Graph, Number, emulator};

cases! {
    OnDevice: runs;
}

fn means<T: Number + MeanElement>(rig: &Rig) {
    for (rows, cols) in [(1030, 1), (9, 150), (2, 70_001), (3000, 21)] {
        mean::check::<T>(rig, Layout::padded(rows, cols, 1, 2), 1);
    }
}

fn paths<T: Number + Weight>(rig: &Rig, large_tiles: &[Weights]) {
    for n in &SIZES[..4] {
        batches::check::<T>(
            rig,
            &[Weights::Full.graph(*n, 3.0, 1), Graph::ring(*n, -1.0)],
            3,
            false,
        );
    }
    for weights in Weights::ALL {
        batches::check::<T>(rig, &[weights.graph(BLOCKED, 3.0, 2)], 1, weights == Weights::Small);
    }
    for weights in large_tiles {
        batches::check::<T>(
            rig,
            &[weights.graph(TWO_TILES, 3.0, 3)],
            count_for_large_tiles(rig),
            false,
        );
    }
}

fn runs(rig: &Rig) {
    for check in [
        add::check::<u8>,
        add::check::<i32>,
        add::check::<i64>,
        add::check::<f32>,
        add::check::<f64>,
    ] {
        for offsets in [[0; 3], [1, 2, 3]] {
            check(rig, 5003, offsets, 1);
        }
    }
    for means in [means::<u8>, means::<u16>, means::<i32>, means::<f32>, means::<f64>] {
        means(rig);
    }
    paths::<i32>(rig, &[Weights::Small, Weights::Full]);
    paths::<f32>(rig, &[Weights::Full, Weights::Signed]);
    paths::<f64>(rig, &[Weights::Full]);
    if rig.target == Target::Emulated {
        let mut missed = emulator::launches();
        missed.retain(|_, &mut count| count == 0);
        assert!(missed.is_empty(), "these kernels never ran: {:?}", missed.keys());
    }
}
