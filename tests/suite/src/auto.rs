//! `auto` chooses a back end, and turns to the CPU when the GPU fails.

use crate::case::assert_fails;
use crate::opening::open;
use crate::paths::check::Outcome;
use crate::rig::Rig;
use ferrokern::{Backend, Context, ErrorKind, MatMut, MatRef, Over, Report};
use ferrokern_test_support::paths::Tolerance;
use ferrokern_test_support::{Graph, emulator};

cases! {
    OnEmulator: small_work_never_starts_the_driver;
    OnEmulator: lack_of_device_memory_falls_back;
    OnEmulator: failing_driver_falls_back;
    OnEmulator: bad_graph_is_no_reason_to_fall_back;
    OnDevice: large_work_goes_to_the_gpu;
}

/// Large enough for a running GPU to beat one CPU thread.
const LARGE: usize = 450;

fn solve_large(context: &Context) -> Report {
    let graph = Graph::<f64>::ring(LARGE, 1.0).shuffled(1);
    let mut cells = graph.weights.clone();
    let report = context.floyd_warshall(MatMut::new(&mut cells, LARGE, LARGE).unwrap()).unwrap();
    Outcome { result: Ok(()), cells, predecessors: Vec::new() }
        .spot_check(&graph, Tolerance::EXACT);
    report
}

/// The GPU is not tried until enough solves would have paid for the driver's start.
#[track_caller]
pub fn assert_falls_back(context: &Context, kind: ErrorKind, words: &str) {
    let reason = (0..1000).find_map(|_| {
        let report = solve_large(context);
        assert_eq!(report.backend(), Backend::Cpu);
        report.fallback_reason().cloned()
    });
    assert_fails::<()>(Err(reason.expect("the GPU was never tried")), kind, words);
}

pub fn one_thread() -> Context {
    Context::builder().backend(Backend::Auto).threads(1).build().unwrap()
}

fn started() -> Context {
    let context = one_thread();
    context.device().unwrap();
    context
}

fn small_work_never_starts_the_driver(_: &Rig) {
    let (context, mut cells) = (open(Backend::Auto).unwrap(), [1; 900]);
    let reports = [
        context.add_assign(&mut cells, &[1; 900]),
        context.mean(MatRef::from(&cells[..]), Over::All, &mut [0.0]),
        context.floyd_warshall(MatMut::new(&mut cells, 30, 30).unwrap()),
    ];
    for report in reports.map(Result::unwrap) {
        assert!(report.backend() == Backend::Cpu && report.fallback_reason().is_none());
    }
    assert_eq!(emulator::calls().len(), 0);
}

fn large_work_goes_to_the_gpu(_: &Rig) {
    let report = solve_large(&started());
    assert!(report.backend() == Backend::Cuda && report.fallback_reason().is_none(), "{report:?}");
}

fn lack_of_device_memory_falls_back(_: &Rig) {
    let _small_gpu = emulator::set("memory", 1 << 16);
    assert_falls_back(&started(), ErrorKind::OutOfMemory, "bytes");
}

fn failing_driver_falls_back(_: &Rig) {
    let context = started();
    emulator::fail(Some("cuLaunchKernel"), 1, 999);
    assert_falls_back(&context, ErrorKind::Driver, "999");
    assert_eq!(solve_large(&context).backend(), Backend::Cuda);
}

fn bad_graph_is_no_reason_to_fall_back(_: &Rig) {
    let mut cells = vec![f64::NAN; 2 * LARGE * LARGE];
    let report = started().floyd_warshall_batch(2, LARGE, &mut cells, Default::default()).unwrap();
    assert_eq!((report.report().backend(), report.failures().len()), (Backend::Cuda, 2));
}
