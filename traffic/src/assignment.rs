//! The iterations: weigh the links, load all trips on their shortest paths, and step towards that.

use crate::engine::{Engine, OnDevice, OnHost};
use crate::equilibrium::{ClassFlows, Equilibrium, Selected};
use crate::error::{Error, Result, zeros};
use crate::model::{Class, Roads};
use crate::steps::Steps;
use crate::warm_start;
use ferrokern::{Backend, Context, Flows, Network};
use ferrokern_traffic_kernels::Solution::{Current, Loaded};
use ferrokern_traffic_kernels::{Layout, Link, Survey, Task};
use std::ops::ControlFlow;

/// From so many origins times vertices, the usual iterations repay the start of a GPU.
const CELLS_FOR_A_GPU: usize = 4_000_000;

/// How far an assignment goes, and what it keeps.
#[non_exhaustive]
pub struct Options<'a> {
    /// It stops at this [gap](Equilibrium::gaps). The default is 1e-4.
    pub gap: f64,
    /// Or else after so many iterations. The default is 10,000.
    pub iterations: usize,
    /// Groups of links. For each, the trips that use any of its links are kept apart.
    pub selections: Vec<Vec<u32>>,
    /// An equilibrium of the same arcs and turns to start from, whose links and fixed costs may differ.
    /// [`Equilibrium::is_warm`] says when it cannot be used.
    pub start: Option<&'a Equilibrium>,
    /// Gets the number and the gap of each iteration. `Break` stops with [`Error::Cancelled`].
    pub progress: Option<&'a mut dyn FnMut(usize, f64) -> ControlFlow<()>>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { gap: 1e-4, iterations: 10_000, selections: Vec::new(), start: None, progress: None }
    }
}

/// Finds the flows at which no vehicle of any class has a cheaper path than its own.
///
/// Under the back end `auto` a large job takes the GPU, and starts again on the CPU if that fails. Its
/// result is the same to the last bit for any number of threads.
pub fn assign(
    context: &Context,
    roads: &Roads,
    classes: &[Class],
    mut options: Options<'_>,
) -> Result<Equilibrium> {
    check(roads, classes, &options)?;
    let origins: usize = classes.iter().map(|class| class.trips.0.origins.len()).sum();
    let is_large = origins.saturating_mul(roads.arcs.vertices) >= CELLS_FOR_A_GPU;
    let fits_gpu = classes.iter().all(|class| class.trips.0.is_table);
    let mut on = |is_on_gpu| iterate(context, is_on_gpu, roads, classes, &mut options);
    match context.backend() {
        Backend::Auto if fits_gpu && is_large && context.device().is_ok() => match on(true) {
            Err(Error::Library(failure)) => {
                on(false).map(|found| Equilibrium { report: found.report.after(failure), ..found })
            }
            done => done,
        },
        backend => on(fits_gpu && backend == Backend::Cuda),
    }
}

