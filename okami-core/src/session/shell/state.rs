//! What is known of a terminal's shell, and the changes that marks and requests share.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::echo::Echo;
use super::exports::Exports;
use super::turn::{Purpose, Turn, TurnEnd};
use crate::arbiter::{Method, ShellPhase};
use crate::model::{Actor, Command, CommandId, CommandState, Exit};
use crate::os::Identity;
use crate::os::pty::Termios;
use crate::session::caller::Caller;
use crate::session::console::Console;
use crate::session::effect::Effect;
use crate::session::password;
use crate::session::step::{Step, wait};
use crate::shell::{Dialect, Hooks, Source};
use crate::transcript::{Bookmark, Entry};
use crate::{Modes, Redactor};

/// Replies past this many bytes are dropped, as the screen drops them.
const REPLY_BYTES: usize = 16 << 10;
const REPLACED: &[u8] =
    b"\x1b[0;1;36m[okami]\x1b[m the command ended the shell; this is a new one, \
                          with the same folder and exports\r\n";

/// What a terminal's shell was started with.
pub(crate) struct ShellSetup {
    pub owner: Actor,
    pub hooks: Hooks,
    /// `None` for a shell that we have no hooks for.
    pub dialect: Option<Dialect>,
    /// The folder of hooks, until the shell has read them.
    pub hook_folder: Option<PathBuf>,
    /// That of the marks of a shell in a container.
    pub container_nonce: Option<String>,
    pub first_command: u64,
    /// For text that is cut before the transcript can redact it.
    pub redactor: Redactor,
}

/// A shell that prints marks.
pub(in crate::session) struct ShellIntegration {
    pub nonce: String,
    /// That of its last prompt; 0 before the first.
    pub serial: u64,
    pub method: Method,
    pub marks_commands: bool,
}

/// A shell that we did not start and that the person has handed over. One in a container is
/// reached in the same way, for life.
pub(in crate::session) struct Grant {
    pub integration: ShellIntegration,
    /// The foreground group that leads to it, such as that of `ssh`.
    pub group: i32,
    /// A command has brought it the functions that scripts call.
    pub has_functions: bool,
}

/// The shell on this machine: the terminal's child, or one that has taken its place.
pub(in crate::session) struct LocalShell {
    pub process: Identity,
    pub dialect: Option<Dialect>,
    pub integration: ShellIntegration,
    pub pager_is_fixed: bool,
    /// The image of the process that has loaded the hooks, and of the last one that was given them late.
    pub image: Option<Vec<u8>>,
    pub tried: Option<Vec<u8>>,
    pub exports: Exports,
    /// The exports of a shell that a command has ended, for the next one.
    pub inherited: Option<(Dialect, String)>,
}

/// The commands that agents run.
#[derive(Default)]
pub(in crate::session) struct Commands {
    pub running: Option<Command>,
    pub last_started: Option<CommandId>,
    pub next_id: u64,
    pub owners: HashSet<Actor>,
    pub cancelling: bool,
    /// The shell does not wait at the end of the one that runs, so it must be sent no input.
    pub is_brief: bool,
    /// The command whose caller still waits for it, so that it needs no event yet.
    pub awaited: Option<(CommandId, Caller)>,
    /// Those that ended while awaited, until their callers confirm having seen that.
    pub unconfirmed: Vec<(Command, Caller)>,
    /// The input queue may hold what an agent wrote. It then holds nothing of the person's.
    pub agent_wrote: bool,
    /// In a container, an agent has written to its command, and the person has pressed no key since.
    pub owes_blank_line: bool,
    /// The agents whose last command was remote, and who may not know that the grant has ended.
    pub were_remote: HashSet<Actor>,
    /// The shell's folder at its first prompt, and after each actor's last command.
    pub first_folder: Option<PathBuf>,
    folders: HashMap<Actor, PathBuf>,
}

