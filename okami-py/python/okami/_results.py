# Made by scripts/generate-python from the core's operations. Do not edit it.
# mypy: disable-error-code="no-any-return"
# fmt: off
"""The results of operations."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from ._arguments import Command, StrPath
from ._bridge import LIBRARY, call


@dataclass(frozen=True, kw_only=True)
class Connected:
    """What follows from a connection, from `Workspace.connect`."""

    gains: list[Gain]
    """Each agent that comes to reach a terminal, but for the very pair that was connected."""


@dataclass(frozen=True, kw_only=True)
class Chunk:
    """Bytes that a command has written."""

    stream: Literal["stdout", "stderr"]
    """Where it wrote them."""
    data: bytes
    """They may end in the middle of a line or a character."""


@dataclass(frozen=True, kw_only=True)
class Gain:
    """The terminals that an agent reaches by way of a new connection. No guardrail covers them."""

    agent: str
    """The agent's name."""
    terminals: list[str]
    """The terminals' names."""


@dataclass(frozen=True, kw_only=True)
class HistoryPage:
    """The result of `Workspace.history`."""

    entries: list[HistoryEntry]
    """Those that ended last or still run, in the order in which they began."""
    before: str | None
    """If there are older ones, the `before` that gets them."""


@dataclass(frozen=True, kw_only=True)
class Position:
    """A cell of the screen, counted from 0 at the top left."""

    row: int
    """Its row."""
    col: int
    """Its column."""


@dataclass(frozen=True, kw_only=True)
class Unreadable:
    """A record that is damaged, or that a newer Okami wrote."""

    id: str
    """The process."""
    message: str
    """What is wrong."""


@dataclass(frozen=True, kw_only=True)
class Cleaned:
    """The result of `Workspace.clean`."""

    removed: list[Removal]
    """What went, or in a dry run would go."""
    bytes: int
    """The size of it all."""
    dry_run: bool
    """Whether it was a dry run."""


@dataclass(frozen=True, kw_only=True)
class EventPage:
    """The result of `Workspace.events`."""

    events: list[Event]
    """Oldest first. It is empty if the time ran out."""
    cursor: str
    """Where the next page starts."""
    redactions: int
    """How many secrets are hidden in the events' lines."""


@dataclass(frozen=True, kw_only=True)
class Highlight(Position):
    """A run of a row that is inverse, or on another background than the screen's, as a selection
    is.
    """

    text: str
    """Its text, with no blanks around it."""


@dataclass(frozen=True, kw_only=True)
class Link:
    """Cells that a program has linked to an address."""

    start: int
    """The index of the first cell, among those of its row or line."""
    end: int
    """The index after the last cell."""
    url: str
    """The address, with no control characters. It can be anything, so check it before you open
    it.
    """


@dataclass(frozen=True, kw_only=True)
class Listing:
    """The result of `Workspace.list`."""

    processes: list[ProcessInfo]
    """Those that run or are stopped, then the rest; each group newest first."""
    omitted: int
    """How many more there are, past the limit."""
    unreadable: list[Unreadable] = field(default_factory=list)
    """The records that could not be read."""


@dataclass(frozen=True, kw_only=True)
class State:
    """Where a process is in its life."""

    state: Literal["running", "stopped", "exited", "lost"]
    """It is `lost` if nobody saw its end."""
    exit_code: int | None
    """Never a guess. It is 128 plus the number if a signal ended it."""
    signal: str | None
    """The signal that ended it, such as `KILL`."""


@dataclass(frozen=True, kw_only=True)
class TerminalAccess:
    """What an agent can do in one terminal."""

    name: str
    """The terminal's name."""
    read_only: bool
    """A guardrail or the policy keeps it from running commands there."""
    backend: Literal["local", "confined", "masked", "docker"] | None
    """Where its shell runs, if it is open. On `local`, a command can write all that the user
    can.
    """


