//! `mean` with weights, or of the finite cells alone.

use crate::run::{Folder, Outcome, npy, piped};
use npyz::Order;
use serde_json::json;

const MINUTES: &str = ",Alba,Brae,Cove\nAlba,0,10,Inf\nBrae,20,0,4\n";
const TRIPS: &str = ",Alba,Brae,Cove\nAlba,0,30,5\nBrae,10,0,0\n";

fn mean(matrix: impl AsRef<[u8]>, weights: impl AsRef<[u8]>, options: &str) -> Outcome {
    let folder = Folder::new().with("matrix", matrix).with("trips", weights);
    folder.run(&format!("mean matrix --weights trips {options}"))
}

#[test]
fn the_counted_weight_is_reported() {
    assert_eq!(mean(MINUTES, TRIPS, "").quiet(), "Inf (weight 45)\n");
    assert_eq!(mean(MINUTES, TRIPS, "--finite-only").quiet(), "12.5 (weight 40)\n");
    assert_eq!(
        mean(MINUTES, TRIPS, "--finite-only --over rows").quiet(),
        "Alba               10 (weight 30)\nBrae               20 (weight 10)\n"
    );
    let columns = mean(MINUTES, TRIPS, "--finite-only --over columns --json").json();
    assert_eq!(columns["mean"], json!([20.0, 10.0, null]));
    assert_eq!(columns["counted"], json!([10.0, 30.0, 0.0]));
}

#[test]
fn cells_that_are_not_finite_can_be_left_out_without_weights() {
    let unreachable = npy("<i4", Order::C, &[3], &[1, i32::MAX, 4]);
    for file in [b"1 inf 4\n".to_vec(), b"1 2147483647 4\n".to_vec(), unreachable] {
        let result = piped("mean - --finite-only --json", file).json();
        assert_eq!([&result["mean"], &result["counted"]], [2.5, 2.0]);
    }
}

#[test]
fn one_list_of_weights_serves_every_row_or_column() {
    let matrix = "1 2 3\n5 6 7\n";
    for row in
        [b"3 0 1\n".to_vec(), b"3\n0\n1\n".to_vec(), npy("|u1", Order::C, &[3], &[3_u8, 0, 1])]
    {
        assert_eq!(mean(matrix, row, "--over rows --json").json()["mean"], json!([1.5, 5.5]));
    }
    assert_eq!(mean(matrix, "1\n3\n", "").quiet(), "5 (weight 12)\n");
}

#[test]
fn a_window_cuts_the_weights_too() {
    assert_eq!(mean(MINUTES, TRIPS, "--window :1,1:2").quiet(), "10 (weight 30)\n");
    assert_eq!(mean("1 2 3\n5 6 7\n", "9 3 1\n", "--window 1:,1:").quiet(), "6.25 (weight 4)\n");
}

#[test]
fn weights_that_do_not_fit_are_refused() {
    mean(MINUTES, "1 2\n3 4\n", "").fails(&["trips is 2 x 2", "2 x 3"]);
    mean(MINUTES, "Brae,Alba,Cove\n1,2,3\n", "").fails(&["same columns", "another order"]);
    mean(MINUTES, TRIPS.replace("10", "-10"), "--window 1:,:")
        .fails(&["trips", "row \"Brae\", column \"Alba\" is -10"]);
    mean("1 2\n", npy("<f4", Order::C, &[2], &[1.0, f32::NAN]), "").fails(&["column 2 is NaN"]);
    piped("mean - --weights -", "1\n").fails(&["only one"]);
}
