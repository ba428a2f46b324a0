//! The store: where it lies, what it costs, how it is migrated, and keepers that die.

mod damage;
mod history;
mod migration;
mod orphans;
mod scope;
mod work_tree;

use std::io::Write;

/// Says so past the capture of the test's output.
fn skip(reason: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    let line = format!("*** SKIPPED {test}: {reason} ***\n");
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
