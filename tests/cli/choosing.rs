//! Which pairs `paths` solves, and which paths count.

use crate::run::{Folder, distances, paths, sample};
use ferrokern_test_support::Graph;
use ferrokern_test_support::paths::distances_from;
use serde_json::json;

const LINE: &str = "from,to,minutes\n1,2,1\n2,3,2\n3,4,4\n4,9,8\n";
const ISLES: &str =
    "from,to,minutes\nPort Averil,Brae,1\nBrae,\"Cove, East\",2\n\"Cove, East\",Dun,4\n";

#[test]
fn sources_and_targets_keep_their_order_and_repeats() {
    let table = distances(LINE, "--sources 3,1,3 --targets 3-9,1");
    assert_eq!(table, ",3,4,9,1\n3,0,4,12,Inf\n1,3,7,15,0\n3,0,4,12,Inf\n");
    let found = paths(LINE, "--sources 3,1,3 --targets 3-9,1").json();
    let keys =
        ["sources", "targets", "unreachable_pairs", "distance_sum", "diameter", "mean_distance"];
    assert_eq!(json!(keys.map(|key| &found[key])), json!([3, 4, 2, 57.0, 15.0, 57.0 / 7.0]));

    let apart = paths(LINE, "--sources 9 --targets 1").json();
    assert!(apart["diameter"].is_null() && apart["mean_distance"].is_null(), "{apart}");
}

#[test]
fn a_wrong_list_is_named() {
    paths(LINE, "--sources 1,7").fails(&["--sources", "no vertex \"7\""]);
    paths(LINE, "--targets 1-99999999999").fails(&["--targets", "no vertex \"99999999999\""]);
    paths(LINE, "--no-through 3-2").fails(&["--no-through", "runs backwards"]);
    paths(LINE, "--zones ,").fails(&["--zones", "names no vertex"]);
    paths(LINE, "--sources @gone").fails(&["gone", "No such file"]);
}

#[test]
fn a_list_is_read_as_people_save_it() {
    let with_list = |network: &str, list: &str| {
        let folder = Folder::new().with("in", network).with("list", list);
        (folder.run("paths in --sources @list -o out.csv"), folder)
    };
    let rows = |network, list| {
        let (outcome, folder) = with_list(network, list);
        outcome.quiet();
        folder.text("out.csv")
    };
    for list in [
        "3\n1\n2\n",
        "3, 1-2",
        "3 1 2\n",
        "\u{feff}Zone ID\r\n3.0\r\n\r\n1.0\r\n2.0\r\n",
        "Chosen in 2024\n3\n1\n2\n",
        ",zone\n0,3\n1,1\n2,2\n",
        "rank;node;people\n1;3;70\n2;1;60\n3;2;9\n",
    ] {
        assert_eq!(rows(LINE, list), distances(LINE, "--sources 3,1,2"), "{list:?}");
    }
    for list in [
        "Port Averil\nCove, East\n",
        "name\n\"Port Averil\"\n\"Cove, East\"\n",
        "Port Averil,\"Cove, East\"",
    ] {
        let table = rows(ISLES, list);
        assert!(
            table.ends_with("\nPort Averil,0,1,3,7\n\"Cove, East\",Inf,Inf,0,4\n"),
            "{list:?}: {table}"
        );
    }
    with_list(ISLES, "Brea\nDun\n").0.fails(&["list: line 1", "no vertex \"Brea\""]);
    with_list(ISLES, "Dun\nPort Avril\n").0.fails(&["list: line 2", "no vertex \"Port Avril\""]);
    with_list(LINE, "1,70\n2,60\n").0.fails(&["several rows and columns"]);
    with_list("0 1 7\n1 3 7\n", ",0\n0,3\n1,1\n").0.fails(&["several rows and columns"]);
}

#[test]
fn zones_come_from_the_file_or_from_a_list() {
    let town = sample("town_net.tntp");
    assert_eq!(distances(&town, "--zones"), ",1,2,3\n1,0,1.5,10.5\n2,1.5,0,2.5\n3,10.5,2.5,0\n");
    assert_eq!(distances(&town, "--zones --sources 5"), ",1,2,3\n5,5.5,3.5,5\n");
    assert_eq!(distances(LINE, "--zones 1,3"), ",1,3\n1,0,3\n3,Inf,0\n");
    assert_eq!(Folder::new().with("in", town).run("paths --json --zones in").json()["sources"], 3);
    assert_eq!(paths(LINE, "--zones").noted("has no zones")["sources"], 5);
}

#[test]
fn no_path_passes_through_a_listed_vertex() {
    let matrix = "0,1,9\nInf,0,1\nInf,Inf,0\n";
    assert_eq!(distances(matrix, "--no-through 1"), ",0,1,2\n0,0,1,9\n1,Inf,0,1\n2,Inf,Inf,0\n");
    assert_eq!(paths(matrix, "--no-through 1 --from 0 --to 2").json()["path"], json!(["0", "2"]));
    // The file's own stay.
    assert_eq!(
        distances(sample("town_net.tntp"), "--no-through 5 --zones 1,3"),
        ",1,3\n1,0,Inf\n3,Inf,0\n"
    );
    paths("a b -1\nb a 0\nb c 0\nc d 0\nd b -2\n", "--no-through a")
        .fails(&["b -> c -> d -> b weighs -2"]);
}

