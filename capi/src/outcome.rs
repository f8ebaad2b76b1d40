//! How a call ended, and how that is packed into the caller's `fk_error`.

use crate::backend::fk_backend;
use crate::method::constant_of;
use ferrokern::{Backend, BatchReport, Error, ErrorKind, Report};
use std::ffi::c_char;

/// What a call returns.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum fk_status {
    /// Success.
    FK_OK,
    /// A pointer, size, setting or weight that the call cannot take.
    FK_INVALID_INPUT,
    /// There is no usable driver or GPU.
    FK_UNAVAILABLE,
    /// Host or device memory ran out.
    FK_OUT_OF_MEMORY,
    /// The graph has a cycle of negative weight.
    FK_NEGATIVE_CYCLE,
    /// The element type cannot hold a distance.
    FK_OVERFLOW,
    /// The driver failed.
    FK_DRIVER,
    /// A bug in ferrokern.
    FK_INTERNAL,
    /// A callback asked to stop.
    FK_CANCELLED,
}

/// How a call ended. It is the caller's, and each call that is given one fills it.
#[repr(C)]
pub struct fk_error {
    /// The fk_status that the call returned.
    pub status: i32,
    /// The CUresult behind the message, or 0.
    pub driver_code: i32,
    /// The cause, in UTF-8 with a NUL. After FK_OK it is empty, unless FK_BACKEND_AUTO fell back to
    /// the CPU: then it says why. The last bytes belong to fk_detail.
    pub message: [c_char; 248],
}

/// What fk_detail can tell. Positions count from 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum fk_detail_kind {
    /// FK_BACKEND_CPU or FK_BACKEND_CUDA: which one did the work.
    FK_DETAIL_BACKEND,
    /// The first graph of a batch that failed.
    FK_DETAIL_GRAPH,
    /// The row of an invalid weight or of a distance that overflows; or a vertex on a negative
    /// cycle.
    FK_DETAIL_ROW,
    /// The column of that cell; or the same vertex.
    FK_DETAIL_COLUMN,
    /// The fk_method that found a network's distances, if there were any to find.
    FK_DETAIL_METHOD,
}

/// Each detail is stored plus one, so that a zeroed `fk_error` has none. No count reaches 2^48.
const DETAIL_BYTES: usize = 6;
const DETAILS: usize = 5;
const TEXT_BYTES: usize = 248 - DETAILS * DETAIL_BYTES;

/// The end of a call, good or bad: `?` can return it from anywhere.
pub(crate) struct Outcome {
    pub status: fk_status,
    driver_code: i32,
    message: String,
    details: [Option<usize>; DETAILS],
}

pub(crate) type Result<T> = std::result::Result<T, Outcome>;

impl Outcome {
    pub fn new(status: fk_status, message: impl Into<String>) -> Self {
        Self { status, driver_code: 0, message: message.into(), details: [None; DETAILS] }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(fk_status::FK_INVALID_INPUT, message)
    }

    /// Says which argument or graph the message is about.
    pub fn about(self, subject: &str) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    pub fn ran_on(self, backend: Backend) -> Self {
        self.with(fk_detail_kind::FK_DETAIL_BACKEND, Some(fk_backend::from(backend) as usize))
    }

    fn with(mut self, kind: fk_detail_kind, value: Option<usize>) -> Self {
        self.details[kind as usize] = value;
        self
    }

    pub fn pack(&self) -> fk_error {
        let mut bytes = [0; 248];
        let (text, details) = bytes.split_at_mut(TEXT_BYTES);
        let len = self.message.floor_char_boundary(TEXT_BYTES - 1);
        text[..len].copy_from_slice(&self.message.as_bytes()[..len]);
        for (slot, detail) in details.chunks_mut(DETAIL_BYTES).zip(self.details) {
            let stored = detail.map_or(0, |value| value as u64 + 1);
            slot.copy_from_slice(&stored.to_le_bytes()[..DETAIL_BYTES]);
        }
        let message = bytes.map(|byte| byte as c_char);
        fk_error { status: self.status as i32, driver_code: self.driver_code, message }
    }
}

