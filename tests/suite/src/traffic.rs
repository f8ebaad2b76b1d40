//! Traffic assignment, against exact answers and a plain reference for the gap.

use crate::rig::{Rig, Target};
use approx::assert_relative_eq;
use ferrokern::{Backend, Context};
use ferrokern_test_support::{Rng, emulator, networks};
use ferrokern_traffic::{
    Arcs, Class, Delay, Equilibrium, Error, Link, Options, Roads, Subject, Trips, Turn, assign,
};
use std::ops::ControlFlow;

cases! {
    OnHost: braess_has_its_exact_answer;
    OnHost: a_plain_reference_confirms_the_gap;
    OnHost: every_run_has_the_same_bits;
    OnHost: a_warm_start_ends_where_a_cold_one_does;
    OnHost: turns_cost_or_bar;
    OnHost: faults_name_their_link_or_turn;
    OnEmulator: a_large_job_tries_the_gpu_and_ends_on_the_cpu;
}

const X: f64 = f64::INFINITY;

fn to<'a>(gap: f64) -> Options<'a> {
    let mut options = Options::default();
    options.gap = gap;
    options
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], error: f64) {
    assert_relative_eq!(found, expected, epsilon = error);
}

/// Six cars go from 0 to 3. The last link is the one that slows everybody down.
fn braess() -> (Roads, [Class; 1]) {
    let arcs = Arcs {
        vertices: 4,
        tails: vec![0, 0, 1, 2, 1],
        heads: vec![1, 2, 3, 3, 2],
        no_through: vec![],
    };
    let linear =
        |(time, slope): (f64, f64)| Link { alpha: slope / time, beta: 1.0, ..Link::new(time, 1.0) };
    let links = [(1e-9, 10.0), (50.0, 1.0), (50.0, 1.0), (1e-9, 10.0), (10.0, 1.0)].map(linear);
    (Roads::new(arcs, links.into()), [Class::new(Trips::new(&[0], &[3], &[6.0]).unwrap())])
}

pub fn braess_has_its_exact_answer(rig: &Rig) {
    let ((mut roads, cars), mut options) = (braess(), to(1e-12));
    options.selections = vec![vec![4], vec![0, 3]];
    let found = assign(rig.context(), &roads, &cars, options).unwrap();
    assert_near(&found.volumes, &[4.0, 2.0, 2.0, 4.0, 2.0], 1e-6);
    assert_near(&[found.total_cost, found.objective], &[6.0 * 92.0, 386.0], 1e-5);
    assert_near(&found.classes[0].selected[0].flows, &[2.0, 0.0, 0.0, 2.0, 2.0], 1e-6);
    assert_near(&found.classes[0].selected[1].flows, &found.volumes, 1e-9);
    assert_near(&found.skims(rig.context(), 0, &[0], &[3]).unwrap().distances, &[92.0], 1e-5);

    roads.links[4].time = X;
    let closed = assign(rig.context(), &roads, &cars, to(1e-12)).unwrap();
    assert_near(&[closed.total_cost], &[6.0 * 83.0], 1e-5);
}

/// Its first vertices are zones, with trips between them all.
struct Town {
    arcs: networks::Arcs,
    roads: Roads,
    classes: Vec<Class>,
    zones: Vec<u32>,
}

impl Town {
    fn trips(origin: u32, destination: u32) -> f64 {
        f64::from((3 * origin + destination) % 5)
    }

    fn new(side: usize, delay: Delay, seed: u64) -> Self {
        let (arcs, mut rng) =
            (networks::Arcs::grid(side, seed).shuffled(seed), Rng::with_seed(seed));
        let mut link = |_| {
            let (alpha, beta) = match delay {
                Delay::Bpr => (0.5, [0.0, 1.0, 2.5, 4.0, 4.0][rng.usize(..5)]),
                Delay::Conical => (4.0, 0.0),
                Delay::Akcelik => (15.0, 0.8),
            };
            let time = if rng.u8(..20) == 0 { 0.0 } else { 1.0 + 4.0 * rng.f64() };
            Link {
                time,
                capacity: side as f64 * (1.0 + 4.0 * rng.f64()),
                alpha,
                beta,
                preload: f64::from(rng.u8(..2)),
            }
        };
        let links = (0..arcs.tails.len()).map(&mut link).collect();
        let ends = Arcs {
            vertices: arcs.n,
            tails: arcs.tails.clone(),
            heads: arcs.heads.clone(),
            no_through: vec![],
        };
        let (mut roads, zones) = (Roads::new(ends, links), Vec::from_iter(0..side as u32 + 1));
        roads.delay = delay;
        let (origins, destinations): (Vec<_>, Vec<_>) =
            zones.iter().flat_map(|&a| zones.iter().map(move |&b| (a, b))).unzip();
        let counts: Vec<_> =
            origins.iter().zip(&destinations).map(|(&a, &b)| Self::trips(a, b)).collect();
        let cars = Class::new(Trips::new(&origins, &destinations, &counts).unwrap());
        let mut trucks = cars.clone();
        trucks.pce = 2.0;
        trucks.fixed_costs =
            (0..arcs.tails.len()).map(|_| if rng.u8(..8) == 0 { X } else { rng.f64() }).collect();
        Self { arcs, roads, classes: vec![cars, trucks], zones }
    }

