//! What is written reads back the same.

use crate::mangled::seeded;
use crate::read::{describe, gzip, npy, options, read, source};
use ferrokern_io::write::Csv;
use ferrokern_io::{Cells, Format, Options, read_array};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::select;

const VERTICES: u32 = 9;

fn weight() -> impl Strategy<Value = f64> + Clone {
    let any_finite =
        any::<u64>().prop_map(f64::from_bits).prop_filter("finite", |it| it.is_finite());
    prop_oneof![
        (-50..5000).prop_map(f64::from),
        (0..9999).prop_map(|it| f64::from(it) / 8.0),
        any_finite
    ]
}

fn arcs() -> impl Strategy<Value = Vec<(u32, u32, f64)>> {
    vec((1..=VERTICES, 1..=VERTICES, weight()), 1..60)
}

/// Names with all that CSV and spreadsheets treat specially.
fn names(count: usize) -> impl Strategy<Value = Vec<String>> {
    let starts = select(&["", "=", "+", "-", "@", "#", "%", "\"", "00", "港"][..]);
    let middles = select(&["", ",", ";", "\"", " ", "\n", "\t", "é", " and a long tail"][..]);
    let name = (starts, middles, 0..100)
        .prop_map(|(start, middle, end)| format!("{start}k{middle}z{end}"));
    btree_set(name, count).prop_map(Vec::from_iter).prop_shuffle()
}

/// The lines above the arcs, and the form of an arc.
const FORMS: [(&str, &str); 7] = [
    ("p sp 9 COUNT\n", "a TAIL HEAD WEIGHT"),
    ("%%MatrixMarket matrix coordinate real general\n9 9 COUNT\n", "TAIL HEAD WEIGHT"),
    ("<NUMBER OF NODES> 9\n<END OF METADATA>\n", "\tTAIL\tHEAD\t900\t1\tWEIGHT\t;"),
    ("from,to,weight\n", "TAIL,HEAD,WEIGHT"),
    ("\"\",\"cost\",\"target\",\"source\"\n", "\"1\",WEIGHT,HEAD,TAIL"),
    ("# u v w\n", "TAIL \tHEAD  WEIGHT"),
    ("", "TAIL HEAD {'weight': WEIGHT}"),
];

