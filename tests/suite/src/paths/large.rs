//! Host matrices that are large for their memory: solved with no copy, or streamed through the GPU.

use super::check::Outcome;
use super::symmetric::undirected;
use super::{Weights, huge_unit, spread};
use crate::case::{assert_fails, assert_same_bits};
use crate::rig::{Layout, Memory, Rig, Target};
use ferrokern::{Backend, Context, ErrorKind, MatMut, Method, PathOptions, Weight};
use ferrokern_test_support::driver::{Current, with_page_locked};
use ferrokern_test_support::paths::{self, Tolerance};
use ferrokern_test_support::{Graph, Number, emulator};
use std::ops::ControlFlow;

cases! {
    OnHost: overwritten<i32, f32, f64>;
    OnHost: overwritten_after_saturating<i32, f64>;
    OnDevice: streamed<i32, f32, f64>;
    OnDevice: streamed_with_faults;
    OnDevice: streamed_and_cancelled;
    OnDevice: limit_that_nothing_fits;
    OnEmulator: streamed_where_the_gpu_is_full;
    OnEmulator: failed_download_is_not_solved_again;
    OnEmulator: page_locked_memory_is_not_staged;
}

fn solve<T: Number + Weight>(
    context: &Context,
    graph: &Graph<T>,
    layout: Layout,
    overwrites: bool,
    trees: bool,
) -> Outcome<T> {
    let mut field = layout.spread(&graph.weights);
    let mut predecessors = vec![i32::POISON; if trees { graph.weights.len() } else { 0 }];
    let options = PathOptions::new().method(Method::Dense).overwrite_on_error(overwrites);
    let options = if trees { options.predecessors(&mut predecessors) } else { options };
    let result = context.floyd_warshall_with(layout.host_mut(&mut field).unwrap(), options);
    let result = result.map(|report| assert_eq!(report.backend(), context.backend()));
    Outcome { result, cells: layout.gather(&field), predecessors }
}

/// The CPU works in place from 512 vertices on. This size leaves part of a tile and of a strip.
fn in_place_size(rig: &Rig) -> usize {
    if rig.target == Target::Emulated { 131 } else { 563 }
}

fn overwritten<T: Number + Weight>(rig: &Rig) {
    let n = in_place_size(rig);
    let graphs = Weights::ALL.map(|weights| (weights, weights.graph::<T>(n, 2.5, 1)));
    let even = (Weights::Full, undirected(Weights::Full.graph::<T>(n, 1.3, 2)));
    for (weights, graph) in graphs.into_iter().chain([even]) {
        let answer = paths::solve(&graph);
        for (layout, trees) in [
            (Layout::padded(n, n, 1, 0), false),
            (Layout::padded(n, n, 0, 2), weights == Weights::Small),
        ] {
            trying!("{weights:?} at {layout:?}");
            let outcome = solve(rig.context(), &graph, layout, true, trees);
            outcome.assert_is(&answer, &graph, Memory::Host, weights.tolerance::<T>());
        }
    }
}

/// The next attempt starts from what the last has left in the matrix.
fn overwritten_after_saturating<T: Number + Weight>(rig: &Rig) {
    let n = in_place_size(rig);
    for weight in [4001.0, 2.5e7] {
        let graph = Graph::<T>::ring(n, weight).shuffled(3);
        // Device memory too is left in any state by an error.
        solve(rig.context(), &graph, Layout::dense(n, n), true, false).assert_is(
            &paths::solve(&graph),
            &graph,
            Memory::Device,
            Tolerance::EXACT,
        );
    }
}

fn limited(backend: Backend, bytes: usize) -> Context {
    Context::builder().backend(backend).device_memory_limit(bytes).build().unwrap()
}

/// A size, and a limit that lets in about half its `f32` matrix or less.
fn streamed_size(rig: &Rig) -> (usize, usize) {
    rig.sized((301, 340_000), (1100, 1_210_000))
}

fn streamed<T: Number + Weight>(rig: &Rig) {
    let (n, bytes) = streamed_size(rig);
    let context = limited(Backend::Cuda, bytes + bytes / 20);
    assert!(context.device_memory_limit() < Some(n * n * size_of::<f32>()));
    for weights in Weights::ALL {
        trying!("{weights:?}");
        let (graph, is_plain) = (weights.graph::<T>(n, 2.5, 4), weights == Weights::Full);
        let layout = Layout::padded(n, n, 1, if is_plain { 0 } else { 3 });
        let outcome = solve(&context, &graph, layout, is_plain, weights == Weights::Signed);
        outcome.assert_is(&paths::solve(&graph), &graph, Memory::Host, weights.tolerance::<T>());
    }
}

