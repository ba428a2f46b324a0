//! Taking a command through the gate, in order of arrival.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::operation::{Context, Lane, Operation, Progress};
use super::watch::Watch;
use crate::arbiter::{Method, Verdict};
use crate::model::{Actor, Command, CommandId, CommandState};
use crate::os::signal::OsSignal;
use crate::policy::{PolicyContext, SandboxPolicy};
use crate::redact::assigned_in;
use crate::session::chores::AFTER_OUTPUT;
use crate::session::console::Console;
use crate::session::effect::Task;
use crate::session::gate::Gate;
use crate::session::request::{self, Submission};
use crate::session::shell::refusal::refusal;
use crate::session::shell::{Echo, Purpose, Shell, TurnEnd, banner};
use crate::session::step::{Step, after, wait, wait_until};
use crate::shell::{Dialect, KEY, Script, TargetShell};
use crate::{Error, ErrorCode, Result};

/// How long a shell that nobody else is using may take to draw its prompt.
const SETTLE: Duration = Duration::from_secs(5);
/// For a moment after output or keys, time alone can change the verdict. It is asked this often.
const RETRY: Duration = Duration::from_millis(250);
/// A judgement that is older than this may predate a change of the settings.
const FRESH: Duration = Duration::from_millis(100);
/// How often an editor that ignores the private key is reset.
const RESETS: usize = 3;

pub(in crate::session) struct Submit {
    submission: Submission,
    watch: request::Watch,
    until: Instant,
    /// The shell's, when the command came.
    epoch: u64,
    policy: Option<PolicyContext>,
    /// The surroundings in which the policy has allowed it.
    allowed_in: Option<Surroundings>,
    allowed_at: Instant,
    gate: Option<Gate>,
    /// The turn that it waits for, and the command that went in with that.
    turn: Option<(u64, Option<Sent>)>,
    resets: usize,
}

/// What a judgement of a command depends on, besides the policy.
#[derive(PartialEq)]
struct Surroundings {
    uses: u64,
    folder: Option<PathBuf>,
    remote: bool,
}

#[derive(Clone, Copy)]
struct Sent {
    id: CommandId,
    by_key: bool,
}

fn busy<T>(message: &str) -> Step<T> {
    Err(Error::new(ErrorCode::Busy, message).into())
}

impl Submit {
    pub(in crate::session) fn new(
        mut submission: Submission,
        watch: request::Watch,
        shell: Option<&Shell>,
        now: Instant,
    ) -> Submit {
        let (policy, folder) = submission.judged.take().unzip();
        let (epoch, uses) = shell.map_or((0, 0), |shell| (shell.epoch, shell.uses));
        let allowed_in =
            folder.map(|it| Surroundings { uses, folder: Some(it.into()), remote: false });
        let until = after(now, submission.wait_for_prompt);
        Submit {
            submission,
            watch,
            until,
            epoch,
            policy,
            allowed_in,
            allowed_at: now,
            gate: None,
            turn: None,
            resets: 0,
        }
    }

    /// The folder that the command would run in.
    fn folder(&self, shell: &Shell, console: &Console) -> Option<PathBuf> {
        self.submission.cwd.as_ref().map(PathBuf::from).or_else(|| shell.folder(console))
    }

    /// Has the command judged by the policy that holds now, if its sender has given a way to.
    fn judge(&mut self, context: &mut Context) -> Step<()> {
        let Some(policy) = self.submission.recheck.clone() else { return Ok(()) };
        let (shell, console) = context.terminal()?;
        let (folder, remote) = (self.folder(shell, console), shell.grant.is_some());
        self.allowed_in = Some(Surroundings { uses: shell.uses, folder: folder.clone(), remote });
        let (commands, shell) = (vec![self.submission.cmd.clone()], shell.pid());
        context.start_task(Task::Judge { policy, commands, shell, folder, remote })
    }

    fn is_allowed(&self, shell: &Shell, console: &Console) -> bool {
        self.allowed_in.as_ref().is_some_and(|then| {
            console.now < self.allowed_at + FRESH
                && (then.uses, then.remote) == (shell.uses, shell.grant.is_some())
                && self.folder(shell, console).is_none_or(|now| Some(now) == then.folder)
        })
    }

