"""A shell that a person and agents share."""

from collections.abc import Sequence
from typing import Literal

from ._bridge import Command
from ._results import CommandInfo, CommandWaited, TerminalInfo, TerminalText
from ._viewer import Attachable


class Terminal(Attachable):
    """A named shell, from `Workspace.terminal`. It follows its name across restarts.

    Dropping it leaves the shell be. The end of a `with` block closes it.
    """

    @property
    def name(self) -> str:
        """Its name."""
        return self._get(str, "name")

    def info(self) -> TerminalInfo:
        """The terminal as it is now."""
        return self._get(TerminalInfo, "info")

    def run(
        self,
        cmd: Command,
        timeout: float | None = 30,
        *,
        wait_for_prompt: float = 0,
        pattern: str | None = None,
        ends_on_input: bool = True,
        max_chars: int | None = None,
    ) -> CommandWaited:
        """Runs a command and waits for it. If the wait ends first, the command goes on.

        Raises `HumanTyping`, `Busy` or `SecretInput` unless the prompt is free within
        `wait_for_prompt` seconds. Nothing has run then.
        """
        return self._get(
            CommandWaited,
            "run",
            cmd=cmd,
            timeout=timeout,
            wait_for_prompt=wait_for_prompt,
            pattern=pattern,
            ends_on_input=ends_on_input,
            max_chars=max_chars,
        )

    def wait(
        self,
        command: str | CommandInfo,
        timeout: float | None = 30,
        *,
        pattern: str | None = None,
        since: int | None = None,
        ends_on_input: bool = True,
        max_chars: int | None = None,
    ) -> CommandWaited:
        """Waits for a command, given by its id or an earlier result, as `Process.wait` does."""
        return self._get(
            CommandWaited,
            "wait",
            command=_id(command),
            timeout=timeout,
            pattern=pattern,
            since=since,
            ends_on_input=ends_on_input,
            max_chars=max_chars,
        )

    def cancel(self, command: str | CommandInfo) -> CommandInfo:
        """Interrupts a command, kills it if need be, and returns once it has ended."""
        return self._get(CommandInfo, "cancel", command=_id(command))

    def write(
        self, data: str | None = None, *, submit: bool = True, keys: Sequence[str] = ()
    ) -> TerminalInfo:
        """Types at this actor's running command, as `Process.write` does."""
        return self._get(TerminalInfo, "write", data=data, submit=submit, keys=keys)

    def read(
        self,
        view: Literal["screen", "tail", "buffer"] = "screen",
        *,
        lines: int = 50,
        offset: int = 0,
        limit: int = 200,
        grep: str | None = None,
        column: int = 0,
        max_chars: int | None = None,
    ) -> TerminalText:
        """What the person sees, the last `lines` lines, or a page as `Process.log` gives."""
        page = {"offset": offset, "limit": limit, "grep": grep, "column": column}
        return self._get(TerminalText, "read", view=view, lines=lines, max_chars=max_chars, **page)

    def share(self) -> TerminalInfo:
        """As the human, lets agents use the shell that is open inside it, such as one over `ssh`."""
        return self._get(TerminalInfo, "share")

    def restart(self) -> TerminalInfo:
        """Starts its shell anew. The history goes on, and viewers must attach again."""
        return self._get(TerminalInfo, "restart")

    def close(self) -> TerminalInfo:
        """Ends its shell and all that runs in it. An agent is refused while the person uses it."""
        return self._get(TerminalInfo, "close")

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<okami.Terminal {self.name!r}>"


def _id(command: str | CommandInfo) -> str:
    return command.command if isinstance(command, CommandInfo) else command
