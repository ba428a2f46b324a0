"""The class for each kind of handle, and what Python adds to the operations."""

from layout import docstring, indent
from methods import Method
from schemas import Json, Types

DOCS = {
    "screen": "What a terminal would show for the bytes that a program wrote.",
    "viewer": """The person's side of a terminal: output to draw, and a way to send their keys.

        Iterate over it for the output. One thread can read while another sends. It detaches at the
        end of a `with` block, or when it is collected.""",
    "session": """A child on a terminal or pipes. No policy judges it, and nothing in it is redacted.

        It is killed, with its descendants, at the end of a `with` block or when it is collected.""",
    "process": """A process, from `Workspace.start` or `Workspace.process`.

        Dropping it leaves the process be. The end of a `with` block kills it.""",
    "terminal": """A named shell, from `Workspace.terminal`. It follows its name across restarts.

        Dropping it leaves the shell be. The end of a `with` block closes it.""",
    "toolbox": """One model's conversation with the tools, from `Workspace.toolbox`.

        A result is the status, an empty line, and the output that this toolbox has not yet given.""",
    "workspace": """A folder whose processes are supervised, as the human or an agent sees it.

        Any thread can use it. The end of a `with` block calls `end_ephemeral`.""",
}
CONSTRUCTORS = {"screen": "screen", "session": "session", "workspace": "open"}
AT_EXIT = {
    "viewer": "detach",
    "session": "kill",
    "process": "kill",
    "terminal": "close",
    "workspace": "end_ephemeral",
}
REPRS = {
    "process": "{self.id}",
    "terminal": "{self.name!r}",
    "workspace": "{self.address or str(self.root)!r} as {self.actor}",
}
LEFT_OUT = {"open_terminal", "output", "read_graph", "with_keeper"}
"""Python has `terminal`, iteration, `graph` and `keeper=` for these."""

VIEWER = """\
def __iter__(self) -> Stream[bytes]:
    return Stream(bytes, call(self._handle, "output", {}))
"""
AWAITED_VIEWER = '''\
async def read(self, timeout: float | None = None) -> bytes | None:
    """As `okami.Viewer.read`. A cancelled read loses no bytes."""
    data, has_ended = await self.__aiter__()._step(timeout)
    return None if has_ended else data or b""

def __aiter__(self) -> Stream[bytes]:
    return Stream(self.sync.__iter__())
'''
AWAITED_TOOLBOX = '''\
async def call(
    self, name: str, arguments: Mapping[str, Any] | None = None, *, call_id: str | None = None
) -> str:
    """As `okami.Toolbox.call`. What a cancelled call would have shown comes in a later one."""
    call_id = call_id or uuid4().hex
    asked: dict[str, object] = {"name": name, "arguments": arguments, "call_id": call_id}
    try:
        text: str = await call(self.sync._handle, "call", asked)
    except BaseException:
        self.retract(call_id)
        raise
    return text
'''
AWAITED_WORKSPACE = '''\
def __init__(
    self, folder: StrPath | _handles.Workspace = ".", *, keeper: StrPath | None = None
) -> None:
    """Opens a folder as the human, or wraps an `okami.Workspace` as it is."""
    kind = _handles.Workspace
    super().__init__(folder if isinstance(folder, kind) else kind(folder, keeper=keeper))

@classmethod
def discover(cls, folder: StrPath | None = None, *, keeper: StrPath | None = None) -> Workspace:
    """As `okami.Workspace.discover`."""
    return cls(_handles.Workspace.discover(folder, keeper=keeper))

@classmethod
async def remote(cls, address: str) -> Workspace:
    """As `okami.Workspace.remote`."""
    handle = await call(_bridge.LIBRARY, "remote", {"address": address})
    return cls(wrap(_handles.Workspace, handle))
'''
AWAITED_INSTALL = '''\
async def install(address: str, *, keeper: StrPath | None = None) -> str:
    """As `okami.install`."""
    asked: dict[str, object] = {"address": address, "keeper": choose_keeper(keeper)}
    return await call(_bridge.LIBRARY, "install", asked)
'''


def _methods(kind: str, operations: list[Json], types: Types) -> dict[str, Method]:
    own = (one for one in operations if one["on"] == kind and one["name"] not in LEFT_OUT)
    return {one["name"]: Method(one, types) for one in own}


def blocking(operations: list[Json], types: Types) -> str:
    """The classes of `okami`, and its functions."""
    library, sources = _methods("library", operations, types), []
    for kind, docs in DOCS.items():
        name, members = kind.title(), [docstring(docs.split("\n\n"), 1)]
        if kind in CONSTRUCTORS:
            make = library[CONSTRUCTORS[kind]]
            body = make.body("call", "LIBRARY", "self._handle = {}")
            members.append(make.function("def __init__", ["self"], "None", body))
        if kind == "workspace":
            for find in (library["discover"], library["remote"]):
                body = find.body("call", "LIBRARY", "return wrap(cls, {})")
                opener = find.function(f"def {find.name}", ["cls"], name, body)
                members.append(f"@classmethod\n{opener}")
        members += [method.blocking() for method in _methods(kind, operations, types).values()]
        members += [VIEWER] * (kind == "viewer")
        if kind in AT_EXIT:
            members.append(f"def __enter__(self) -> {name}:\n    return self\n")
            members.append(f"def __exit__(self, *_: object) -> None:\n    self.{AT_EXIT[kind]}()\n")
        if kind in REPRS:
            members.append(
                f'def __repr__(self) -> str:\n    return f"<okami.{name} {REPRS[kind]}>"\n'
            )
        sources.append(f"class {name}(Wrapper):\n" + indent("\n".join(members)))
    for one in (library["tools"], library["install"]):
        body = one.body("call", "LIBRARY", "return {}")
        sources.append(one.function(f"def {one.name}", [], one.returns, body))
    return "\n\n".join(sources)


def awaited(operations: list[Json], types: Types) -> str:
    """The classes of `okami.aio`."""
    sources = []
    kinds = [kind for kind in DOCS if kind != "screen"]
    for kind in kinds:
        name, methods = kind.title(), _methods(kind, operations, types)
        members = [f'"""An `okami.{name}` to await. `aio.{name}(blocking)` wraps one."""\n']
        members += [AWAITED_WORKSPACE] * (kind == "workspace")
        if kind == "viewer":
            del methods["read"]
            members.append(AWAITED_VIEWER)
        if kind == "toolbox":
            del methods["call"]
            members.append(AWAITED_TOOLBOX)
        members += [method.awaited() for method in methods.values()]
        if end := AT_EXIT.get(kind):
            # That one does not wait, and so no cancellation can skip it.
            ending = f"self.sync.{end}()" if kind == "workspace" else f"await self.{end}()"
            members.append(f"async def __aenter__(self) -> {name}:\n    return self\n")
            members.append(f"async def __aexit__(self, *_: object) -> None:\n    {ending}\n")
        sources.append(f"class {name}(Face[_handles.{name}]):\n" + indent("\n".join(members)))
    public = sorted([*map(str.title, kinds), "Stream", "install"])
    names = ", ".join(f'"{name}"' for name in public)
    return "\n\n".join([f"__all__ = [{names}]\n", *sources, AWAITED_INSTALL])
