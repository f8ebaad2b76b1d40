//! Solves graphs, and holds the outcome against the reference.

use crate::case::assert_same_bits;
use crate::rig::{Layout, Memory, Rig};
use ferrokern::{Error, ErrorKind, Method, PathOptions, Result, Weight, cuda};
use ferrokern_test_support::paths::{
    self, Answer, Tolerance, assert_row, assert_tree, distances_from, length,
};
use ferrokern_test_support::{Graph, Number};

/// What a solve left behind.
pub struct Outcome<T> {
    pub result: Result<()>,
    pub cells: Vec<T>,
    /// Empty if none were asked for.
    pub predecessors: Vec<i32>,
}

pub fn solve<T: Number + Weight>(
    rig: &Rig,
    graph: &Graph<T>,
    layout: Layout,
    trees: bool,
) -> Outcome<T> {
    let mut field = layout.spread(&graph.weights);
    let mut predecessors = vec![i32::POISON; if trees { graph.weights.len() } else { 0 }];
    let result = if rig.memory == Memory::Host {
        let options = if trees {
            PathOptions::new().method(Method::Dense).predecessors(&mut predecessors)
        } else {
            PathOptions::new().method(Method::Dense)
        };
        let result =
            rig.context().floyd_warshall_with(layout.host_mut(&mut field).unwrap(), options);
        result.map(|report| assert_eq!(report.backend(), rig.backend()))
    } else {
        let (stream, mut on_field, mut on_trees) =
            (rig.stream(), rig.buffer(&field), rig.buffer(&predecessors));
        let options = if trees {
            cuda::PathOptions::new().method(Method::Dense).predecessors(&mut on_trees)
        } else {
            cuda::PathOptions::new().method(Method::Dense)
        };
        let result = stream.floyd_warshall_with(layout.device_mut(&mut on_field).unwrap(), options);
        (field, predecessors) =
            (stream.to_vec(&on_field).unwrap(), stream.to_vec(&on_trees).unwrap());
        result
    };
    Outcome { result, cells: layout.gather(&field), predecessors }
}

/// Solves `graph` twice, padded without predecessors and dense with them, and returns the answer
/// that both gave.
pub fn check<T: Number + Weight>(rig: &Rig, graph: &Graph<T>, tolerance: Tolerance) -> Answer {
    let (n, answer) = (graph.n, paths::solve(graph));
    for (layout, trees) in [(Layout::padded(n, n, 1, 3), false), (Layout::dense(n, n), true)] {
        trying!("{} at {layout:?}, predecessors {trees}", T::NAME);
        solve(rig, graph, layout, trees).assert_is(&answer, graph, rig.memory, tolerance);
    }
    answer
}

/// As [`check`], for a graph that must have distances.
#[track_caller]
pub fn distances<T: Number + Weight>(
    rig: &Rig,
    graph: &Graph<T>,
    tolerance: Tolerance,
) -> Vec<f64> {
    match check(rig, graph, tolerance) {
        Answer::Distances(distances) => distances,
        other => panic!("the graph should have distances, but gives {other:?}"),
    }
}

impl<T: Number + Weight> Outcome<T> {
    pub fn assert_is(
        &self,
        answer: &Answer,
        graph: &Graph<T>,
        memory: Memory,
        tolerance: Tolerance,
    ) {
        let failed = |kind| {
            let Err(error) = &self.result else {
                panic!("it was solved, but should give {kind:?}")
            };
            assert_eq!(error.kind(), kind, "{error}");
            if memory == Memory::Host || kind == ErrorKind::InvalidInput {
                assert_same_bits(&self.cells, &graph.weights, "a graph that failed has changed");
            }
            if memory == Memory::Host {
                let untouched = self.predecessors.iter().all(|&before| before == i32::POISON);
                assert!(untouched, "the predecessors of a graph that failed have changed");
            }
            error
        };
        match answer {
            Answer::Distances(expected) => {
                self.result.as_ref().unwrap();
                for (source, expected) in expected.chunks(graph.n).enumerate() {
                    self.assert_source(source, expected, graph, tolerance);
                }
            }
            Answer::InvalidWeight(cells) => {
                assert_names_one_of(failed(ErrorKind::InvalidInput), cells)
            }
            Answer::Overflow(cells) => assert_names_one_of(failed(ErrorKind::Overflow), cells),
            Answer::NegativeCycle => {
                assert_names_a_negative_cycle(failed(ErrorKind::NegativeCycle), graph)
            }
        }
    }

    /// Checks a few sources of a graph that is too large for the triple loop.
    pub fn spot_check(&self, graph: &Graph<T>, tolerance: Tolerance) {
        self.result.as_ref().unwrap();
        let n = graph.n;
        for source in [0, n / 3, n * 3 / 4, n - 1] {
            let expected =
                distances_from(source, n, |from, to| length(graph.weights[from * n + to]));
            self.assert_source(source, &expected, graph, tolerance);
        }
    }

    fn assert_source(
        &self,
        source: usize,
        expected: &[f64],
        graph: &Graph<T>,
        tolerance: Tolerance,
    ) {
        let row = source * graph.n..(source + 1) * graph.n;
        assert_row(source, &self.cells[row.clone()], expected, tolerance);
        if let Some(tree) = self.predecessors.get(row.clone()) {
            assert_tree(
                source,
                tree,
                &self.cells[row],
                |from, to| graph.weight(from, to),
                tolerance,
            );
        }
    }
}

fn assert_names_one_of(error: &Error, cells: &[(usize, usize)]) {
    assert!(
        cells.contains(&error.cell().unwrap()),
        "the first such cell is {:?}: {error}",
        cells[0]
    );
}

/// The vertices that the named one can leave for and return from must hold a negative cycle.
fn assert_names_a_negative_cycle<T: Number + Weight>(error: &Error, graph: &Graph<T>) {
    let (n, vertex) = (graph.n, error.vertex().unwrap());
    let hop = |from, to| if graph.weight(from, to).is_finite() { 1.0 } else { f64::INFINITY };
    let (there, back) =
        (distances_from(vertex, n, hop), distances_from(vertex, n, |to, from| hop(from, to)));
    let part: Vec<usize> =
        (0..n).filter(|&other| (there[other] + back[other]).is_finite()).collect();
    let weights =
        part.iter().flat_map(|from| part.iter().map(move |to| graph.weights[from * n + to]));
    let part = Graph { n: part.len(), weights: weights.collect() };
    assert!(paths::solve(&part) == Answer::NegativeCycle, "this is untrue: {error}");
}
