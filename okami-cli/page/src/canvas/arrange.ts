// Finding room for a node that has no place yet.

import type { Kind, Placement } from "../server/results";

export const SMALLEST = {
  terminal: { width: 320, height: 180 },
  other: { width: 160, height: 72 },
};

/** Who acts is on the left, the terminals in the middle, and what they are given on the right. */
const COLUMNS: Record<Kind, Omit<Placement, "y">> = {
  spec: { x: 0, width: 190, height: 76 },
  agent: { x: 0, width: 190, height: 76 },
  terminal: { x: 300, width: 660, height: 380 },
  file: { x: 1070, width: 210, height: 76 },
  schedule: { x: 1070, width: 210, height: 100 },
};
const GAP = 48;
/** Past this depth the columns begin again, further right. */
const DEPTH = 1600;
const BREADTH = 1400;

export function findRoom(kind: Kind, taken: Placement[]): Placement {
  const room = { ...COLUMNS[kind], y: 0 };
  const isInTheWay = (other: Placement) =>
    other.x < room.x + room.width + GAP &&
    room.x < other.x + other.width + GAP &&
    other.y < room.y + room.height + GAP &&
    room.y < other.y + other.height + GAP;
  for (let other = taken.find(isInTheWay); other; other = taken.find(isInTheWay)) {
    room.y = other.y + other.height + GAP;
    if (room.y > DEPTH) Object.assign(room, { x: room.x + BREADTH, y: 0 });
  }
  return room;
}
