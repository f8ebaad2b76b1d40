//! What a mean is taken over.

mod options;
mod weighted;

pub use options::MeanOptions;
pub(crate) use weighted::{WeightedMean, invalid_weight};

use crate::error::{Error, Result};
use crate::raw::RawMatrix;

/// Which means to take of a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Over {
    /// One mean, of every element.
    All,
    /// A mean for each row.
    EachRow,
    /// A mean for each column.
    EachColumn,
}

impl Over {
    pub(crate) fn transposed(self) -> Self {
        match self {
            Self::All => Self::All,
            Self::EachRow => Self::EachColumn,
            Self::EachColumn => Self::EachRow,
        }
    }

    /// Checks that the means of a matrix of this shape exist and fill `out` exactly.
    pub(crate) fn check(self, rows: usize, cols: usize, out: &RawMatrix) -> Result<()> {
        if rows == 0 || cols == 0 {
            return Err(Error::invalid(format!(
                "the mean of nothing is undefined: the matrix is {rows} x {cols}"
            )));
        }
        let means = match self {
            Self::All => 1,
            Self::EachRow => rows,
            Self::EachColumn => cols,
        };
        if out.len() != means {
            return Err(Error::invalid(format!(
                "the mean over {self:?} of {rows} x {cols} gives {means} values, but the output \
                 holds {}",
                out.len()
            )));
        }
        if !out.is_dense() {
            return Err(Error::invalid("the output of a mean must have no padding between rows"));
        }
        Ok(())
    }
}
