//! Deciding whether a shell's prompt is free. Keys, marks and evidence in; a verdict out.
//!
//! Counting keys misses what was typed ahead, the screen misses spaces, and asking the editor
//! damages a search. So all three are used, and doubt means no.

mod keys;
#[cfg(test)]
mod tests;

use keys::{Key, KeyParser};

/// A longer line is not followed key by key.
const LONGEST_LINE: usize = 4096;

/// How a command gets into a shell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Method {
    /// By a private key, whose widget refuses unless the editor's line is empty.
    Widget,
    /// By typing, so the keys alone must prove that the line is empty.
    Typed,
}

/// What the shell last said it was doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ShellPhase {
    /// Starting, or on its way from an agent's command to the prompt.
    Arriving,
    Prompt,
    /// Asking for the rest of a command.
    Continuation,
    Command,
}

/// What the kernel and the screen show, at a moment when all output has been taken in.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Evidence {
    /// The shell is in the foreground and blocked on the terminal, with nothing queued.
    pub reading: bool,
    /// The terminal collects lines without echoing them.
    pub secret: bool,
    /// The screen ends with the prompt, as it was before the first key.
    pub bare_prompt: bool,
    /// Any line that was typed ahead would have given a mark by now.
    pub caught_up: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Free,
    /// Only the editor knows whether its line is empty, and it is safe to ask.
    Ask,
    /// Nobody is in the way, but the shell is not reading yet.
    Unsettled,
    HumanTyping,
    Busy,
    Secret,
}

/// What the keys since the last Enter may have left in the editor.
#[derive(Debug, Clone, Default)]
struct PendingInput {
    /// It has at least this many characters.
    at_least: usize,
    /// It has at most these, unless it is `vague`.
    at_most: Vec<u8>,
    vague: bool,
    modal: bool,
    hidden: bool,
    pasted: bool,
    quoting: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Arbiter {
    method: Method,
    phase: ShellPhase,
    lexer: KeyParser,
    line: PendingInput,
    /// Lines that were sent and have not had their prompt.
    lines_owed: usize,
    /// The editor may have been given keys since it was last known to be empty.
    touched: bool,
    /// A program has read part of a line, and may be editing it.
    answering: bool,
    /// A line that was typed ahead may be the start of a longer command.
    may_continue: bool,
}

/// Whether a shell takes this line for a whole command, as far as a glance can tell.
fn is_whole_command(line: &[u8]) -> bool {
    const OPENERS: &str = "if for while until case select function begin switch repeat read vared";
    let mut words = line.split(|&byte| byte == b' ');
    line.iter().all(|byte| byte.is_ascii_alphanumeric() || b" -_./=>~$:".contains(byte))
        && !words.any(|word| OPENERS.split(' ').any(|opener| opener.as_bytes() == word))
}

impl Arbiter {
    pub(crate) fn new(method: Method) -> Arbiter {
        let (lexer, line) = Default::default();
        Arbiter {
            method,
            phase: ShellPhase::Arriving,
            lexer,
            line,
            lines_owed: 1,
            touched: false,
            answering: false,
            may_continue: false,
        }
    }

    pub(crate) fn use_method(&mut self, method: Method) {
        self.touched |= std::mem::replace(&mut self.method, method) != method
            && self.phase != ShellPhase::Arriving;
    }

    /// The person says that another shell is at an empty prompt, and a line is being typed at it.
    pub(crate) fn handed_over(&mut self) {
        *self = Arbiter::new(Method::Typed);
    }

    /// Bytes have gone to the terminal that may or may not be read as a line.
    pub(crate) fn unknown_input(&mut self) {
        self.lines_owed = self.lines_owed.saturating_add(1);
    }

    pub(crate) fn method(&self) -> Method {
        self.method
    }

    pub(crate) fn phase(&self) -> ShellPhase {
        self.phase
    }

