//! An agent's write: to a job, or to its own command in a terminal.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::operation::{
    Context, Lane, Operation, Progress, check_owns_command, done, person_is_typing,
};
use super::pty_writer::{PtyWriter, STALL, failed};
use crate::arbiter::Verdict;
use crate::model::{Actor, CommandId};
use crate::os::pty::Program;
use crate::policy::PolicyContext;
use crate::redact::assigned_in;
use crate::session::console::{Console, Keyboard};
use crate::session::effect::Task;
use crate::session::gate::Gate;
use crate::session::input::Input;
use crate::session::mouse::Mouse;
use crate::session::password::person_is_at_password;
use crate::session::person;
use crate::session::shell::Shell;
use crate::session::shell::refusal::refusal;
use crate::session::step::{Halt, Step, wait_until};
use crate::session::typed_line::TypedLine;
use crate::shell::{Dialect, leads_to_shell};
use crate::{Error, ErrorCode, Result};

/// Okami has no hooks for these, but a line to one of them is a command all the same.
const MORE_SHELLS: [&str; 7] = ["ksh", "mksh", "csh", "tcsh", "script", "tmux", "screen"];

/// How long a command that was interrupted gets to end, or to read again.
const RECOVERY: Duration = Duration::from_secs(2);

const ESCAPE: u8 = 0x1b;
/// A click or an arrow key that comes sooner after Escape is taken for one with Alt.
const ALT_KEY: Duration = Duration::from_millis(150);

pub(in crate::session) struct Write {
    input: Input,
    policy: Option<Box<PolicyContext>>,
    began: Instant,
    /// In a terminal, until it is known what this actor may write to.
    asker: Option<(Actor, Gate)>,
    reader: Reader,
    /// While the policy judges them: the line as the keys will leave it, and their secrets.
    judged: Option<(TypedLine, Vec<String>)>,
    writer: Option<PtyWriter>,
    /// The size that the terminal is still to get.
    size: Option<(u16, u16)>,
    /// It has Ctrl-C, and it has more than keys for signals.
    interrupts: bool,
    has_text: bool,
}

/// What a write is meant for.
#[derive(Clone, Copy)]
enum Reader {
    Job,
    Command(CommandId),
    /// A question of a shell's rc files.
    Startup,
}

impl Write {
    pub(in crate::session) fn new(
        input: Input,
        policy: Option<Box<PolicyContext>>,
        actor: Option<Actor>,
        now: Instant,
    ) -> Write {
        let timeout = if input.only_resizes() { RECOVERY } else { Duration::ZERO };
        let asker = actor.map(|actor| (actor, Gate::new(now, timeout)));
        Write {
            size: input.size(),
            input,
            policy,
            began: now,
            asker,
            reader: Reader::Job,
            judged: None,
            writer: None,
            interrupts: false,
            has_text: true,
        }
    }

    /// Has the policy judge the lines that `keys` would give a shell.
    fn judge(&mut self, context: &mut Context, keys: &[u8]) -> Step<()> {
        let Some(policy) = self.policy.clone() else { return Ok(()) };
        // End of file makes a shell with no editor run the line too.
        let keys = String::from_utf8_lossy(keys) + if self.input.eof { "\n\x04" } else { "" };
        let (keys, end) = keys.strip_suffix('\x04').map_or((&*keys, ""), |keys| (keys, "\x04"));
        let mut line = context.console.keyboard.agents.line.clone();
        let lines = line.press(keys);
        let pasted = line.take_pasted();
        let all = pasted.concat() + &lines;
        let shell =
            (!all.is_empty()).then(|| listening_shell(context.console, &mut line.reader, &all));
        let commands = match shell {
            Some(Some(_)) => [pasted, line.commands(&lines)].concat(),
            Some(None) => {
                line.forget_earlier();
                Vec::new()
            }
            None => Vec::new(),
        };
        line.press(end);
        self.judged = Some((line, commands.iter().flat_map(|cmd| assigned_in(cmd)).collect()));
        let Some(shell) = shell.flatten() else { return Ok(()) };
        let Console { kernel, contained, .. } = *context.console;
        // A program such as `ssh` passes lines on to a shell elsewhere.
        let program = kernel.identity(shell).and_then(|process| kernel.program(&process));
        let is_relay = |name: String| leads_to_shell(&name) && Dialect::of(name.as_ref()).is_none();
        let (folder, remote) =
            (kernel.working_folder(shell), !contained && program.is_some_and(is_relay));
        let policy = Arc::new(move || Ok((*policy).clone()));
        context.start_task(Task::Judge { policy, commands, shell, folder, remote })
    }
}

