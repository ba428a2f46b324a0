"""Who reaches which terminal, and what runs there at set times."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from ._bridge import Command, StrPath, Wrapper

Guardrail = Literal["terminal_read_only"]


@dataclass(frozen=True, kw_only=True)
class ScheduleInfo:
    """A schedule. It has `cron` and `tz`, or `every` in seconds."""

    name: str
    terminal: str | None
    cmd: str
    paused: bool
    next_due: datetime | None
    cron: str | None = None
    tz: str | None = None
    every: float | None = None


@dataclass(frozen=True, kw_only=True)
class ScheduleRun:
    """One entry in a schedule's history."""

    run: int
    due: datetime
    outcome: Literal[
        "pending", "running", "completed", "failed", "interrupted", "blocked", "missed", "coalesced"
    ]
    count: int
    """How many missed or coalesced runs it stands for."""
    manual: bool
    process: str | None
    command: str | None
    """For `Terminal.wait`, once it has started."""
    exit_code: int | None
    reason: str | None
    """Why it did not run, or did not end."""
    rule: str | None


@dataclass(frozen=True, kw_only=True)
class Node:
    """One thing in the graph. Fields that its kind lacks are `None`."""

    name: str
    kind: Literal["agent", "terminal", "file", "spec", "schedule"]
    owner: str | None = None
    open: bool | None = None
    path: Path | None = None
    missing: bool | None = None
    schedule: ScheduleInfo | None = None


@dataclass(frozen=True, kw_only=True)
class Connection:
    """Two nodes that are connected, in no direction."""

    a: str
    b: str
    env: str | None
    """Between a terminal and a file: the variable that holds its path."""
    guardrail: Guardrail | None


@dataclass(frozen=True, kw_only=True)
class Graph:
    """The nodes that an actor reaches, and the connections among them."""

    nodes: list[Node]
    connections: list[Connection]
    text: str = field(repr=False)
    """A drawing for a terminal."""
    mermaid: str = field(repr=False)
    """A Mermaid flowchart."""


class GraphMethods(Wrapper):
    """The graph's share of `Workspace`. Only the human changes it: an agent gets `NotOwner`."""

    def graph(self) -> Graph:
        """What this actor reaches."""
        return self._get(Graph, "graph")

    def add_agent(self, name: str) -> None:
        """Declares an agent. From the first on, agents reach only what they are connected to."""
        self._call("add_agent", name=name)

    def add_terminal(self, name: str) -> None:
        """Adds a closed terminal, so that its connections hold from its first shell on."""
        self._call("add_terminal", name=name)

    def add_file(self, name: str, path: StrPath) -> None:
        """Adds a file or a folder. A relative path is in the workspace."""
        self._call("add_file", name=name, path=path)

    def add_spec(self, name: str, path: StrPath) -> None:
        """Adds a specification, which connects as a file does."""
        self._call("add_spec", name=name, path=path)

    def remove_node(self, name: str) -> None:
        """Removes a node and its connections. A terminal must be closed."""
        self._call("remove_node", name=name)

    def connect(
        self, a: str, b: str, *, env: str | None = None, guardrail: Guardrail | None = None
    ) -> None:
        """Connects two nodes. `env` names a file's variable, and `guardrail` limits an agent."""
        self._call("connect", a=a, b=b, env=env, guardrail=guardrail)

    def disconnect(self, a: str, b: str) -> None:
        """Removes a connection, with its variable or guardrail."""
        self._call("disconnect", a=a, b=b)

    def add_schedule(
        self,
        name: str,
        terminal: str,
        cmd: Command,
        *,
        cron: str | None = None,
        tz: str | None = None,
        every: float | None = None,
    ) -> ScheduleInfo:
        """Adds a paused schedule, due at the times of `cron` in the zone `tz`, or `every` seconds."""
        timing = {"cron": cron, "tz": tz, "every": every}
        return self._get(
            ScheduleInfo, "add_schedule", name=name, terminal=terminal, cmd=cmd, **timing
        )

    def schedules(self) -> list[ScheduleInfo]:
        """The schedules that this actor reaches."""
        return self._get(list[ScheduleInfo], "schedules")

    def resume_schedule(self, name: str) -> ScheduleInfo:
        """Lets a schedule fall due from now on."""
        return self._get(ScheduleInfo, "resume_schedule", name=name)

    def pause_schedule(self, name: str) -> ScheduleInfo:
        """Pauses a schedule. A run that waits is withdrawn, and one that has started goes on."""
        return self._get(ScheduleInfo, "pause_schedule", name=name)

    def remove_schedule(self, name: str) -> None:
        """Removes a schedule and its history."""
        self._call("remove_schedule", name=name)

    def run_schedule(self, name: str) -> ScheduleRun:
        """Fires a schedule now. It returns once the command has started, or `pending` after 2 s."""
        return self._get(ScheduleRun, "run_schedule", name=name)

    def schedule_history(self, name: str) -> list[ScheduleRun]:
        """Its last 100 entries, oldest first."""
        return self._get(list[ScheduleRun], "schedule_history", name=name)
