//! What `paths` prints.

use crate::run::{Folder, paths, piped, sample};
use ferrokern_test_support::Graph;
use ferrokern_test_support::paths::distances_from;
use serde_json::json;

#[test]
fn the_summary_of_the_first_example() {
    let printed = piped("paths - --backend cpu --from 1 --to 11", sample("ferries.mtx")).quiet();
    let lines: Vec<_> =
        printed.lines().filter(|line| !line.starts_with("solved on          cpu")).collect();
    let expected = [
        "format             mtx",
        "direction          both ways",
        "weights            the file's values",
        "vertices           12 (1, 2, ..., 12)",
        "edges              36",
        "unreachable pairs  0",
        "distance sum       10990",
        "diameter           200",
        "mean distance      83.257575757576",
        "distance           125",
        "path               1 -> 2 -> 3 -> 6 -> 9 -> 11",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn json_has_exactly_the_documented_keys() {
    let file = "a b 2\nb c 0.5\nc c 9\n";
    let mut expected = json!({
        "vertices": 3, "edges": 2, "unreachable_pairs": 3, "distance_sum": 5.0, "diameter": 2.5,
        "sources": 3, "targets": 3, "mean_distance": 5.0 / 3.0, "backend": "cpu", "method": "dense",
        "read": {
            "format": "edges", "from": "column 1", "to": "column 2", "weight": "column 3",
            "left_out": [], "direction": "one way",
        },
    });
    let timeless = |options: &str| {
        let mut object = paths(file, &format!("--backend cpu {options}")).json();
        assert!(object.as_object_mut().unwrap().remove("seconds").unwrap().as_f64().unwrap() > 0.0);
        object
    };
    assert_eq!(timeless(""), expected);
    for (ends, distance, path) in [
        ("--from a --to c", json!(2.5), json!(["a", "b", "c"])),
        ("--from c --to c", json!(0.0), json!(["c"])),
        ("--from c --to a", json!(null), json!(null)),
    ] {
        (expected["distance"], expected["path"]) = (distance, path);
        assert_eq!(timeless(ends), expected);
    }
    paths(file, "--from a --to z").fails(&["no vertex \"z\"", "a, b, c"]);
}

#[test]
fn a_random_graph_agrees_with_the_reference_in_every_type() {
    const N: usize = 90;
    let graph = Graph::<f64>::random(N, 0.04, 6, |random| random.u32(0..5000).into());
    let cells = (0..N * N).map(|cell| (cell / N, cell % N));
    let file: String = cells.map(|(i, j)| format!("{i} {j} {}\n", graph.weight(i, j))).collect();
    let expected: Vec<_> =
        (0..N).flat_map(|from| distances_from(from, N, |i, j| graph.weight(i, j))).collect();

    let folder = Folder::new().with("in", file);
    for precision in ["f64", "f32", "i32"] {
        folder.run(&format!("paths in --type {precision} -o {precision}.npy")).quiet();
    }
    assert_eq!(folder.npy::<f64>("f64.npy"), (vec![N as u64; 2], expected.clone()));
    assert_eq!(
        folder.npy::<f32>("f32.npy").1,
        Vec::from_iter(expected.iter().map(|&it| it as f32))
    );
    assert_eq!(
        folder.npy::<i32>("i32.npy").1,
        Vec::from_iter(expected.iter().map(|&it| it as i32))
    );
}

#[test]
fn a_negative_cycle_is_listed_by_name() {
    let file = "Inn,Ford,1\nFord,Hut,2\nHut,Tarn,3\nTarn,Ford,-6\nTarn,Peak,1\n";
    for precision in ["f64", "f32", "i32"] {
        paths(file, &format!("--type {precision}"))
            .fails(&["Ford -> Hut -> Tarn -> Ford weighs -1"]);
    }
    paths("a b 1\nb b -1\n", "").fails(&["negative cycle", "b -> b weighs -1"]);
    paths("a b -2\n", "--undirected").fails(&["a -> b -> a weighs -4"]);
    assert_eq!(paths("a b 3\nb c 6\nc a -9\n", "--from c --to b").json()["distance"], -6.0);
}

#[test]
fn a_narrow_type_refuses_what_it_cannot_hold() {
    paths("a b 1\nb c 1.5\n", "--type i32").fails(&["line 2", "1.5 does not fit i32"]);
    paths("a b 2147483647\n", "--type i32").fails(&["does not fit i32"]);
    paths("a b 1e39\n", "--type f32").fails(&["does not fit f32"]);
    paths("a b 1.5e9\nb c 1.5e9\n", "--type i32").fails(&["from \"a\" to \"c\"", "--type f64"]);
    assert_eq!(paths("a b 0.1\n", "--type f32 --from a --to b").json()["distance"], 0.1);
}

#[test]
fn names_cannot_drive_the_terminal() {
    let name = "\u{1b}[2J\u{9b}31m\u{202e}x\u{7f}";
    let is_inert = |text: &str| text.chars().all(|c| c == '\n' || (' '..='~').contains(&c));
    let file = format!("a,{name},1\n{name},b,1\n");
    let readable = piped("paths - --from a --to b", &file).quiet();
    assert!(is_inert(&readable) && readable.contains("a -> \\u001b[2J"), "{readable:?}");

    let json = paths(&file, "--from a --to b");
    assert!(is_inert(&json.stdout), "{json:?}");
    assert_eq!(json.json()["path"][1], name);

    let cycle = paths(format!("{name},{name},-1\n"), "");
    assert!(is_inert(&cycle.stderr), "{cycle:?}");
    cycle.fails(&["negative cycle"]);
}
