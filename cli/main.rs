//! The `ferrokern` command.

fn main() {}
