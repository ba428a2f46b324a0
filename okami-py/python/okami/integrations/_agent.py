"""Who an adapter acts as."""

from .. import Workspace, aio

AnyWorkspace = Workspace | aio.Workspace


def as_agent(workspace: AnyWorkspace) -> aio.Workspace:
    """The workspace as an agent, since a model must never have the person's rights."""
    if isinstance(workspace, aio.Workspace):
        workspace = workspace.sync
    if not isinstance(workspace, Workspace):
        raise TypeError(f"an adapter takes an okami.Workspace, not {type(workspace).__name__}")
    return aio.Workspace(workspace.agent("agent") if workspace.actor == "human" else workspace)
