//! Loads the stand-in driver, and works its controls.

use libloading::Library;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

/// Counts by name.
pub type Counts = BTreeMap<&'static str, u64>;

// SAFETY: loading it runs nothing.
static EMULATOR: LazyLock<Library> = LazyLock::new(|| unsafe { Library::new(path()) }.unwrap());

macro_rules! control {
    ($name:ident as $type:ty) => {
        // SAFETY: this is its type in the emulator's controls.rs, which the same compiler built.
        *unsafe { EMULATOR.get::<$type>(stringify!($name)) }.unwrap()
    };
}

/// Where Cargo puts the library for a test that has `ferrokern-emulator` as a dev-dependency.
pub fn path() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("libferrokern_emulator.so")
}

/// Makes it this process's `libcuda.so.1`. Call it before anything looks for the driver.
pub fn load() {
    LazyLock::force(&EMULATOR);
}

/// Makes one driver call return `code`, once `after` of them have succeeded. `None` counts calls
/// of every name.
pub fn fail(call: Option<&str>, after: u64, code: i32) {
    control!(ferrokern_emulator_fail as fn(&str, u64, i32))(call.unwrap_or(""), after, code);
}

/// Undoes [`fail`], and names the call that failed, if one did.
pub fn stop_failing() -> Option<&'static str> {
    control!(ferrokern_emulator_stop_failing as fn() -> Option<&'static str>)()
}

/// Whether the emulator has reported a violation.
pub fn is_broken() -> bool {
    control!(ferrokern_emulator_is_broken as fn() -> bool)()
}

/// A changed setting, which goes back when this is dropped.
#[must_use]
#[derive(Debug)]
pub struct Setting(&'static str, u64);

/// Sets `memory` (bytes), `multiprocessors`, `clock_khz`, `f64_ratio`, `memory_pools` (0 for none),
/// `compute_capability` (as 90), `driver_version` (as 13000) or `every_result` (a code that every
/// call returns).
pub fn set(name: &'static str, value: u64) -> Setting {
    Setting(name, swap(name, value))
}

impl Drop for Setting {
    fn drop(&mut self) {
        swap(self.0, self.1);
    }
}

fn swap(name: &str, value: u64) -> u64 {
    control!(ferrokern_emulator_set as fn(&str, u64) -> Option<u64>)(name, value)
        .expect("no such setting")
}

/// How often each driver call has been made.
pub fn calls() -> Counts {
    counts("calls")
}

/// How often each kernel has run, with 0 for those that never have.
pub fn launches() -> Counts {
    counts("launches")
}

/// How much there is of each thing that has to be freed.
pub fn live() -> Counts {
    counts("live")
}

/// How much each of the counts grows while `work` runs.
pub fn growth(counts: fn() -> Counts, work: impl FnOnce()) -> Counts {
    let before = counts();
    work();
    counts().into_iter().map(|(name, now)| (name, now - before.get(name).unwrap_or(&0))).collect()
}

fn counts(group: &str) -> Counts {
    let mut counts = Counts::new();
    let list = control!(ferrokern_emulator_counts as fn(&str, &mut dyn FnMut(&'static str, u64)));
    list(group, &mut |name, count| _ = counts.insert(name, count));
    counts
}