    /// The person's bytes have gone to the terminal. Returns whether there was a key among them.
    ///
    /// With `reader_waits`, something is known to be blocked on the terminal, and takes one line.
    pub(crate) fn keys(&mut self, bytes: &[u8], mut reader_waits: bool) -> bool {
        let mut any = false;
        for &byte in bytes {
            let escaped = self.lexer.is_midway();
            if let Some(key) = self.lexer.next(byte) {
                // Escape and Enter runs the line in vi's mode, and elsewhere may only add to it.
                self.line.hidden |= escaped && key == Key::Enter;
                let owed = self.lines_owed;
                self.key(key);
                if key == Key::Enter
                    && std::mem::take(&mut reader_waits)
                    && owed > 0
                    && self.phase != ShellPhase::Arriving
                {
                    // A command is under way, so the line is its input and no prompt will answer it.
                    self.lines_owed = owed;
                }
                any = true;
            }
        }
        any || self.lexer.is_midway()
    }

    fn key(&mut self, key: Key) {
        let at_prompt = self.phase == ShellPhase::Prompt && self.lines_owed == 0;
        let line = &mut self.line;
        let (at_least, quoted) =
            (std::mem::take(&mut line.at_least), std::mem::take(&mut line.quoting));
        self.touched = true;
        self.answering &= !matches!(key, Key::Enter | Key::Interrupt | Key::EraseLine);
        match key {
            Key::Text(byte) => {
                // One Backspace can take a letter and its accents together.
                line.at_least = at_least + usize::from(at_prompt && byte.is_ascii() && !line.modal);
                line.vague |= line.at_most.len() == LONGEST_LINE;
                line.at_most.extend((!line.vague).then_some(byte));
            }
            Key::Backspace => {
                line.at_least = at_least.saturating_sub(1);
                line.at_most.pop();
            }
            Key::EraseWord => {
                // Editors differ on what a word is. Each takes at least this much.
                while line.at_most.pop_if(|byte| *byte == b' ').is_some() {}
                while line.at_most.pop_if(|byte| byte.is_ascii_alphanumeric()).is_some() {}
            }
            Key::EraseLine => line.at_most.clear(),
            Key::Leave => line.vague |= !line.at_most.is_empty(),
            Key::Edit => line.vague = true,
            Key::Paste => (line.vague, line.pasted) = (true, true),
            // Sent to a pager, say. If it was typed ahead after all, a question only ends the walk.
            Key::Browse if self.phase == ShellPhase::Command => line.vague = true,
            Key::Modal | Key::Browse => (line.vague, line.modal) = (true, true),
            Key::Hidden => (line.vague, line.hidden) = (true, true),
            Key::Quote => (line.vague, line.hidden, line.quoting) = (true, true, true),
            Key::Enter => {
                self.may_continue |=
                    self.lines_owed > 0 && (line.vague || !is_whole_command(&line.at_most));
                // After Ctrl-V or Escape it may be a character that ends nothing. Typed ahead, it
                // would then have an earlier line's mark to hide behind.
                if !quoted {
                    let vague = line.hidden && !at_prompt && self.method == Method::Typed;
                    *line = PendingInput { vague, ..PendingInput::default() };
                }
                self.lines_owed = self.lines_owed.saturating_add(1);
            }
            Key::Interrupt => {
                // It discards whatever is queued, which may be the end of a paste, so only a new
                // prompt proves the editor reset. But on an empty line fish draws none.
                let needs_prompt = self.method == Method::Typed
                    || line.hidden
                    || line.pasted
                    || self.lines_owed > 0;
                (*line, self.lines_owed) = (PendingInput::default(), usize::from(needs_prompt));
                self.may_continue = false;
            }
        }
    }

    /// Whether a command runs, also in a shell that does not mark one.
    pub(crate) fn runs_command(&self) -> bool {
        match self.phase {
            ShellPhase::Command => true,
            ShellPhase::Prompt => self.method == Method::Typed && self.lines_owed > 0,
            ShellPhase::Arriving | ShellPhase::Continuation => false,
        }
    }

