//! What the `ferrokern` command needs to read its own short lists, and to print numbers, by the same
//! rules. It is no part of the public API, and may change in any release.

pub use crate::number::{Numbers, exact};
pub use crate::table::{is_index, locate, words};

use crate::table::{self, Row};

/// The columns of the two ends, if the names have the usual words for them.
pub fn known_ends(names: &[String]) -> Option<[usize; 2]> {
    table::known_ends(&Row::of(0, names.iter().map(String::as_str)))
}
