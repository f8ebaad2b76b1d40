//! Edge lists: their columns, headers and names.

use crate::run::{distances, paths};
use serde_json::json;

const CHAIN: &str = ",a,b,c\na,0,2,7\nb,Inf,0,5\nc,Inf,Inf,0\n";

#[test]
fn the_lightest_of_parallel_arcs_wins() {
    for file in ["0 1 2\n0 1 7\n", "0 1 7\n0 1 2\n"] {
        assert_eq!(distances(file, ""), ",0,1\n0,0,2\n1,Inf,0\n");
        assert_eq!(paths(file, "").json()["edges"], 1);
    }
}

#[test]
fn undirected_edges_run_both_ways() {
    assert_eq!(distances("2 0 6\n2 1 1\n", "--undirected"), ",0,1,2\n0,0,7,6\n1,7,0,1\n2,6,1,0\n");
}

#[test]
fn columns_are_found_by_their_names() {
    for file in [
        "a,b,2\nb,c,5\n",
        "from,to,travel_time\na,b,2\nb,c,5\n",
        "Minutes;To Stop;From Stop\n2;b;a\n5;c;b\n",
        "FromNodeId\tToNodeId\tw\na\tb\t2\nb\tc\t5\n",
        ",source,target,cost\n0,a,b,2\n1,b,c,5\n",
        "Source,Target,Type,Id,Year,Weight\na,b,Directed,1,1990,2\nb,c,Directed,2,1991,5\n",
        "von nach Dauer\na b 2\nb c 5\n",
        "% header\n# more\na \t b\t\t2  # fast\n b c 5\n",
        "a b\t2\nb c\t5\n",
    ] {
        assert_eq!(distances(file, ""), CHAIN, "{file}");
    }
}

#[test]
fn more_than_three_columns_need_a_choice() {
    let file = "from,to,km,minutes\na,b,9,2\nb,c,9,5\n";
    paths(file, "").fails(&["line 1", "\"km\", \"minutes\"", "--columns"]);
    assert_eq!(distances(file, "--columns FROM,to,minutes"), CHAIN);
    assert_eq!(distances(file, "--columns 1,2,4"), CHAIN);
    assert_eq!(distances("2 x b a\n5 y c b\n", "--columns 4,3,1"), CHAIN);
    assert_eq!(paths(file, "--columns from,to").json()["diameter"], 2.0);
    assert_eq!(paths(file, "--unweighted").json()["diameter"], 2.0);
    paths("a b 9 2\nb c 9 5\n", "").fails(&["4 columns", "--columns"]);
    paths("1 2 9 2\n2 3 9 5\n", "").fails(&["square", "--columns"]);
    paths(file, "--columns from,to,hours").fails(&["no header names", "hours"]);
    paths("p sp 1 0\n", "--columns 1,2").fails(&["only for edge lists"]);
}

#[test]
fn edges_with_no_weight_count_one() {
    for file in ["1 2\n2 3\n3 4\n", "person,friend\n1,2\n2,3\n3,4\n", "ann bob\nbob cy\ncy di\n"] {
        assert_eq!(paths(file, "").json()["distance_sum"], 10.0, "{file}");
    }
    assert_eq!(paths("a b likes\nb c knows\n", "--unweighted").json()["distance_sum"], 4.0);
}

#[test]
fn a_doubtful_first_row_is_not_guessed() {
    let file = "person,friend\nann,bob\nbob,cy\n";
    paths(file, "").fails(&["line 1", "--header yes"]);
    assert_eq!(paths(file, "--header yes").json()["vertices"], 3);
    assert_eq!(paths(file, "--header no").json()["vertices"], 5);
    paths("start,end\nend,home\n", "").fails(&["line 1", "--header no"]);
    paths("a,b,far\nb,c,5\n", "").fails(&["line 1", "\"b\" is also a vertex"]);
    paths("x,y\nb,c,5\nc,d,1\n", "").noted("line 1 is not as long");
    paths("a,b,1\nb,c\n", "").fails(&["line 1", "also a vertex"]);
}

#[test]
fn numbered_vertices_are_sorted_and_keep_their_numbers() {
    let expected = ",9,10,5000000000\n9,0,Inf,Inf\n10,3,0,1\n5000000000,2,Inf,0\n";
    assert_eq!(distances("10 5000000000 1\n5000000000 9 2\n", ""), expected);
    assert_eq!(distances("1.0e+01 5e9 1\n5000000000.0 9.0 2\n", ""), expected);
    let beyond_f64 = "9007199254740993 9007199254740992 4\n";
    assert_eq!(paths(beyond_f64, "").json()["vertices"], 2);
    assert_eq!(paths("-1 -2 4\n", "--from -1 --to -2").json()["path"], json!(["-1", "-2"]));
}

#[test]
fn names_may_hold_anything() {
    let file = "\"Cove, Bay\", \"Say \"\"hi\"\"\",1\n\"Say \"\"hi\"\"\",\"two\nlines\",1\n\"two\nlines\",港,1\n";
    let route = paths(file, "--from Cove,_Bay --to 港").json();
    assert_eq!(route["path"], json!(["Cove, Bay", "Say \"hi\"", "two\nlines", "港"]));
    assert_eq!(paths("\"New Town\" Old 4\n", "--from new_town --to Old").json()["distance"], 4.0);
    assert_eq!(paths("a,Ren\u{e9},1\nRene\u{301},b,1\n", "").json()["vertices"], 3);
}

#[test]
fn doubtful_names_are_pointed_out() {
    let file = "a,Hut,1\nHUT,b,1\n";
    assert_eq!(paths(file, "").noted("--merge-similar-names")["vertices"], 4);
    assert_eq!(paths(file, "--merge-similar-names").json()["diameter"], 2.0);
    paths("a,#N/A,1\n#N/A,b,1\n", "").noted("looks like a missing value");
    paths("a,#go,1\n#go,b,1\n", "").noted("put quotes round");
}

#[test]
fn a_bad_row_is_refused_with_its_line() {
    for (row, cause) in [
        ("c,d,fast", "\"fast\" is not a number"),
        ("c,d,", "a number is missing"),
        ("c,d,NaN", "NaN is no weight"),
        ("c,d,-inf", "-Inf is no weight"),
        ("c,d,1e999", "too large"),
        ("c,d,1,5", "4 cells"),
        ("Total,,7", "a vertex is missing"),
        ("\"c,d,1", "never closed"),
    ] {
        paths(format!("from,to,w\r\n\r\na,b,2\r\n# c\r\nb,c,5\r\n{row}\r\n"), "")
            .fails(&["line 6", cause]);
    }
    paths(b"a,b,1\nb,Z\xfcrich,2\n", "").fails(&["line 2", "UTF-8"]);
    paths("from,to,w\n", "").fails(&["no edge"]);
    paths("", "").fails(&["standard input", "no data"]);
}