/// What a program may leave behind, and what puts it right.
#[derive(Default)]
pub(in crate::session) struct Cleanup {
    /// The shell waits for the keeper, until this time at most, with the status of a command that
    /// has ended. Marks go straight to the terminal and output may take a detour through a `tee`,
    /// so it goes on only when all such relays are idle.
    pub pause: Option<(Instant, Option<i32>)>,
    /// The processes that have outlasted a pause, and so have work of their own.
    pub no_relays: Vec<i32>,
    /// The last usable settings of the terminal, and its modes when the last command started.
    pub settings: Option<Termios>,
    pub modes: Modes,
    /// The settings have been repaired since that start. The shell may have kept a copy of the bad ones.
    pub was_repaired: bool,
    /// The screen's answers to queries, until something is there to read them.
    pub replies: Vec<u8>,
    /// Some have been sent since the last command, and may have ended up at the prompt.
    pub has_replied: bool,
}

pub(crate) struct Shell {
    pub(in crate::session) setup: ShellSetup,
    pub(in crate::session) local: LocalShell,
    pub(in crate::session) grant: Option<Grant>,
    pub(in crate::session) commands: Commands,
    pub(in crate::session) cleanup: Cleanup,
    /// Grows when a grant begins or ends, and so changes where a command would run.
    pub(in crate::session) epoch: u64,
    /// Grows with each command and key, either of which can change what a command would touch.
    pub(in crate::session) uses: u64,
    pub(in crate::session) chore_at: Option<Instant>,

    pub(in crate::session) turn: Option<Turn>,
    turns: u64,
    /// The last turn that got no answer.
    unanswered: Option<(u64, TurnEnd)>,
    pub(in crate::session) echo: Option<Echo>,
    /// The widget did not answer, and there has been no prompt or key since.
    pub(in crate::session) deaf: bool,
    /// When the last command was sent.
    pub(in crate::session) sent_at: Instant,
    /// Where the prompt ended, taken at the first key.
    pub(in crate::session) prompt_end: Option<Bookmark>,
    /// The text of its last line, taken with that.
    pub(super) prompt: Option<String>,
    /// A line of the person's has been told of, and its end has not.
    pub(super) has_entered: bool,
    pub(super) last_entered: Option<(Source, String)>,
    pub(in crate::session) marks_seen: u64,
    pub(in crate::session) last_mark_or_key: Instant,
}

impl ShellIntegration {
    fn new(nonce: String) -> ShellIntegration {
        ShellIntegration { nonce, serial: 0, method: Method::Typed, marks_commands: false }
    }
}

impl Grant {
    pub(in crate::session) fn new(nonce: String, group: i32) -> Grant {
        Grant { integration: ShellIntegration::new(nonce), group, has_functions: false }
    }
}

impl Shell {
    pub(crate) fn new(setup: ShellSetup, process: Identity, now: Instant) -> Shell {
        Shell {
            grant: setup.container_nonce.clone().map(|nonce| Grant::new(nonce, process.pid)),
            local: LocalShell {
                process,
                dialect: setup.dialect,
                integration: ShellIntegration::new(setup.hooks.nonce.clone()),
                pager_is_fixed: false,
                image: None,
                tried: None,
                exports: Exports::default(),
                inherited: None,
            },
            commands: Commands { next_id: setup.first_command, ..Commands::default() },
            cleanup: Cleanup::default(),
            setup,
            epoch: 0,
            uses: 0,
            chore_at: None,
            turn: None,
            turns: 0,
            unanswered: None,
            echo: None,
            deaf: false,
            sent_at: now,
            prompt_end: None,
            prompt: None,
            has_entered: false,
            last_entered: None,
            marks_seen: 0,
            last_mark_or_key: now,
        }
    }

    /// That of the shell on this machine, which has a group of the same number.
    pub(in crate::session) fn pid(&self) -> i32 {
        self.local.process.pid
    }

    /// That of the shell which commands go to.
    pub(in crate::session) fn integration(&self) -> &ShellIntegration {
        self.grant.as_ref().map_or(&self.local.integration, |grant| &grant.integration)
    }

    /// Whether commands go to a shell that the person has handed over.
    pub(in crate::session) fn is_shared(&self) -> bool {
        self.grant.is_some() && self.setup.container_nonce.is_none()
    }

