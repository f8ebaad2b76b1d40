//! Runs the cases.

use crate::rig::{Memory, Rig, Target};
use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;

/// The `main` of a test binary.
pub fn run(target: Target) -> ExitCode {
    let trials = crate::MODULES.iter().copied().flatten().map(|case| {
        let module = case.module.trim_start_matches("ferrokern_suite::");
        Trial::test(format!("{module}::{}", case.name), move || {
            (case.run)(&Rig::new(target, Memory::Host));
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
