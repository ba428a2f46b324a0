//! Okami's C ABI. `include/okami.h` is made from this source, and states the rules of use.
//!
//! The rules make the signatures sound: a handle arrives as `Option<&T>`, one to be freed as
//! `Option<Box<T>>`, and a string as [`args::Text`].

// Every export needs `no_mangle`.
#![allow(unsafe_code)]

pub mod approval;
mod args;
mod boundary;
pub mod bytes;
mod call;
pub mod cancel;
pub mod error;
pub mod exec;
pub mod follow;
pub mod graph;
pub mod history;
mod keeper;
pub mod logging;
pub mod operation;
pub mod policy;
pub mod process;
pub mod result;
pub mod schedule;
pub mod screen;
pub mod session;
mod sigpipe;
pub mod terminal;
pub mod tools;
pub mod viewer;
pub mod workspace;

use std::ffi::c_char;

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn okami_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