@dataclass(frozen=True, kw_only=True)
class Connection:
    """A connection between two nodes. It has no direction."""

    a: str
    """The name of one end."""
    b: str
    """The name of the other."""
    env: str | None
    """Between a terminal and a file or a specification: the variable that holds its path."""
    guardrail: Literal["terminal_read_only"] | None
    """Between an agent and a terminal: what that agent cannot do there."""


@dataclass(frozen=True, kw_only=True)
class Cursor(Position):
    """Where the cursor is and how it looks."""

    visible: bool
    """Whether the cursor shows."""
    style: Literal["default", "blinking_block", "block", "blinking_underline", "underline", "blinking_bar", "bar"]
    """The shape that the program asked for."""


@dataclass(frozen=True, kw_only=True)
class Followed:
    """One step of a `Follow`."""

    kind: Literal["lines", "unfinished", "dropped"]
    offset: int
    """The number of the first."""
    text: str = ""
    """The lines, each with its newline."""
    count: int = 0
    """How many."""


@dataclass(frozen=True, kw_only=True)
class Graph:
    """The nodes that an actor reaches, the connections among them, and drawings of those."""

    nodes: list[Node]
    """In the order in which they were added."""
    connections: list[Connection]
    """In the order in which they were made."""
    text: str = field(repr=False)
    """A drawing for a terminal."""
    mermaid: str = field(repr=False)
    """A Mermaid flowchart."""


@dataclass(frozen=True, kw_only=True)
class Placement:
    """A node's rectangle on the canvas of `okami web`, in CSS pixels."""

    x: int
    """Its left edge, within 1,000,000 of 0."""
    y: int
    """Its top edge, likewise."""
    width: int
    """From 1 to 10,000."""
    height: int
    """From 1 to 10,000."""


@dataclass(frozen=True, kw_only=True)
class Removal:
    """One thing that cleaning removes."""

    kind: Literal["process", "dead_socket", "half_made_record", "abandoned_store"]
    """What it is."""
    id: str | None
    """The id, if it is a process."""
    path: Path
    """Its path, within the workspace unless it is a store."""
    bytes: int
    """The disk space that it takes."""


@dataclass(frozen=True, kw_only=True)
class RunningCommand:
    """What runs in a terminal now."""

    owner: str
    """Who ran it."""
    cmd: str
    """Its text or, if the person's shell keeps that out of its history, the name of its program."""
    command: str | None
    """Its id, unless the person typed it."""
    started_at: datetime | None
    """When it started, if its text is known."""


@dataclass(frozen=True, kw_only=True)
class BufferPage:
    """Some lines of history and the primary screen, from `Screen.buffer`."""

    text: str
    """The lines, joined by `\\n`, with none after the last."""
    offset: int
    """The number of the first line: the one asked for, or the nearest that is kept."""
    next_offset: int
    """The number of the line after the last, where the next page starts."""
    total_lines: int
    """The number of lines up to the last that has text, dropped ones included."""
    dropped_lines: int
    """The number of lines at the start that are no longer kept."""


@dataclass(frozen=True, kw_only=True)
class Permissions:
    """What an agent can do now, from `Workspace.permissions`."""

    nodes: list[str]
    """The names of the nodes that it reaches."""
    terminals: list[TerminalAccess]
    """The terminals among those."""
    mode: Literal["read-only", "normal", "yolo"]
    """Which commands it may run."""
    backend: Literal["local", "confined", "masked", "docker"]
    """Where the jobs and terminals that it starts run."""
    writable: list[str] | None
    """The files and folders that those can write, but for devices; null for all that the user
    can.
    """
    network: bool
    """Whether they have a network."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A workspace's settings: `okami.yaml` from it or the nearest folder above, with
    `okami.local.yaml` laid over it.
    """

    ttl: float
    """How long a finished process is kept: `retention.processes.ttl_hours`."""
    max_log_bytes: int
    """The cap on each process's log: `retention.processes.max_log_mb`, in millions of bytes."""
    sandbox: SandboxPolicy
    """The section `sandbox`, as far as it holds. A host's pin or an agent's process can hold it
    stricter.
    """
    untrusted: list[str]
    """What the files would loosen, such as `mode: normal → yolo`. It holds once the person
    trusts it.
    """
    files: list[Path]
    """The files that were read."""
    warnings: list[str]
    """What the files say that has no effect. Show these to the person."""


