//! Arrays of more than 2^32 elements, made and checked on the device. They need a GPU of 80 GB.
//! The emulator runs the same cases at a small size.

use crate::case::{assert_fails, assert_same_bits};
use crate::paths::check::{distances, solve};
use crate::rig::{Layout, Memory, Rig};
use ferrokern::cuda::{self, Buffer};
use ferrokern::{Element, ErrorKind, MatRef, MeanElement, Method, Over, Weight};
use ferrokern_test_support::paths::Tolerance;
use ferrokern_test_support::{Graph, Number};

cases! {
    OnRequest: add_past_32_bits;
    OnRequest: mean_past_32_bits;
    OnRequest: rows_gigabytes_apart;
    OnRequest: real_lack_of_memory;
    OnRequest: paths_past_31_bits;
    OnRequest: paths_past_32_bits;
    OnRequest: hundred_thousand_vertices;
}

fn filled<T: Element>(rig: &Rig, value: T, len: usize) -> Buffer<T> {
    let (stream, pattern) = (rig.stream(), rig.buffer(&vec![value; len.min(1 << 22)]));
    let mut buffer = Buffer::zeroed(&rig.device(), len).unwrap();
    for start in (0..len).step_by(pattern.len()) {
        let count = pattern.len().min(len - start);
        stream
            .copy(pattern.slice(..count).unwrap(), buffer.slice_mut(start..start + count).unwrap())
            .unwrap();
    }
    stream.synchronize().unwrap();
    buffer
}

fn write<T: Element>(rig: &Rig, buffer: &mut Buffer<T>, start: usize, values: &[T]) {
    rig.stream().upload(values, buffer.slice_mut(start..start + values.len()).unwrap()).unwrap();
}

fn read<T: Element>(rig: &Rig, buffer: &Buffer<T>, start: usize, len: usize) -> Vec<T> {
    rig.stream().to_vec(buffer.slice(start..start + len).unwrap()).unwrap()
}

fn means<T: MeanElement>(rig: &Rig, field: &Buffer<T>, layout: Layout, over: Over) -> Vec<f64> {
    let (stream, mut out) = (rig.stream(), rig.buffer(&vec![f64::NAN; layout.means(over)]));
    stream.mean(layout.device(field).unwrap(), over, &mut out).unwrap();
    stream.to_vec(&out).unwrap()
}

fn add_past_32_bits(rig: &Rig) {
    let len = rig.sized(1 << 16, 1 << 32) + 1001;
    let (mut a, mut b) = (filled(rig, 200_u8, len), filled(rig, 59, len + 1));
    write(rig, &mut b, len - 1, &[60, 61]);
    let stream = rig.stream();
    stream.add_assign(&mut a, b.slice(1..).unwrap()).unwrap();
    stream.synchronize().unwrap();
    assert_eq!(read(rig, &a, len - 3, 3), [3, 4, 5]);
    assert_eq!(means(rig, &a, Layout::dense(1, len - 2), Over::All), [3.0]);
}

fn mean_past_32_bits(rig: &Rig) {
    let cols = rig.sized(256, 65_536);
    let (rows, layout) = (cols + 1, Layout::dense(cols + 1, cols));
    let mut field = Buffer::<u8>::zeroed(&rig.device(), rows * cols).unwrap();
    write(rig, &mut field, cols * cols, &vec![255; cols]);
    let mean = 255.0 / rows as f64;
    assert_eq!(means(rig, &field, layout, Over::All), [mean]);
    assert_same_bits(&means(rig, &field, layout, Over::EachColumn), &vec![mean; cols], "columns");
    let of_rows = [vec![0.0; cols], vec![255.0]].concat();
    assert_same_bits(&means(rig, &field, layout, Over::EachRow), &of_rows, "rows");
}

/// The second pitch is more than a 2D copy takes.
fn rows_gigabytes_apart(rig: &Rig) {
    for pitch_bytes in rig.sized([1 << 16, (1 << 18) + 4], [1 << 30, (1 << 32) + 4]) {
        trying!("a pitch of {pitch_bytes} bytes");
        let layout = Layout { offset: 0, rows: 5, cols: 1, pitch: pitch_bytes / 4 };
        let mut field = filled(rig, f32::NAN, layout.index(4, 1));
        let column = MatRef::new(&[1.0, 2.0, 3.0, 4.0, 5.0], 5, 1).unwrap();
        rig.stream().upload(column, layout.device_mut(&mut field).unwrap()).unwrap();
        assert_eq!(means(rig, &field, layout, Over::All), [3.0]);
        assert_eq!(means(rig, &field, layout, Over::EachColumn), [3.0]);
        assert_eq!(means(rig, &field, layout, Over::EachRow), [1.0, 2.0, 3.0, 4.0, 5.0]);
    }
}

