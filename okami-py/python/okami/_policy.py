"""The sandbox policy, and the settings that hold one."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Literal

from ._bridge import Command, StrPath, library


@dataclass(frozen=True)
class SandboxPolicy:
    """What may run, and where. Its values are checked when it is used."""

    mode: Literal["read-only", "normal", "yolo"] = "normal"
    _: KW_ONLY
    backend: Literal["local", "masked", "docker"] = "local"
    protect: Sequence[str] = ()
    """Globs of more paths to protect."""
    allow: Sequence[str] = ()
    """Globs of paths to exempt."""
    image: str | None = None
    """For `docker`, as are `network` and `memory_mb`."""
    network: bool = False
    memory_mb: int | None = None

    def check(self, cmd: Command, cwd: StrPath = ".") -> None:
        """Raises `PolicyDenied` if it would refuse the command in `cwd`. It runs nothing."""
        library._call("check", cmd=cmd, cwd=cwd, **vars(self))


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What a workspace's settings files say."""

    ttl: float
    """The seconds for which a finished process is kept."""
    max_log_bytes: int
    sandbox: SandboxPolicy
    warnings: list[str]
    """What the files say that has no effect. Show these to the person."""
    files: list[Path]
