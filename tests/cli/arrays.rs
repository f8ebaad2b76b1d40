//! `mean` and `add`.

use crate::run::{Folder, Outcome, npy, piped, sample};
use npyz::Order;
use serde_json::json;

fn mean(input: impl AsRef<[u8]>, options: &str) -> Outcome {
    piped(&format!("mean - {options}"), input)
}

fn pair(a: impl AsRef<[u8]>, b: impl AsRef<[u8]>) -> Folder {
    Folder::new().with("a", a).with("b", b)
}

#[test]
fn means_of_everything_of_rows_and_of_columns() {
    for file in [
        b"1 2 3\n4 5 6\n".to_vec(),
        b"1,0;2,0;3\n4;5;6e0\n".to_vec(),
        npy("|u1", Order::C, &[2, 3], &[1_u8, 2, 3, 4, 5, 6]),
        npy(">u2", Order::C, &[2, 3], &[1_u16, 2, 3, 4, 5, 6]),
        npy("<i8", Order::C, &[2, 3], &[1_i64, 2, 3, 4, 5, 6]),
        npy("<f4", Order::Fortran, &[2, 3], &[1.0_f32, 4.0, 2.0, 5.0, 3.0, 6.0]),
    ] {
        assert_eq!(mean(&file, "").quiet(), "3.5\n");
        assert_eq!(mean(&file, "--over rows").quiet(), "2\n5\n");
        assert_eq!(mean(&file, "--over columns --json").json()["mean"], json!([2.5, 3.5, 4.5]));
        assert_eq!(mean(&file, "--window 1:,:2").quiet(), "4.5\n");
    }
    assert_eq!(mean("1\n2\n6\n", "--json").json()["mean"], 3.0);
    assert_eq!(mean("1 inf\n", "").quiet(), "Inf\n");
    assert_eq!(mean("5000000000 1\n", "").quiet(), "2500000000.5\n");
}

#[test]
fn names_are_left_out_of_a_mean_and_printed_beside_it() {
    let rows = mean(sample("rainfall.csv"), "--over rows --window 1:,0:2").quiet();
    assert_eq!(rows, "Hithe              159.75\nKelpie             205.125\n");
    for file in ["x,y\n1,2\n3,6\n", ",x,y\n0,1,2\n1,3,6\n", "x,who,y\n1,ann,2\n3,bob,6\n"] {
        assert_eq!(
            mean(file, "--over columns").quiet(),
            "x                  2\ny                  4\n"
        );
    }
    assert_eq!(mean(",0,1\n0,1,2\n1,3,6\n", "").quiet(), "3\n");
    assert_eq!(mean("who,x,remark\nann,1,ok\nbob,3,\n", "--json").noted("column 3")["mean"], 2.0);

    let years = "town,2023,2024\nAlba,1,5\n";
    assert_eq!(mean(years, "--json").noted("--header no")["mean"], 3.0);
    assert_eq!(mean(years, "--header yes").quiet(), "3\n");
}

#[test]
fn a_mean_refuses_what_would_skew_it() {
    mean("1,2\n3,\n5,6\n", "").fails(&["line 2, column 2", "missing"]);
    mean("n/a,2\n3,4\n", "").fails(&["line 1, column 1", "n/a"]);
    mean("1,2\n#N/A,4\n", "").fails(&["line 2, column 1", "#N/A"]);
    mean("1 2\n3 4\n5 6 7\n", "").fails(&["line 3", "3 cells"]);
    mean("a,1\nb,2\nTotal,3\n", "").fails(&["line 3", "totals"]);
    mean("1 2\n3 4\n", "--window 0:3,:").fails(&["window 0:3,0:2", "2 x 2"]);
    mean(npy::<f64>("<f8", Order::C, &[0, 5], &[]), "").fails(&["mean of nothing"]);
    mean(npy("<f8", Order::C, &[1, 1, 1], &[1.0]), "").fails(&["1 x 1 x 1"]);
    mean(sample("ferries.mtx"), "").fails(&["ferrokern paths"]);
}

#[test]
fn text_is_added_exactly() {
    assert_eq!(pair("1 2\n3 4\n", "x;y\n0,5;1\n2;3\n").run("add a b").quiet(), "1.5,3\n5,7\n");
    assert_eq!(pair("9007199254740993\n", "2\n").run("add a b").quiet(), "9007199254740995\n");
    let folder = pair("1 2\n", "3 4\n");
    assert_eq!(folder.run("add a b -o sum.csv").quiet(), "");
    assert_eq!(folder.text("sum.csv"), "4,6\n");
}

#[test]
fn a_sum_keeps_its_type_and_shape_or_widens() {
    let bytes = npy("|u1", Order::C, &[2], &[200_u8, 1]);
    let folder = pair(&bytes, &bytes);
    folder.run("add a b -o sum.npy").quiet();
    assert_eq!(folder.npy::<u8>("sum.npy"), (vec![2], vec![144, 2]));
    assert_eq!(pair(&bytes, "100\n-2\n").run("add a b").quiet(), "300,-1\n");

    let cube = |order, cells| npy::<f32>("<f4", order, &[2, 1, 3], cells);
    let rows = cube(Order::C, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let folder = pair(rows, cube(Order::Fortran, &[10.0, 40.0, 20.0, 50.0, 30.0, 60.0]));
    folder.run("add a b -o sum.npy").quiet();
    assert_eq!(
        folder.npy::<f32>("sum.npy"),
        (vec![2, 1, 3], vec![11.0, 22.0, 33.0, 44.0, 55.0, 66.0])
    );
}

#[test]
fn arrays_that_do_not_match_are_not_added() {
    pair("1 2\n", "1\n2\n").run("add a b").fails(&["a is 1 x 2", "b is 2 x 1"]);
    pair("x,y\n1,2\n", "y,x\n1,2\n").run("add a b").fails(&["columns in different orders"]);
    piped("add - -", "1\n").fails(&["only one"]);
}