fn iterate(
    context: &Context,
    is_on_gpu: bool,
    roads: &Roads,
    classes: &[Class],
    options: &mut Options<'_>,
) -> Result<Equilibrium> {
    let turned = roads.turns.apply(&roads.arcs)?;
    let turns = turned.penalties.iter().map(|&penalty| Link::new(penalty, f64::INFINITY));
    let links: Vec<_> = roads.links.iter().copied().chain(turns).collect();
    let network = match options.start {
        Some(start) if start.arcs == turned.arcs => start.classes[0].network.clone(),
        Some(_) => {
            return Err(Error::invalid(
                "the start is of other arcs or turns: give both cases every arc, and close those that one lacks",
            ));
        }
        None => turned.arcs.network(&zeros(links.len())?)?,
    };
    let plan = Plan::new(roads, links.len(), classes, &options.selections)?;
    let mut cells = plan.cells(&links)?;
    let start = options.start.filter(|_| options.selections.is_empty());
    let start = warm_start::fill(context, start, (&links, classes), &plan.layout, &mut cells)?;

    let host = OnHost { context, layout: plan.layout, cells };
    let most_pairs = classes.iter().map(|class| class.trips.0.counts.len()).max().unwrap_or(0);
    let mut engine: Box<dyn Engine> =
        if is_on_gpu { Box::new(OnDevice::new(host, most_pairs)?) } else { Box::new(host) };

    let mut loads = plan.load(&mut *engine, &network)?;
    // Trips that have gained a path are not yet on the links.
    let is_warm = start.is_some_and(|start| {
        start.classes.iter().zip(&loads).all(|(old, new)| old.unreachable == new.unreachable)
    });
    if !is_warm {
        engine.run(Task::Survey { last_step: 0.0 })?;
        Steps::start(&mut *engine)?;
        loads = plan.load(&mut *engine, &network)?;
    }
    let (mut steps, mut gaps) = (Steps::default(), Vec::new());
    let survey = loop {
        let survey = Survey::from(engine.run(Task::Survey { last_step: steps.last })?);
        if !(survey.cost + survey.objective).is_finite() {
            return Err(Error::invalid(
                "a link's time overflows: check the units of the capacities and the trips",
            ));
        }
        let gap =
            if survey.cost > 0.0 { (1.0 - survey.least_cost / survey.cost).max(0.0) } else { 0.0 };
        gaps.push(gap);
        if options.progress.as_mut().is_some_and(|progress| progress(gaps.len(), gap).is_break()) {
            return Err(Error::Cancelled);
        }
        if gap <= options.gap
            || gaps.len() == options.iterations
            || !steps.take(&mut *engine, &survey)?
        {
            break survey;
        }
        loads = plan.load(&mut *engine, &network)?;
    };

    let (cells, count) = (engine.into_cells()?, roads.links.len());
    let volumes = &cells[plan.layout.volumes(Current)..];
    let all_times: Vec<_> =
        links.iter().zip(volumes).map(|(link, &volume)| link.at(roads.delay, volume).0).collect();
    let volumes = volumes[..count].to_vec();
    let ratio = |(link, &volume): (&Link, &f64)| {
        if link.is_constant() { 0.0 } else { (volume + link.preload) / link.capacity }
    };
    let results = loads
        .iter()
        .enumerate()
        .map(|(class, load)| plan.results(&cells, (class, load), &network, count));
    Ok(Equilibrium {
        converged: gaps[gaps.len() - 1] <= options.gap,
        gaps,
        objective: survey.objective,
        total_cost: survey.cost,
        times: all_times[..count].into(),
        volume_over_capacity: roads.links.iter().zip(&volumes).map(ratio).collect(),
        volumes,
        classes: results.collect::<Result<_>>()?,
        is_warm,
        report: loads[0].report.clone(),
        arcs: turned.arcs,
        all_times,
    })
}

fn check(roads: &Roads, classes: &[Class], options: &Options) -> Result<()> {
    roads.check()?;
    classes.iter().try_for_each(|class| class.check(roads))?;
    let wrong_link =
        options.selections.iter().flatten().find(|&&link| link as usize >= roads.links.len());
    Err(Error::invalid(match wrong_link {
        _ if classes.is_empty() => "there is no class of traffic".into(),
        _ if options.gap.is_nan() || options.gap < 0.0 => {
            format!("the gap is {}, but it must be 0 or more", options.gap)
        }
        _ if options.iterations == 0 => "there must be at least one iteration".into(),
        Some(link) => format!(
            "link {link} is selected, but the {} links are numbered from 0",
            roads.links.len()
        ),
        None => return Ok(()),
    }))
}

/// Where each class has its numbers in the array.
struct Plan<'a> {
    layout: Layout,
    classes: &'a [Class],
    /// For each selection, 1 on its links and 0 on the others.
    marks: Vec<Vec<f64>>,
}

impl<'a> Plan<'a> {
    fn new(
        roads: &Roads,
        links: usize,
        classes: &'a [Class],
        selections: &[Vec<u32>],
    ) -> Result<Self> {
        let marks = selections.iter().map(|selection| {
            let mut marks = zeros(links)?;
            selection.iter().for_each(|&link| marks[link as usize] = 1.0);
            Ok(marks)
        });
        let layout = Layout { delay: roads.delay, links, classes: classes.len(), solution_len: 0 };
        let mut plan = Self { layout, classes, marks: marks.collect::<Result<_>>()? };
        plan.layout.solution_len = plan.selected(classes.len(), 0);
        Ok(plan)
    }

