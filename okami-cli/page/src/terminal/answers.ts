// Telling xterm.js's own answers to queries from the person's keys, which come by the same event.
//
// Okami answers queries itself and keeps them from viewers, but xterm.js reads spellings that Okami
// does not, and reports the focus whenever a repaint turns such reports on.

import type { IFunctionIdentifier, Terminal } from "@xterm/xterm";

const CSI_QUERIES: IFunctionIdentifier[] = [
  { final: "c" },
  { prefix: ">", final: "c" },
  { final: "n" },
  { prefix: "?", final: "n" },
  { intermediates: "$", final: "p" },
  { prefix: "?", intermediates: "$", final: "p" },
  { prefix: ">", final: "q" },
  { prefix: "?", final: "h" },
  { final: "t" },
];
const OSC_COLOURS = [4, 10, 11, 12];

/** Gives `send` what the person does: keys, paste, the mouse, and changes of focus. */
export function onPersonsInput(terminal: Terminal, send: (bytes: Uint8Array<ArrayBuffer>) => void) {
  let isAnswering = false;
  // An answer comes in the same task as its query, and no key can come within a task.
  const beforeQuery = () => {
    isAnswering = true;
    queueMicrotask(() => {
      isAnswering = false;
    });
    return false;
  };
  for (const query of CSI_QUERIES) terminal.parser.registerCsiHandler(query, beforeQuery);
  for (const number of OSC_COLOURS) terminal.parser.registerOscHandler(number, beforeQuery);
  terminal.parser.registerDcsHandler({ intermediates: "$", final: "q" }, beforeQuery);

  const encoder = new TextEncoder();
  terminal.onData((text) => isAnswering || send(encoder.encode(text)));
  terminal.onBinary((bytes) => send(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))));
}
