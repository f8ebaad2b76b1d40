use super::machine::{Gpu, Readiness};
use super::*;
use crate::backend::Place;
use crate::dense::Graphs;
use crate::element::Scalar;
use crate::method::Method;
use crate::network::graph::{Direction, Reach, Ties, Trial};
use crate::network::hierarchy::{Depth, Size};
use crate::raw::RawMatrix;

const OPEN: Gpu = Gpu { readiness: Readiness::Open, ..Gpu::H100 };
const LONG_PATHS: Reach = Reach { hops: 400, share: 1.0, degree: 6, turns: 100_000 };
const SHORT_PATHS: Reach = Reach { hops: 8, share: 1.0, degree: 30, turns: 100_000 };

fn with_gpu(gpu: Gpu) -> Machine {
    Machine { gpu: Some(gpu), ..Machine::cpu(16) }
}

fn job(nodes: usize, degree: usize, sources: usize) -> Job {
    Job {
        nodes,
        arcs: degree * nodes,
        has_equal_weights: false,
        is_huge: false,
        stops_early: false,
        searched_share: None,
        extent: Extent::table(sources, nodes, sources, Direction::Leaving),
        delivery: Delivery::TABLE,
        layers: 1,
        backward: None,
        method: Method::Auto,
        cap: None,
        matrix: None,
    }
}

fn roads(sources: usize) -> Job {
    job(40_000, 3, sources)
}

fn tried(reach: Reach) -> Facts {
    Facts { reach: [Some(reach); 2], ..Facts::default() }
}

fn prepared(depth: Depth) -> Facts {
    let size = Size { core: 300, core_links: 20_000, fill: 200_000, squares: 3e6, rounds: 60 };
    let known =
        Known { depth, size, is_uploaded: true, has_metric: [true; 2], has_core: [true; 2] };
    Facts { hierarchies: vec![known], ..tried(LONG_PATHS) }
}

#[track_caller]
fn plan(job: Job, facts: &Facts, machine: Machine) -> Plan {
    match next(&job, facts, &machine) {
        Step::Run(plan) => plan,
        step => panic!("no plan, but {step:?}"),
    }
}

#[track_caller]
fn budget(job: Job, facts: &Facts, machine: Machine) -> Budget {
    match next(&job, facts, &machine) {
        Step::Contract(budget) => budget,
        step => panic!("no contraction, but {step:?}"),
    }
}

fn prepared_roads(machine: Machine) -> Facts {
    prepared(budget(roads(4000), &tried(LONG_PATHS), machine).depth)
}

fn solve(scalar: Scalar, n: usize) -> Graphs<'static> {
    let (start, pitch) = (std::ptr::null_mut(), n * scalar.size());
    Graphs::single(RawMatrix { start, rows: n, cols: n, pitch, scalar }).unwrap()
}

fn suits(scalar: Scalar, n: usize, gpu: Gpu) -> bool {
    DenseWork::of_solve(&solve(scalar, n), scalar.size()).saving(&with_gpu(gpu)) > 0.0
}

#[test]
fn one_source_is_searched_without_a_look() {
    let plan = plan(roads(1), &Facts::default(), with_gpu(Gpu::H100));
    assert_eq!((plan.method, plan.place, plan.depth), (Method::Dijkstra, Place::Cpu, None));
}

#[test]
fn a_large_job_has_its_trials_in_turn() {
    let (mut facts, machine) = (Facts::default(), Machine::cpu(2));
    for trial in [Trial::Quick, Trial::Weighted] {
        let step = next(&roads(40_000), &facts, &machine);
        assert!(matches!(step, Step::Trial(asked) if asked == trial), "{step:?}");
        facts.reach[trial as usize] = Some(SHORT_PATHS);
    }
    // Long paths leave no doubt.
    facts.reach = [Some(LONG_PATHS), None];
    assert!(budget(roads(40_000), &facts, machine).has_rival());
}