    /// Whether no shell has shown a marked prompt since the last one started.
    pub(in crate::session) fn is_starting(&self) -> bool {
        self.local.integration.serial == 0 && self.grant.is_none()
    }

    pub(in crate::session) fn is_running(&self, id: CommandId) -> bool {
        self.commands.running.as_ref().is_some_and(|command| command.id == id)
    }

    /// The shell's folder, by its own word if the kernel does not let us see it.
    pub(in crate::session) fn folder(&self, console: &Console) -> Option<PathBuf> {
        let listed = || self.local.exports.folder().map(Path::to_owned);
        console.kernel.working_folder(self.pid()).or_else(listed)
    }

    /// Gives `command` the folder of the shell that commands go to, and returns it, if it is known.
    pub(in crate::session) fn locate(
        &self,
        console: &Console,
        command: &mut Command,
    ) -> Option<PathBuf> {
        let folder = self.folder(console).filter(|_| self.grant.is_none() && !command.remote)?;
        let known =
            self.commands.folders.get(&command.owner).or(self.commands.first_folder.as_ref());
        command.cwd = Some(folder.to_string_lossy().into_owned());
        command.cwd_changed = known != Some(&folder);
        Some(folder)
    }

    pub(in crate::session) fn chore_by(&mut self, at: Instant) {
        self.chore_at = Some(self.chore_at.map_or(at, |planned| planned.min(at)));
    }

    /// Hides these values of variables from now on.
    pub(in crate::session) fn learn(&mut self, console: &mut Console, values: Vec<String>) {
        if !values.is_empty() {
            self.setup.redactor.learn(values.clone());
            console.display.effects.push(Effect::Transcribe(Entry::Learn(values)));
        }
    }

    pub(super) fn read_exports(&mut self, console: &mut Console, at_prompt: bool) {
        let secrets = self.local.exports.update(console.kernel.exports(), at_prompt);
        self.learn(console, secrets);
    }

    /// Keeps the screen's answers to queries until something is there to read them.
    pub(super) fn keep_replies(&mut self, console: &mut Console) {
        let replies = console.display.decoder.take_replies();
        if !replies.is_empty() && self.cleanup.replies.len() < REPLY_BYTES {
            self.cleanup.replies.extend(replies);
            self.chore_by(console.now);
        }
    }

    /// The person's keys are about to go to the terminal.
    pub(in crate::session) fn before_keys(&mut self, console: &Console) {
        self.take_back_input(console);
        if self.prompt_end.is_none() && console.keyboard.arbiter.phase() == ShellPhase::Prompt {
            let drawn = console.display.decoder.as_drawn();
            self.prompt = drawn.before_cursor().map(|(_, text)| text.to_owned());
            self.prompt_end = Some(drawn.cursor);
        }
    }

    /// A key of the person's has gone to the terminal.
    pub(in crate::session) fn after_key(&mut self, now: Instant) {
        (self.last_mark_or_key, self.deaf, self.commands.owes_blank_line) = (now, false, false);
        self.uses += 1;
        self.commands.running.iter_mut().for_each(|command| command.human_input = true);
    }

    /// Holds the person's keys until the marks that end this turn. Returns its number.
    pub(in crate::session) fn begin_turn(
        &mut self,
        console: &mut Console,
        purpose: Purpose,
    ) -> u64 {
        let (began, marks_seen) = (console.now, self.marks_seen);
        console.keyboard.held.get_or_insert_default();
        self.turn = Some(Turn { purpose, began, marks_seen, checked_at: began });
        self.turns += 1;
        self.turns
    }

    /// Waits for the turn with this number to end.
    pub(in crate::session) fn turn_end(&self, number: u64) -> Step<TurnEnd> {
        match self.unanswered {
            _ if self.turn.is_some() && self.turns == number => wait(),
            Some((unanswered, end)) if unanswered == number => Ok(end),
            _ => Ok(TurnEnd::Answered),
        }
    }

