//! Files as people save them give the same result as clean ones.

use crate::run::{distances, paths, piped, sample};

const NETWORKS: [&str; 6] =
    ["ferries.mtx", "one-way.gr", "town_net.tntp", "ferries.csv", "trails.csv", "transit.txt"];

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn any_text_saved_otherwise(text: &str) -> Vec<Vec<u8>> {
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut files = Vec::from(
        [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', " \n  \n\n"),
            text.trim_end().into(),
            format!("\u{feff}{text}"),
            format!("Survey\n\n{text}"),
            format!("```text\n{text}```\n"),
        ]
        .map(String::into_bytes),
    );
    files.push(utf16);
    files
}

fn csv_saved_otherwise(text: &str) -> Vec<Vec<u8>> {
    let semicolons = text.replace(',', ";");
    let files = [
        text.replace(',', "\t"),
        text.replace(',', " , "),
        semicolons.replace('.', ","),
        format!("sep=;\n{semicolons}"),
        format!("Survey of the islands, second draft\nExported,yesterday\nRows,18\n,,\n{text},,\n"),
        each_line(text, |line| format!("{line},")),
        each_line(text, |line| format!("\"{}\"", line.replace(',', "\", \""))),
    ];
    files.map(String::into_bytes).into()
}

fn saved_otherwise(name: &str) -> Vec<Vec<u8>> {
    let mut files = any_text_saved_otherwise(&sample(name));
    if name.ends_with(".csv") {
        files.extend(csv_saved_otherwise(&sample(name)));
    }
    files
}

#[test]
fn networks() {
    for name in NETWORKS {
        let clean = distances(sample(name), "");
        for file in saved_otherwise(name) {
            println!("{}", String::from_utf8_lossy(&file));
            assert_eq!(distances(file, ""), clean);
        }
    }
}

#[test]
fn tables_of_numbers() {
    let means = |file: &[u8]| piped("mean - --over columns", file).quiet();
    let clean = means(sample("rainfall.csv").as_bytes());
    for file in saved_otherwise("rainfall.csv") {
        println!("{}", String::from_utf8_lossy(&file));
        assert_eq!(means(&file), clean);
    }
}

#[test]
fn letter_case_and_no_break_spaces() {
    for name in NETWORKS {
        let clean = distances(sample(name), "").to_lowercase();
        for file in [sample(name).to_uppercase(), sample(name).to_lowercase()] {
            assert_eq!(distances(file, "").to_lowercase(), clean, "{name}");
        }
    }
    for name in ["one-way.gr", "transit.txt"] {
        assert_eq!(distances(sample(name).replace(' ', "\u{a0}"), ""), distances(sample(name), ""));
    }
    let pasted_once = sample("ferries.csv").replacen(' ', "\u{a0}", 1);
    assert_eq!(distances(pasted_once, ""), distances(sample("ferries.csv"), ""));
}

#[test]
fn numbers_as_people_write_them() {
    for (text, number) in [
        ("+12", 12.0),
        ("1.2E1", 12.0),
        ("１２", 12.0),
        ("−12.5", -12.5),
        ("12,5", 12.5),
        ("0,125", 0.125),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u{a0}234,5", 1234.5),
        ("1.234", 1.234),
    ] {
        assert_eq!(paths(format!("a;b;{text}\n"), "--from a --to b").json()["distance"], number);
    }
    assert_eq!(paths("a b 1,5\nb c 2,5\n", "").json()["diameter"], 4.0);
}

#[test]
fn a_doubtful_decimal_mark_is_not_guessed() {
    let file = "a;b;1,234\n";
    paths(file, "").fails(&["line 1", "\"1,234\"", "--decimal"]);
    assert_eq!(paths(file, "--decimal comma").json()["diameter"], 1.234);
    assert_eq!(paths(file, "--decimal point").json()["diameter"], 1234.0);
    let mixed = "a;b;1.234\nb;c;2,5\n";
    paths(mixed, "").fails(&["line 2", "--decimal"]);
    assert_eq!(paths(mixed, "--decimal comma").json()["diameter"], 1236.5);
}
