#!/usr/bin/env python3
"""Fails on an import circle in a crate, or on a type with inherent `impl` blocks in several files.

Usage: scripts/check_structure.py [CRATE…]

A path counts as an import of the module that defines the item, through any re-exports. Circles are
sought in each folder, among its files, its `mod.rs` and its subfolders taken whole. Tests do not
count. It reads source as rustfmt leaves it, and compiles nothing.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Name = tuple[str, ...]

COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\bb?r(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""",
    re.DOTALL,
)
TEST_ITEM = re.compile(
    r"^#\[cfg\((?:test|fuzzing)\)\]\n.*?^(?:\}|\S[^\n]*;)$", re.DOTALL | re.MULTILINE
)
USE = re.compile(r"(pub(?:\([^)]*\))? )?\buse ([^;]+);")
PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")
INHERENT_IMPL = re.compile(r"^impl(?:<.*?>)? ([\w:]+)(?:<.*>)?(?: \{|$)", re.MULTILINE)


@dataclass
class Module:
    file: Path
    code: str
    """Without comments, literals, tests and `use` lines."""
    imports: dict[str, Name]
    """The path that each name of a `use` line stands for."""
    uses: list[Name]
    """Every path in the code and in its `use` lines, but for re-exports."""


def flatten(tree: str) -> Iterator[tuple[str, Name]]:
    """Each name that the tree of a `use` brings in, with its path."""
    tree = re.sub(r"\s+", "", tree.replace(" as ", "="))
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        paths = ",".join(group[1] + part for part in group[2].split(",") if part)
        tree = tree[: group.start()] + paths + tree[group.end() :]
    for entry in tree.split(","):
        path, _, alias = entry.partition("=")
        parts = tuple(path.removesuffix("::self").split("::"))
        yield alias or parts[-1], parts


def read_module(file: Path) -> Module:
    code = TEST_ITEM.sub("", COMMENT_OR_LITERAL.sub("", file.read_text()))
    module = Module(file, USE.sub("", code), {}, [])
    for visibility, tree in USE.findall(code):
        # A macro's `use $crate::…` belongs to wherever that expands.
        for name, path in flatten(tree) if "$" not in tree else ():
            module.imports[name] = path
            if not visibility or re.search(rf"\b{re.escape(name)}\b", module.code):
                module.uses.append(path)
    module.uses += (tuple(path.split("::")) for path in PATH.findall(module.code))
    return module


def read_crate(source: Path) -> dict[Name, Module]:
    modules = {}
    for file in sorted(source.rglob("*.rs")):
        name = file.relative_to(source).with_suffix("").parts
        if "tests" not in name:
            is_root = name[-1] == "mod" or name in [("lib",), ("main",)]
            modules[name[:-1] if is_root else name] = read_module(file)
    return modules


def resolve(
    modules: dict[Name, Module], at: Name, path: Name
) -> tuple[Name, str] | None:
    """The module that `path`, written in `at`, leads to, and the item there. `None` for another crate."""
    start = at
    for index, part in enumerate(path):
        imported = modules[at].imports.get(part)
        if part in ("crate", "super", "self"):
            at = {"crate": (), "super": at[:-1], "self": at}[part]
        elif (*at, part) in modules:
            at = (*at, part)
        elif imported and imported[0] != part:
            return resolve(modules, at, imported + path[index + 1 :])
        else:
            return None if imported else (at, part)
    return None if at == start else (at, "")


def circles(modules: dict[Name, Module]) -> Iterator[str]:
    # For each folder, what each of its entries imports of the others.
    folders: dict[Name, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for name, module in modules.items():
        for target, item in filter(
            None, (resolve(modules, name, path) for path in module.uses)
        ):
            # Naming a folder is not yet using what its `mod.rs` defines.
            if target != name and item:
                pairs = list(zip((*name, "mod.rs"), (*target, "mod.rs"), strict=False))
                depth = next(
                    depth
                    for depth, (ours, theirs) in enumerate(pairs)
                    if ours != theirs
                )
                folders[name[:depth]][pairs[depth][0]].add(pairs[depth][1])
    for folder, imports in sorted(folders.items()):
        try:
            TopologicalSorter(
                {one: sorted(imports[one]) for one in sorted(imports)}
            ).prepare()
        except CycleError as error:
            circle = " → ".join(reversed(error.args[1]))
            yield f"{modules[folder].file.parent}: imports go in a circle: {circle}"


def spread_types(modules: dict[Name, Module]) -> Iterator[str]:
    files: dict[tuple[Name, str], set[Path]] = defaultdict(set)
    for name, module in modules.items():
        for path in INHERENT_IMPL.findall(module.code):
            if defined := resolve(modules, name, tuple(path.split("::"))):
                files[defined].add(module.file)
    for (home, item), found in sorted(files.items()):
        if len(found) > 1:
            names = ", ".join(sorted(file.name for file in found))
            yield f"{modules[home].file}: {item} has impl blocks in {names}"


def main() -> int:
    manifests = Path(__file__).parent.parent.glob("okami-*/Cargo.toml")
    crates = [Path(crate) for crate in sys.argv[1:]] or [it.parent for it in manifests]
    faults = []
    for crate in sorted(crates):
        modules = read_crate(crate / "src")
        faults += (
            [*circles(modules), *spread_types(modules)]
            if modules
            else [f"{crate}: no source"]
        )
    print(*faults, sep="\n", end="\n" if faults else "")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
