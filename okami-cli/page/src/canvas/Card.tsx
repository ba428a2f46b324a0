// One node on the canvas.

import { Handle, type Node, type NodeProps, NodeResizer, Position } from "@xyflow/react";
import { type GraphNode, hasEnded } from "../server/results";
import { Badge, OutcomeBadge } from "../ui/Badge";
import { Icon, IconButton } from "../ui/Icon";
import { question, showDetails, showJob } from "../view";
import { shortPath, timing, visible } from "../words";
import { useWorkspace } from "../workspace";
import { SMALLEST } from "./arrange";
import { TerminalBadge, TerminalBody } from "./TerminalBody";

export type CardNode = Node<{ node: GraphNode }>;

/** At this size, a terminal is still within what a screen can have. */
export const LARGEST = 4000;

export function Card({ data: { node } }: NodeProps<CardNode>) {
  const { name, kind } = node;
  const { width, height } = SMALLEST[kind === "terminal" ? kind : "other"];
  const label = visible(name);
  const { terminals } = useWorkspace();
  const shell = kind === "terminal" ? terminals.get(name) : undefined;
  return (
    <>
      <article className={`card kind-${kind}`}>
        <header>
          <Icon name={kind} />
          <h2 title={label}>{label}</h2>
          {kind === "terminal" && <TerminalBadge name={name} />}
          <span className="tools">
            {shell && !hasEnded(shell) && (
              <IconButton
                icon="panel"
                label={`Show ${label} in the panel`}
                onClick={() => showJob(shell.id, true)}
              />
            )}
            <IconButton
              icon="connect"
              label={`Connect ${label}`}
              onClick={() => question.set({ ask: "connect", a: name })}
            />
            <IconButton
              icon="details"
              label={`Details of ${label}`}
              onClick={() => showDetails(name)}
            />
          </span>
        </header>
        {kind === "terminal" ? <TerminalBody name={name} /> : <Summary node={node} />}
      </article>
      <NodeResizer minWidth={width} minHeight={height} maxWidth={LARGEST} maxHeight={LARGEST} />
      <Handle id="left" type="source" position={Position.Left} />
      <Handle id="right" type="source" position={Position.Right} />
    </>
  );
}

function Summary({ node }: { node: GraphNode }) {
  const { root, schedules, approvals, terminals } = useWorkspace();
  const schedule = schedules.find(({ name }) => name === node.name);
  if (schedule) {
    return (
      <div className="summary">
        <code>{visible(schedule.cmd)}</code>
        <p>
          <span>{schedule.paused ? "paused" : timing(schedule)}</span>
          {schedule.last_run && <OutcomeBadge of={schedule.last_run} />}
        </p>
      </div>
    );
  }
  if (node.kind !== "agent") {
    return (
      <div className="summary">
        <p>
          <code>{shortPath(node.path ?? "", root)}</code>
          {node.missing && <Badge tone="bad">missing</Badge>}
        </p>
      </div>
    );
  }
  const all = [...terminals.values()];
  const runsIn = all.find(({ running }) => running?.owner === node.name)?.name;
  const waitsFor = all.find(({ queued }) => queued?.includes(node.name))?.name;
  const doing = runsIn ? `runs in ${runsIn}` : waitsFor ? `waits for ${waitsFor}` : "agent";
  return (
    <div className="summary">
      <p>
        {approvals.some(({ agent }) => agent === node.name) ? (
          <Badge tone="needs">needs you</Badge>
        ) : (
          <span>{visible(doing)}</span>
        )}
      </p>
    </div>
  );
}
