//! A node as it is stored.

use serde::{Deserialize, Serialize};

use crate::model::Actor;
use crate::schedule::Schedule;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredNode {
    pub name: String,
    #[serde(flatten)]
    pub data: NodeData,
    /// A terminal that is known only from its record, and goes when that is cleaned away.
    #[serde(skip)]
    pub implied: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum NodeData {
    Agent,
    Terminal {
        owner: Actor,
    },
    /// A path within the workspace is relative, so that the workspace can move.
    File {
        path: String,
    },
    Spec {
        path: String,
    },
    Schedule(Box<Schedule>),
}

impl NodeData {
    pub(crate) fn owner(&self) -> Option<&Actor> {
        match self {
            NodeData::Terminal { owner } => Some(owner),
            _ => None,
        }
    }

    pub(crate) fn noun(&self) -> &'static str {
        match self {
            NodeData::Agent => "an agent",
            NodeData::Terminal { .. } => "a terminal",
            NodeData::File { .. } => "a file",
            NodeData::Spec { .. } => "a specification",
            NodeData::Schedule(_) => "a schedule",
        }
    }
}
