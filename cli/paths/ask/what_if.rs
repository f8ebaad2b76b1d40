//! The file of `--what-if`: an action and an edge in each row.

use super::changes::{Action, Change, Changes};
use super::sheet::{Row, Sheet};
use crate::cell::Cell;
use crate::input::Source;
use crate::terminal::{exact, quoted};
use anyhow::{Context, Result, bail, ensure};
use ferrokern_io::cells::{Numbers, is_index, known_ends, words};
use ferrokern_io::{Direction, Graph, Options, Reading};

/// `options` are those that the network was read with.
pub fn read<T: Cell>(file: &Source, graph: &Graph<T>, options: &Options) -> Result<Changes> {
    let (names, reading) = (graph.names(), graph.reading());
    let has_vertex = |row: &Row| row.filled().any(|cell| names.find(cell).is_ok());
    let has_action = |row: &Row| row.filled().any(|cell| action(cell).is_some());
    let sheet = Sheet::read(
        file,
        names,
        &super::for_another_file(options),
        |row| has_action(row) && has_vertex(row),
        |row| known_ends(&row.cells).is_some(),
        |row| row.filled().count() == 1 && !has_action(row),
    )?;
    let columns = match &sheet.header {
        Some(header) => {
            Columns::named(header, &sheet.rows, reading, options).context(sheet.place(header))?
        }
        None => Columns::by_place(options.values.len()),
    };

    let mut numbers = Numbers::new(options.decimal);
    let list = sheet.each(|row| {
        let Some(action) = action(row.cell(columns.action)) else {
            bail!("{} is no action; write close, add or change", quoted(row.cell(columns.action)));
        };
        ensure!(
            sheet.header.is_some() || row.cells.len() <= 4 + options.values.len(),
            "the row has more than an action, two vertices, a weight and a number for each --along; \
             a header can name further columns"
        );
        let [from, to] = [row.vertex(columns.ends[0], names)?, row.vertex(columns.ends[1], names)?];
        let mut number = |column: Option<usize>| {
            let cell = column.map(|it| row.cell(it)).filter(|it| !it.is_empty() && action != Action::Close);
            cell.map(|cell| numbers.read(cell)).transpose()
        };
        let mut weight = number(columns.weight)?;
        let values = columns.values.iter().map(|&column| number(column)).collect::<Result<Vec<_>, _>>()?;
        if options.unweighted || reading.weight.is_none() && action == Action::Add {
            weight = weight.filter(|_| !options.unweighted).or(Some(1.0));
        }
        weight.into_iter().try_for_each(check_weight::<T>)?;

        match action {
            Action::Add => {
                ensure!(weight.is_some(), "a new edge needs its {}", weight_name(reading));
                if let Some((_, column)) = values.iter().zip(&options.values).find(|it| it.0.is_none()) {
                    bail!("a new edge needs its {}", quoted(column));
                }
            }
            Action::Change => ensure!(
                weight.is_some() || values.iter().any(Option::is_some) || columns.has_other_number(row),
                "a change needs the new {}",
                weight_name(reading)
            ),
            Action::Close => {}
        }
        Ok(Change { line: row.line, action, from, to, weight, values })
    })?;
    let is_two_way = reading.direction == Direction::BothWays;
    Ok(Changes { file: sheet.file, list, is_two_way, along: options.values.clone() })
}

fn weight_name(reading: &Reading) -> String {
    quoted(reading.weight.as_deref().filter(|_| reading.from.is_some()).unwrap_or("weight"))
}

fn action(cell: &str) -> Option<Action> {
    match &*cell.to_lowercase() {
        "close" | "closed" | "remove" | "delete" => Some(Action::Close),
        "add" | "added" | "new" => Some(Action::Add),
        "change" | "changed" | "set" => Some(Action::Change),
        _ => None,
    }
}

fn check_weight<T: Cell>(weight: f64) -> Result<()> {
    ensure!(weight.is_finite(), "{} is no weight; to close an edge, write close", exact(weight));
    let is_held = |held: f64| held.is_finite() && (held - weight).abs() <= T::NOISE * weight.abs();
    ensure!(
        T::from_weight(weight).finite().is_some_and(is_held),
        "the weight {} does not fit {}; use --type f64",
        exact(weight),
        std::any::type_name::<T>()
    );
    Ok(())
}

struct Columns {
    action: usize,
    ends: [usize; 2],
    weight: Option<usize>,
    /// One for each column that is summed along the paths.
    values: Vec<Option<usize>>,
    /// Columns of the network that this run does not use.
    unused: Vec<usize>,
}

impl Columns {
    fn by_place(values: usize) -> Self {
        let values = (4..4 + values).map(Some).collect();
        Self { action: 0, ends: [1, 2], weight: Some(3), values, unused: Vec::new() }
    }

    fn named(header: &Row, rows: &[Row], reading: &Reading, options: &Options) -> Result<Self> {
        let ends = known_ends(&header.cells).unwrap_or([1, 2]);
        let others = || {
            (0..header.cells.len()).filter(|it| !ends.contains(it) && !is_index(header.cell(*it)))
        };
        let find = |name: &str| others().find(|&column| words(header.cell(column)) == words(name));
        let has_action =
            |&column: &usize| rows.iter().any(|row| action(row.cell(column)).is_some());
        let action = find("action").or_else(|| others().find(has_action));
        let action = action.context("no column holds the action: close, add or change")?;
        let values: Vec<_> = options.values.iter().map(|name| find(name)).collect();
        let unused: Vec<_> = reading.left_out.iter().filter_map(|name| find(name)).collect();

        let mut weight = reading
            .weight
            .iter()
            .chain(&options.weight)
            .find_map(|it| find(it))
            .or_else(|| find("weight"));
        if weight.is_none() {
            let is_free =
                |column: &usize| !values.contains(&Some(*column)) && !unused.contains(column);
            let has_number = |&column: &usize| rows.iter().any(|row| is_number(row.cell(column)));
            let mut possible = others().filter(is_free).filter(has_number);
            weight = possible.next();
            // Where the user had a choice of weights, another name may mean one of the others.
            let is_chosen =
                options.weight.is_some() && !(values.is_empty() && reading.left_out.is_empty());
            ensure!(
                weight.is_none() || possible.next().is_none() && !is_chosen,
                "it is unclear which column holds the new weights; call it {}",
                weight_name(reading)
            );
        }
        Ok(Self { action, ends, weight, values, unused })
    }

    fn has_other_number(&self, row: &Row) -> bool {
        self.unused.iter().any(|&column| is_number(row.cell(column)))
    }
}

fn is_number(cell: &str) -> bool {
    use ferrokern_io::DecimalMark::{Comma, Point};
    [Point, Comma].into_iter().any(|mark| Numbers::new(Some(mark)).read(cell).is_ok())
}
