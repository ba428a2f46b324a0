// Which part of the canvas shows: all of it until the person takes over, and a node that is sought.

import { useReactFlow } from "@xyflow/react";
import { type RefObject, useEffect, useRef } from "react";
import type { Placement } from "../server/results";
import { useStore } from "../store";
import { enterScreen } from "../terminal/Screen";
import { sought } from "../view";
import { useWorkspace } from "../workspace";

export const FIT = { maxZoom: 1, padding: "28px" } as const;

/** Below this zoom, a click on a node brings it closer. */
export const LEGIBLE = 0.4;

/** Names can hold anything, and React Flow puts ids in selectors. */
export const idOf = encodeURIComponent;
export const nameOf = decodeURIComponent;

export function useFraming(box: RefObject<HTMLElement | null>, places: Map<string, Placement>) {
  const { fitView, getZoom } = useReactFlow();
  const isTakenOver = useRef(false);
  const amount = places.size;
  useEffect(() => {
    const canvas = box.current;
    if (!canvas || amount === 0) return;
    const stop = new AbortController();
    const takeOver = () => {
      isTakenOver.current = true;
    };
    for (const name of ["pointerdown", "keydown", "wheel"]) {
      canvas.addEventListener(name, takeOver, {
        capture: true,
        passive: true,
        signal: stop.signal,
      });
    }
    const sizes = new ResizeObserver(() => isTakenOver.current || fitView(FIT));
    sizes.observe(canvas);
    return () => {
      stop.abort();
      sizes.disconnect();
    };
  }, [box, amount, fitView]);

  const name = useStore(sought);
  const { graph, terminals } = useWorkspace();
  // The graph can tell of a new shell before the list of terminals does.
  const lacksScreen = graph?.nodes.some(
    (node) => node.name === name && node.open && terminals.get(node.name)?.ended_at !== null,
  );
  const isThere = name !== null && places.has(name) && !lacksScreen;
  useEffect(() => {
    if (!isThere) return;
    // By then it has been drawn, and a dialog has given back the focus.
    const pause = setTimeout(() => {
      const node = box.current?.querySelector<HTMLElement>(`[data-id="${idOf(name)}"]`);
      if (node && box.current) {
        if (!holds(box.current, node) || getZoom() < LEGIBLE)
          void fitView({ ...FIT, nodes: [{ id: idOf(name) }] });
        node.focus({ preventScroll: true });
        enterScreen(node);
      }
      sought.set(null);
    }, 100);
    return () => clearTimeout(pause);
  }, [box, name, isThere, fitView, getZoom]);
}

function holds(outer: Element, inner: Element): boolean {
  const [a, b] = [outer.getBoundingClientRect(), inner.getBoundingClientRect()];
  return a.left <= b.left && a.top <= b.top && b.right <= a.right && b.bottom <= a.bottom;
}
