//! The functions that have a symbol for each element type and each kind of memory. Newer ones take
//! an `fk_array` instead.

mod add;
mod mean;
mod solve;
