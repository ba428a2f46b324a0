"""Terminal and process supervision that an agent framework can embed.

    agent = okami.Workspace(".").agent("builder")
    server = agent.start("npm run dev", watch="Listening on")
    agent.terminal("main").run("make test").exit_code

Times are seconds, and a `timeout` of `None` waits for ever. Every wait releases the GIL and answers
Ctrl-C. Refusals and failures are subclasses of `Error`. `okami.aio` has the same for asyncio.
"""

from ._errors import (
    Busy,
    Error,
    HumanTyping,
    Internal,
    Interrupted,
    InvalidArgument,
    InvalidConfig,
    Io,
    IsolationUnavailable,
    LimitExceeded,
    NotFound,
    NotInteractive,
    NotOwner,
    NotRunning,
    PolicyDenied,
    ReadOnly,
    SecretInput,
    Unreachable,
)
from ._graph import Connection, Graph, Node, ScheduleInfo, ScheduleRun
from ._native import VERSION as __version__
from ._policy import SandboxPolicy, Settings
from ._process import Process
from ._results import (
    BufferPage,
    Cleaned,
    CommandInfo,
    CommandWaited,
    Event,
    EventPage,
    Followed,
    Listing,
    LogPage,
    Output,
    Position,
    ProcessInfo,
    Removal,
    State,
    TerminalInfo,
    TerminalText,
    Unreadable,
    Waited,
    Written,
)
from ._screen import Cell, Cursor, Modes, Screen
from ._session import Session
from ._stream import Stream
from ._terminal import Terminal
from ._tools import tools
from ._viewer import Viewer
from ._workspace import Workspace

__all__ = [
    "BufferPage",
    "Busy",
    "Cell",
    "Cleaned",
    "CommandInfo",
    "CommandWaited",
    "Connection",
    "Cursor",
    "Error",
    "Event",
    "EventPage",
    "Followed",
    "Graph",
    "HumanTyping",
    "Internal",
    "Interrupted",
    "InvalidArgument",
    "InvalidConfig",
    "Io",
    "IsolationUnavailable",
    "LimitExceeded",
    "Listing",
    "LogPage",
    "Modes",
    "Node",
    "NotFound",
    "NotInteractive",
    "NotOwner",
    "NotRunning",
    "Output",
    "PolicyDenied",
    "Position",
    "Process",
    "ProcessInfo",
    "ReadOnly",
    "Removal",
    "SandboxPolicy",
    "ScheduleInfo",
    "ScheduleRun",
    "Screen",
    "SecretInput",
    "Session",
    "Settings",
    "State",
    "Stream",
    "Terminal",
    "TerminalInfo",
    "TerminalText",
    "Unreachable",
    "Unreadable",
    "Viewer",
    "Waited",
    "Workspace",
    "Written",
    "__version__",
    "tools",
]
