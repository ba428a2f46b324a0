# Made by scripts/generate-python from the core's operations. Do not edit it.
# mypy: disable-error-code="no-any-return"
# fmt: off
"""The classes whose methods block."""

from __future__ import annotations

import builtins
from collections.abc import Mapping, Sequence
from pathlib import Path
from signal import Signals
from typing import Any, Literal, overload

from ._arguments import (
    Command,
    Place,
    Stdin,
    StrPath,
    ToolFormat,
    as_bytes,
    command_id,
    fields_of,
    row_and_col,
    signal_name,
    stdin_bytes,
)
from ._bridge import LIBRARY, Stream, Wrapper, call, wrap, wrap_optional
from ._cell import Cell
from ._decode import decode, decode_cells, decode_either, decode_optional
from ._keeper import choose_keeper
from ._results import (
    Approval,
    BufferPage,
    Chunk,
    Cleaned,
    CommandInfo,
    CommandWaited,
    Connected,
    Cursor,
    Event,
    EventPage,
    Executed,
    Followed,
    Graph,
    HistoryPage,
    Link,
    Listing,
    LogPage,
    Modes,
    Output,
    Permissions,
    Placement,
    ProcessInfo,
    SandboxPolicy,
    ScheduleInfo,
    ScheduleRun,
    Settings,
    State,
    TerminalInfo,
    TerminalText,
    Waited,
    Written,
)


class Screen(Wrapper):
    """What a terminal would show for the bytes that a program wrote."""

    def __init__(self, cols: int = 120, rows: int = 40, *, history: int = 10000) -> None:
        """Make a blank screen.

        `history`: How many lines it keeps above what shows.
        """
        self._handle = call(LIBRARY, "screen", {"cols": cols, "rows": rows, "history": history})

    def feed(self, data: bytes | bytearray | memoryview) -> None:
        """Take a program's output. It may end anywhere, even within a character."""
        call(self._handle, "feed", {}, as_bytes(data, "feed"))

    @property
    def frame(self) -> int | None:
        """Get the number of the frame that the program has begun with mode 2026 and not ended,
        if any.

        Its output is held back. End it if it stays open for a second, or the output ends.
        """
        return call(self._handle, "frame", {})

    def end_frame(self) -> None:
        """Show what is held back of an open frame."""
        call(self._handle, "end_frame", {})

    def resize(self, cols: int, rows: int) -> None:
        """Change the size. Lines wrap again at the new width."""
        call(self._handle, "resize", {"cols": cols, "rows": rows})

    @property
    def cols(self) -> int:
        """Its width."""
        return call(self._handle, "cols", {})

    @property
    def rows(self) -> int:
        """Its height."""
        return call(self._handle, "rows", {})

    @property
    def title(self) -> str:
        """The window title that the program set."""
        return call(self._handle, "title", {})

    @property
    def cursor(self) -> Cursor:
        """Where the cursor is and how it looks."""
        return decode(Cursor, call(self._handle, "cursor", {}))

    @property
    def modes(self) -> Modes:
        """The modes that the program set."""
        return decode(Modes, call(self._handle, "modes", {}))

    def text(self) -> str:
        """Get what shows now: one line a row, with trailing blanks trimmed."""
        return call(self._handle, "text", {})

    def tail(self, lines: int = 50) -> str:
        """Get the last lines of the history and the primary screen, as they were printed."""
        return call(self._handle, "tail", {"lines": lines})

    def buffer(self, offset: int = 0, limit: int | None = None) -> BufferPage:
        """Get up to limit of those lines, from the one numbered offset."""
        return decode(BufferPage, call(self._handle, "buffer", {"offset": offset, "limit": limit}))

    def row_cells(self, row: int) -> list[Cell] | None:
        """Get the cells of a row that shows now, counted from 0 at the top, if there is such a
        row.
        """
        return decode_cells(Cell, call(self._handle, "row_cells", {"row": row}))

    def take_changed_rows(self) -> list[int]:
        """Take the rows that look different than at the last call; all of them at first."""
        return call(self._handle, "take_changed_rows", {})

    def screenshot(self, format: Literal["png", "svg"] = "png") -> bytes:
        """Get an image of what shows now.

        `format`: The kind of image; png by default.
        """
        return call(self._handle, "screenshot", {"format": format})

    def line_cells(self, line: int) -> list[Cell] | None:
        """Get the cells of a line as the buffer numbers it, if there is such a line."""
        return decode_cells(Cell, call(self._handle, "line_cells", {"line": line}))

    def row_links(self, row: int) -> builtins.list[Link] | None:
        """Get the hyperlinks among the cells of a row, if there is such a row."""
        return decode_optional(list[Link], call(self._handle, "row_links", {"row": row}))

    def line_links(self, line: int) -> builtins.list[Link] | None:
        """Get the hyperlinks among the cells of a line, if there is such a line."""
        return decode_optional(list[Link], call(self._handle, "line_links", {"line": line}))

    def take_replies(self) -> bytes:
        """Take the answers to the program's queries, for the host to write to its input."""
        return call(self._handle, "take_replies", {})

    def dump(self) -> bytes:
        """Get bytes that bring a terminal of the same size to this state, less the history."""
        return call(self._handle, "dump", {})


class Viewer(Wrapper):
    """The person's side of a terminal: output to draw, and a way to send their keys.

    Iterate over it for the output. One thread can read while another sends. It detaches at
    the end of a `with` block, or when it is collected.
    """

    def read(self, timeout: float | None = None) -> bytes | None:
        """Wait for bytes to draw. They are empty at the timeout, and there are none once the
        process has ended or the viewer has detached.

        The first bytes repaint the whole screen, and so do the next after falling far behind.
        """
        return call(self._handle, "read", {"timeout": timeout})

    def send_keys(self, keys: bytes | bytearray | memoryview) -> None:
        """Send what the person's terminal sent: keys, mouse and paste."""
        call(self._handle, "send_keys", {}, as_bytes(keys, "send_keys"))

    def resize(self, cols: int, rows: int) -> None:
        """Say that the person's terminal has this size now. A repaint follows."""
        call(self._handle, "resize", {"cols": cols, "rows": rows})

    def modes(self) -> Modes:
        """Get the modes that the output read so far has set."""
        return decode(Modes, call(self._handle, "modes", {}))

    def restore(self) -> bytes:
        """Get bytes that undo those modes, and put the cursor on a fresh line."""
        return call(self._handle, "restore", {})

    def detach(self) -> None:
        """Detach, which ends a read under way. The process goes on."""
        call(self._handle, "detach", {})

    def __iter__(self) -> Stream[bytes]:
        return Stream(bytes, call(self._handle, "output", {}))

    def __enter__(self) -> Viewer:
        return self

    def __exit__(self, *_: object) -> None:
        self.detach()


