//! Files of many blocks give on any number of threads what one thread gives.

use crate::read::{fails, read};
use ferrokern_io::Format;

const ROWS: usize = 60_000;

fn rows(row: impl Fn(usize) -> String) -> String {
    (0..ROWS).map(row).collect()
}

#[test]
fn names_keep_their_order_and_quotes_may_span_blocks() {
    let name = |row: usize| match row {
        ..20_000 => row.to_string(),
        _ if row.is_multiple_of(3) => format!("s{row}"),
        _ => format!("a long name\nof stop\n{row}"),
    };
    let file = rows(|row| format!("\"{}\",\"{}\",{row}\r\n", name(row), name(row + 1)));
    for threads in [1, 2, 5] {
        let graph = read(format!("from,to,w\r\n{file}"), |it| it.threads = threads).unwrap();
        assert!(graph.names().iter().eq((0..=ROWS).map(name)));
        assert!(graph.tails().iter().copied().eq(0..ROWS as u32));
        assert!(graph.weights().iter().copied().eq((0..ROWS).map(|row| row as f64)));
    }
}

#[test]
fn a_decimal_mark_that_shows_late_holds_from_there_on() {
    let weight = |row| match row {
        ..30_000 => "7",
        30_000 => "0,5",
        _ => "1,250",
    };
    let file = rows(|row| format!("a{row};b{row};{}\n", weight(row)));
    for threads in [1, 4] {
        assert_eq!(read(&file, |it| it.threads = threads).unwrap().weights()[ROWS - 1], 1.25);
    }
}

#[test]
fn the_first_fault_is_reported_with_its_line() {
    let arcs =
        rows(|row| format!("a 100000 200000 {}\r", if row % 20_000 == 19_999 { "x" } else { "5" }));
    for threads in [1, 4] {
        let read = |file: String| read(file, |it| it.threads = threads);
        fails(read(format!("p sp 200000 {ROWS}\n{arcs}")), &["line 20001:", "\"x\""]);
        let sound = arcs.replace('x', "5");
        fails(read(format!("p sp 200000 50000\n{sound}")), &["line 50002:", "beyond the 50000"]);
        fails(
            read(rows(|_| "from here,to there,5\n".into()) + "a,\"b,5\n"),
            &["line 60001", "never closed"],
        );
    }
}

#[test]
fn rows_of_metis_and_of_a_matrix_keep_their_places() {
    let lines = rows(|row| format!("{} {}\n", (row + 1) % ROWS + 1, (row + ROWS - 1) % ROWS + 1));
    let ring =
        read(format!("{ROWS} {ROWS}\n{lines}"), |it| it.format = Some(Format::Metis)).unwrap();
    assert!(ring.tails().iter().copied().eq((0..2 * ROWS as u32).map(|arc| arc / 2)));

    let cell = |at: usize| format!("{}{}", at + 7, if at % 400 == 399 { '\n' } else { ',' });
    let matrix = read((0..400 * 400).map(cell).collect::<String>(), |it| it.threads = 3).unwrap();
    let places = matrix
        .tails()
        .iter()
        .zip(matrix.heads())
        .map(|(row, column)| f64::from(row * 400 + column + 7));
    assert!(matrix.weights().len() == 400 * 400 && places.eq(matrix.weights().iter().copied()));
}

#[test]
fn a_limit_of_memory_is_kept() {
    let file = rows(|row| format!("{row} 5 1\n"));
    fails(read(file, |it| it.memory_limit = Some(100_000)), &["arcs would need", "0.1 MB"]);
}
