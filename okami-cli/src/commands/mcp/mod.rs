//! `okami mcp`: the tools, over standard input and output.

mod elicit;
mod image;
mod input;
mod push;
mod transport;

use std::collections::VecDeque;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use okami_core::{Actor, Error, ErrorCode, ToolFormat, ToolSet, Toolbox, Workspace};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CancelledNotificationParam,
    ContentBlock, Implementation, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, ReadResourceRequestParams, ReadResourceResponse, RequestId,
    SubscribeRequestParams, SubscriptionFilter, UnsubscribeRequestParams,
};
use rmcp::service::{
    NotificationContext, RequestContext, ServerInitializeError, SubscriptionContext,
};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use self::elicit::{Person, Question};
use self::image::Subject;
use self::push::Push;
use self::transport::Stdio;
use crate::args::Mcp;
use crate::calls::AsyncCalls;
use crate::failure::{Failure, Result};
use crate::open;

type Response<T> = std::result::Result<T, ErrorData>;

/// Many clients give a call more time whenever they hear of its progress.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

/// After its input has ended, calls get this long. Then no command may go in on the client's behalf.
const LAST_GRACE: Duration = Duration::from_millis(500);

/// How many answers a late cancellation can take back.
const ANSWERS_KEPT: usize = 256;

struct Server {
    agent: Workspace,
    tools: ToolSet,
    toolbox: Toolbox,
    /// Results are whole objects, for a program.
    is_full: bool,
    answers: Mutex<Answers>,
    push: Arc<Push>,
    /// Unless this server is itself inside an agent's job.
    person: Option<Arc<Person>>,
    calls: Arc<AsyncCalls<Value>>,
    /// No wait in a call goes on for longer.
    max_wait: Duration,
}

/// The toolbox's id of each of the last calls that were answered. A client may use its own again.
#[derive(Default)]
struct Answers {
    calls_begun: u64,
    last: VecDeque<(RequestId, String)>,
}

/// `host` acts as whoever has started the server.
pub(super) fn run(
    agent: Workspace,
    host: Workspace,
    Mcp { tools, full, max_wait }: Mcp,
) -> Result<()> {
    let failed = |error: &dyn std::fmt::Display| {
        Failure::new(ErrorCode::Io, format_args!("cannot serve MCP: {error}"))
    };
    open::warn_of_settings(&agent);
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_time().build().map_err(|error| failed(&error))?;
    let (calls, person) =
        (AsyncCalls::new()?, (*host.actor() == Actor::Human).then(|| Person::new(host)));
    let to_close = Arc::clone(&calls);
    let stdio = Stdio::open(move || {
        std::thread::sleep(LAST_GRACE);
        to_close.close();
    });
    let stdio = stdio.map_err(|error| failed(&error))?;
    let (toolbox, push, answers) = (agent.toolbox(tools), Arc::<Push>::default(), Mutex::default());
    runtime.spawn(Arc::clone(&push).run(toolbox.clone(), Arc::clone(&calls)));
    let server =
        Server { agent, tools, toolbox, is_full: full, answers, push, person, calls, max_wait };
    let served = runtime.block_on(async {
        match server.serve(stdio).await {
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
        let (name, max_wait) = (request.name.clone(), self.max_wait);
        let arguments = request.arguments.clone().map_or(Value::Null, Value::Object);
        let (agent, toolbox) = (self.is_full.then(|| self.agent.clone()), self.toolbox.clone());
        let call_id = {
            let mut answers = self.answers();
            answers.calls_begun += 1;
            answers.last.retain(|(id, _)| *id != context.id);
            answers.calls_begun.to_string()
        };
        let own_id = Some(call_id.clone());
        let call = self.calls.run(move || {
            let limit = max_wait.saturating_sub(started.elapsed());
            match agent {
                Some(agent) => agent.begin_call(&name, arguments, limit),
                None => toolbox.begin_call(&name, arguments, limit, own_id).map(|it| Ok(it.into())),
            }
        });
        let result = with_progress(call, started, context).await;
        let Some(result) = result.filter(|_| !context.ct.is_cancelled()) else {
            self.toolbox.retract(&call_id);
            return Err(Error::interrupted());
        };
        let mut answers = self.answers();
        answers.last.push_front((context.id.clone(), call_id));
        answers.last.truncate(ANSWERS_KEPT);
        result
    }

    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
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
        rmcp::model::ServerConfig::new(push::capabilities())
            .with_server_info(Implementation::new("okami", env!("CARGO_PKG_VERSION")))
            .with_instructions(if self.is_full { self.tools.guide() } else { self.toolbox.guide() })
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Response<ListToolsResult> {
        let tools = self.tools.definitions(ToolFormat::Mcp).into_iter().map(serde_json::from_value);
        Ok(ListToolsResult::with_all_items(
            tools.collect::<serde_json::Result<_>>().map_err(internal)?,
        ))
    }

    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Response<CallToolResponse> {
        // A model can act on a refusal, and so must see it. An unknown tool is the client's mistake.
        if let Err(error) = self.tools.tool(&request.name) {
            return Err(ErrorData::invalid_params(
                self.agent.redactor().redact(error.message()).into_owned(),
                None,
            ));
        }
        let (started, subject) = (Instant::now(), Subject::take(&mut request));
        // First, so that no output is taken for shown by a call that then fails.
        let image = match &subject {
            Some(subject) => match subject.draw(&self.agent).await {
                Ok(image) => Some(image),
                // The tool itself refuses these, in its own words and with a note in the history.
                Err(error)
                    if matches!(error.code(), ErrorCode::NotFound | ErrorCode::Unreachable) =>
                {
                    None
                }
                Err(error) => return Ok(refusal(error).into()),
            },
            None => None,
        };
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
        let mut answer = match result {
            Ok(Value::String(text)) => {
                let caption = subject.filter(|_| image.is_some()).map(|it| it.caption(&text));
                CallToolResult::success(vec![ContentBlock::text(caption.unwrap_or(text))])
            }
            Ok(object) => CallToolResult::structured(object),
            Err(error) => return Ok(refusal(error).into()),
        };
        answer.content.extend(image);
        Ok(answer.into())
    }

    /// A client ignores an answer that has crossed its cancellation.
    async fn on_cancelled(
        &self,
        cancelled: CancelledNotificationParam,
        _: NotificationContext<RoleServer>,
    ) {
        let answers = self.answers();
        let crossed =
            answers.last.iter().filter(|(id, _)| Some(id) == cancelled.request_id.as_ref());
        crossed.for_each(|(_, call_id)| self.toolbox.retract(call_id));
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.push.begin_session(context.peer);
    }

    #[expect(deprecated, reason = "only a client of 2025-11-25 can ask")]
    async fn set_level(
        &self,
        request: rmcp::model::SetLevelRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Response<()> {
        self.push.set_level(request.level);
        Ok(())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Response<ListResourcesResult> {
        Ok(ListResourcesResult::with_all_items(vec![push::resource()]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Response<ReadResourceResponse> {
        self.push.read(&request.uri).map(Into::into)
    }

    async fn subscribe(
        &self,
        request: SubscribeRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Response<()> {
        self.push.subscribe(&request.uri, true)
    }

    async fn unsubscribe(
        &self,
        request: UnsubscribeRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Response<()> {
        self.push.subscribe(&request.uri, false)
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().resource_subscriptions([push::URI]).build())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Response<()> {
        self.push.listen(subscription).await;
        Ok(())
    }
}

fn refusal(error: Error) -> CallToolResult {
    CallToolResult::structured_error(json!({"error": error}))
}

fn internal(error: impl std::fmt::Display) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}
