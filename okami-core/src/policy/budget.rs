//! A bound on work that a short command can ask for, such as loops, braces and globs.

use std::cell::Cell;

pub(super) struct Budget(Cell<usize>);

impl Budget {
    pub(super) fn new(amount: usize) -> Budget {
        Budget(Cell::new(amount))
    }

    /// Takes this much, or all that is left. False if that was not enough.
    pub(super) fn spend(&self, amount: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(amount));
        self.0.get() > 0
    }
}
