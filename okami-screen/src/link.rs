//! Hyperlinks, which a program makes with OSC 8.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cell::Cell;

/// The most bytes of addresses in one row, where each stretch of linked text counts. Further text
/// has no link.
pub(crate) const MAX_URL_BYTES: usize = 4 << 10;

/// An address, shared by the cells that link to it.
pub(crate) type Url = Arc<str>;

/// A cell, and what it links to.
pub(crate) type LinkedCell = (Cell, Option<Url>);

/// Cells that a program has linked to an address.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Link {
    /// The index of the first cell, among those of its row or line.
    pub start: usize,
    /// The index after the last cell.
    pub end: usize,
    /// The address, with no control characters. It can be anything, so check it before you open it.
    pub url: String,
}

/// The links among `cells`.
pub(crate) fn links(cells: Vec<LinkedCell>) -> Vec<Link> {
    let mut end = 0;
    let links = cells.chunk_by(|a, b| a.1 == b.1).filter_map(|run| {
        end += run.len();
        Some(Link { start: end - run.len(), end, url: run[0].1.as_deref()?.into() })
    });
    links.collect()
}

pub(crate) fn without_links(cells: Vec<LinkedCell>) -> Vec<Cell> {
    cells.into_iter().map(|(cell, _)| cell).collect()
}
