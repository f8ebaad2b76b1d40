//! Buffers, pitched matrices and copies.

use crate::case::{assert_fails, assert_invalid, assert_same_bits};
use crate::rig::{Layout, Rig};
use ferrokern::cuda::{self, Buffer, Matrix};
use ferrokern::{ErrorKind, MatRef, Over};
use ferrokern_test_support::{Number, random_values};

cases! {
    OnDevice: between_any_layouts<u8, u16, i32, f64>;
    OnDevice: long_copies<u16, f64>;
    OnDevice: new_memory_is_zero<u8, u16, i64>;
    OnDevice: window_of_a_pitched_matrix;
    OnDevice: column_major_host_memory;
    OnDevice: empty_buffers_and_matrices;
    OnDevice: impossible_sizes_and_shapes_are_refused;
    OnDevice: display_hides_the_padding;
    OnDevice: display_abridges;
}

/// Takes a matrix up, across and down, through four layouts, and touches no padding.
fn round_trip<T: Number>(rig: &Rig, layouts: [Layout; 4]) {
    trying!("{} through {layouts:?}", T::NAME);
    let [source, first, second, target] = layouts;
    let cells = random_values::<T>(source.rows * source.cols, 1);
    let blank = |layout: Layout| layout.spread(&vec![T::default(); cells.len()]);
    let (stream, mut back) = (rig.stream(), blank(target));
    let (mut up, mut across) = (rig.buffer(&blank(first)), rig.buffer(&blank(second)));
    stream
        .upload(source.host(&source.spread(&cells)).unwrap(), first.device_mut(&mut up).unwrap())
        .unwrap();
    stream.copy(first.device(&up).unwrap(), second.device_mut(&mut across).unwrap()).unwrap();
    stream.download(second.device(&across).unwrap(), target.host_mut(&mut back).unwrap()).unwrap();
    assert_same_bits(&first.gather(&stream.to_vec(&up).unwrap()), &cells, "upload");
    assert_same_bits(&second.gather(&stream.to_vec(&across).unwrap()), &cells, "copy");
    assert_same_bits(&target.gather(&back), &cells, "download");
    assert_same_bits(&stream.to_vec(first.device(&up).unwrap()).unwrap(), &cells, "to_vec");
}

fn between_any_layouts<T: Number>(rig: &Rig) {
    for (rows, cols) in [(1, 1), (1, 77), (77, 1), (13, 35), (70_001, 3)] {
        for padded in 0..16 {
            let layout =
                |step: usize| Layout::padded(rows, cols, step, (padded >> step & 1) * (step + 1));
            round_trip::<T>(rig, [0, 1, 2, 3].map(layout));
        }
    }
}

/// More than a staging buffer holds, in many rows and in rows longer than one.
fn long_copies<T: Number>(rig: &Rig) {
    let len = rig.sized(9_000_000, 30_000_000) / size_of::<T>();
    for (rows, padding) in [(1, 0), (2, 1), (3001, 3)] {
        round_trip::<T>(rig, [Layout::padded(rows, len / rows + 1, 1, padding); 4]);
    }
}

fn new_memory_is_zero<T: Number>(rig: &Rig) {
    let (device, stream) = (rig.device(), rig.stream());
    // The driver is likely to hand this memory out again.
    drop(rig.buffer(&[T::POISON; 5000]));
    let buffer = Buffer::<T>::zeroed(&device, 4999).unwrap();
    assert_same_bits(&stream.to_vec(&buffer).unwrap(), &[T::default(); 4999], "a buffer");
    let matrix = Matrix::<T>::zeroed(&device, 7, 33).unwrap();
    assert_same_bits(&stream.to_vec(&matrix).unwrap(), &[T::default(); 7 * 33], "a matrix");
}

fn window_of_a_pitched_matrix(rig: &Rig) {
    let (stream, mut matrix) = (rig.stream(), Matrix::<u16>::zeroed(&rig.device(), 3, 5).unwrap());
    assert_eq!((matrix.rows(), matrix.cols()), (3, 5));
    assert!(matrix.pitch_bytes() > 10 && matrix.pitch_bytes().is_multiple_of(16));
    let window = matrix.view_mut().window(1.., 2..4).unwrap();
    stream.upload(MatRef::new(&[1, 2, 3, 9], 2, 2).unwrap(), window).unwrap();
    assert_eq!(stream.to_vec(&matrix).unwrap(), [0, 0, 0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 3, 9, 0]);
    let mut means = rig.buffer(&[0.0; 3]);
    stream.mean(matrix.view().window(.., 2..).unwrap(), Over::EachRow, &mut means).unwrap();
    assert_eq!(stream.to_vec(&means).unwrap(), [0.0, 1.0, 4.0]);
}

