// Asking before a node is removed.

import { call } from "../server/calls";
import type { Graph } from "../server/results";
import { question } from "../view";
import { visible } from "../words";

export function confirmRemoval(name: string, { nodes }: Graph) {
  const kind = nodes.find((node) => node.name === name)?.kind;
  const isLastAgent = kind === "agent" && nodes.filter((node) => node.kind === kind).length === 1;
  const text = isLastAgent
    ? "It is the last agent in the graph. With none, every agent reaches every terminal."
    : kind === "schedule"
      ? "Its history goes with it."
      : "Its connections go with it. No file is deleted.";
  question.set({
    ask: "confirm",
    title: `Remove ${visible(name)}?`,
    text,
    verb: "Remove",
    act: () => call(kind === "schedule" ? "remove_schedule" : "remove_node", { name }),
  });
}
