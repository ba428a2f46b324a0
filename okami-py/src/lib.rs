//! `okami._native`: the core's operations behind one kind of handle, for the typed Python package.
//!
//! It imports nothing from that package.

mod arguments;
mod calls;
mod failure;
mod handle;
mod logging;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    logging::init();
    okami_core::operations::set_renderer(okami_image::png, okami_image::svg);
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("Failure", module.py().get_type::<failure::Failure>())?;
    module.add_function(wrap_pyfunction!(logging::take_logs, module)?)?;
    module.add_class::<handle::Handle>()?;
    module.add_class::<calls::Calls>()
}
