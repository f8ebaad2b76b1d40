//! Notices a dense matrix that seems to use 0 for "no edge".

use crate::graph::Rules;

/// What lies off the diagonal.
#[derive(Default)]
pub struct Zeros {
    has_zeros: bool,
    has_gaps: bool,
}

impl Zeros {
    pub fn see(&mut self, row: usize, column: usize, weight: f64) {
        self.has_zeros |= row != column && weight == 0.0;
        self.has_gaps |= row != column && weight == f64::INFINITY;
    }

    /// A matrix that marks gaps in another way must mean its zeros.
    pub fn note(&self, rules: &Rules) -> Option<String> {
        (self.has_zeros && !self.has_gaps && !rules.meaning.zero_is_no_edge).then(|| {
            "the zeros off the diagonal were read as real edges; if 0 means \"no edge\" in this \
             matrix, use --zero-is-no-edge"
                .into()
        })
    }
}
