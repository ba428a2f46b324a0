//! What a model is told of the tools. It pays for each word on every turn, so there are few.

/// What an argument means in any tool that does not word it otherwise.
const ARGUMENTS: &[(&str, &str)] = &[
    ("before", "From the last page"),
    ("cmd", "Command"),
    ("cols", "Width"),
    ("column", "Characters to skip"),
    ("command", "Default: the latest"),
    ("context", "Lines around a match"),
    ("cursor", "now skips the past"),
    ("cwd", "Folder"),
    ("data", "Text to type"),
    ("env", "Variables"),
    ("eof", "Send end of file"),
    ("ephemeral", "End when you do"),
    ("escalate", "Ask to lift sandbox"),
    ("failed", "Failures only"),
    ("grace", "Seconds before KILL"),
    ("grep", "Regex filter"),
    ("id", "Id or name"),
    ("interactive", "On a PTY, to type at"),
    ("keys", "Like C-c, Up, Enter, text:abc"),
    ("limit", "At most"),
    ("lines", "For tail"),
    ("max_chars", "Cap"),
    ("max_runtime", "Seconds to live"),
    ("name", "Unique name"),
    ("notify", "Event at its end"),
    ("offset", "First line, or -N"),
    ("owner", "Agent, or human"),
    ("pattern", "Regex to await"),
    ("quiet", "Seconds of silence"),
    ("rc", "false skips rc files"),
    ("reason", "Why escalate"),
    ("rows", "Height"),
    ("shell", "Default: the user's"),
    ("signal", "TERM by default"),
    ("since", "Line number, or now"),
    ("state", "running, stopped, exited or lost"),
    ("stdin", "Its input"),
    ("submit", "false: no Enter"),
    ("terminal", "Name"),
    ("timeout", "Seconds"),
    ("until", "exit passes prompts"),
    ("view", "screen (default), tail or buffer"),
    ("wait", "Seconds to wait"),
    ("wait_for_prompt", "Seconds to queue if busy"),
    ("watch", "Regexes that give events"),
];

const OF_ONE_TOOL: &[(&str, &str, &str)] = &[
    ("history", "since", "Seconds ago"),
    ("process_start", "cmd", "Shell command, without &"),
    ("process_poll", "since", "Line number"),
    ("terminal_run", "cwd", "Folder for this command only"),
];

pub(super) fn argument(tool: &str, name: &str) -> Option<&'static str> {
    let own = OF_ONE_TOOL.iter().find(|&&(of, argument, _)| (of, argument) == (tool, name));
    let common = || ARGUMENTS.iter().find(|&&(argument, _)| argument == name);
    own.map(|&(.., text)| text).or_else(|| common().map(|&(_, text)| text))
}

/// How the tools go together. A line is for the sets that have each tool that it names.
pub(super) const GUIDE: &str = "\
Use run_shell for a command that ends soon.
Use process_start for a server, a long build or a REPL.
Use terminal_open for a shell whose state lasts or that the person should see.
What you start goes on after you do.
Only an exit code tells of success: silence, a timeout and cheerful output do not.
Give process_write a wait, to type and read the answer in one call.
Give terminal_write a wait, to answer a running command in one call.
The person comes first: if terminal_run gives human_typing or busy, nothing ran, so retry with \
wait_for_prompt or open another terminal.
On a refusal, take the way out that it gives or ask the person.
Commands write only in the workspace, temporary folders and caches; for more, pass escalate and a \
reason.
[redacted] stands for a secret: never write it to a file.";

/// How to read what a [`Toolbox`](super::toolbox::Toolbox) gives.
pub(super) const RESULTS: &str = "A result is status lines, an empty line, and then the output \
    that you have not seen, where a leading … continues the last line. Nothing after that empty \
    line is status.";