impl Operation for Write {
    fn step(&mut self, context: &mut Context) -> Step<Progress> {
        if let Some((actor, gate)) = &mut self.asker {
            let (shell, console) = context.terminal()?;
            let verdict = gate.verdict(shell, console)?;
            // A size is no input, so it needs no command to read it.
            if !(self.input.only_resizes() && verdict == Verdict::Free) {
                self.reader = find_reader(shell, console, actor, verdict)?;
            }
            self.asker = None;
        }
        let (now, reader) = (context.console.now, self.reader);
        if context.ahead.contains(&Lane::Writes) {
            let late = failed("an earlier write is still under way").after_writing(0);
            return if now < self.began + STALL {
                wait_until(self.began + STALL)
            } else {
                Err(late.into())
            };
        }
        if self.writer.is_none() {
            context.console.check_interactive()?;
            // While this waited for an earlier write, the program may have changed its modes.
            context.drain();
            let (display, size) = (&context.console.display, self.size);
            let mouse = display.decoder.screen().map(|screen| Mouse::new(screen, size));
            let keys = self.input.encode(display.modes(), None)?;
            let bytes = self.input.encode(display.modes(), mouse)?;
            check_may_resize(context.console, size)?;
            if self.input.uses_mouse() {
                check_no_prompt(context)?;
            }
            self.interrupts = bytes.contains(&0x03);
            self.has_text =
                self.input.eof || bytes.iter().any(|key| !b"\x03\x1a\x1c".contains(key));
            if self.has_text && now < self.began + RECOVERY && may_be_dying(context, reader) {
                return wait_until(now + RECOVERY / 200);
            }
            let Keyboard { agents, last_input, .. } = &context.console.keyboard;
            if agents.ends_in_escape
                && bytes.first() == Some(&ESCAPE)
                && now < *last_input + ALT_KEY
            {
                return wait_until(*last_input + ALT_KEY);
            }
            permit(context, reader, self.has_text)?;
            context.console.keyboard.agents.ends_in_escape = bytes.last() == Some(&ESCAPE);
            self.writer = Some(PtyWriter::new(bytes, self.input.eof, now));
            // A program such as tmux takes the mouse for itself, and its shell gets only the keys.
            self.judge(context, &keys)?;
        }
        if let Some(Err(refused)) = context.mailbox.task_result.take() {
            let way_out = "nothing of this write was typed, and C-c clears what was before it";
            return Err(refused.about(way_out).into());
        }
        if let Some((line, secrets)) = self.judged.take() {
            context.console.keyboard.agents.line = line;
            context.register(self.policy.take().map(|policy| policy.secrets).unwrap_or_default());
            context.learn(secrets);
        }
        let Some(writer) = &mut self.writer else { return done() };
        if let Some(size) = self.size.take() {
            check_may_resize(context.console, Some(size))?;
            writer.mark(context);
            person::resize(context.shell.as_deref_mut(), context.console, size)?;
            context.console.note_input();
        }
        let typed = writer.advance(context, &|context| permit(context, reader, self.has_text));
        context.console.keyboard.is_interrupted |= self.interrupts && typed.is_ok();
        match typed {
            Err(Halt::Failed(error)) if error.code() == ErrorCode::Io || writer.written > 0 => {
                Err(error.after_writing(writer.written).into())
            }
            typed => typed.and_then(|()| done()),
        }
    }

    fn lane(&self, _shell: Option<&Shell>) -> Option<Lane> {
        Some(Lane::Writes)
    }
}

/// The actor's own command, or for the terminal's owner its rc files.
fn find_reader(
    shell: &Shell,
    console: &Console,
    actor: &Actor,
    verdict: Verdict,
) -> Result<Reader> {
    let is_asked = shell.is_starting() && actor.may_change(&shell.setup.owner);
    match (&shell.commands.running, verdict) {
        (Some(command), _) => {
            check_owns_command(shell, actor).map(|()| Reader::Command(command.id))
        }
        (None, Verdict::Unsettled | Verdict::Secret) if is_asked => Ok(Reader::Startup),
        (None, Verdict::Free | Verdict::Unsettled) if !shell.is_starting() => Err(Error::new(
            ErrorCode::NotRunning,
            "no command of yours is running in the terminal; run one first",
        )),
        (None, verdict) => {
            let way_out =
                "a write goes only to a command of yours, so first run one, with wait_for_prompt";
            Err(refusal(shell, console, actor, verdict, way_out))
        }
    }
}

/// Whether an interrupt may yet end the command. Most shells then go to their prompt without waiting
/// for the keeper, and would run whatever has been typed.
fn may_be_dying(context: &mut Context, reader: Reader) -> bool {
    let Reader::Command(id) = reader else { return false };
    if context.console.keyboard.is_interrupted {
        // This has the kernel act on a Ctrl-C that is still on its way.
        context.console.kernel.has_unread_input();
        let is_busy = context.console.kernel.activity().is_waiting() == Some(false);
        // If it is the shell that reads, its prompt says so.
        context.drain();
        context.console.keyboard.is_interrupted = is_busy;
    }
    context.console.keyboard.is_interrupted && context.is_running(id)
}

