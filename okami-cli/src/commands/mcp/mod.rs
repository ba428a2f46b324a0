//! `okami mcp`: the tools, over standard input and output. The only async runtime in Okami is here.

mod input;
mod transport;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use okami_core::{ErrorCode, Tool, ToolFormat, Workspace, interruptible};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use self::transport::Stdio;
use crate::failure::{Failure, Result};
use crate::open;

/// Many clients give a call more time whenever they hear of its progress.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);
/// Each call has a thread. Past this many, a call waits for another to end.
const MOST_CALLS: usize = 1024;

/// After its input has ended, calls get this long. Then no command may go in on the client's behalf.
const LAST_GRACE: Duration = Duration::from_millis(500);

static CLIENT_HAS_GONE: AtomicBool = AtomicBool::new(false);

struct Server {
    agent: Workspace,
    /// No wait in a call goes on for longer.
    max_wait: Duration,
}

pub(super) fn run(agent: Workspace, max_wait: Duration) -> Result<()> {
    let failed = |error: &dyn std::fmt::Display| {
        Failure::new(ErrorCode::Io, format_args!("cannot serve MCP: {error}"))
    };
    open::warn_of_settings(&agent);
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder
        .enable_time()
        .max_blocking_threads(MOST_CALLS)
        .build()
        .map_err(|error| failed(&error))?;
    let stdio = Stdio::open(|| {
        std::thread::sleep(LAST_GRACE);
        CLIENT_HAS_GONE.store(true, Ordering::Relaxed);
    });
    let stdio = stdio.map_err(|error| failed(&error))?;
    let served = runtime.block_on(async {
        match (Server { agent, max_wait }).serve(stdio).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| failed(&error)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(&error)),
        }
    });
    // Waits that are still under way have nobody to answer.
    runtime.shutdown_background();
    served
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
        let (agent, cancelled) = (self.agent.clone(), context.ct.clone());
        let arguments = request.arguments.map_or(Value::Null, Value::Object);
        let (started, max_wait) = (Instant::now(), self.max_wait);
        let mut call = tokio::task::spawn_blocking(move || {
            let stop = move || cancelled.is_cancelled() || CLIENT_HAS_GONE.load(Ordering::Relaxed);
            let limit = max_wait.saturating_sub(started.elapsed());
            interruptible(stop, || agent.call_within(&request.name, arguments, limit))
        });
        let result = loop {
            if let Ok(ended) = tokio::time::timeout(PROGRESS_INTERVAL, &mut call).await {
                break ended.map_err(internal)?;
            }
            if let Some(token) =
                context.meta.get_progress_token().filter(|_| !context.ct.is_cancelled())
            {
                let seconds = started.elapsed().as_secs();
                let progress = ProgressNotificationParam::new(token, seconds as f64);
                let _ = context
                    .peer
                    .notify_progress(progress.with_message(format!("waiting for {seconds} s")))
                    .await;
            }
        };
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
