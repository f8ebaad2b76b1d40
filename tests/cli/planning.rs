//! Values along the paths, demand, figures for each vertex, and lists.

use crate::run::{Folder, paths, sample};
use serde_json::json;

/// The fast way from a to c is the long one.
const ROADS: &str = "from,to,minutes,km,toll\na,b,1,5,0.5\nb,c,1,5,0\na,c,3,1,0\na,b,2,1,0\n";

fn roads() -> Folder {
    Folder::new().with("in", ROADS)
}

#[test]
fn values_are_summed_along_the_shortest_paths() {
    let folder = roads();
    let found = folder
        .run("paths in --along km --along toll --json -o t.csv --list l.csv --from a --to c")
        .json();
    assert_eq!([&found["along_sum"], &found["along"]], [&json!([20.0, 1.0]), &json!([10.0, 0.5])]);
    assert_eq!(folder.text("t.csv"), ",a,b,c\na,0,1,2\nb,Inf,0,1\nc,Inf,Inf,0\n");
    assert_eq!(folder.text("t.km.csv"), ",a,b,c\na,0,5,10\nb,Inf,0,5\nc,Inf,Inf,0\n");
    assert_eq!(folder.text("t.toll.csv"), ",a,b,c\na,0,0.5,0.5\nb,Inf,0,0\nc,Inf,Inf,0\n");
    let list = "from,to,distance,km,toll\na,a,0,0,0\na,b,1,5,0.5\na,c,2,10,0.5\nb,b,0,0,0\nb,c,1,5,0\nc,c,0,0,0\n";
    assert_eq!(folder.text("l.csv"), list);

    assert_eq!(paths(ROADS, "--weight km --along minutes").json()["along_sum"], 6.0);
    assert_eq!(paths(ROADS, "--weight minutes --along km --limit 1").json()["along_sum"], 10.0);
    assert_eq!(
        paths(sample("town_net.tntp"), "--along length --sources 1 --targets 2").json()["along_sum"],
        0.7
    );
}

#[test]
fn a_value_that_cannot_be_summed_is_named() {
    paths(ROADS, "--weight minutes --along miles").fails(&["miles"]);
    paths("from,to,minutes,km\na,b,1,Inf\n", "--along km")
        .fails(&["\"km\" is Inf", "from \"a\" to \"b\""]);
}

#[test]
fn a_column_s_name_cannot_lead_out_of_the_folder_or_become_a_formula() {
    let folder = Folder::new().with("in", "from,to,weight,=km/h\na,b,1,2\n");
    folder.run("paths in --along =km/h -o t.npy --list l.csv").quiet();
    assert_eq!(folder.names(), ["in", "l.csv", "t._km_h.npy", "t.npy"]);
    assert!(folder.text("l.csv").starts_with("from,to,distance,'=km/h\n"));
}

#[test]
fn demand_in_each_form_gives_the_same_mean() {
    let folder = Folder::new().with("in", sample("town_net.tntp"));
    for trips in [
        "<NUMBER OF ZONES> 3\n<END OF METADATA>\nOrigin 1\n1 : 5; 2 : 10; 3 : 20;\nOrigin 3\n2 : 5;\n",
        "from,to,trips\n1,3,15\n3,2,5\n1,2,10\n1,1,5\n1,3,5\n",
        "Morning peak\r\norigin;destination;trips\r\n1;1;5,0\r\n1;2;10,0\r\n1;3;20,0\r\n3;2;5,0\r\n",
        ",1,2,3\n1,5,10,20\n2,0,0,0\n3,,5,0\n",
    ] {
        std::fs::write(folder.path("trips"), trips).unwrap();
        for options in ["", "--zones", "--zones 3,1-3", "--limit 99", "-o out.npy"] {
            let found = folder.run(&format!("paths in --json --demand trips {options}")).json();
            let figures = ["total", "unreachable", "weighted_mean"]
                .map(|key| &found[format!("demand_{key}")]);
            assert_eq!(figures, [40.0, 0.0, 237.5 / 40.0], "{trips:?} {options}");
        }
    }
}

#[test]
fn a_doubt_about_the_demand_names_its_own_option() {
    let folder = roads().with("trips", "0 2 6\n0 0 0\n0 0 0\n");
    let run =
        |options| folder.run(&format!("paths in --weight minutes --json --demand trips {options}"));
    run("").fails(&["trips", "--demand-format matrix"]);
    assert_eq!(run("--demand-format matrix").json()["demand_weighted_mean"], 1.75);
    assert_eq!(run("--demand-format matrix --zones a,c,b").json()["demand_weighted_mean"], 1.25);
}

