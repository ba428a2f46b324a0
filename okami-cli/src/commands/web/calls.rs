//! The socket over which the page calls operations, and watches their results.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt};
use okami_core::operations::{Arguments, Effect, Handle, Reply, find};
use okami_core::{Error, Pending, Result, Workspace};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::task::{AbortHandle, JoinSet};
use tokio_tungstenite::tungstenite::Message;

use super::socket::Socket;
use crate::calls::AsyncCalls;

/// The operations that the page may call, on each kind of handle.
const OFFERED: [(&str, &str); 3] = [
    (
        "workspace",
        "root address list terminals open_terminal history approvals approve deny read_graph layout place \
         permissions add_agent add_terminal add_file add_spec remove_node check_connection connect \
         disconnect add_schedule add_prompt schedules schedule_history resume_schedule pause_schedule \
         run_schedule remove_schedule",
    ),
    ("process", "info log signal kill"),
    ("terminal", "cancel share restart close"),
];
/// The most calls and watches that one socket has under way.
const AT_ONCE: usize = 64;
/// A watch asks again after ten times as long as it took, within these bounds.
const PAUSES: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(3));

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Request {
    Call(u64, Call),
    /// Gives a result at once, and again whenever it has changed.
    Watch(u64, Call),
    Cancel(u64),
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Call {
    operation: String,
    #[serde(default)]
    arguments: Value,
    /// By default, the workspace.
    on: Option<Target>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Target {
    Process(String),
    Terminal(String),
}

#[derive(Clone)]
pub(super) struct Operations {
    workspace: Handle,
    calls: Arc<AsyncCalls<Reply>>,
    /// Marked after each call of any page, so that every watch shows what that has done at once.
    changes: watch::Sender<()>,
}

impl Operations {
    pub(super) fn new(workspace: &Workspace) -> Result<Operations> {
        let (calls, changes) = (AsyncCalls::new()?, watch::Sender::new(()));
        Ok(Operations { workspace: workspace.handle(), calls, changes })
    }

    /// The message that answers request `id`.
    async fn answer(&self, id: u64, call: Call, only_reads: bool) -> String {
        let workspace = self.workspace.clone();
        let begin = move || {
            begin(workspace, call, only_reads).unwrap_or_else(|error| Pending::ready(Err(error)))
        };
        match self.calls.run(begin).await {
            Ok(Reply::Json(result)) => format!(r#"{{"id":{id},"result":{result}}}"#),
            Ok(_) => json!({"id": id, "result": null}).to_string(),
            Err(error) => refusal(Some(id), &error),
        }
    }

    async fn call(self, id: u64, call: Call, out: mpsc::Sender<String>) {
        let answer = self.answer(id, call, false).await;
        self.changes.send_replace(());
        let _ = out.send(answer).await;
    }

    async fn watch(self, id: u64, call: Call, out: mpsc::Sender<String>) {
        let (mut changes, mut sent) = (self.changes.subscribe(), String::new());
        loop {
            let started = Instant::now();
            let answer = self.answer(id, call.clone(), true).await;
            let pause = (started.elapsed() * 10).clamp(PAUSES.0, PAUSES.1);
            if answer != sent {
                sent.clone_from(&answer);
                let _ = out.send(answer).await;
            }
            let _ = tokio::time::timeout(pause, changes.changed()).await;
        }
    }
}

fn begin(workspace: Handle, call: Call, only_reads: bool) -> Result<Pending<Reply>> {
    let look_up = |name, reference| {
        let arguments = Arguments::new(json!({"reference": reference}));
        match find(&workspace, name)?.begin(&workspace, arguments).wait()? {
            Reply::Handle(found) => Ok(found),
            _ => Err(Error::invalid(format!("{name} has given no handle"))),
        }
    };
    let on = match call.on {
        None => workspace.clone(),
        Some(Target::Process(reference)) => look_up("process", reference)?,
        Some(Target::Terminal(reference)) => look_up("find_terminal", reference)?,
    };
    let operation = find(&on, &call.operation)?;
    let name = operation.name;
    let has_it = |names: &str| names.split_whitespace().any(|offered| offered == name);
    if !OFFERED.iter().any(|(kind, names)| *kind == on.kind() && has_it(names)) {
        return Err(Error::invalid(format!("the page cannot call {name}")));
    }
    if only_reads && !matches!(operation.effect, Effect::Reads | Effect::Computes) {
        return Err(Error::invalid(format!("{name} changes something, so it cannot be watched")));
    }
    Ok(operation.begin(&on, Arguments::new(call.arguments)))
}

fn refusal(id: Option<u64>, error: &Error) -> String {
    json!({"id": id, "error": error}).to_string()
}

/// Whatever is under way ends with the socket.
pub(super) async fn serve(operations: &Operations, mut socket: Socket) {
    let (out, mut answers) = mpsc::channel(1);
    let (mut tasks, mut under_way) = (JoinSet::new(), HashMap::<u64, AbortHandle>::new());
    loop {
        let answer = tokio::select! {
            Some(answer) = answers.recv() => answer,
            Some(_) = tasks.join_next() => continue,
            message = socket.next() => {
                let Some(Ok(message)) = message else { return };
                let Message::Text(text) = message else { continue };
                under_way.retain(|_, task| !task.is_finished());
                match serde_json::from_str(&text) {
                    Ok(Request::Cancel(id)) => {
                        under_way.remove(&id).inspect(|task| task.abort());
                        continue;
                    }
                    Ok(Request::Call(id, _) | Request::Watch(id, _))
                        if under_way.len() >= AT_ONCE || under_way.contains_key(&id) =>
                    {
                        let message = format!("a socket takes {AT_ONCE} calls at once, each with its own id");
                        refusal(Some(id), &Error::limit(message))
                    }
                    Ok(Request::Call(id, call)) => {
                        under_way.insert(id, tasks.spawn(operations.clone().call(id, call, out.clone())));
                        continue;
                    }
                    Ok(Request::Watch(id, call)) => {
                        under_way.insert(id, tasks.spawn(operations.clone().watch(id, call, out.clone())));
                        continue;
                    }
                    Err(error) => refusal(None, &Error::invalid(format!("this is no request: {error}"))),
                }
            }
        };
        if socket.send(Message::text(answer)).await.is_err() {
            return;
        }
    }
}
