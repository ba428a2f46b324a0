//! The variables that a terminal's files and specifications give it.

use std::collections::BTreeMap;

use crate::graph::{Document, check_variable};
use crate::policy::Backend;
use crate::redact;
use crate::store::Record;
use crate::workspace::context::Context;

#[derive(Debug, Clone, Default)]
pub(in crate::workspace) struct PathVariables {
    /// Each name, with a canonical path. `None` if the file is gone: the shell has no such variable.
    pub values: BTreeMap<String, Option<String>>,
    pub warnings: Vec<String>,
}

impl PathVariables {
    /// Those that have a value.
    pub(in crate::workspace) fn set(&self) -> BTreeMap<String, String> {
        self.values.iter().filter_map(|(name, path)| Some((name.clone(), path.clone()?))).collect()
    }
}

/// Whether the open terminal of `record` lacks something that a new shell would have.
pub(in crate::workspace) fn needs_restart(context: &Context, record: &Record) -> bool {
    let (Ok(document), Some(name)) = (context.store.graph(), &record.name) else { return false };
    let now = path_variables(context, &document, name, record.backend).set();
    let then = record.variables.clone().unwrap_or_default();
    let is_same = |(new, old): (&String, &String)| {
        new == old || (redact::count(old) > 0 && context.redactor().redact(new) == **old)
    };
    !now.keys().eq(then.keys()) || !now.values().zip(then.values()).all(is_same)
}

/// What a shell of this terminal would get if it started now, on `backend`.
pub(in crate::workspace) fn path_variables(
    context: &Context,
    document: &Document,
    terminal: &str,
    backend: Backend,
) -> PathVariables {
    let mut found = PathVariables::default();
    for (name, node, path) in document.variables(terminal) {
        if let Err(error) = check_variable(name) {
            found.warnings.push(error.to_string());
            continue;
        }
        let path = context.root().join(path);
        let value = path.canonicalize().map_err(|error| error.to_string()).and_then(|real| {
            if backend == Backend::Docker && !real.starts_with(context.root()) {
                return Err("a container sees only the workspace".to_owned());
            }
            real.into_os_string()
                .into_string()
                .map_err(|_| "it leads to a path that is not UTF-8".to_owned())
        });
        if let Err(cause) = &value {
            found.warnings.push(format!(
                "{name} is not set, since {node:?} at {path:?} cannot be had: {cause}"
            ));
        }
        found.values.insert(name.to_owned(), value.ok());
    }
    found
}
