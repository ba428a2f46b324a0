// What an empty workspace says.

import { call } from "../server/calls";
import { Action } from "../ui/Action";
import { showNode } from "../view";

async function openFirst() {
  await call("open_terminal", { name: "main" });
  showNode("main");
}

export function Welcome() {
  return (
    <div className="welcome">
      <h2>Start with a terminal</h2>
      <p>It is your own shell. Agents take turns in it, and you always come first.</p>
      <Action className="primary" act={openFirst}>
        Open a terminal
      </Action>
      <ol>
        <li>
          Give an agent the tools, by adding this to its MCP settings:
          <code>okami mcp --as builder</code>
        </li>
        <li>
          Or play the agent yourself, from another window:
          <code>okami terminal run main --as builder -- ls</code>
        </li>
        <li>Add agents and files, and draw who reaches what.</li>
      </ol>
    </div>
  );
}
