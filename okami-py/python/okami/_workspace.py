"""The entry point: a folder as one actor sees it."""

import builtins
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _keeper
from ._bridge import Command, StrPath, library
from ._graph import GraphMethods
from ._policy import SandboxPolicy, Settings
from ._process import Process
from ._results import Cleaned, Event, EventPage, Listing, Phase, TerminalInfo, Waited
from ._stream import Stream
from ._terminal import Terminal


class Workspace(GraphMethods):
    """A folder whose processes are supervised, as the human or an agent sees it.

    Any thread can use it. The end of a `with` block calls `end_ephemeral`.
    """

    def __init__(self, folder: StrPath = ".", *, keeper: StrPath | None = None) -> None:
        """Opens a folder as the human.

        Jobs are kept by `keeper`, else by `$OKAMI_KEEPER`, else by this package's own `okami`.
        """
        self._handle = library._call("open", folder=folder, keeper=_keeper.choose(keeper))

    @classmethod
    def discover(
        cls, folder: StrPath | None = None, *, keeper: StrPath | None = None
    ) -> "Workspace":
        """Opens the workspace that the `okami` command would.

        Inside an agent's process it acts as that agent, under a policy that is no looser.
        """
        return library._open(cls, "discover", folder=folder, keeper=_keeper.choose(keeper))

    @property
    def root(self) -> Path:
        """Its folder, with links resolved."""
        return self._get(Path, "root")

    @property
    def actor(self) -> str:
        """The agent's name, or `human`."""
        return self._get(str, "actor")

    def agent(self, name: str) -> "Workspace":
        """The same workspace, acting as that agent."""
        return self._open(Workspace, "agent", name=name)

    def with_policy(self, policy: SandboxPolicy) -> "Workspace":
        """The same workspace with a pinned policy, which the settings cannot loosen."""
        if not isinstance(policy, SandboxPolicy):
            raise TypeError(f"with_policy takes a SandboxPolicy, not {type(policy).__name__}")
        return self._open(Workspace, "with_policy", **vars(policy))

    def policy(self) -> SandboxPolicy:
        """The policy that holds now."""
        return self._get(SandboxPolicy, "policy")

    def check(self, cmd: Command, cwd: StrPath = ".") -> None:
        """Raises `PolicyDenied` if a start would. A relative `cwd` is in the workspace."""
        self._call("check", cmd=cmd, cwd=cwd)

    def settings(self) -> Settings:
        """The settings as the files have them now."""
        return self._get(Settings, "settings")

    def register_secret(self, value: str) -> None:
        """Hides a value of 8 characters or more in all output from now on."""
        self._call("register_secret", value=value)

    def redact(self, text: str) -> str:
        """Text of the host's own, with `[redacted]` in place of each secret."""
        return self._get(str, "redact", text=text)

    def call(self, tool: str, arguments: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Runs one of `okami.tools()` as this actor, with arguments as models send them."""
        return self._get(dict[str, Any], "call", tool=tool, arguments=arguments)

    def start(
        self,
        cmd: Command,
        *,
        name: str | None = None,
        cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None,
        interactive: bool = False,
        cols: int = 120,
        rows: int = 40,
        notify: bool = False,
        watch: Sequence[str] = (),
        ephemeral: bool = False,
        max_runtime: float | None = None,
    ) -> Process:
        """Starts a process that outlives this program, unless it is `ephemeral`.

        `interactive` gives it a terminal of `cols` by `rows`. `notify` gives an event at its end,
        and each regular expression in `watch` one for a line that matches. `cwd` starts from the
        workspace, and `env` is laid over this program's environment.
        """
        return self._open(
            Process,
            "start",
            cmd=cmd,
            name=name,
            cwd=cwd,
            env=env,
            interactive=interactive,
            size=(cols, rows),
            notify=notify,
            watch=watch,
            ephemeral=ephemeral,
            max_runtime=max_runtime,
        )

    def run(
        self,
        cmd: Command,
        timeout: float | None = 30,
        *,
        name: str | None = None,
        cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None,
        pattern: str | None = None,
        ephemeral: bool = False,
        max_runtime: float | None = None,
        max_chars: int | None = None,
    ) -> Waited:
        """Starts a process and waits, for its output from line 0. Past the timeout it goes on."""
        return self._get(
            Waited,
            "run",
            cmd=cmd,
            timeout=timeout,
            name=name,
            cwd=cwd,
            env=env,
            pattern=pattern,
            ephemeral=ephemeral,
            max_runtime=max_runtime,
            max_chars=max_chars,
        )

    def process(self, reference: str) -> Process:
        """Finds a process by its id, the start of its id, or its name."""
        return self._open(Process, "process", reference=reference)

    def list(
        self, state: Phase | None = None, *, limit: int = 20, max_chars: int | None = None
    ) -> Listing:
        """The processes of every owner, and the terminals that this actor reaches."""
        return self._get(Listing, "list", state=state, limit=limit, max_chars=max_chars)

    def terminal(
        self,
        name: str,
        *,
        shell: StrPath | None = None,
        rc: bool = True,
        cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None,
        cols: int = 120,
        rows: int = 40,
        ephemeral: bool = False,
        unisolated: bool = False,
    ) -> Terminal:
        """The terminal of that name. Unless it is open, this opens it and waits for its prompt.

        The other arguments apply only then. `shell` is `$SHELL` by default, and without `rc` it
        reads none of the user's rc files. With `unisolated`, which only the human may ask for, it
        runs on this machine whatever the policy's backend.
        """
        return self._open(
            Terminal,
            "terminal",
            name=name,
            shell=shell,
            rc=rc,
            cwd=cwd,
            env=env,
            cols=cols,
            rows=rows,
            ephemeral=ephemeral,
            unisolated=unisolated,
        )

    def find_terminal(self, reference: str) -> Terminal:
        """Finds a terminal, open or closed, by its name or its shell's id. It opens nothing."""
        return self._open(Terminal, "find_terminal", reference=reference)

    def terminals(self) -> builtins.list[TerminalInfo]:
        """Every terminal that this actor reaches, open or closed."""
        return self._get(list[TerminalInfo], "terminals")

    def wait_events(
        self,
        cursor: str | None = None,
        *,
        timeout: float | None = 30,
        limit: int = 100,
        max_chars: int | None = None,
    ) -> EventPage:
        """One page of this actor's events after `cursor`. It waits only if there is none."""
        return self._get(
            EventPage, "events", cursor=cursor, timeout=timeout, limit=limit, max_chars=max_chars
        )

    def events(self, cursor: str | None = None, *, timeout: float | None = None) -> Stream[Event]:
        """This actor's events: from the oldest kept, after a `cursor`, or from `"now"`.

        It ends once none has come for `timeout` seconds, and by default never.
        """
        # Asked at once, so that "now" is the time of this call and not of the first step.
        page = self.wait_events(cursor, timeout=0)

        def fetch(_: float | None) -> list[Event] | None:
            nonlocal page
            page = self.wait_events(page.cursor, timeout=timeout)
            return page.events or None

        stream = Stream(fetch)
        stream._ready.extend(page.events)
        return stream

    def clean(
        self,
        *,
        finished: bool = True,
        leftovers: bool = False,
        ttl: float | None = None,
        dry_run: bool = False,
    ) -> Cleaned:
        """Removes processes that ended over `ttl` seconds ago, by default as the settings say.

        `leftovers` are dead sockets and half-made records. An agent removes only its own processes.
        """
        return self._get(
            Cleaned, "clean", finished=finished, leftovers=leftovers, ttl=ttl, dry_run=dry_run
        )

    def end_ephemeral(self) -> None:
        """Ends the ephemeral work of every handle from the same `Workspace()`, without waiting."""
        self._call("end_ephemeral")

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, *_: object) -> None:
        self.end_ephemeral()

    def __repr__(self) -> str:
        return f"<okami.Workspace {str(self.root)!r} as {self.actor}>"
