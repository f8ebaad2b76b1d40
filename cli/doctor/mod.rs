//! `ferrokern doctor`: what was found, and whether it computes the right answers.

mod checks;

use crate::Hardware;
use crate::memory::readable;
use crate::terminal::{field, print};
use anyhow::{Result, ensure};
use ferrokern::{Backend, Context};

/// Without a GPU the machine is still healthy, unless `cuda` was asked for.
pub fn run(hardware: Hardware) -> Result<()> {
    let context = |backend| Hardware { backend: Some(backend), ..hardware }.context();
    let backend = match (hardware.backend, std::env::var("FERROKERN_BACKEND")) {
        (Some(chosen), _) => chosen,
        (None, Ok(name)) if !name.trim().is_empty() => name.parse()?,
        _ => Backend::Auto,
    };
    let cpu = context(Backend::Cpu)?;
    print([
        field("ferrokern", env!("CARGO_PKG_VERSION")),
        field("CPU instructions", cpu.cpu_instructions()),
        field("CPU threads", cpu.threads()),
    ])?;
    let mut failures = examine(&cpu, Backend::Cpu)?;

    if backend != Backend::Cpu {
        match context(Backend::Cuda) {
            Ok(gpu) => {
                describe(&gpu)?;
                failures += examine(&gpu, Backend::Cuda)?;
            }
            Err(error) if backend == Backend::Cuda => return Err(error.into()),
            Err(error) => print([
                field("GPU", format_args!("not usable: {error}")),
                field("", "until that is mended, everything runs on the CPU"),
            ])?,
        }
    }
    ensure!(failures == 0, "{failures} checks failed; please report this output as a bug");
    Ok(())
}

fn describe(gpu: &Context) -> Result<()> {
    let device = gpu.device()?;
    let dotted = |(major, minor)| format!("{major}.{minor}");
    let (free, total) = device.memory()?;
    Ok(print([
        field("driver", format_args!("CUDA {}", dotted(device.driver_version()))),
        field("GPU", device.name()),
        field(
            "GPU number",
            format_args!("{} ({} found)", gpu.device_ordinal(), ferrokern::gpu_count()),
        ),
        field("compute capability", dotted(device.compute_capability())),
        field(
            "GPU memory",
            format_args!("{} free of {}", readable(free as f64), readable(total as f64)),
        ),
        field("PTX build", device.ptx_target()),
    ])?)
}

/// Prints a line for each operation, and returns the number of checks that failed.
fn examine(context: &Context, backend: Backend) -> Result<usize> {
    let mut failures = 0;
    for (operation, checks) in checks::ALL {
        let (mut passed, mut failed) = (Vec::new(), Vec::new());
        for (element, check) in checks {
            match check(context) {
                Ok(()) => passed.push(*element),
                Err(error) => failed.push(format!("FAILED {element}: {error:#}")),
            }
        }
        failures += failed.len();
        let passed = (!passed.is_empty()).then(|| format!("ok: {}", passed.join(" ")));
        let label = format!("{operation} on {backend}");
        print(passed.into_iter().chain(failed).map(|verdict| field(&label, verdict)))?;
    }
    Ok(failures)
}
