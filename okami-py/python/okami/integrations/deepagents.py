"""A sandbox for deepagents: `create_deep_agent(model, backend=OkamiSandbox(workspace))`."""

import base64
import errno
import posixpath
from collections.abc import Sequence
from threading import Lock

from deepagents.backends.protocol import (
    BackendProtocol,
    EditResult,
    ExecuteResponse,
    FileData,
    FileDownloadResponse,
    FileUploadResponse,
    LsResult,
    ReadResult,
    WriteResult,
)
from deepagents.backends.sandbox import MAX_BINARY_BYTES, BaseSandbox
from deepagents.backends.utils import (
    _get_backend_read_file_type,
    perform_string_replacement,
    slice_read_response,
)
from langchain_core.tools import BaseTool, StructuredTool

from .. import Error, NotFound
from . import _commands
from ._agent import AnyWorkspace, as_agent
from ._tools import ToolSet, tools_of

__all__ = ["OkamiSandbox", "okami_tools"]

_CODES = {
    errno.ENOENT: "file_not_found",
    errno.EACCES: "permission_denied",
    errno.EISDIR: "is_directory",
    errno.ENOTDIR: "invalid_path",
}


class OkamiSandbox(BaseSandbox):
    """Commands and files under Okami's policy, confinement and redaction.

    A command is killed after `timeout` seconds unless its call gives another, and 0 is no limit.
    A refused command has exit code 126, and a refused file operation has the reason as its error.
    Paths are absolute, and are those of this machine.
    """

    def __init__(
        self,
        workspace: AnyWorkspace,
        *,
        timeout: float = 120,
        max_bytes: int = _commands.MAX_BYTES,
    ) -> None:
        self.workspace = as_agent(workspace)
        self._timeout = timeout
        self._max_bytes = max_bytes
        # A model's calls run side by side, and two edits of one file must both last.
        self._editing = Lock()

    @property
    def id(self) -> str:
        """`okami:` and the workspace's folder."""
        return f"okami:{self.workspace.address or self.workspace.root}"

    def execute(self, command: str, *, timeout: int | None = None) -> ExecuteResponse:
        """Runs a bash command line. Its output is stdout, and then stderr."""
        return _response(self._run(command, timeout))

    async def aexecute(self, command: str, *, timeout: int | None = None) -> ExecuteResponse:
        """As `execute`. Cancelling it kills the command, with all its descendants."""
        limit, size = self._limit(timeout), self._max_bytes
        outcome = await _commands.run(self.workspace, command, timeout=limit, max_bytes=size)
        return _response(outcome)

    def _limit(self, timeout: float | None) -> float | None:
        return (self._timeout if timeout is None else timeout) or None

    def _run(self, command: str | Sequence[str], timeout: float | None) -> _commands.Outcome:
        limit = self._limit(timeout)
        try:
            done = self.workspace.sync.exec(command, timeout=limit, max_bytes=self._max_bytes)
        except Error as error:
            return _commands.refused(error)
        return _commands.ended(done, limit)

    def ls(self, path: str) -> LsResult:
        """A folder's entries. The base class would show a refusal as an empty folder."""
        folder = posixpath.join(self.workspace.sync.root, path, "")
        kinds = ["-type", "d", "-exec", "printf", r"%s/\000", "{}", "+", "-o", "-print0"]
        found = self._run(["find", folder, "-mindepth", "1", "-maxdepth", "1", *kinds], None)
        if found.exit_code != 0 or found.is_cut:
            return LsResult(error=f"Path '{path}': {found.stderr.strip()}")
        names = sorted(name.removeprefix(folder) for name in found.stdout.split("\0")[:-1])
        return LsResult(
            entries=[
                {"path": posixpath.join(path, name.strip("/")), "is_dir": name.endswith("/")}
                for name in names
            ]
        )

    # The base class reads and edits by scripts whose paths and contents travel as base64, where
    # neither the policy nor redaction can see them.

    def read(self, file_path: str, offset: int = 0, limit: int = 2000) -> ReadResult:
        """Lines of a file, with `[redacted]` in place of each secret."""
        try:
            data = self._read(file_path)
        except Error as error:
            return ReadResult(error=f"File '{file_path}': {_code(error)}")
        text = _text(data) if _get_backend_read_file_type(file_path) == "text" else None
        if text is None and len(data) > MAX_BINARY_BYTES:
            too_large = f"Binary file exceeds maximum preview size of {MAX_BINARY_BYTES} bytes"
            return ReadResult(error=f"File '{file_path}': {too_large}")
        if text is None:
            encoded = base64.b64encode(data).decode()
            return ReadResult(file_data=FileData(content=encoded, encoding="base64"))
        page = slice_read_response(FileData(content=text, encoding="utf-8"), offset, limit)
        if page.file_data is not None:
            page.file_data["content"] = page.file_data["content"].removesuffix("\n")
        return page

    def write(self, file_path: str, content: str) -> WriteResult:
        """Makes or replaces a file. A line that was read with a secret hidden gets it back."""
        try:
            with self._editing:
                self._write(file_path, content.encode())
        except (Error, UnicodeEncodeError) as error:
            return WriteResult(error=f"Failed to write file '{file_path}': {error}")
        return WriteResult(path=file_path)

    def edit(
        self, file_path: str, old_string: str, new_string: str, replace_all: bool = False
    ) -> EditResult:
        """Replaces text as `read` showed it. The file keeps its secrets and its line ends."""
        try:
            with self._editing:
                text = self._read(file_path).decode()
                if old_string not in text and _crlf(old_string) in text:
                    old_string, new_string = _crlf(old_string), _crlf(new_string)
                if not replace_all and old_string and (count := text.count(old_string)) > 1:
                    return EditResult(
                        error=f"Error: the text is there multiple times ({count}). "
                        "Give more of what is around it, or set replace_all."
                    )
                edited = perform_string_replacement(text, old_string, new_string, replace_all)
                if isinstance(edited, str):
                    return EditResult(error=edited)
                self._write(file_path, edited[0].encode())
        except NotFound:
            return EditResult(error=f"Error: File '{file_path}' not found")
        except (Error, UnicodeError) as error:
            return EditResult(error=f"Error editing file '{file_path}': {error}")
        return EditResult(path=file_path, occurrences=edited[1])

    # The protocol's own versions call the methods above, in a thread.
    als = BackendProtocol.als
    aread = BackendProtocol.aread
    awrite = BackendProtocol.awrite
    aedit = BackendProtocol.aedit

    def download_files(self, paths: list[str]) -> list[FileDownloadResponse]:
        """Each file's bytes, but for its secrets: memories and skills reach the model this way."""
        return [self._download(path) for path in paths]

    def upload_files(self, files: list[tuple[str, bytes]]) -> list[FileUploadResponse]:
        """Writes each file, as `write` does."""
        return [self._upload(path, data) for path, data in files]

    def _download(self, path: str) -> FileDownloadResponse:
        if not posixpath.isabs(path):
            return FileDownloadResponse(path, error="invalid_path")
        try:
            return FileDownloadResponse(path, self._read(path))
        except Error as error:
            return FileDownloadResponse(path, error=_code(error))

    def _upload(self, path: str, data: bytes) -> FileUploadResponse:
        if not posixpath.isabs(path):
            return FileUploadResponse(path, error="invalid_path")
        try:
            with self._editing:
                self._write(path, data)
        except Error as error:
            return FileUploadResponse(path, error=_code(error))
        return FileUploadResponse(path)

    def _read(self, path: str) -> bytes:
        return self.workspace.sync.read_file(path, redacted=True)

    def _write(self, path: str, data: bytes) -> None:
        self.workspace.sync.write_file(path, data, redacted=True)


def _response(outcome: _commands.Outcome) -> ExecuteResponse:
    return ExecuteResponse(outcome.output, outcome.exit_code, truncated=outcome.is_cut)


def _code(error: Error) -> str:
    """deepagents' word for a failure of the system, or else Okami's own reason."""
    return _CODES.get(error.errno or 0, str(error))


def _text(data: bytes) -> str | None:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None


def _crlf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", "\r\n")


def okami_tools(workspace: AnyWorkspace, tools: ToolSet = "processes") -> list[BaseTool]:
    """Okami's own tools, for servers, REPLs and terminals, as LangChain's."""
    return [
        StructuredTool(
            name=tool.name,
            description=tool.description,
            args_schema=tool.schema,
            func=tool.call_blocking,
            coroutine=tool.call,
        )
        for tool in tools_of(workspace, tools)
    ]
