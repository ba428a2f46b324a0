"""A host whose model starts a REPL and a long command. It is killed while it waits for that."""

import sys

from pytest_socket import disable_socket

import okami
from loops import drive, load

disable_socket(allow_unix_socket=True)
loop = load(sys.argv[1])
drive(
    loop,
    okami.Workspace("."),
    ("process_start", {"cmd": "python3 -q", "name": "repl", "interactive": True}),
    ("process_wait", {"id": "repl", "pattern": ">>>"}),
    ("process_write", {"id": "repl", "data": "kept = 6 * 7", "wait": 60}),
    loop.shell("touch begun; until [ -e go ]; do sleep 0.05; done; echo built $((1+1)); exit 7"),
)
