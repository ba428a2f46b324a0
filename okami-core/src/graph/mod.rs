//! Who and what is connected in a workspace, and what follows from that. Values in, values out.

mod document;
mod draw;
mod edit;
mod reach;
#[cfg(test)]
mod tests;
mod view;

pub(crate) use document::{Document, FORMAT, NodeData};
pub(crate) use edit::check_variable;
pub(crate) use reach::Access;
pub use view::{Connection, Graph, Guardrail, Node, NodeKind};
