//! `ferrokern paths`.

mod cycle;
mod matrix;
mod save;
mod solve;
mod summary;

use crate::cell::{Cell, Precision};
use crate::input::{GraphOptions, Source};
use crate::output::{Kind, Target};
use crate::terminal;
use anyhow::{Context as _, Result};
use ferrokern::Context;
use save::Outputs;
use summary::Summary;

#[derive(clap::Args)]
pub struct Args {
    /// The network, or - for standard input
    file: Source,

    /// Print the route that starts at this vertex
    #[arg(long, value_name = "A", requires = "to", allow_negative_numbers = true)]
    from: Option<String>,

    /// Print the route that ends at this vertex
    #[arg(long, value_name = "B", requires = "from", allow_negative_numbers = true)]
    to: Option<String>,

    /// Write the distances to a .npy or .csv file, or a .png heat map
    #[arg(short, long, value_name = "OUT")]
    #[arg(value_parser = Target::parser(&[Kind::Npy, Kind::Csv, Kind::Png]))]
    output: Option<Target>,

    /// Write the predecessors to a .npy or .csv file
    #[arg(long, value_name = "OUT", value_parser = Target::parser(&[Kind::Npy, Kind::Csv]))]
    predecessors: Option<Target>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// The number type to compute in
    #[arg(long = "type", value_name = "TYPE", value_enum, default_value_t, ignore_case = true)]
    precision: Precision,

    #[command(flatten)]
    input: GraphOptions,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    match args.precision {
        Precision::F64 => run_as::<f64>(context, args),
        Precision::F32 => run_as::<f32>(context, args),
        Precision::I32 => run_as::<i32>(context, args),
    }
}

fn run_as<T: Cell>(context: &Context, args: &Args) -> Result<()> {
    let outputs = Outputs::open(args)?;
    let wants_predecessors = args.from.is_some() || args.predecessors.is_some();

    let in_file = || args.file.to_string();
    let graph = args.file.graph::<T>(&args.input.options(context)?)?;
    let find = |name: &Option<String>| {
        let find = |name: &String| graph.names().find(name).map(|vertex| vertex as usize);
        name.as_ref().map(find).transpose().with_context(in_file)
    };
    let ends = find(&args.from)?.zip(find(&args.to)?);

    let solution = solve::solve(context, graph, wants_predecessors).with_context(in_file)?;
    let summary = Summary::new(&solution, ends)?;
    outputs.save(&solution)?;
    Ok(terminal::print(if args.json { vec![summary.json()] } else { summary.lines() })?)
}
