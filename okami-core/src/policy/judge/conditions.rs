//! `&&`, `||` and `if`, for what they tell of a file: `test -f .env || cp x .env` overwrites none.

use std::mem::take;
use std::path::PathBuf;

use super::expand::Arg;
use super::{Judge, Printed};
use crate::policy::names::is_listed;
use crate::policy::syntax::Statement;

const MOST_FILES: usize = 8;

/// The files that are missing or empty if a command has failed, and if it has succeeded.
#[derive(Default)]
pub(super) struct Absent([Vec<PathBuf>; 2]);

impl Absent {
    pub(super) fn after(&self, has_succeeded: bool) -> &[PathBuf] {
        &self.0[usize::from(has_succeeded)]
    }

    pub(super) fn negate(&mut self) {
        self.0.reverse();
    }
}

impl Judge<'_> {
    /// Notes what `test` or `[` asks.
    pub(super) fn test(&mut self, args: &[Arg]) {
        let is_negated = args.first().is_some_and(|arg| arg.is("!"));
        if let [flag, file, end @ ..] = &args[usize::from(is_negated)..]
            && is_listed("-e -f -s", &flag.text)
            // With more tests, only success tells of this one, and only if they must all hold.
            && end.iter().all(|arg| arg.is("]") || is_negated && !arg.is("-o"))
        {
            self.tested.0[usize::from(is_negated)] = vec![self.place(file).real];
        }
    }

    pub(super) fn and_or(&mut self, first: &Statement, rest: &[(bool, Statement)]) -> Printed {
        let (outer, mut stayed) = (self.stayed.clone(), None);
        let mut printed = self.node(first)?;
        for &(on_success, ref node) in rest {
            let now = std::mem::replace(&mut self.stayed, outer.clone());
            stayed = stayed.or(now);
            // After `&&`, each `cd` of this list has worked.
            if !on_success {
                self.stayed.clone_from(&stayed);
            }
            let mut absent = take(&mut self.tested).after(on_success).to_vec();
            printed += &self.without(&absent, |judge| judge.node(node))?;
            absent.extend_from_slice(take(&mut self.tested).after(on_success));
            absent.truncate(MOST_FILES);
            self.tested.0[usize::from(on_success)] = absent;
        }
        self.stayed = stayed.or(self.stayed.take());
        Ok(printed)
    }

    pub(super) fn if_else(&mut self, [condition, then, otherwise]: &[Statement; 3]) -> Printed {
        let mut printed = self.node(condition)?;
        let tested = take(&mut self.tested);
        printed += &self.without(tested.after(true), |judge| judge.node(then))?;
        printed += &self.without(tested.after(false), |judge| judge.node(otherwise))?;
        self.tested = Absent::default();
        Ok(printed)
    }

    /// Judges a part that runs only if these files are not there.
    pub(super) fn without<T>(
        &mut self,
        files: &[PathBuf],
        inside: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let before = self.absent.len();
        self.absent.extend_from_slice(files);
        let result = inside(self);
        self.absent.truncate(before);
        result
    }
}
