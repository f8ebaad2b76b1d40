//! The `ferrokern` command.

mod add;
mod array;
mod doctor;
mod graph;
mod mean;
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
    #[arg(long, global = true, help_heading = "Back end")]
    backend: Option<Backend>,
}

#[derive(Subcommand)]
enum Command {
    /// Find the shortest paths between all vertices of a network
    Paths(paths::Args),
    /// Take the mean of a matrix, or of each row or column
    Mean(mean::Args),
    /// Add two arrays, element by element
    Add(add::Args),
    /// Say which driver, GPU and CPU instructions were found, and check every operation on them
    Doctor,
}

fn context(backend: Option<Backend>) -> ferrokern::Result<Context> {
    backend.into_iter().fold(Context::builder(), |builder, chosen| builder.backend(chosen)).build()
}

fn run(Cli { command, backend }: Cli) -> Result<()> {
    match command {
        Command::Paths(args) => paths::run(&context(backend)?, &args),
        Command::Mean(args) => mean::run(&context(backend)?, &args),
        Command::Add(args) => add::run(&context(backend)?, &args),
        Command::Doctor => doctor::run(backend),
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
