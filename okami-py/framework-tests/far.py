"""A real sshd whose logins see a folder that the host does not, as another machine would."""

import os
import subprocess
from pathlib import Path
from shlex import quote

import okami

# The tester may have no account, and ssh needs one.
SSH = """#!/bin/sh
exec unshare -Urm sh -c '
  mount --bind "$0/passwd" /etc/passwd && mount --bind "$0/hidden" "$0/seen" &&
  exec unshare --map-user={user} --map-group={group} "$0/ssh/bin/ssh" "$@"' {folder} "$@"
"""


class Far:
    """Its `bin` must be first on `PATH`."""

    def __init__(self, folder, programs):
        self.folder, self.bin = folder, folder / "bin"
        for name in ("bin", "hidden", "seen"):
            (folder / name).mkdir()
        user, group = os.getuid(), os.getgid()
        (folder / "passwd").write_text(f"tester:*:{user}:{group}::{Path.home()}:/bin/sh\n")
        subprocess.run(["private-ssh", folder / "ssh", programs], check=True)
        script = SSH.format(user=user, group=group, folder=quote(str(folder)))
        (self.bin / "ssh").write_text(script)
        (self.bin / "ssh").chmod(0o755)

    def open(self, name):
        (self.folder / "hidden" / name).mkdir()
        workspace = okami.Workspace.remote(f"ssh://far{self.folder}/seen/{name}")
        assert not workspace.root.exists()
        return workspace

    def real_folder(self, workspace):
        """Where the host can see its files."""
        return self.folder / "hidden" / workspace.root.name if workspace.address else workspace.root