#[test]
fn flows_take_the_same_back_end_whether_the_gpu_is_open_or_not() {
    for (nodes, place) in [(5000, Place::Cpu), (100_000, Place::Gpu)] {
        let job =
            Job { backward: Some(Ties::Split), has_equal_weights: true, ..job(nodes, 16, nodes) };
        let facts = Facts { has_given_up: true, ..tried(SHORT_PATHS) };
        assert_eq!(plan(job, &facts, with_gpu(OPEN)).place, place);
        let opens = matches!(next(&job, &facts, &with_gpu(Gpu::H100)), Step::OpenGpu);
        assert_eq!(opens, place == Place::Gpu);
    }
}

#[test]
fn short_paths_get_passes_over_the_arcs() {
    let (random, facts) = (job(40_000, 16, 2000), tried(SHORT_PATHS));
    assert_eq!(plan(random, &facts, Machine::cpu(2)).method, Method::Sweeps);
    let unweighted = Job { has_equal_weights: true, ..random };
    assert_eq!(plan(unweighted, &facts, Machine::cpu(2)).method, Method::BreadthFirst);
}

#[test]
fn a_small_limit_keeps_to_searches() {
    let delivery = Delivery { search_seconds: 0.0, ..Delivery::TABLE };
    let (job, machine) = (Job { stops_early: true, delivery, ..roads(40_000) }, Machine::cpu(2));
    let facts = prepared_roads(machine);
    assert!(matches!(next(&job, &facts, &machine), Step::SearchSome));
    let method =
        |share| plan(job, &Facts { searched_share: Some(share), ..facts.clone() }, machine);
    assert_eq!((method(1e-3).method, method(1.0).method), (Method::Dijkstra, Method::Elimination));
}

#[test]
fn sweeps_that_overrun_give_way() {
    let (random, facts, machine) = (job(40_000, 16, 64), tried(SHORT_PATHS), Machine::cpu(1));
    let sweeps = plan(random, &facts, machine);
    assert!(sweeps.method == Method::Sweeps && (20..200).contains(&sweeps.most_work), "{sweeps:?}");
    let forced = plan(Job { method: Method::Sweeps, ..random }, &facts, machine);
    assert_eq!(forced.most_work, usize::MAX);
    let facts = Facts { abandoned_methods: vec![Method::Sweeps], has_given_up: true, ..facts };
    assert_eq!(plan(random, &facts, machine).method, Method::Dijkstra);
}

#[test]
fn searches_that_overrun_give_way() {
    let (job, machine) = (Job { stops_early: true, ..roads(4000) }, Machine::cpu(2));
    let job = Job { delivery: Delivery { search_seconds: 0.0, ..job.delivery }, ..job };
    let facts = Facts { searched_share: Some(1e-3), ..prepared_roads(machine) };
    assert!(plan(job, &facts, machine).most_work < 4000 * 40_000 / 4);
    let facts = Facts { abandoned_methods: vec![Method::Dijkstra], ..facts };
    assert_eq!(plan(job, &facts, machine).method, Method::Elimination);
}

#[test]
fn small_calls_pay_for_a_hierarchy_together() {
    let (facts, machine) = (tried(LONG_PATHS), Machine::cpu(1));
    assert_eq!(plan(roads(2), &facts, machine).method, Method::Dijkstra);
    let facts = Facts { credit: 1.0, ..facts };
    let depth = budget(roads(2), &facts, machine).depth;
    assert_eq!(plan(roads(2), &prepared(depth), machine).depth, Some(depth));
}

#[test]
fn a_contraction_that_fills_in_is_given_up() {
    let (facts, machine) = (tried(LONG_PATHS), Machine::cpu(2));
    let budget = budget(roads(200), &facts, machine);
    let first = Size { core: 40_000, core_links: 120_000, ..Size::default() };
    let now = |core, core_links| Size { core, core_links, fill: 60_000, squares: 3e5, rounds: 8 };
    assert!(budget.allows(&first, &now(10_000, 70_000)));
    assert!(!budget.allows(&first, &now(30_000, 2_000_000)));
    let given_up = Facts { has_given_up: true, ..facts };
    assert_eq!(plan(roads(200), &given_up, machine).method, Method::Dijkstra);
}

#[test]
fn only_many_sweeps_on_the_cpu_pay_for_pruning() {
    let (cpu, gpu) = (Machine::cpu(2), Machine { may_use_cpu: false, ..with_gpu(OPEN) });
    let prunes = |sources, machine| plan(roads(sources), &prepared_roads(machine), machine).prunes;
    assert_eq!([prunes(40_000, cpu), prunes(64, cpu), prunes(40_000, gpu)], [true, false, false]);
}

