//! What one call may run on, and where it has run.

use crate::backend::{Backend, Report};
use crate::context::Context;
use crate::cpu;
use crate::error::{ErrorKind, Result};
use crate::network::Method;
use crate::network::pass::{Finding, Pass};
use crate::network::plan::{Machine, Place};
use crate::network::problem::Table;
use crate::network::totals::Totals;
use crate::paths::Progress;
use crate::threads::Threads;
use crate::view::Oriented;
use std::cell::Cell;

/// The part of a call's progress that it may report before it is over.
pub(super) const NEARLY_DONE: f64 = 0.99;

pub(super) struct Call<'a> {
    pub threads: &'a Threads,
    pub machine: Machine,
    may_fall_back: bool,
    has_used_gpu: Cell<bool>,
    /// How the last distances were found.
    ran: Cell<Option<(Place, Method)>>,
}

impl<'a> Call<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            may_fall_back: context.backend() == Backend::Auto,
            ..Self::on_cpu(&context.0.threads)
        }
    }

    pub fn on_cpu(threads: &'a Threads) -> Self {
        Self {
            threads,
            machine: Machine::cpu(threads.count()),
            may_fall_back: false,
            has_used_gpu: Cell::new(false),
            ran: Cell::new(None),
        }
    }

    /// Does `work`, and again without the GPU if that failed and the back end is `auto`.
    pub fn run<T>(
        mut self,
        mut progress: Progress,
        mut work: impl FnMut(&Self, &mut Progress) -> Result<T>,
    ) -> Result<(T, Report)> {
        use ErrorKind::{Driver, OutOfMemory, Unavailable};
        progress.report(0.0)?;
        let first = work(&self, &mut progress.part(0.0, NEARLY_DONE));
        let (result, fallback) = match first {
            Err(error)
                if self.may_fall_back
                    && self.has_used_gpu.get()
                    && matches!(error.kind(), Driver | OutOfMemory | Unavailable) =>
            {
                self.machine = Machine::cpu(self.machine.threads);
                (work(&self, &mut progress.part(0.0, NEARLY_DONE))?, Some(error))
            }
            first => (first?, None),
        };
        progress.report(1.0)?;
        let ran = self.ran.get();
        let is_on_gpu = ran.map_or(!self.machine.may_use_cpu, |(place, _)| place == Place::Gpu);
        let report = if is_on_gpu { Report::GPU } else { Report::cpu(fallback) };
        Ok((result, report.by(ran.map(|(_, method)| method))))
    }

    /// Notes for the report that a pass is about to run.
    pub fn note(&self, pass: &Pass) {
        if self.ran.get().is_none()
            || matches!(pass.finding, Finding::Distance | Finding::Predecessor)
        {
            self.ran.set(Some((pass.plan.place, pass.plan.method)));
        }
    }

    pub fn runner<'p>(&self, pass: &'p Pass<'p>) -> Result<Runner<'p>>
    where
        'a: 'p,
    {
        self.note(pass);
        Ok(Runner::Cpu(cpu::network::Runner::new(self.threads, pass)))
    }
}

/// A pass on its back end.
pub(super) enum Runner<'a> {
    Cpu(cpu::network::Runner<'a>),
}

impl Runner<'_> {
    /// # Safety
    ///
    /// `out` is host memory with the shape of the table, which nothing else uses.
    pub unsafe fn write(
        &mut self,
        table: Table,
        out: Oriented,
        progress: &mut Progress,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Cpu(runner) => runner.write(table, out, progress),
            }
        }
    }

    pub fn totals(&mut self, table: Table, progress: &mut Progress) -> Result<Vec<Totals>> {
        match self {
            Self::Cpu(runner) => runner.totals(table, progress),
        }
    }
}
