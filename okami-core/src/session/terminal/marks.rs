//! Following a shell by its marks, from prompt to command and back.

use std::time::Instant;

use super::{RECENT, Shell, Turn};
use crate::arbiter::{Method, Place};
use crate::model::{Command, CommandState, Exit, State};
use crate::os::pty::Pty;
use crate::redact::assigned_in;
use crate::session::inner::{Inner, Sink};
use crate::shell::Mark;

impl Shell {
    /// Shows output, less the echo of a line of ours.
    pub(in crate::session) fn show<S: Sink>(&mut self, inner: &mut Inner<S>, mut bytes: &[u8]) {
        while let Some(echo) = &mut self.echo
            && let Some(newline) = memchr::memchr(b'\n', bytes)
        {
            inner.show(&bytes[..=newline]);
            bytes = &bytes[newline + 1..];
            if let Some(replacement) =
                inner.transcript.screen().and_then(|screen| echo.replacement(screen))
            {
                inner.show(replacement.as_bytes());
            }
        }
        inner.show(bytes);
    }

    pub(in crate::session) fn hear<S: Sink>(
        &mut self,
        inner: &mut Inner<S>,
        pty: &Pty,
        payload: &[u8],
    ) {
        let remote = self.grant.as_ref().and_then(|grant| Mark::parse(payload, &grant.voice.nonce));
        let Some(mark) = remote.or_else(|| Mark::parse(payload, &self.local.nonce)) else { return };
        self.marks_seen += 1;
        self.last_mark_or_key = Instant::now();
        match mark {
            Mark::Prompt { serial, status, has_widget, marks_commands } => {
                let voice = match &mut self.grant {
                    Some(grant) if remote.is_some() => &mut grant.voice,
                    _ => &mut self.local,
                };
                // An old one is a redraw, or a recording that is being played.
                if serial > voice.serial {
                    let method = if has_widget { Method::Widget } else { Method::Typed };
                    (voice.serial, voice.method, voice.marks_commands) =
                        (serial, method, marks_commands);
                    if remote.is_none() {
                        self.end_grant(inner, pty);
                    }
                    self.at_prompt(inner, pty, method, status);
                }
            }
            Mark::Continuation => {
                if matches!(&self.turn, Some(Turn::Command(_, lines)) if !lines.is_empty()) {
                    self.type_next_line(inner, pty);
                } else if self.running().is_none() {
                    inner.arbiter.moved(Place::Continuation);
                }
            }
            Mark::Command => {
                inner.arbiter.moved(Place::Command);
                // The person may have entered `export API_TOKEN=…`, which is still on the screen.
                let drawn = inner.transcript.as_drawn();
                let entered = drawn.matchable(false).last().map(|(_, line)| assigned_in(line));
                inner.transcript.learn(entered.unwrap_or_default());
            }
            Mark::Answer { empty } if self.turn.is_some() => {
                inner.arbiter.editor_answered(empty);
                self.end_turn(inner, pty);
            }
            Mark::Start { command } => match self
                .turn
                .take_if(|turn| matches!(turn, Turn::Command(ours, _) if ours.id.0 == command))
            {
                Some(Turn::Command(command, _)) => self.start(inner, pty, command),
                _ => inner.arbiter.moved(Place::Command),
            },
            Mark::End { command, status }
                if self.running().is_some_and(|running| running.id.0 == command) =>
            {
                self.finish(inner, pty, CommandState::Finished, Some(status));
                inner.arbiter.moved(Place::Arriving);
            }
            Mark::Answer { .. } | Mark::End { .. } | Mark::Accepted => {}
        }
    }

    fn at_prompt<S: Sink>(
        &mut self,
        inner: &mut Inner<S>,
        pty: &Pty,
        method: Method,
        status: Option<i32>,
    ) {
        // A prompt that follows a prompt has crossed the private key, which is still to be answered.
        // The shell may even have the script already, so sending that again would run it twice.
        let key_is_out =
            inner.arbiter.place() == Place::Prompt && inner.arbiter.method() == Method::Widget;
        inner.transcript.learn(self.exported_secrets());
        // Ctrl-C and a syntax error skip the script's own mark.
        self.finish(inner, pty, CommandState::Finished, status);
        inner.arbiter.use_method(method);
        inner.arbiter.moved(Place::Prompt);
        (self.prompt_end, self.deaf) = (None, false);
        self.remove_hooks();
        if !key_is_out {
            self.show_banner(inner);
            self.end_turn(inner, pty);
        }
        // Nothing tells whether the command read all that it was sent. A prompt that follows
        // Ctrl-U and Enter has nothing left on it.
        if std::mem::take(&mut self.owes_blank_line) {
            inner.arbiter.handed_over();
            inner.send_input(pty, b"\x15\r");
        }
    }

    pub(super) fn type_next_line<S: Sink>(&mut self, inner: &mut Inner<S>, pty: &Pty) {
        if let Some(Turn::Command(_, lines)) = &mut self.turn
            && let Some(line) = lines.pop_front()
        {
            inner.send_input(pty, format!("{line}\r").as_bytes());
            if let Some(echo) = &mut self.echo {
                echo.line = line;
            }
        }
    }

