//! The `okami` command.

fn main() {}
