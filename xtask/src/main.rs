//! Project tasks, run as `cargo xtask`.

mod gpu_bundle;
mod header;
mod install;
mod ptx;

use clap::Parser;
use std::path::{Path, PathBuf};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Ptx(ptx::Args),
    GpuBundle(gpu_bundle::Args),
    Header(header::Args),
    Install(install::Args),
}

/// The top of the repository.
fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Ptx(args) => ptx::run(args),
        Task::GpuBundle(args) => gpu_bundle::run(args),
        Task::Header(args) => header::run(args),
        Task::Install(args) => install::run(args),
    }
}
