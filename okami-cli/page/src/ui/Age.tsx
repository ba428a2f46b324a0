// The time since or until a moment, kept current.

import { createStore, useStore } from "../store";
import { duration, moment } from "../words";

const now = createStore(Date.now());
setInterval(() => now.set(Date.now()), 1000);

export function Age({ of }: { of: string }) {
  const seconds = Math.round(Math.abs(useStore(now) - Date.parse(of)) / 1000);
  return (
    <time dateTime={of} onPointerEnter={(event) => (event.currentTarget.title = moment(of))}>
      {duration(seconds).split(" ")[0]}
    </time>
  );
}