#[test]
fn trips_that_cannot_be_made_are_reported() {
    let run = |trips: &str, options: &str| {
        let folder = roads().with("trips", format!("from,to,trips\n{trips}"));
        folder.run(&format!("paths in --weight minutes --json --demand trips {options}"))
    };
    let found = run("a,c,3\nc,a,7\n", "").noted("7 trips have no path");
    assert_eq!(
        [&found["demand_total"], &found["demand_unreachable"], &found["demand_weighted_mean"]],
        [10.0, 7.0, 2.0]
    );
    assert!(
        run("a,c,3\n", "--limit 1").noted("from \"a\" to \"c\"")["demand_weighted_mean"].is_null()
    );
    let found = run("a,c,3\nb,c,4\n", "--sources a").noted("4 trips do not go from a source");
    assert_eq!([&found["demand_total"], &found["demand_left_out"]], [3.0, 4.0]);
    run("a,c,3\na,z,1\n", "").fails(&["trips", "no vertex \"z\""]);
    run("a,c,-3\n", "").fails(&["line 2", "-3 is no number of trips"]);
}

#[test]
fn each_source_gets_its_figures() {
    let expected = "vertex,reached,mean_distance,eccentricity,closeness\n\
        a,2,2,3,0.5\nb,1,2,2,0.25\nc,0,NaN,NaN,0\n";
    let folder = Folder::new().with("in", "a b 1\nb c 2\n");
    for options in ["", "--method sweeps", "--limit 9", "--sources a,b,c -o out.npy", "--type i32"]
    {
        folder.run(&format!("paths in --per-vertex v.csv {options}")).quiet();
        assert_eq!(folder.text("v.csv"), expected, "{options}");
    }
    folder.run("paths in --per-vertex v.npy --sources b --targets c").quiet();
    assert_eq!(folder.npy("v.npy"), (vec![1, 4], vec![1.0, 2.0, 2.0, 0.5]));
}

/// A one-way street of `n` vertices, in which the distance from i to j is j - i.
fn street(n: usize) -> Folder {
    let arcs: String = (1..n).map(|tail| format!("a {tail} {} 1\n", tail + 1)).collect();
    Folder::new().with("in", format!("p sp {n} {}\n{arcs}", n - 1))
}

#[test]
fn results_of_many_blocks_come_whole_and_in_order() {
    const N: usize = 3000;
    let folder = street(N);
    folder.run("paths in --type i32 -o d.npy --predecessors p.npy").quiet();
    let [distances, predecessors] =
        ["d.npy", "p.npy"].map(|name| std::fs::read(folder.path(name)).unwrap());
    for (from, to) in (0..N).flat_map(|from| [0, from, N / 2, N - 1].map(|to| (from, to))) {
        let cell = |file: &[u8]| {
            i32::from_ne_bytes(
                file.as_rchunks().1.iter().nth_back(N * N - 1 - from * N - to).copied().unwrap(),
            )
        };
        assert_eq!(cell(&distances), if to < from { i32::MAX } else { (to - from) as i32 });
        assert_eq!(cell(&predecessors), if to <= from { -1 } else { to as i32 - 1 });
    }

    folder.run("paths in --threads 3 --limit 9 --list l.csv").quiet();
    let near = (1..=N).flat_map(|from| {
        (from..=N.min(from + 9)).map(move |to| format!("{from},{to},{}", to - from))
    });
    assert!(folder.text("l.csv").lines().skip(1).eq(near));
}

#[test]
fn text_that_several_threads_print_comes_in_order() {
    const N: usize = 600;
    let folder = street(N);
    folder.run("paths in --threads 4 -o d.csv").quiet();
    let row = |from: usize| {
        let onward: String = (0..=N - from).map(|distance| format!(",{distance}")).collect();
        format!("{from}{}{onward}", ",Inf".repeat(from - 1))
    };
    assert!(folder.text("d.csv").lines().skip(1).eq((1..=N).map(row)));
}

#[test]
fn a_what_if_compares_every_block() {
    let folder = street(2100).with("changes", "change 2099 2100 5\n");
    let found = &folder.run("paths in --json --what-if changes").json()["what_if"];
    let sum = |side: &str| found[side]["distance_sum"].as_f64().unwrap();
    assert!(
        found["pairs_longer"] == 2099 && sum("after") - sum("before") == 4.0 * 2099.0,
        "{found}"
    );
}

#[test]
fn predecessors_of_some_sources_cover_every_vertex() {
    let folder = street(4);
    folder.run("paths in --zones 3,2 --predecessors p.csv").quiet();
    assert_eq!(folder.text("p.csv"), ",1,2,3,4\n3,,,,3\n2,,,2,3\n");
}

#[test]
fn a_result_that_the_disk_cannot_hold_is_refused_before_the_solve() {
    let folder = Folder::new().with("in", "p sp 12000000 1\na 1 2 1\n");
    for output in ["-o out.npy", "-o out.csv", "--predecessors out.npy"] {
        folder.run(&format!("paths in {output}")).fails(&["out.", "would take at least", "free"]);
    }
    assert_eq!(folder.names(), ["in"]);
}

#[test]
fn no_input_is_written_over() {
    let folder = roads().with("t.csv", "from,to,trips\na,b,1\n").with("t.km.npy", "a\n");
    folder.run("paths in --demand t.csv --list t.csv").fails(&["t.csv is named twice"]);
    folder
        .run("paths in --sources @t.km.npy --along km -o t.npy")
        .fails(&["t.km.npy is named twice"]);
}