class Session(Wrapper):
    """A child on a terminal or pipes. No policy judges it, and nothing in it is redacted.

    It is killed, with its descendants, at the end of a `with` block or when it is collected.
    """

    def __init__(
        self, cmd: Command, *, cwd: StrPath | None = None, env: Mapping[str, StrPath] | None = None,
        cols: int = 120, rows: int = 40, pipes: bool = False,
    ) -> None:
        """Start a command as a child of this host, with no files, keeper, policy or redaction.

        `cwd`: The folder to run in; the current one by default.

        `env`: Variables to add to its environment.

        `pipes`: Run it with no terminal. Its input is then empty.
        """
        self._handle = call(LIBRARY, "session", {
            "cmd": cmd, "cwd": cwd, "env": env, "cols": cols, "rows": rows, "pipes": pipes,
        })

    @property
    def pid(self) -> int:
        """The child's pid, which is also that of its process group."""
        return call(self._handle, "pid", {})

    def state(self) -> State:
        """Get its state now."""
        return decode(State, call(self._handle, "state", {}))

    def waiting_for_input(self) -> bool | None:
        """Get whether it is blocked on its terminal, if the kernel gives evidence either way."""
        return call(self._handle, "waiting_for_input", {})

    def wait(self, timeout: float | None = 30) -> State:
        """Wait for its end, and get its state then or at the timeout."""
        return decode(State, call(self._handle, "wait", {"timeout": timeout}))

    def wait_for(self, pattern: str, timeout: float | None = 30) -> str | None:
        """Wait for a line that matches pattern, after the last write. There is none if the child
        ends or the time runs out first.
        """
        return call(self._handle, "wait_for", {"pattern": pattern, "timeout": timeout})

    def tail(self, lines: int = 50) -> str:
        """Get its last lines of output, as plain text."""
        return call(self._handle, "tail", {"lines": lines})

    def screen(self) -> Screen | None:
        """Get a copy of its screen, less the history. On pipes there is none."""
        return wrap_optional(Screen, call(self._handle, "screen", {}))

    def take_changed_rows(self) -> list[int]:
        """Take the rows of its screen that look different than at the last call; all of them at
        first.
        """
        return call(self._handle, "take_changed_rows", {})

    def write(
        self, data: str | None = None, *, submit: bool | None = None, keys: Sequence[str] = (),
        click: Place | None = None, scroll: int | None = None, cols: int | None = None,
        rows: int | None = None, eof: bool = False,
    ) -> None:
        """Type at it: data, Enter, keys and end of file, in that order.

        `data`: The text to type. Several lines are pasted, if the program has asked for
        bracketed paste.

        `submit`: Press Enter after data; by default only if there are no keys.

        `keys`: Keys to press, such as "C-c", "Up" or "Enter"; "text:abc" types abc.

        `click`: First click this cell, by its row and col from 0.

        `scroll`: First turn the wheel so many steps down, or up if negative.

        `cols`: Before all else, give the terminal this width. It needs rows too.

        `rows`: And this height.

        `eof`: Send end of file last.
        """
        call(self._handle, "write", {
            "data": data, "submit": submit, "keys": keys, "click": row_and_col(click),
            "scroll": scroll, "cols": cols, "rows": rows, "eof": eof,
        })

    def attach(self, cols: int = 120, rows: int = 40, *, read_only: bool = False) -> Viewer:
        """Attach a viewer, the person's side of its terminal.

        `cols`: The viewer's width.

        `rows`: The viewer's height.

        `read_only`: Send no keys and change no size. An agent must set it.
        """
        return wrap(Viewer, call(self._handle, "attach", {
            "cols": cols, "rows": rows, "read_only": read_only,
        }))

    def resize(self, cols: int, rows: int) -> None:
        """Change the size of its terminal."""
        call(self._handle, "resize", {"cols": cols, "rows": rows})

    def signal(self, signal: str | Signals = "TERM") -> None:
        """Signal its process group or, on a terminal, the foreground group."""
        call(self._handle, "signal", {"signal": signal_name(signal)})

    def kill(self, grace: float = 5) -> State:
        """Send it and its descendants TERM, then KILL after grace, and return once all have
        gone.
        """
        return decode(State, call(self._handle, "kill", {"grace": grace}))

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


