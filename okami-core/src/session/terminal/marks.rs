//! Following a shell by its marks, from prompt to command and back.

use std::time::Instant;

use super::{RECENT, Shell, Turn};
use crate::arbiter::{Method, ShellPhase};
use crate::model::{Command, CommandState, Exit, State};
use crate::os::Identity;
use crate::os::pty::Pty;
use crate::redact::assigned_in;
use crate::session::inner::{Inner, Sink};
use crate::shell::{Dialect, Mark};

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
        self.keep_replies(inner);
        let serial = self.voice().serial;
        match mark {
            // It has been overtaken on its way through a `tee`.
            Mark::Continuation { serial: Some(old) } | Mark::Command { serial: Some(old) }
                if old < serial && remote.is_none() => {}
            Mark::Loaded { dialect, pager_is_fixed } if remote.is_none() => {
                self.loaded(inner, pty, dialect, pager_is_fixed)
            }
            Mark::Waiting { command }
                if self.running().is_none_or(|running| running.id.0 == command) =>
            {
                self.pause(inner, pty, None)
            }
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
            Mark::Continuation { .. } => {
                if matches!(&self.turn, Some(Turn::Command(_, lines)) if !lines.is_empty()) {
                    self.type_next_line(inner, pty);
                } else if self.running().is_none() {
                    inner.arbiter.moved(ShellPhase::Continuation);
                }
            }
            Mark::Command { .. } => {
                inner.arbiter.moved(ShellPhase::Command);
                // The person may have entered `export API_TOKEN=…`, which is still on the screen.
                let drawn = inner.transcript.as_drawn();
                let entered = drawn.matchable(false).last().map(|(_, line)| assigned_in(line));
                inner.transcript.learn(entered.unwrap_or_default());
            }
            Mark::Answer { empty } if self.turn.is_some() => {
                inner.arbiter.editor_answered(empty);
                self.end_turn(inner, pty);
            }
            Mark::Start { command } | Mark::BriefStart { command } => match self
                .turn
                .take_if(|turn| matches!(turn, Turn::Command(ours, _) if ours.id.0 == command))
            {
                Some(Turn::Command(command, _)) => {
                    self.is_brief = matches!(mark, Mark::BriefStart { .. });
                    self.start(inner, pty, command)
                }
                _ => inner.arbiter.moved(ShellPhase::Command),
            },
            Mark::End { command, status }
                if self.running().is_some_and(|running| running.id.0 == command) =>
            {
                inner.transcript.learn(self.listing.read(&self.launcher.exports, false));
                self.pause(inner, pty, Some(status));
            }
            Mark::BriefEnd { command, status }
                if self.running().is_some_and(|running| running.id.0 == command) =>
            {
                self.finish(inner, pty, CommandState::Finished, Some(status));
                inner.arbiter.moved(ShellPhase::Arriving);
            }
            // A script that was withdrawn too late waits all the same.
            Mark::End { .. } if self.running().is_none() => self.launcher.answers.send("\n"),
            _ => {}
        }
    }

    /// A shell has read the hooks, and waits. It is the one that commands go to from now on.
    fn loaded<S: Sink>(
        &mut self,
        inner: &mut Inner<S>,
        pty: &Pty,
        dialect: Dialect,
        pager_is_fixed: bool,
    ) {
        let group = pty.foreground_group().unwrap_or(self.pid());
        let Ok(process) = Identity::of(group.cast_unsigned()) else { return };
        let image = Some(process.image());
        let has_ended = |shell: &Identity| shell.program().is_none();
        // Otherwise it is a recording that is being played.
        if self.image.is_none()
            || (self.tried == image && self.image != image)
            || self.process.as_ref().is_some_and(has_ended)
        {
            self.lose_command(inner, pty);
            (self.process, self.dialect, self.image) = (Some(process), Some(dialect), image);
            (self.local.serial, self.pager_is_fixed) = (0, pager_is_fixed);
            inner.arbiter.moved(ShellPhase::Arriving);
            inner.end_password_prompt();
            self.take_back_input(pty);
            self.settings = pty.settings().filter(|now| now.is_usable()).or(self.settings);
            let inheritance = self.take_inheritance(dialect);
            let _ = self.launcher.exports.set(inheritance.as_bytes());
            self.launcher.answers.send("\n");
        }
    }

    /// The shell that ran the command has been replaced, so nothing will mark its end.
    pub(super) fn lose_command<S: Sink>(&mut self, inner: &mut Inner<S>, pty: &Pty) {
        self.finish(inner, pty, CommandState::Lost, None);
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
            inner.arbiter.place() == ShellPhase::Prompt && inner.arbiter.method() == Method::Widget;
        inner.transcript.learn(self.listing.read(&self.launcher.exports, true));
        // Ctrl-C can skip the script's own mark, or cut its pause short.
        let status = self.pause.take().and_then(|pause| pause.status).or(status);
        self.finish(inner, pty, CommandState::Finished, status);
        if inner.arbiter.runs_command() {
            self.replies.clear();
        }
        inner.end_password_prompt();
        inner.arbiter.use_method(method);
        inner.arbiter.moved(ShellPhase::Prompt);
        (self.prompt_end, self.deaf) = (None, false);
        self.launcher.remove_folder();
        if !key_is_out || matches!(self.turn, Some(Turn::Reset)) {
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
            // A terminal that is left raw does not take a carriage return for the end of a line.
            let enter = if self.grant.is_some() { '\r' } else { '\n' };
            inner.send_input(pty, format!("{line}{enter}").as_bytes());
            if let Some(echo) = &mut self.echo {
                echo.line = line;
            }
        }
    }

    /// Withdraws whatever was on its way in, and gives the person their keys back.
    pub(super) fn end_turn<S: Sink>(&mut self, inner: &mut Inner<S>, pty: &Pty) {
        if inner.keyboard.held.is_some() {
            (self.turn, self.echo) = (None, None);
            let _ = self.launcher.script.set(b"");
            let keys = inner.release_keys(pty);
            self.after_keys(keys);
        }
    }

    /// Shows the banner, if the line that it was to replace was never seen.
    fn show_banner<S: Sink>(&mut self, inner: &mut Inner<S>) {
        if let Some(banner) = self.echo.take().and_then(|echo| echo.banner) {
            inner.fresh_line(None);
            inner.show(banner.as_bytes());
        }
    }

    fn start<S: Sink>(&mut self, inner: &mut Inner<S>, pty: &Pty, mut command: Command) {
        self.show_banner(inner);
        if self.dialect == Some(Dialect::Posix) {
            inner.transcript.learn(self.listing.read(&self.launcher.exports, true));
        }
        command.first_line = inner.fresh_line(None);
        self.modes = inner.transcript.screen().map(|screen| screen.modes()).unwrap_or_default();
        self.replies.clear();
        self.was_repaired = false;
        inner.sink.command(&command, false);
        inner.arbiter.command_started();
        self.grant.iter_mut().for_each(|grant| grant.has_functions = true);
        if command.remote {
            self.were_remote.insert(command.owner.clone());
        }
        self.owners.insert(command.owner.clone());
        (self.awaited, self.cancelling) = (Some(command.id), false);
        self.commands.drain(..self.commands.len().saturating_sub(RECENT - 1));
        self.commands.push_back(command);
        self.end_turn(inner, pty);
    }

    pub(super) fn finish<S: Sink>(
        &mut self,
        inner: &mut Inner<S>,
        pty: &Pty,
        state: CommandState,
        exit_code: Option<i32>,
    ) {
        let (cancelled, awaited) =
            (self.cancelling && state == CommandState::Finished, self.awaited);
        let modes = self.modes;
        let Some(command) = self.running() else { return };
        command.state = if cancelled { CommandState::Cancelled } else { state };
        command.exit_code = exit_code;
        command.end_line = Some(inner.fresh_line(Some(modes)).max(command.first_line));
        // `stty` can change the size that programs see.
        let _ = inner.size().map(|(cols, rows)| pty.resize(cols, rows));
        inner.sink.command(command, awaited != Some(command.id));
        self.replies.clear();
        self.take_back_input(pty);
        inner.end_password_prompt();
    }

    /// What an agent wrote and its command never read would be run by the shell, as the person's.
    pub(super) fn take_back_input(&mut self, pty: &Pty) {
        if std::mem::take(&mut self.agent_wrote) {
            pty.discard_input();
        }
    }

    pub(super) fn end_grant<S: Sink>(&mut self, inner: &mut Inner<S>, pty: &Pty) {
        if self.grant.take().is_none() {
            return;
        }
        self.epoch += 1;
        self.lose_command(inner, pty);
        inner.arbiter.use_method(self.local.method);
        inner.arbiter.moved(ShellPhase::Command);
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
            _ => self.lose_command(inner, pty),
        }
        self.launcher.remove_folder();
        self.end_turn(inner, pty);
    }

    /// After output: notes that a program has read the keys so far, so that none is left for the
    /// shell. Without this, an arrow key in `less` would count against the next prompt.
    pub(super) fn note_consumed_keys<S: Sink>(&self, inner: &mut Inner<S>, pty: &Pty) {
        // In this order: with the queue empty, whoever has the terminal afterwards has read it.
        if self.grant.is_none()
            && inner.arbiter.expects_keys_at_next_prompt()
            && inner.keyboard.outbox.is_empty()
            && pty.discipline().is_ok_and(|discipline| !discipline.canonical)
            && matches!(pty.has_unread_input(), Ok(false))
            && pty.foreground_group().is_some_and(|group| group != self.pid())
        {
            inner.arbiter.keys_were_consumed();
        }
    }
}