impl From<ErrorKind> for fk_status {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::InvalidInput => Self::FK_INVALID_INPUT,
            ErrorKind::Unavailable => Self::FK_UNAVAILABLE,
            ErrorKind::OutOfMemory => Self::FK_OUT_OF_MEMORY,
            ErrorKind::NegativeCycle => Self::FK_NEGATIVE_CYCLE,
            ErrorKind::Overflow => Self::FK_OVERFLOW,
            ErrorKind::Cancelled => Self::FK_CANCELLED,
            ErrorKind::Driver => Self::FK_DRIVER,
            _ => Self::FK_INTERNAL,
        }
    }
}

impl From<()> for Outcome {
    fn from((): ()) -> Self {
        Self::new(fk_status::FK_OK, "")
    }
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        let (row, column) = error.cell().or(error.vertex().map(|vertex| (vertex, vertex))).unzip();
        let driver_code = error.driver_code().unwrap_or(0);
        Self { driver_code, ..Self::new(error.kind().into(), error.to_string()) }
            .with(fk_detail_kind::FK_DETAIL_ROW, row)
            .with(fk_detail_kind::FK_DETAIL_COLUMN, column)
    }
}

impl From<Report> for Outcome {
    fn from(report: Report) -> Self {
        let reason = report.fallback_reason().cloned().map_or_else(|| ().into(), Self::from);
        let method = report.method().and_then(constant_of).map(|method| method as usize);
        Self { status: fk_status::FK_OK, ..reason }
            .ran_on(report.backend())
            .with(fk_detail_kind::FK_DETAIL_METHOD, method)
    }
}

impl From<BatchReport> for Outcome {
    fn from(batch: BatchReport) -> Self {
        match batch.failures().next() {
            None => batch.report().clone().into(),
            Some((graph, error)) => Self::from(error)
                .about(&format!("graph {graph}"))
                .with(fk_detail_kind::FK_DETAIL_GRAPH, Some(graph))
                .ran_on(batch.report().backend()),
        }
    }
}

/// The outcome of a call on device memory that succeeded.
pub(crate) fn ran_on_gpu((): ()) -> Outcome {
    Outcome::from(()).ran_on(Backend::Cuda)
}

/// A vector, or an error where `vec!` would abort the process.
pub(crate) fn try_filled<T: Clone>(name: &str, len: usize, value: T) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values
        .try_reserve_exact(len)
        .map_err(|cause| Outcome::new(fk_status::FK_OUT_OF_MEMORY, format!("{name}: {cause}")))?;
    values.resize(len, value);
    Ok(values)
}

/// Reads one fk_detail_kind of the call that filled `error`. Returns -1 if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fk_detail(error: *const fk_error, kind: i32) -> i64 {
    if error.is_null() || !(0..DETAILS as i32).contains(&kind) {
        return -1;
    }
    // SAFETY: the header's contract.
    let message = unsafe { error.read_unaligned() }.message;
    let slot = &message[TEXT_BYTES + kind as usize * DETAIL_BYTES..][..DETAIL_BYTES];
    slot.iter().rev().fold(0, |stored, &byte| stored << 8 | i64::from(byte as u8)) - 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::ffi::CStr;

    #[test]
    fn a_long_message_is_cut_between_characters_and_spares_the_details() {
        let graph = (1 << 45) + 0x80;
        let error = Outcome::invalid("é".repeat(500))
            .with(fk_detail_kind::FK_DETAIL_GRAPH, Some(graph))
            .pack();
        let bytes = error.message.map(|byte| byte as u8);
        assert_eq!(CStr::from_bytes_until_nul(&bytes).unwrap().to_str(), Ok(&*"é".repeat(108)));
        // SAFETY: `error` is live.
        let details = [-1, 0, 1, 2, 3, 5].map(|kind| unsafe { fk_detail(&error, kind) });
        assert_eq!(details, [-1, -1, graph as i64, -1, -1, -1]);
    }
}
