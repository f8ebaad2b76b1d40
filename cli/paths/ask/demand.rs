//! The trips of `--demand`, by the rows and columns of the result.

use super::selection::Selection;
use crate::input::Source;
use crate::memory::filled;
use crate::paths::scenario::between;
use crate::terminal::{self, rounded};
use anyhow::{Result, anyhow};
use clap::builder::BoolishValueParser;
use ferrokern_io::{DecimalMark, Format, Names, Options, Separator};

/// The reader's options, for the file of trips.
#[derive(clap::Args)]
#[command(
    next_help_heading = "Reading the demand (as the options of the same names read the network)"
)]
#[group(requires = "demand")]
pub struct DemandOptions {
    /// edges for a list, matrix, tntp, mtx, npy or npz
    #[arg(long, value_name = "F")]
    demand_format: Option<Format>,

    /// The columns of a list
    #[arg(long, value_name = "FROM,TO,TRIPS", value_delimiter = ',')]
    demand_columns: Vec<String>,

    /// The column of the trips
    #[arg(long, value_name = "COLUMN")]
    demand_weight: Option<String>,

    /// comma, semicolon, tab or blank
    #[arg(long, value_name = "SEPARATOR")]
    demand_separator: Option<Separator>,

    /// Whether the first row is a header
    #[arg(long, value_name = "yes|no", hide_possible_values = true, value_parser = BoolishValueParser::new())]
    demand_header: Option<bool>,

    /// point or comma
    #[arg(long, value_name = "MARK")]
    demand_decimal: Option<DecimalMark>,
}

impl DemandOptions {
    pub fn read(
        &self,
        file: &Source,
        names: &Names,
        zones: &[u32],
        plain: &Options,
    ) -> Result<ferrokern_io::Demand> {
        let mut options = plain.clone();
        (options.columns, options.weight) =
            (self.demand_columns.clone(), self.demand_weight.clone());
        (options.format, options.separator) = (self.demand_format, self.demand_separator);
        (options.header, options.decimal) = (self.demand_header, self.demand_decimal);
        let read = ferrokern_io::read_demand(file.open(), names, zones, &options);
        let demand = read.map_err(|error| anyhow!(respelled(&error.to_string())))?;
        for note in &demand.reading.notes {
            terminal::tell("note", format_args!("{file}: {}", respelled(note)));
        }
        Ok(demand)
    }
}

/// The reader's messages name the options as they are spelled for the network.
fn respelled(message: &str) -> String {
    let message =
        message.replace(", or use --unweighted", "").replace(", or else --unweighted", "");
    let options = ["format", "columns", "weight", "separator", "header", "decimal"];
    options
        .iter()
        .fold(message, |text, it| text.replace(&format!(" --{it}"), &format!(" --demand-{it}")))
}

pub struct Demand {
    /// Each row's columns and their trips, in the order of the columns.
    cells: Vec<(u32, f64)>,
    /// Where each row starts among them, and where the last ends.
    starts: Vec<usize>,
    /// The trips that do not go from a source to a target.
    pub left_out: f64,
}

impl Demand {
    /// A vertex that is listed more than once has its trips at its first place.
    pub fn new(
        read: ferrokern_io::Demand,
        file: &Source,
        names: &Names,
        selection: &Selection,
    ) -> Result<Self> {
        let places = |list: &[u32]| {
            let mut places = filled(names.len(), None)?;
            list.iter()
                .enumerate()
                .rev()
                .for_each(|(place, &vertex)| places[vertex as usize] = Some(place as u32));
            anyhow::Ok(places)
        };
        let (rows, columns) = (places(&selection.sources)?, places(&selection.targets)?);
        let all = || read.origins.iter().zip(&read.destinations).zip(&read.trips);
        let place = |(&from, &to): (&u32, &u32)| rows[from as usize].zip(columns[to as usize]);

        let (mut starts, mut left_out) = (filled(selection.sources.len() + 1, 0)?, 0.0);
        for (pair, trips) in all() {
            match place(pair) {
                Some((row, _)) => starts[row as usize] += 1,
                None => left_out += trips,
            }
        }
        (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let mut cells = filled(starts[selection.sources.len()], (0, 0.0))?;
        for ((row, column), &trips) in
            all().rev().filter_map(|(pair, trips)| place(pair).zip(Some(trips)))
        {
            starts[row as usize] -= 1;
            cells[starts[row as usize]] = (column, trips);
        }
        starts.windows(2).for_each(|row| cells[row[0]..row[1]].sort_by_key(|cell| cell.0));

        if let Some(((&from, &to), _)) = all().find(|&(pair, _)| place(pair).is_none()) {
            let (count, pair) = (rounded(left_out), between(names, from, to));
            let cause = "do not go from a source to a target and are left out";
            terminal::tell(
                "note",
                format_args!("{file}: {count} trips {cause}, such as those {pair}"),
            );
        }
        Ok(Self { cells, starts, left_out })
    }

    /// A column may come more than once.
    pub fn row(&self, row: usize) -> &[(u32, f64)] {
        &self.cells[self.starts[row]..self.starts[row + 1]]
    }

    pub fn trips(&self, row: usize, column: usize) -> f64 {
        let cells = self.row(row);
        let cells = &cells[cells.partition_point(|cell| (cell.0 as usize) < column)..];
        cells
            .iter()
            .take_while(|cell| cell.0 as usize == column)
            .fold(0.0, |sum, cell| sum + cell.1)
    }
}
