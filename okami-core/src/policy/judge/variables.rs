//! The variables that a command sets, with a way back for the end of a subshell.

use std::collections::HashMap;
use std::ops::Range;

use super::arg::Arg;

/// Each holds a list, as arrays, `$@` and all of fish's variables do.
#[derive(Default)]
pub(super) struct ShellVariables {
    values: HashMap<String, Vec<Arg>>,
    /// What each assignment replaced. A copy of the map for each subshell would be quadratic.
    replaced: Vec<(String, Option<Vec<Arg>>)>,
}

impl ShellVariables {
    pub(super) fn get(&self, name: &str) -> Option<&[Arg]> {
        match name.parse::<usize>() {
            Ok(position @ 1..) => {
                let given = self.values.get("@").and_then(|all| all.get(position - 1..position));
                given.or_else(|| self.values.get(name).map(Vec::as_slice))
            }
            _ if name == "*" => self.get("@"),
            _ => self.values.get(name).map(Vec::as_slice),
        }
    }

    pub(super) fn set(&mut self, name: &str, value: Vec<Arg>) {
        let before = self.values.insert(name.into(), value);
        self.replaced.push((name.into(), before));
    }

    pub(super) fn mark(&self) -> usize {
        self.replaced.len()
    }

    pub(super) fn undo(&mut self, mark: usize) {
        self.undo_only(mark..self.mark());
    }

    /// Takes back the assignments between two marks, and keeps those after.
    pub(super) fn undo_only(&mut self, marks: Range<usize>) {
        for (name, before) in self.replaced.drain(marks).rev() {
            match before {
                Some(value) => self.values.insert(name, value),
                None => self.values.remove(&name),
            };
        }
    }
}