@dataclass(frozen=True, kw_only=True)
class Node:
    """One thing in a `Graph`."""

    name: str
    """No other node in the workspace has it."""
    kind: Literal["agent", "terminal", "file", "spec", "schedule"]
    owner: str | None = None
    """Who first opened or added it."""
    open: bool | None = None
    """Whether its shell runs."""
    path: Path | None = None
    """Absolute, and canonical unless it is missing."""
    missing: bool | None = None
    """Nothing is at that path now."""
    schedule: ScheduleInfo | None = None
    """What, when and where."""


@dataclass(frozen=True)
class SandboxPolicy:
    """What may run, and where."""

    mode: Literal["read-only", "normal", "yolo"] = "normal"
    """Which commands it lets through."""
    _: KW_ONLY
    backend: Literal["local", "confined", "masked", "docker"] | None = None
    """Where they run, whoever starts them. Unset, an agent's are confined and the person's are
    not.
    """
    image: str | None = None
    """The image for `docker`."""
    network: bool | None = None
    """Whether a job that is not on `local` has a network. Unset, only a container has none."""
    memory_mb: int | None = None
    """The most memory that a container may use, in MiB."""
    protect: Sequence[str] = ()
    """Globs of more paths to protect."""
    allow: Sequence[str] = ()
    """Globs of paths to exempt."""
    writable: Sequence[str] = ()
    """More folders that a confined job may write."""

    def check(self, cmd: Command, cwd: StrPath = ".") -> None:
        """Raises `PolicyDenied` if it would refuse the command in `cwd`. It runs nothing."""
        call(LIBRARY, "check", {"cmd": cmd, "cwd": cwd, **vars(self)})


@dataclass(frozen=True, kw_only=True)
class LogPage(BufferPage):
    """A page of a log. It ends early at the cap on text, and before lines that were dropped."""

    omitted_chars: int
    """The characters cut from a line that is longer than the cap by itself."""
    redactions: int
    """How many secrets are hidden in `text`."""
    next_column: int | None = None
    """The `column` that goes on in such a line."""
    line_numbers: list[int] | None = None
    """With `grep`, the number of each line in `text`."""


@dataclass(frozen=True, kw_only=True)
class Modes:
    """The modes that tell a host how to draw the screen and how to encode input."""

    alternate_screen: bool
    """The alternate screen shows, as it does in a full-screen program."""
    application_cursor: bool
    """Cursor keys send `ESC O A` in place of `ESC [ A`."""
    application_keypad: bool
    """The keypad sends escape sequences in place of digits."""
    bracketed_paste: bool
    """Pasted text goes between `ESC [ 200 ~` and `ESC [ 201 ~`."""
    focus_reports: bool
    """The program wants to hear when the terminal gains or loses focus."""
    reverse_video: bool
    """The default foreground and background are swapped on the whole screen."""
    mouse_tracking: Literal["press", "click", "drag", "motion"] | None
    """The mouse events that the program wants, if any."""
    mouse_encoding: Literal["bytes", "utf8", "sgr", "urxvt", "sgr_pixels"]
    """How mouse events are written."""
    modify_other_keys: int
    """xterm's `modifyOtherKeys` level, from 0 (off) to 3."""


@dataclass(frozen=True, kw_only=True)
class ScheduleRun:
    """One entry in a schedule's history."""

    run: int
    """Its number, from 1."""
    due: datetime
    """When it fell due."""
    outcome: Literal["pending", "running", "completed", "failed", "interrupted", "blocked", "missed", "coalesced", "approved", "denied", "unknown"]
    """What became of it."""
    count: int
    """How many runs it stands for: more than 1 at the end of a long row of missed or coalesced
    ones.
    """
    manual: bool
    """It was run by hand."""
    process: str | None
    """The id of the terminal's shell, if that was open."""
    command: str | None
    """Its command, for `Terminal.wait`, once that has started."""
    exit_code: int | None
    """As the shell marked it."""
    reason: str | None
    """Why it did not run, or did not end."""
    rule: str | None
    """The policy's rule, if that blocked it."""


