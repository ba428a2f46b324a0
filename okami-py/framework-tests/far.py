"""A real sshd whose logins see a folder that the host does not, as another machine would."""

import os
import shutil
import subprocess
from pathlib import Path
from shlex import quote

import okami

# The tester may have no account, and ssh needs one.
INSIDE = """#!/bin/sh
exec unshare -Urm sh -c '
  mount --bind "$0/passwd" /etc/passwd && mount --bind "$0/hidden" "$0/seen" &&
  exec unshare --map-user={user} --map-group={group} "$@"' {folder} {program} "$@"
"""


class Far:
    """Its `bin` must be first on `PATH`."""

    def __init__(self, folder, programs):
        self.folder, self.bin = folder, folder / "bin"
        for name in ("bin", "hidden", "seen"):
            (folder / name).mkdir()
        user, group = os.getuid(), os.getgid()
        (folder / "passwd").write_text(f"tester:*:{user}:{group}::{Path.home()}:/bin/sh\n")
        for program in (shutil.which("private-ssh"), f"{folder}/ssh/bin/ssh"):
            names = {"folder": quote(str(folder)), "program": quote(program)}
            wrapper = self.bin / Path(program).name
            wrapper.write_text(INSIDE.format(user=user, group=group, **names))
            wrapper.chmod(0o755)
        subprocess.run([self.bin / "private-ssh", folder / "ssh", programs], check=True)

    def open(self, name):
        (self.folder / "hidden" / name).mkdir()
        workspace = okami.Workspace.remote(f"ssh://far{self.folder}/seen/{name}")
        assert not workspace.root.exists()
        return workspace

    def real_folder(self, workspace):
        """Where the host can see its files."""
        return self.folder / "hidden" / workspace.root.name if workspace.address else workspace.root
