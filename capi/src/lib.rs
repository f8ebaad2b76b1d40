//! ferrokern as a C library. `cargo xtask header` makes `include/ferrokern.h` from this crate, so
//! the documentation of every `pub` item is written for C programmers.
//!
//! The safety contract of each exported function is the same, and heads the header: a pointer
//! that is not null points to as much live memory as the sizes say. All else is checked.

#![allow(non_camel_case_types, reason = "exported items have their C names")]

mod array;
mod backend;
mod boundary;
mod context;
mod descriptor;
mod device_memory;
mod gpu;
mod handle;
mod mean;
mod method;
mod minplus;
mod network;
mod options;
mod outcome;
mod per_type;
mod progress;
mod shortest_path;
mod solve;

use std::ffi::c_char;

/// The library's version, such as "0.1.0". The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn fk_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
