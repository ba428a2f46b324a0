//! Who and what is connected in a workspace, and what follows from that. Values in, values out.

mod document;
mod draw;
mod gains;
mod placement;
mod reach;
mod stored_node;
#[cfg(test)]
mod tests;
mod variable;
mod view;

pub(crate) use document::{Document, FORMAT};
pub use gains::{Connected, Gain};
pub use placement::Placement;
pub(crate) use reach::Access;
pub(crate) use stored_node::NodeData;
pub(crate) use variable::check_variable;
pub use view::{Connection, Graph, Guardrail, Node, NodeKind};
