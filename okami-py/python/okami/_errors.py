"""One exception for each error code."""

import json


class Error(Exception):
    """A refusal or a failure. Its text names the cause and the way out."""

    code: str = "internal"
    """The kind of error, such as `not_found`."""
    rule: str | None = None
    """For `policy_denied`, the rule that refused, such as `env_file`."""
    path: str | None = None
    """For `policy_denied`, the path that the rule is about, if there is one."""
    approval: str | None = None
    """For `approval_required`, the id by which the person approves or denies the call."""
    errno: int | None = None
    """For a file or a `cwd` that the system has refused, its number for the cause."""
    written: int | None = None
    """For a write that failed part of the way, the bytes that were delivered."""

    def to_dict(self) -> dict[str, str | int]:
        """The `error` object of the JSON tools, to hand to a model."""
        details = {name: getattr(self, name) for name in ("rule", "path", "approval", "written")}
        given = {name: value for name, value in details.items() if value is not None}
        return {"code": self.code, "message": str(self), **given}


class InvalidArgument(Error):
    """An argument is missing or unknown, or has a bad type or value."""

    code = "invalid_argument"


class InvalidConfig(Error):
    """A settings file cannot be read, or holds a bad value."""

    code = "invalid_config"


class NotFound(Error):
    """There is no such process, terminal, command, node, workspace, tool or file."""

    code = "not_found"


class LimitExceeded(Error):
    """The request is past a stated limit."""

    code = "limit_exceeded"


class NotRunning(Error):
    """The process has ended, or no command runs to write to."""

    code = "not_running"


class NotInteractive(Error):
    """The process has no terminal to write to."""

    code = "not_interactive"


class NotOwner(Error):
    """An agent tried to change the graph, or something that it did not start."""

    code = "not_owner"


class HumanTyping(Error):
    """The person has, or may have, unfinished input in the terminal."""

    code = "human_typing"


class Busy(Error):
    """Something else is using the terminal."""

    code = "busy"


class SecretInput(Error):
    """The terminal is asking for a password."""

    code = "secret_input"


class PolicyDenied(Error):
    """The sandbox policy refuses. See `rule` and `path`."""

    code = "policy_denied"


class ApprovalRequired(Error):
    """The call waits for the person to approve it. See `approval`."""

    code = "approval_required"


class IsolationUnavailable(Error):
    """The policy's backend cannot start. Nothing has run."""

    code = "isolation_unavailable"


class Unreachable(Error):
    """The graph has no path from this agent to the terminal."""

    code = "unreachable"


class ReadOnly(Error):
    """The agent may only read this terminal."""

    code = "read_only"


class Disconnected(Error):
    """A remote workspace cannot be reached. The text says whether the call may have been done."""

    code = "disconnected"


class Interrupted(Error):
    """A wait was ended early. Ctrl-C and a cancelled task raise their own exceptions."""

    code = "interrupted"


class Io(Error):
    """The operating system refused, or a record is damaged. See `written`."""

    code = "io"


class Internal(Error):
    """Okami has a bug, such as a panic."""

    code = "internal"


_BY_CODE = {kind.code: kind for kind in Error.__subclasses__()}


def from_json(text: str) -> Error:
    """The exception for an `error` object."""
    fields = json.loads(text)
    error = _BY_CODE.get(fields["code"], Error)(fields.pop("message"))
    vars(error).update(fields)
    return error