@dataclass(frozen=True, kw_only=True)
class HistoryEntry:
    """An entry in a workspace's history. Its text has secrets [redacted](crate.Redactor)."""

    at: datetime
    """When it started, fell due, or was refused or decided."""
    kind: Literal["job", "command", "schedule", "approval", "file"]
    """What it is."""
    owner: str
    """Who ran it, or asked to."""
    where: str | None
    """Its terminal, the name or else the id of its job, or the agent that it prompts."""
    cmd: str
    """Its command, up to 1,000 characters."""
    exit_code: int | None
    """Its exit code, if that is known."""
    duration: float | None
    """How long it ran, if its end was seen."""
    outcome: Literal["pending", "running", "completed", "failed", "interrupted", "blocked", "missed", "coalesced", "approved", "denied", "unknown"]
    """What became of it."""
    reason: str | None
    """Why it did not run or did not end, or why it needed approval."""
    id: str | None
    """The id of its job, of its terminal's shell or of its approval."""
    command: str | None
    """Its id in that terminal, by which a wait gets its output."""


@dataclass(frozen=True, kw_only=True)
class ScheduleInfo:
    """A schedule at one moment."""

    name: str
    """Its name."""
    terminal: str | None
    """The terminal that it delivers to, unless it has been disconnected."""
    agent: str | None
    """The agent that it prompts instead."""
    cmd: str
    """Its command, or the text of its prompt."""
    timeout: float | None
    """How long its command may run before it is cancelled."""
    paused: bool
    """It falls due only when it is run by hand."""
    next_due: datetime | None
    """When it next falls due."""
    last_run: ScheduleRun | None = None
    """Its newest run. Only a list of schedules has it."""
    cron: str | None = None
    tz: str | None = None
    every: float | None = None


@dataclass(frozen=True, kw_only=True)
class Approval:
    """An agent's call that waits for the person. Its text has secrets
    [redacted](crate.Redactor).
    """

    id: str
    """What to approve or deny it by."""
    agent: str
    """Who asks."""
    cmd: str
    """The command, or the shell of a new terminal."""
    cwd: str
    """The folder that it would run in."""
    starts: Literal["process", "terminal"] | None
    """What it would start. A command in a terminal starts neither."""
    terminal: str | None
    """The terminal that it would open, or run in."""
    env: dict[str, str] = field(default_factory=dict)
    """The variables that the agent has added to its environment."""
    interactive: bool
    """Whether the agent could go on to type at it."""
    cause: str
    """Why Okami would not run it otherwise."""
    reason: str | None
    """The agent's own words, which nothing has checked."""
    asked_at: datetime
    """When the agent first asked."""
    expires_at: datetime
    """When it lapses."""


@dataclass(frozen=True, kw_only=True)
class Event:
    """Something that happened to a process, an approval or a schedule."""

    id: str
    """The process, the approval or the schedule."""
    name: str | None
    """The name of the process, the terminal or the schedule, if it has one."""
    at: datetime
    """When it happened or, for a lost process, was noticed."""
    cursor: str
    """Read on from here to get the events after this one."""
    kind: Literal["exit", "command", "approval", "schedule", "prompt", "watch"]
    state: Literal["running", "stopped", "exited", "lost", "finished", "cancelled"] | None = None
    """It is `lost` if nobody saw its end."""
    exit_code: int | None = None
    """Never a guess. It is 128 plus the number if a signal ended it."""
    signal: str | None = None
    """The signal that ended it, such as `KILL`."""
    terminal: str | None = None
    """The terminal's name."""
    command: str | None = None
    """The command."""
    owner: str | None = None
    """Who ran it, and so gets this event."""
    approval: str | None = None
    """The id that the call's error gave."""
    outcome: Literal["approved", "denied", "pending", "running", "completed", "failed", "interrupted", "blocked", "missed", "coalesced", "unknown"] | None = None
    """If it is approved, repeat the call."""
    schedule: str | None = None
    """The schedule's name."""
    reason: str | None = None
    """Why it did not run, or did not end."""
    text: str | None = None
    """What the person wants done."""
    pattern: str | None = None
    """The watch."""
    line: str | None = None
    """The line, up to its first 1,000 characters."""
    offset: int | None = None
    """The line's number in the log."""
    suppressed: int | None = None
    """Earlier matches that the rate limit folded into this one."""


