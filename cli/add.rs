//! `ferrokern add`.

use crate::array::{is_float, shape_text, to_f64, to_i64};
use crate::input::{Dialect, Source};
use crate::output::{self, Draft, Kind, Target};
use crate::terminal::{self, exact};
use anyhow::{Result, ensure};
use ferrokern::{AddElement, Context};
use ferrokern_io::write::Element;
use ferrokern_io::{Array, Cells};
use std::io::Write;

#[derive(clap::Args)]
pub struct Args {
    /// A .npy file or delimited text, or - for standard input
    a: Source,

    /// Another of the same shape
    b: Source,

    /// Write the sum to a .npy or .csv file [default: CSV on standard output]
    #[arg(short, long, value_name = "OUT", value_parser = Target::parser(&[Kind::Npy, Kind::Csv]))]
    output: Option<Target>,

    #[command(flatten)]
    dialect: Dialect,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    ensure!(args.a.path().or(args.b.path()).is_some(), "only one array can be standard input");
    let draft = args.output.as_ref().map(Draft::new).transpose()?;
    let options = args.dialect.options(context);
    let (a, b) = (args.a.array(&options)?, args.b.array(&options)?);
    check_alike(&a, &b, args)?;

    let sum = Sum { context, shape: &a.shape, draft };
    match (a.cells, b.cells) {
        (Cells::U8(a), Cells::U8(b)) => sum.of(a, &b),
        (Cells::I32(a), Cells::I32(b)) => sum.of(a, &b),
        (Cells::I64(a), Cells::I64(b)) => sum.of(a, &b),
        (Cells::F32(a), Cells::F32(b)) => sum.of(a, &b),
        (Cells::F64(a), Cells::F64(b)) => sum.of(a, &b),
        (a, b) if is_float(&a) || is_float(&b) => sum.of(to_f64(&a)?, &to_f64(&b)?),
        (a, b) => sum.of(to_i64(&a)?, &to_i64(&b)?),
    }
}

fn check_alike(a: &Array, b: &Array, args: &Args) -> Result<()> {
    // Text has rows and columns even when it holds a vector.
    let long_sides =
        |array: &Array| array.shape.iter().copied().filter(|&side| side != 1).collect::<Vec<_>>();
    let has_vector = a.shape.len().min(b.shape.len()) <= 1;
    ensure!(
        a.shape == b.shape || (has_vector && long_sides(a) == long_sides(b)),
        "the shapes differ: {} is {}, and {} is {}",
        args.a,
        shape_text(&a.shape),
        args.b,
        shape_text(&b.shape)
    );
    for (what, a, b) in
        [("rows", &a.row_names, &b.row_names), ("columns", &a.column_names, &b.column_names)]
    {
        let sorted =
            |names: &[String]| names.iter().cloned().collect::<std::collections::BTreeSet<_>>();
        ensure!(
            a == b || sorted(a) != sorted(b),
            "{} and {} have the same {what} in different orders",
            args.a,
            args.b
        );
    }
    Ok(())
}

struct Sum<'a> {
    context: &'a Context,
    shape: &'a [usize],
    draft: Option<Draft>,
}

impl Sum<'_> {
    fn of<T: AddElement + Element>(self, mut a: Vec<T>, b: &[T]) -> Result<()> {
        terminal::tell_fallback(&self.context.add_assign(&mut a, b)?);
        let rows = || {
            let rows = a.chunks(self.shape.last().map_or(1, |&columns| columns.max(1)));
            rows.map(|row| row.iter().map(exact).collect::<Vec<_>>().join(","))
        };
        let Some(mut draft) = self.draft else { return Ok(terminal::print(rows())?) };
        draft.write(|kind, out| match kind {
            Kind::Csv => Ok(rows().try_for_each(|row| writeln!(out, "{row}"))?),
            _ => output::npy(out, self.shape, &a),
        })?;
        draft.finish()
    }
}
