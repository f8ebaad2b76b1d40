//! What one call may run on, and where it has run.

#[cfg(feature = "cuda")]
use crate::auto::network_rates;
use crate::backend::{Backend, Report};
use crate::context::Context;
use crate::cpu;
#[cfg(feature = "cuda")]
use crate::cuda::{self, Device, offload::speed};
use crate::error::{ErrorKind, Result};
use crate::method::Method;
use crate::network::pass::{Finding, Pass};
use crate::network::plan::{Machine, Place};
use crate::network::problem::Table;
use crate::paths::Progress;
use crate::threads::Threads;
use crate::view::Oriented;
use ferrokern_kernels::network::totals::Totals;
use std::cell::Cell;

/// The part of a call's progress that it may report before it is over.
const NEARLY_DONE: f64 = 0.99;

pub(super) struct Call<'a> {
    pub threads: &'a Threads,
    pub machine: Machine,
    /// Opens the GPU, if the machine has one.
    #[cfg(feature = "cuda")]
    open: Option<Box<dyn Fn() -> Result<&'a Device> + 'a>>,
    has_used_gpu: Cell<bool>,
    /// How the last distances were found.
    ran: Cell<Option<(Place, Method)>>,
}

impl<'a> Call<'a> {
    pub fn on_cpu(threads: &'a Threads) -> Self {
        Self {
            threads,
            machine: Machine::cpu(threads.count()),
            #[cfg(feature = "cuda")]
            open: None,
            has_used_gpu: Cell::new(false),
            ran: Cell::new(None),
        }
    }

    /// On the context's back end. With `auto`, the driver starts only if a plan chooses the GPU.
    pub fn new(context: &'a Context) -> Self {
        let call = Self::on_cpu(&context.0.threads);
        match context.backend() {
            #[cfg(feature = "cuda")]
            backend @ (Backend::Auto | Backend::Cuda) => {
                let open = Device::any_is_open().then(|| context.0.device().ok()).flatten();
                let (gpu, is_auto) = (network_rates(open.map(speed)), backend == Backend::Auto);
                let machine = Machine {
                    gpu: Some(gpu),
                    may_use_cpu: is_auto,
                    may_search: is_auto,
                    ..call.machine
                };
                Self { machine, open: Some(Box::new(|| context.0.device())), ..call }
            }
            #[cfg(not(feature = "cuda"))]
            Backend::Auto | Backend::Cuda => call,
            Backend::Cpu => call,
        }
    }

    /// For results that stay on the device.
    #[cfg(feature = "cuda")]
    pub fn on_device(device: &'a Device) -> Self {
        let call = Self::on_cpu(device.threads());
        let gpu = Some(network_rates(Some(speed(device))));
        let machine =
            Machine { gpu, may_use_cpu: false, has_result_on_device: true, ..call.machine };
        Self { machine, open: Some(Box::new(move || Ok(device))), ..call }
    }

    /// Takes the GPU out of the machine if a plan counts on it, `auto` may do without it, and it
    /// cannot be opened. Returns whether it did.
    pub fn drop_missing_gpu(&mut self, planned: Place) -> bool {
        let is_missing = planned == Place::Gpu && self.machine.may_use_cpu && !self.gpu_opens();
        self.machine.gpu.take_if(|_| is_missing).is_some()
    }

    fn gpu_opens(&self) -> bool {
        #[cfg(feature = "cuda")]
        return self.open.as_ref().is_some_and(|open| open().is_ok());
        #[cfg(not(feature = "cuda"))]
        false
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
                if self.machine.may_use_cpu
                    && self.has_used_gpu.get()
                    && matches!(error.kind(), Driver | OutOfMemory | Unavailable) =>
            {
                self.machine.gpu = None;
                (work(&self, &mut progress.part(0.0, NEARLY_DONE))?, Some(error))
            }
            first => (first?, None),
        };
        progress.report(1.0)?;
        let report = match self.ran.get() {
            Some((Place::Gpu, method)) => Report::GPU.by(Some(method)),
            Some((Place::Cpu, method)) => Report::cpu(fallback).by(Some(method)),
            None => self.idle_report(),
        };
        Ok((result, report))
    }

    /// For a call in which no pass has run.
    pub fn idle_report(&self) -> Report {
        if self.machine.may_use_cpu { Report::cpu(None) } else { Report::GPU }
    }

    /// Notes for the report that a pass is about to run.
    pub fn note(&self, pass: &Pass) {
        self.has_used_gpu.set(self.has_used_gpu.get() || pass.plan.place == Place::Gpu);
        if !matches!(pass.finding, Finding::Sum(_)) {
            self.ran.set(Some((pass.plan.place, pass.plan.method)));
        }
    }

    pub fn runner<'p>(&self, pass: &'p Pass<'p>) -> Result<Runner<'p>>
    where
        'a: 'p,
    {
        self.note(pass);
        #[cfg(feature = "cuda")]
        if let (Place::Gpu, Some(open)) = (pass.plan.place, &self.open) {
            return Ok(Runner::Gpu(open()?, pass));
        }
        Ok(Runner::Cpu(cpu::network::Runner::new(self.threads, pass)))
    }
}

/// A pass on its back end.
pub(super) enum Runner<'a> {
    Cpu(cpu::network::Runner<'a>),
    #[cfg(feature = "cuda")]
    Gpu(&'a Device, &'a Pass<'a>),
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
                #[cfg(feature = "cuda")]
                Self::Gpu(device, pass) => {
                    cuda::network::write_to_host(device, pass, table, out, progress)
                }
            }
        }
    }

    pub fn totals(&mut self, table: Table, progress: &mut Progress) -> Result<Vec<Totals>> {
        match self {
            Self::Cpu(runner) => runner.totals(table, progress),
            #[cfg(feature = "cuda")]
            Self::Gpu(device, pass) => cuda::network::totals(device, pass, table, progress),
        }
    }
}
