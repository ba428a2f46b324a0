//! Putting an approval to the person, through a client that can ask them.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use okami_core::{Approval, Error, Workspace};
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ClientResult, ElicitRequest, ElicitResult,
    ElicitationAction, InputRequest, InputRequiredResult, ProtocolVersion, ServerRequest,
};
use rmcp::service::RequestContext;
use serde_json::json;
use tokio::task::JoinHandle;

/// How a question reaches the client.
pub(super) enum Question {
    /// As the call's result. The client repeats the call, with the answer.
    InResult(Box<CallToolResponse>),
    /// As a request of ours, which stays open after the call. It gives whether the person decided.
    Sent(JoinHandle<bool>),
}

pub(super) struct Person {
    workspace: Workspace,
    /// The approvals whose questions are open. A client can answer no others.
    asked: Mutex<HashSet<String>>,
}

impl Person {
    pub(super) fn new(workspace: Workspace) -> Arc<Person> {
        Arc::new(Person { workspace, asked: Mutex::default() })
    }

    /// Asks for the approval that `error` waits for, if there is one and the client can.
    pub(super) fn ask(
        self: &Arc<Self>,
        error: &Error,
        context: &RequestContext<RoleServer>,
    ) -> Option<Question> {
        let id = error.approval()?.to_owned();
        context.client_capabilities()?.elicitation.filter(|it| it.supports_form())?;
        let approval = self.workspace.approvals().ok()?.into_iter().find(|one| one.id == id)?;
        let request = request(&approval)?;
        let is_new = self.asked.lock().unwrap_or_else(PoisonError::into_inner).insert(id.clone());
        if context.protocol_version() >= Some(ProtocolVersion::V_2026_07_28) {
            let requests = [(id, InputRequest::Elicitation(request))].into();
            return Some(Question::InResult(Box::new(
                InputRequiredResult::from_input_requests(requests).into(),
            )));
        }
        let (person, peer) = (Arc::clone(self), context.peer.clone());
        let ask = async move {
            let answer = peer.send_request(ServerRequest::ElicitRequest(request)).await;
            match answer {
                Ok(ClientResult::ElicitResult(answer)) => person.decide(&id, &answer.action),
                _ => person.decide(&id, &ElicitationAction::Cancel),
            }
        };
        is_new.then(|| Question::Sent(tokio::spawn(ask)))
    }

    /// Takes in the answers that a repeated call has brought. Returns whether it had any.
    pub(super) fn hear(&self, call: &CallToolRequestParams) -> bool {
        for (id, answer) in call.input_responses.iter().flatten() {
            let answer = serde_json::from_value::<ElicitResult>(answer.clone());
            self.decide(id, &answer.map_or(ElicitationAction::Cancel, |it| it.action));
        }
        call.input_responses.is_some()
    }

    /// Returns whether there is a decision. A question that was only dismissed goes on waiting.
    fn decide(&self, id: &str, action: &ElicitationAction) -> bool {
        let was_asked = self.asked.lock().unwrap_or_else(PoisonError::into_inner).remove(id);
        let decided = match action {
            ElicitationAction::Accept if was_asked => self.workspace.approve(id),
            ElicitationAction::Decline if was_asked => self.workspace.deny(id),
            _ => return false,
        };
        // They may have decided elsewhere meanwhile, and the call then goes by that.
        decided.inspect_err(|error| log::warn!("cannot decide on {id}: {error}")).ok();
        true
    }
}

fn request(approval: &Approval) -> Option<ElicitRequest> {
    let message = format!("{approval}\n\nAccept to allow this once.");
    let schema = json!({"type": "object", "properties": {}});
    let params = json!({"mode": "form", "message": message, "requestedSchema": schema});
    serde_json::from_value(params).ok().map(ElicitRequest::new)
}