#[test]
fn the_gpu_is_opened_before_anything_counts_on_it() {
    let delivery = Delivery { downloads_cells: false, ..Delivery::TABLE };
    let (job, facts) = (Job { delivery, ..job(100_000, 16, 100_000) }, tried(SHORT_PATHS));
    assert!(matches!(next(&job, &facts, &with_gpu(Gpu::H100)), Step::OpenGpu));
    assert_eq!(plan(job, &facts, with_gpu(OPEN)).place, Place::Gpu);
}

#[test]
fn a_forced_method_is_taken_without_a_trial() {
    for method in [Method::Dense, Method::Sweeps, Method::BreadthFirst, Method::Dijkstra] {
        let job = Job { method, ..roads(4000) };
        assert_eq!(plan(job, &Facts::default(), Machine::cpu(2)).method, method);
    }
    let job = Job { method: Method::Elimination, ..roads(1) };
    assert!(!budget(job, &Facts::default(), Machine::cpu(2)).has_rival());
}

#[test]
fn huge_weights_get_no_core() {
    let (job, machine) = (Job { is_huge: true, ..roads(4000) }, Machine::cpu(2));
    assert_eq!(budget(job, &prepared_roads(machine), machine).depth, Depth::NO_CORE);
}

#[test]
fn the_smaller_side_gives_the_anchors() {
    let outward = |sources, targets, natural| Extent::table(sources, targets, sources, natural);
    assert_eq!(outward(1000, 10, Direction::Leaving).outward, Direction::Entering);
    assert_eq!(outward(10, 1000, Direction::Entering).outward, Direction::Leaving);
    assert_eq!(outward(1000, 900, Direction::Leaving).outward, Direction::Leaving);
    assert_eq!(Extent::pairs(500, 500, 3).outward, Direction::Entering);
}

#[test]
fn a_matrix_stays_one_if_its_dense_solve_is_faster() {
    let method = |degree| {
        let matrix = Some(DenseWork::of_solve(&solve(Scalar::F32, 4096), 4));
        let facts = Facts { has_given_up: true, ..tried(SHORT_PATHS) };
        plan(Job { matrix, ..job(4096, degree, 4096) }, &facts, Machine::cpu(4)).method
    };
    assert_eq!((method(8), method(250)), (Method::Sweeps, Method::Dense));
}

#[test]
fn a_gpu_that_is_slow_in_f64_gets_only_the_other_types() {
    let laptop = Gpu { multiprocessors: 20, clock_khz: 1_700_000, f64_ratio: 64, ..OPEN };
    assert!(suits(Scalar::F32, 8192, laptop) && suits(Scalar::I32, 8192, laptop));
    assert!(!suits(Scalar::F64, 8192, laptop));
    assert!(suits(Scalar::F64, 8192, Gpu { f64_ratio: 2, ..laptop }));
}

#[test]
fn the_size_and_the_clock_of_the_gpu_count() {
    assert!(suits(Scalar::F32, 8192, OPEN) && !suits(Scalar::F32, 64, OPEN));
    assert!(!suits(Scalar::F32, 8192, Gpu { multiprocessors: 2, ..OPEN }));
    assert!(!suits(Scalar::F32, 8192, Gpu { clock_khz: 30_000, ..OPEN }));
}

#[test]
fn only_a_large_and_slow_matrix_is_looked_at() {
    let arcs = |n, method| Allowance::of(&solve(Scalar::F32, n), method, &Machine::cpu(4));
    assert!(arcs(1023, Method::Auto).is_none() && arcs(4096, Method::Dense).is_none());
    let most = arcs(4096, Method::Auto).unwrap().arcs;
    assert!(!is_dense(4096, most) && is_dense(4096, most + 1));
}

#[test]
fn a_block_fits_its_bytes_but_gives_each_thread_a_stripe() {
    assert_eq!([1 << 10, (1 << 10) + 1, 1 << 30].map(|it| block_rows(2, it)), [8192, 4096, 32]);
}
