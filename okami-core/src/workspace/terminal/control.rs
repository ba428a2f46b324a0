//! Describing, attaching to, typing at, sharing and closing a terminal.

use std::sync::Arc;
use std::time::Duration;

use super::info::TerminalInfo;
use super::reference::{PROMPT_TIMEOUT, TerminalRef};
use crate::Result;
use crate::client::Viewer;
use crate::pending::Pending;
use crate::protocol::Message;
use crate::session::Request;
use crate::session::{Attach, Input};
use crate::shell::Hooks;
use crate::workspace::gate::Intent;
use crate::workspace::process::{self, GRACE};

pub(crate) fn info(terminal: &TerminalRef) -> Pending<TerminalInfo> {
    Pending::begin(|| Ok(terminal.describe(terminal.link(Intent::Read)?, PROMPT_TIMEOUT)))
}

pub(crate) fn attach(terminal: &TerminalRef, attach: Attach) -> Result<Viewer> {
    process::attach(&terminal.context, &terminal.link(Intent::Read)?.stored.record.id, attach)
}

pub(crate) fn write(terminal: &TerminalRef, input: Input) -> Pending<TerminalInfo> {
    let terminal = terminal.clone();
    Pending::begin(|| {
        let (link, actor) = (terminal.link(Intent::Use)?, terminal.context.actor.clone());
        let written = process::send_input(&terminal.context, link, input, Some(actor));
        Ok(written.then(move |(link, _)| Ok(terminal.describe(link, Duration::ZERO))))
    })
}

pub(crate) fn share(terminal: &TerminalRef) -> Pending<TerminalInfo> {
    let terminal = terminal.clone();
    Pending::begin(|| {
        let request = Message::Request(Request::Share { nonce: Hooks::nonce()? });
        let shared = terminal.link(Intent::Share)?.order(&request, Duration::MAX);
        Ok(shared.then(move |(link, _)| Ok(terminal.describe(link, PROMPT_TIMEOUT))))
    })
}

pub(crate) fn close(terminal: &TerminalRef) -> Pending<TerminalInfo> {
    let context = Arc::clone(&terminal.context);
    let killed =
        Pending::begin(|| Ok(terminal.link(Intent::Kill)?.kill(context.actor.clone(), GRACE)));
    killed.map(move |(link, snapshot)| Ok(TerminalInfo::new(&context, &link.stored, &snapshot)))
}