    /// Refuses a command that would now run in another shell than its sender meant.
    fn check_same_shell(&self, shell: &mut Shell) -> Step<()> {
        let is_misled =
            shell.grant.is_none() && shell.commands.were_remote.remove(&self.submission.owner);
        if self.submission.cwd.is_some() && shell.is_shared() {
            let message = "cwd names a folder here, and commands go to a shell that the person has shared; put (cd FOLDER && …) in the command";
            return Err(Error::invalid(message).into());
        }
        if self.submission.own_shell_only || (shell.epoch == self.epoch && !is_misled) {
            return Ok(());
        }
        let change = match shell.grant {
            Some(_) => "the person has shared another shell",
            None => "the shared shell has ended",
        };
        busy(&format!(
            "{change}, so this command would run somewhere else and was not run; send it again if that is right"
        ))
    }

    /// Interrupts the shell at its prompt, unless the person has begun to use that.
    fn reset_line<T>(&mut self, shell: &mut Shell, console: &mut Console) -> Step<T> {
        if self.resets == RESETS {
            return busy(
                "the shell does not answer Okami's key, Ctrl-Alt-Shift-F11, so the command was not run; close the terminal and open it again, if need be with rc: false (--no-rc)",
            );
        }
        self.resets += 1;
        let arbiter = &console.keyboard.arbiter;
        if shell.turn.is_some()
            || (arbiter.has_keys_since_empty() && arbiter.method() == Method::Widget)
        {
            return wait_until(console.now);
        }
        self.turn = Some((shell.begin_turn(console, Purpose::Reset), None));
        if shell.grant.is_some() {
            console.send_input(b"\x03");
        } else {
            console.kernel.discard_input();
            console.kernel.resume_output();
            console.kernel.signal(&shell.local.process, OsSignal::SIGINT);
        }
        wait()
    }

    /// Waits for the prompt to be free, or refuses the command if its time is up.
    fn wait_for_prompt<T>(
        &mut self,
        shell: &Shell,
        console: &Console,
        verdict: Verdict,
    ) -> Step<T> {
        if console.now >= self.until {
            let way_out = "retry with wait_for_prompt, or open another terminal";
            return Err(refusal(shell, console, &self.submission.owner, verdict, way_out).into());
        }
        // Meanwhile the policy or the files may change.
        self.allowed_in = None;
        let may_change =
            verdict == Verdict::Unsettled || console.now < console.last_activity() + AFTER_OUTPUT;
        wait_until(if may_change { self.until.min(console.now + RETRY) } else { self.until })
    }

    fn send(&mut self, context: &mut Context) -> Result<()> {
        let Submission { owner, cmd, cwd, .. } = &self.submission;
        context.register(
            self.policy.as_ref().map(|policy| policy.secrets.clone()).unwrap_or_default(),
        );
        context.learn(assigned_in(cmd));
        let caller = context.caller.clone();
        let (shell, console) = context.terminal()?;
        let (id, is_local) = (CommandId(shell.commands.next_id), shell.grant.is_none());
        let by_key = is_local && shell.local.integration.method == Method::Widget;
        let inherited = self.policy.as_ref().and_then(|policy| policy.inherited.as_deref());
        let (script, dialect) = script(shell, console, &self.submission, inherited, by_key);
        let lines = if is_local {
            console.kernel.answer_shell("");
            let handed = console.kernel.set_script(&script.text);
            handed.map_err(|error| Error::io("hand the command over", error))?;
            vec![dialect.run_line().to_owned()]
        } else {
            // Each line must fit on the screen to be erased from it, and under the kernel's limit.
            let (cols, rows) = console.display.size().unwrap_or_default();
            let longest = (usize::from(cols) * usize::from(rows) / 2).min(1000);
            script.typed(&shell.integration().nonce, longest)
        };
        let mut command = Command {
            id,
            cmd: cmd.clone(),
            owner: owner.clone(),
            state: CommandState::Running,
            exit_code: None,
            first_line: 0,
            end_line: None,
            human_input: false,
            subshell: script.subshell,
            remote: shell.is_shared(),
            cwd: None,
            cwd_changed: false,
            started_at: None,
        };
        shell.locate(console, &mut command);
        let line = lines.first().cloned().unwrap_or_default();
        let shown = cwd.as_ref().map(|cwd| format!("(in {cwd}) {cmd}"));
        let shown = shown.as_ref().unwrap_or(cmd);
        shell.echo = Some(Echo { line, banner: Some(banner(owner, shown, &shell.setup.redactor)) });
        (shell.commands.next_id, shell.commands.awaited) = (id.0 + 1, Some((id, caller)));
        shell.sent_at = console.now;
        let lines = if by_key { VecDeque::new() } else { lines.into() };
        let turn = shell.begin_turn(console, Purpose::Command { command, by_key, lines });
        self.turn = Some((turn, Some(Sent { id, by_key })));
        if by_key {
            console.send_input(KEY);
        }
        shell.type_next_line(console);
        Ok(())
    }
}

