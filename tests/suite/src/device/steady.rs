//! What calls cost once they are warm, as the emulator counts it.

use super::{Pipeline, SHAPES};
use crate::paths::{BLOCKED, Weights};
use crate::rig::{Layout, Rig};
use crate::{add, mean};
use ferrokern::cuda::Stream;
use ferrokern_test_support::driver::{Current, ForeignStream};
use ferrokern_test_support::emulator::{self, growth};

cases! {
    OnEmulator: add_and_mean_only_enqueue;
    OnEmulator: borrowed_stream_only_enqueues;
    OnEmulator: kernels_are_loaded_one_by_one_and_once;
    OnEmulator: repeated_host_calls_keep_no_more;
}

fn assert_only_enqueues(rig: &Rig, enqueue: impl Fn(&mut Pipeline)) {
    const COSTLY: [&str; 6] = ["Alloc", "Free", "Synchronize", "Create", "Destroy", "Module"];
    let mut pipelines = SHAPES.map(|(rows, cols)| Pipeline::new(rig, rows, cols, 1));
    pipelines.iter_mut().for_each(&enqueue);
    let ran = emulator::launches();
    let calls =
        growth(emulator::calls, || (0..3).for_each(|_| pipelines.iter_mut().for_each(&enqueue)));
    assert!(calls["cuLaunchKernel"] >= 24);
    for (call, count) in calls {
        assert!(count == 0 || !COSTLY.iter().any(|verb| call.contains(verb)), "{count} of {call}");
    }
    assert_eq!(emulator::launches(), ran, "something waited for a kernel");
    rig.device().synchronize().unwrap();
    pipelines.iter().for_each(|pipeline| pipeline.assert_done(&rig.stream()));
}

fn add_and_mean_only_enqueue(rig: &Rig) {
    let stream = rig.stream();
    assert_only_enqueues(rig, |pipeline| pipeline.enqueue(&stream));
}

/// The C API wraps the caller's stream afresh for each call.
fn borrowed_stream_only_enqueues(rig: &Rig) {
    let (device, _current) = (rig.device(), Current::primary());
    let foreign = ForeignStream::non_blocking();
    // SAFETY: the handle outlives each wrapper.
    let wrap = || unsafe { Stream::from_raw(&device, foreign.as_raw()) };
    assert_only_enqueues(rig, |pipeline| pipeline.enqueue(&wrap()));
}

fn kernels_are_loaded_one_by_one_and_once(rig: &Rig) {
    let loads = || emulator::calls().get("cuModuleLoadDataEx").copied().unwrap_or(0);
    rig.device();
    assert_eq!(loads(), 0);
    for _ in 0..2 {
        add::check::<f32>(rig, 100, [0; 3], 1);
        assert_eq!(loads(), 1);
    }
}

fn repeated_host_calls_keep_no_more(rig: &Rig) {
    let (graph, exact) =
        (Weights::Small.graph::<f32>(BLOCKED, 3.0, 1), Weights::Small.tolerance::<f32>());
    let held_after_a_round = || {
        add::check::<i64>(rig, 5000, [0; 3], 1);
        mean::check::<u8>(rig, Layout::padded(300, 301, 0, 3), 2);
        crate::paths::check::distances(rig, &graph, exact);
        emulator::live()
    };
    let [_, warm, later] = [(); 3].map(|()| held_after_a_round());
    assert_eq!(later, warm);
}