class Process(Wrapper):
    """A process, from `Workspace.start` or `Workspace.process`.

    Dropping it leaves the process be. The end of a `with` block kills it.
    """

    @property
    def id(self) -> str:
        """Its id, of eight hex digits."""
        return call(self._handle, "id", {})

    def info(self) -> ProcessInfo:
        """Get the process as it is now."""
        return decode(ProcessInfo, call(self._handle, "info", {}))

    def poll(self, *, since: int | None = None, max_chars: int | None = None) -> Output:
        """Get a process's state and its last 20 lines, without waiting.

        `since`: Get the lines from this number on instead, such as an earlier next_offset.
        They start higher up if lines there have been redrawn since that number was given.

        `max_chars`: The most text to return; 16000 by default.
        """
        return decode(Output, call(self._handle, "poll", {"since": since, "max_chars": max_chars}))

    def wait(
        self, timeout: float | None = 30, *, pattern: str | None = None,
        since: int | Literal["now"] | None = None, quiet: float | None = None,
        until: Literal["input", "exit"] = "input", ends_on_input: bool = True,
        max_chars: int | None = None,
    ) -> Waited:
        """Wait until a process ends, prints a line that matches pattern, or waits for input;
        reason says which. Only exit_code tells of success: a timeout or silence does not, and
        leaves it running.

        `timeout`: The most seconds to wait; 30 by default. Zero only asks.

        `pattern`: A regular expression, sought after your last write or match. With neither,
        it is sought in all output. Only an agent's matches are remembered.

        `since`: Search and return from this line instead: an earlier next_offset, or "now".
        Lines above it count too if they have been redrawn since that number was given.

        `quiet`: Also stop after this many seconds without output. It is for a prompt that the
        kernel cannot vouch for, and says nothing of success. The time counts from the wait's
        start at the earliest. Zero is the same as none.

        `until`: With "exit" it goes on through prompts, such as one that the person must
        answer.

        `ends_on_input`: False is the same as until "exit".

        `max_chars`: The most text to return; 16000 by default.
        """
        return decode(Waited, call(self._handle, "wait", {
            "timeout": timeout, "pattern": pattern, "since": since, "quiet": quiet, "until": until,
            "ends_on_input": ends_on_input, "max_chars": max_chars,
        }))

    def log(
        self, offset: int = 0, limit: int = 200, *, grep: str | None = None, context: int = 0,
        column: int = 0, max_chars: int | None = None,
    ) -> LogPage:
        """Read or search a process's whole output, a page at a time. Go on from next_offset.

        `offset`: The first line's number, from 0. A negative one counts from the end.

        `limit`: The most lines to return; 200 by default.

        `grep`: A regular expression. Only matching lines are returned.

        `context`: Lines to add around each match. So many come before it and after it, up to
        1,000, and count towards `limit`.

        `column`: Skip this many characters of the first line, such as an earlier next_column.

        `max_chars`: The most text to return; 16000 by default.
        """
        return decode(LogPage, call(self._handle, "log", {
            "offset": offset, "limit": limit, "grep": grep, "context": context, "column": column,
            "max_chars": max_chars,
        }))

    def screen(self) -> Screen:
        """Get a copy of what its screen shows, in colour and with secrets hidden.

        It has no history, title or links. After the end, it has the last lines as plain text.
        """
        return wrap(Screen, call(self._handle, "screen", {}))

    def screenshot(self, format: Literal["png", "svg"] = "png") -> bytes:
        """Get an image of its screen, with secrets hidden.

        `format`: The kind of image; png by default.
        """
        return call(self._handle, "screenshot", {"format": format})

    def follow(self, lines: int = 20, *, so_far: bool = False) -> Stream[Followed]:
        """Follow its output, whole and with no cap on text, until it ends.

        `lines`: How many of its last lines to start with.

        `so_far`: End at what it has written so far.
        """
        return Stream(Followed, call(self._handle, "follow", {"lines": lines, "so_far": so_far}))

    @overload
    def write(
        self, data: str | None = None, *, submit: bool | None = None, keys: Sequence[str] = (),
        click: Place | None = None, scroll: int | None = None, cols: int | None = None,
        rows: int | None = None, eof: bool = False, max_chars: int | None = None,
    ) -> Written: ...
    @overload
    def write(
        self, data: str | None = None, *, submit: bool | None = None, keys: Sequence[str] = (),
        click: Place | None = None, scroll: int | None = None, cols: int | None = None,
        rows: int | None = None, eof: bool = False, wait: float | None = None,
        pattern: str | None = None, quiet: float | None = None, max_chars: int | None = None,
    ) -> Waited: ...
    def write(
        self, data: str | None = None, *, submit: bool | None = None, keys: Sequence[str] = (),
        click: Place | None = None, scroll: int | None = None, cols: int | None = None,
        rows: int | None = None, eof: bool = False, wait: float | None = None,
        pattern: str | None = None, quiet: float | None = None, max_chars: int | None = None,
    ) -> Written | Waited:
        """Type at an interactive process that you started: data, Enter, keys and end of file, in
        that order.

        `data`: The text to type. Several lines are pasted, if the program has asked for
        bracketed paste.

        `submit`: Press Enter after data; by default only if there are no keys.

        `keys`: Keys to press, such as "C-c", "Up" or "Enter"; "text:abc" types abc.

        `click`: First click this cell, by its row and col from 0.

        `scroll`: First turn the wheel so many steps down, or up if negative.

        `cols`: Before all else, give the terminal this width. It needs rows too.

        `rows`: And this height.

        `eof`: Send end of file last.

        `wait`: Then wait up to this many seconds, and return the new output. The result is
        that of a wait. With only `pattern` or `quiet`, it is 30.

        `pattern`: Wait for a new line that matches this regular expression.

        `quiet`: Stop waiting after this many seconds without output.

        `max_chars`: The most text to return; 16000 by default.
        """
        return decode_either(Written, Waited, call(self._handle, "write", {
            "data": data, "submit": submit, "keys": keys, "click": row_and_col(click),
            "scroll": scroll, "cols": cols, "rows": rows, "eof": eof, "wait": wait,
            "pattern": pattern, "quiet": quiet, "max_chars": max_chars,
        }))

    def attach(self, cols: int = 120, rows: int = 40, *, read_only: bool = False) -> Viewer:
        """Attach a viewer, the person's side of an interactive process.

        `cols`: The viewer's width.

        `rows`: The viewer's height.

        `read_only`: Send no keys and change no size. An agent must set it.
        """
        return wrap(Viewer, call(self._handle, "attach", {
            "cols": cols, "rows": rows, "read_only": read_only,
        }))

    def signal(self, signal: str | Signals = "TERM") -> ProcessInfo:
        """Send a signal to a process that you started.

        It goes to its process group or, on a terminal, to the foreground group.

        `signal`: TERM (the default), INT, HUP, KILL, USR1, USR2, CONT, STOP or QUIT.
        """
        return decode(ProcessInfo, call(self._handle, "signal", {"signal": signal_name(signal)}))

    def kill(self, grace: float = 5) -> ProcessInfo:
        """End a process that you started and all its descendants, survivors included. It returns
        once every one is gone.

        `grace`: The seconds between TERM and KILL; 5 by default.
        """
        return decode(ProcessInfo, call(self._handle, "kill", {"grace": grace}))

    def __enter__(self) -> Process:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def __repr__(self) -> str:
        return f"<okami.Process {self.id}>"


