# Made by scripts/generate-python from the core's operations. Do not edit it.
# mypy: disable-error-code="no-any-return"
# fmt: off
"""Okami for asyncio: the same classes, with methods to await.

A call that waits holds no thread. Cancelling its task ends the waiting and leaves the job alone,
except that of `exec`. Results and exceptions are those of `okami`.
"""

from __future__ import annotations

import builtins
from collections.abc import Mapping, Sequence
from pathlib import Path
from signal import Signals
from typing import Any, Literal, overload
from uuid import uuid4

from . import _bridge, _handles
from ._arguments import (
    Command,
    Place,
    Stdin,
    StrPath,
    ToolFormat,
    as_bytes,
    command_id,
    row_and_col,
    signal_name,
    stdin_bytes,
)
from ._awaiting import Face, Stream, call
from ._bridge import wrap, wrap_optional
from ._decode import decode, decode_either
from ._handles import Screen
from ._keeper import choose_keeper
from ._results import (
    Approval,
    Chunk,
    Cleaned,
    CommandInfo,
    CommandWaited,
    Connected,
    Event,
    EventPage,
    Executed,
    Followed,
    Graph,
    HistoryPage,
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

__all__ = ["Process", "Session", "Stream", "Terminal", "Toolbox", "Viewer", "Workspace", "install"]


class Viewer(Face[_handles.Viewer]):
    """An `okami.Viewer` to await. `aio.Viewer(blocking)` wraps one."""

    async def read(self, timeout: float | None = None) -> bytes | None:
        """As `okami.Viewer.read`. A cancelled read loses no bytes."""
        data, has_ended = await self.__aiter__()._step(timeout)
        return None if has_ended else data or b""

    def __aiter__(self) -> Stream[bytes]:
        return Stream(self.sync.__iter__())

    async def send_keys(self, keys: bytes | bytearray | memoryview) -> None:
        """As `okami.Viewer.send_keys`."""
        await call(self.sync._handle, "send_keys", {}, as_bytes(keys, "send_keys"))

    async def resize(self, cols: int, rows: int) -> None:
        """As `okami.Viewer.resize`."""
        await call(self.sync._handle, "resize", {"cols": cols, "rows": rows})

    async def modes(self) -> Modes:
        """As `okami.Viewer.modes`."""
        return decode(Modes, await call(self.sync._handle, "modes", {}))

    async def restore(self) -> bytes:
        """As `okami.Viewer.restore`."""
        return await call(self.sync._handle, "restore", {})

    async def detach(self) -> None:
        """As `okami.Viewer.detach`."""
        await call(self.sync._handle, "detach", {})

    async def __aenter__(self) -> Viewer:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.detach()


class Session(Face[_handles.Session]):
    """An `okami.Session` to await. `aio.Session(blocking)` wraps one."""

    @property
    def pid(self) -> int:
        """As `okami.Session.pid`."""
        return self.sync.pid

    async def state(self) -> State:
        """As `okami.Session.state`."""
        return decode(State, await call(self.sync._handle, "state", {}))

    async def waiting_for_input(self) -> bool | None:
        """As `okami.Session.waiting_for_input`."""
        return await call(self.sync._handle, "waiting_for_input", {})

    async def wait(self, timeout: float | None = 30) -> State:
        """As `okami.Session.wait`."""
        return decode(State, await call(self.sync._handle, "wait", {"timeout": timeout}))

    async def wait_for(self, pattern: str, timeout: float | None = 30) -> str | None:
        """As `okami.Session.wait_for`."""
        return await call(self.sync._handle, "wait_for", {"pattern": pattern, "timeout": timeout})

    async def tail(self, lines: int = 50) -> str:
        """As `okami.Session.tail`."""
        return await call(self.sync._handle, "tail", {"lines": lines})

    async def screen(self) -> Screen | None:
        """As `okami.Session.screen`."""
        return wrap_optional(Screen, await call(self.sync._handle, "screen", {}))

    async def take_changed_rows(self) -> list[int]:
        """As `okami.Session.take_changed_rows`."""
        return await call(self.sync._handle, "take_changed_rows", {})

    async def write(
        self, data: str | None = None, *, submit: bool | None = None, keys: Sequence[str] = (),
        click: Place | None = None, scroll: int | None = None, cols: int | None = None,
        rows: int | None = None, eof: bool = False,
    ) -> None:
        """As `okami.Session.write`."""
        await call(self.sync._handle, "write", {
            "data": data, "submit": submit, "keys": keys, "click": row_and_col(click),
            "scroll": scroll, "cols": cols, "rows": rows, "eof": eof,
        })

    async def attach(self, cols: int = 120, rows: int = 40, *, read_only: bool = False) -> Viewer:
        """As `okami.Session.attach`."""
        return Viewer(wrap(_handles.Viewer, await call(self.sync._handle, "attach", {
            "cols": cols, "rows": rows, "read_only": read_only,
        })))

    async def resize(self, cols: int, rows: int) -> None:
        """As `okami.Session.resize`."""
        await call(self.sync._handle, "resize", {"cols": cols, "rows": rows})

    async def signal(self, signal: str | Signals = "TERM") -> None:
        """As `okami.Session.signal`."""
        await call(self.sync._handle, "signal", {"signal": signal_name(signal)})

    async def kill(self, grace: float = 5) -> State:
        """As `okami.Session.kill`."""
        return decode(State, await call(self.sync._handle, "kill", {"grace": grace}))

    async def __aenter__(self) -> Session:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.kill()


class Process(Face[_handles.Process]):
    """An `okami.Process` to await. `aio.Process(blocking)` wraps one."""

    @property
    def id(self) -> str:
        """As `okami.Process.id`."""
        return self.sync.id

    async def info(self) -> ProcessInfo:
        """As `okami.Process.info`."""
        return decode(ProcessInfo, await call(self.sync._handle, "info", {}))

    async def poll(self, *, since: int | None = None, max_chars: int | None = None) -> Output:
        """As `okami.Process.poll`."""
        return decode(Output, await call(self.sync._handle, "poll", {
            "since": since, "max_chars": max_chars,
        }))

    async def wait(
        self, timeout: float | None = 30, *, pattern: str | None = None,
        since: int | Literal["now"] | None = None, quiet: float | None = None,
        until: Literal["input", "exit"] = "input", ends_on_input: bool = True,
        max_chars: int | None = None,
    ) -> Waited:
        """As `okami.Process.wait`."""
        return decode(Waited, await call(self.sync._handle, "wait", {
            "timeout": timeout, "pattern": pattern, "since": since, "quiet": quiet, "until": until,
            "ends_on_input": ends_on_input, "max_chars": max_chars,
        }))

    async def log(
        self, offset: int = 0, limit: int = 200, *, grep: str | None = None, context: int = 0,
        column: int = 0, max_chars: int | None = None,
    ) -> LogPage:
        """As `okami.Process.log`."""
        return decode(LogPage, await call(self.sync._handle, "log", {
            "offset": offset, "limit": limit, "grep": grep, "context": context, "column": column,
            "max_chars": max_chars,
        }))

    async def screen(self) -> Screen:
        """As `okami.Process.screen`."""
        return wrap(_handles.Screen, await call(self.sync._handle, "screen", {}))

    async def screenshot(self, format: Literal["png", "svg"] = "png") -> bytes:
        """As `okami.Process.screenshot`."""
        return await call(self.sync._handle, "screenshot", {"format": format})

    def follow(self, lines: int = 20, *, so_far: bool = False) -> Stream[Followed]:
        """As `okami.Process.follow`."""
        return Stream(self.sync.follow(lines, so_far=so_far))

    @overload
    async def write(
        self, data: str | None = None, *, submit: bool | None = None, keys: Sequence[str] = (),
        click: Place | None = None, scroll: int | None = None, cols: int | None = None,
        rows: int | None = None, eof: bool = False, max_chars: int | None = None,
    ) -> Written: ...
    @overload
    async def write(
        self, data: str | None = None, *, submit: bool | None = None, keys: Sequence[str] = (),
        click: Place | None = None, scroll: int | None = None, cols: int | None = None,
        rows: int | None = None, eof: bool = False, wait: float | None = None,
        pattern: str | None = None, quiet: float | None = None, max_chars: int | None = None,
    ) -> Waited: ...
    async def write(
        self, data: str | None = None, *, submit: bool | None = None, keys: Sequence[str] = (),
        click: Place | None = None, scroll: int | None = None, cols: int | None = None,
        rows: int | None = None, eof: bool = False, wait: float | None = None,
        pattern: str | None = None, quiet: float | None = None, max_chars: int | None = None,
    ) -> Written | Waited:
        """As `okami.Process.write`."""
        return decode_either(Written, Waited, await call(self.sync._handle, "write", {
            "data": data, "submit": submit, "keys": keys, "click": row_and_col(click),
            "scroll": scroll, "cols": cols, "rows": rows, "eof": eof, "wait": wait,
            "pattern": pattern, "quiet": quiet, "max_chars": max_chars,
        }))

    async def attach(self, cols: int = 120, rows: int = 40, *, read_only: bool = False) -> Viewer:
        """As `okami.Process.attach`."""
        return Viewer(wrap(_handles.Viewer, await call(self.sync._handle, "attach", {
            "cols": cols, "rows": rows, "read_only": read_only,
        })))

    async def signal(self, signal: str | Signals = "TERM") -> ProcessInfo:
        """As `okami.Process.signal`."""
        return decode(ProcessInfo, await call(self.sync._handle, "signal", {
            "signal": signal_name(signal),
        }))

    async def kill(self, grace: float = 5) -> ProcessInfo:
        """As `okami.Process.kill`."""
        return decode(ProcessInfo, await call(self.sync._handle, "kill", {"grace": grace}))

    async def __aenter__(self) -> Process:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.kill()


class Terminal(Face[_handles.Terminal]):
    """An `okami.Terminal` to await. `aio.Terminal(blocking)` wraps one."""

    @property
    def name(self) -> str:
        """As `okami.Terminal.name`."""
        return self.sync.name

    async def info(self) -> TerminalInfo:
        """As `okami.Terminal.info`."""
        return decode(TerminalInfo, await call(self.sync._handle, "info", {}))

    async def read(
        self, view: Literal["screen", "tail", "buffer"] = "screen", *, lines: int = 50,
        offset: int = 0, limit: int = 200, grep: str | None = None, context: int = 0,
        column: int = 0, max_chars: int | None = None,
    ) -> TerminalText:
        """As `okami.Terminal.read`."""
        return decode(TerminalText, await call(self.sync._handle, "read", {
            "view": view, "lines": lines, "offset": offset, "limit": limit, "grep": grep,
            "context": context, "column": column, "max_chars": max_chars,
        }))

    async def screen(self) -> Screen:
        """As `okami.Terminal.screen`."""
        return wrap(_handles.Screen, await call(self.sync._handle, "screen", {}))

    async def screenshot(self, format: Literal["png", "svg"] = "png") -> bytes:
        """As `okami.Terminal.screenshot`."""
        return await call(self.sync._handle, "screenshot", {"format": format})

    async def run(
        self, cmd: Command, timeout: float | None = 30, *, cwd: StrPath | None = None,
        wait_for_prompt: float = 0, escalate: bool = False, reason: str | None = None,
        pattern: str | None = None, quiet: float | None = None,
        until: Literal["input", "exit"] = "input", ends_on_input: bool = True,
        max_chars: int | None = None,
    ) -> CommandWaited:
        """As `okami.Terminal.run`."""
        return decode(CommandWaited, await call(self.sync._handle, "run", {
            "cmd": cmd, "cwd": cwd, "wait_for_prompt": wait_for_prompt, "escalate": escalate,
            "reason": reason, "timeout": timeout, "pattern": pattern, "quiet": quiet,
            "until": until, "ends_on_input": ends_on_input, "max_chars": max_chars,
        }))

    async def wait(
        self, command: str | CommandInfo | None = None, timeout: float | None = 30, *,
        pattern: str | None = None, since: int | Literal["now"] | None = None,
        quiet: float | None = None, until: Literal["input", "exit"] = "input",
        ends_on_input: bool = True, max_chars: int | None = None,
    ) -> CommandWaited:
        """As `okami.Terminal.wait`."""
        return decode(CommandWaited, await call(self.sync._handle, "wait", {
            "command": command_id(command), "timeout": timeout, "pattern": pattern, "since": since,
            "quiet": quiet, "until": until, "ends_on_input": ends_on_input, "max_chars": max_chars,
        }))

    async def cancel(self, command: str | CommandInfo | None = None) -> CommandInfo:
        """As `okami.Terminal.cancel`."""
        return decode(CommandInfo, await call(self.sync._handle, "cancel", {
            "command": command_id(command),
        }))

    @overload
    async def write(
        self, data: str | None = None, *, submit: bool | None = None, keys: Sequence[str] = (),
        click: Place | None = None, scroll: int | None = None, cols: int | None = None,
        rows: int | None = None, max_chars: int | None = None,
    ) -> TerminalInfo: ...
    @overload
    async def write(
        self, data: str | None = None, *, submit: bool | None = None, keys: Sequence[str] = (),
        click: Place | None = None, scroll: int | None = None, cols: int | None = None,
        rows: int | None = None, wait: float | None = None, pattern: str | None = None,
        quiet: float | None = None, max_chars: int | None = None,
    ) -> CommandWaited: ...
    async def write(
        self, data: str | None = None, *, submit: bool | None = None, keys: Sequence[str] = (),
        click: Place | None = None, scroll: int | None = None, cols: int | None = None,
        rows: int | None = None, wait: float | None = None, pattern: str | None = None,
        quiet: float | None = None, max_chars: int | None = None,
    ) -> TerminalInfo | CommandWaited:
        """As `okami.Terminal.write`."""
        return decode_either(TerminalInfo, CommandWaited, await call(self.sync._handle, "write", {
            "data": data, "submit": submit, "keys": keys, "click": row_and_col(click),
            "scroll": scroll, "cols": cols, "rows": rows, "wait": wait, "pattern": pattern,
            "quiet": quiet, "max_chars": max_chars,
        }))

    async def attach(self, cols: int = 120, rows: int = 40, *, read_only: bool = False) -> Viewer:
        """As `okami.Terminal.attach`."""
        return Viewer(wrap(_handles.Viewer, await call(self.sync._handle, "attach", {
            "cols": cols, "rows": rows, "read_only": read_only,
        })))

    async def share(self) -> TerminalInfo:
        """As `okami.Terminal.share`."""
        return decode(TerminalInfo, await call(self.sync._handle, "share", {}))

    async def restart(self) -> TerminalInfo:
        """As `okami.Terminal.restart`."""
        return decode(TerminalInfo, await call(self.sync._handle, "restart", {}))

    async def close(self) -> TerminalInfo:
        """As `okami.Terminal.close`."""
        return decode(TerminalInfo, await call(self.sync._handle, "close", {}))

    async def __aenter__(self) -> Terminal:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class Toolbox(Face[_handles.Toolbox]):
    """An `okami.Toolbox` to await. `aio.Toolbox(blocking)` wraps one."""

    async def call(
        self, name: str, arguments: Mapping[str, Any] | None = None, *, call_id: str | None = None
    ) -> str:
        """As `okami.Toolbox.call`. What a cancelled call would have shown comes in a later one."""
        call_id = call_id or uuid4().hex
        asked: dict[str, object] = {"name": name, "arguments": arguments, "call_id": call_id}
        try:
            text: str = await call(self.sync._handle, "call", asked)
        except BaseException:
            self.retract(call_id)
            raise
        return text

    def retract(self, call_id: str) -> None:
        """As `okami.Toolbox.retract`."""
        return self.sync.retract(call_id)

    def definitions(self, format: ToolFormat = "mcp") -> list[dict[str, Any]]:
        """As `okami.Toolbox.definitions`."""
        return self.sync.definitions(format)

    def guide(self) -> str:
        """As `okami.Toolbox.guide`."""
        return self.sync.guide()


class Workspace(Face[_handles.Workspace]):
    """An `okami.Workspace` to await. `aio.Workspace(blocking)` wraps one."""

    def __init__(
        self, folder: StrPath | _handles.Workspace = ".", *, keeper: StrPath | None = None
    ) -> None:
        """Opens a folder as the human, or wraps an `okami.Workspace` as it is."""
        kind = _handles.Workspace
        super().__init__(folder if isinstance(folder, kind) else kind(folder, keeper=keeper))

    @classmethod
    def discover(cls, folder: StrPath | None = None, *, keeper: StrPath | None = None) -> Workspace:
        """As `okami.Workspace.discover`."""
        return cls(_handles.Workspace.discover(folder, keeper=keeper))

    @classmethod
    async def remote(cls, address: str) -> Workspace:
        """As `okami.Workspace.remote`."""
        handle = await call(_bridge.LIBRARY, "remote", {"address": address})
        return cls(wrap(_handles.Workspace, handle))

    @property
    def root(self) -> Path:
        """As `okami.Workspace.root`."""
        return self.sync.root

    @property
    def address(self) -> str | None:
        """As `okami.Workspace.address`."""
        return self.sync.address

    @property
    def actor(self) -> str:
        """As `okami.Workspace.actor`."""
        return self.sync.actor

    def agent(self, name: str) -> Workspace:
        """As `okami.Workspace.agent`."""
        return Workspace(self.sync.agent(name))

    def with_policy(self, policy: SandboxPolicy) -> Workspace:
        """As `okami.Workspace.with_policy`."""
        return Workspace(self.sync.with_policy(policy))

    async def policy(self) -> SandboxPolicy:
        """As `okami.Workspace.policy`."""
        return decode(SandboxPolicy, await call(self.sync._handle, "policy", {}))

    async def check(self, cmd: Command, cwd: StrPath = ".") -> None:
        """As `okami.Workspace.check`."""
        await call(self.sync._handle, "check", {"cmd": cmd, "cwd": cwd})

    async def settings(self) -> Settings:
        """As `okami.Workspace.settings`."""
        return decode(Settings, await call(self.sync._handle, "settings", {}))

    async def trust_settings(self) -> list[str]:
        """As `okami.Workspace.trust_settings`."""
        return await call(self.sync._handle, "trust_settings", {})

    async def approvals(self) -> builtins.list[Approval]:
        """As `okami.Workspace.approvals`."""
        return decode(list[Approval], await call(self.sync._handle, "approvals", {}))

    async def approve(self, id: str) -> Approval:
        """As `okami.Workspace.approve`."""
        return decode(Approval, await call(self.sync._handle, "approve", {"id": id}))

    async def deny(self, id: str) -> Approval:
        """As `okami.Workspace.deny`."""
        return decode(Approval, await call(self.sync._handle, "deny", {"id": id}))

    async def register_secret(self, value: str) -> None:
        """As `okami.Workspace.register_secret`."""
        await call(self.sync._handle, "register_secret", {"value": value})

    async def redact(self, text: str) -> str:
        """As `okami.Workspace.redact`."""
        return await call(self.sync._handle, "redact", {"text": text})

    async def start(
        self, cmd: Command, *, stdin: Stdin | None = None, notify: bool = False,
        watch: Sequence[str] = (), interactive: bool = False, name: str | None = None,
        cwd: StrPath | None = None, env: Mapping[str, StrPath] | None = None,
        ephemeral: bool = False, max_runtime: float | None = None, cols: int = 120, rows: int = 40,
        escalate: bool = False, reason: str | None = None,
    ) -> Process:
        """As `okami.Workspace.start`."""
        return Process(wrap(_handles.Process, await call(self.sync._handle, "start", {
            "cmd": cmd, "notify": notify, "watch": watch, "interactive": interactive, "name": name,
            "cwd": cwd, "env": env, "ephemeral": ephemeral, "max_runtime": max_runtime,
            "cols": cols, "rows": rows, "escalate": escalate, "reason": reason,
        }, stdin_bytes(stdin))))

    async def run(
        self, cmd: Command, timeout: float | None = 30, *, stdin: Stdin | None = None,
        notify: bool = False, watch: Sequence[str] = (), interactive: bool = False,
        name: str | None = None, cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None, ephemeral: bool = False,
        max_runtime: float | None = None, cols: int = 120, rows: int = 40, escalate: bool = False,
        reason: str | None = None, pattern: str | None = None, quiet: float | None = None,
        until: Literal["input", "exit"] = "input", ends_on_input: bool = True,
        max_chars: int | None = None,
    ) -> Waited:
        """As `okami.Workspace.run`."""
        return decode(Waited, await call(self.sync._handle, "run", {
            "cmd": cmd, "notify": notify, "watch": watch, "interactive": interactive, "name": name,
            "cwd": cwd, "env": env, "ephemeral": ephemeral, "max_runtime": max_runtime,
            "cols": cols, "rows": rows, "escalate": escalate, "reason": reason, "timeout": timeout,
            "pattern": pattern, "quiet": quiet, "until": until, "ends_on_input": ends_on_input,
            "max_chars": max_chars,
        }, stdin_bytes(stdin)))

    async def process(self, reference: str) -> Process:
        """As `okami.Workspace.process`."""
        return Process(wrap(_handles.Process, await call(self.sync._handle, "process", {
            "reference": reference,
        })))

    async def list(
        self, state: Literal["running", "stopped", "exited", "lost"] | None = None, *,
        limit: int = 20, max_chars: int | None = None,
    ) -> Listing:
        """As `okami.Workspace.list`."""
        return decode(Listing, await call(self.sync._handle, "list", {
            "state": state, "limit": limit, "max_chars": max_chars,
        }))

    async def history(
        self, *, since: float | None = None, owner: str | None = None, failed: bool = False,
        limit: int = 100, before: str | None = None, max_chars: int | None = None,
    ) -> HistoryPage:
        """As `okami.Workspace.history`."""
        return decode(HistoryPage, await call(self.sync._handle, "history", {
            "since": since, "owner": owner, "failed": failed, "limit": limit, "before": before,
            "max_chars": max_chars,
        }))

    async def terminal(
        self, name: str, *, shell: StrPath | None = None, cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None, cols: int = 120, rows: int = 40,
        ephemeral: bool = False, rc: bool = True, unisolated: bool = False, escalate: bool = False,
        reason: str | None = None,
    ) -> Terminal:
        """As `okami.Workspace.terminal`."""
        return Terminal(wrap(_handles.Terminal, await call(self.sync._handle, "terminal", {
            "name": name, "shell": shell, "cwd": cwd, "env": env, "cols": cols, "rows": rows,
            "ephemeral": ephemeral, "rc": rc, "unisolated": unisolated, "escalate": escalate,
            "reason": reason,
        })))

    async def find_terminal(self, reference: str) -> Terminal:
        """As `okami.Workspace.find_terminal`."""
        return Terminal(wrap(_handles.Terminal, await call(self.sync._handle, "find_terminal", {
            "reference": reference,
        })))

    async def terminals(self) -> builtins.list[TerminalInfo]:
        """As `okami.Workspace.terminals`."""
        return decode(list[TerminalInfo], await call(self.sync._handle, "terminals", {}))

    async def wait_events(
        self, cursor: str | None = None, *, timeout: float | None = 30, limit: int = 100,
        max_chars: int | None = None,
    ) -> EventPage:
        """As `okami.Workspace.wait_events`."""
        return decode(EventPage, await call(self.sync._handle, "wait_events", {
            "cursor": cursor, "timeout": timeout, "limit": limit, "max_chars": max_chars,
        }))

    def events(self, cursor: str | None = None, *, timeout: float | None = None) -> Stream[Event]:
        """As `okami.Workspace.events`."""
        return Stream(self.sync.events(cursor, timeout=timeout))

    async def clean(
        self, *, finished: bool = True, leftovers: bool = False, ttl: float | None = None,
        dry_run: bool = False,
    ) -> Cleaned:
        """As `okami.Workspace.clean`."""
        return decode(Cleaned, await call(self.sync._handle, "clean", {
            "finished": finished, "leftovers": leftovers, "ttl": ttl, "dry_run": dry_run,
        }))

    async def end_ephemeral(self) -> None:
        """As `okami.Workspace.end_ephemeral`."""
        await call(self.sync._handle, "end_ephemeral", {})

    async def exec(
        self, command: Command, *, stdin: Stdin | None = None, cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None, timeout: float | None = None,
        max_bytes: int = 268435456, name: str | None = None, escalate: bool = False,
        reason: str | None = None,
    ) -> Executed:
        """As `okami.Workspace.exec`."""
        return decode(Executed, await call(self.sync._handle, "exec", {
            "command": command, "cwd": cwd, "env": env, "timeout": timeout, "max_bytes": max_bytes,
            "name": name, "escalate": escalate, "reason": reason,
        }, stdin_bytes(stdin)))

    async def exec_stream(
        self, command: Command, *, stdin: Stdin | None = None, cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None, timeout: float | None = None,
        name: str | None = None, escalate: bool = False, reason: str | None = None,
    ) -> Stream[Chunk | Executed]:
        """As `okami.Workspace.exec_stream`."""
        return Stream(_bridge.Stream(Chunk | Executed, await call(self.sync._handle, "exec_stream", {
            "command": command, "cwd": cwd, "env": env, "timeout": timeout, "name": name,
            "escalate": escalate, "reason": reason,
        }, stdin_bytes(stdin))))

    async def read_file(
        self, path: StrPath, *, redacted: bool = False, max_bytes: int = 268435456,
    ) -> bytes:
        """As `okami.Workspace.read_file`."""
        return await call(self.sync._handle, "read_file", {
            "path": path, "redacted": redacted, "max_bytes": max_bytes,
        })

    async def write_file(
        self, path: StrPath, data: bytes | bytearray | memoryview, *, redacted: bool = False,
    ) -> None:
        """As `okami.Workspace.write_file`."""
        await call(self.sync._handle, "write_file", {
            "path": path, "redacted": redacted,
        }, as_bytes(data, "write_file"))

    async def graph(self) -> Graph:
        """As `okami.Workspace.graph`."""
        return decode(Graph, await call(self.sync._handle, "graph", {}))

    async def add_agent(self, name: str) -> None:
        """As `okami.Workspace.add_agent`."""
        await call(self.sync._handle, "add_agent", {"name": name})

    async def add_terminal(self, name: str) -> None:
        """As `okami.Workspace.add_terminal`."""
        await call(self.sync._handle, "add_terminal", {"name": name})

    async def add_file(self, name: str, path: StrPath) -> None:
        """As `okami.Workspace.add_file`."""
        await call(self.sync._handle, "add_file", {"name": name, "path": path})

    async def add_spec(self, name: str, path: StrPath) -> None:
        """As `okami.Workspace.add_spec`."""
        await call(self.sync._handle, "add_spec", {"name": name, "path": path})

    async def remove_node(self, name: str) -> None:
        """As `okami.Workspace.remove_node`."""
        await call(self.sync._handle, "remove_node", {"name": name})

    async def connect(
        self, a: str, b: str, *, env: str | None = None,
        guardrail: Literal["terminal_read_only"] | None = None,
    ) -> Connected:
        """As `okami.Workspace.connect`."""
        return decode(Connected, await call(self.sync._handle, "connect", {
            "a": a, "b": b, "env": env, "guardrail": guardrail,
        }))

    async def check_connection(
        self, a: str, b: str, *, env: str | None = None,
        guardrail: Literal["terminal_read_only"] | None = None,
    ) -> Connected:
        """As `okami.Workspace.check_connection`."""
        return decode(Connected, await call(self.sync._handle, "check_connection", {
            "a": a, "b": b, "env": env, "guardrail": guardrail,
        }))

    async def permissions(self, agent: str) -> Permissions:
        """As `okami.Workspace.permissions`."""
        return decode(Permissions, await call(self.sync._handle, "permissions", {"agent": agent}))

    async def layout(self) -> dict[str, Placement]:
        """As `okami.Workspace.layout`."""
        return decode(dict[str, Placement], await call(self.sync._handle, "layout", {}))

    async def place(self, name: str, x: int, y: int, width: int, height: int) -> None:
        """As `okami.Workspace.place`."""
        await call(self.sync._handle, "place", {
            "name": name, "x": x, "y": y, "width": width, "height": height,
        })

    async def disconnect(self, a: str, b: str) -> None:
        """As `okami.Workspace.disconnect`."""
        await call(self.sync._handle, "disconnect", {"a": a, "b": b})

    async def add_schedule(
        self, name: str, terminal: str, cmd: Command, *, cron: str | None = None,
        tz: str | None = None, every: float | None = None, timeout: float | None = None,
    ) -> ScheduleInfo:
        """As `okami.Workspace.add_schedule`."""
        return decode(ScheduleInfo, await call(self.sync._handle, "add_schedule", {
            "name": name, "terminal": terminal, "cmd": cmd, "cron": cron, "tz": tz, "every": every,
            "timeout": timeout,
        }))

    async def add_prompt(
        self, name: str, agent: str, text: str, *, cron: str | None = None, tz: str | None = None,
        every: float | None = None,
    ) -> ScheduleInfo:
        """As `okami.Workspace.add_prompt`."""
        return decode(ScheduleInfo, await call(self.sync._handle, "add_prompt", {
            "name": name, "agent": agent, "text": text, "cron": cron, "tz": tz, "every": every,
        }))

    async def schedules(self) -> builtins.list[ScheduleInfo]:
        """As `okami.Workspace.schedules`."""
        return decode(list[ScheduleInfo], await call(self.sync._handle, "schedules", {}))

    async def resume_schedule(self, name: str) -> ScheduleInfo:
        """As `okami.Workspace.resume_schedule`."""
        return decode(ScheduleInfo, await call(self.sync._handle, "resume_schedule", {
            "name": name,
        }))

    async def pause_schedule(self, name: str) -> ScheduleInfo:
        """As `okami.Workspace.pause_schedule`."""
        return decode(ScheduleInfo, await call(self.sync._handle, "pause_schedule", {"name": name}))

    async def remove_schedule(self, name: str) -> None:
        """As `okami.Workspace.remove_schedule`."""
        await call(self.sync._handle, "remove_schedule", {"name": name})

    async def run_schedule(self, name: str) -> ScheduleRun:
        """As `okami.Workspace.run_schedule`."""
        return decode(ScheduleRun, await call(self.sync._handle, "run_schedule", {"name": name}))

    async def schedule_history(self, name: str) -> builtins.list[ScheduleRun]:
        """As `okami.Workspace.schedule_history`."""
        return decode(list[ScheduleRun], await call(self.sync._handle, "schedule_history", {
            "name": name,
        }))

    async def call(self, tool: str, arguments: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """As `okami.Workspace.call`."""
        return await call(self.sync._handle, "call", {"tool": tool, "arguments": arguments})

    def toolbox(self, tools: Literal["shell", "processes", "terminals", "all"] = "all") -> Toolbox:
        """As `okami.Workspace.toolbox`."""
        return Toolbox(self.sync.toolbox(tools))

    async def __aenter__(self) -> Workspace:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.sync.end_ephemeral()


async def install(address: str, *, keeper: StrPath | None = None) -> str:
    """As `okami.install`."""
    asked: dict[str, object] = {"address": address, "keeper": choose_keeper(keeper)}
    return await call(_bridge.LIBRARY, "install", asked)
