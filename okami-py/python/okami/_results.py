"""What processes, terminals and events are at one moment."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

Phase = Literal["running", "stopped", "exited", "lost"]
CommandState = Literal["running", "finished", "cancelled", "lost"]
Reason = Literal["matched", "exited", "input", "timeout"]


@dataclass(frozen=True, kw_only=True)
class State:
    """Where a process is in its life."""

    state: Phase
    """`lost` if nobody saw its end."""
    exit_code: int | None
    """Never a guess. It is 128 plus the number if a signal ended it."""
    signal: str | None
    """The signal that ended it, such as `KILL`."""


@dataclass(frozen=True, kw_only=True)
class ProcessInfo(State):
    """A process."""

    id: str
    kind: Literal["process", "terminal"]
    name: str | None
    cmd: str
    owner: str
    """An agent's name, or `human`."""
    pid: int
    """It leads the process group. After the end, the number may be someone else's."""
    keeper_pid: int
    survivors: int
    """Descendants still alive after the command itself has ended."""
    waiting_for_input: bool | None
    """`None` unless the kernel gives evidence either way."""
    interactive: bool
    cwd: str
    backend: str
    killed_by: Literal["request", "max_runtime", "host_gone", "shutdown"] | None
    started_at: datetime
    ended_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class Written(ProcessInfo):
    """A process just after a write."""

    next_offset: int
    """The line on which its answer begins."""


@dataclass(frozen=True, kw_only=True)
class _Excerpt:
    output: str
    """Lines joined by newlines. A cut keeps the start and the end."""
    omitted_lines: int
    omitted_chars: int
    redactions: int
    """How many secrets are hidden."""
    next_offset: int
    """The `since` that gets what comes next."""
    screen: str | None = None
    """What a full-screen program shows, while one does."""


@dataclass(frozen=True, kw_only=True)
class _Ending:
    reason: Reason
    """Why the wait ended. `timeout` says nothing of success."""
    line: str | None = None
    """The line that matched."""


@dataclass(frozen=True, kw_only=True)
class Output(_Excerpt, ProcessInfo):
    """A process and its recent output."""

    omitted_from: int | None = None
    """The number of the first line that was left out."""


@dataclass(frozen=True, kw_only=True)
class Waited(_Ending, Output):
    """A process and its output when a wait ended."""


@dataclass(frozen=True, kw_only=True)
class BufferPage:
    """Some lines of history."""

    text: str
    offset: int
    """The number of the first line. It is past the one asked for if that was dropped."""
    next_offset: int
    """Where the next page starts."""
    total_lines: int
    """All that were written, dropped ones included."""
    dropped_lines: int


@dataclass(frozen=True, kw_only=True)
class LogPage(BufferPage):
    """A page of a log. It ends early at the cap on text."""

    omitted_chars: int
    """The characters cut from a line that is longer than the cap by itself."""
    redactions: int
    next_column: int | None = None
    """The `column` that goes on in such a line."""
    line_numbers: list[int] | None = None
    """With `grep`, the number of each line."""


@dataclass(frozen=True, kw_only=True)
class Followed:
    """One step of `Process.follow`."""

    kind: Literal["lines", "unfinished", "dropped"]
    """Finished lines come once. An unfinished one comes again when it changes or finishes."""
    offset: int
    """The number of the first line."""
    text: str = ""
    """Each finished line has its newline."""
    count: int = 0
    """How many lines were dropped."""


@dataclass(frozen=True, kw_only=True)
class Unreadable:
    """A record that is damaged, or that a newer Okami wrote."""

    id: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Listing:
    """Processes: those that run and then the rest, each group newest first."""

    processes: list[ProcessInfo]
    omitted: int
    """How many more there are, past the limit."""
    unreadable: list[Unreadable] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class TerminalInfo(ProcessInfo):
    """A terminal. While it is open, `cwd` is its shell's current folder."""

    cols: int
    rows: int
    attached: int
    """How many viewers it has."""
    input: Literal["free", "human_typing", "busy", "secret", "unknown"]
    shared: bool
    """Commands go to a shell that the person has shared, such as one over `ssh`."""
    foreground: str | None
    """The program in the foreground."""
    restart_pending: bool
    """A new shell would get other path variables."""
    variables: dict[str, str] = field(default_factory=dict)
    """The path variables that its shell started with."""
    warnings: list[str] = field(default_factory=list)
    """Why it lacks others."""


@dataclass(frozen=True, kw_only=True)
class Position:
    """A cell, counted from 0 at the top left."""

    row: int
    col: int


@dataclass(frozen=True, kw_only=True)
class TerminalText(LogPage, TerminalInfo):
    """A terminal and one view of it."""

    omitted_lines: int
    cursor: Position | None = None
    """For the screen of an open terminal."""


@dataclass(frozen=True, kw_only=True)
class CommandInfo(_Excerpt):
    """A command in a terminal, with its output."""

    command: str
    """Its id, such as `c7`."""
    terminal: str
    cmd: str
    owner: str
    state: CommandState
    exit_code: int | None
    first_line: int
    """The line of the terminal's history at which its output starts."""
    waiting_for_input: bool | None
    human_input: bool
    """The person typed meanwhile. It may have read their keys, and `output` may have the echo."""
    subshell: bool
    """It ran in a subshell, since it could have ended the person's shell."""
    remote: bool
    """It ran in a shell that the person had shared."""


@dataclass(frozen=True, kw_only=True)
class CommandWaited(_Ending, CommandInfo):
    """A command when a wait ended."""


@dataclass(frozen=True, kw_only=True)
class Event:
    """Something that happened. Fields that its kind lacks are `None`."""

    kind: Literal["exit", "watch", "command"]
    id: str
    """The process or terminal."""
    at: datetime
    cursor: str
    """Keep it to go on after this event, also in another run of the host."""
    state: Phase | CommandState | None = None
    exit_code: int | None = None
    signal: str | None = None
    pattern: str | None = None
    line: str | None = None
    offset: int | None = None
    """That line's number."""
    suppressed: int | None = None
    """Earlier matches that the rate limit folded into this one."""
    terminal: str | None = None
    command: str | None = None
    owner: str | None = None


@dataclass(frozen=True, kw_only=True)
class EventPage:
    """Events, oldest first. There are none if the time ran out."""

    events: list[Event]
    cursor: str
    """Where the next page starts."""
    redactions: int


@dataclass(frozen=True, kw_only=True)
class Removal:
    """One thing that cleaning removes."""

    kind: Literal["process", "dead_socket", "half_made_record"]
    id: str | None
    path: Path
    bytes: int


@dataclass(frozen=True, kw_only=True)
class Cleaned:
    """What went, or in a dry run would go."""

    removed: list[Removal]
    bytes: int
    dry_run: bool
