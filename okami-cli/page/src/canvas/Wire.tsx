// A connection, drawn between the sides of two nodes that face each other.

import {
  BaseEdge,
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  getBezierPath,
  Position,
} from "@xyflow/react";
import type { Connection, Placement, Schedule } from "../server/results";
import { question, showDetails } from "../view";
import { visible } from "../words";

/** A schedule that prompts an agent has no connection in the graph, and is drawn with one. */
type Drawn = Connection & { prompts?: boolean };

export type WireEdge = Edge<{ connection: Drawn; ends: [Placement, Placement] }>;

export function promptsOf(schedules: Schedule[]): Drawn[] {
  return schedules.flatMap(({ name, agent }) =>
    agent ? [{ a: name, b: agent, env: null, guardrail: null, prompts: true }] : [],
  );
}

export function edit({ a, b, prompts }: Drawn) {
  if (prompts) showDetails(a);
  else question.set({ ask: "connect", a, b });
}

const INSET = 24;

/** The point at which a wire leaves `own` for `other`, as near to that one's middle as it can. */
function anchor(own: Placement, other: Placement) {
  const gap = (start: "x" | "y", size: "width" | "height") =>
    Math.max(other[start] - own[start] - own[size], own[start] - other[start] - other[size]);
  const along = (start: "x" | "y", size: "width" | "height") => {
    const middle = (of: Placement) => of[start] + of[size] / 2;
    if (own[size] <= other[size]) return middle(own);
    return Math.min(Math.max(middle(other), own[start] + INSET), own[start] + own[size] - INSET);
  };
  if (gap("x", "width") > Math.min(gap("y", "height"), INSET)) {
    const y = along("y", "height");
    if (other.x < own.x) return { x: own.x, y, side: Position.Left };
    return { x: own.x + own.width, y, side: Position.Right };
  }
  const x = along("x", "width");
  if (other.y < own.y) return { x, y: own.y, side: Position.Top };
  return { x, y: own.y + own.height, side: Position.Bottom };
}

export function Wire({ data }: EdgeProps<WireEdge>) {
  if (!data) return null;
  const { env, guardrail, prompts } = data.connection;
  const [from, to] = [anchor(...data.ends), anchor(data.ends[1], data.ends[0])];
  const [path, x, y] = getBezierPath({
    sourceX: from.x,
    sourceY: from.y,
    sourcePosition: from.side,
    targetX: to.x,
    targetY: to.y,
    targetPosition: to.side,
  });
  const label = prompts ? "prompts" : guardrail ? "read-only" : env && `$${visible(env)}`;
  return (
    <>
      <BaseEdge path={path} className={guardrail ? "guarded" : undefined} />
      {label && (
        <EdgeLabelRenderer>
          <button
            type="button"
            className={`wire-label nopan ${guardrail ? "guarded" : ""}`}
            style={{ transform: `translate(-50%, -50%) translate(${x}px, ${y}px)` }}
            tabIndex={-1}
            onClick={() => edit(data.connection)}
          >
            {label}
          </button>
        </EdgeLabelRenderer>
      )}
    </>
  );
}
