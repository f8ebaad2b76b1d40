//! Plans the solve that runs backwards, and gives a back end the trips that are within the limit.

use super::cursor::Cursor;
use super::demand::{Demand, Trips as Pair};
use super::{CHECKED, PREPARED};
use crate::backend::Place;
use crate::call::Call;
use crate::cpu::network::flows::Loader;
use crate::element::Scalar;
use crate::error::Result;
use crate::memory::{collect, filled, pick, try_zeroed, with_room};
use crate::method::Method;
use crate::network::graph::{Csr, Direction, Ties};
use crate::network::query::{Ends, Load, Pass, Problem, Sent, Trips};
use crate::planner::{Delivery, Extent, Job, Machine, USUAL_THREADS};
use crate::progress::Progress;
use crate::view::{MatRef, Oriented};
use std::borrow::Cow;

const FLOWS: Delivery = Delivery { search_seconds: 0.0, downloads_cells: false, ..Delivery::TABLE };

/// Trips that have been checked against the problem.
#[derive(Clone, Copy)]
pub(super) enum Given<'a> {
    Ones,
    Matrix(MatRef<'a, f64>),
    Listed(&'a Demand),
}

pub(super) struct Loaded {
    /// For each of the topology's arcs.
    pub flows: Vec<f64>,
    /// The trips of each vertex as an anchor, and the arcs by which they leave it.
    pub made: Vec<f64>,
    pub outward: Direction,
    pub stranded: Stranded,
    pub left_out: f64,
}

/// The trips that have no path.
#[derive(Default)]
pub(super) struct Stranded {
    pub trips: f64,
    pub first: Option<(u32, u32)>,
}

impl Stranded {
    fn add(&mut self, trips: f64, pair: (u32, u32)) {
        self.trips += trips;
        self.first = self.first.or((trips != 0.0).then_some(pair));
    }

    pub fn add_all(&mut self, load: &Load, outward: Direction, sent: &[Sent]) {
        for (&anchor, sent) in load.anchors.iter().zip(sent) {
            if let Some(&other) = load.others.get(sent.first_stranded as usize) {
                self.add(sent.stranded, outward.order(anchor, other));
            }
        }
    }
}

/// The load of a table's trips, as a plan sees it.
pub(super) fn table_load<'a>(
    ends: Ends<'a>,
    matrix: Option<Oriented>,
    ties: Ties,
    outward: Direction,
) -> Load<'a> {
    let (anchors, others) = ends.sides(outward);
    let trips = matrix.map_or(Trips::Ones, |it| Trips::Matrix(outward.order(it, it.transpose()).0));
    Load { anchors, others, trips, ties }
}

pub(super) fn table_extent(problem: &Problem) -> Extent {
    let (sources, targets) = (problem.sources.len(), problem.targets.len());
    Extent::table(sources, targets, sources, Direction::Leaving)
}

/// One pass and its results so far.
struct Loading<'a> {
    pass: &'a Pass,
    on_cpu: Option<Loader<'a>>,
    loaded: &'a mut Loaded,
}