const CELLS: &[&str] = &[
    "1",
    "2",
    "3",
    "4",
    "9",
    "0",
    "03",
    "3.0",
    "12345678",
    "1234567890123456",
    "3a",
    "k",
    "\"3\"",
    "\"k l\"",
    "k\u{a0}l",
    "'03",
    "k#",
    "%k",
];
const NUMBERS: &[&str] = &[
    "0",
    "7",
    "007",
    "-0",
    "-3",
    "2.5",
    "2,5",
    "2.",
    ".5",
    "1e3",
    "1E-2",
    "0.1234567",
    "12345678.9012345",
    "0.30000000000000004",
    "9007199254740993",
    "inf",
];

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn arcs_in_every_text_format(arcs in arcs(), form in 0..FORMS.len(), end in 0..3_usize, is_packed: bool) {
        let (header, form) = FORMS[form];
        let mut file = header.replace("COUNT", &arcs.len().to_string());
        for (tail, head, weight) in &arcs {
            let line = form.replace("TAIL", &tail.to_string()).replace("HEAD", &head.to_string());
            file += &(line.replace("WEIGHT", &format!("{weight:?}")) + "\n");
        }
        let file = file.replace('\n', ["\n", "\r\n", "\r"][end]);
        let graph = read(if is_packed { gzip(&file) } else { file.into() }, |_| ())?;
        let number = |vertex: &u32| graph.names().get(*vertex as usize).unwrap().parse().unwrap();
        let ends = graph.tails().iter().map(number).zip(graph.heads().iter().map(number));
        let found: Vec<(u32, u32, f64)> = ends.zip(graph.weights()).map(|((a, b), &w)| (a, b, w)).collect();
        prop_assert_eq!(found, arcs);
    }

    /// A blank at the end of each line keeps it from the short cut for plain lines.
    #[test]
    fn plain_lines_read_as_untidy_ones_do(
        rows in vec((select(CELLS), select(CELLS), select(NUMBERS)), 1..6),
        form in 0..FORMS.len(),
        separator in select(&[",", ";", "\t"][..]),
        first in select(&["1.5", "0,5", "7"][..]),
    ) {
        let (header, form) = FORMS[form];
        let rows: Vec<_> = [("1", "2", first); 40].into_iter().chain(rows).chain([("2", "1", "4"); 2]).collect();
        let outcome = |end: &str| {
            let mut file = header.replace("COUNT", &rows.len().to_string()).replace(',', separator);
            for (tail, head, weight) in &rows {
                let line = form.replace(',', separator).replace("TAIL", tail).replace("HEAD", head);
                file += &(line.replace("WEIGHT", weight) + end);
            }
            read(file, |_| ()).map(|graph| describe(&graph)).map_err(|error| error.line())
        };
        prop_assert_eq!(outcome("\n"), outcome(" \n"));
    }

    /// Names are told apart, and numbers rounded, wherever they end within the bytes read at once.
    #[test]
    fn plain_cells_of_every_length(
        names in vec("[1-9][0-9]{0,17}|[a-c][a-c0-9 é]{0,34}[a-c]", 30),
        rows in vec((0..30_usize, 0..30_usize, "[0-9]{1,17}(\\.[0-9]{1,17})?"), 1..80),
        quote in select(&["", "\""][..]),
    ) {
        let mut file = "from,to,weight\na,b,0.5\n".to_owned();
        for (tail, head, weight) in &rows {
            file += &format!("{quote}{}{quote},{},{weight}\n", names[*tail], names[*head]);
        }
        let graph = read(file, |_| ())?;
        for ((tail, head, weight), arc) in rows.iter().zip(1..) {
            prop_assert_eq!(graph.names().find(&names[*tail])?, graph.tails()[arc]);
            prop_assert_eq!(graph.names().find(&names[*head])?, graph.heads()[arc]);
            prop_assert_eq!(graph.weights()[arc], weight.parse::<f64>()?);
        }
    }

    #[test]
    fn narrow_numbers_print_in_their_shortest_form(float in 0.0..2e7_f32, scale in 0..12, whole in ..i32::MAX) {
        let float = float / 10_f32.powi(scale);
        let mut file = Vec::new();
        let mut csv = Csv::new(&mut file);
        csv.row([""; 0], &[float])?;
        csv.row([""], &[whole])?;
        csv.names([""])?;
        csv.finish()?;
        let file = String::from_utf8(file)?;
        let (printed, rest) = file.split_once('\n').unwrap();
        let expected = format!("{float:?}");
        prop_assert_eq!(printed.parse::<f32>()?, float);
        prop_assert_eq!(printed.len(), expected.trim_end_matches(".0").len());
        prop_assert_eq!(rest, format!(",{whole}\n\"\"\n"));
    }

    #[test]
    fn a_list_with_any_names(arcs in arcs(), names in names(VERTICES as usize + 1)) {
        let mut file = Vec::new();
        let mut csv = Csv::new(&mut file);
        csv.names(["from", "to", "weight"])?;
        for &(tail, head, weight) in &arcs {
            csv.row([&names[tail as usize], &names[head as usize]], &[weight])?;
        }
        csv.finish()?;
        let graph = read(file, |_| ())?;
        prop_assert_eq!(graph.weights().len(), arcs.len());
        for (arc, &(tail, head, weight)) in arcs.iter().enumerate() {
            prop_assert_eq!(graph.names().find(&names[tail as usize])?, graph.tails()[arc]);
            prop_assert_eq!(graph.names().find(&names[head as usize])?, graph.heads()[arc]);
            prop_assert_eq!(graph.weights()[arc], weight);
        }
    }

    #[test]
    fn a_matrix_as_csv_and_as_npy(
        (names, cells) in (1..7_usize).prop_flat_map(|n| {
            (names(n), vec(prop_oneof![weight(), Just(f64::INFINITY)], n * n))
        }),
    ) {
        let n = names.len();
        let mut text = Vec::new();
        let mut csv = Csv::new(&mut text);
        csv.names([&String::new()].into_iter().chain(&names))?;
        names.iter().zip(cells.chunks(n)).try_for_each(|(name, row)| csv.row([name], row))?;
        csv.finish()?;
        prop_assert!(read(&text, |_| ())?.names().iter().eq(names.iter().map(String::as_str)));

        for file in [text, npy(&[n, n], &cells)] {
            let graph = read(&file, |_| ())?;
            let mut matrix = vec![f64::INFINITY; n * n];
            for (arc, &weight) in graph.weights().iter().enumerate() {
                matrix[graph.tails()[arc] as usize * n + graph.heads()[arc] as usize] = weight;
            }
            prop_assert_eq!(&matrix, &cells);
            let numbers = match read_array(source("file", file), &Options::default())?.cells {
                Cells::I64(wholes) => wholes.into_iter().map(|it| it as f64).collect(),
                Cells::F64(floats) => floats,
                other => panic!("{other:?}"),
            };
            prop_assert_eq!(&numbers, &cells);
        }
    }

    #[test]
    fn a_duplicate_entry_is_found_if_and_only_if_there_is_one(entries in vec((1..60, 1..60), 0..90)) {
        let lines: String = entries.iter().map(|(row, column)| format!("{row} {column}\n")).collect();
        let file = format!("%%MatrixMarket matrix coordinate pattern general\n60 60 {}\n{lines}", entries.len());
        let options = options(|it| it.format = Some(Format::Mtx));
        let graph = ferrokern_io::read_graph::<i32>(source("file", file), &options)?;
        let distinct = std::collections::BTreeSet::from_iter(&entries).len();
        prop_assert_eq!(graph.reading().notes.is_empty(), distinct == entries.len());
    }
}
