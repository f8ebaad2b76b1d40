//! Capture in a CUDA graph. While it lasts, CUDA forbids some calls in every thread.

use super::{Pipeline, SHAPES};
use crate::rig::Rig;
use ferrokern::cuda::Stream;
use ferrokern_test_support::driver::{CapturedGraph, Current};

cases! {
    OnFreshDevice: first_calls_are_captured;
    Alone: graph_outlives_its_stream_and_shares_no_scratch;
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