fn real_lack_of_memory(rig: &Rig) {
    let (device, host) = (rig.device(), rig.in_memory(Memory::Host));
    let _small_gpu = rig.emulating("memory", 8 << 20);
    let (mut hoard, mut bytes) = (Vec::new(), device.memory().unwrap().1);
    while bytes >= rig.sized(4096, 1 << 21) {
        match Buffer::<u8>::zeroed(&device, bytes) {
            Ok(buffer) => hoard.push(buffer),
            failed => {
                assert_fails(failed, ErrorKind::OutOfMemory, "bytes");
                bytes /= 2;
            }
        }
    }
    let n = rig.sized(200, 12_000);
    let graph = Graph::<f32>::ring(n, 0.5);
    let starved = solve(&host, &graph, Layout::dense(n, n), false);
    assert_fails(starved.result, ErrorKind::OutOfMemory, "free");
    assert_same_bits(&starved.cells, &graph.weights, "a graph that did not fit has changed");
    drop(hoard);
    distances(&host, &Graph::<f32>::ring(200, 0.5), Tolerance::EXACT);
}

/// Two arcs, from the last row through the first.
fn two_arcs<T: Number + Weight>(rig: &Rig, n: usize) {
    two_arcs_by::<T>(rig, n, Method::Dense);
    two_arcs_by::<T>(rig, n, Method::Elimination);
}

fn two_arcs_by<T: Number + Weight>(rig: &Rig, n: usize, method: Method) {
    let (mut cells, mut trees) = (filled(rig, T::NO_EDGE, n * n), filled(rig, i32::POISON, n * n));
    write(rig, &mut cells, (n - 1) * n, &[T::of(2.0)]);
    write(rig, &mut cells, n - 2, &[T::of(3.0)]);
    let (matrix, options) =
        (Layout::dense(n, n).device_mut(&mut cells), cuda::PathOptions::new().method(method));
    rig.stream().floyd_warshall_with(matrix.unwrap(), options.predecessors(&mut trees)).unwrap();

    let last = n as i32 - 1;
    let reached = [(n - 1, 0, 2.0, last), (n - 1, n - 2, 5.0, 0), (0, n - 2, 3.0, 0)];
    for source in [0, 1, n / 2, n - 2, n - 1] {
        trying!("source {source}");
        let (mut row, mut tree) = (vec![T::NO_EDGE; n], vec![-1; n]);
        row[source] = T::of(0.0);
        for &(_, to, distance, before) in reached.iter().filter(|path| path.0 == source) {
            (row[to], tree[to]) = (T::of(distance), before);
        }
        assert_same_bits(&read(rig, &cells, source * n, n), &row, "distances");
        assert_same_bits(&read(rig, &trees, source * n, n), &tree, "predecessors");
    }
}

fn paths_past_31_bits(rig: &Rig) {
    two_arcs::<i32>(rig, rig.sized(141, 46_341));
}

fn paths_past_32_bits(rig: &Rig) {
    two_arcs::<f32>(rig, rig.sized(257, 65_537));
}

/// One ring of arcs of a half, each to the vertex `stride` further on. No cell can be below its
/// true distance, so if each row has the right mean, every cell is right.
fn hundred_thousand_vertices(rig: &Rig) {
    ring_by(rig, Method::Dense);
    ring_by(rig, Method::Auto);
}

fn ring_by(rig: &Rig, method: Method) {
    let (n, stride) = rig.sized((300, 77), (100_000, 38_197));
    let (stream, square) = (rig.stream(), Layout::dense(n, n));
    let mut cells = filled(rig, f32::INFINITY, n * n);
    for (offset, rows) in [(stride, n - stride), ((n - stride) * n, stride)] {
        let diagonal = Layout { offset, rows, cols: 1, pitch: n + 1 }.device_mut(&mut cells);
        stream.upload(MatRef::new(&vec![0.5; rows], rows, 1).unwrap(), diagonal.unwrap()).unwrap();
    }
    stream
        .floyd_warshall_with(
            square.device_mut(&mut cells).unwrap(),
            cuda::PathOptions::new().method(method),
        )
        .unwrap();

    let mean = (n - 1) as f64 / 4.0;
    assert_same_bits(&means(rig, &cells, square, Over::EachRow), &vec![mean; n], "row means");
    for source in (0..n).rev().step_by(n / 20 + 1) {
        let mut row = vec![0.0; n];
        (0..n).for_each(|hops| row[(source + hops * stride) % n] = hops as f32 / 2.0);
        assert_same_bits(&read(rig, &cells, source * n, n), &row, "distances");
    }
}
