//! Work that is still in a stream. The emulator leaves it there for as long as it may, so a
//! missing wait always shows.

use super::{Pipeline, SHAPES};
use crate::rig::{Layout, Rig};
use ferrokern::cuda::{Buffer, Stream};
use ferrokern_test_support::Graph;
use ferrokern_test_support::driver::{Current, ForeignStream};
use std::ptr::null_mut;
use std::thread;

cases! {
    OnDevice: inputs_may_be_dropped_at_once;
    OnDevice: stream_may_be_dropped_at_once;
    OnDevice: another_stream_reads_what_was_written;
    OnDevice: another_stream_writes_what_was_read;
    OnDevice: solve_follows_earlier_work_in_its_stream;
    OnDevice: scratch_grows_under_queued_work;
    OnDevice: streams_in_turn;
    OnDevice: a_stream_for_each_thread;
    OnDevice: one_stream_for_all_threads;
    OnDevice: foreign_and_default_streams;
}

/// Long enough on a GPU for the host to get ahead.
pub fn filled(rig: &Rig, value: i32) -> Buffer<i32> {
    rig.buffer(&vec![value; rig.sized(3000, 4_000_000)])
}

pub fn add_repeatedly(stream: &Stream, sum: &mut Buffer<i32>, term: &Buffer<i32>) {
    (0..50).for_each(|_| stream.add_assign(&mut *sum, term).unwrap());
}

#[track_caller]
pub fn assert_all(stream: &Stream, buffer: &Buffer<i32>, expected: i32) {
    let wrong = stream.to_vec(buffer).unwrap().into_iter().find(|&value| value != expected);
    assert_eq!(wrong, None, "every element should be {expected}");
}

fn inputs_may_be_dropped_at_once(rig: &Rig) {
    let (stream, mut sum) = (rig.stream(), filled(rig, 0));
    add_repeatedly(&stream, &mut sum, &filled(rig, 1));
    let _likely_in_its_place = filled(rig, 1000);
    assert_all(&stream, &sum, 50);
}

fn stream_may_be_dropped_at_once(rig: &Rig) {
    let [mut first, mut second] = SHAPES.map(|(rows, cols)| Pipeline::new(rig, rows, cols, 1));
    first.enqueue(&rig.stream());
    let stream = rig.stream();
    second.enqueue(&stream);
    second.assert_done(&stream);
    first.assert_done(&stream);
}

fn another_stream_reads_what_was_written(rig: &Rig) {
    let (writer, reader) = (rig.stream(), rig.stream());
    let (mut sum, mut copy, ones) = (filled(rig, 0), filled(rig, 0), filled(rig, 1));
    add_repeatedly(&writer, &mut sum, &ones);
    reader.add(&sum, &ones, &mut copy).unwrap();
    assert_all(&reader, &copy, 51);
}

fn another_stream_writes_what_was_read(rig: &Rig) {
    let (readers, writer) = ([rig.stream(), rig.stream()], rig.stream());
    let (mut sums, mut term) = ([filled(rig, 0), filled(rig, 0)], filled(rig, 1));
    for (reader, sum) in readers.iter().zip(&mut sums) {
        add_repeatedly(reader, sum, &term);
    }
    writer.upload(&vec![1000; term.len()][..], &mut term).unwrap();
    for (reader, sum) in readers.iter().zip(&sums) {
        assert_all(reader, sum, 50);
    }
}

fn solve_follows_earlier_work_in_its_stream(rig: &Rig) {
    let stream = rig.stream();
    for n in [20, 139] {
        let weights = rig.buffer(&Graph::<i32>::ring(n, 1.0).weights);
        let mut cells = rig.buffer(&vec![-1; n * n]);
        stream.copy(&weights, &mut cells).unwrap();
        stream.floyd_warshall(Layout::dense(n, n).device_mut(&mut cells).unwrap()).unwrap();
        let first_row = rig.stream().to_vec(cells.slice(..n).unwrap()).unwrap();
        assert_eq!(first_row, (0..n as i32).collect::<Vec<_>>());
    }
}

fn scratch_grows_under_queued_work(rig: &Rig) {
    let stream = rig.stream();
    let shapes = [(3, 5), (5000, 9), (2, 70_001), (700, 600), (300, rig.sized(1500, 20_000))];
    let mut pipelines = shapes.map(|(rows, cols)| Pipeline::new(rig, rows, cols, 2));
    pipelines.iter_mut().for_each(|pipeline| pipeline.enqueue(&stream));
    pipelines.iter().for_each(|pipeline| pipeline.assert_done(&stream));
}

fn streams_in_turn(rig: &Rig) {
    let lane = |seed: u64| {
        let (rows, cols) = SHAPES[seed as usize % 2];
        (rig.stream(), Pipeline::new(rig, rows, cols, seed))
    };
    let mut lanes: Vec<_> = (0..rig.sized(5, 24)).map(lane).collect();
    for _ in 0..2 {
        lanes.iter_mut().for_each(|(stream, pipeline)| pipeline.enqueue(stream));
    }
    lanes.iter().rev().for_each(|(stream, pipeline)| pipeline.assert_done(stream));
}

fn in_threads(rig: &Rig, shared: Option<&Stream>) {
    let work = |thread: u64| {
        let (own, (rows, cols)) = (rig.stream(), SHAPES[thread as usize % 2]);
        let (stream, mut pipeline) = (shared.unwrap_or(&own), Pipeline::new(rig, rows, cols, 0));
        for round in 0..rig.sized(2, 10) {
            pipeline.refill(stream, thread * 100 + round);
            (0..rig.sized(1, 20)).for_each(|_| pipeline.enqueue(stream));
            pipeline.assert_done(stream);
        }
    };
    thread::scope(|scope| (0..6).for_each(|thread| _ = scope.spawn(move || work(thread))));
}

fn a_stream_for_each_thread(rig: &Rig) {
    in_threads(rig, None);
}

fn one_stream_for_all_threads(rig: &Rig) {
    in_threads(rig, Some(&rig.stream()));
}

fn foreign_and_default_streams(rig: &Rig) {
    let (device, _current) = (rig.device(), Current::primary());
    let foreign = ForeignStream::non_blocking();
    let (rows, cols) = SHAPES[0];
    for handle in [foreign.as_raw(), null_mut()] {
        // SAFETY: the handle outlives each wrapper.
        let wrap = || unsafe { Stream::from_raw(&device, handle) };
        assert_eq!(wrap().as_raw(), handle);
        let mut pipeline = Pipeline::new(rig, rows, cols, 3);
        pipeline.enqueue(&wrap());
        pipeline.assert_done(&wrap());
    }
}