impl Call<'_> {
    pub(super) fn load(
        &mut self,
        problem: &Problem,
        (given, ties): (Given, Ties),
        progress: Progress,
    ) -> Result<Loaded> {
        problem.check_sums(0)?;
        // The last bits of the flows follow the plan.
        self.machine.threads = USUAL_THREADS;
        let topology = &problem.graph().topology;
        self.run(progress, |call, progress| {
            call.rule_out_path_faults(problem, progress)?;
            let (flows, made) = (try_zeroed(topology.arcs())?, try_zeroed(topology.vertices)?);
            let (outward, stranded) = (Direction::Leaving, Stranded::default());
            let mut loaded = Loaded { flows, made, outward, stranded, left_out: 0.0 };
            match given {
                Given::Listed(demand) => {
                    call.load_list(problem, (demand, ties), &mut loaded, progress)
                }
                _ if problem.ends().is_empty() => Ok(()),
                Given::Matrix(matrix) => {
                    call.load_table(problem, (Some(matrix.raw), ties), &mut loaded, progress)
                }
                Given::Ones => call.load_table(problem, (None, ties), &mut loaded, progress),
            }?;
            Ok(loaded)
        })
    }

    pub(super) fn backward_pass(
        &mut self,
        problem: &Problem,
        (extent, ties): (Extent, Ties),
        progress: &mut Progress,
    ) -> Result<Pass> {
        let (follows_paths, progress) = (ties == Ties::One, &mut progress.part(CHECKED, PREPARED));
        let mut job = Job {
            layers: 1 + usize::from(follows_paths),
            backward: Some(ties),
            ..problem.job(extent, FLOWS)
        };
        if problem.graph().topology.arcs() == 0 {
            job.method = Method::Dijkstra;
        }
        let (network, plan) = self.plan_paths(problem, job, &mut progress.part(0.0, 0.5))?;
        let pass = Pass::new(network.graph.clone(), plan, follows_paths, None);
        self.with_metric(&network, pass, &mut progress.part(0.5, 1.0))
    }

    /// A search stops at the limit by itself. The other methods go by routing weights, so the
    /// distances of each block of sources first tell which trips they get.
    fn load_table(
        &mut self,
        problem: &Problem,
        (matrix, ties): (Option<Oriented>, Ties),
        loaded: &mut Loaded,
        progress: &mut Progress,
    ) -> Result<()> {
        let pass = self.backward_pass(problem, (table_extent(problem), ties), progress)?;
        let stops = pass.plan.method == Method::Dijkstra
            && problem.cutoff >= 0.0
            && !problem.graph().needs_exact_sums;
        let pass = if stops { pass.limited(problem.cutoff) } else { pass };
        let (mut loading, outward) =
            (Loading::new(&pass, ties, loaded, progress)?, pass.plan.outward);
        if stops || !problem.is_limited() {
            let load = table_load(problem.ends(), matrix, ties, outward);
            loading.add(self, load, &mut progress.part(PREPARED, 1.0))?;
            return loading.finish(progress);
        }
        let (mut cursor, targets) =
            (Cursor::of_table(self, problem, Delivery::TABLE), &*problem.targets);
        while let Some(rows) = cursor.upcoming(problem) {
            let (abandoned, sources) = (self.abandoned.len(), &problem.sources[rows.clone()]);
            let [from, to] = [rows.start, rows.end]
                .map(|row| PREPARED + (1.0 - PREPARED) * row as f64 / problem.sources.len() as f64);
            let block = cursor.advance(
                self,
                problem,
                &mut progress.part(from, from),
                |cursor, call, ends, progress| {
                    Ok(cursor.lend(call, (problem, ends), Scalar::F64, progress)?[0])
                },
            )?;
            // The pass may yet have to abandon the same method.
            self.abandoned.truncate(abandoned);
            for (row, &source) in sources.iter().enumerate() {
                for (col, &target) in targets.iter().enumerate() {
                    // SAFETY: the cursor lends its block until it advances, and both matrices have the cell.
                    let (cell, trips) = unsafe {
                        (
                            &mut *block.cell::<f64>(row, col),
                            matrix.map_or(1.0, |it| *it.cell(rows.start + row, col)),
                        )
                    };
                    if *cell == f64::INFINITY {
                        loading.loaded.stranded.add(trips, (source, target));
                    }
                    *cell = if *cell < f64::INFINITY { trips } else { 0.0 };
                }
            }
            let load = table_load(Ends { sources, targets }, Some(block), ties, outward);
            loading.add(self, load, &mut progress.part(from, to))?;
        }
        loading.finish(progress)
    }

    fn load_list(
        &mut self,
        problem: &Problem,
        (demand, ties): (&Demand, Ties),
        loaded: &mut Loaded,
        progress: &mut Progress,
    ) -> Result<()> {
        let vertices = problem.graph().topology.vertices;
        let marked = |list: &mut dyn Iterator<Item = u32>| {
            let mut marks = filled(vertices, false)?;
            list.for_each(|vertex| marks[vertex as usize] = true);
            Result::Ok(marks)
        };
        let (is_source, is_target) = (
            marked(&mut problem.sources.iter().copied())?,
            marked(&mut problem.targets.iter().copied())?,
        );
        let mut pairs: Vec<&Pair> = with_room(demand.all().len())?;
        for pair in demand.all() {
            match is_source[pair.origin as usize] && is_target[pair.destination as usize] {
                true => pairs.push(pair),
                false => loaded.left_out += pair.count,
            }
        }
        let of_pairs = |pairs: &[&Pair], cutoff| {
            let sources = Cow::Owned(collect(pairs.iter().map(|pair| pair.origin))?);
            let targets = Cow::Owned(collect(pairs.iter().map(|pair| pair.destination))?);
            Result::Ok(Problem { sources, targets, cutoff, ..problem.clone() })
        };
        if problem.is_limited() {
            let machine = std::mem::replace(&mut self.machine, Machine::cpu(USUAL_THREADS));
            let found = self
                .pairs(&of_pairs(&pairs, problem.cutoff)?, &mut progress.part(CHECKED, PREPARED));
            self.machine = machine;
            let mut distances = found?.into_iter().flatten();
            pairs.retain(|pair| {
                let is_within = distances.next() < Some(f64::INFINITY);
                loaded.stranded.add(if is_within { 0.0 } else { pair.count }, pair.pair());
                is_within
            });
        }
        if pairs.is_empty() {
            return Ok(());
        }

        let problem = of_pairs(&pairs, f64::INFINITY)?;
        let different = |list: &[u32]| {
            Result::Ok(marked(&mut list.iter().copied())?.iter().filter(|&&it| it).count())
        };
        let extent =
            Extent::listed(pairs.len(), different(&problem.sources)?, different(&problem.targets)?);
        let pass = self.backward_pass(&problem, (extent, ties), progress)?;
        let (anchors, others) = problem.ends().sides(pass.plan.outward);
        let Csr { starts, items } = Csr::sort(vertices, || anchors.iter().copied().zip(0..))?;
        let mut starts = collect(starts.iter().copied())?;
        starts.dedup();
        let first_anchors =
            starts[..starts.len() - 1].iter().map(|&start| anchors[items[start as usize] as usize]);
        let counts = &collect(items.iter().map(|&index| pairs[index as usize].count))?;
        let (anchors, others) = (&collect(first_anchors)?, &pick(others, &items)?);
        let mut loading = Loading::new(&pass, ties, loaded, progress)?;
        let load = Load { anchors, others, trips: Trips::Listed { starts: &starts, counts }, ties };
        loading.add(self, load, &mut progress.part(PREPARED, 1.0))?;
        loading.finish(progress)
    }
}

