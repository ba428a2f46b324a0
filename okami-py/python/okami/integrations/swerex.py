"""A runtime for SWE-ReX. Its sessions are Okami's terminals, so a person can attach to one."""

import asyncio
import logging
import shlex
import stat
from contextlib import suppress
from pathlib import Path

from swerex.exceptions import (
    CommandTimeoutError,
    NonZeroExitCodeError,
    SessionDoesNotExistError,
    SessionExistsError,
    SessionNotInitializedError,
)
from swerex.runtime.abstract import (
    AbstractRuntime,
    Action,
    BashAction,
    CloseBashSessionRequest,
    CloseBashSessionResponse,
    CloseResponse,
    CloseSessionRequest,
    CloseSessionResponse,
    Command,
    CommandResponse,
    CreateBashSessionResponse,
    CreateSessionRequest,
    CreateSessionResponse,
    IsAliveResponse,
    Observation,
    ReadFileRequest,
    ReadFileResponse,
    UploadRequest,
    UploadResponse,
    WriteFileRequest,
    WriteFileResponse,
)

from .. import Error, NotFound, NotRunning
from . import _commands, _files
from ._agent import AnyWorkspace, as_agent
from ._swerex_session import Session

__all__ = ["OkamiRuntime"]

_PATHS_A_COMMAND = 256
"""So many of the longest paths fit the kernel's limit on arguments."""


