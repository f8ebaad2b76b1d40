//! Runs the commands of the planner's walk-through, and compares what they print with the page.

use crate::run::{Folder, Outcome};
use std::path::Path;
use std::process::{Command, Stdio};

/// The time and the hardware differ from run to run.
fn lasting(text: &str) -> Vec<&str> {
    text.lines().filter(|line| !line.starts_with("solved on")).collect()
}

#[test]
fn every_command_prints_what_the_page_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = Folder::new();
    for file in root.join("examples/data/wendmouth").read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), folder.path(file.file_name().to_str().unwrap())).unwrap();
    }
    let programs = Path::new(env!("CARGO_BIN_EXE_ferrokern")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());

    let page = std::fs::read_to_string(root.join("docs/planner.md")).unwrap();
    let blocks: Vec<_> = page.split("```").skip(1).step_by(2).collect();
    assert!(blocks.len() >= 12, "the page has lost its commands");
    let of_kind = |kind| blocks.iter().filter_map(move |block| block.strip_prefix(kind));
    let steps: Vec<_> = of_kind("sh\n").collect();
    // One shell runs them all, as the reader's does.
    let mut shell = Command::new("sh");
    shell.args(["-ec", &steps.join("echo NEXT\n")]).current_dir(folder.path("")).env("PATH", &path);
    shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let printed = Outcome::of(&mut shell, b"").quiet();

    assert_eq!(of_kind("text\n").count(), steps.len());
    for (printed, shown) in printed.split("NEXT\n").zip(of_kind("text\n")) {
        let (mut printed, mut shown) = (lasting(printed), lasting(shown));
        if let Some(dots) = shown.iter().position(|&line| line == "...") {
            shown.remove(dots);
            printed.drain(dots..dots + printed.len().saturating_sub(shown.len()));
        }
        assert_eq!(printed, shown);
    }
}
