//! Chooses rows, runs them and keeps the results.

use crate::Args;
use crate::row::Row;
use crate::timing::{Repeat, Sample, median, sample_for, sample_with_criterion};
use anyhow::Context;
use criterion::Criterion;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

const GROUPS: [&str; 6] = ["gpu", "cpu", "start", "sweep", "crossover", "choice"];

pub struct Bench {
    args: Args,
    criterion: Option<Criterion>,
    out: Option<File>,
    medians: HashMap<String, f64>,
    met: usize,
    missed: usize,
    failed: usize,
    started: Instant,
}

impl Bench {
    pub fn new(args: Args) -> anyhow::Result<Self> {
        let create = |path| File::create(path).with_context(|| format!("cannot write {path:?}"));
        Ok(Self {
            criterion: (!args.quick && !args.smoke).then(Criterion::default),
            out: args.out.as_ref().map(create).transpose()?,
            args,
            medians: HashMap::new(),
            met: 0,
            missed: 0,
            failed: 0,
            started: Instant::now(),
        })
    }

    pub fn is_smoke(&self) -> bool {
        self.args.smoke
    }

    /// A size, divided by `shrink` in a smoke run.
    pub fn size(&self, full: usize, shrink: usize) -> usize {
        if self.is_smoke() { full.div_ceil(shrink) } else { full }
    }

    pub fn wants(&self, name: &str) -> bool {
        let any = |parts: &[String]| parts.iter().any(|part| name.contains(part));
        (self.args.filters.is_empty() || any(&self.args.filters)) && !any(&self.args.skip)
    }

    /// Whether a filter has this word in it.
    pub fn names(&self, word: &str) -> bool {
        self.args.filters.iter().any(|filter| filter.contains(word))
    }

    /// Whether it is worth making the inputs of the rows whose names start so.
    pub fn may_want(&self, group: &str) -> bool {
        // A filter with no group in it, such as a network's name, may match in any.
        let may_match = |filter: &String| {
            let first = filter.split('/').next().unwrap_or_default();
            filter.starts_with(group) || group.contains(filter) || !GROUPS.contains(&first)
        };
        let is_skipped = self.args.skip.iter().any(|part| group.contains(part));
        !is_skipped && (self.args.filters.is_empty() || self.args.filters.iter().any(may_match))
    }

    pub fn network_folder(&self) -> Option<&Path> {
        self.args.networks.as_deref()
    }

    pub fn out_path(&self) -> Option<&Path> {
        self.args.out.as_deref()
    }

    /// The median of an earlier row, if it ran.
    pub fn seconds_of(&self, name: &str) -> Option<f64> {
        self.medians.get(name).copied()
    }

    pub fn describe(&mut self, processor: &str, description: &str) {
        println!("{processor}: {description}");
        self.write(&json!({ "processor": processor, "description": description }));
    }

    /// Times a job, and prints its line.
    pub fn row(&mut self, row: Row, job: impl FnOnce(Repeat<'_>)) {
        if self.wants(&row.name) {
            self.row_always(row, job);
        }
    }

    /// As [`Self::row`], whatever the filters say.
    pub fn row_always(&mut self, row: Row, job: impl FnOnce(Repeat<'_>)) {
        let mut criterion = self.criterion.take();
        let seconds = if self.is_smoke() { 0.0 } else { 0.08 };
        let median = self.attempt(&row.name, job, |sample| match &mut criterion {
            Some(criterion) => sample_with_criterion(criterion, &row.name, row.bytes, sample),
            None => sample_for(seconds, sample),
        });
        self.criterion = criterion;
        if let Some(median) = median {
            self.report(row, median);
        }
    }

    /// As [`Self::row`], with a single sample of a job that takes many seconds.
    pub fn once(&mut self, row: Row, job: impl FnOnce(Repeat<'_>)) -> Option<f64> {
        let seconds = self
            .wants(&row.name)
            .then(|| self.attempt(&row.name, job, |sample| vec![sample()]))??;
        self.report(row, seconds);
        Some(seconds)
    }

    /// Times one of the many points of a survey for about `seconds`, and prints nothing.
    pub fn point(&mut self, row: &Row, seconds: f64, job: impl FnOnce(Repeat<'_>)) -> Option<f64> {
        if !self.wants(&row.name) {
            return None;
        }
        let seconds = if self.is_smoke() { 0.0 } else { seconds };
        let median = self.attempt(&row.name, job, |sample| sample_for(seconds, sample))?;
        self.write(&row.json(median));
        Some(median)
    }

    /// A job panics on an error or a wrong result. That costs its figure, but not the other rows.
    fn attempt(
        &mut self,
        name: &str,
        job: impl FnOnce(Repeat<'_>),
        mut sampler: impl FnMut(Sample<'_>) -> Vec<f64>,
    ) -> Option<f64> {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut samples = Vec::new();
            job(&mut |sample| samples = sampler(sample));
            median(samples)
        }));
        outcome.inspect_err(|_| self.fail(name)).ok()
    }

    pub fn fail(&mut self, name: &str) {
        println!("{name:40} FAILED");
        self.failed += 1;
    }

    pub fn report(&mut self, row: Row, seconds: f64) {
        let row = if self.is_smoke() { row.within(None) } else { row };
        println!("{}", row.line(seconds));
        self.write(&row.json(seconds));
        match row.met(seconds) {
            Some(true) => self.met += 1,
            Some(false) => self.missed += 1,
            None => {}
        }
        self.medians.insert(row.name, seconds);
    }

    fn write(&mut self, record: &Value) {
        if let Some(out) = &mut self.out {
            writeln!(out, "{record}").expect("cannot write the results");
        }
    }

    /// Only an error or a wrong result fails the run: the targets are an H100's.
    pub fn finish(self) -> ExitCode {
        let Self { met, missed, failed, started, .. } = self;
        let seconds = started.elapsed().as_secs();
        println!("Targets: {met} met, {missed} missed. Failed rows: {failed}. Took {seconds} s.");
        if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
