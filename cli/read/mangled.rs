//! Cut and mangled files give an error or a sound result, never a panic or a hang.
//!
//! These call the readers directly: a small allowance of memory then keeps a mangled size from
//! starting a long solve.

use super::{Content, Dialect, Format, Layout, array_in, graph_in};
use crate::array::Cells;
use crate::graph::{Meaning, Rules};
use crate::memory::Memory;
use crate::write;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use std::io::Cursor;

const MEMORY: Memory = Memory { bytes: 1 << 20 };

fn samples() -> Vec<Vec<u8>> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data");
    let mut paths: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    let mut samples: Vec<_> = paths.iter().map(|path| std::fs::read(path).unwrap()).collect();
    let small = [
        "%%MatrixMarket matrix array real symmetric\n2 2\n0\n1.5\n0\n",
        "Links\n\"Cove; Bay\";Alba;1,5\nAlba;\"two\nlines\";2\n",
        "# hops\n1\t2\n2\t3\n3\t1\n",
        "  1 2\n1 0 3\n2 4 0\n",
        ",1,\n,,2\n,,\n",
        "7\n",
    ];
    samples.extend(small.map(Vec::from));
    let (mut floats, mut integers) = (Vec::new(), Vec::new());
    write::npy(&mut floats, &[2, 2], &[0.0, 1.5, f64::INFINITY, 0.0]).unwrap();
    write::npy(&mut integers, &[2, 1, 2], &[0, 1, 2, 3]).unwrap();
    samples.extend([floats, integers]);
    samples
}

/// Bytes that mean something to one reader or another.
fn insertion() -> impl Strategy<Value = Vec<u8>> {
    let pieces = "|\n|\r|,|;|\t| |\"|#|%|~|<|>|-|.|0|1|e|é|\0|Inf|NaN|1e999|4000000000|\
                  99999999999999999999|-9223372036854775808|True|(|)|from,to\n|,,\n|\u{feff}";
    let pieces: Vec<_> = pieces.split('|').map(Vec::from).collect();
    prop_oneof![4 => select(pieces), 1 => prop::collection::vec(any::<u8>(), 0..4)]
}

fn mangled() -> impl Strategy<Value = Vec<u8>> {
    let edit = (any::<Index>(), prop_oneof![3 => 0..3_usize, 1 => 0..40_usize], insertion());
    let edits = prop::collection::vec(edit, 0..5);
    let cut = prop::option::weighted(0.3, any::<Index>());
    (select(samples()), edits, cut).prop_map(|(mut bytes, edits, cut)| {
        for (at, removed, inserted) in edits {
            let start = at.index(bytes.len() + 1);
            bytes.splice(start..(start + removed).min(bytes.len()), inserted);
        }
        bytes.truncate(cut.map_or(usize::MAX, |at| at.index(bytes.len() + 1)));
        bytes
    })
}

fn dialect() -> impl Strategy<Value = Dialect> {
    prop::option::weighted(0.3, any::<bool>())
        .prop_map(|header| Dialect { header, ..Dialect::default() })
}

fn layout() -> impl Strategy<Value = Layout> {
    let formats = <Format as clap::ValueEnum>::value_variants();
    let columns = select(&["2,1", "1,2,9", "from,to,3"][..]).prop_map(|it| it.parse().unwrap());
    (prop::option::weighted(0.3, select(formats)), prop::option::weighted(0.1, columns), dialect())
        .prop_map(|(format, columns, dialect)| Layout { format, columns, dialect })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(3000, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_graph_is_whole_or_refused(bytes in mangled(), layout in layout(), flags: [bool; 2]) {
        let [undirected, unweighted] = flags;
        let meaning = Meaning { undirected, unweighted, ..Meaning::default() };
        let rules = Rules { meaning, memory: MEMORY, bytes_per_pair: 16 };
        if let Ok(graph) = graph_in::<f64>(Content::of(Cursor::new(bytes)).unwrap(), "", &layout, &rules) {
            prop_assert!(!graph.names.is_empty());
            prop_assert_eq!(graph.cells.len(), graph.side().pow(2));
            prop_assert!(graph.cells.iter().all(|&weight| weight > f64::NEG_INFINITY));
        }
    }

    #[test]
    fn an_array_is_whole_or_refused(bytes in mangled(), dialect in dialect()) {
        if let Ok(array) = array_in(Content::of(Cursor::new(bytes)).unwrap(), dialect, MEMORY) {
            let len = Cells::to_f64(&array.cells, MEMORY).unwrap().len();
            prop_assert_eq!(len, array.shape.iter().product::<usize>());
        }
    }
}
