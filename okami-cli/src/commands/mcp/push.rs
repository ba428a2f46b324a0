//! Telling the client what has happened, without waiting for its next call.
//!
//! 2025-11-25 lets a server log at any time. 2026-07-28 lets it send only what a client has
//! subscribed to, so the same lines are also a resource.

// Logging is deprecated in the newer revision, and is sent only under the older.
#![expect(deprecated)]

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use okami_core::{ErrorCode, Toolbox};
use rmcp::model::{
    LoggingLevel, LoggingMessageNotificationParam, ReadResourceResult, Resource, ResourceContents,
    ResourceUpdatedNotificationParam, ServerCapabilities,
};
use rmcp::service::SubscriptionContext;
use rmcp::{ErrorData, Peer, RoleServer};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::calls::AsyncCalls;

pub(super) const URI: &str = "okami://events";
const KEPT: usize = 100;
const LEVEL: LoggingLevel = LoggingLevel::Notice;
/// How long to leave a store that cannot be read.
const RETRY: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Push {
    /// The newest lines.
    lines: watch::Sender<VecDeque<String>>,
    session: watch::Sender<Session>,
}

/// What a client of 2025-11-25 has asked for.
#[derive(Default, Clone)]
struct Session {
    peer: Option<Peer<RoleServer>>,
    is_muted: bool,
    is_subscribed: bool,
}

pub(super) fn capabilities() -> ServerCapabilities {
    let all = ServerCapabilities::builder().enable_logging().enable_tools().enable_resources();
    all.enable_resources_subscribe().build()
}

pub(super) fn resource() -> Resource {
    Resource::new(URI, "events")
        .with_description("The last exits, watches, approvals and prompts, one a line")
        .with_mime_type("text/plain")
}

fn check(uri: &str) -> Result<(), ErrorData> {
    let message = || format!("there is no such resource; the only one is {URI}");
    (uri == URI).then_some(()).ok_or_else(|| ErrorData::resource_not_found(message(), None))
}

impl Push {
    /// Until the calls are closed.
    pub(super) async fn run(self: Arc<Self>, toolbox: Toolbox, calls: Arc<AsyncCalls<Value>>) {
        loop {
            let toolbox = toolbox.clone();
            match calls.run(move || toolbox.begin_news().map(|lines| Ok(json!(lines)))).await {
                Ok(Value::Array(lines)) => self.send(lines).await,
                Err(error) if error.code() != ErrorCode::Interrupted => {
                    log::debug!("cannot wait for events: {error}");
                    tokio::time::sleep(RETRY).await;
                }
                _ => return,
            }
        }
    }

    async fn send(&self, lines: Vec<Value>) {
        self.lines.send_modify(|kept| {
            kept.extend(lines.iter().filter_map(Value::as_str).map(str::to_owned));
            kept.drain(..kept.len().saturating_sub(KEPT));
        });
        let Session { peer: Some(peer), is_muted, is_subscribed } = self.session.borrow().clone()
        else {
            return;
        };
        let failed = |error| log::debug!("cannot tell the client of an event: {error}");
        for line in lines.into_iter().filter(|_| !is_muted) {
            let message = LoggingMessageNotificationParam::new(LEVEL, line).with_logger("okami");
            peer.notify_logging_message(message).await.unwrap_or_else(failed);
        }
        if is_subscribed {
            let update = ResourceUpdatedNotificationParam::new(URI);
            peer.notify_resource_updated(update).await.unwrap_or_else(failed);
        }
    }

    pub(super) fn begin_session(&self, peer: Peer<RoleServer>) {
        self.session.send_modify(|session| session.peer = Some(peer));
    }

    pub(super) fn set_level(&self, least: LoggingLevel) {
        self.session.send_modify(|session| session.is_muted = least as u8 > LEVEL as u8);
    }

    pub(super) fn subscribe(&self, uri: &str, is_subscribed: bool) -> Result<(), ErrorData> {
        check(uri).map(|()| self.session.send_modify(|it| it.is_subscribed = is_subscribed))
    }

    /// Serves a subscription of 2026-07-28, until the client cancels it.
    pub(super) async fn listen(&self, subscription: SubscriptionContext) {
        let uris = subscription.accepted().resource_subscriptions.as_deref().unwrap_or_default();
        let mut lines = self.lines.subscribe();
        loop {
            tokio::select! {
                () = subscription.cancelled() => return,
                _ = lines.changed(), if !uris.is_empty() => {}
            }
            if let Err(error) = subscription.sink().notify_resource_updated(URI).await {
                return log::debug!("cannot tell the client of an event: {error}");
            }
        }
    }

    pub(super) fn read(&self, uri: &str) -> Result<ReadResourceResult, ErrorData> {
        let text = Vec::from_iter(self.lines.borrow().iter().cloned()).join("\n");
        check(uri).map(|()| ReadResourceResult::new(vec![ResourceContents::text(text, URI)]))
    }
}
