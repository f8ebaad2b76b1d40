//! Project tasks, run as `cargo xtask`.

mod ptx;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Ptx(ptx::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Ptx(args) => ptx::run(args),
    }
}
