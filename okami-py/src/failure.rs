//! What goes wrong, on its way to an `okami.Error`.

use okami_core::Error;
use pyo3::PyErr;
use pyo3::exceptions::PyException;

pyo3::create_exception!(okami._native, Failure, PyException, "It holds an error as JSON text.");

pub(crate) fn exception(error: Error) -> PyErr {
    Failure::new_err(serde_json::json!(error).to_string())
}
