// Joining an xterm.js terminal to a process, over a socket that reconnects by itself.

import type { Terminal } from "@xterm/xterm";
import { backoff, openSocket } from "../server/session";
import { sentence } from "../words";
import { onPersonsInput } from "./answers";

/** Well under the server's limit on a message. */
const KEY_BYTES = 64 << 10;

/** `report` gets why keys go nowhere, or "" once they arrive. */
export function attach(
  terminal: Terminal,
  process: string,
  report: (trouble: string) => void,
  signal: AbortSignal,
) {
  let socket: WebSocket;
  let failures = 0;
  let retry: ReturnType<typeof setTimeout>;
  // Keys wait for the first socket alone. Later, they would arrive at a screen that has changed.
  let early: Uint8Array<ArrayBuffer>[] | undefined = [];

  function send(message: object, over = socket) {
    if (over.readyState !== WebSocket.OPEN) return;
    over.send(
      message instanceof Uint8Array
        ? (message as Uint8Array<ArrayBuffer>)
        : JSON.stringify(message),
    );
  }

  function connect() {
    const own = openSocket("/viewer");
    let trouble = "Reconnecting. Keys go nowhere meanwhile.";
    socket = own;
    own.onopen = () => {
      send({ attach: [process, terminal.cols, terminal.rows] });
      for (const keys of early ?? []) send(keys);
      early = undefined;
    };
    own.onmessage = ({ data }) => {
      if (typeof data === "string") {
        trouble = sentence(JSON.parse(data).error.message);
      } else if (!signal.aborted) {
        failures = 0;
        report("");
        terminal.write(new Uint8Array(data), () => send({ drawn: null }, own));
      }
    };
    own.onclose = () => {
      early = undefined;
      if (signal.aborted) return;
      report(trouble);
      retry = setTimeout(connect, backoff(failures++));
    };
  }

  connect();
  terminal.onResize(({ cols, rows }) => send({ resize: [cols, rows] }));
  onPersonsInput(terminal, (keys) => {
    for (let at = 0; at < keys.length; at += KEY_BYTES) {
      const part = keys.subarray(at, at + KEY_BYTES);
      if (early) early.push(part);
      else send(part);
    }
  });
  signal.addEventListener("abort", () => {
    clearTimeout(retry);
    socket.close();
  });
}
