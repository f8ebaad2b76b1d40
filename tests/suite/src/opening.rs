//! Opening the GPU, and each reason why it cannot be opened.

use crate::case::{assert_fails, in_fork};
use crate::rig::{Rig, Target};
use crate::{add, auto, callers};
use ferrokern::{Backend, Context, ErrorKind, Result};
use ferrokern_test_support::emulator;

cases! {
    OnDevice: device_describes_itself;
    OnDevice: no_such_gpu;
    WithoutDriver: no_driver;
    OnEmulator: cpu_never_calls_the_driver;
    OnEmulator: stub_driver;
    OnEmulator: no_gpu;
    OnEmulator: driver_too_old;
    OnEmulator: gpu_too_old;
    OnEmulator: ptx_fits_the_gpu;
}

pub fn open(backend: Backend) -> Result<Context> {
    Context::builder().backend(backend).build()
}

/// `cuda` must say why it cannot run, and `auto` must work all the same.
#[track_caller]
fn assert_unavailable(words: &str) -> Option<i32> {
    let error = assert_fails(open(Backend::Cuda), ErrorKind::Unavailable, words);
    let auto = auto::one_thread();
    assert_fails(auto.device(), ErrorKind::Unavailable, words);
    auto::assert_falls_back(&auto, ErrorKind::Unavailable, words);
    error.driver_code()
}

fn device_describes_itself(rig: &Rig) {
    let device = rig.device();
    let (free, total) = device.memory().unwrap();
    assert!(
        0 < free && free <= total && !device.name().is_empty() && !device.name().contains('\0')
    );
    assert!(device.compute_capability() >= (7, 0) && device.driver_version() >= (11, 0));
    if rig.target == Target::Emulated {
        let facts = (device.name(), device.compute_capability(), device.driver_version());
        assert_eq!(facts, ("ferrokern emulator", (9, 0), (13, 0)));
    }
}

fn no_such_gpu(_: &Rig) {
    for ordinal in [999, usize::MAX] {
        let opened = Context::builder().backend(Backend::Cuda).device(ordinal).build();
        assert_fails(opened, ErrorKind::Unavailable, &format!("no GPU number {ordinal}"));
    }
}

fn no_driver(_: &Rig) {
    assert_unavailable("libcuda.so.1");
}

fn cpu_never_calls_the_driver(rig: &Rig) {
    callers::use_everything(&Rig::new(Target::Cpu, rig.memory));
    assert_eq!(emulator::calls().len(), 0);
}

fn stub_driver(_: &Rig) {
    let _stub = emulator::set("every_result", 34);
    assert_eq!(assert_unavailable("stub"), Some(34));
}

fn no_gpu(_: &Rig) {
    let _none = emulator::set("every_result", 100);
    assert_eq!(assert_unavailable("GPU"), Some(100));
}

/// On an old driver the library keeps one byte for good, which is no leak.
fn driver_too_old(_: &Rig) {
    let _old = emulator::set("driver_version", 10020);
    in_fork(|| _ = assert_unavailable("10.2"));
}

fn gpu_too_old(_: &Rig) {
    let _old = emulator::set("compute_capability", 61);
    assert_unavailable("6.1");
}

/// The emulator refuses PTX for a later GPU than it claims to be.
fn ptx_fits_the_gpu(rig: &Rig) {
    for (capability, portable, target) in
        [(70, false, "sm_70"), (89, false, "sm_70"), (90, false, "sm_90"), (90, true, "sm_70")]
    {
        in_fork(|| {
            let _gpu = emulator::set("compute_capability", capability);
            let context = Context::builder().backend(Backend::Cuda).portable_ptx(portable).build();
            let rig = Rig::sharing(rig.target, rig.memory, context.unwrap());
            assert_eq!(rig.device().ptx_target(), target);
            add::check::<f32>(&rig, 100, [0; 3], 1);
        });
    }
}