@dataclass(frozen=True, kw_only=True)
class ProcessInfo(State):
    """A process at one moment."""

    id: str
    """Its id."""
    kind: Literal["process", "terminal"]
    """What sort of thing it is."""
    name: str | None
    """The name that it was given."""
    cmd: str
    """Its command line. One that is over the cap on text is cut, and ends in `…`."""
    owner: str
    """Who started it."""
    pid: int
    """The pid that leads its process group. Once it has ended, the number may be someone else's."""
    keeper_pid: int
    """The pid of its keeper, with the same caveat."""
    survivors: int
    """Descendants still alive after the command itself has ended or been lost."""
    waiting_for_input: bool | None
    """Whether it is blocked on its terminal, if the kernel gives evidence either way."""
    needs_person: bool | None = None
    """Whether it asks for a password or another secret, which is the person's to give."""
    running: RunningCommand | None = None
    """For a terminal, the command that runs in it."""
    interactive: bool
    """Whether it has a terminal."""
    cwd: str
    """The folder that it started in."""
    backend: Literal["local", "confined", "masked", "docker"]
    """Where it runs."""
    killed_by: Literal["request", "max_runtime", "host_gone", "shutdown"] | None
    """Why Okami ended it, if Okami did."""
    started_at: datetime
    """When it started."""
    ended_at: datetime | None
    """When it ended, if anyone saw."""


@dataclass(frozen=True, kw_only=True)
class Written(ProcessInfo):
    """The result of `Process.write`."""

    next_offset: int
    """The line on which the program's answer begins."""


@dataclass(frozen=True, kw_only=True)
class CommandInfo:
    """A command at one moment, with its output."""

    command: str
    """Its id."""
    terminal: str
    """Its terminal's name."""
    cmd: str
    """Its text. One that is over the cap is cut, and ends in `…`."""
    owner: str
    """Who ran it."""
    state: Literal["running", "finished", "cancelled", "lost"]
    """Where it is in its life."""
    exit_code: int | None
    """As the shell marked it. It is never guessed."""
    cwd: str | None
    """The shell's folder after it or, while it runs, before it. It is unknown in a container or
    a shared shell.
    """
    cwd_changed: bool
    """That is not where its owner's previous command left the shell, or else where the shell
    began.
    """
    output: str
    """What the terminal showed while it ran, less prompts and its own text."""
    offset: int
    """The number of its first line."""
    omitted_lines: int
    """The lines that the cap cut from the middle."""
    omitted_chars: int
    """The characters cut from lines that were too long to fit."""
    redactions: int
    """How many secrets are hidden in `output` and `screen`."""
    first_line: int
    """The line of the terminal's history at which its output starts."""
    next_offset: int
    """The `since` that gets what comes next."""
    waiting_for_input: bool | None
    """Whether it is blocked on the terminal, if the kernel gives evidence either way."""
    needs_person: bool | None = None
    """Whether it asks for a password or another secret, which is the person's to give."""
    human_input: bool
    """The person typed while it ran. It may have read their keys, and `output` may have their
    echo.
    """
    subshell: bool
    """It ran in a subshell, since it could have ended the person's shell. Its functions and
    unexported variables do not last.
    """
    remote: bool
    """It ran in a shell that the person had shared."""
    screen: str | None = None
    """What it shows, while it runs as a full-screen program."""
    highlights: list[Highlight] | None = None
    """The text that is inverse or on another background, such as a selection: with a `screen`,
    or while a menu among the lines takes the mouse.
    """
    hint: str | None = None
    """What to do, if it needs the person, or has failed and confinement may be why."""


