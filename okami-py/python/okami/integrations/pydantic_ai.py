"""A workspace backend for pydantic-ai: `agent.run(prompt, workspace=OkamiBackend(workspace))`."""

import base64
import errno
import posixpath
import uuid
from collections.abc import Mapping, Sequence
from shlex import quote
from typing import Any

from pydantic_ai import FunctionToolset, Tool
from pydantic_ai.workspaces import (
    CommandResult,
    FileEntry,
    LocalWorkspaceBackend,
    SupportsCommands,
    SupportsCopy,
    SupportsFilesystem,
    SupportsMove,
    SupportsRealpath,
    SupportsRunInDirectory,
    Workspace,
    WorkspaceBackend,
    WorkspaceCommand,
    WorkspaceError,
    WorkspaceOutputLimitError,
    WorkspaceRef,
    WorkspaceTimeoutError,
    WorkspaceUnavailableError,
)
from pydantic_ai.workspaces.protocol import validate_timeout

from . import _commands, _files
from ._agent import AnyWorkspace, as_agent
from ._tools import ToolSet, tools_of

__all__ = ["OkamiBackend", "okami_tools"]


class OkamiBackend(
    WorkspaceBackend,
    SupportsCommands,
    SupportsRunInDirectory,
    SupportsFilesystem,
    SupportsRealpath,
    SupportsMove,
    SupportsCopy,
):
    """Commands and files under Okami's policy, confinement and redaction.

    A refused command has exit code 126, with the reason on stderr. A refused file operation is a
    `PermissionError`. More than `max_bytes` on a stream is a `WorkspaceOutputLimitError`.
    """

    def __init__(self, workspace: AnyWorkspace, *, max_bytes: int = _commands.MAX_BYTES) -> None:
        self.workspace = as_agent(workspace)
        self._max_bytes = max_bytes
        self._root = self.workspace.sync.root
        self._shell = Workspace(_Shell(self))
        self._local = Workspace(LocalWorkspaceBackend(self._root))

    @property
    def ref(self) -> WorkspaceRef:
        """The provider `okami`, and the workspace's folder or address."""
        return WorkspaceRef(provider="okami", id=self.workspace.address or str(self._root))

    async def working_dir(self) -> str:
        """The workspace's folder."""
        if not await _files.is_folder(self.workspace, self._root):
            raise WorkspaceUnavailableError(f"the workspace {self.ref.id} is gone or out of reach")
        return str(self._root)

    async def run(
        self,
        command: WorkspaceCommand,
        *,
        shell: bool = False,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> CommandResult:
        """Runs a command. A timeout or a cancel kills it, with all its descendants."""
        return await self.run_in_directory(command, cwd=".", shell=shell, env=env, timeout=timeout)

    async def run_in_directory(
        self,
        command: WorkspaceCommand,
        *,
        cwd: str,
        shell: bool = False,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> CommandResult:
        """As `run`, in another folder."""
        if isinstance(command, str) != shell:
            raise TypeError("a string needs shell=True, and a list of arguments shell=False")
        validate_timeout(timeout)
        await self.working_dir()
        outcome = await _commands.run(
            self.workspace, command, cwd=cwd, env=env, timeout=timeout, max_bytes=self._max_bytes
        )
        result = await self._result(outcome)
        # The harness's shell reads the logs of its jobs this way, past the redaction of output.
        if isinstance(command, str) and command.endswith("| base64"):
            stdout = await self._redact_base64(result.stdout)
            return CommandResult(exit_code=result.exit_code, stdout=stdout, stderr=result.stderr)
        return result

    async def _result(self, outcome: _commands.Outcome) -> CommandResult:
        await self.working_dir()
        stdout, stderr = outcome.stdout, outcome.stderr
        if outcome.timed_out:
            raise WorkspaceTimeoutError("the command timed out", stdout=stdout, stderr=stderr)
        if outcome.is_cut:
            message = f"the command printed more than {self._max_bytes} bytes; send it to a file"
            raise WorkspaceOutputLimitError(
                message, limit=self._max_bytes, stdout=stdout, stderr=stderr
            )
        if outcome.exit_code is None:
            raise WorkspaceError(outcome.output)
        return CommandResult(exit_code=outcome.exit_code, stdout=stdout, stderr=stderr)

    async def _redact_base64(self, encoded: str) -> str:
        try:
            data = base64.b64decode(encoded.replace("\n", ""), validate=True)
        except ValueError:
            return encoded
        text = data.decode(errors="replace")
        hidden = await self.workspace.redact(text)
        return encoded if hidden == text else base64.encodebytes(hidden.encode()).decode()

    async def read_bytes(self, path: str) -> bytes:
        """A file's bytes, with `[redacted]` in place of each secret."""
        await self.working_dir()
        return await _files.read(self.workspace, path)

    async def write_bytes(self, path: str, data: bytes) -> None:
        """Writes a file. A line that was read with a secret hidden gets that secret back."""
        await self.working_dir()
        await _files.write(self.workspace, path, data)

    async def stat(self, path: str) -> FileEntry:
        """A file's or a folder's entry. The size is that on disk, before redaction."""
        return await (await self._view()).stat(path)

    async def list_dir(self, path: str) -> Sequence[FileEntry]:
        """A folder's entries."""
        return await (await self._view()).list_dir(path)

    async def exists(self, path: str) -> bool:
        """Whether a file or a folder is there."""
        return await (await self._view()).exists(path)

    async def realpath(self, path: str) -> str:
        """The path with its links resolved."""
        return await (await self._view()).realpath(path)

    async def _view(self) -> Workspace:
        """Names as a job sees them. Where the host sees the same, looking takes no job."""
        await self.working_dir()
        if self.workspace.address is not None:
            return self._shell
        with _files.os_errors(str(self._root)):
            backend = (await self.workspace.policy()).backend
        return self._local if backend in (None, "local", "confined") else self._shell

    async def make_dir(self, path: str) -> None:
        """Makes a folder, and its missing parents."""
        await self._shell.make_dir(path)

    async def remove(self, path: str) -> None:
        """Removes a file or a tree, but never the workspace or a folder above it."""
        await self._shell.remove(path)

    async def move(self, src: str, dst: str) -> None:
        """Moves a file or a tree. Its secrets stay as they are, since nothing is read."""
        await self._place(f"mv -f -- {quote(src)} {quote(dst)}", dst)

    async def copy(self, src: str, dst: str) -> None:
        """Copies a file or a tree, with its secrets, and then renames the copy into place."""
        copy = quote(posixpath.join(posixpath.dirname(dst), f".okami-{uuid.uuid4().hex}"))
        steps = f"cp -RPp -- {quote(src)} {copy} && mv -f -- {copy} {quote(dst)}"
        await self._place(f"{{ {steps} || {{ rm -rf -- {copy}; exit 1; }}; }}", dst)

    async def _place(self, command: str, dst: str) -> None:
        parent = quote(posixpath.dirname(dst) or ".")
        result = await self._shell.run(f"mkdir -p -- {parent} && {command}", shell=True)
        if result.exit_code != 0:
            raise OSError(errno.EIO, result.stderr.strip(), dst)


class _Shell:
    """Commands alone, from which pydantic-ai derives file operations. A refusal is raised."""

    def __init__(self, backend: OkamiBackend) -> None:
        self._backend = backend
        self.ref = backend.ref

    async def working_dir(self) -> str:
        return await self._backend.working_dir()

    async def run(self, command: WorkspaceCommand, **_: object) -> CommandResult:
        await self.working_dir()
        outcome = await _commands.run(self._backend.workspace, command)
        if outcome.error is not None:
            raise PermissionError(errno.EACCES, str(outcome.error)) from outcome.error
        if outcome.was_confined:
            raise PermissionError(errno.EACCES, outcome.stderr.strip())
        return await self._backend._result(outcome)


def okami_tools(workspace: AnyWorkspace, tools: ToolSet = "processes") -> FunctionToolset[Any]:
    """Okami's own tools, for servers, REPLs and terminals: `Agent(toolsets=[okami_tools(…)])`."""
    return FunctionToolset(
        [
            Tool.from_schema(tool.call, tool.name, tool.description, tool.schema)
            for tool in tools_of(workspace, tools)
        ]
    )
