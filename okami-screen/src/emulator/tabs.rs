//! Tab stops, and moving between them.

use super::Emulator;

/// For each column, whether it is a stop.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Tabs(Vec<bool>);

impl Tabs {
    pub(super) fn new(cols: usize) -> Tabs {
        let mut tabs = Tabs(Vec::new());
        tabs.resize(cols);
        tabs
    }

    /// New columns get a stop at every eighth.
    pub(super) fn resize(&mut self, cols: usize) {
        self.0.truncate(cols);
        self.0.extend((self.0.len()..cols).map(|x| x > 0 && x % 8 == 0));
    }

    pub(super) fn set(&mut self, x: usize, stop: bool) {
        self.0[x] = stop;
    }

    pub(super) fn clear(&mut self) {
        self.0.fill(false);
    }

    pub(crate) fn stops(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&x| self.0[x])
    }
}

impl Emulator {
    /// HT and CHT. In the last column they do nothing, and a pending wrap stays.
    pub(super) fn tab_forward(&mut self, count: usize) {
        let last = self.cols - 1;
        for _ in 0..count {
            let from = self.cursor.x;
            if from >= last {
                break;
            }
            self.cursor.x = (from + 1..last).find(|&x| self.tabs.0[x]).unwrap_or(last);
            self.shown.grid[self.cursor.y].tab(from..self.cursor.x);
        }
    }

    /// CBT.
    pub(super) fn tab_backward(&mut self, count: usize) {
        let stop = (0..self.column()).rev().filter(|&x| self.tabs.0[x]).nth(count - 1);
        self.cursor.x = stop.unwrap_or(0);
    }
}
