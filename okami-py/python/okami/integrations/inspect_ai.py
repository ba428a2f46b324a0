"""A sandbox for Inspect: `Task(sandbox="okami")`. Installing the wheel registers that name."""

import errno
import json
import os
import tempfile
import uuid
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, overload

import anyio.to_thread
from inspect_ai.tool import Tool, ToolDef, ToolError, ToolParams
from inspect_ai.util import (
    ExecResult,
    OutputLimitExceededError,
    SandboxEnvironment,
    SandboxEnvironmentConfigType,
    SandboxEnvironmentLimits,
    SandboxTimeoutError,
    SandboxUnavailableError,
    SandboxUserUnsupportedError,
    concurrency,
    sandboxenv,
)
from inspect_ai.util._subprocess import max_subprocesses_context_var
from pydantic import BaseModel

from .. import IsolationUnavailable, NotFound, NotRunning, SandboxPolicy, Workspace
from . import _commands, _files
from ._agent import AnyWorkspace, as_agent
from ._tools import OkamiTool, ToolSet, tools_of

__all__ = ["OkamiConfig", "OkamiSandboxEnvironment", "okami_tools"]

_TOOLS_PROGRAM = "inspect-sandbox-tools"
"""What Inspect puts in a sandbox to serve `text_editor`, `bash_session` and `exec_remote`."""


class OkamiConfig(BaseModel, frozen=True, extra="forbid"):
    """Where samples run, as `SandboxEnvironmentSpec("okami", config)`. A string is the `folder`."""

    folder: str | None = None
    """A workspace that all samples share, or its address. It stays, and so do its jobs.

    By default each sample has a temporary one, which goes with its jobs when the sample ends.
    """
    policy: SandboxPolicy | None = None
    """A policy to pin. By default the settings hold."""

    # A policy that was read back from a log has lists in place of its tuples.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, OkamiConfig) and self.model_dump_json() == other.model_dump_json()

    def __hash__(self) -> int:
        return hash(self.model_dump_json())


