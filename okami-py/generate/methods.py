"""An operation as a method, to block on or to await."""

from layout import bracketed, docstring, indent
from parameters import argument, declaration
from schemas import Json, Types

POSITIONAL = {
    "attach": ["cols", "rows"],
    "buffer": ["offset", "limit"],
    "call": ["arguments"],
    "cancel": ["command"],
    "check": ["cwd"],
    "discover": ["folder"],
    "events": ["cursor"],
    "follow": ["lines"],
    "kill": ["grace"],
    "list": ["state"],
    "log": ["offset", "limit"],
    "open": ["folder"],
    "read": ["view", "timeout"],
    "run": ["timeout"],
    "screen": ["cols", "rows"],
    "screenshot": ["format"],
    "signal": ["signal"],
    "tail": ["lines"],
    "toolbox": ["tools"],
    "wait": ["command", "timeout"],
    "wait_events": ["cursor"],
    "wait_for": ["timeout"],
    "write": ["data"],
}
"""The optional parameters that need no keyword. They follow the required ones."""
WAITING = ["wait", "pattern", "quiet"]
"""With any of these, a write gives the second of its two results."""
STDIN = {"name": "stdin", "description": "Its input on a pipe; none by default. Text is UTF-8."}
PROPERTIES = {
    "workspace": ["root", "address", "actor"],
    "process": ["id"],
    "terminal": ["name"],
    "session": ["pid"],
    "screen": ["cols", "rows", "title", "frame", "cursor", "modes"],
}


class Method:
    """The pieces of source for one operation."""

    def __init__(self, operation: Json, types: Types) -> None:
        self.operation = operation
        self.name: str = operation["name"]
        self.returns, self.conversion = self._result(operation["result"], types)
        data = operation["bytes"]
        parameters = [one for one in operation["parameters"] if one["name"] != data]
        early = POSITIONAL.get(self.name, [])
        first = [one for one in parameters if one["required"]]
        first += [one for one in parameters if one["name"] in early]
        rest = [one for one in parameters if one not in first]
        self.documented = first + rest
        self.declared = [*map(declaration, first), *["*"] * bool(rest), *map(declaration, rest)]
        self.passed = [one["name"] for one in first] + [f"{it['name']}={it['name']}" for it in rest]
        self.arguments = [argument(one) for one in parameters]
        self.data = ""
        if data == "stdin":
            self.declared.insert(len(first) + 1, "stdin: Stdin | None = None")
            self.documented.insert(len(first), STDIN)
            self.data = ", stdin_bytes(stdin)"
        elif data:
            self.declared.insert(len(first), f"{data}: bytes | bytearray | memoryview")
            self.data = f', as_bytes({data}, "{self.name}")'
        if self.name == "with_policy":
            self.documented, self.passed = [], ["policy"]
            self.declared = ["policy: SandboxPolicy"]
            self.arguments = ['**fields_of(policy, SandboxPolicy, "with_policy")']

    def _result(self, result: Json, types: Types) -> tuple[str, str]:
        """Its type, and what makes that of the native module's reply, which is `{}`."""
        match result:
            case {"optional": {"handle": kind}}:
                return f"{kind.title()} | None", f"wrap_optional({kind.title()}, {{}})"
            case {"optional": inner}:
                returns, conversion = self._result(inner, types)
                return f"{returns} | None", conversion
            case {"either": both}:
                first, second = (self._result(one, types)[0] for one in both)
                return f"{first} | {second}", f"decode_either({first}, {second}, {{}})"
            case {"handle": kind}:
                return kind.title(), f"wrap({kind.title()}, {{}})"
            case {"stream": inner}:
                item = self._result(inner, types)[0]
                return f"Stream[{item}]", f"Stream({item}, {{}})"
            case {"cells": _}:
                return "list[Cell]", "decode_cells(Cell, {})"
            case {"bytes": _}:
                return "bytes", "{}"
        returns = types.annotation([result["json"]], self.name)
        kind = returns.removesuffix(" | None")
        item = kind.removeprefix("list[").removeprefix("dict[str, ").removesuffix("]")
        if item not in ["Path", *types.used]:
            return returns, "{}"
        # A workspace has a method of that name.
        decode = "decode" if kind == returns else "decode_optional"
        return returns.replace("list[", "builtins.list["), f"{decode}({kind}, {{}})"

    def function(self, head: str, first: list[str], returns: str, body: str) -> str:
        """`first` is what comes before its own parameters, such as `self`."""
        docs = self.operation["description"].splitlines()
        for one in self.documented:
            docs += [f"`{one['name']}`: {one['description']}"] * bool(one["description"])
        signature = bracketed(f"{head}(", first + self.declared, f") -> {returns}:", 1)
        return signature + indent(docstring(docs, 2) + body)

    def overloads(self, head: str) -> str:
        """For an operation with two results, the arguments that give each."""
        if "either" not in self.operation["result"]:
            return ""
        plain = [one for one in self.declared if one.partition(":")[0] not in WAITING]
        signatures = zip([plain, self.declared], self.returns.split(" | "), strict=True)
        return "".join(
            "@overload\n" + bracketed(f"{head}(", ["self", *declared], f") -> {returns}: ...", 1)
            for declared, returns in signatures
        )

    def body(self, call: str, on: str, last: str) -> str:
        """`last` is its last statement, with `{}` for the reply."""
        before, _, after = last.partition("{}")
        start, end = f'{before}{call}({on}, "{self.name}", {{', f"}}{self.data}){after}"
        return bracketed(start, self.arguments, end, 2)

    def last(self, conversion: str) -> str:
        return conversion if self.returns == "None" else f"return {conversion}"

    def blocking(self) -> str:
        body = self.body("call", "self._handle", self.last(self.conversion))
        head = f"def {self.name}"
        function = self.function(head, ["self"], self.returns, body)
        return self.overloads(head) + self._decorator() + function

    def awaited(self) -> str:
        """What makes only a workspace, a toolbox or a stream, and runs nothing, is not awaited."""
        on, made = self.operation["on"], self.operation["result"]
        # A screen never waits, and so is the same class for both.
        has_face = made.get("handle") not in (None, "screen") or "stream" in made
        face = f"{self.returns.partition('[')[0]}({{}})" if has_face else "{}"
        head = f"def {self.name}"
        if self._decorator():
            body = f"return self.sync.{self.name}\n"
        elif self.operation["effect"] != "runs" and (
            "stream" in made or made.get("handle") in ("workspace", "toolbox") or on == "toolbox"
        ):
            blocking = f"self.sync.{self.name}({', '.join(self.passed)})"
            body = f"return {face.format(blocking)}\n"
        else:
            conversion = self.conversion.replace("wrap(", "wrap(_handles.")
            conversion = face.format(conversion.replace("Stream(", "_bridge.Stream("))
            head = f"async {head}"
            body = self.body("await call", "self.sync._handle", self.last(conversion))
        signature = bracketed(f"{head}(", ["self", *self.declared], f") -> {self.returns}:", 1)
        docs = f'"""As `okami.{on.title()}.{self.name}`."""\n'
        return self.overloads(head) + self._decorator() + signature + indent(docs + body)

    def _decorator(self) -> str:
        return "@property\n" * (self.name in PROPERTIES.get(self.operation["on"], []))
