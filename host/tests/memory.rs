//! Holds the estimate of a solve's memory against what it allocates. The allocator counts for the
//! whole process, so this is the only test in it.

use ferrokern::{Backend, Context, MatMut, PathOptions};
use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(LIVE.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(start, layout) }
    }
}

#[test]
fn the_worst_graph_takes_what_is_estimated() {
    let (context, n) = (Context::builder().backend(Backend::Cpu).threads(1).build().unwrap(), 300);
    // Every arc is a shortest path, and they are large enough to need wide cells.
    let mut weights: Vec<i32> = (0..n * n).map(|cell| (cell / n - cell % n) * 1000).collect();
    // If no path needed two arcs, none would be listed.
    weights[1] = i32::MAX;
    let n = n as usize;
    for with_predecessors in [false, true] {
        let (mut cells, mut predecessors) = (weights.clone(), vec![0; n * n]);
        let mut options = PathOptions::new().progress(|_| ControlFlow::Continue(()));
        if with_predecessors {
            options = options.predecessors(&mut predecessors);
        }
        let before = LIVE.load(Relaxed);
        PEAK.store(before, Relaxed);
        context.floyd_warshall_with(MatMut::new(&mut cells, n, n).unwrap(), options).unwrap();
        let taken = (PEAK.load(Relaxed) - before) as u64;
        let estimate = context.floyd_warshall_memory::<i32>(n, with_predecessors);
        assert!(taken <= estimate && estimate - taken < estimate / 50, "{taken} of {estimate}");
    }

    let n = 2100;
    let mut cells: Vec<f64> = (0..n * n).map(|cell| (cell % 1009) as f64 + 0.5).collect();
    let before = LIVE.load(Relaxed);
    PEAK.store(before, Relaxed);
    let options =
        PathOptions::new().overwrite_on_error(true).progress(|_| ControlFlow::Continue(()));
    context.floyd_warshall_with(MatMut::new(&mut cells, n, n).unwrap(), options).unwrap();
    let (taken, estimate) =
        (PEAK.load(Relaxed) - before, context.floyd_warshall_memory_overwriting::<f64>(n));
    assert!(
        taken as u64 <= estimate && estimate < size_of_val(&*cells) as u64 / 7,
        "{taken} of {estimate}"
    );
    assert_eq!(context.floyd_warshall_memory::<f64>(usize::MAX, true), u64::MAX);
}