class Terminal(Wrapper):
    """A named shell, from `Workspace.terminal`. It follows its name across restarts.

    Dropping it leaves the shell be. The end of a `with` block closes it.
    """

    @property
    def name(self) -> str:
        """Its name."""
        return call(self._handle, "name", {})

    def info(self) -> TerminalInfo:
        """Get the terminal as it is now."""
        return decode(TerminalInfo, call(self._handle, "info", {}))

    def read(
        self, view: Literal["screen", "tail", "buffer"] = "screen", *, lines: int = 50,
        offset: int = 0, limit: int = 200, grep: str | None = None, context: int = 0,
        column: int = 0, max_chars: int | None = None,
    ) -> TerminalText:
        """Read a terminal. Use screen for what the person sees now, tail for recent output, and
        buffer to page through all of it.

        `view`: screen (the default), tail or buffer. Only buffer takes offset, limit, grep,
        context and column.

        `lines`: For tail: how many lines; 50 by default.

        `offset`: The first line's number, from 0. A negative one counts from the end.

        `limit`: The most lines to return; 200 by default.

        `grep`: A regular expression. Only matching lines are returned.

        `context`: Lines to add around each match. So many come before it and after it, up to
        1,000, and count towards `limit`.

        `column`: Skip this many characters of the first line, such as an earlier next_column.

        `max_chars`: The most text to return; 16000 by default.
        """
        return decode(TerminalText, call(self._handle, "read", {
            "view": view, "lines": lines, "offset": offset, "limit": limit, "grep": grep,
            "context": context, "column": column, "max_chars": max_chars,
        }))

    def screen(self) -> Screen:
        """Get a copy of what its screen shows, in colour and with secrets hidden.

        It has no history, title or links. After the end, it has the last lines as plain text.
        """
        return wrap(Screen, call(self._handle, "screen", {}))

    def screenshot(self, format: Literal["png", "svg"] = "png") -> bytes:
        """Get an image of its screen, with secrets hidden.

        `format`: The kind of image; png by default.
        """
        return call(self._handle, "screenshot", {"format": format})

    def run(
        self, cmd: Command, timeout: float | None = 30, *, cwd: StrPath | None = None,
        wait_for_prompt: float = 0, escalate: bool = False, reason: str | None = None,
        pattern: str | None = None, quiet: float | None = None,
        until: Literal["input", "exit"] = "input", ends_on_input: bool = True,
        max_chars: int | None = None,
    ) -> CommandWaited:
        """Run a command in a terminal and get its output and exit_code. The person comes first:
        on human_typing or busy nothing ran, so retry with wait_for_prompt or open another
        terminal. While state is running it has not ended, whatever it printed. Past the
        timeout it goes on.

        `cmd`: The command, in the language of the terminal's shell.

        `timeout`: The most seconds to wait; 30 by default. Zero only asks.

        `cwd`: A folder for this command alone. It starts from the workspace. The shell goes
        back to its own afterwards.

        `wait_for_prompt`: The most seconds to wait for a free prompt; 0 by default. Commands
        that wait go in by order of arrival.

        `escalate`: Ask the person to let it run against a refusal. Until they approve, the
        call is `approval_required`. Then repeat it.

        `reason`: Why it must escalate.

        `pattern`: A regular expression, sought after your last write or match. With neither,
        it is sought in all output. Only an agent's matches are remembered.

        `quiet`: Also stop after this many seconds without output. It is for a prompt that the
        kernel cannot vouch for, and says nothing of success. The time counts from the wait's
        start at the earliest. Zero is the same as none.

        `until`: With "exit" it goes on through prompts, such as one that the person must
        answer.

        `ends_on_input`: False is the same as until "exit".

        `max_chars`: The most text to return; 16000 by default.
        """
        return decode(CommandWaited, call(self._handle, "run", {
            "cmd": cmd, "cwd": cwd, "wait_for_prompt": wait_for_prompt, "escalate": escalate,
            "reason": reason, "timeout": timeout, "pattern": pattern, "quiet": quiet,
            "until": until, "ends_on_input": ends_on_input, "max_chars": max_chars,
        }))

    def wait(
        self, command: str | CommandInfo | None = None, timeout: float | None = 30, *,
        pattern: str | None = None, since: int | Literal["now"] | None = None,
        quiet: float | None = None, until: Literal["input", "exit"] = "input",
        ends_on_input: bool = True, max_chars: int | None = None,
    ) -> CommandWaited:
        """Wait until a terminal's command ends, prints a line that matches pattern, or waits for
        input.

        `command`: Its id, such as "c7"; the latest by default.

        `timeout`: The most seconds to wait; 30 by default. Zero only asks.

        `pattern`: A regular expression, sought after your last write or match. With neither,
        it is sought in all output. Only an agent's matches are remembered.

        `since`: Search and return from this line instead: an earlier next_offset, or "now".
        Lines above it count too if they have been redrawn since that number was given.

        `quiet`: Also stop after this many seconds without output. It is for a prompt that the
        kernel cannot vouch for, and says nothing of success. The time counts from the wait's
        start at the earliest. Zero is the same as none.

        `until`: With "exit" it goes on through prompts, such as one that the person must
        answer.

        `ends_on_input`: False is the same as until "exit".

        `max_chars`: The most text to return; 16000 by default.
        """
        return decode(CommandWaited, call(self._handle, "wait", {
            "command": command_id(command), "timeout": timeout, "pattern": pattern, "since": since,
            "quiet": quiet, "until": until, "ends_on_input": ends_on_input, "max_chars": max_chars,
        }))

    def cancel(self, command: str | CommandInfo | None = None) -> CommandInfo:
        """Interrupt a command of yours, and return once it has ended. The shell lives on.

        It is killed if the interrupt does not end it.

        `command`: Its id; the running one by default.
        """
        return decode(CommandInfo, call(self._handle, "cancel", {"command": command_id(command)}))

    @overload
    def write(
        self, data: str | None = None, *, submit: bool | None = None, keys: Sequence[str] = (),
        click: Place | None = None, scroll: int | None = None, cols: int | None = None,
        rows: int | None = None, max_chars: int | None = None,
    ) -> TerminalInfo: ...
    @overload
    def write(
        self, data: str | None = None, *, submit: bool | None = None, keys: Sequence[str] = (),
        click: Place | None = None, scroll: int | None = None, cols: int | None = None,
        rows: int | None = None, wait: float | None = None, pattern: str | None = None,
        quiet: float | None = None, max_chars: int | None = None,
    ) -> CommandWaited: ...
    def write(
        self, data: str | None = None, *, submit: bool | None = None, keys: Sequence[str] = (),
        click: Place | None = None, scroll: int | None = None, cols: int | None = None,
        rows: int | None = None, wait: float | None = None, pattern: str | None = None,
        quiet: float | None = None, max_chars: int | None = None,
    ) -> TerminalInfo | CommandWaited:
        """Type at your own running command: data, Enter and keys, in that order.

        `data`: The text to type. Several lines are pasted, if the program has asked for
        bracketed paste.

        `submit`: Press Enter after data; by default only if there are no keys.

        `keys`: Keys to press, such as "C-c", "Up" or "Enter"; "text:abc" types abc.

        `click`: First click this cell, by its row and col from 0.

        `scroll`: First turn the wheel so many steps down, or up if negative.

        `cols`: Before all else, give the terminal this width. It needs rows too.

        `rows`: And this height.

        `wait`: Then wait up to this many seconds, and return the new output. The result is
        that of a wait. With only `pattern` or `quiet`, it is 30.

        `pattern`: Wait for a new line that matches this regular expression.

        `quiet`: Stop waiting after this many seconds without output.

        `max_chars`: The most text to return; 16000 by default.
        """
        return decode_either(TerminalInfo, CommandWaited, call(self._handle, "write", {
            "data": data, "submit": submit, "keys": keys, "click": row_and_col(click),
            "scroll": scroll, "cols": cols, "rows": rows, "wait": wait, "pattern": pattern,
            "quiet": quiet, "max_chars": max_chars,
        }))

    def attach(self, cols: int = 120, rows: int = 40, *, read_only: bool = False) -> Viewer:
        """Attach a viewer, the person's side of the terminal.

        `cols`: The viewer's width.

        `rows`: The viewer's height.

        `read_only`: Send no keys and change no size. An agent must set it.
        """
        return wrap(Viewer, call(self._handle, "attach", {
            "cols": cols, "rows": rows, "read_only": read_only,
        }))

    def share(self) -> TerminalInfo:
        """As the person, let agents run commands in the shell that is open inside it, such as
        one over ssh.
        """
        return decode(TerminalInfo, call(self._handle, "share", {}))

    def restart(self) -> TerminalInfo:
        """Start its shell anew. The history goes on, and viewers must attach again."""
        return decode(TerminalInfo, call(self._handle, "restart", {}))

    def close(self) -> TerminalInfo:
        """Close a terminal that you opened, unless the person is using it. Its history stays
        readable.
        """
        return decode(TerminalInfo, call(self._handle, "close", {}))

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<okami.Terminal {self.name!r}>"


