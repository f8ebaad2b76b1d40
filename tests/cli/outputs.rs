//! The files that `paths` writes.

use crate::run::{Folder, distances};
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

fn chain() -> Folder {
    Folder::new().with("in.csv", "a,b,2\nb,c,5\n")
}

#[test]
fn predecessors_by_name_or_by_index() {
    let folder = chain();
    folder.run("paths in.csv --predecessors p.CSV").quiet();
    assert_eq!(folder.text("p.CSV"), ",a,b,c\na,,a,b\nb,,,b\nc,,,\n");
    folder.run("paths in.csv --predecessors p.npy").quiet();
    assert_eq!(folder.npy::<i32>("p.npy"), (vec![3, 3], vec![-1, 0, 1, -1, -1, 1, -1, -1, -1]));
}

#[test]
fn the_heat_map_runs_from_purple_to_yellow_and_grey() {
    let folder = chain();
    folder.run("paths in.csv -o map.png").quiet();
    let file = std::io::Cursor::new(fs::read(folder.path("map.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let side = reader.next_frame(&mut pixels).unwrap().width as usize;
    let cell = |row: usize, column: usize| &pixels[(row * side + column) * (side / 3) * 3..][..3];
    assert_eq!([cell(0, 0), cell(0, 2), cell(2, 0)], [[68, 1, 84], [253, 231, 37], [200; 3]]);
}

#[test]
fn names_stay_text_in_a_spreadsheet_and_read_back() {
    let names = ["=SUM(A1)", "+1", "-x", "@home", "007", "1e5", "3/4", "\"#1\"", "5th Av", "12"];
    let file: String =
        names.windows(2).map(|pair| format!("{},{},1\n", pair[0], pair[1])).collect();
    let written = distances(file, "");
    let header = ",'=SUM(A1),'+1,'-x,'@home,'007,'1e5,'3/4,\"#1\",5th Av,12";
    assert_eq!(written.lines().next(), Some(header));
    assert_eq!(distances(&written, ""), written);
}

#[test]
fn a_failure_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::new().with("in", "a b -1\nb a 0\n").with("out.csv", "old");
    folder.run("paths in -o out.csv --predecessors new.npy").fails(&["negative cycle"]);
    assert_eq!(folder.text("out.csv"), "old");
    assert_eq!(folder.names(), ["in", "out.csv"]);
}

#[test]
fn ctrl_c_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::new().with("out.csv", "old");
    let mut child = folder.command("paths - -o out.csv").spawn().unwrap();
    let _open_input = child.stdin.take();
    while folder.names().len() < 2 {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let interrupt = format!("kill -INT {}", child.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!((folder.names(), folder.text("out.csv")), (vec!["out.csv".into()], "old".into()));
}

#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    let folder = chain().with("real.csv", "old");
    fs::set_permissions(folder.path("real.csv"), Permissions::from_mode(0o640)).unwrap();
    symlink("real.csv", folder.path("link.csv")).unwrap();
    folder.run("paths in.csv -o link.csv").quiet();
    assert!(folder.path("link.csv").is_symlink() && folder.text("real.csv").starts_with(",a,b,c"));
    assert_eq!(folder.path("real.csv").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn an_output_that_would_lose_data_is_refused() {
    let folder = chain();
    folder.run("paths in.csv -o ./in.csv").fails(&["in.csv is named twice"]);
    folder.run("paths in.csv -o a.npy --predecessors a.npy").fails(&["a.npy is named twice"]);
    folder.run("paths in.csv -o missing/a.npy").fails(&["cannot write missing/a.npy"]);
    assert_eq!(folder.names(), ["in.csv"]);
}
