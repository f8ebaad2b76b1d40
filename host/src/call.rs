//! What one call may run on, how it turns to the CPU or to another method, and where it has run.

use crate::backend::{Backend, Place, Report};
#[cfg(feature = "cuda")]
use crate::cuda::Device;
use crate::error::{Error, ErrorKind, Result};
use crate::hardware::Hardware;
use crate::method::Method;
use crate::planner::Machine;
use crate::progress::Progress;
use crate::threads::Threads;
use std::borrow::Cow;
use std::sync::Arc;

/// The part of a call's progress that it may report before it is over.
const NEARLY_DONE: f64 = 0.99;

pub(crate) struct Call<'a> {
    pub machine: Machine,
    lender: Lender<'a>,
    /// Whether a failure may be the GPU's, and the CPU could still do the work.
    may_fall_back: bool,
    fallback: Option<Error>,
    /// The methods that have turned out badly.
    pub abandoned: Vec<Method>,
    /// Where and how the last pass ran.
    ran: Option<(Place, Option<Method>)>,
}

/// Whose threads and GPU a call uses.
enum Lender<'a> {
    Context(Cow<'a, Arc<Hardware>>),
    #[cfg(feature = "cuda")]
    Device(Device),
}

impl<'a> Call<'a> {
    fn of(lender: Lender<'a>, machine: Machine) -> Self {
        Self {
            machine,
            lender,
            may_fall_back: false,
            fallback: None,
            abandoned: Vec::new(),
            ran: None,
        }
    }

    pub fn on_cpu(hardware: &'a Arc<Hardware>) -> Self {
        Self::of(Lender::Context(Cow::Borrowed(hardware)), Machine::cpu(hardware.threads.count()))
    }

    /// On the context's back end. With `auto`, the driver starts only if a plan chooses the GPU.
    pub fn new(hardware: &'a Arc<Hardware>) -> Self {
        let mut call = Self::on_cpu(hardware);
        let (backend, machine) = (hardware.settings.backend, &mut call.machine);
        [machine.may_use_cpu, machine.may_search] = [backend != Backend::Cuda; 2];
        #[cfg(feature = "cuda")]
        if backend != Backend::Cpu {
            machine.gpu = Some(hardware.gpu());
        }
        call
    }

    /// For results that stay on the device.
    #[cfg(feature = "cuda")]
    pub fn on_device(device: &Device) -> Self {
        let (cpu, gpu) = (Machine::cpu(device.threads().count()), Some(device.speed()));
        let machine = Machine { gpu, may_use_cpu: false, has_result_on_device: true, ..cpu };
        Self::of(Lender::Device(device.clone()), machine)
    }

    pub fn into_owned(self) -> Call<'static> {
        let Self { machine, lender, may_fall_back, fallback, abandoned, ran } = self;
        let lender = match lender {
            Lender::Context(hardware) => Lender::Context(Cow::Owned(hardware.into_owned())),
            #[cfg(feature = "cuda")]
            Lender::Device(device) => Lender::Device(device),
        };
        Call { machine, lender, may_fall_back, fallback, abandoned, ran }
    }

    pub fn threads(&self) -> &Arc<Threads> {
        match &self.lender {
            Lender::Context(hardware) => &hardware.threads,
            #[cfg(feature = "cuda")]
            Lender::Device(device) => device.threads(),
        }
    }

    /// Opens the GPU, and tells the machine how fast it is.
    #[cfg(feature = "cuda")]
    pub fn gpu(&mut self) -> Result<Device> {
        self.may_fall_back = self.machine.may_use_cpu;
        let device = match &self.lender {
            Lender::Context(hardware) => hardware.device()?,
            Lender::Device(device) => device,
        };
        self.machine.gpu = Some(device.speed());
        Ok(device.clone())
    }

    /// The input is lost, so the work cannot be done again.
    #[cfg(feature = "cuda")]
    pub fn rule_out_fallback(&mut self) {
        self.may_fall_back = false;
    }

    /// Does `work`, and again if it abandons a method. If the GPU fails and the back end is `auto`,
    /// it goes on without that.
    pub fn with_fallback<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        // The CPU would say the same of a cell or a cycle, and must not go on after a cancel.
        let is_final = |error: &Error| {
            error.cell().is_some()
                || error.vertex().is_some()
                || error.kind() == ErrorKind::Cancelled
        };
        loop {
            let error = match work(self) {
                Err(error) => error,
                done => return done,
            };
            match error.abandoned() {
                Some(method) if !self.abandoned.contains(&method) => self.abandoned.push(method),
                None if self.may_fall_back && !is_final(&error) => {
                    (self.machine.gpu, self.may_fall_back, self.fallback) =
                        (None, false, Some(error));
                }
                _ => return Err(error),
            }
        }
    }

    /// As [`Self::with_fallback`], between a first and a last report of progress.
    pub fn run<T>(
        &mut self,
        mut progress: Progress,
        mut work: impl FnMut(&mut Self, &mut Progress) -> Result<T>,
    ) -> Result<T> {
        progress.report(0.0)?;
        let result = self.with_fallback(|call| work(call, &mut progress.part(0.0, NEARLY_DONE)))?;
        progress.report(1.0).map(|()| result)
    }

    /// Notes for the report what is about to run.
    pub fn note(&mut self, place: Place, method: Option<Method>) {
        self.ran = Some((place, method));
        self.may_fall_back &= place == Place::Gpu;
    }

    pub fn report(&self) -> Report {
        let idle = if self.machine.may_use_cpu { Place::Cpu } else { Place::Gpu };
        match self.ran.unwrap_or((idle, None)) {
            (Place::Gpu, method) => Report::GPU.by(method),
            (Place::Cpu, method) => Report::cpu(self.fallback.clone()).by(method),
        }
    }
}