@dataclass(frozen=True, kw_only=True)
class CommandWaited(CommandInfo):
    """The result of `Terminal.run` and `Terminal.wait`."""

    reason: Literal["matched", "exited", "input", "quiet", "timeout"]
    line: str | None = None
    """That line."""


@dataclass(frozen=True, kw_only=True)
class Executed(ProcessInfo):
    """A command that has been run to its end."""

    stdout: bytes
    """Its stdout, byte for byte but for secrets. It is empty at the end of a stream."""
    stderr: bytes
    """The same for its stderr."""
    timed_out: bool
    """Whether it was killed at its timeout. Its exit code then tells nothing of success."""
    truncated: bool
    """Whether a stream was over `max_bytes`, and so lacks its middle."""
    stdout_omitted: int
    """How many bytes stdout lacks, after the first half of what is there."""
    stderr_omitted: int
    """The same for stderr."""
    redactions: int
    """How many secrets have been hidden in the two."""
    hint: str | None
    """After a failure that confinement may have caused, the ways out."""


@dataclass(frozen=True, kw_only=True)
class Output(ProcessInfo):
    """A process and its recent output."""

    output: str
    """Lines joined by newlines, an unfinished last one included. A cut keeps the start and the
    end.
    """
    offset: int
    """The number of its first line."""
    omitted_lines: int
    """The lines left out: by a cut, by the log's cap, or because only the last 20 were asked
    for.
    """
    omitted_from: int | None = None
    """The number of the first line that was left out."""
    omitted_chars: int
    """The characters cut from lines that did not fit: from the end, or at a `…` in the last
    line.
    """
    redactions: int
    """How many secrets are hidden in `output` and `screen`."""
    next_offset: int
    """The `since` that gets what comes next. It never passes an unfinished line."""
    screen: str | None = None
    """What a full-screen program shows, while one does."""
    highlights: list[Highlight] | None = None
    """The text that is inverse or on another background, such as a selection: with a `screen`,
    or while a menu among the lines takes the mouse.
    """
    hint: str | None = None
    """Set if it has failed and confinement may be why, with the ways out."""


@dataclass(frozen=True, kw_only=True)
class TerminalInfo(ProcessInfo):
    """A terminal at one moment."""

    cols: int
    """Its width."""
    rows: int
    """Its height."""
    attached: int
    """How many viewers are attached."""
    restart_pending: bool
    """Whether a new shell would get other path variables than this one has."""
    variables: dict[str, str] = field(default_factory=dict)
    """The path variables that its shell started with."""
    warnings: list[str] = field(default_factory=list)
    """Why it lacks others, and why its `input` is unknown."""
    input: Literal["free", "human_typing", "busy", "secret", "unknown"]
    """Who has its input."""
    queued: list[str] = field(default_factory=list)
    """Whose commands wait for its prompt, in order."""
    shared: bool
    """Whether commands go to a shell that the person has shared, such as one over `ssh`."""
    foreground: str | None
    """The program that leads its foreground group: the shell itself, at a prompt."""


@dataclass(frozen=True, kw_only=True)
class Waited(Output):
    """The result of `Process.wait`."""

    reason: Literal["matched", "exited", "input", "quiet", "timeout"]
    line: str | None = None
    """That line."""


@dataclass(frozen=True, kw_only=True)
class TerminalText(TerminalInfo, LogPage):
    """The result of `Terminal.read`."""

    omitted_lines: int
    """The lines that the cap cut from the screen's end or the tail's middle."""
    cursor: Position | None = None
    """For the screen of an open terminal, where the cursor is."""
    highlights: list[Highlight] | None = None
    """And the text on it that is inverse or on another background, such as a selection."""
