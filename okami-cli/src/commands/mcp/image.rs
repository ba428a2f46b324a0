//! The view `image`, which only this server has: a picture of the screen, beside the tool's result.

use base64::prelude::{BASE64_STANDARD, Engine};
use okami_core::{Error, Result, Workspace};
use rmcp::model::{CallToolRequestParams, ContentBlock};
use serde_json::Value;

/// Whose screen a call has asked for.
#[derive(Clone)]
pub(super) enum Subject {
    Process(String),
    Terminal(String),
}

impl Subject {
    /// If `request` asks for an image, leaves it asking for the usual result.
    pub(super) fn take(request: &mut CallToolRequestParams) -> Option<Subject> {
        let arguments = request.arguments.as_mut()?;
        arguments.get("view")?.as_str().filter(|it| it.trim().eq_ignore_ascii_case("image"))?;
        // With no name, the tool itself says so.
        let name = |key: &str| match arguments.get(key)? {
            Value::String(name) => Some(name.clone()),
            other => other.is_number().then(|| other.to_string()),
        };
        let subject = match &*request.name {
            "process_poll" => Subject::Process(name("id")?),
            "terminal_read" => Subject::Terminal(name("terminal")?),
            _ => return None,
        };
        arguments.remove("view");
        Some(subject)
    }

    /// What is left of a short result beside the image. A terminal's text would only repeat it.
    pub(super) fn caption(&self, text: &str) -> String {
        match self {
            Subject::Process(_) => text.to_owned(),
            Subject::Terminal(_) => {
                text.split_once("\n\n").map_or(text, |(status, _)| status).into()
            }
        }
    }

    pub(super) async fn draw(&self, agent: &Workspace) -> Result<ContentBlock> {
        let (agent, subject) = (agent.clone(), self.clone());
        let drawn = tokio::task::spawn_blocking(move || {
            let screen = match subject {
                Subject::Process(id) => agent.process(&id).and_then(|it| it.screen()),
                Subject::Terminal(name) => agent.terminal(&name).and_then(|it| it.screen()),
            };
            okami_image::png(&screen?)
        });
        let png = drawn.await.map_err(|error| Error::io("draw the screen", error))??;
        Ok(ContentBlock::image(BASE64_STANDARD.encode(png), "image/png"))
    }
}