fn column_major_host_memory(rig: &Rig) {
    let (stream, mut matrix) = (rig.stream(), Matrix::zeroed(&rig.device(), 3, 2).unwrap());
    let layout = Layout::padded(2, 3, 1, 2);
    let (field, mut back) = (layout.spread(&[1, 2, 3, 4, 5, 6]), layout.spread(&[0; 6]));
    stream.upload(layout.host(&field).unwrap().transpose(), &mut matrix).unwrap();
    assert_eq!(stream.to_vec(&matrix).unwrap(), [1, 4, 2, 5, 3, 6]);
    stream.download(&matrix, layout.host_mut(&mut back).unwrap().transpose()).unwrap();
    assert_eq!(back, field);
}

fn empty_buffers_and_matrices(rig: &Rig) {
    let (device, stream) = (rig.device(), rig.stream());
    let mut buffer = Buffer::<f32>::zeroed(&device, 0).unwrap();
    assert!(buffer.is_empty());
    stream.copy(&rig.buffer::<f32>(&[]), &mut buffer).unwrap();
    for (rows, cols) in [(0, 0), (0, 5), (5, 0)] {
        let matrix = Matrix::<f32>::zeroed(&device, rows, cols).unwrap();
        assert_eq!(stream.to_vec(&matrix).unwrap(), []);
    }
    stream.floyd_warshall(&mut Matrix::<f32>::zeroed(&device, 0, 0).unwrap()).unwrap();
}

fn impossible_sizes_and_shapes_are_refused(rig: &Rig) {
    let (device, stream) = (rig.device(), rig.stream());
    assert_invalid(Buffer::<f64>::zeroed(&device, usize::MAX), "larger than any memory");
    assert_invalid(Matrix::<f64>::zeroed(&device, usize::MAX, usize::MAX), "larger than any");
    assert_fails(Buffer::<u8>::zeroed(&device, 1 << 45), ErrorKind::OutOfMemory, "bytes");
    assert_fails(Matrix::<u8>::zeroed(&device, 1 << 25, 1 << 20), ErrorKind::OutOfMemory, "bytes");

    let (mut six, mut matrix) =
        (rig.buffer(&[1; 6]), Matrix::<i32>::zeroed(&device, 2, 3).unwrap());
    assert_invalid(six.slice(..7), "range");
    assert_invalid(six.slice(..).unwrap().reshape(2, 4, 0), "8 elements");
    assert_invalid(matrix.view().window(..3, ..), "range");
    assert_invalid(stream.upload(&[7; 5][..], &mut six), "5");
    assert_invalid(stream.upload(MatRef::new(&[7; 6], 3, 2).unwrap(), &mut matrix), "3 x 2");
    assert_invalid(stream.add(&six, &matrix, &mut rig.buffer(&[0; 6])), "padding");
    assert_invalid(stream.mean(&matrix, Over::EachRow, &mut rig.buffer(&[0.0; 3])), "output");
    assert_invalid(stream.floyd_warshall(&mut matrix), "square");
    // Reshaping a window must not reach the cells around it.
    assert_invalid(matrix.view_mut().window(.., ..2).unwrap().reshape(1, 4, 0), "padding");
    assert_eq!(stream.to_vec(&six).unwrap(), [1; 6]);
}

/// The numbers in each line that has any, after the heading.
fn printed(matrix: cuda::MatRef<'_, i32>) -> Vec<Vec<i32>> {
    let text = matrix.to_string();
    let numbers = |line: &str| line.split([' ', ',', '[', ']']).flat_map(str::parse).collect();
    text.lines().skip(1).map(numbers).filter(|row: &Vec<i32>| !row.is_empty()).collect()
}

fn display_hides_the_padding(rig: &Rig) {
    let layout = Layout::padded(2, 3, 1, 2);
    let mut field = rig.buffer(&layout.spread(&[1, 2, 3, 4, 5, 6]));
    assert_eq!(layout.device(&field).unwrap().to_string(), "2 x 3 i32\n 1 2 3\n 4 5 6");
    // It shows work that is still in a stream.
    let (stream, tens) = (rig.stream(), rig.buffer(&[10; 3]));
    stream.add_assign(field.slice_mut(1..4).unwrap(), &tens).unwrap();
    assert_eq!(printed(layout.device(&field).unwrap())[0], [11, 12, 13]);
}

fn display_abridges(rig: &Rig) {
    let field = rig.buffer(&(0..1_000_000).collect::<Vec<_>>());
    let matrix = Layout::dense(1000, 1000).device(&field).unwrap();
    let rows = printed(matrix);
    assert!(matrix.to_string().len() < 4000);
    let corners = [&rows[0], &rows[rows.len() - 1]].map(|row| [row[0], row[row.len() - 1]]);
    assert_eq!(corners, [[0, 999], [999_000, 999_999]]);
}
