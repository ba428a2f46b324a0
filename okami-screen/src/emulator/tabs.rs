//! Tab stops.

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

    pub(super) fn is_stop(&self, x: usize) -> bool {
        self.0[x]
    }

    pub(crate) fn stops(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&x| self.is_stop(x))
    }
}