    fn time(&self, link: usize, cars: f64) -> f64 {
        let Link { time, capacity, alpha, beta, preload } = self.roads.links[link];
        let (x, b) = ((cars + preload) / capacity, (2.0 * alpha - 1.0) / (2.0 * alpha - 2.0));
        match self.roads.delay {
            _ if time == X => X,
            Delay::Bpr => time * (1.0 + alpha * x.powf(beta)),
            Delay::Conical => time * (2.0 + (alpha * (1.0 - x)).hypot(b) - alpha * (1.0 - x) - b),
            Delay::Akcelik => {
                time + alpha * (x - 1.0 + ((x - 1.0).powi(2) + beta * x / capacity).sqrt())
            }
        }
    }

    /// The flows carry every trip that has a path, and have the gap that they claim.
    fn confirm(&self, found: &Equilibrium, gap: f64) {
        let links = 0..self.arcs.tails.len();
        let cars = |link: usize| {
            self.classes
                .iter()
                .zip(&found.classes)
                .map(|(class, it)| class.pce * it.flows[link])
                .sum()
        };
        let times: Vec<_> = links.clone().map(|link| self.time(link, cars(link))).collect();
        assert_near(&found.times, &times, 1e-9);
        let (mut least, mut paid) = (0.0, 0.0);
        for (class, result) in self.classes.iter().zip(&found.classes) {
            let (mut costed, mut surplus, mut stranded) =
                (self.arcs.clone(), vec![0.0; self.arcs.n], 0.0);
            costed.weights = links
                .clone()
                .map(|link| times[link] + class.fixed_costs.get(link).unwrap_or(&0.0))
                .collect();
            for ((tail, head, cost), &flow) in
                costed.iter().zip(&result.flows).filter(|it| *it.1 != 0.0)
            {
                assert!(flow > 0.0);
                surplus[tail] -= flow;
                surplus[head] += flow;
                paid += flow * cost;
            }
            for (&origin, row) in self.zones.iter().zip(costed.distances(&self.zones)) {
                for (&end, cost) in self.zones.iter().zip(row) {
                    let trips = Self::trips(origin, end);
                    if cost == X {
                        stranded += trips;
                        continue;
                    }
                    surplus[origin as usize] += trips;
                    surplus[end as usize] -= trips;
                    least += trips * cost;
                }
            }
            assert_near(&surplus, &vec![0.0; self.arcs.n], 1e-9);
            assert_eq!(result.unreachable, stranded);
        }
        assert!(found.converged && 1.0 - least / paid <= gap);
        assert_near(&[1.0 - least / paid], &found.gaps[found.gaps.len() - 1..], 1e-11);
    }
}

/// The side of a town, and the gap to reach in it.
fn effort(rig: &Rig) -> (usize, f64) {
    if rig.target == Target::Emulated { (3, 1e-2) } else { (8, 1e-4) }
}

fn a_plain_reference_confirms_the_gap(rig: &Rig) {
    let (side, gap) = effort(rig);
    for (seed, delay) in (1..).zip([Delay::Bpr, Delay::Conical, Delay::Akcelik, Delay::Bpr]) {
        trying!("{delay:?}, seed {seed}");
        let (town, mut options) = (Town::new(side, delay, seed), to(gap));
        options.selections = vec![vec![5]];
        let found = assign(rig.context(), &town.roads, &town.classes, options).unwrap();
        town.confirm(&found, gap);
        for class in &found.classes {
            let listed = class.selected[0].trips.iter().map(|pair| pair.2).sum();
            assert_near(&[class.selected[0].flows[5], listed], &[class.flows[5]; 2], 1e-9);
        }
    }
}

