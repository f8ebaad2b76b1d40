//! The library's tests, written once and run on the CPU, the emulator and the GPU.
//!
//! Each module lists its cases in `CASES`. See docs/testing.md.

#[macro_use]
mod case;

mod add;
mod harness;
mod mean;
mod paths;
mod rig;

pub use harness::run;
pub use rig::Target;

const MODULES: &[&[case::Case]] = &[
    add::CASES,
    mean::CASES,
    paths::batches::CASES,
    paths::errors::CASES,
    paths::known::CASES,
    paths::methods::CASES,
    paths::predecessors::CASES,
    paths::progress::CASES,
    paths::sizes::CASES,
];
