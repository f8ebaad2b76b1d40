//! Pointers from other CUDA code, which must be checked before a kernel follows them.

use crate::case::assert_invalid;
use crate::rig::Rig;
use ferrokern::cuda::{MatMut, MatRef};
use ferrokern_test_support::driver::{self, CapturedGraph, Current};
use ferrokern_test_support::mapped::{PIECE_BYTES, PartlyMapped};

cases! {
    OnDevice: foreign_pointers_are_checked;
    OnFreshDevice: only_mapped_memory_counts;
    OnFreshDevice: memory_allocated_during_a_capture;
}

fn foreign_pointers_are_checked(rig: &Rig) {
    let (device, stream) = (rig.device(), rig.stream());
    let (host, buffer) = ([1_i32; 4], rig.buffer(&[1, 2, 3, 4]));
    // SAFETY: each view lies in `buffer`, or is refused.
    let view = |start, len| unsafe { MatRef::from_raw_parts(&device, start, 1, len, 0) };
    assert_invalid(view(host.as_ptr(), 4), "device memory");
    assert_invalid(view(buffer.as_ptr().wrapping_byte_add(1), 1), "misaligned");
    assert_invalid(view(buffer.as_ptr(), usize::MAX), "larger than any memory");
    assert_invalid(view(buffer.as_ptr(), 1 << 40), "allocation");
    assert_eq!(
        stream.to_vec(view(buffer.as_ptr().wrapping_add(1), 3).unwrap()).unwrap(),
        [2, 3, 4]
    );
}

fn only_mapped_memory_counts(rig: &Rig) {
    let (device, stream, _current) = (rig.device(), rig.stream(), Current::primary());
    let range = PartlyMapped::new(&[true, true, false, true, false]);
    // SAFETY: each view lies in mapped memory, or is refused.
    let view = |piece: usize, rows, cols, pitch| unsafe {
        let start = range.start().wrapping_add(piece * PIECE_BYTES);
        MatMut::from_raw_parts(&device, start, rows, cols, pitch)
    };
    let mut two_pieces = view(0, 1, 2 * PIECE_BYTES, 0).unwrap();
    stream.upload(&vec![7; 2 * PIECE_BYTES][..], two_pieces.view_mut()).unwrap();
    assert_eq!(stream.to_vec(two_pieces.view()).unwrap(), vec![7; 2 * PIECE_BYTES]);

    let mapped = format!("has {} bytes left", 2 * PIECE_BYTES);
    assert_invalid(view(0, 1, 2 * PIECE_BYTES + 1, 0), &mapped);
    assert_invalid(view(0, 1, 4 * PIECE_BYTES, 0), &mapped);
    assert_invalid(view(0, 4, 8, PIECE_BYTES), &mapped);
    view(1, 2, 8, 2 * PIECE_BYTES).expect("padding needs no memory");
    assert_invalid(view(2, 1, 8, 0).and_then(|hole| stream.to_vec(hole.view())), "device memory");
}

fn memory_allocated_during_a_capture(rig: &Rig) {
    let (device, stream, _current) = (rig.device(), rig.stream(), Current::primary());
    let (terms, mut sums, host) = (rig.buffer(&[1, 2, 3]), rig.buffer(&[0; 3]), [0; 3]);
    // SAFETY: the stream is live, and the graph has its memory whenever its work runs.
    unsafe {
        let graph = CapturedGraph::capture(stream.as_raw(), || {
            driver::with_graph_memory(stream.as_raw(), 12, |start| {
                let mut doubled = MatMut::from_raw_parts(&device, start.cast(), 1, 3, 0).unwrap();
                stream.add(&terms, &terms, doubled.view_mut()).unwrap();
                stream.add(&terms, doubled.view(), &mut sums).unwrap();
            });
            assert_invalid(
                MatRef::from_raw_parts(&device, host.as_ptr(), 1, 3, 0),
                "device memory",
            );
        });
        graph.launch(stream.as_raw());
        assert_eq!(stream.to_vec(&sums).unwrap(), [3, 6, 9]);
    }
}