    /// Whether a command runs, and keys sent meanwhile would count against the next prompt.
    pub(crate) fn expects_keys_at_next_prompt(&self) -> bool {
        (self.phase == ShellPhase::Command || self.lines_owed > 0)
            && (self.has_unfinished_line() || self.lines_owed > 1)
    }

    /// A program other than the shell has read every key so far.
    pub(crate) fn keys_were_consumed(&mut self) {
        self.answering |= self.has_unfinished_line();
        self.line = PendingInput::default();
        self.lines_owed = self.lines_owed.min(1);
        self.lexer = KeyParser::default();
    }

    /// The shell has said where it is.
    pub(crate) fn moved(&mut self, phase: ShellPhase) {
        if matches!(phase, ShellPhase::Prompt | ShellPhase::Continuation) {
            (self.line.at_least, self.answering, self.may_continue) = (0, false, false);
            self.lines_owed = match self.method {
                Method::Widget => 0,
                Method::Typed => self.lines_owed.saturating_sub(1),
            };
        }
        self.phase = phase;
    }

    /// An agent's command has started, at a prompt that was free.
    pub(crate) fn command_started(&mut self) {
        (self.phase, self.line, self.lines_owed, self.touched) =
            (ShellPhase::Command, PendingInput::default(), 1, false);
    }

    /// The editor has said whether its line is empty.
    pub(crate) fn editor_answered(&mut self, empty: bool) {
        (self.line, self.touched) =
            (PendingInput { at_least: usize::from(!empty), ..PendingInput::default() }, !empty);
    }

    /// Whether the person may be in the middle of a line, to the shell or to a program.
    pub(crate) fn is_answering(&self) -> bool {
        self.answering || self.has_unfinished_line()
    }

    /// Whether the person has pressed a key since the editor was last known to be empty.
    pub(crate) fn has_keys_since_empty(&self) -> bool {
        self.touched
    }

    /// Whether a program has read part of a line that the person has not finished.
    pub(crate) fn program_has_part_of_line(&self) -> bool {
        self.answering
    }

    /// Whether a shell that has come up with no hooks has nothing of the person's in its editor.
    pub(crate) fn leaves_new_shell_empty(&self) -> bool {
        !self.is_answering() && !self.may_continue
    }

    /// The unfinished line went nowhere.
    pub(crate) fn line_was_dropped(&mut self) {
        (self.line, self.lexer, self.answering) = Default::default();
    }

    pub(crate) fn has_unfinished_line(&self) -> bool {
        !self.line.at_most.is_empty() || self.line.vague || self.lexer.is_midway()
    }

    pub(crate) fn verdict(&self, evidence: Evidence) -> Verdict {
        let busy = if evidence.secret { Verdict::Secret } else { Verdict::Busy };
        let line = &self.line;
        let unsafe_to_ask =
            line.hidden || self.lexer.is_midway() || (line.modal && !evidence.bare_prompt);
        match (self.phase, self.method) {
            (ShellPhase::Command, _) => busy,
            (ShellPhase::Continuation, _) => Verdict::HumanTyping,
            (ShellPhase::Arriving, _) => Verdict::Unsettled,
            (ShellPhase::Prompt, Method::Typed) if self.lines_owed > 0 && !evidence.caught_up => {
                busy
            }
            (ShellPhase::Prompt, Method::Typed) if self.has_unfinished_line() => {
                Verdict::HumanTyping
            }
            (ShellPhase::Prompt, Method::Widget) if line.at_least > 0 || unsafe_to_ask => {
                Verdict::HumanTyping
            }
            (ShellPhase::Prompt, _) if !evidence.reading => Verdict::Unsettled,
            // The editor took Enter as the start of another line.
            (ShellPhase::Prompt, Method::Widget) if self.lines_owed > 0 => Verdict::HumanTyping,
            (ShellPhase::Prompt, Method::Widget) if self.touched => Verdict::Ask,
            (ShellPhase::Prompt, _) => Verdict::Free,
        }
    }
}
