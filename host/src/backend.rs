//! Where a call on host memory runs.

use crate::error::{Error, Result};
use crate::method::Method;
use std::fmt;
use std::str::FromStr;

/// Where calls on host memory run. Its names, for `parse` and `Display`, are `auto`, `cpu` and
/// `cuda`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Whichever is faster for the call, and the CPU if the GPU fails.
    #[default]
    Auto,
    /// The CPU. The driver is never loaded.
    Cpu,
    /// The GPU. It never falls back: it fails and says why.
    Cuda,
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        [Self::Auto, Self::Cpu, Self::Cuda]
            .into_iter()
            .find(|backend| name.trim().eq_ignore_ascii_case(&backend.to_string()))
            .ok_or_else(|| {
                Error::invalid(format!("{name:?} is no back end: use auto, cpu or cuda"))
            })
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Auto => "auto",
            Self::Cpu => "cpu",
            Self::Cuda => "cuda",
        })
    }
}

/// Where some work runs, once a back end has been chosen for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Cpu,
    Gpu,
}

/// How a call ran.
#[derive(Clone, Debug)]
pub struct Report {
    backend: Backend,
    fallback: Option<Error>,
    method: Option<Method>,
}

impl Report {
    pub(crate) const GPU: Self = Self { backend: Backend::Cuda, fallback: None, method: None };

    pub(crate) fn cpu(fallback: Option<Error>) -> Self {
        Self { backend: Backend::Cpu, fallback, method: None }
    }

    pub(crate) fn by(self, method: Option<Method>) -> Self {
        Self { method, ..self }
    }

    /// The method that found a call's distances: never [`Method::Auto`]. It is `None` for the
    /// other operations, and for a query with no sources or no targets.
    pub fn method(&self) -> Option<Method> {
        self.method
    }

    /// The back end that ran: never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// Why the CPU ran when [`Backend::Auto`] had chosen the GPU.
    pub fn fallback_reason(&self) -> Option<&Error> {
        self.fallback.as_ref()
    }

    /// The same, for a caller that has itself started again on the CPU after this failure of the GPU.
    #[must_use]
    pub fn after(self, failure: Error) -> Self {
        Self { fallback: Some(failure), ..self }
    }
}
