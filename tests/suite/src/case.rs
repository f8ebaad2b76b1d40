//! How cases are listed, and the checks that all of them use.

use crate::rig::Rig;
use ferrokern::{Error, ErrorKind, Result};
use ferrokern_test_support::Number;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::fmt::Debug;

/// Where a case runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runs {
    /// On every target, once with host memory and once more, if there is any, with device memory.
    InBothMemories,
    /// On every target, with host memory.
    OnHost,
}

pub struct Case {
    pub module: &'static str,
    pub name: &'static str,
    #[expect(dead_code)]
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
