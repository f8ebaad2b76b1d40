//! The `ferrokern` command.

mod graph;
mod memory;
mod paths;
mod read;
mod terminal;
mod write;

use anyhow::Result;
use clap::{Parser, Subcommand};
use ferrokern::{Backend, Context};
use std::io;
use std::process::ExitCode;

/// Shortest paths, means and sums of files, on the GPU or the CPU.
#[derive(Parser)]
#[command(name = "ferrokern", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Where to compute: auto, cpu or cuda [default: $FERROKERN_BACKEND, or auto]
    #[arg(long, global = true, display_order = 100)]
    backend: Option<Backend>,
}

#[derive(Subcommand)]
enum Command {
    /// Find the shortest paths between all vertices of a network
    Paths(paths::Args),
}

fn context(backend: Option<Backend>) -> ferrokern::Result<Context> {
    backend.into_iter().fold(Context::builder(), |builder, chosen| builder.backend(chosen)).build()
}

fn run(Cli { command, backend }: Cli) -> Result<()> {
    match command {
        Command::Paths(args) => paths::run(&context(backend)?, &args),
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Err(error) if !is_closed_pipe(&error) => {
            terminal::tell("error", format_args!("{error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
