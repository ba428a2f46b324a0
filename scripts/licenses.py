#!/usr/bin/env python3
"""Prints the licences of all that others wrote and that a release has in it.

Usage: scripts/licenses.py

That is the crates, the packages of the web page, Rust's standard library and, on Linux, the glibc
in the static program. It fails on a licence that is not known to ask for a notice only.
"""

import html
import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SHIPPED = ["okami-cli", "okami-c", "okami-py", "okami-node"]
PERMISSIVE = {
    "MIT",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "ISC",
    "OFL-1.1",
    "Ubuntu-font-1.0",
    "Unicode-3.0",
    "Zlib",
}
LICENSE_FILE = re.compile("licen[cs]e|copying|copyright|notice", re.IGNORECASE)

Notice = tuple[str, str]
"""What it is for, and its text."""

GLIBC = """The `okami` program is linked statically to the GNU C Library, which is under the GNU
Lesser General Public License, version 2.1 or later. The shared libraries do not contain it.

To get the source of this very version: apt-get source glibc={version}
The project's own address is https://www.gnu.org/software/libc/.

You may change that library and link Okami to your version. Okami's whole source is free, and
`cargo build --release` links it to the libc.a that the C compiler finds. With OKAMI_LINK=dynamic in
the environment, it uses the system's shared library instead.
"""


def output(*command: str, cwd: Path = ROOT) -> str:
    return subprocess.check_output(command, cwd=cwd, text=True)


def is_permissive(expression: str) -> bool:
    """Whether each part of an SPDX expression leaves a choice that asks for a notice only."""
    parts = re.sub(r"[()]| WITH \S+", "", expression).split(" AND ")
    return all(PERMISSIVE.intersection(re.split(" OR | ?/ ?", part)) for part in parts)


def notices(package: dict[str, Any], folder: Path) -> Iterator[Notice]:
    """Those of a package, as Cargo or npm describes it."""
    expression = package.get("license") or ""
    name = f"{package['name']} {package['version']} ({expression})"
    if not is_permissive(expression):
        sys.exit(f"licenses: {name} has a licence that this script does not know")
    files = [it for it in sorted(folder.iterdir()) if LICENSE_FILE.match(it.name)]
    texts = [file.read_text("utf-8") for file in files if file.is_file()]
    if not texts and "MIT" in expression and package.get("authors"):
        terms = (ROOT / "LICENSE-MIT").read_text("utf-8")
        terms = terms[terms.index("Permission is hereby") :]
        texts = [f"By {', '.join(package['authors'])}, under these terms:\n\n{terms}"]
    texts += [it.read_text("utf-8") for it in sorted(folder.glob("fonts/*.txt"))]
    if not texts:
        sys.exit(f"licenses: {name} has no licence file in {folder}")
    return ((name, text) for text in texts)


def crates() -> Iterator[Notice]:
    tree = [
        "cargo",
        "tree",
        "--quiet",
        "--locked",
        "--edges=normal,no-proc-macro",
        "--prefix=none",
    ]
    lines = output(*tree, *(f"--package={name}" for name in SHIPPED)).splitlines()
    linked = {tuple(line.split()[:2]) for line in lines}
    metadata = ["cargo", "metadata", "--quiet", "--locked", "--format-version=1"]
    for crate in json.loads(output(*metadata, "--filter-platform=host-tuple"))[
        "packages"
    ]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            yield from notices(crate, Path(crate["manifest_path"]).parent)


def page_packages() -> Iterator[Notice]:
    with TemporaryDirectory() as scratch:
        for name in ["package.json", "package-lock.json"]:
            shutil.copy(ROOT / "okami-cli/page" / name, scratch)
        flags = [
            "--silent",
            "--omit=dev",
            "--omit=optional",
            "--ignore-scripts",
            "--prefer-offline",
        ]
        output("npm", "ci", *flags, cwd=Path(scratch))
        for package in json.loads(output("npm", "query", ":root *", cwd=Path(scratch))):
            # That one is from React's repository, and points to its licence file.
            folder = package["path"].replace("/react-compiler-runtime", "/react")
            yield from notices(package, Path(folder))


def standard_library() -> Iterator[Notice]:
    docs = Path(output("rustc", "--print", "sysroot").strip(), "share/doc/rust")
    page = (docs / "COPYRIGHT-library.html").read_text("utf-8")
    text = html.unescape(re.sub("<[^>]*>", "", page))
    yield "Rust's standard library", re.sub(r"\n\s*\n", "\n\n", text)


def glibc() -> Iterator[Notice]:
    if sys.platform == "linux":
        if not shutil.which("dpkg-query"):
            sys.exit("licenses: the notices of glibc are taken from Debian or Ubuntu")
        version = output(
            "dpkg-query", "--show", "--showformat=${source:Version} ", "libc6-dev"
        )
        version = version.split()[0]
        files = [
            "/usr/share/doc/libc6-dev/copyright",
            "/usr/share/common-licenses/LGPL-2.1",
        ]
        texts = [
            GLIBC.format(version=version),
            *(Path(it).read_text("utf-8") for it in files),
        ]
        yield f"glibc {version} (LGPL-2.1-or-later)", "\n".join(texts)


def main() -> None:
    holders: dict[str, list[str]] = defaultdict(list)
    for name, text in [*glibc(), *crates(), *page_packages(), *standard_library()]:
        holders[text.strip("\n")].append(name)
    print("Okami contains the work of others, under these terms.")
    for text, names in holders.items():
        print("", "=" * 79, *names, "-" * 79, text, sep="\n")


if __name__ == "__main__":
    main()
