//! `ferrokern assign`.

mod args;
mod model;
mod outcome;
mod save;

pub use args::Args;

use crate::list::List;
use crate::progress::Bar;
use crate::scenario::{self, Changes, Scenario};
use crate::{output, terminal};
use anyhow::{Context as _, Result, ensure};
use ferrokern::Context;
use ferrokern_traffic::{Equilibrium, Options, assign};
use model::Model;
use outcome::Outcome;
use save::Drafts;
use std::ops::ControlFlow;
use std::time::Instant;

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let mut options = args.input.options(context)?;
    let (traffic, drafts) = (model::traffic(args, &mut options)?, Drafts::open(args)?);
    let lists = [&args.zones, &args.no_through].into_iter().flatten().filter_map(List::file);
    let files = [&args.what_if, &args.coordinates, &args.turns.turns]
        .into_iter()
        .flatten()
        .chain([&args.file]);
    let inputs = files
        .chain(traffic.iter().map(|it| &it.file))
        .cloned()
        .chain(lists)
        .chain(args.input.nodes());
    output::check_apart(drafts.all(), &inputs.collect::<Vec<_>>())?;

    let (graph, plain) = (args.file.graph::<f64>(&options)?, options.for_another_file());
    scenario::check_memory(&graph).with_context(|| args.file.to_string())?;
    let no_through = scenario::no_through(&graph, args.no_through.as_ref(), &plain)?;
    let zones = args
        .zones
        .as_ref()
        .map(|list| list.vertices(graph.names(), &plain))
        .transpose()
        .context("--zones")?;
    let (mut zones, mut is_end) =
        (zones.unwrap_or_else(|| graph.zones().into()), vec![false; graph.names().len()]);
    let trips = traffic.iter().map(|it| it.trips(args, (&graph, &zones), &options, &mut is_end));
    let trips = trips.collect::<Result<Vec<_>>>()?;
    if zones.is_empty() {
        zones.extend((0..).zip(is_end).filter(|it| it.1).map(|it| it.0));
    }
    let (turns, places) =
        (args.turns.read(&graph, &options)?, save::places(args, graph.names(), &plain)?);

    let mut base = Scenario::new(&graph, args.file.to_string(), &options.values, &no_through)?;
    let changes =
        args.what_if.as_ref().map(|file| Changes::read(file, &graph, &options)?.apply(&mut base));
    let what_if = changes.transpose()?;
    let scenario = what_if.as_ref().map_or(&base, |(after, _)| after);
    let selections = args
        .select_link
        .iter()
        .map(|text| Model { scenario, names: &options.values }.selection(text));
    let selections = selections.collect::<Result<Vec<_>>>()?;

    let solve = |scenario: &Scenario<f64>, selections, start: Option<&Equilibrium>| {
        let (model, bar, mut first) =
            (Model { scenario, names: &options.values }, Bar::new(), None);
        let mut progress = |iteration: usize, gap: f64| {
            let first: f64 = *first.get_or_insert(gap);
            let by_count = args.iterations.map_or(0.0, |most| iteration as f64 / f64::from(most));
            // The iterations grow about as one over the gap's square root.
            let by_gap = if gap < first { (args.gap / gap).sqrt() } else { 0.0 };
            bar.show(by_gap.max(by_count), || format!("iteration {iteration}, gap {gap:.2e} "));
            ControlFlow::Continue(())
        };
        let mut how = Options::default();
        (how.gap, how.selections, how.start) = (args.gap, selections, start);
        how.progress = Some(&mut progress);
        how.iterations = args.iterations.map_or(how.iterations, |count| count as usize);
        let classes: Vec<_> =
            traffic.iter().zip(&trips).map(|(it, trips)| model.class(it, trips)).collect();
        let found = assign(context, &model.roads(args.delay, turns.as_ref()), &classes, how);
        found.map_err(|error| scenario.explain_traffic(error, turns.as_ref()))
    };
    let start = Instant::now();
    let before = what_if
        .as_ref()
        .map(|(_, changed)| solve(&base, Vec::new(), None).map(|it| (it, *changed)))
        .transpose()?;
    let found = solve(scenario, selections, before.as_ref().map(|it| &it.0))?;
    let seconds = start.elapsed().as_secs_f64();

    let classes =
        traffic.iter().zip(&trips).map(|(it, trips)| (&*it.name, trips.total())).collect();
    let outcome =
        Outcome { args, scenario, reading: graph.reading(), classes, before, found, seconds };
    let written = drafts.write(context, &outcome, &zones, &places)?;
    terminal::tell_fallback(&outcome.found.report);
    outcome.tell_notes();
    terminal::print(if args.json { vec![outcome.json()] } else { outcome.lines(&written) })?;
    if let Some(shortfall) = outcome.shortfall() {
        ensure!(
            args.iterations.is_some(),
            "{shortfall}; give a larger --gap, or the --iterations to stop at"
        );
        terminal::tell("note", shortfall);
    }
    Ok(())
}
