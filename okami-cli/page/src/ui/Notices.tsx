// Messages that stay in a corner until they are dismissed.

import { createStore, useStore } from "../store";
import { sentence } from "../words";
import { IconButton } from "./Icon";

const MOST = 3;

const notices = createStore<string[]>([]);

function without(text: string): string[] {
  return notices.get().filter((other) => other !== text);
}

export function notice(text: string) {
  notices.set([...without(text), text].slice(-MOST));
}

/** Tells the person if `work` fails. */
export function attempt(work: Promise<unknown>): Promise<unknown> {
  return work.catch((error: Error) => notice(sentence(error.message)));
}

export function Notices() {
  return (
    <div className="notices">
      {useStore(notices).map((text) => (
        <div key={text} role="alert">
          <p>{text}</p>
          <IconButton icon="close" label="Dismiss" onClick={() => notices.set(without(text))} />
        </div>
      ))}
    </div>
  );
}