impl<'a> Loading<'a> {
    fn new(
        pass: &'a Pass,
        ties: Ties,
        loaded: &'a mut Loaded,
        progress: &mut Progress,
    ) -> Result<Self> {
        loaded.outward = pass.plan.outward;
        let on_cpu = (pass.plan.place == Place::Cpu).then(|| Loader::new(pass, ties, progress));
        Ok(Self { pass, on_cpu: on_cpu.transpose()?, loaded })
    }

    /// Any matrix of the load is the caller's view or the cursor's block.
    fn add(&mut self, call: &mut Call, load: Load, progress: &mut Progress) -> Result<()> {
        let Self { pass, on_cpu, loaded } = self;
        call.begin(pass);
        // SAFETY: both lend their memory.
        let sent = unsafe {
            match on_cpu {
                Some(loader) => loader.add(call.threads(), load, progress),
                #[cfg(feature = "cuda")]
                None => crate::cuda::network::consumers::flows::add_on_host(
                    &call.gpu()?,
                    pass,
                    load,
                    &mut loaded.flows,
                    progress,
                ),
                #[cfg(not(feature = "cuda"))]
                None => unreachable!("there is no GPU"),
            }
        }?;
        load.anchors
            .iter()
            .zip(&sent)
            .for_each(|(&anchor, sent)| loaded.made[anchor as usize] += sent.made);
        loaded.stranded.add_all(&load, pass.plan.outward, &sent);
        Ok(())
    }

    fn finish(self, progress: &mut Progress) -> Result<()> {
        if let Some(loader) = self.on_cpu {
            self.loaded.flows = loader.finish(progress)?;
        }
        Ok(())
    }
}