/// Refuses the next bytes if they would cross the person, or reach another reader.
fn permit(context: &mut Context, reader: Reader, has_text: bool) -> Result<()> {
    let is_typing = |console: &Console| {
        console.keyboard.arbiter.is_answering() || person_is_at_password(console)
    };
    if let Reader::Job = reader {
        if context.console.display.viewers.anyone_can_type() && is_typing(context.console) {
            let message =
                "a person is attached and has typed since their last Enter; try again later";
            return Err(Error::new(ErrorCode::HumanTyping, message));
        }
        return Ok(());
    }
    if has_text && may_be_dying(context, reader) {
        let message = "the command has been interrupted and does not read, so its shell could get this; wait for its end or its prompt";
        return Err(Error::new(ErrorCode::Busy, message));
    }
    context.drain();
    let (shell, console) = context.terminal()?;
    let person_typed_at_command =
        shell.commands.running.as_ref().map(|command| command.human_input);
    let may_be_queued = person_typed_at_command.unwrap_or(console.keyboard.person_has_typed);
    if is_typing(console)
        || (may_be_queued && !shell.commands.agent_wrote && console.kernel.has_unread_input())
    {
        return Err(person_is_typing());
    }
    // The shell waits for the keeper before it goes on, so it cannot get what is sent now.
    let ended = match reader {
        Reader::Command(id) => {
            (shell.commands.is_brief || !shell.is_running(id)).then(|| format!("command {id}"))
        }
        _ if shell.is_starting() && shell.local.image.is_none() && shell.turn.is_none() => None,
        _ => Some("the shell's start".into()),
    };
    if let Some(what) = ended {
        return Err(Error::new(ErrorCode::NotRunning, format!("{what} has ended")));
    }
    shell.commands.agent_wrote = shell.grant.is_none();
    shell.commands.owes_blank_line = console.contained && person_typed_at_command == Some(false);
    if shell.grant.is_some() {
        console.keyboard.arbiter.unknown_input();
    }
    Ok(())
}

/// Refuses to change the size under a person who is attached, even one who only watches.
fn check_may_resize(console: &Console, size: Option<(u16, u16)>) -> Result<()> {
    if console.display.viewers.has_person() && size.is_some() && size != console.display.size() {
        let message = "a person is attached, so the size is theirs; write without cols and rows";
        return Err(Error::new(ErrorCode::Busy, message));
    }
    Ok(())
}

/// Refuses the mouse where a shell's prompt would get it, as when a program has died with it on.
fn check_no_prompt(context: &Context) -> Result<()> {
    let kernel = context.console.kernel;
    // A terminal's own shell, or a fork of it, reads only for the command.
    let own = context.shell.as_ref().and_then(|shell| kernel.identity(shell.pid()));
    let own = own.map(|shell| kernel.image(&shell));
    let has_prompt = |one: &Program| {
        one.names.iter().any(|name| Dialect::of(name.as_ref()).is_some())
            && kernel.identity(one.pid).is_some_and(|shell| {
                is_interactive(&kernel.arguments(&shell)) && Some(kernel.image(&shell)) != own
            })
    };
    let (shells, others): (Vec<_>, Vec<_>) = kernel.programs().into_iter().partition(has_prompt);
    let is_left_unread = kernel.discipline().canonical && !others.iter().any(|one| one.reads);
    if shells.iter().any(|shell| shell.reads || is_left_unread) {
        return Err(Error::invalid(
            "a shell's prompt would get this as text, since the program that took the mouse or the screen has gone; use keys",
        ));
    }
    Ok(())
}

/// Whether a shell with these arguments has neither a script nor a command to run.
fn is_interactive(arguments: &[String]) -> bool {
    // The first may be the `sh` of `busybox sh`.
    let mut words = arguments.iter().skip_while(|word| matches!(word.as_str(), "sh" | "ash"));
    while let Some(word) = words.next() {
        match word.as_str() {
            "--rcfile" | "--init-file" | "--init-command" | "-C" | "-o" | "-O" => _ = words.next(),
            option if option.starts_with('-') => {}
            _ => return false,
        }
    }
    true
}

/// The shell that would get `lines` as commands, now or once its present command has ended.
fn listening_shell(console: &Console, reader: &mut Option<i32>, lines: &str) -> Option<i32> {
    let takes_commands = |name: &String| leads_to_shell(name) || MORE_SHELLS.contains(&&**name);
    let programs = console.kernel.programs().into_iter();
    let (shells, others): (Vec<_>, Vec<_>) =
        programs.partition(|one| one.names.iter().any(takes_commands));
    // A REPL that is busy with its last line will be back for the next.
    let is_reader = |one: &&Program| one.reads || (one.in_foreground && Some(one.pid) == *reader);
    *reader = others.iter().find(is_reader).map(|one| one.pid);
    let shell = shells.iter().max_by_key(|one| one.reads).filter(|_| reader.is_none())?;

    // A shell with an editor takes its commands in raw mode, so this one is in `read`.
    let has_editor =
        |name: &String| matches!(Dialect::of(name.as_ref()), Some(Dialect::Bash | Dialect::Zsh));
    let mode = console.kernel.discipline();
    let is_asking =
        shell.reads && mode.canonical && (shell.names.iter().any(has_editor) || !mode.echo);
    Some(shell.pid).filter(|_| !is_asking || lines.lines().count() > 1)
}
