// Where each node is: as the store has it, or as the person has just put it.

import { useEffect, useMemo, useRef, useState } from "react";
import { call, link } from "../server/calls";
import type { GraphNode, Placement } from "../server/results";
import { useWatch } from "../server/useWatch";
import { useStore } from "../store";
import { attempt } from "../ui/Notices";
import { findRoom } from "./arrange";

/** A drag is saved once it has paused for this long. */
const SAVE_PAUSE = 200;

type Places = Map<string, Placement>;

function isSame(one: Placement, other?: Placement): boolean {
  return (["x", "y", "width", "height"] as const).every((key) => one[key] === other?.[key]);
}

/** It is empty until the layout has come. A node with no place gets one, which is then kept. */
export function usePlaces(nodes: GraphNode[]) {
  const layout = useWatch("layout").result;
  const stored: Places = useMemo(() => new Map(Object.entries(layout ?? {})), [layout]);
  const [moved, setMoved] = useState<Places>(new Map());
  const places = useMemo(() => {
    const all: Places = new Map();
    for (const { name } of nodes) {
      const known = moved.get(name) ?? stored.get(name);
      if (known) all.set(name, known);
    }
    for (const { name, kind } of nodes) {
      if (layout && !all.has(name)) all.set(name, findRoom(kind, [...all.values()]));
    }
    return all;
  }, [nodes, layout, stored, moved]);

  // Once the store has a move, a later one from another tab shows here too.
  useEffect(() => {
    setMoved((all) => new Map([...all].filter(([name, at]) => !isSame(at, stored.get(name)))));
  }, [stored]);

  const isOnline = useStore(link).state === "open";
  const saving = useRef<Promise<unknown>>(Promise.resolve());
  useEffect(() => {
    let isCurrent = isOnline;
    const save = async () => {
      for (const [name, place] of places) {
        if (!isCurrent || isSame(place, stored.get(name))) continue;
        const saved = call("place", { name, ...place });
        // A node that nobody has moved may just have been removed, and can be placed again.
        await (moved.has(name) ? attempt(saved) : saved.catch(() => {}));
      }
    };
    const pause = setTimeout(() => {
      saving.current = saving.current.then(save);
    }, SAVE_PAUSE);
    return () => {
      isCurrent = false;
      clearTimeout(pause);
    };
  }, [places, stored, moved, isOnline]);

  function move(name: string, change: Partial<Placement>) {
    setMoved((all) => {
      const before = all.get(name) ?? places.get(name);
      if (!before) return all;
      const { x, y, width, height } = { ...before, ...change };
      const { round } = Math;
      const after = { x: round(x), y: round(y), width: round(width), height: round(height) };
      return new Map(all).set(name, after);
    });
  }
  return { places, move };
}