class Toolbox(Wrapper):
    """One model's conversation with the tools, from `Workspace.toolbox`.

    A result is the status, an empty line, and the output that this toolbox has not yet given.
    """

    def call(
        self, name: str, arguments: Mapping[str, Any] | None = None, *, call_id: str | None = None,
    ) -> str:
        """Run a tool with the arguments that the model gave, and get the text for the model.

        `call_id`: An id that no other call of this toolbox has, for retract.
        """
        return call(self._handle, "call", {
            "name": name, "arguments": arguments, "call_id": call_id,
        })

    def retract(self, call_id: str) -> None:
        """Say that the model did not get a call's text, so that later results show it again."""
        call(self._handle, "retract", {"call_id": call_id})

    def definitions(self, format: ToolFormat = "mcp") -> list[dict[str, Any]]:
        """Get the definition of each of its tools, in the form that a model's API takes.

        `format`: "mcp", "openai", "openai-strict", "openai-responses", "anthropic" or
        "gemini".
        """
        return call(self._handle, "definitions", {"format": format})

    def guide(self) -> str:
        """Get a few sentences for the model's instructions, on its tools and their results."""
        return call(self._handle, "guide", {})


class Workspace(Wrapper):
    """A folder whose processes are supervised, as the human or an agent sees it.

    Any thread can use it. The end of a `with` block calls `end_ephemeral`.
    """

    def __init__(self, folder: StrPath = ".", *, keeper: StrPath | None = None) -> None:
        """Open the workspace in a folder, as the human."""
        self._handle = call(LIBRARY, "open", {"folder": folder, "keeper": choose_keeper(keeper)})

    @classmethod
    def discover(cls, folder: StrPath | None = None, *, keeper: StrPath | None = None) -> Workspace:
        """Open the workspace that the okami command would. The folder can be an address.

        Inside an agent's process it acts as that agent, under a policy that is no looser.
        """
        return wrap(cls, call(LIBRARY, "discover", {
            "folder": folder, "keeper": choose_keeper(keeper),
        }))

    @classmethod
    def remote(cls, address: str) -> Workspace:
        """Open a workspace on another machine, as the human. It needs the okami program there.

        The address is ssh://HOST/PATH, docker://CONTAINER/PATH or
        kubernetes://NAMESPACE/POD/PATH.
        """
        return wrap(cls, call(LIBRARY, "remote", {"address": address}))

    @property
    def root(self) -> Path:
        """Its folder, with links resolved."""
        return decode(Path, call(self._handle, "root", {}))

    @property
    def address(self) -> str | None:
        """Its address, if it is remote."""
        return call(self._handle, "address", {})

    @property
    def actor(self) -> str:
        """The agent's name, or "human"."""
        return call(self._handle, "actor", {})

    def agent(self, name: str) -> Workspace:
        """Get the same workspace, acting as that agent."""
        return wrap(Workspace, call(self._handle, "agent", {"name": name}))

    def with_policy(self, policy: SandboxPolicy) -> Workspace:
        """Get the same workspace with a pinned policy, which the settings cannot loosen."""
        return wrap(Workspace, call(self._handle, "with_policy", {
            **fields_of(policy, SandboxPolicy, "with_policy"),
        }))

    def policy(self) -> SandboxPolicy:
        """Get the policy that holds now."""
        return decode(SandboxPolicy, call(self._handle, "policy", {}))

    def check(self, cmd: Command, cwd: StrPath = ".") -> None:
        """Judge a command as a start would, and run nothing. A relative cwd is in the workspace."""
        call(self._handle, "check", {"cmd": cmd, "cwd": cwd})

    def settings(self) -> Settings:
        """Get the settings as the files have them now."""
        return decode(Settings, call(self._handle, "settings", {}))

    def trust_settings(self) -> list[str]:
        """Accept the settings as the files have them now, and get what that has loosened."""
        return call(self._handle, "trust_settings", {})

    def approvals(self) -> builtins.list[Approval]:
        """List the calls that wait for the person's approval, oldest first. An agent sees its
        own.
        """
        return decode(list[Approval], call(self._handle, "approvals", {}))

    def approve(self, id: str) -> Approval:
        """Let an agent repeat the call that gave this id, once and within ten minutes."""
        return decode(Approval, call(self._handle, "approve", {"id": id}))

    def deny(self, id: str) -> Approval:
        """Refuse the call that gave this id."""
        return decode(Approval, call(self._handle, "deny", {"id": id}))

    def register_secret(self, value: str) -> None:
        """Hide a value of 8 characters or more in all output from now on. It is kept only in
        memory.
        """
        call(self._handle, "register_secret", {"value": value})

    def redact(self, text: str) -> str:
        """Get text of the host's own with [redacted] in place of each of the workspace's
        secrets.
        """
        return call(self._handle, "redact", {"text": text})

    def start(
        self, cmd: Command, *, stdin: Stdin | None = None, notify: bool = False,
        watch: Sequence[str] = (), interactive: bool = False, name: str | None = None,
        cwd: StrPath | None = None, env: Mapping[str, StrPath] | None = None,
        ephemeral: bool = False, max_runtime: float | None = None, cols: int = 120, rows: int = 40,
        escalate: bool = False, reason: str | None = None,
    ) -> Process:
        """Start a command in the background and return at once: a server, a long build or a
        REPL. It goes on after you do.

        `cmd`: A bash command line. Do not end it with &.

        `stdin`: Its input on a pipe; none by default. Text is UTF-8.

        `notify`: Get an event when it ends.

        `watch`: Regular expressions. Each matching line of output gives an event.

        `interactive`: Run it on a terminal, so that you can type at it.

        `name`: A name to use in place of its id. Only one running process can have it.

        `cwd`: The folder to run in; the workspace by default. A relative path starts there.

        `env`: Variables to add to its environment.

        `ephemeral`: End it when this host goes away. It also ends when the host drops every
        handle that came from the same opened workspace.

        `max_runtime`: End it after this many seconds. That also ends whatever it left
        running.

        `cols`: The terminal's width if it is interactive; 120 by default.

        `rows`: The terminal's height if it is interactive; 40 by default.

        `escalate`: Ask the person to let it run unconfined, or against a refusal. Until they
        approve, the call is `approval_required`. Then repeat it.

        `reason`: Why it must escalate.
        """
        return wrap(Process, call(self._handle, "start", {
            "cmd": cmd, "notify": notify, "watch": watch, "interactive": interactive, "name": name,
            "cwd": cwd, "env": env, "ephemeral": ephemeral, "max_runtime": max_runtime,
            "cols": cols, "rows": rows, "escalate": escalate, "reason": reason,
        }, stdin_bytes(stdin)))

    def run(
        self, cmd: Command, timeout: float | None = 30, *, stdin: Stdin | None = None,
        notify: bool = False, watch: Sequence[str] = (), interactive: bool = False,
        name: str | None = None, cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None, ephemeral: bool = False,
        max_runtime: float | None = None, cols: int = 120, rows: int = 40, escalate: bool = False,
        reason: str | None = None, pattern: str | None = None, quiet: float | None = None,
        until: Literal["input", "exit"] = "input", ends_on_input: bool = True,
        max_chars: int | None = None,
    ) -> Waited:
        """Run a command and return its output and exit_code. Past the timeout it goes on as a
        process.

        `cmd`: A bash command line. Do not end it with &.

        `timeout`: The most seconds to wait; 30 by default. Zero only asks.

        `stdin`: Its input on a pipe; none by default. Text is UTF-8.

        `notify`: Get an event when it ends.

        `watch`: Regular expressions. Each matching line of output gives an event.

        `interactive`: Run it on a terminal, so that you can type at it.

        `name`: A name to use in place of its id. Only one running process can have it.

        `cwd`: The folder to run in; the workspace by default. A relative path starts there.

        `env`: Variables to add to its environment.

        `ephemeral`: End it when this host goes away. It also ends when the host drops every
        handle that came from the same opened workspace.

        `max_runtime`: End it after this many seconds. That also ends whatever it left
        running.

        `cols`: The terminal's width if it is interactive; 120 by default.

        `rows`: The terminal's height if it is interactive; 40 by default.

        `escalate`: Ask the person to let it run unconfined, or against a refusal. Until they
        approve, the call is `approval_required`. Then repeat it.

        `reason`: Why it must escalate.

        `pattern`: A regular expression, sought after your last write or match. With neither,
        it is sought in all output. Only an agent's matches are remembered.

        `quiet`: Also stop after this many seconds without output. It is for a prompt that the
        kernel cannot vouch for, and says nothing of success. The time counts from the wait's
        start at the earliest. Zero is the same as none.

        `until`: With "exit" it goes on through prompts, such as one that the person must
        answer.

        `ends_on_input`: False is the same as until "exit".

        `max_chars`: The most text to return; 16000 by default.
        """
        return decode(Waited, call(self._handle, "run", {
            "cmd": cmd, "notify": notify, "watch": watch, "interactive": interactive, "name": name,
            "cwd": cwd, "env": env, "ephemeral": ephemeral, "max_runtime": max_runtime,
            "cols": cols, "rows": rows, "escalate": escalate, "reason": reason, "timeout": timeout,
            "pattern": pattern, "quiet": quiet, "until": until, "ends_on_input": ends_on_input,
            "max_chars": max_chars,
        }, stdin_bytes(stdin)))

    def process(self, reference: str) -> Process:
        """Find a process by its id, the start of its id, or its name."""
        return wrap(Process, call(self._handle, "process", {"reference": reference}))

    def list(
        self, state: Literal["running", "stopped", "exited", "lost"] | None = None, *,
        limit: int = 20, max_chars: int | None = None,
    ) -> Listing:
        """List the workspace's processes: those that run first, then the newest.

        `state`: Only those in this state: running, stopped, exited or lost.

        `limit`: The most to return; 20 by default.

        `max_chars`: The most text to return; 16000 by default. Their command lines share it,
        and each gets at least 200 characters.
        """
        return decode(Listing, call(self._handle, "list", {
            "state": state, "limit": limit, "max_chars": max_chars,
        }))

    def history(
        self, *, since: float | None = None, owner: str | None = None, failed: bool = False,
        limit: int = 100, before: str | None = None, max_chars: int | None = None,
    ) -> HistoryPage:
        """Get what has run, was refused or was decided, as far as you reach it.

        `since`: Only what has run within this many seconds.

        `owner`: Only those of this agent, or of "human".

        `failed`: Only what is known not to have succeeded.

        `limit`: The most to return; 100 by default.

        `before`: Go on from the result that had this, to older entries.

        `max_chars`: The most text to return; 16000 by default.
        """
        return decode(HistoryPage, call(self._handle, "history", {
            "since": since, "owner": owner, "failed": failed, "limit": limit, "before": before,
            "max_chars": max_chars,
        }))

    def terminal(
        self, name: str, *, shell: StrPath | None = None, cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None, cols: int = 120, rows: int = 40,
        ephemeral: bool = False, rc: bool = True, unisolated: bool = False, escalate: bool = False,
        reason: str | None = None,
    ) -> Terminal:
        """Get the terminal of that name. Unless it is open, open it and wait for its prompt.

        The other arguments apply only then. One who may only read gets a terminal that is
        open.

        `name`: The terminal's name.

        `shell`: The shell to run; the user's own by default. Give its path, or its name on
        `PATH`.

        `cwd`: The folder to start in; the workspace by default.

        `env`: Variables to add to its environment.

        `cols`: Its width; 120 by default.

        `rows`: Its height; 40 by default.

        `ephemeral`: Close it when this host goes away, unless the person has typed in it.

        `rc`: false skips the user's rc files. The shell then saves no history either.

        `unisolated`: Run it on this machine whatever the policy's backend, as only the person
        may. While that backend isolates, agents can read the terminal and not use it.

        `escalate`: Ask the person to let it be unconfined. Until they approve, the call is
        `approval_required`. Then repeat it.

        `reason`: Why it must escalate.
        """
        return wrap(Terminal, call(self._handle, "terminal", {
            "name": name, "shell": shell, "cwd": cwd, "env": env, "cols": cols, "rows": rows,
            "ephemeral": ephemeral, "rc": rc, "unisolated": unisolated, "escalate": escalate,
            "reason": reason,
        }))

    def find_terminal(self, reference: str) -> Terminal:
        """Find a terminal, open or closed, by its name or its shell's id. It opens nothing."""
        return wrap(Terminal, call(self._handle, "find_terminal", {"reference": reference}))

    def terminals(self) -> builtins.list[TerminalInfo]:
        """List the terminals that you reach, open and closed. One takes a command when its input
        is "free".
        """
        return decode(list[TerminalInfo], call(self._handle, "terminals", {}))

    def wait_events(
        self, cursor: str | None = None, *, timeout: float | None = 30, limit: int = 100,
        max_chars: int | None = None,
    ) -> EventPage:
        """Get the events of your processes, from notify and watch, waiting if there is none yet.
        Pass the cursor that it returns to the next call.

        `cursor`: Where to go on from. "now" skips the past; by default it starts at the
        oldest event.

        `timeout`: The most seconds to wait; 30 by default.

        `limit`: The most events to return; 100 by default.

        `max_chars`: The most text to return; 16000 by default.
        """
        return decode(EventPage, call(self._handle, "wait_events", {
            "cursor": cursor, "timeout": timeout, "limit": limit, "max_chars": max_chars,
        }))

    def events(self, cursor: str | None = None, *, timeout: float | None = None) -> Stream[Event]:
        """Get this actor's events as they come.

        `cursor`: Where to go on from. "now" skips the past; by default it starts at the
        oldest event.

        `timeout`: It ends once none has come for this many seconds, and by default never.
        """
        return Stream(Event, call(self._handle, "events", {"cursor": cursor, "timeout": timeout}))

    def clean(
        self, *, finished: bool = True, leftovers: bool = False, ttl: float | None = None,
        dry_run: bool = False,
    ) -> Cleaned:
        """Remove old processes and leftovers. An agent removes only its own processes.

        `finished`: Remove processes that ended longer ago than the time to live, with their
        logs and events.

        `leftovers`: Remove dead sockets and half-made records.

        `ttl`: The time to live, instead of that in the settings.

        `dry_run`: Only report what would go.
        """
        return decode(Cleaned, call(self._handle, "clean", {
            "finished": finished, "leftovers": leftovers, "ttl": ttl, "dry_run": dry_run,
        }))

    def end_ephemeral(self) -> None:
        """End the ephemeral work of every handle from the same opened workspace, without
        waiting.
        """
        call(self._handle, "end_ephemeral", {})

    def exec(
        self, command: Command, *, stdin: Stdin | None = None, cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None, timeout: float | None = None,
        max_bytes: int = 268435456, name: str | None = None, escalate: bool = False,
        reason: str | None = None,
    ) -> Executed:
        """Run a command to its end, and get its stdout and stderr apart, byte for byte but for
        secrets.

        A timeout, Ctrl-C or a cancel kills it and all its descendants. What it leaves in the
        background does not hold it up, and goes on.

        `command`: A bash command line, or a list of arguments that no shell reads.

        `stdin`: Its input on a pipe; none by default. Text is UTF-8.

        `cwd`: The folder to run in; the workspace by default. A relative path starts there.

        `env`: Variables to add to its environment.

        `timeout`: Kill it and all its descendants after this many seconds; never by default.

        `max_bytes`: The most bytes to return of each stream; 256 MiB by default. Of more, the
        start and the end are kept.

        `name`: A name for its process, which only one that runs can have.

        `escalate`: Ask the person to let it run unconfined, or against a refusal.

        `reason`: Why it must escalate.
        """
        return decode(Executed, call(self._handle, "exec", {
            "command": command, "cwd": cwd, "env": env, "timeout": timeout, "max_bytes": max_bytes,
            "name": name, "escalate": escalate, "reason": reason,
        }, stdin_bytes(stdin)))

    def exec_stream(
        self, command: Command, *, stdin: Stdin | None = None, cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None, timeout: float | None = None,
        name: str | None = None, escalate: bool = False, reason: str | None = None,
    ) -> Stream[Chunk | Executed]:
        """Run a command as exec does, and get its output as it comes, and last its end.

        Closing or dropping the stream before that kills it and all its descendants.

        `command`: A bash command line, or a list of arguments that no shell reads.

        `stdin`: Its input on a pipe; none by default. Text is UTF-8.

        `cwd`: The folder to run in; the workspace by default. A relative path starts there.

        `env`: Variables to add to its environment.

        `timeout`: Kill it and all its descendants after this many seconds; never by default.

        `name`: A name for its process, which only one that runs can have.

        `escalate`: Ask the person to let it run unconfined, or against a refusal.

        `reason`: Why it must escalate.
        """
        return Stream(Chunk | Executed, call(self._handle, "exec_stream", {
            "command": command, "cwd": cwd, "env": env, "timeout": timeout, "name": name,
            "escalate": escalate, "reason": reason,
        }, stdin_bytes(stdin)))

    def read_file(
        self, path: StrPath, *, redacted: bool = False, max_bytes: int = 268435456,
    ) -> bytes:
        """Get the bytes of a file that this actor's commands could read.

        `path`: A relative path starts at the workspace.

        `redacted`: Hide its secrets, for a model to read.

        `max_bytes`: Refuse a file that is larger; 256 MiB by default.
        """
        return call(self._handle, "read_file", {
            "path": path, "redacted": redacted, "max_bytes": max_bytes,
        })

    def write_file(
        self, path: StrPath, data: bytes | bytearray | memoryview, *, redacted: bool = False,
    ) -> None:
        """Replace or make a file that this actor's commands could write, with any folders above
        it.

        `path`: A relative path starts at the workspace.

        `redacted`: The data comes from a model, which has read the file redacted. Unchanged
        lines get their secrets back, and a write that would put a mark over any other is
        refused.
        """
        call(self._handle, "write_file", {
            "path": path, "redacted": redacted,
        }, as_bytes(data, "write_file"))

    def graph(self) -> Graph:
        """Get what this actor reaches, with drawings of it."""
        return decode(Graph, call(self._handle, "graph", {}))

    def add_agent(self, name: str) -> None:
        """Declare an agent. From the first on, agents reach only what they are connected to."""
        call(self._handle, "add_agent", {"name": name})

    def add_terminal(self, name: str) -> None:
        """Add a closed terminal, so that its connections hold from its first shell on."""
        call(self._handle, "add_terminal", {"name": name})

    def add_file(self, name: str, path: StrPath) -> None:
        """Add a file or a folder. A relative path is in the workspace."""
        call(self._handle, "add_file", {"name": name, "path": path})

    def add_spec(self, name: str, path: StrPath) -> None:
        """Add a specification, which connects as a file does."""
        call(self._handle, "add_spec", {"name": name, "path": path})

    def remove_node(self, name: str) -> None:
        """Remove a node and its connections. A terminal must be closed."""
        call(self._handle, "remove_node", {"name": name})

    def connect(
        self, a: str, b: str, *, env: str | None = None,
        guardrail: Literal["terminal_read_only"] | None = None,
    ) -> Connected:
        """Connect two nodes, and get the terminals that agents gain besides.

        `a`: The name of one end.

        `b`: The name of the other.

        `env`: Between a terminal and a file or a specification: the variable that holds its
        path.

        `guardrail`: Between an agent and a terminal: what that agent cannot do there.
        """
        return decode(Connected, call(self._handle, "connect", {
            "a": a, "b": b, "env": env, "guardrail": guardrail,
        }))

    def check_connection(
        self, a: str, b: str, *, env: str | None = None,
        guardrail: Literal["terminal_read_only"] | None = None,
    ) -> Connected:
        """Get what connect would give or refuse, and change nothing.

        `a`: The name of one end.

        `b`: The name of the other.

        `env`: Between a terminal and a file or a specification: the variable that holds its
        path.

        `guardrail`: Between an agent and a terminal: what that agent cannot do there.
        """
        return decode(Connected, call(self._handle, "check_connection", {
            "a": a, "b": b, "env": env, "guardrail": guardrail,
        }))

    def permissions(self, agent: str) -> Permissions:
        """Get what an agent can reach, and where it can write. An agent can ask only about
        itself.
        """
        return decode(Permissions, call(self._handle, "permissions", {"agent": agent}))

    def layout(self) -> dict[str, Placement]:
        """Get the place on the canvas of each node that has one, by name."""
        return decode(dict[str, Placement], call(self._handle, "layout", {}))

    def place(self, name: str, x: int, y: int, width: int, height: int) -> None:
        """Move and size a node on the canvas.

        `x`: Its left edge, within 1,000,000 of 0.

        `y`: Its top edge, likewise.

        `width`: From 1 to 10,000.

        `height`: From 1 to 10,000.
        """
        call(self._handle, "place", {
            "name": name, "x": x, "y": y, "width": width, "height": height,
        })

    def disconnect(self, a: str, b: str) -> None:
        """Remove the connection between two nodes, with its variable or guardrail."""
        call(self._handle, "disconnect", {"a": a, "b": b})

    def add_schedule(
        self, name: str, terminal: str, cmd: Command, *, cron: str | None = None,
        tz: str | None = None, every: float | None = None, timeout: float | None = None,
    ) -> ScheduleInfo:
        """Add a paused schedule that delivers a command to a terminal. Give either cron or
        every.

        `cron`: It is due at the times of this cron expression.

        `tz`: The time zone of cron; this machine's by default.

        `every`: It is due at this interval, in seconds.

        `timeout`: Cancel a run after this many seconds; never by default.
        """
        return decode(ScheduleInfo, call(self._handle, "add_schedule", {
            "name": name, "terminal": terminal, "cmd": cmd, "cron": cron, "tz": tz, "every": every,
            "timeout": timeout,
        }))

    def add_prompt(
        self, name: str, agent: str, text: str, *, cron: str | None = None, tz: str | None = None,
        every: float | None = None,
    ) -> ScheduleInfo:
        """Add a paused schedule that gives an agent some text as an event, if it waits for one
        then.

        `cron`: It is due at the times of this cron expression.

        `tz`: The time zone of cron; this machine's by default.

        `every`: It is due at this interval, in seconds.
        """
        return decode(ScheduleInfo, call(self._handle, "add_prompt", {
            "name": name, "agent": agent, "text": text, "cron": cron, "tz": tz, "every": every,
        }))

    def schedules(self) -> builtins.list[ScheduleInfo]:
        """List the schedules that this actor reaches."""
        return decode(list[ScheduleInfo], call(self._handle, "schedules", {}))

    def resume_schedule(self, name: str) -> ScheduleInfo:
        """Let a schedule fall due from now on."""
        return decode(ScheduleInfo, call(self._handle, "resume_schedule", {"name": name}))

    def pause_schedule(self, name: str) -> ScheduleInfo:
        """Pause a schedule. A run that waits is withdrawn, and one that has started goes on."""
        return decode(ScheduleInfo, call(self._handle, "pause_schedule", {"name": name}))

    def remove_schedule(self, name: str) -> None:
        """Remove a schedule and its history."""
        call(self._handle, "remove_schedule", {"name": name})

    def run_schedule(self, name: str) -> ScheduleRun:
        """Fire a schedule now. It returns once the command has started, or after 2 s with the
        outcome "pending".
        """
        return decode(ScheduleRun, call(self._handle, "run_schedule", {"name": name}))

    def schedule_history(self, name: str) -> builtins.list[ScheduleRun]:
        """Get the last 100 entries of a schedule's history, oldest first."""
        return decode(list[ScheduleRun], call(self._handle, "schedule_history", {"name": name}))

    def call(self, tool: str, arguments: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Run one of the JSON tools as this actor, with arguments as models send them."""
        return call(self._handle, "call", {"tool": tool, "arguments": arguments})

    def toolbox(self, tools: Literal["shell", "processes", "terminals", "all"] = "all") -> Toolbox:
        """Begin a model's conversation with the tools.

        `tools`: "shell", "processes", "terminals" or "all".
        """
        return wrap(Toolbox, call(self._handle, "toolbox", {"tools": tools}))

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *_: object) -> None:
        self.end_ephemeral()

    def __repr__(self) -> str:
        return f"<okami.Workspace {self.address or str(self.root)!r} as {self.actor}>"


def tools(format: ToolFormat = "mcp") -> list[dict[str, Any]]:
    """Get the definition of each tool, in the form that a model's API takes.

    `format`: "mcp", "openai", "openai-strict", "openai-responses", "anthropic" or
    "gemini".
    """
    return call(LIBRARY, "tools", {"format": format})


def install(address: str, *, keeper: StrPath | None = None) -> str:
    """Copy the okami program to the machine or container at an address, and get its path
    there.

    `keeper`: The program to copy; by default the one that keeps jobs here.
    """
    return call(LIBRARY, "install", {"address": address, "keeper": choose_keeper(keeper)})
