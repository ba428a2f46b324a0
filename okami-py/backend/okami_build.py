"""maturin's build backend, plus the `okami` command, which maturin leaves out of a module's wheel.

`OKAMI_BUILD_PROFILE` names the Cargo profile for both. It is `release` by default.
"""

import base64
import hashlib
import json
import os
import stat
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import maturin  # type: ignore[import-not-found, import-untyped, unused-ignore]

Settings = Mapping[str, Any] | None

get_requires_for_build_wheel = maturin.get_requires_for_build_wheel
get_requires_for_build_editable = maturin.get_requires_for_build_editable
prepare_metadata_for_build_wheel = maturin.prepare_metadata_for_build_wheel
prepare_metadata_for_build_editable = maturin.prepare_metadata_for_build_editable
get_requires_for_build_sdist = maturin.get_requires_for_build_sdist
build_sdist = maturin.build_sdist


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    """Builds the wheel, and returns its file name."""
    return _build(maturin.build_wheel, wheel_directory, config_settings, metadata_directory)


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    """As `build_wheel`, for `pip install -e`."""
    return _build(maturin.build_editable, wheel_directory, config_settings, metadata_directory)


def _build(build: Callable[..., str], folder: str, settings: Settings, metadata: str | None) -> str:
    profile = ["--profile", os.environ.get("OKAMI_BUILD_PROFILE") or "release"]
    # Else maturin leaves a copy of the wheel, with no command in it, under `target/`.
    with TemporaryDirectory() as scratch:
        arguments = [*maturin.get_maturin_pep517_args(settings), *profile, "--out", scratch]
        name = build(folder, {"maturin.build-args": arguments}, metadata)
    _add_command(Path(folder, name), _build_command(profile))
    return name


def _build_command(profile: list[str]) -> bytes:
    # With the module's package and features, Cargo reuses all that it has compiled for that.
    packages = ["-p", "okami-py", "-p", "okami-cli", "--features", "okami-py/wheel"]
    cargo = ["cargo", "build", "--bin", "okami", "--message-format", "json-render-diagnostics"]
    messages = subprocess.check_output([*cargo, *packages, *profile]).splitlines()
    (path,) = filter(None, (json.loads(message).get("executable") for message in messages))
    return Path(path).read_bytes()


def _add_command(wheel: Path, command: bytes) -> None:
    with ZipFile(wheel) as archive:
        entries = [(entry, archive.read(entry)) for entry in archive.infolist()]
    (record,) = (entry for entry, _ in entries if entry.filename.endswith(".dist-info/RECORD"))
    script = ZipInfo(record.filename.replace(".dist-info/RECORD", ".data/scripts/okami"))
    script.external_attr = (stat.S_IFREG | 0o755) << 16
    digest = base64.urlsafe_b64encode(hashlib.sha256(command).digest()).rstrip(b"=").decode()
    line = f"{script.filename},sha256={digest},{len(command)}\n".encode()
    with ZipFile(wheel, "w") as archive:
        for entry, data in [(script, command), *entries]:
            archive.writestr(entry, line + data if entry is record else data, ZIP_DEFLATED)
