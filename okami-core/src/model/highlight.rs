//! Text that a screen sets off by colour.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A run of a row that is inverse, or on another background than the screen's, as a selection is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Highlight {
    /// Its row, from 0 at the top.
    pub row: u16,
    /// The column at which its text starts, from 0.
    pub col: u16,
    /// Its text, with no blanks around it.
    pub text: String,
}