@sandboxenv(name="okami")
class OkamiSandboxEnvironment(SandboxEnvironment):
    """Commands and files under Okami's policy, confinement and redaction.

    A refused command has exit code 126, with the reason on stderr. A refused file operation is a
    `PermissionError`. Everything runs as one user: the host's, or that of a remote login.
    """

    def __init__(self, workspace: AnyWorkspace) -> None:
        super().__init__()
        self.workspace = as_agent(workspace)
        self._temporary: tempfile.TemporaryDirectory[str] | None = None
        # A server of Inspect's tools that was shared would have another workspace's confinement.
        temporary = "/tmp" if self.workspace.address else tempfile.gettempdir()
        self._server_folder = Path(temporary, f"okami-{uuid.uuid4().hex[:16]}")
        self._server_program: str | None = None
        self._own_names: list[str] = []

    @classmethod
    async def sample_init(
        cls, task_name: str, config: SandboxEnvironmentConfigType | None, metadata: dict[str, str]
    ) -> dict[str, SandboxEnvironment]:
        """Opens the configured workspace, or makes a temporary one."""
        if config is None or isinstance(config, str):
            config = OkamiConfig(folder=config)
        if not isinstance(config, OkamiConfig):
            raise TypeError(f"the sandbox okami takes a folder or an OkamiConfig, not {config!r}")
        temporary, folder = None, config.folder
        if folder is None:
            temporary = tempfile.TemporaryDirectory(prefix="okami-", ignore_cleanup_errors=True)
            folder = temporary.name
        workspace = await anyio.to_thread.run_sync(Workspace.discover, folder)
        environment = cls(workspace.with_policy(config.policy) if config.policy else workspace)
        environment._temporary = temporary
        return {"default": environment}

    @classmethod
    async def sample_cleanup(
        cls,
        task_name: str,
        config: SandboxEnvironmentConfigType | None,
        environments: dict[str, SandboxEnvironment],
        interrupted: bool,
    ) -> None:
        """Stops Inspect's tools. A temporary workspace is removed, and its jobs are killed."""
        for environment in environments.values():
            await environment.as_type(cls)._clean_up()

    async def _clean_up(self) -> None:
        if self._server_program is not None:
            await self.exec([self._server_program, "stop-server"], timeout=55)
            await self.exec(["rm", "-rf", "--", str(self._server_folder)])
        if self._temporary is None:
            return
        for job in (await self.workspace.list(limit=1_000_000)).processes:
            if job.state in ("running", "stopped") or job.survivors:
                with suppress(NotFound, NotRunning):
                    await (await self.workspace.process(job.id)).kill(0)
        await self.workspace.clean(ttl=0)
        await anyio.to_thread.run_sync(self._temporary.cleanup)

    @classmethod
    def config_deserialize(cls, config: dict[str, Any]) -> OkamiConfig:
        """The configuration that a log holds."""
        return OkamiConfig(**config)

    def default_polling_interval(self) -> float:
        """Seconds between a sandbox service's looks for requests. A look is cheap here."""
        return 0.2

    async def exec(
        self,
        cmd: list[str],
        input: str | bytes | None = None,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        user: str | None = None,
        timeout: int | None = None,
        timeout_retry: bool = True,
        concurrency: bool = True,
    ) -> ExecResult[str]:
        """Runs a command, once. A timeout or a cancel kills it, with all its descendants."""
        await self._check_user(user)
        stdin = input.encode() if isinstance(input, str) else input
        async with _subprocess_slot(concurrency):
            if cmd and Path(cmd[0]).name == _TOOLS_PROGRAM:
                outcome = await self._run_tools_program(cmd, stdin, cwd, env or {}, timeout)
            else:
                limit = SandboxEnvironmentLimits.MAX_EXEC_OUTPUT_SIZE
                outcome = await _commands.run(
                    self.workspace,
                    cmd,
                    stdin=stdin,
                    cwd=cwd,
                    env=env,
                    timeout=timeout,
                    max_bytes=limit,
                )
        if outcome.timed_out:
            message = f"Command timed out after {timeout} seconds"
            raise SandboxTimeoutError(message, outcome.output, reason="command")
        if outcome.exit_code is None or isinstance(outcome.error, IsolationUnavailable):
            raise SandboxUnavailableError(outcome.output.strip())
        if outcome.is_cut:
            size = SandboxEnvironmentLimits.MAX_EXEC_OUTPUT_SIZE_STR
            raise OutputLimitExceededError(size, outcome.output)
        if outcome.error is None and outcome.exit_code == 126 and _never_ran(outcome):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), cmd[0])
        return ExecResult(outcome.exit_code == 0, outcome.exit_code, outcome.stdout, outcome.stderr)

    async def _check_user(self, user: str | None) -> None:
        if user is None:
            return
        if not self._own_names:
            self._own_names = (await _commands.run(self.workspace, "id -u; id -un")).stdout.split()
        if user not in self._own_names:
            message = f"Okami runs everything as the workspace's own user, not as {user!r}"
            raise SandboxUserUnsupportedError(message)

    async def _run_tools_program(
        self,
        cmd: list[str],
        request: bytes | None,
        cwd: str | None,
        env: dict[str, str],
        timeout: int | None,
    ) -> _commands.Outcome:
        """Runs Inspect's own program, which takes a request and gives its reply in JSON."""
        self._server_program = cmd[0]
        match _parse(request or b""):
            case {"method": "text_editor", "params": {"path": str(path)} as arguments}:
                await self._check_edit(os.path.join(cwd or "", path), arguments)
        env = env | {
            "INSPECT_SANDBOX_TOOLS_DIR": str(self._server_folder),
            # A reply past this size would come in pieces of base64, which redaction cannot read.
            "INSPECT_SANDBOX_JSON_RPC_RESPONSE_MAX_BYTES": str(2**62),
        }
        outcome = await _commands.run(
            self.workspace,
            cmd,
            stdin=request,
            cwd=cwd,
            env=env,
            timeout=timeout,
            max_bytes=_files.MAX_BYTES,
        )
        if (reply := _parse(outcome.stdout)) is None:
            return outcome
        return replace(outcome, stdout=json.dumps(await self._redact(reply)))

    async def _check_edit(self, path: str, arguments: dict[str, Any]) -> None:
        """Holds `text_editor` to the rules of the file calls, since the policy cannot see it."""
        try:
            shown = await _files.read(self.workspace, path)
        except PermissionError as error:
            raise ToolError(error.strerror or "") from error
        except OSError:
            return
        if arguments.get("command") == "create" and b"[redacted]" in shown:
            raise ToolError(f"{path} holds hidden secrets; change it with str_replace or insert")

    async def _redact(self, value: Any) -> Any:
        """JSON with each string redacted as the model will see it, free of escapes."""
        if isinstance(value, dict):
            return {key: await self._redact(item) for key, item in value.items()}
        if isinstance(value, list):
            return [await self._redact(item) for item in value]
        if isinstance(value, str):
            return await self.workspace.redact(value.encode(errors="replace").decode())
        return value

    async def write_file(
        self, file: str, contents: str | bytes, *, user: str | None = None
    ) -> None:
        """Writes a file. A line that was read with a secret hidden gets that secret back."""
        await self._check_user(user)
        data = contents.encode() if isinstance(contents, str) else contents
        await _files.write(self.workspace, file, data)

    @overload
    async def read_file(
        self, file: str, text: Literal[True] = True, *, user: str | None = None
    ) -> str: ...

    @overload
    async def read_file(
        self, file: str, text: Literal[False], *, user: str | None = None
    ) -> bytes: ...

    async def read_file(
        self, file: str, text: bool = True, *, user: str | None = None
    ) -> str | bytes:
        """A file's contents, with `[redacted]` in place of each secret."""
        await self._check_user(user)
        limits = SandboxEnvironmentLimits
        try:
            data = await _files.read(self.workspace, file, limits.MAX_READ_FILE_SIZE)
        except OSError as error:
            if error.errno == errno.EFBIG:
                raise OutputLimitExceededError(limits.MAX_READ_FILE_SIZE_STR, None) from error
            raise
        return data.decode() if text else data


def _subprocess_slot(is_wanted: bool) -> AbstractAsyncContextManager[object]:
    """A place among Inspect's `max_subprocesses`."""
    if not is_wanted:
        return nullcontext()
    return concurrency("subprocesses", max_subprocesses_context_var.get(), resizable=True)


def _never_ran(outcome: _commands.Outcome) -> bool:
    """Whether exit code 126 is about the program itself, and not one that it tried to run."""
    return outcome.stderr.startswith("okami: ")


def _parse(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None


def okami_tools(workspace: AnyWorkspace, tools: ToolSet = "processes") -> list[Tool]:
    """Okami's own tools, for servers, REPLs and terminals: `use_tools(okami_tools(…))`."""
    return [_tool(tool) for tool in tools_of(workspace, tools)]


def _tool(tool: OkamiTool) -> Tool:
    async def execute(**kwargs: Any) -> str:
        return await tool.call(**kwargs)

    parameters = ToolParams.model_validate(tool.schema)
    for name, parameter in parameters.properties.items():
        # Inspect demands a description of each.
        parameter.description = parameter.description or name
    return ToolDef(execute, tool.name, tool.description, parameters).as_tool()
