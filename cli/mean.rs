//! `ferrokern mean`.

use crate::array::{converted, shape_text, to_f64};
use crate::input::{Dialect, Source};
use crate::memory::filled;
use crate::terminal::{self, exact};
use anyhow::{Context as _, Result, bail, ensure};
use ferrokern::{Context, MatRef, MeanElement, Report};
use ferrokern_io::{Array, Cells};
use serde_json::json;
use std::ops::Range;
use std::str::FromStr;
use std::time::Instant;

#[derive(clap::Args)]
pub struct Args {
    /// A .npy file or delimited text, or - for standard input
    file: Source,

    /// Take one mean of everything, or one for each row or column
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    over: Over,

    /// Use only these rows and columns, such as 2:5,1: (from 0, the end left out)
    #[arg(long, value_name = "ROWS,COLUMNS")]
    window: Option<Window>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    dialect: Dialect,
}

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
enum Over {
    #[default]
    All,
    Rows,
    Columns,
}

/// The rows and the columns, each with its start and, unless it is open, its end.
#[derive(Clone, Copy, Default)]
struct Window([(usize, Option<usize>); 2]);

impl FromStr for Window {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bound = |text: &str| (!text.is_empty()).then(|| text.parse()).transpose().ok();
        let span = |text: &str| {
            let (start, end) = text.split_once(':')?;
            Some((bound(start.trim())?.unwrap_or(0), bound(end.trim())?))
        };
        let spans =
            text.split_once(',').and_then(|(rows, columns)| Some([span(rows)?, span(columns)?]));
        spans.map(Self).ok_or("write START:END,START:END, such as 2:5,1: or :,0:3")
    }
}

/// The part of a matrix whose means are wanted.
struct Part {
    shape: [usize; 2],
    rows: Range<usize>,
    columns: Range<usize>,
}

impl Part {
    fn new(shape: &[usize], Window(spans): Window) -> Result<Self> {
        let shape = match *shape {
            [] => [1, 1],
            [columns] => [1, columns],
            [rows, columns] => [rows, columns],
            _ => bail!("a mean takes one or two dimensions, but this is {}", shape_text(shape)),
        };
        ensure!(
            !shape.contains(&0),
            "the mean of nothing is undefined: this is {}",
            shape_text(&shape)
        );
        let [rows, columns] =
            [0, 1].map(|axis| spans[axis].0..spans[axis].1.unwrap_or(shape[axis]));
        ensure!(
            !rows.is_empty()
                && !columns.is_empty()
                && rows.end <= shape[0]
                && columns.end <= shape[1],
            "the window {}:{},{}:{} is empty or reaches beyond {}",
            rows.start,
            rows.end,
            columns.start,
            columns.end,
            shape_text(&shape)
        );
        Ok(Self { shape, rows, columns })
    }

    fn means<T: MeanElement>(
        &self,
        context: &Context,
        cells: &[T],
        over: Over,
    ) -> Result<(Vec<f64>, Report)> {
        let (over, count) = match over {
            Over::All => (ferrokern::Over::All, 1),
            Over::Rows => (ferrokern::Over::EachRow, self.rows.len()),
            Over::Columns => (ferrokern::Over::EachColumn, self.columns.len()),
        };
        let matrix = MatRef::new(cells, self.shape[0], self.shape[1])?;
        let mut means = filled(count, 0.0)?;
        let report = context.mean(
            matrix.window(self.rows.clone(), self.columns.clone())?,
            over,
            &mut means,
        )?;
        Ok((means, report))
    }
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let Array { shape, cells, row_names, column_names, reading, .. } =
        args.file.array(&args.dialect.options(context))?;
    let part = Part::new(&shape, args.window.unwrap_or_default())
        .with_context(|| args.file.to_string())?;

    let start = Instant::now();
    let (means, report) = match &cells {
        Cells::U8(cells) => part.means(context, cells, args.over),
        Cells::U16(cells) => part.means(context, cells, args.over),
        Cells::I32(cells) => part.means(context, cells, args.over),
        Cells::F32(cells) => part.means(context, cells, args.over),
        Cells::F64(cells) => part.means(context, cells, args.over),
        // The library has no mean of i64, and its sums of i32 are exact.
        Cells::I64(cells) if cells.iter().all(|&cell| i32::try_from(cell).is_ok()) => {
            part.means(context, &converted(cells, |it| it as i32)?, args.over)
        }
        Cells::I64(_) => part.means(context, &to_f64(&cells)?, args.over),
    }?;
    let seconds = start.elapsed().as_secs_f64();
    terminal::tell_fallback(&report);

    if args.json {
        return Ok(terminal::print([json!({
            "rows": part.rows.len(),
            "columns": part.columns.len(),
            "mean": if args.over == Over::All { json!(means[0]) } else { json!(means) },
            "backend": report.backend().to_string(),
            "seconds": seconds,
            "read": {"format": reading.format.to_string(), "left_out": reading.left_out},
        })])?);
    }
    let names = match args.over {
        Over::All => None,
        Over::Rows => row_names.get(part.rows),
        Over::Columns => column_names.get(part.columns),
    };
    Ok(terminal::print(means.iter().enumerate().map(|(index, mean)| match names {
        Some(names) => terminal::field(&names[index], exact(mean)),
        None => exact(mean),
    }))?)
}