impl Operation for Submit {
    fn step(&mut self, context: &mut Context) -> Step<Progress> {
        if let Some(result) = context.mailbox.task_result.take() {
            (self.policy, self.allowed_at) = (result?, context.console.now);
        }
        if let Some((turn, sent)) = self.turn {
            let (shell, console) = context.terminal()?;
            if let Some(Sent { id, .. }) =
                sent.filter(|sent| shell.commands.last_started >= Some(sent.id))
            {
                let watch = request::Watch { command: Some(id), ..self.watch };
                return Ok(Progress::Become(Box::new(Watch::new(watch, console.now))));
            }
            let end = shell.turn_end(turn)?;
            self.turn = None;
            console.check_running()?;
            match (sent.map(|sent| sent.by_key), end) {
                (None, _) => {}
                // The shell came back to a prompt, or its editor was in use.
                (Some(true), TurnEnd::Answered) => {
                    return self.wait_for_prompt(shell, console, Verdict::HumanTyping);
                }
                (Some(true), TurnEnd::Ignored) => return self.reset_line(shell, console),
                _ => {
                    return busy(
                        "the shell did not mark the command's start, so it was withdrawn; read the terminal to see what it is doing",
                    );
                }
            }
        }
        if std::mem::take(&mut context.mailbox.graph_changed) || self.policy.is_none() {
            self.judge(context)?;
        }
        let is_first = !context.ahead.iter().any(|lane| matches!(lane, Lane::Commands(_)));
        let (shell, console) = context.terminal()?;
        let is_next = is_first && self.lane(Some(shell)).is_some();
        if !is_next && console.now < self.until {
            console.check_running()?;
            self.check_same_shell(shell)?;
            return self.wait_for_prompt(shell, console, Verdict::Busy);
        }
        let verdict =
            self.gate.get_or_insert(Gate::new(console.now, SETTLE)).verdict(shell, console)?;
        self.gate = None;
        self.check_same_shell(shell)?;
        if verdict != Verdict::Free || !is_next {
            return self.wait_for_prompt(shell, console, verdict);
        }
        // With no editor to ask or to clear it, a line may have one of our replies on it.
        let has_replied = std::mem::take(&mut shell.cleanup.has_replied);
        if has_replied && console.keyboard.arbiter.method() == Method::Typed && self.resets == 0 {
            return self.reset_line(shell, console);
        }
        if !self.is_allowed(shell, console) {
            self.judge(context)?;
        }
        self.send(context)?;
        wait()
    }

    fn outlives_caller(&self) -> bool {
        false
    }

    /// One that cannot run in a shared shell holds up no command for that.
    fn lane(&self, shell: Option<&Shell>) -> Option<Lane> {
        let stands_aside = self.submission.own_shell_only && shell.is_some_and(Shell::is_shared);
        (!stands_aside).then(|| Lane::Commands(self.submission.owner.clone()))
    }
}

/// The script for the shell that commands go to, and that shell's dialect.
fn script(
    shell: &Shell,
    console: &Console,
    Submission { owner, cmd, cwd, .. }: &Submission,
    inherited_policy: Option<&str>,
    by_key: bool,
) -> (Script, Dialect) {
    let local = shell.grant.is_none();
    let mut variables = Vec::new();
    if !local || !shell.local.pager_is_fixed {
        variables.extend([("PAGER", "cat"), ("GIT_PAGER", "cat")]);
    }
    if let Actor::Agent(name) = owner {
        variables.push((Actor::VARIABLE, name.as_str()));
    }
    variables.extend(inherited_policy.map(|policy| (SandboxPolicy::VARIABLE, policy)));
    // An editor has its own settings for input.
    let is_damaged = || {
        let settings = console.kernel.settings();
        settings.is_some_and(|now| if by_key { !now.keeps_output() } else { !now.is_usable() })
    };
    let needs_repair = local && (shell.cleanup.was_repaired || is_damaged());
    let dialect = shell.local.dialect.filter(|_| local).unwrap_or(Dialect::Posix);
    let target = TargetShell { dialect, local, needs_repair, may_skip_wait: true };
    let mut script = Script::new(target, shell.commands.next_id, &variables, cmd, cwd.as_deref());
    if let Some(grant) = shell.grant.as_ref().filter(|grant| !grant.has_functions) {
        script.add_functions(&grant.integration.nonce);
    }
    (script, dialect)
}
