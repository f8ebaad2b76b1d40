//! A context's settings, and what it does when it cannot have its threads.

use crate::case::assert_invalid;
use crate::paths::Weights;
use crate::paths::check::solve;
use crate::rig::{Layout, Rig, Target};
use crate::{add, mean};
use ferrokern::{Backend, Context, gpu_count};
use ferrokern_test_support::emulator;
use ferrokern_test_support::paths::Tolerance;
use std::{env, thread};

cases! {
    InNewProcess: variables_set_the_defaults;
    InNewProcess: no_thread_can_start;
    OnDevice: gpus_are_counted;
    OnEmulator: failing_driver_has_no_gpus;
    WithoutDriver: no_driver_has_no_gpus;
}

fn set_variable(name: &str, value: &str) {
    // SAFETY: no other thread of this process reads the environment.
    unsafe { env::set_var(name, value) };
}

fn variables_set_the_defaults(_: &Rig) {
    let builder = || Context::builder().backend(Backend::Cpu);
    let read = |context: Context| (context.backend(), context.device_ordinal(), context.threads());
    let processors = thread::available_parallelism().unwrap().get();
    for (device, threads, expected) in [("", "0", (0, processors)), (" 3", "37 ", (3, 37))] {
        set_variable("FERROKERN_DEVICE", device);
        set_variable("FERROKERN_THREADS", threads);
        assert_eq!(read(builder().build().unwrap()), (Backend::Cpu, expected.0, expected.1));
    }
    assert_eq!(read(builder().device(0).threads(5).build().unwrap()), (Backend::Cpu, 0, 5));
    assert_eq!(builder().threads(0).build().unwrap().threads(), 37);
    assert_eq!(builder().build().unwrap().device_memory_limit(), None);
    set_variable("FERROKERN_DEVICE_MEMORY", "4096");
    assert_eq!(builder().build().unwrap().device_memory_limit(), Some(4096));
    assert_eq!(builder().device_memory_limit(7).build().unwrap().device_memory_limit(), Some(7));
    for name in ["FERROKERN_DEVICE_MEMORY", "FERROKERN_THREADS", "FERROKERN_DEVICE"] {
        set_variable(name, "-1");
        assert_invalid(builder().build(), name);
    }
}

/// Each operation is large enough to ask for the pool, and on a GPU for staged copies.
fn no_thread_can_start(rig: &Rig) {
    set_variable("RUST_MIN_STACK", "99999999999999");
    assert!(thread::Builder::new().spawn(|| ()).is_err(), "a thread could start");
    for threads in [1, 3] {
        let context = Context::builder().backend(rig.backend()).threads(threads).build().unwrap();
        let rig = &Rig::sharing(rig.target, rig.memory, context);
        add::check::<f64>(rig, 1_100_000, [0; 3], 1);
        mean::check::<f64>(rig, Layout::dense(800, 700), 2);
        let n = if rig.target == Target::Emulated { 20 } else { 1500 };
        let graph = Weights::Small.graph::<f32>(n, 3.0, 3);
        solve(rig, &graph, Layout::dense(n, n), true).spot_check(&graph, Tolerance::EXACT);
    }
}

fn gpus_are_counted(_: &Rig) {
    let open = |ordinal| Context::builder().backend(Backend::Cuda).device(ordinal).build();
    assert!(gpu_count() > 0 && open(gpu_count()).is_err());
    assert_eq!(open(gpu_count() - 1).unwrap().device_ordinal(), gpu_count() - 1);
}

fn failing_driver_has_no_gpus(_: &Rig) {
    let _none = emulator::set("every_result", 100);
    assert_eq!(gpu_count(), 0);
}

fn no_driver_has_no_gpus(_: &Rig) {
    assert_eq!(gpu_count(), 0);
}
