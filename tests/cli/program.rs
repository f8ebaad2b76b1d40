//! What all commands share: usage, back ends and pipes. And `doctor`.

use crate::run::{Folder, Outcome};
use ferrokern_test_support::emulator;
use std::io::Write;

/// Hides any GPU from the driver.
fn without_gpu(folder: &Folder, arguments: &str, default_backend: &str) -> Outcome {
    let mut command = folder.command(arguments);
    Outcome::of(
        command.env("CUDA_VISIBLE_DEVICES", "").env("FERROKERN_BACKEND", default_backend),
        b"",
    )
}

#[test]
fn wrong_usage_exits_with_2() {
    for arguments in [
        "",
        "paths",
        "paths in --from a",
        "paths in --backend tpu",
        "paths in --format xml",
        "paths in --columns 1,1",
        "paths in -o out.xlsx",
        "paths in --predecessors out.png",
        "mean in --over diagonals",
        "mean in --window 3",
        "add in",
    ] {
        let outcome = Folder::new().run(arguments);
        assert!(
            outcome.status == Some(2) && !outcome.stderr.is_empty(),
            "{arguments}: {outcome:?}"
        );
    }
}

#[test]
fn a_missing_file_is_named() {
    Folder::new().run("paths gone.mtx").fails(&["gone.mtx", "No such file"]);
}

#[test]
fn cuda_never_falls_back_and_the_flag_beats_the_environment() {
    let folder = Folder::new().with("in", "0 1 5\n");
    for command in ["paths in", "mean in", "add in in", "doctor"] {
        for (flag, default, status) in
            [("--backend cuda", "cpu", 1), ("", "cuda", 1), ("--backend cpu", "cuda", 0)]
        {
            let outcome = without_gpu(&folder, &format!("{command} {flag}"), default);
            assert_eq!(outcome.status, Some(status), "{command} {flag}: {outcome:?}");
            assert_eq!(outcome.stderr.contains("driver"), status == 1, "{outcome:?}");
        }
    }
}

#[test]
fn doctor_checks_the_cpu_and_says_why_there_is_no_gpu() {
    let report = without_gpu(&Folder::new(), "doctor", "auto").quiet();
    for line in [
        "CPU instructions   ",
        "add on cpu         ok: u8 i32 i64 f32 f64\n",
        "mean on cpu        ok: u8 u16 i32 f32 f64\n",
        "paths on cpu       ok: i32 f32 f64\n",
        "batches on cpu     ok: i32 f32 f64\n",
        "GPU                not usable: ",
    ] {
        assert!(report.contains(line), "{line:?} in {report}");
    }
}

#[test]
fn doctor_and_paths_use_a_driver_that_is_there() {
    let folder = Folder::new().with("in", "a b 2\nb c 5\n");
    std::os::unix::fs::symlink(emulator::path(), folder.path("libcuda.so.1")).unwrap();
    let emulated = |arguments| {
        let mut command = folder.command(arguments);
        Outcome::of(
            command.env("LD_LIBRARY_PATH", folder.path("")).env("FERROKERN_PTX", "portable"),
            b"",
        )
    };
    let report = emulated("doctor").quiet();
    for line in ["CUDA 13.0", "ferrokern emulator", "sm_70", "paths on cuda      ok: i32 f32 f64"] {
        assert!(report.contains(line), "{line:?} in {report}");
    }
    let route = emulated("paths in --backend cuda --json --from a --to c").json();
    assert!(route["backend"] == "cuda" && route["distance"] == 7.0, "{route}");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new().with("in", "0 1 5\n");
    for arguments in ["paths -", "mean - --over columns", "add - in"] {
        let mut child = folder.command(arguments).spawn().unwrap();
        drop(child.stdout.take());
        child.stdin.take().unwrap().write_all(b"0 1 5\n").unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    }
}
