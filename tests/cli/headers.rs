//! Matrix Market, DIMACS and TNTP.

use crate::run::{Folder, distances, paths, sample};
use serde_json::json;
use std::io::Write;

fn mtx(kind: &str, body: &str) -> String {
    format!("%%MatrixMarket matrix {kind}\n{body}")
}

fn tntp(nodes: u64, first_thru: u64, links: usize, rows: &[(u64, u64, f64)]) -> String {
    let rows =
        rows.iter().map(|(tail, head, time)| format!("\t{tail}\t{head}\t900\t77\t{time}\t;\n"));
    format!(
        "<NUMBER OF NODES> {nodes}\n<FIRST THRU NODE> {first_thru}\n<NUMBER OF LINKS> {links}\n\
         <END OF METADATA>\n{}",
        rows.collect::<String>()
    )
}

#[test]
fn every_kind_of_matrix_market() {
    for (kind, body, expected) in [
        ("coordinate real general", "2 2 1\n1 2 .25\n", "1,0,0.25\n2,Inf,0\n"),
        ("coordinate real general", "2 2 2\n1 2 0\n2 1 1.5D+01\n", "1,0,0\n2,15,0\n"),
        ("coordinate integer symmetric", "% note\n2 2 2\n2 1 4\n2 2 9\n", "1,0,4\n2,4,0\n"),
        ("coordinate pattern general", "2 2 1\n2 1\n", "1,0,Inf\n2,1,0\n"),
        ("array real general", "2 2\n0\n3\n5\n0\n", "1,0,5\n2,3,0\n"),
        ("array integer symmetric", "2 2\n0\n3\n0\n", "1,0,3\n2,3,0\n"),
    ] {
        assert_eq!(distances(mtx(kind, body), ""), format!(",1,2\n{expected}"), "{kind}");
    }
}

#[test]
fn matrix_market_that_is_no_graph() {
    paths(mtx("coordinate complex general", "1 1 0\n"), "").fails(&["line 1", "complex"]);
    paths(mtx("coordinate real general", "2 3 0\n"), "").fails(&["line 2", "2 x 3"]);
    paths(mtx("coordinate real general", "0 0 0\n"), "").fails(&["line 2", "no vertices"]);
    paths(mtx("coordinate real general", "2 2 1\n1 2\n"), "")
        .fails(&["line 3", "ROW COLUMN VALUE"]);
    paths(mtx("coordinate real general", "2 2 1\n0 1 5\n"), "")
        .fails(&["line 3", "counted from 1"]);
    Folder::new().with("a.MTX", "2 2 1\n1 2 5\n").run("paths a.MTX").fails(&["a.MTX", "banner"]);
}

#[test]
fn a_vertex_beyond_the_header_is_refused_with_its_line() {
    for (file, line) in [
        (mtx("coordinate real general", "3 3 2\n1 2 1\n1 4 1\n"), "net: line 4"),
        ("c three\np sp 3 1\na 4 1 1\n".into(), "net: line 3"),
        (tntp(3, 1, 1, &[(1, 4, 1.0)]), "net: line 5"),
    ] {
        Folder::new().with("net", file).run("paths net").fails(&[
            line,
            "no vertex 4",
            "3 vertices",
        ]);
    }
}

#[test]
fn a_file_must_hold_the_arcs_that_it_promises() {
    for (file, line) in [
        (mtx("coordinate real general", "3 3 2\n1 2 1\n"), "line 2"),
        ("p sp 3 2\na 1 2 1\n".into(), "line 1"),
        (tntp(3, 1, 2, &[(1, 2, 1.0)]), "line 3"),
    ] {
        paths(file, "").fails(&[line, "promises 2 entries", "ends after 1"]);
    }
    paths("p sp 3 1\na 1 2 1\na 2 3 1\n", "").fails(&["line 3", "beyond the 1"]);
    paths("p sp 3 4000000000000\n", "").fails(&["line 1", "ends after 0"]);
}

#[test]
fn four_billion_vertices_are_refused_with_the_limit() {
    for file in [
        mtx("coordinate pattern general", "4000000000 4000000000 1\n1 2\n"),
        "p sp 4000000000 1\na 1 2 1\n".into(),
        tntp(4_000_000_000, 1, 1, &[(1, 2, 1.0)]),
    ] {
        paths(file, "").fails(&["4000000000 vertices are more than the limit"]);
    }
}

#[test]
fn the_refusal_does_not_wait_for_the_rest_of_the_file() {
    let folder = Folder::new();
    let mut child = folder.command("paths -").spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input
        .write_all(format!("p sp 4000000000 900\n{}", "a 1 2 1\n".repeat(100)).as_bytes())
        .unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn dimacs_arcs_run_one_way() {
    let route = |ends| paths(sample("one-way.gr"), ends).json();
    assert_eq!(route("--from 1 --to 5")["path"], json!(["1", "2", "3", "4", "5"]));
    assert_eq!(route("--from 5 --to 1")["distance"], 260.0);
    paths("p max 2 1\na 1 2 1\n", "--format dimacs").fails(&["line 1", "max"]);
}

#[test]
fn no_path_passes_through_a_zone() {
    let route = |ends| paths(sample("town_net.tntp"), ends).json();
    assert_eq!(route("--from 1 --to 3")["path"], json!(["1", "4", "5", "6", "3"]));
    assert_eq!(route("--from 1 --to 2")["path"], json!(["1", "4", "2"]));
    assert_eq!(route("--from 2 --to 2")["path"], json!(["2"]));
    let open = sample("town_net.tntp").replace("NODE> 4", "NODE> 1");
    assert_eq!(paths(open, "--from 1 --to 3").json()["distance"], 4.0);

    let chain = tntp(3, 3, 2, &[(1, 2, 1.0), (2, 3, 2.0)]);
    assert_eq!(distances(chain, "--undirected"), ",1,2,3\n1,0,1,Inf\n2,1,0,2\n3,Inf,2,0\n");
}
