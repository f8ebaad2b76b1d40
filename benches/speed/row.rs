//! One measurement, and how it is shown.

use serde_json::{Value, json};

#[derive(Default)]
pub struct Row {
    pub name: String,
    /// The bytes that the call must read and write, if it is bound by memory.
    pub bytes: Option<usize>,
    /// The useful relaxations, if the row is held against a rate of them.
    pub relaxations: Option<f64>,
    /// The most seconds that meet the target.
    pub target: Option<f64>,
    /// What peers.py needs to do the same work.
    pub work: Option<Value>,
}

impl Row {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn within(self, seconds: impl Into<Option<f64>>) -> Self {
        Self { target: seconds.into(), ..self }
    }

    pub fn at_least(self, gigabytes_a_second: f64) -> Self {
        let seconds = self.bytes.map(|bytes| bytes as f64 / 1e9 / gigabytes_a_second);
        self.within(seconds)
    }

    pub fn met(&self, seconds: f64) -> Option<bool> {
        self.target.map(|target| seconds <= target)
    }

    pub fn line(&self, seconds: f64) -> String {
        let rate = |seconds| self.bytes.map(|bytes| bytes as f64 / 1e9 / seconds);
        let mut line = format!("{:40} {:>9}", self.name, duration(seconds));
        if let Some(rate) = rate(seconds) {
            line += &format!(" {rate:6.1} GB/s");
        }
        if let Some(relaxations) = self.relaxations {
            line += &format!(" {:5.2} T/s", relaxations / 1e12 / seconds);
        }
        if let Some(target) = self.target {
            let shown = rate(target).map_or(duration(target), |rate| format!("{rate:.0}"));
            let verdict = if self.met(seconds) == Some(true) { "met" } else { "MISSED" };
            line += &format!("  target {shown} {verdict}");
        }
        line
    }

    pub fn json(&self, seconds: f64) -> Value {
        json!({
            "name": self.name,
            "by": "ferrokern",
            "seconds": seconds,
            "bytes": self.bytes,
            "target_seconds": self.target,
            "work": self.work,
        })
    }
}

/// Three or four digits and a unit.
pub fn duration(seconds: f64) -> String {
    let (value, unit) = if seconds < 1e-4 { (seconds * 1e6, "us") } else { (seconds * 1e3, "ms") };
    let decimals = [1.0, 10.0, 1000.0].iter().filter(|&&limit| value < limit).count();
    format!("{value:.decimals$} {unit}")
}
