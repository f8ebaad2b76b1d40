//! Runs the `ferrokern` binary as a user would.

mod arrays;
mod edge_lists;
mod headers;
mod matrices;
mod outputs;
mod program;
mod run;
mod solving;
mod untidy;
