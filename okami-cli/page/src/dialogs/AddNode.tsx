// Adding a terminal, an agent, a file or a specification.

import { call } from "../server/calls";
import type { Kind } from "../server/results";
import { showNode } from "../view";
import { NOUNS } from "../words";
import { useWorkspace } from "../workspace";
import { Dialog } from "./Dialog";

export function AddNode({ kind }: { kind: Kind }) {
  const hasAgent = useWorkspace().graph?.nodes.some((node) => node.kind === "agent");
  const hasPath = kind === "file" || kind === "spec";
  async function add(field: (name: string) => string) {
    const path = hasPath ? field("path") : undefined;
    const name = field("name").trim() || path?.split("/").findLast(Boolean) || "";
    await call(kind === "terminal" ? "open_terminal" : `add_${kind}`, { name, path });
    showNode(name);
  }
  return (
    <Dialog
      title={`New ${NOUNS[kind].toLowerCase()}`}
      verb={kind === "terminal" ? "Open" : "Add"}
      act={add}
    >
      {hasPath && (
        <label>
          Path
          <input name="path" required placeholder="From the workspace, or absolute" />
        </label>
      )}
      <label>
        Name
        <input name="name" required={!hasPath} placeholder={hasPath ? "That of the file" : ""} />
      </label>
      {kind === "terminal" && <p>It runs your own shell, and goes on when this page is closed.</p>}
      {hasPath && <p>A terminal that it is connected to gets its path in a variable.</p>}
      {kind === "agent" && (
        <p>
          Give the name that it acts under, as in <code>okami mcp --as NAME</code>.
        </p>
      )}
      {kind === "agent" && !hasAgent && (
        <p className="callout warn">
          From the first agent on, agents reach only the terminals that they are connected to, or
          opened.
        </p>
      )}
    </Dialog>
  );
}
