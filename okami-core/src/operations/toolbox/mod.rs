//! A model's conversation with the tools: short results that repeat nothing and skip nothing.

mod answer;
mod conversation;
mod memory;
mod news;
mod status;

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use self::conversation::Conversation;
use super::handle::Object;
use super::tool_format::ToolFormat;
use super::tools::ToolSet;
use super::wording;
use crate::pending::Pending;
use crate::remote::{Remote, Side};
use crate::workspace::context::Context;
use crate::workspace::door::secret;
use crate::{ErrorCode, Result, interrupt};

/// The tools as one model sees them, from [`Workspace::toolbox`](crate::Workspace::toolbox).
///
/// A result is text: the status, an empty line, and the output that this toolbox has not yet given.
/// The status has only what is not the default, and what else has happened since the last result.
/// Use one toolbox for one conversation. Its clones share it, and calls can run at once.
///
/// ```standalone_crate
/// use okami_core::{ToolSet, Workspace};
/// use serde_json::json;
///
/// # okami_core::init();
/// # let folder = tempfile::tempdir().unwrap();
/// let toolbox = Workspace::open(&folder)?.agent("assistant")?.toolbox(ToolSet::Shell);
/// assert_eq!(toolbox.call("run_shell", json!({"cmd": "echo hi"}))?, "exit 0\n\nhi");
/// # Ok::<(), okami_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Toolbox {
    tools: ToolSet,
    conversation: Side<Conversation>,
}

impl Object for Toolbox {
    const KIND: &str = "toolbox";
}

/// A remote call whose text has not come. The far side may take that for given, so it is retracted.
struct Unanswered(Toolbox, Option<String>);

impl Unanswered {
    fn settle(&mut self) {
        self.1 = None;
    }
}

impl Drop for Unanswered {
    fn drop(&mut self) {
        self.1.iter().for_each(|call_id| self.0.retract(call_id));
    }
}

impl Toolbox {
    pub(crate) fn local(context: Arc<Context>, tools: ToolSet) -> Toolbox {
        Toolbox { tools, conversation: Side::Local(Conversation::new(context, tools)) }
    }

    pub(crate) fn remote(workspace: &Remote, tools: ToolSet) -> Toolbox {
        Toolbox { tools, conversation: Side::Remote(workspace.toolbox(tools.name())) }
    }

    /// The definition of each of its tools, to give to the model.
    pub fn definitions(&self, format: ToolFormat) -> Vec<Value> {
        self.tools.definitions(format)
    }

    /// A few sentences for the model's instructions, on its tools and their results.
    pub fn guide(&self) -> String {
        format!("{} {}", self.tools.guide(), wording::RESULTS)
    }

    /// Runs a tool with the arguments that the model gave, and returns the text for the model.
    ///
    /// # Errors
    ///
    /// As [`Workspace::call`](crate::Workspace::call). Give the model the code and the message.
    pub fn call(&self, name: &str, arguments: Value) -> Result<String> {
        self.begin_call(name, arguments, Duration::MAX, None).wait()
    }

    /// As [`Toolbox::call`], in the form that [`Calls`](crate::Calls) runs. No wait goes on past
    /// `limit`. A `call_id` is for [`Toolbox::retract`], and no other call may have it.
    pub fn begin_call(
        &self,
        name: &str,
        arguments: Value,
        limit: Duration,
        call_id: Option<String>,
    ) -> Pending<String> {
        let remote = match &self.conversation {
            Side::Local(local) => return local.begin_call(name, arguments, limit, call_id),
            Side::Remote(remote) => remote,
        };
        Pending::begin(|| {
            let call_id = call_id.map_or_else(secret, Ok)?;
            let asked = json!({"name": name, "arguments": arguments, "call_id": call_id});
            let mut unanswered = Unanswered(self.clone(), Some(call_id));
            Ok(interrupt::within(limit, || remote.begin("call", asked)).and(move |text| {
                if !text.as_ref().is_err_and(|error| error.code() == ErrorCode::Interrupted) {
                    unanswered.settle();
                }
                Ok(Pending::ready(text))
            }))
        })
    }

    /// Says that the model did not get the text of a call, as when that was cancelled just as it
    /// ended. Later results show again what it had. It works for the last 256 calls.
    pub fn retract(&self, call_id: &str) {
        match &self.conversation {
            Side::Local(local) => local.retract(call_id),
            Side::Remote(remote) => remote.notify("retract", json!({"call_id": call_id}), b""),
        }
    }

    /// Waits until something has happened that the model has not been told, and gives a line for
    /// each such thing, once. It is for a host that would wake the model: the next result has the
    /// same lines.
    pub fn begin_news(&self) -> Pending<Vec<String>> {
        match &self.conversation {
            Side::Local(local) => local.begin_news(),
            Side::Remote(remote) => remote.begin("news", ()),
        }
    }
}
