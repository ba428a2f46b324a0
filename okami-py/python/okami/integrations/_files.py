"""Files for a model: read with secrets hidden, written with them put back, and Python's errors.

An adapter cannot tell whether the host or a model will read what it returns, so it always hides.
"""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import Disconnected, Error, Internal, InvalidArgument, Io, LimitExceeded, aio

MAX_BYTES = 256 * 1024 * 1024
"""The largest file that is read, unless a framework has a limit of its own."""


def os_error(error: Error, path: str) -> OSError:
    """The built-in exception that frameworks expect. Any refusal is a `PermissionError`."""
    kinds = {
        LimitExceeded: errno.EFBIG,
        InvalidArgument: errno.EINVAL,
        Io: errno.EIO,
        Disconnected: errno.ECONNRESET,
    }
    return OSError(error.errno or kinds.get(type(error), errno.EACCES), str(error), path)


@contextmanager
def os_errors(path: str) -> Iterator[None]:
    """Raises Okami's errors about `path` as built-in ones."""
    try:
        yield
    except Internal:
        raise
    except Error as error:
        raise os_error(error, path) from error


async def is_folder(workspace: aio.Workspace, path: Path) -> bool:
    """Whether a folder is there, on the workspace's machine. One out of reach has none."""
    if workspace.address is None:
        return path.is_dir()
    try:
        await workspace.read_file(path, max_bytes=0)
    except Error as error:
        return error.errno == errno.EISDIR
    return False


async def read(workspace: aio.Workspace, path: str, max_bytes: int = MAX_BYTES) -> bytes:
    """A file's bytes, but for its secrets."""
    with os_errors(path):
        return await workspace.read_file(path, redacted=True, max_bytes=max_bytes)


async def write(workspace: aio.Workspace, path: str, data: bytes) -> None:
    """Stores what may have come from `read`, and never a mark in place of a secret."""
    with os_errors(path):
        await workspace.write_file(path, data, redacted=True)
