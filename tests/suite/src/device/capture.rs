//! Capture in a CUDA graph. While it lasts, CUDA forbids some calls in every thread.

use super::{Pipeline, SHAPES};
use crate::callers::use_everything;
use crate::case::in_fork;
use crate::rig::{Memory, Rig};
use ferrokern::cuda::Stream;
use ferrokern_test_support::driver::{self, CapturedGraph, Current};
use ferrokern_test_support::emulator;
use std::thread;

cases! {
    OnFreshDevice: first_calls_are_captured;
    Alone: graph_outlives_its_stream_and_shares_no_scratch;
    OnFreshDevice: graph_can_be_cloned_and_outlives_the_context;
    OnFreshDevice: other_calls_leave_a_capture_whole;
    OnEmulator: oldest_driver_captures_a_mean;
}

fn capture(stream: &Stream, enqueue: impl FnOnce()) -> CapturedGraph {
    // SAFETY: the stream is borrowed, so it is live.
    unsafe { CapturedGraph::capture(stream.as_raw(), enqueue) }
}

/// The graph must read the input as it is at each launch.
fn replay(graph: &CapturedGraph, pipeline: &mut Pipeline, stream: &Stream) {
    for seed in 10..13 {
        pipeline.refill(stream, seed);
        // SAFETY: the stream and the pipeline are borrowed until the work is done.
        unsafe { graph.launch(stream.as_raw()) };
        pipeline.assert_done(stream);
    }
}

/// No kernel is loaded yet, and there is no scratch memory.
fn first_calls_are_captured(rig: &Rig) {
    let (stream, _current) = (rig.stream(), Current::primary());
    for (rows, cols) in SHAPES {
        let mut pipeline = Pipeline::new(rig, rows, cols, 1);
        let graph = capture(&stream, || pipeline.enqueue(&stream));
        replay(&graph, &mut pipeline, &stream);
    }
}

fn graph_outlives_its_stream_and_shares_no_scratch(rig: &Rig) {
    let (first, second, _current) = (rig.stream(), rig.stream(), Current::primary());
    let [mut captured, mut direct] = SHAPES.map(|(rows, cols)| Pipeline::new(rig, rows, cols, 2));
    captured.enqueue(&first);
    let graph = capture(&first, || captured.enqueue(&first));
    first.synchronize().unwrap();
    direct.enqueue(&first);
    replay(&graph, &mut captured, &second);
    direct.assert_done(&first);
    drop(first);
    replay(&graph, &mut captured, &second);
}

fn graph_can_be_cloned_and_outlives_the_context(rig: &Rig) {
    let (stream, _current, (rows, cols)) = (rig.stream(), Current::primary(), SHAPES[0]);
    let mut pipeline = Pipeline::new(rig, rows, cols, 1);
    let brief = Rig::new(rig.target, Memory::Device).stream();
    // SAFETY: the stream is live.
    let graph =
        unsafe { CapturedGraph::capture_and_clone(brief.as_raw(), || pipeline.enqueue(&brief)) };
    drop(brief);
    replay(&graph, &mut pipeline, &stream);
}

/// They allocate, wait, free in each way, and close a context, in this thread and in another.
fn other_calls_leave_a_capture_whole(rig: &Rig) {
    let (stream, _current, (rows, cols)) = (rig.stream(), Current::primary(), SHAPES[0]);
    let (mut pipeline, mut used_before) = (Pipeline::new(rig, rows, cols, 1), rig.buffer(&[1]));
    stream.add_assign(&mut used_before, &rig.buffer(&[1])).unwrap();
    let other_calls = || {
        use_everything(&Rig::new(rig.target, Memory::Host));
        use_everything(&Rig::new(rig.target, Memory::Device));
        rig.buffer(&[1]).as_ptr();
        assert_eq!(driver::capture_mode(), 0, "the thread's mode of capture has changed");
    };
    let graph = capture(&stream, || {
        drop(used_before);
        thread::scope(|scope| _ = scope.spawn(other_calls));
        pipeline.enqueue(&stream);
        other_calls();
    });
    replay(&graph, &mut pipeline, &stream);
}

/// The graph's memory is then kept for good, which must not count as a leak of this process.
fn oldest_driver_captures_a_mean(rig: &Rig) {
    in_fork(|| {
        let _old = emulator::set("driver_version", 11020);
        first_calls_are_captured(rig);
    });
}
