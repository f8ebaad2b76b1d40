//! What a mean on host memory takes beyond the matrix.

use crate::element::Weight;
use crate::view::{MatRef, Oriented};

/// Options of [`Context::mean_with`](crate::Context::mean_with).
#[derive(Debug, Default)]
#[must_use]
pub struct MeanOptions<'a> {
    /// Borrowed for `'a`.
    pub(crate) weights: Option<Oriented>,
    pub(crate) finite_only: bool,
    pub(crate) counted: Option<&'a mut [f64]>,
}

impl<'a> MeanOptions<'a> {
    /// Every cell counts, with a weight of 1.
    pub fn new() -> Self {
        Self::default()
    }

    /// A weight for each cell, or one row of them for all rows, or one column for all columns.
    /// Their type need not be the matrix's.
    ///
    /// A weight of 0 leaves its cell out, even an infinite or NaN one. A weight that is negative,
    /// NaN or infinite is an error.
    pub fn weights<W: Weight>(mut self, weights: impl Into<MatRef<'a, W>>) -> Self {
        self.weights = Some(weights.into().raw);
        self
    }

    /// Whether to leave out NaN, both infinities and `i32::MAX`, which stands for unreachable.
    pub fn finite_only(mut self, finite_only: bool) -> Self {
        self.finite_only = finite_only;
        self
    }

    /// Receives, for each mean, the total weight of the cells that it counted. Without weights that
    /// is their number.
    pub fn counted(mut self, counted: &'a mut [f64]) -> Self {
        self.counted = Some(counted);
        self
    }
}