    /// Types the next line of the command that is on its way in.
    pub(in crate::session) fn type_next_line(&mut self, console: &mut Console) -> Option<()> {
        let Purpose::Command { lines, .. } = &mut self.turn.as_mut()?.purpose else { return None };
        let line = lines.pop_front()?;
        // A terminal that is left raw does not take a carriage return for the end of a line.
        let enter = if self.grant.is_some() { '\r' } else { '\n' };
        console.send_input(format!("{line}{enter}").as_bytes());
        self.echo.iter_mut().for_each(|echo| echo.line.clone_from(&line));
        Some(())
    }

    /// Withdraws whatever was on its way in, and gives the person their keys back.
    pub(super) fn end_turn(&mut self, console: &mut Console) {
        let Some(held) = console.keyboard.held.take() else { return };
        if let Some(Turn { purpose: Purpose::Command { by_key: true, .. }, .. }) = self.turn.take()
        {
            // A number is used again only if the shell has surely not seen it.
            self.commands.next_id -= 1;
        }
        self.echo = None;
        if let Err(error) = console.kernel.set_script("") {
            log::warn!("cannot withdraw a script: {error}");
        }
        if !held.is_empty() && password::pass_keys(console, &held, false) {
            self.after_key(console.now);
        }
        console.display.version += 1;
    }

    /// Ends a turn for which no answer will come.
    fn abandon_turn(&mut self, console: &mut Console) {
        if let Some(Turn { purpose: Purpose::Command { command, .. }, .. }) = self.turn.take()
            && (command.remote || console.contained)
        {
            // Half of our line may be waiting. It has nothing of the person's, whose keys are held.
            console.send_input(b"\x03");
        }
        self.end_turn(console);
    }

    pub(in crate::session) fn time_out_turn(&mut self, console: &mut Console) {
        let Some(turn) = &self.turn else { return };
        let end =
            if turn.marks_seen == self.marks_seen { TurnEnd::Ignored } else { TurnEnd::Stalled };
        self.unanswered = Some((self.turns, end));
        self.deaf |= matches!(turn.purpose, Purpose::Question);
        self.abandon_turn(console);
    }

    /// Ends the command that runs, if one does.
    pub(super) fn finish(&mut self, console: &mut Console, state: CommandState, code: Option<i32>) {
        let Some(mut command) = self.commands.running.take() else { return };
        let is_cancelled = self.commands.cancelling && state == CommandState::Finished;
        command.state = if is_cancelled { CommandState::Cancelled } else { state };
        command.exit_code = code;
        if let Some(folder) = self.locate(console, &mut command) {
            self.commands.folders.insert(command.owner.clone(), folder);
        }
        console.display.fresh_line(Some(self.cleanup.modes));
        let live = console.display.decoder.live_text(false);
        console.display.emit(Effect::Transcribe(Entry::Command(command.clone(), live)));
        console.display.version += 1;
        match self.commands.awaited.take_if(|(id, _)| *id == command.id) {
            Some((_, caller)) => self.commands.unconfirmed.push((command, caller)),
            None => console.display.emit(Effect::CommandEvent(command)),
        }
        // `stty` can change the size that programs see.
        console
            .display
            .size()
            .into_iter()
            .for_each(|(cols, rows)| console.kernel.resize(cols, rows));
        self.cleanup.replies.clear();
        self.take_back_input(console);
        password::end_prompt(console);
    }

    /// Ends the line that the person has entered, if one runs.
    pub(super) fn end_entered(
        &mut self,
        console: &mut Console,
        state: CommandState,
        code: Option<i32>,
    ) {
        if std::mem::take(&mut self.has_entered) {
            console.display.emit(Effect::Returned(state, code));
        }
    }

    /// The shell that ran the command has gone, so nothing will mark its end.
    pub(super) fn lose_command(&mut self, console: &mut Console) {
        self.finish(console, CommandState::Lost, None);
    }

    /// What an agent wrote and its command never read would be run by the shell, as the person's.
    pub(in crate::session) fn take_back_input(&mut self, console: &Console) {
        if std::mem::take(&mut self.commands.agent_wrote) {
            console.kernel.discard_input();
        }
    }