fn streamed_with_faults(rig: &Rig) {
    let ((n, bytes), huge) = (streamed_size(rig), 5.0 * huge_unit::<f32>());
    let context = limited(Backend::Cuda, bytes + bytes / 20);
    let faulty = [
        spread::<f32>(n, &[(0, 1, 1.0), (1, 2, 1.0), (2, 1, -2.0)]),
        spread(n, &[(0, 1, huge), (1, 2, huge)]),
        spread(n, &[(2, 1, f64::NAN)]),
    ];
    for graph in faulty {
        let outcome = solve(&context, &graph, Layout::dense(n, n), false, false);
        assert!(outcome.result.is_err());
        outcome.assert_is(&paths::solve(&graph), &graph, Memory::Host, Tolerance::EXACT);
    }
}

fn streamed_and_cancelled(rig: &Rig) {
    let (n, bytes) = streamed_size(rig);
    let (context, graph) =
        (limited(Backend::Cuda, bytes + bytes / 20), Weights::Full.graph::<f32>(n, 2.5, 5));
    let mut cells = graph.weights.clone();
    let stop = |done| if done < 0.2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let options = PathOptions::new().method(Method::Dense).progress(stop);
    let result = context.floyd_warshall_with(MatMut::new(&mut cells, n, n).unwrap(), options);
    assert_fails(result, ErrorKind::Cancelled, "cancelled");
    assert_same_bits(&cells, &graph.weights, "a cancel changed the weights");
}

fn limit_that_nothing_fits(_: &Rig) {
    let (graph, layout) = (Weights::Full.graph::<f32>(200, 2.5, 6), Layout::dense(200, 200));
    let outcome = solve(&limited(Backend::Cuda, 50_000), &graph, layout, true, false);
    assert_fails(outcome.result, ErrorKind::OutOfMemory, "limit of 50000");
    assert_same_bits(&outcome.cells, &graph.weights, "a refusal changed the weights");
}

fn streamed_where_the_gpu_is_full(rig: &Rig) {
    let ((n, _), _small_gpu) = (streamed_size(rig), emulator::set("memory", 700_000));
    let graph = Weights::Full.graph::<f64>(n, 2.5, 7);
    let outcome = solve(rig.context(), &graph, Layout::dense(n, n), false, false);
    outcome.assert_is(&paths::solve(&graph), &graph, Memory::Host, Tolerance::rounding::<f64>());
}

/// The CPU would take the half-written matrix for weights.
fn failed_download_is_not_solved_again(_: &Rig) {
    let _large_gpu = emulator::set("multiprocessors", 132);
    let context = Context::builder().backend(Backend::Auto).threads(1).build().unwrap();
    let (graph, _device) = (Weights::Full.graph::<f32>(200, 2.5, 8), context.device().unwrap());
    for overwrites in [false, true] {
        let mut field = Layout::padded(200, 200, 0, 1).spread(&graph.weights);
        let matrix = Layout::padded(200, 200, 0, 1).host_mut(&mut field).unwrap();
        // The first such copy is the upload.
        emulator::fail(Some("cuMemcpy2DAsync_v2"), 1, 700);
        let result =
            context.floyd_warshall_with(matrix, PathOptions::new().overwrite_on_error(overwrites));
        assert!(emulator::stop_failing().is_some(), "the GPU was not chosen");
        assert_eq!(
            result.map(|report| report.backend()).ok(),
            (!overwrites).then_some(Backend::Cpu)
        );
    }
}

fn page_locked_memory_is_not_staged(rig: &Rig) {
    let (context, len, _current) = (rig.context(), 1_100_000, Current::primary());
    let uploads = |a: &mut [f64]| {
        a.fill(1.0);
        let calls = emulator::growth(emulator::calls, || {
            _ = context.mean((&*a).into(), ferrokern::Over::All, &mut [0.0]).unwrap()
        });
        calls["cuMemcpyHtoDAsync_v2"]
    };
    with_page_locked(len, |cells| assert_eq!(uploads(cells), 1));
    assert!(uploads(&mut vec![0.0; len]) > 1);
}