fn every_run_has_the_same_bits(rig: &Rig) {
    let (side, gap) = effort(rig);
    let town = Town::new(if rig.target == Target::Emulated { side } else { 40 }, Delay::Bpr, 7);
    let [first, second] = [1, 5].map(|threads| {
        let backend = if rig.target == Target::Cpu { Backend::Cpu } else { Backend::Cuda };
        let (context, mut options) =
            (Context::builder().backend(backend).threads(threads).build().unwrap(), to(gap));
        options.iterations = 8;
        assign(&context, &town.roads, &town.classes, options).unwrap()
    });
    assert_eq!((first.volumes, first.gaps), (second.volumes, second.gaps));
}

fn a_warm_start_ends_where_a_cold_one_does(rig: &Rig) {
    let (side, gap) = effort(rig);
    let mut town = Town::new(side, Delay::Bpr, 3);
    town.classes[1].fixed_costs.iter_mut().for_each(|cost| *cost = cost.min(9.0));
    let base = assign(rig.context(), &town.roads, &town.classes, to(gap)).unwrap();
    let from_base = |town: &Town| {
        let mut options = to(gap);
        options.start = Some(&base);
        assign(rig.context(), &town.roads, &town.classes, options).unwrap()
    };
    assert_eq!(from_base(&town).gaps.len(), 1);
    let busiest = (0..base.volumes.len()).max_by_key(|&link| base.volumes[link] as u64).unwrap();
    town.roads.links[busiest].time = X;
    let closed = from_base(&town);
    town.confirm(&closed, gap);
    assert!(closed.is_warm && closed.most_changed(&base).contains(&busiest));
}

fn turns_cost_or_bar(rig: &Rig) {
    let (mut roads, cars) = braess();
    // With the penalty p, the middle way keeps (13 - p) / 6.5 cars.
    for (penalty, middle) in [(6.5, 1.0), (X, 0.0)] {
        roads.turns.listed = vec![Turn { vertices: [0, 1, 2], penalty, arcs: None }];
        let found = assign(rig.context(), &roads, &cars, to(1e-12)).unwrap();
        assert_near(&found.volumes[4..], &[middle], 1e-6);
    }
}

fn faults_name_their_link_or_turn(rig: &Rig) {
    let fault = |change: fn(&mut Roads)| {
        let (mut roads, cars) = braess();
        change(&mut roads);
        match assign(rig.context(), &roads, &cars, to(1e-4)) {
            Err(Error::Invalid(subject, _)) => subject,
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(fault(|it| it.links[2].capacity = 0.0), Subject::Link(2));
    assert_eq!(fault(|it| it.links[3].beta = -1.0), Subject::Link(3));
    assert_eq!(fault(|it| it.links[1].time = f64::NAN), Subject::Link(1));
    assert_eq!(
        fault(|it| it.turns.listed.push(Turn { vertices: [0, 2, 1], penalty: 1.0, arcs: None })),
        Subject::Turn(0)
    );

    let ((roads, cars), mut stop) = (braess(), |_, _| ControlFlow::Break(()));
    let mut options = to(1e-9);
    options.progress = Some(&mut stop);
    assert!(matches!(assign(rig.context(), &roads, &cars, options), Err(Error::Cancelled)));
}

fn a_large_job_tries_the_gpu_and_ends_on_the_cpu(_: &Rig) {
    let (context, (mut roads, cars)) = (crate::auto::one_thread(), braess());
    assign(&context, &roads, &cars, to(1e-9)).unwrap();
    assert_eq!(emulator::calls().len(), 0);

    roads.arcs.vertices = 4000;
    let origins: Vec<_> = (0..1000).collect();
    let mut trips = [0.0; 1000];
    trips[0] = 6.0;
    let cars = [Class::new(Trips::new(&origins, &[3; 1000], &trips).unwrap())];
    let _small_gpu = emulator::set("memory", 1 << 10);
    let found = assign(&context, &roads, &cars, to(1e-9)).unwrap();
    assert!(!emulator::calls().is_empty() && found.report.backend() == Backend::Cpu);
    assert_eq!(found.report.fallback_reason().unwrap().kind(), ferrokern::ErrorKind::OutOfMemory);
    assert_near(&found.volumes, &[4.0, 2.0, 2.0, 4.0, 2.0], 1e-3);
}