#[test]
fn a_distance_at_the_limit_is_kept() {
    assert_eq!(distances(LINE, "--limit 3 --sources 1"), ",1,2,3,4,9\n1,0,1,3,Inf,Inf\n");
    let found = paths(LINE, "--limit 3 --from 1 --to 4").json();
    assert!(found["unreachable_pairs"] == 17 && found["distance_sum"] == 6.0, "{found}");
    assert!(found["mean_distance"] == 2.0 && found["path"].is_null(), "{found}");
    assert_eq!(paths(LINE, "--limit -1").json()["unreachable_pairs"], 25);
}

#[test]
fn pairs_get_one_distance_each() {
    let folder = |pairs: &str| Folder::new().with("in", LINE).with("pairs", pairs);
    for pairs in [
        "1 4\n9 1\n2 2\n",
        "home,work\n1,4\n9,1\n2,2\n",
        "Commutes\n\ndestination;trips;origin\r\n4;7;1\r\n1;7;9\r\n2;7;2\r\n",
        ",from,to\n0,1.0,4\n1,9.0,1\n2,2.0,2\n",
    ] {
        let found = folder(pairs).run("paths in --pairs pairs --json").json();
        assert_eq!(found["pair_distances"], json!([7.0, null, 0.0]), "{pairs:?}");
        assert!(found["unreachable_pairs"] == 1 && found["mean_distance"] == 7.0, "{found}");
    }
    let listed = folder("1 4\n9 1\n");
    assert!(listed.run("paths in --pairs pairs").quiet().contains("\n1 -> 4             7\n"));
    listed.run("paths in --pairs pairs -o out.csv").quiet();
    assert_eq!(listed.text("out.csv"), "from,to,distance\n1,4,7\n9,1,Inf\n");
    listed.run("paths in --pairs pairs -o out.npy").quiet();
    assert_eq!(listed.npy("out.npy"), (vec![2], vec![7.0, f64::INFINITY]));
    listed.run("paths in --pairs pairs -o out.png").fails(&["no table to draw"]);

    folder("1,4\n2,77\n")
        .run("paths in --pairs pairs")
        .fails(&["pairs: line 2", "no vertex \"77\""]);
    folder("0,1,4\n1,2,3\n")
        .run("paths in --pairs pairs")
        .fails(&["line 1", "a pair is two cells"]);
    folder("from to\n1 1 4\n").run("paths in --pairs pairs").fails(&["line 2", "the header has 2"]);
}

#[test]
fn a_row_of_pairs_is_never_taken_for_a_header() {
    let run = |network: &str, pairs: &str| {
        Folder::new().with("in", network).with("pairs", pairs).run("paths in --json --pairs pairs")
    };
    let network = "from,to,minutes\nStart Point,West End,3\n";
    let found = run(network, "id,from,to\n7,Start Point,West End\n8,West End,West End\n").json();
    assert_eq!(found["pair_distances"], json!([3.0, 0.0]));
    run(network, "Start Pont,West End\nWest End,West End\n").fails(&["no vertex \"Start Pont\""]);
    run(LINE, "l,4\n2,3\n").fails(&["line 1", "no vertex \"l\""]);
}

#[test]
fn a_route_alone_takes_one_search() {
    // All pairs of so many vertices would take hours.
    let found =
        paths("p sp 3000000 2\na 1 2 5\na 2 3000000 6\n", "--from 1 --to 3000000 --route-only")
            .json();
    assert!(found["distance"] == 11.0 && found["method"] == "dijkstra", "{found}");
    assert_eq!(found["path"], json!(["1", "2", "3000000"]));
    assert_eq!(found.get("distance_sum"), None);
}

#[test]
fn every_method_agrees_with_the_reference() {
    const N: usize = 150;
    let graph = Graph::<f64>::random(N, 0.02, 3, |_| 2.0);
    let cells = (0..N * N).map(|cell| (cell / N, cell % N));
    let arcs = cells.filter(|&(i, j)| i == j || graph.weight(i, j).is_finite());
    let file: String = arcs.map(|(i, j)| format!("{i} {j} 2\n")).collect();
    let expected: Vec<_> =
        (0..N).flat_map(|from| distances_from(from, N, |i, j| graph.weight(i, j))).collect();
    let sum: f64 = expected.iter().filter(|it| it.is_finite()).sum();

    let folder = Folder::new().with("in", file);
    for method in ["dense", "elimination", "sweeps", "breadth-first", "dijkstra"] {
        for output in ["", "-o out.npy"] {
            let found = folder
                .run(&format!("paths in --header no --json --method {method} {output}"))
                .json();
            assert!(found["method"] == method && found["distance_sum"] == sum, "{found}");
        }
        assert_eq!(folder.npy::<f64>("out.npy").1, expected, "{method}");
    }
    paths(LINE, "--method breadth-first").fails(&["one weight"]);
}
