"""One of SWE-ReX's bash sessions, on an Okami terminal."""

import asyncio
import re
import subprocess
from collections.abc import Sequence
from contextlib import suppress

from swerex.exceptions import BashIncorrectSyntaxError, CommandTimeoutError
from swerex.runtime.abstract import BashAction, BashInterruptAction, BashObservation

from .. import CommandWaited, Error, NotRunning, aio
from . import _commands

_MAX_CHARS = _commands.MAX_BYTES
_PROMPT_TIMEOUT = 3600
"""How long an action with no timeout waits for the shell to be free."""


class Session:
    """Turns actions into a terminal's commands and writes."""

    def __init__(self, terminal: aio.Terminal) -> None:
        self.terminal = terminal
        self._shown: CommandWaited | None = None

    async def run(self, action: BashAction | BashInterruptAction) -> BashObservation:
        """What came of an action. A refusal is a failed command."""
        try:
            if isinstance(action, BashInterruptAction):
                return await self._interrupt(action)
            return await self._act(action)
        except Error as error:
            output = _commands.refused(error).stderr
            return BashObservation(
                output=output, exit_code=_commands.REFUSED, failure_reason=str(error)
            )

    async def _act(self, action: BashAction) -> BashObservation:
        is_interactive = action.is_interactive_command or action.is_interactive_quit
        pattern = _any_of(action.expect)
        # With nothing to expect, a program that waits for input has answered.
        ends_on_input = action.is_interactive_command and pattern is None
        typed = None
        if is_interactive and (running := await self._running()):
            typed = action.command.removesuffix("\n")
            await self.terminal.write(typed)
            waited = await self.terminal.wait(
                running, action.timeout, pattern=pattern, ends_on_input=ends_on_input
            )
        elif not action.command.strip():
            return BashObservation(exit_code=0)
        else:
            await _check_syntax(action.command)
            waited = await self.terminal.run(
                action.command,
                action.timeout,
                wait_for_prompt=_PROMPT_TIMEOUT if action.timeout is None else action.timeout,
                pattern=pattern,
                ends_on_input=ends_on_input,
            )
        if waited.reason == "timeout":
            raise CommandTimeoutError(
                f"timeout after {action.timeout} seconds while running command {action.command!r}"
            )
        observation = await self._observe(waited, action.expect, typed)
        if is_interactive:
            observation.exit_code = 0
        elif action.check == "ignore":
            observation.exit_code = None
        return observation

    async def _interrupt(self, action: BashInterruptAction) -> BashObservation:
        running = await self._running()
        if running is None:
            return BashObservation(exit_code=0)
        waited = running
        # A REPL takes Ctrl-C and stays, which is what a caller that expects its prompt wants.
        with suppress(NotRunning):
            for _ in range(action.n_retry if action.expect else 0):
                await self.terminal.write(keys=["C-c"])
                waited = await self.terminal.wait(
                    running, action.timeout, pattern=_any_of(action.expect), ends_on_input=False
                )
                if waited.reason != "timeout":
                    break
            else:
                await self.terminal.cancel(running)
        observation = await self._observe(waited, action.expect, None)
        observation.exit_code = 0
        return observation

    async def _running(self) -> CommandWaited | None:
        """The command that runs now. An earlier host may have started it."""
        try:
            latest = await self.terminal.wait(timeout=0, max_chars=1)
        except NotRunning:
            return None
        return latest if latest.state == "running" else None

    async def _observe(
        self, waited: CommandWaited, expect: Sequence[str], typed: str | None
    ) -> BashObservation:
        """The output that is new, less the echo of what was typed and the text that was expected."""
        shown = self._shown
        since = shown.next_offset if shown and shown.command == waited.command else None
        page = self._shown = await self.terminal.wait(waited, 0, since=since, max_chars=_MAX_CHARS)
        output, expected = page.output, ""
        if typed is not None:
            output = _without_echo(output, typed)
        if waited.line is not None:
            expected = next((one for one in expect if re.search(one, waited.line)), "")
        if page.state == "running" and expected and waited.line is not None:
            before, line, after = output.rpartition(waited.line)
            if not after:
                output = before + re.split(expected, line, maxsplit=1)[0]
        elif output:
            output += "\n"
        notes = [page.hint] if page.hint else []
        if page.omitted_lines or page.omitted_chars:
            notes.append(f"{page.omitted_lines} lines and {page.omitted_chars} characters are cut")
        return BashObservation(
            output=_commands.join(output, "".join(map(_commands.note, notes))),
            exit_code=page.exit_code,
            expect_string=expected,
            failure_reason="the shell was lost" if page.state == "lost" else "",
        )


def _any_of(patterns: Sequence[str]) -> str | None:
    return "|".join(f"(?:{pattern})" for pattern in patterns) or None


def _without_echo(output: str, typed: str) -> str:
    """Drops the line with the prompt and the first line that was typed at it."""
    lines, first = output.split("\n"), typed.split("\n")[0].rstrip()
    echo = next((index for index, line in enumerate(lines) if line.rstrip().endswith(first)), None)
    if echo is not None:
        del lines[echo]
    return "\n".join(lines)


async def _check_syntax(command: str) -> None:
    """Raises what SWE-agent catches to ask its model again. `bash -n` runs nothing."""
    checked = await asyncio.to_thread(
        subprocess.run,
        ["bash", "-O", "extglob", "-n"],
        input=command.encode(errors="replace"),
        capture_output=True,
    )
    if checked.returncode != 0:
        stderr = checked.stderr.decode(errors="replace")
        raise BashIncorrectSyntaxError(
            f"Error while checking bash command {command!r}:\n{stderr}",
            extra_info={"bash_stdout": "", "bash_stderr": stderr},
        )