    fn pairs_before(&self, class: usize) -> usize {
        self.classes[..class].iter().map(|class| class.trips.0.counts.len()).sum()
    }

    /// The place within a solution of the flows of a selection. Its trips follow them.
    fn selected(&self, class: usize, selection: usize) -> usize {
        let (links, own_pairs) =
            (self.layout.links, self.classes.get(class).map_or(0, |it| it.trips.0.counts.len()));
        let earlier = self.marks.len() * (class * links + self.pairs_before(class))
            + selection * (links + own_pairs);
        (1 + self.classes.len()) * links + earlier
    }

    fn cells(&self, links: &[Link]) -> Result<Vec<f64>> {
        let layout = &self.layout;
        let mut cells = zeros(layout.trips() + self.pairs_before(self.classes.len()))?;
        for (index, &Link { time, capacity, alpha, beta, preload }) in links.iter().enumerate() {
            let fields =
                layout.fields(index).into_iter().zip([time, capacity, alpha, beta, preload]);
            fields.for_each(|(place, value)| cells[place] = value);
        }
        for (index, Class { trips, pce, fixed_costs }) in self.classes.iter().enumerate() {
            cells[layout.pce(index)] = *pce;
            cells[layout.fixed_costs(index)..][..fixed_costs.len()].copy_from_slice(fixed_costs);
            cells[layout.trips() + self.pairs_before(index)..][..trips.0.counts.len()]
                .copy_from_slice(&trips.0.counts);
        }
        Ok(cells)
    }

    /// Fills the loaded solution, but for its volumes.
    fn load(&self, engine: &mut dyn Engine, network: &Network<f64>) -> Result<Vec<Flows>> {
        let (layout, mut loads) = (&self.layout, Vec::new());
        engine.run(Task::Weigh)?;
        for (index, class) in self.classes.iter().enumerate() {
            let (network, pairs) =
                (&engine.weigh(network, layout.weights(index))?, &*class.trips.0);
            let trips = layout.trips() + self.pairs_before(index);
            loads.push(engine.load(network, pairs, trips, layout.flows(Loaded, index))?);
            for (selection, marks) in self.marks.iter().enumerate() {
                let flows = layout.volumes(Loaded) + self.selected(index, selection);
                let sums = flows + layout.links;
                engine.sum_along(network, pairs, marks, sums)?;
                engine.run(Task::Select { sums, trips, pairs: pairs.counts.len() })?;
                engine.load(network, pairs, sums, flows)?;
            }
        }
        Ok(loads)
    }

    /// The first `count` links are the caller's.
    fn results(
        &self,
        cells: &[f64],
        (class, load): (usize, &Flows),
        network: &Network<f64>,
        count: usize,
    ) -> Result<ClassFlows> {
        let (layout, trips) = (&self.layout, &self.classes[class].trips);
        let selected = (0..self.marks.len()).map(|selection| {
            let cells = &cells[layout.volumes(Current) + self.selected(class, selection)..];
            let counts = cells[layout.links..][..trips.0.counts.len()]
                .iter()
                .enumerate()
                .filter(|it| *it.1 > 0.0);
            let pairs =
                counts.map(|(cell, &count)| (trips.0.pair(cell).0, trips.0.pair(cell).1, count));
            Selected { flows: cells[..count].into(), trips: pairs.collect() }
        });
        let all_flows = cells[layout.flows(Current, class)..][..layout.links].to_vec();
        Ok(ClassFlows {
            flows: all_flows[..count].into(),
            unreachable: load.unreachable,
            first_unreachable: load.first_unreachable,
            selected: selected.collect(),
            network: network.with_weights(&cells[layout.weights(class)..][..layout.links])?,
            trips: trips.clone(),
            all_flows,
        })
    }
}
