//! Python's values as an operation's arguments.

use okami_core::Error;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{
    PyBool, PyByteArray, PyBytes, PyDict, PyFloat, PyInt, PyMapping, PyMemoryView, PySequence,
    PyString,
};
use serde_json::{Map, Value};

use crate::failure::exception;

/// A list can hold itself.
const MOST_DEPTH: usize = 32;

/// `None` is "not given", except that a `timeout` of `None` has no end.
pub(crate) fn to_json(arguments: &Bound<'_, PyDict>) -> PyResult<Value> {
    let mut all = Map::with_capacity(arguments.len());
    for (name, given) in arguments {
        let name: String = name.extract()?;
        let value = match given.is_none() {
            true if name == "timeout" => f64::MAX.into(),
            true => continue,
            false => value(&given, 0).map_err(|cause| {
                exception(Error::invalid(format!("{name}: {}", cause.value(arguments.py()))))
            })?,
        };
        all.insert(name, value);
    }
    Ok(all.into())
}

/// No error quotes the value, which may be a secret.
fn value(given: &Bound<'_, PyAny>, depth: usize) -> PyResult<Value> {
    let bad = |cause: &str| Err(PyValueError::new_err(cause.to_owned()));
    let is_bytes = || {
        given.is_instance_of::<PyBytes>()
            || given.is_instance_of::<PyByteArray>()
            || given.is_instance_of::<PyMemoryView>()
    };
    if let Ok(text) = given.cast::<PyString>() {
        text.to_str().map_or_else(|_| bad("its text is not valid Unicode"), |text| Ok(text.into()))
    } else if given.is_none() {
        Ok(Value::Null)
    } else if let Ok(flag) = given.cast::<PyBool>() {
        Ok(flag.is_true().into())
    } else if given.is_instance_of::<PyInt>()
        && let Ok(whole) = given.extract::<i64>()
    {
        Ok(whole.into())
    } else if given.is_instance_of::<PyFloat>() || given.is_instance_of::<PyInt>() {
        // JSON has no infinity.
        let number = given.extract::<f64>()?.clamp(f64::MIN, f64::MAX);
        if number.is_nan() { bad("it is not a number") } else { Ok(number.into()) }
    } else if depth > MOST_DEPTH {
        bad("it is nested too deeply")
    } else if let Ok(mapping) = given.cast::<PyMapping>() {
        let entry = |item: Bound<'_, PyAny>| {
            let (name, one): (String, Bound<'_, PyAny>) = item.extract()?;
            Ok((name, value(&one, depth + 1)?))
        };
        mapping.items()?.into_iter().map(entry).collect()
    } else if given.cast::<PySequence>().is_ok() && !is_bytes() {
        given.try_iter()?.map(|one| value(&one?, depth + 1)).collect()
    } else if given.hasattr("__fspath__")? {
        value(&given.py().import("os")?.call_method1("fsdecode", (given,))?, depth + 1)
    } else {
        bad(&format!("it has the type {}; give text, a number or a path", given.get_type().name()?))
    }
}
