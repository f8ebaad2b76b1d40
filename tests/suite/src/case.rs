//! How cases are listed, and the checks that all of them use.

use crate::rig::Rig;
use ferrokern::{Error, ErrorKind, Result};
use ferrokern_test_support::{Number, emulator};
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Where a case runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runs {
    /// On every target, once with host memory and once more, if there is any, with device memory.
    InBothMemories,
    /// On every target, with host memory.
    OnHost,
    /// On every target, in a process that has not used the library yet.
    InNewProcess,
    /// On the emulator and the GPU, with device memory.
    OnDevice,
    /// As `OnDevice`, while no other case runs.
    Alone,
    /// As `OnDevice`, in a process that has not used the library yet.
    OnFreshDevice,
    /// As `Alone`. On a GPU, only when the filter starts with its module's name, or with `--ignored`.
    OnRequest,
    /// On the emulator, whose controls it uses.
    OnEmulator,
    /// On the GPU, with device memory.
    OnGpu,
    /// Where the machine has no driver.
    WithoutDriver,
}

pub struct Case {
    pub module: &'static str,
    pub name: &'static str,
    pub runs: Runs,
    pub run: fn(&Rig),
}

/// Defines `CASES` from lines of `Runs: function;` or `Runs: function<each, type>;`.
macro_rules! cases {
    ($($runs:ident: $function:ident $(<$($type:ident),*>)?;)*) => {
        pub const CASES: &[$crate::case::Case] = cases!(@list [] $(($runs $function $($($type)*)?))*);
    };
    (@list [$($done:expr),*]) => { &[$($done),*] };
    (@list [$($done:expr),*] ($runs:ident $function:ident) $($rest:tt)*) => {
        cases!(@list [$($done,)* cases!(@one $runs, stringify!($function), $function)] $($rest)*)
    };
    (@list [$($done:expr),*] ($runs:ident $function:ident $($type:ident)+) $($rest:tt)*) => {
        cases!(@list [$($done,)* $(cases!(
            @one $runs, concat!(stringify!($function), "::", stringify!($type)), $function::<$type>
        )),+] $($rest)*)
    };
    (@one $runs:ident, $name:expr, $run:expr) => {
        $crate::case::Case { module: module_path!(), name: $name, runs: $crate::case::Runs::$runs, run: $run }
    };
}

/// If the rest of the scope panics, says what it was trying.
macro_rules! trying {
    ($($what:tt)*) => {
        let _trying = $crate::case::Trying(format!($($what)*));
    };
}

pub struct Trying(pub String);

impl Drop for Trying {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("  while trying {}", self.0);
        }
    }
}

/// Runs `test` on `cases` inputs, the same ones each time, and shrinks one that fails.
pub fn for_all<S: Strategy>(cases: u32, inputs: S, test: impl Fn(S::Value)) {
    let mut runner = TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 16,
        failure_persistence: None,
        ..Config::default()
    });
    let passes = |input| {
        test(input);
        Ok(())
    };
    runner.run(&inputs, passes).unwrap_or_else(|failure| panic!("{failure}"));
}

/// Checks the kind of an error, and that its message has `words` in it.
#[track_caller]
pub fn assert_fails<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) -> Error {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "{words:?} is not in: {error}");
    error
}

#[track_caller]
pub fn assert_invalid<T: Debug>(result: Result<T>, words: &str) {
    assert_fails(result, ErrorKind::InvalidInput, words);
}

#[track_caller]
pub fn assert_same_bits<T: Number>(actual: &[T], expected: &[T], what: &str) {
    assert_eq!(actual.len(), expected.len(), "{what}");
    if let Some(at) = actual.iter().zip(expected).position(|(a, b)| a.bits() != b.bits()) {
        panic!(
            "{what}: element {at} of {} is {:?}, not {:?}",
            actual.len(),
            actual[at],
            expected[at]
        );
    }
}

/// Runs `work` in a forked child, which an alarm ends if it hangs.
pub fn in_fork(work: impl FnOnce()) {
    ask_fork(|| {
        work();
        true
    });
}

/// As [`in_fork`], with an answer.
pub fn ask_fork(work: impl FnOnce() -> bool) -> bool {
    const PANICKED: i32 = 2;
    // SAFETY: the child runs only `work`, whose safety after a fork is part of what is tested.
    let status = unsafe {
        let (child, mut status) = (libc::fork(), 0);
        if child == 0 {
            libc::alarm(120);
            libc::_exit(catch_unwind(AssertUnwindSafe(work)).map_or(PANICKED, i32::from));
        }
        assert_eq!(libc::waitpid(child, &mut status, 0), child);
        status
    };
    let answer = libc::WEXITSTATUS(status);
    assert!(libc::WIFEXITED(status) && answer != PANICKED, "the child failed or hung: {status:#x}");
    answer == 1
}

/// Checks that the emulator saw no violation, and that everything has been given back. A kernel
/// stays loaded until the process ends.
pub fn assert_emulator_is_clean() {
    assert!(!emulator::is_broken(), "the emulator reported a violation");
    let mut live = emulator::live();
    let kernels = emulator::launches().into_values().filter(|&launches| launches > 0).count();
    assert!(
        live.remove("modules").unwrap() <= kernels as u64,
        "a module leaked, or was never used"
    );
    assert!(live.values().all(|&count| count == 0), "something leaked: {live:?}");
}
