//! Prepares the page that the program embeds, and its static link. Nothing is written outside
//! Cargo's own folder.

mod link;
mod page;

use std::path::PathBuf;
use std::{env, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    link::statically(&out)?;
    page::bundle(&out)
}
