//! Where a node is drawn.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const FARTHEST: u32 = 1_000_000;
const LARGEST: u32 = 10_000;

/// A node's rectangle on the canvas of `okami web`, in CSS pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Placement {
    /// Its left edge, within 1,000,000 of 0.
    pub x: i32,
    /// Its top edge, likewise.
    pub y: i32,
    /// From 1 to 10,000.
    pub width: u32,
    /// From 1 to 10,000.
    pub height: u32,
}

impl Placement {
    /// With its top left corner at `x` and `y`.
    pub fn new(x: i32, y: i32, width: u32, height: u32) -> Placement {
        Placement { x, y, width, height }
    }

    pub(crate) fn check(self) -> Result<()> {
        let Placement { x, y, width, height } = self;
        if x.unsigned_abs().max(y.unsigned_abs()) > FARTHEST {
            let message = format!("a node cannot be at {x}, {y}; keep within {FARTHEST} of 0");
            return Err(Error::invalid(message));
        }
        if ![width, height].iter().all(|side| (1..=LARGEST).contains(side)) {
            let message = format!("a node cannot be {width} by {height}; give 1 to {LARGEST}");
            return Err(Error::invalid(message));
        }
        Ok(())
    }
}