class OkamiRuntime(AbstractRuntime):
    """Sessions, commands and files under Okami's policy, confinement and redaction.

    The session `default` of the agent `agent` is the terminal `agent-default`. It outlives the
    host, and another runtime of that agent goes on with it. A refused command has exit code 126,
    with the reason as its output. A refused file operation is a `PermissionError`.
    """

    def __init__(self, workspace: AnyWorkspace, *, logger: logging.Logger | None = None) -> None:
        self.workspace = as_agent(workspace)
        self.logger = logger or logging.getLogger("okami")
        self._sessions: dict[str, Session] = {}

    async def is_alive(self, *, timeout: float | None = None) -> IsAliveResponse:
        """Whether the workspace's folder is still there."""
        root = self.workspace.sync.root
        if await _files.is_folder(self.workspace, root):
            return IsAliveResponse(is_alive=True)
        return IsAliveResponse(is_alive=False, message=f"the workspace {root} is gone")

    async def create_session(self, request: CreateSessionRequest) -> CreateSessionResponse:
        """Opens a bash, or takes up the one that an earlier host left open."""
        if request.session in self._sessions:
            raise SessionExistsError(f"session {request.session} already exists")
        try:
            name = self._terminal_name(request.session)
            terminal = await self.workspace.terminal(name, shell="bash")
        except Error as error:
            raise SessionNotInitializedError(str(error)) from error
        session = self._sessions[request.session] = Session(terminal)
        output = ""
        for path in request.startup_source:
            # As in SWE-ReX's own runtime, the shell expands the path.
            action = BashAction(command=f"source {path}", timeout=request.startup_timeout)
            output += (await session.run(action)).output
        return CreateBashSessionResponse(output=output)

    async def run_in_session(self, action: Action) -> Observation:
        """Runs a command, types at the one that runs, or interrupts it.

        Past its timeout a command goes on, until it ends or is interrupted.
        """
        seen = await (await self._session(action.session)).run(action)
        if isinstance(action, BashAction) and action.check == "raise":
            is_interactive = action.is_interactive_command or action.is_interactive_quit
            if not is_interactive and (seen.exit_code or seen.failure_reason):
                raise _failure(action, seen.exit_code, seen.output)
        return seen

    async def close_session(self, request: CloseSessionRequest) -> CloseSessionResponse:
        """Closes the terminal, and ends what runs in it."""
        session = await self._session(request.session)
        with suppress(NotRunning):
            await session.terminal.close()
        del self._sessions[request.session]
        return CloseBashSessionResponse()

    async def close(self) -> CloseResponse:
        """Closes each session that this runtime has used, unless the person is using it."""
        for name in list(self._sessions):
            try:
                await self.close_session(CloseBashSessionRequest(session=name))
            except Error as error:
                self.logger.warning("the session %s stays open: %s", name, error)
        return CloseResponse()

    async def _session(self, name: str) -> Session:
        if name not in self._sessions:
            with suppress(NotFound):
                terminal = await self.workspace.find_terminal(self._terminal_name(name))
                if (await terminal.info()).state == "running":
                    self._sessions[name] = Session(terminal)
        if name not in self._sessions:
            raise SessionDoesNotExistError(f"session {name!r} does not exist")
        return self._sessions[name]

    def _terminal_name(self, session: str) -> str:
        return f"{self.workspace.sync.actor}-{session}"

    async def execute(self, command: Command) -> CommandResponse:
        """Runs a command outside any session. `env` adds to the environment.

        A timeout or a cancel kills it, with all its descendants.
        """
        outcome = await _commands.run(
            self.workspace,
            _command(command),
            cwd=command.cwd,
            env=command.env,
            timeout=command.timeout,
        )
        if outcome.timed_out:
            raise CommandTimeoutError(
                f"Timeout ({command.timeout}s) exceeded while running command"
            )
        if command.check and outcome.exit_code != 0:
            raise _failure(command, outcome.exit_code, outcome.output)
        if command.merge_output_streams:
            return CommandResponse(stdout=outcome.output, exit_code=outcome.exit_code)
        return CommandResponse(
            stdout=outcome.stdout, stderr=outcome.stderr, exit_code=outcome.exit_code
        )

    async def read_file(self, request: ReadFileRequest) -> ReadFileResponse:
        """A file's text, with `[redacted]` in place of each secret."""
        data = await _files.read(self.workspace, request.path)
        text = data.decode(request.encoding or "utf-8", request.errors or "strict")
        # In an encoding such as UTF-16, a secret shows only now.
        if request.encoding is not None:
            text = await self.workspace.redact(text)
        return ReadFileResponse(content=text)

    async def write_file(self, request: WriteFileRequest) -> WriteFileResponse:
        """Writes a file. A line that was read with a secret hidden gets that secret back."""
        await _files.write(self.workspace, request.path, request.content.encode())
        return WriteFileResponse()

    async def upload(self, request: UploadRequest) -> UploadResponse:
        """Copies a file or a tree of the host's exactly, with the right to execute each file."""
        source = Path(request.source_path)
        target = self.workspace.sync.root / request.target_path
        is_folder = await _files.is_folder(self.workspace, target)
        copies = {source: target / source.name if is_folder else target}
        if source.is_dir():
            copies = {path: target / path.relative_to(source) for path in source.rglob("*")}
            folders = [target, *(copy for path, copy in copies.items() if path.is_dir())]
            await self._apply(["mkdir", "-p"], folders)
        files = {path: copy for path, copy in copies.items() if not path.is_dir()}
        for path, copy in files.items():
            data = await asyncio.to_thread(path.read_bytes)
            with _files.os_errors(str(copy)):
                await self.workspace.write_file(str(copy), data)
        programs = [copy for path, copy in files.items() if path.stat().st_mode & stat.S_IXUSR]
        await self._apply(["chmod", "+x"], programs)
        return UploadResponse()

    async def _apply(self, command: list[str], paths: list[Path]) -> None:
        for start in range(0, len(paths), _PATHS_A_COMMAND):
            words = [*command, *map(str, paths[start : start + _PATHS_A_COMMAND])]
            outcome = await _commands.run(self.workspace, words)
            if outcome.exit_code != 0:
                raise OSError(outcome.stderr.strip())


def _command(command: Command) -> str | list[str]:
    """What `subprocess.run` would make of the command."""
    words = [command.command] if isinstance(command.command, str) else command.command
    if command.shell and len(words) > 1:
        words = ["bash", "-c", *words]
    is_line = command.shell and len(words) == 1
    if command.merge_output_streams:
        return "exec 2>&1\n" + (words[0] if is_line else shlex.join(words))
    return words[0] if is_line else words


def _failure(
    request: BashAction | Command, exit_code: int | None, output: str
) -> NonZeroExitCodeError:
    message = f"Command {request.command!r} failed with exit code {exit_code}. Output:\n{output}"
    return NonZeroExitCodeError(f"{request.error_msg}: {message}" if request.error_msg else message)