    /// Puts back the settings that a program has changed. Returns whether it had to.
    pub(in crate::session) fn repair_terminal(&mut self, console: &Console) -> bool {
        match (console.kernel.settings().filter(Termios::is_usable), self.cleanup.settings) {
            (None, Some(earlier)) => {
                console.kernel.restore(earlier);
                self.cleanup.was_repaired = true;
                true
            }
            (usable, _) => {
                self.cleanup.settings = usable;
                false
            }
        }
    }

    /// Makes the shell wait for the keeper, with the `status` of a command that has ended.
    pub(super) fn pause(&mut self, console: &mut Console, status: Option<i32>) {
        /// A relay that is still at work after this long has work of its own.
        const RELAY_TIMEOUT: Duration = Duration::from_secs(2);
        self.cleanup.pause = Some((console.now + RELAY_TIMEOUT, status));
        match self.grant.is_none().then(|| console.kernel.relays_at_work(self.pid())).flatten() {
            Some(_) => self.chore_by(console.now),
            None => self.end_pause(console),
        }
    }

    pub(in crate::session) fn end_pause(&mut self, console: &mut Console) {
        let Some((_, status)) = self.cleanup.pause.take() else { return };
        if status.is_some() {
            self.finish(console, CommandState::Finished, status);
            console.keyboard.arbiter.moved(ShellPhase::Arriving);
        }
        if self.grant.is_none() {
            let repaired = self.repair_terminal(console);
            console.kernel.answer_shell(if repaired { "repaired\n" } else { "\n" });
        }
    }

    pub(in crate::session) fn end_grant(&mut self, console: &mut Console) {
        if self.grant.take().is_none() {
            return;
        }
        self.epoch += 1;
        self.lose_command(console);
        console.keyboard.arbiter.use_method(self.local.integration.method);
        console.keyboard.arbiter.moved(ShellPhase::Command);
        self.abandon_turn(console);
        console.display.version += 1;
    }

    pub(super) fn remove_hook_folder(&mut self, console: &mut Console) {
        console.display.effects.extend(self.setup.hook_folder.take().map(Effect::RemoveFolder));
    }

    /// The shell has exited. If a command has made it, that command ends, and this returns the
    /// folder for a shell to take its place, as far as it is known.
    pub(in crate::session) fn exited(
        &mut self,
        console: &mut Console,
        exit: &Exit,
    ) -> Option<Option<PathBuf>> {
        // These two come from the command's own doings. Any other signal is meant to end the shell.
        let is_commands = exit.signal.as_deref().is_none_or(|name| ["INT", "PIPE"].contains(&name));
        if !is_commands || self.grant.is_some() || console.status.killed_by.is_some() {
            return None;
        }
        self.commands.running.as_ref()?;
        self.finish(console, CommandState::Finished, Some(exit.code));
        self.repair_terminal(console);
        Some(self.local.exports.folder().map(Path::to_owned))
    }

    /// Another shell has been started in place of the one that has exited.
    pub(in crate::session) fn replaced(
        &mut self,
        console: &mut Console,
        hook_folder: Option<PathBuf>,
    ) {
        let local = &mut self.local;
        local.inherited = local.dialect.map(|dialect| (dialect, local.exports.variables()));
        (local.process, local.dialect) = (console.status.leader.clone(), self.setup.dialect);
        (local.image, local.tried, local.integration.serial) = (None, None, 0);
        self.setup.hook_folder = hook_folder;
        console.display.show(REPLACED);
        console.keyboard.arbiter.moved(ShellPhase::Arriving);
    }

    /// The terminal has closed, so no mark will come.
    pub(in crate::session) fn closed(&mut self, console: &mut Console) {
        let by_itself = !self.is_shared() && console.status.killed_by.is_none();
        let code = console.status.state.own_exit_code().filter(|_| by_itself);
        let state = if code.is_some() { CommandState::Finished } else { CommandState::Lost };
        self.finish(console, state, code);
        self.end_entered(console, state, code);
        self.remove_hook_folder(console);
        self.end_turn(console);
        (self.chore_at, self.cleanup.pause) = (None, None);
    }
}
