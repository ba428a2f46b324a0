//! What a model is told of the tools. It pays for each word on every turn, so there are few.

/// What an argument means in any tool that does not word it otherwise.
const ARGUMENTS: &[(&str, &str)] = &[
    ("before", "From the last page"),
    ("click", "From 0"),
    ("cmd", "Command"),
    ("cols", "Width"),
    ("column", "Chars to skip"),
    ("command", "Or the latest"),
    ("context", "Around matches"),
    ("cursor", "now skips the past"),
    ("cwd", "Folder"),
    ("data", "Text"),
    ("env", "Variables"),
    ("eof", "End of file"),
    ("ephemeral", "End with you"),
    ("escalate", "Lift sandbox"),
    ("failed", "Failures only"),
    ("grace", "Seconds to KILL"),
    ("grep", "Regex"),
    ("id", "Id or name"),
    ("interactive", "On a PTY"),
    ("keys", "C-c, Up, text:abc"),
    ("limit", "Cap"),
    ("lines", "For tail"),
    ("max_chars", "Cap"),
    ("max_runtime", "Seconds to live"),
    ("name", "Unique"),
    ("notify", "Event at its end"),
    ("offset", "Line, or -N"),
    ("owner", "Agent, or human"),
    ("pattern", "Regex"),
    ("quiet", "Idle seconds"),
    ("rc", "Read rc files"),
    ("reason", "Why"),
    ("rows", "Height"),
    ("scroll", "Down, or -up"),
    ("shell", "Like bash"),
    ("signal", "Like INT"),
    ("since", "Line, or now"),
    ("state", "Like running"),
    ("stdin", "Input"),
    ("submit", "Then Enter"),
    ("terminal", "Name"),
    ("timeout", "Seconds"),
    ("until", "input or exit"),
    ("view", "screen, tail, buffer; MCP: image"),
    ("wait", "Seconds"),
    ("wait_for_prompt", "Seconds to queue"),
    ("watch", "Regexes for events"),
];

const OF_ONE_TOOL: &[(&str, &str, &str)] = &[
    ("history", "since", "Seconds ago"),
    ("process_start", "cmd", "Command, without &"),
    ("process_poll", "since", "Line"),
    ("process_poll", "view", "MCP: image"),
    ("terminal_run", "cwd", "Folder, just this once"),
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
