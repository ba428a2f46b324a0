"""The dataclasses of results."""

from layout import docstring, indent
from parameters import declaration
from schemas import Field, Json, Types

BASES = [
    *("Output", "TerminalInfo", "ProcessInfo", "State"),
    *("CommandInfo", "LogPage", "BufferPage", "Position"),
]
"""A class with all the fields of one of these derives from it. Each comes before its own bases."""
DEFAULTS = {
    "Followed.text": '""',
    "Followed.count": "0",
    "Graph.text": "field(repr=False)",
    "Graph.mermaid": "field(repr=False)",
}

POLICY_CHECK = '''
def check(self, cmd: Command, cwd: StrPath = ".") -> None:
    """Raises `PolicyDenied` if it would refuse the command in `cwd`. It runs nothing."""
    call(LIBRARY, "check", {"cmd": cmd, "cwd": cwd, **vars(self)})
'''


def dataclasses(types: Types, policy: list[Json]) -> str:
    """One for each class that `types` has used. `policy` has a `SandboxPolicy`'s parameters."""
    classes: dict[str, dict[str, Field]] = {}
    while missing := [name for name in types.used if name not in classes]:
        classes |= {name: types.fields(types.used[name]) for name in missing}
    sources = []
    for name in sorted(classes, key=lambda name: (len(classes[name]), name)):
        docs = docstring(types.used[name]["description"].split("\n\n")[:1], 1)
        is_policy = name == "SandboxPolicy"
        sources.append(_policy(docs, policy) if is_policy else _result(name, docs, classes))
    return "\n\n".join(sources)


def _result(name: str, docs: str, classes: dict[str, dict[str, Field]]) -> str:
    own, bases = dict(classes[name]), []
    for base in BASES:
        fits = all(
            key in classes[name] and classes[name][key].annotation == field.annotation
            for key, field in classes[base].items()
        )
        if base != name and fits and len(classes[base]) < len(classes[name]):
            bases += [base] if own.keys() & classes[base] else []
            own = {key: field for key, field in own.items() if key not in classes[base]}
    body = "".join(_field(name, key, field) for key, field in own.items())
    head = f"class {name}({', '.join(bases)})" if bases else f"class {name}"
    return f"@dataclass(frozen=True, kw_only=True)\n{head}:\n" + indent(f"{docs}\n{body}")


def _field(owner: str, name: str, field: Field) -> str:
    line, container = f"{name}: {field.annotation}", field.annotation.partition("[")[0]
    if f"{owner}.{name}" in DEFAULTS:
        line += f" = {DEFAULTS[f'{owner}.{name}']}"
    elif not field.required and line.endswith("| None"):
        line += " = None"
    elif not field.required and container in ("list", "dict"):
        line += f" = field(default_factory={container})"
    elif not field.required:
        line += " | None = None"
    return line + "\n" + docstring(field.docs.split("\n\n"), 1)


def _policy(docs: str, parameters: list[Json]) -> str:
    """It is an argument too, so each field has a default."""
    first, *rest = (
        f"{declaration(one)}\n{docstring(one['description'].splitlines(), 1)}" for one in parameters
    )
    body = f"{docs}\n{first}_: KW_ONLY\n{''.join(rest)}{POLICY_CHECK}"
    return f"@dataclass(frozen=True)\nclass SandboxPolicy:\n{indent(body)}"
