"""Writes the package's typed modules from `okami operations`, which it reads on stdin.

With `--check` it writes nothing, and fails if one of them is stale.
"""

import json
import sys
from pathlib import Path
from typing import Any

import classes
from layout import module
from results import dataclasses
from schemas import Types

PACKAGE = Path(__file__).parent.parent / "python/okami"

STANDARD = {
    "": ["builtins"],
    "collections.abc": ["Mapping", "Sequence"],
    "dataclasses": ["KW_ONLY", "dataclass", "field"],
    "datetime": ["datetime"],
    "pathlib": ["Path"],
    "signal": ["Signals"],
    "typing": ["Any", "Literal", "overload"],
    "uuid": ["uuid4"],
}
ARGUMENTS = [
    *("Command", "Place", "Stdin", "StrPath", "ToolFormat"),
    *("as_bytes", "command_id", "fields_of", "row_and_col", "signal_name", "stdin_bytes"),
]

AIO_DOCS = """Okami for asyncio: the same classes, with methods to await.

A call that waits holds no thread. Cancelling its task ends the waiting and leaves the job alone,
except that of `exec`. Results and exceptions are those of `okami`.
"""


def modules(catalog: dict[str, Any]) -> dict[str, str]:
    operations, types = catalog["operations"], Types(catalog["types"])
    blocking, awaited = classes.blocking(operations, types), classes.awaited(operations, types)
    policy = next(one["parameters"] for one in operations if one["name"] == "with_policy")
    results = dataclasses(types, policy)
    of_results = {"._arguments": ARGUMENTS, "._bridge": ["LIBRARY", "call"]}
    of_handles = {
        "._arguments": ARGUMENTS,
        "._bridge": ["LIBRARY", "Stream", "Wrapper", "call", "wrap", "wrap_optional"],
        "._cell": ["Cell"],
        "._decode": ["decode", "decode_cells", "decode_either", "decode_optional"],
        "._keeper": ["choose_keeper"],
        "._results": sorted(types.used),
    }
    of_aio = {
        ".": ["_bridge", "_handles"],
        "._arguments": ARGUMENTS,
        "._awaiting": ["Face", "Stream", "call"],
        "._bridge": ["wrap", "wrap_optional"],
        "._decode": ["decode", "decode_either"],
        "._handles": ["Screen"],
        "._keeper": ["choose_keeper"],
        "._results": sorted(types.used),
    }
    return {
        "_results.py": module("The results of operations.", [STANDARD, of_results], results),
        "_handles.py": module("The classes whose methods block.", [STANDARD, of_handles], blocking),
        "aio.py": module(AIO_DOCS, [STANDARD, of_aio], awaited),
    }


for name, source in modules(json.load(sys.stdin)).items():
    if "--check" not in sys.argv:
        (PACKAGE / name).write_text(source)
    elif (PACKAGE / name).read_text() != source:
        sys.exit(f"okami/{name} is stale; run scripts/generate-python")
