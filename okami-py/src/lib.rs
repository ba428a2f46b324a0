//! `okami._native`: the library's objects behind one kind of handle, for the typed Python package.
//!
//! An operation is a name and a JSON object. It gives JSON, bytes or another handle.

mod arguments;
mod failure;
mod graph;
mod handle;
mod library;
mod process;
mod screen;
mod session;
mod stop;
mod terminal;
mod viewer;
mod workspace;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<handle::Handle>()?;
    module.add_class::<stop::Flag>()
}