    /// Withdraws whatever was on its way in, and gives the person their keys back.
    pub(super) fn end_turn<S: Sink>(&mut self, inner: &mut Inner<S>, pty: &Pty) {
        if inner.keyboard.held.is_some() {
            (self.turn, self.echo) = (None, None);
            let _ = self.file.set(b"");
            let keys = inner.release_keys(pty);
            self.after_keys(keys);
        }
    }

    /// Shows the banner, if the line that it was to replace was never seen.
    fn show_banner<S: Sink>(&mut self, inner: &mut Inner<S>) {
        if let Some(banner) = self.echo.take().and_then(|echo| echo.banner) {
            inner.fresh_line();
            inner.show(banner.as_bytes());
        }
    }

    fn start<S: Sink>(&mut self, inner: &mut Inner<S>, pty: &Pty, mut command: Command) {
        self.show_banner(inner);
        command.first_line = inner.fresh_line();
        inner.sink.command(&command, false);
        inner.arbiter.command_started();
        if command.remote {
            self.were_remote.insert(command.owner.clone());
        }
        self.owners.insert(command.owner.clone());
        (self.awaited, self.cancelling) = (Some(command.id), false);
        self.commands.drain(..self.commands.len().saturating_sub(RECENT - 1));
        self.commands.push_back(command);
        self.end_turn(inner, pty);
    }

    fn finish<S: Sink>(
        &mut self,
        inner: &mut Inner<S>,
        pty: &Pty,
        state: CommandState,
        exit_code: Option<i32>,
    ) {
        let (cancelled, awaited) =
            (self.cancelling && state == CommandState::Finished, self.awaited);
        let Some(command) = self.running() else { return };
        command.state = if cancelled { CommandState::Cancelled } else { state };
        command.exit_code = exit_code;
        command.end_line = Some(inner.fresh_line().max(command.first_line));
        inner.sink.command(command, awaited != Some(command.id));
        self.take_back_input(pty);
    }

    /// What an agent wrote and its command never read would be run by the shell, as the person's.
    pub(super) fn take_back_input(&mut self, pty: &Pty) {
        if std::mem::take(&mut self.agent_wrote) {
            pty.discard_input();
            let _ = self.file.set(b"");
        }
    }

    pub(super) fn end_grant<S: Sink>(&mut self, inner: &mut Inner<S>, pty: &Pty) {
        if self.grant.take().is_none() {
            return;
        }
        self.epoch += 1;
        self.finish(inner, pty, CommandState::Lost, None);
        inner.arbiter.use_method(self.local.method);
        inner.arbiter.moved(Place::Command);
        self.abandon_turn(inner, pty);
    }

    /// Ends a turn that got no answer.
    pub(super) fn abandon_turn<S: Sink>(&mut self, inner: &mut Inner<S>, pty: &Pty) {
        if matches!(&self.turn, Some(Turn::Command(command, _)) if command.remote || self.contained)
        {
            // Half of our line may be waiting. It has nothing of the person's, whose keys are held.
            inner.send_input(pty, b"\x03");
        }
        self.end_turn(inner, pty);
    }

    /// The shell itself has ended, so no mark will come.
    pub(in crate::session) fn ended<S: Sink>(&mut self, inner: &mut Inner<S>, pty: &Pty) {
        match inner.status.state {
            State::Exited(Exit { code, signal: None })
                if !self.is_shared() && inner.status.killed_by.is_none() =>
            {
                self.finish(inner, pty, CommandState::Finished, Some(code));
            }
            _ => self.finish(inner, pty, CommandState::Lost, None),
        }
        self.remove_hooks();
        self.end_turn(inner, pty);
    }

    /// After output: notes that a program has read the keys so far, so that none is left for the
    /// shell. Without this, an arrow key in `less` would count against the next prompt.
    pub(in crate::session) fn note_consumed_keys<S: Sink>(&self, inner: &mut Inner<S>, pty: &Pty) {
        // In this order: with the queue empty, whoever has the terminal afterwards has read it.
        if self.grant.is_none()
            && inner.arbiter.expects_keys_at_next_prompt()
            && inner.keyboard.outbox.is_empty()
            && pty.discipline().is_ok_and(|discipline| !discipline.canonical)
            && matches!(pty.has_unread_input(), Ok(false))
            && pty.foreground_group().is_some_and(|group| group != inner.status.leader.pid)
        {
            inner.arbiter.keys_were_consumed();
        }
    }
}

impl<S: Sink> Inner<S> {
    /// Moves to the start of an empty line of the primary screen, and returns its number. So a
    /// command's output is whole lines, which no prompt will share or draw over.
    fn fresh_line(&mut self) -> u64 {
        if self.transcript.screen().is_some_and(|screen| screen.modes().alternate_screen) {
            self.show(b"\x1b[?1049l");
        }
        let drawn = self.transcript.as_drawn();
        if drawn.numbered().any(|(number, text)| number == drawn.cursor.line && !text.is_empty()) {
            self.show(b"\r\n");
        }
        self.transcript.live().cursor.line
    }
}
