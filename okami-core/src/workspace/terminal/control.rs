//! Describing, attaching to, typing at, sharing and closing a terminal.

use std::time::Duration;

use super::info::TerminalInfo;
use super::reference::{PROMPT_TIMEOUT, TerminalRef};
use crate::Result;
use crate::keeper::Request;
use crate::session::{Attach, Input, Viewer};
use crate::workspace::gate::Intent;
use crate::workspace::process::{self, GRACE};
use crate::workspace::sandbox::terms_for;

pub(crate) fn info(terminal: &TerminalRef) -> Result<TerminalInfo> {
    terminal.describe(&mut terminal.link(Intent::Read)?, PROMPT_TIMEOUT)
}

pub(crate) fn attach(terminal: &TerminalRef, attach: Attach) -> Result<Viewer> {
    process::attach(&terminal.context, &terminal.link(Intent::Read)?.stored.record.id, attach)
}

pub(crate) fn write(terminal: &TerminalRef, input: Input) -> Result<TerminalInfo> {
    let mut link = terminal.link(Intent::Use)?;
    terminal.context.redacting(|| {
        input.check()?;
        let (actor, terms) =
            (terminal.context.actor.clone(), terms_for(&terminal.context, &link.stored.record)?);
        terminal.order(&mut link, &Request::WriteToCommand { actor, input, terms: Some(terms) })
    })?;
    terminal.describe(&mut link, Duration::ZERO)
}

pub(crate) fn share(terminal: &TerminalRef) -> Result<TerminalInfo> {
    let mut link = terminal.link(Intent::Share)?;
    terminal.order(&mut link, &Request::Share)?;
    terminal.describe(&mut link, PROMPT_TIMEOUT)
}

pub(crate) fn close(terminal: &TerminalRef) -> Result<TerminalInfo> {
    let mut link = terminal.link(Intent::Kill)?;
    let snapshot = link.kill(&terminal.context.actor, GRACE)?;
    Ok(TerminalInfo::new(&terminal.context, &link.stored, &snapshot))
}
