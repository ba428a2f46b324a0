// The graph, as nodes to move, size and connect.

import {
  Background,
  ConnectionMode,
  Controls,
  type OnConnectEnd,
  type OnNodesChange,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
} from "@xyflow/react";
import { type KeyboardEvent, useMemo, useRef } from "react";
import { confirmRemoval } from "../dialogs/removal";
import type { Graph } from "../server/results";
import { useStore } from "../store";
import { enterScreen } from "../terminal/Screen";
import { theme } from "../theme";
import { question, selected, sought, tab } from "../view";
import { NOUNS, visible } from "../words";
import { useWorkspace } from "../workspace";
import { SMALLEST } from "./arrange";
import { Card, type CardNode, LARGEST } from "./Card";
import { FIT, idOf, LEGIBLE, nameOf, useFraming } from "./useFraming";
import { usePlaces } from "./usePlaces";
import { Welcome } from "./Welcome";
import { edit, promptsOf, Wire, type WireEdge } from "./Wire";

const NODE_TYPES = { card: Card };
const EDGE_TYPES = { wire: Wire };
const STEP = 20;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-STEP, 0],
  ArrowRight: [STEP, 0],
  ArrowUp: [0, -STEP],
  ArrowDown: [0, STEP],
};
const KEYS = "Enter selects it. Arrows move it, and with Shift size it. Delete removes it.";
const LABELS = {
  "node.a11yDescription.default": KEYS,
  "node.a11yDescription.keyboardDisabled": KEYS,
};

export function Canvas() {
  const { graph } = useWorkspace();
  return (
    <section className="canvas" aria-label="Canvas">
      {graph?.nodes.length === 0 && <Welcome />}
      {graph?.nodes.length ? (
        <ReactFlowProvider>
          <Flow graph={graph} />
        </ReactFlowProvider>
      ) : null}
    </section>
  );
}

function nameAt(element: Element | null): string | undefined {
  const id = element?.closest<HTMLElement>(".react-flow__node")?.dataset.id;
  return id && nameOf(id);
}

/** A line can be dropped anywhere on a node. */
const onConnectEnd: OnConnectEnd = (event, { fromNode, toNode }) => {
  const point = "changedTouches" in event ? event.changedTouches[0] : event;
  const under = point && nameAt(document.elementFromPoint(point.clientX, point.clientY));
  const [a, b] = [fromNode && nameOf(fromNode.id), toNode ? nameOf(toNode.id) : under];
  if (a && b && a !== b) question.set({ ask: "connect", a, b });
};

function Flow({ graph }: { graph: Graph }) {
  const box = useRef<HTMLDivElement>(null);
  const { places, move } = usePlaces(graph.nodes);
  const chosen = useStore(selected);
  const { permissions, schedules } = useWorkspace();
  const reached = permissions?.nodes;
  const { getZoom } = useReactFlow();
  useFraming(box, places);

  const nodes = useMemo(
    () =>
      graph.nodes.flatMap((node): CardNode[] => {
        const place = places.get(node.name);
        if (!place) return [];
        const { x, y, ...size } = place;
        const card = {
          ...size,
          id: idOf(node.name),
          type: "card",
          data: { node },
          position: { x, y },
          measured: size,
          selected: node.name === chosen,
          className: reached && (reached.includes(node.name) ? "reached" : "unreached"),
          ariaLabel: `${NOUNS[node.kind]} ${visible(node.name)}`,
        };
        return [card];
      }),
    [graph, places, chosen, reached],
  );
  const edges = useMemo(
    () =>
      [...graph.connections, ...promptsOf(schedules)].flatMap((connection): WireEdge[] => {
        const [source, target] = [idOf(connection.a), idOf(connection.b)];
        const [from, to] = [places.get(connection.a), places.get(connection.b)];
        if (!from || !to) return [];
        const wire: WireEdge = {
          id: `${source}/${target}`,
          type: "wire",
          source,
          target,
          sourceHandle: "right",
          targetHandle: "left",
          data: { connection, ends: [from, to] },
          className: reached && (reached.includes(connection.a) ? "reached" : "unreached"),
          ariaLabel: visible(`Connection of ${connection.a} and ${connection.b}`),
        };
        return [wire];
      }),
    [graph, schedules, places, reached],
  );

  const kindOf = (name: string) => graph.nodes.find((node) => node.name === name)?.kind;
  function select(name: string) {
    selected.set(name);
    if (getZoom() < LEGIBLE) sought.set(name);
    // A click in a terminal is to type there.
    if (kindOf(name) !== "terminal") tab.set("details");
  }

  const onNodesChange: OnNodesChange<CardNode> = (changes) => {
    for (const change of changes) {
      if (change.type === "position" && change.position) {
        move(nameOf(change.id), change.position);
      } else if (change.type === "dimensions" && change.resizing && change.dimensions) {
        move(nameOf(change.id), change.dimensions);
      }
    }
  };

  function onKeyDownCapture(event: KeyboardEvent) {
    const node = event.target as Element;
    const name = node.matches(".react-flow__node") ? nameAt(node) : undefined;
    const place = name && places.get(name);
    if (!place || event.ctrlKey || event.altKey || event.metaKey) return;
    const [x, y] = ARROWS[event.key] ?? [0, 0];
    if ((x || y) && event.shiftKey) {
      const least = SMALLEST[kindOf(name) === "terminal" ? "terminal" : "other"];
      const side = (key: "width" | "height", by: number) =>
        Math.min(Math.max(place[key] + by, least[key]), LARGEST);
      move(name, { width: side("width", x), height: side("height", y) });
    } else if (x || y) {
      move(name, { x: place.x + x, y: place.y + y });
    } else if (event.key === "Enter" || event.key === " ") {
      select(name);
      enterScreen(node);
    } else if (event.key === "Escape") {
      selected.set(null);
    } else if (event.key === "Delete") {
      confirmRemoval(name, graph);
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <ReactFlow
      ref={box}
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onNodesChange={onNodesChange}
      onNodeClick={(_, { id }) => select(nameOf(id))}
      onPaneClick={() => selected.set(null)}
      onEdgeClick={(_, { data }) => data && edit(data.connection)}
      onConnectEnd={onConnectEnd}
      onKeyDownCapture={onKeyDownCapture}
      connectionMode={ConnectionMode.Loose}
      connectOnClick={false}
      selectNodesOnDrag={false}
      edgesFocusable={false}
      elevateEdgesOnSelect={false}
      // These would take keys from the terminals.
      deleteKeyCode={null}
      selectionKeyCode={null}
      multiSelectionKeyCode={null}
      panActivationKeyCode={null}
      zoomActivationKeyCode={null}
      panOnScroll
      minZoom={0.15}
      maxZoom={2}
      fitView
      fitViewOptions={FIT}
      forceColorMode={useStore(theme)}
      ariaLabelConfig={LABELS}
    >
      <Background gap={STEP} size={1.2} />
      <Controls showInteractive={false} fitViewOptions={FIT} orientation="horizontal" />
    </ReactFlow>
  );
}
