//! What an operation is called on, and what it gives.

use std::any::Any;
use std::sync::Arc;

use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::arguments::Checked;
use crate::pending::Pending;
use crate::remote::Remote;
use crate::{Cell, Error, Result};

/// A workspace, process, terminal, stream, session, viewer or screen, or the library itself.
#[derive(Debug, Clone)]
pub struct Handle {
    kind: &'static str,
    object: Arc<dyn Any + Send + Sync>,
    forward: Option<Forward>,
}

/// Has the far side run the operation of that name.
type Forward = fn(&Remote, &str, Checked, &[u8]) -> Result<Pending<Reply>>;

/// The result of an operation.
#[derive(Debug)]
pub enum Reply {
    /// JSON text. It is `null` where there is no value, handle or bytes to give.
    Json(String),
    /// Bytes, which need not be text.
    Bytes(Vec<u8>),
    /// A JSON object, and the real values of its fields that hold bytes. The text has those empty.
    JsonWithBytes(String, Vec<(&'static str, Vec<u8>)>),
    /// Cells of a screen, which are too many to go through JSON quickly.
    Cells(Vec<Cell>),
    /// A new handle.
    Handle(Handle),
}

/// What a [`Handle`] can hold.
pub(super) trait Object: Send + Sync + 'static {
    const KIND: &str;
}

pub(super) struct Library;

impl Object for Library {
    const KIND: &str = "library";
}

impl Handle {
    /// The handle whose operations make the others.
    pub fn library() -> Handle {
        Handle::of(Arc::new(Library))
    }

    /// Which kind it is, such as `process`.
    pub fn kind(&self) -> &'static str {
        self.kind
    }

    pub(super) fn of<T: Object>(object: Arc<T>) -> Handle {
        Handle { kind: T::KIND, object, forward: None }
    }

    pub(super) fn forwarding(kind: &'static str, remote: Remote, forward: Forward) -> Handle {
        Handle { kind, object: Arc::new(remote), forward: Some(forward) }
    }

    /// Where its operations go, if it is of a remote workspace.
    pub(super) fn remote(&self) -> Option<(&Remote, Forward)> {
        self.object.downcast_ref().zip(self.forward)
    }

    pub(super) fn object<T: Object>(&self) -> Result<Arc<T>> {
        let wrong = |_| Error::invalid(format!("this takes a {}, not a {}", T::KIND, self.kind));
        Arc::clone(&self.object).downcast().map_err(wrong)
    }
}

/// The type of an operation's result.
pub(super) trait IntoReply: Send + 'static {
    fn into_reply(self) -> Result<Reply>;

    /// An object whose key is `json`, `bytes`, `cells`, `handle`, `either`, `optional` or `stream`.
    fn describe(types: &mut SchemaGenerator) -> Value;
}

/// Each can be read back, so that it can cross a byte stream.
impl<T: Serialize + DeserializeOwned + JsonSchema + Send + 'static> IntoReply for T {
    fn into_reply(self) -> Result<Reply> {
        serde_json::to_string(&self).map(Reply::Json).map_err(|e| Error::io("write the result", e))
    }

    fn describe(types: &mut SchemaGenerator) -> Value {
        json!({"json": types.subschema_for::<T>()})
    }
}

pub(super) struct Bytes(pub Vec<u8>);

impl IntoReply for Bytes {
    fn into_reply(self) -> Result<Reply> {
        Ok(Reply::Bytes(self.0))
    }

    fn describe(_: &mut SchemaGenerator) -> Value {
        json!({"bytes": true})
    }
}

pub(super) struct Cells(pub Vec<Cell>);

impl IntoReply for Cells {
    fn into_reply(self) -> Result<Reply> {
        Ok(Reply::Cells(self.0))
    }

    fn describe(_: &mut SchemaGenerator) -> Value {
        json!({"cells": true})
    }
}

/// An object that gets a handle of its own.
pub(super) struct New<T>(pub T);

impl<T: Object> IntoReply for New<T> {
    fn into_reply(self) -> Result<Reply> {
        Ok(Reply::Handle(Handle::of(Arc::new(self.0))))
    }

    fn describe(_: &mut SchemaGenerator) -> Value {
        json!({"handle": T::KIND})
    }
}

/// The result of a write: the first if it does not wait, and the second, with a `reason`, if it does.
pub(super) enum Either<A, B> {
    Written(A),
    Waited(B),
}

impl<A: IntoReply, B: IntoReply> IntoReply for Either<A, B> {
    fn into_reply(self) -> Result<Reply> {
        match self {
            Either::Written(written) => written.into_reply(),
            Either::Waited(waited) => waited.into_reply(),
        }
    }

    fn describe(types: &mut SchemaGenerator) -> Value {
        json!({"either": [A::describe(types), B::describe(types)]})
    }
}

/// An `Option` of what is not JSON.
pub(super) struct Optional<T>(pub Option<T>);

impl<T: IntoReply> IntoReply for Optional<T> {
    fn into_reply(self) -> Result<Reply> {
        self.0.map_or_else(|| ().into_reply(), T::into_reply)
    }

    fn describe(types: &mut SchemaGenerator) -> Value {
        json!({"optional": T::describe(types)})
    }
}
