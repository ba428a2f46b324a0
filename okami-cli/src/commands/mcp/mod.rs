//! `okami mcp`: the tools, over standard input and output. The only async runtime in Okami is here.

mod calls;
mod elicit;
mod input;
mod transport;

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use okami_core::{Actor, Error, ErrorCode, Tool, ToolFormat, Workspace};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use self::calls::ToolCalls;
use self::elicit::{Person, Question};
use self::transport::Stdio;
use crate::failure::{Failure, Result};
use crate::open;

/// Many clients give a call more time whenever they hear of its progress.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

/// After its input has ended, calls get this long. Then no command may go in on the client's behalf.
const LAST_GRACE: Duration = Duration::from_millis(500);

struct Server {
    agent: Workspace,
    /// Unless this server is itself inside an agent's job.
    person: Option<Arc<Person>>,
    calls: Arc<ToolCalls>,
    /// No wait in a call goes on for longer.
    max_wait: Duration,
}

/// `host` acts as whoever has started the server.
pub(super) fn run(agent: Workspace, host: Workspace, max_wait: Duration) -> Result<()> {
    let failed = |error: &dyn std::fmt::Display| {
        Failure::new(ErrorCode::Io, format_args!("cannot serve MCP: {error}"))
    };
    open::warn_of_settings(&agent);
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_time().build().map_err(|error| failed(&error))?;
    let (calls, person) =
        (ToolCalls::new()?, (*host.actor() == Actor::Human).then(|| Person::new(host)));
    let to_close = Arc::clone(&calls);
    let stdio = Stdio::open(move || {
        std::thread::sleep(LAST_GRACE);
        to_close.close();
    });
    let stdio = stdio.map_err(|error| failed(&error))?;
    let served = runtime.block_on(async {
        match (Server { agent, person, calls, max_wait }).serve(stdio).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| failed(&error)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(&error)),
        }
    });
    // Waits that are still under way have nobody to answer.
    runtime.shutdown_background();
    served
}

impl Server {
    async fn call(
        &self,
        request: &CallToolRequestParams,
        started: Instant,
        context: &RequestContext<RoleServer>,
    ) -> okami_core::Result<Value> {
        let (agent, name, max_wait) = (self.agent.clone(), request.name.clone(), self.max_wait);
        let arguments = request.arguments.clone().map_or(Value::Null, Value::Object);
        let call = self.calls.run(move || {
            agent.begin_call(&name, arguments, max_wait.saturating_sub(started.elapsed()))
        });
        with_progress(call, started, context).await.unwrap_or_else(|| Err(Error::interrupted()))
    }
}

/// Tells the client that `work` goes on, if it has asked to be told. `None` if it cancels.
async fn with_progress<T>(
    work: impl Future<Output = T>,
    started: Instant,
    context: &RequestContext<RoleServer>,
) -> Option<T> {
    let (mut work, token) = (pin!(work), context.meta.get_progress_token());
    loop {
        tokio::select! {
            result = &mut work => return Some(result),
            () = context.ct.cancelled() => return None,
            () = tokio::time::sleep(PROGRESS_INTERVAL), if token.is_some() => {}
        }
        let Some(token) = token.clone() else { continue };
        let seconds = started.elapsed().as_secs();
        let progress = ProgressNotificationParam::new(token, seconds as f64)
            .with_message(format!("waiting for {seconds} s"));
        if let Err(error) = context.peer.notify_progress(progress).await {
            log::debug!("cannot tell the client of a call's progress: {error}");
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> rmcp::model::ServerConfig {
        rmcp::model::ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("okami", env!("CARGO_PKG_VERSION")))
            .with_instructions(Tool::GUIDE)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        let tools =
            Tool::all().iter().map(|tool| serde_json::from_value(tool.definition(ToolFormat::Mcp)));
        Ok(ListToolsResult::with_all_items(
            tools.collect::<serde_json::Result<_>>().map_err(internal)?,
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let is_known = Tool::all().iter().any(|tool| tool.name() == request.name);
        let started = Instant::now();
        // The person is asked once, however they have answered.
        let person = self.person.as_ref().filter(|person| !person.hear(&request));
        let mut result = self.call(&request, started, &context).await;
        match person
            .zip(result.as_ref().err())
            .and_then(|(person, error)| person.ask(error, &context))
        {
            Some(Question::InResult(question)) => return Ok(*question),
            Some(Question::Sent(answer)) => {
                let answer =
                    tokio::time::timeout(self.max_wait.saturating_sub(started.elapsed()), answer);
                if let Some(Ok(Ok(true))) = with_progress(answer, started, &context).await {
                    result = self.call(&request, started, &context).await;
                }
            }
            None => {}
        }
        match result {
            Ok(result) => Ok(CallToolResult::structured(result).into()),
            // A model can act on a refusal, and so must see it. An unknown tool is the client's mistake.
            Err(error) if is_known => {
                Ok(CallToolResult::structured_error(json!({"error": error})).into())
            }
            Err(error) => Err(ErrorData::invalid_params(error.to_string(), None)),
        }
    }
}

fn internal(error: impl std::fmt::Display) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}
