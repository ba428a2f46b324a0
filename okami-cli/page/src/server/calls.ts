// Calling and watching operations, over one socket that reconnects by itself.

import { createStore } from "../store";
import type { Results } from "./results";
import { backoff, enter, openSocket } from "./session";

export type Target = { process: string } | { terminal: string };

export interface Call {
  operation: string;
  arguments?: object;
  on?: Target;
}

export interface Answer<T> {
  result?: T;
  error?: { code: string; message: string };
}

export type Link = { state: "connecting" | "open" | "lost" } | { state: "refused"; cause: string };

export const link = createStore<Link>({ state: "connecting" });

interface Waiting {
  /** Set for a watch, which is sent again over each new socket. */
  watch?: Call;
  take(answer: Answer<unknown>): void;
}

const waiting = new Map<number, Waiting>();
let lastId = 0;
let socket: WebSocket | undefined;

function send(request: object): boolean {
  const isOpen = socket?.readyState === WebSocket.OPEN;
  if (isOpen) socket?.send(JSON.stringify(request));
  return isOpen;
}

function lost(outcome: string): Answer<never> {
  return { error: { code: "io", message: `the server does not answer, so ${outcome}` } };
}

/** Settles once the socket has closed, to whether it had opened. */
function serve(): Promise<boolean> {
  const opened = openSocket("/calls");
  socket = opened;
  opened.onopen = () => {
    link.set({ state: "open" });
    for (const [id, { watch }] of waiting) send({ watch: [id, watch] });
  };
  opened.onmessage = ({ data }) => {
    const { id, ...answer } = JSON.parse(data);
    waiting.get(id)?.take(answer);
  };
  return new Promise((settle) => {
    opened.onclose = () => {
      for (const one of waiting.values()) {
        if (!one.watch) one.take(lost("this may or may not have been done"));
      }
      settle(link.get().state === "open");
    };
  });
}

/** A page with no session goes on trying too, since another tab may get one. */
export async function stayConnected(): Promise<never> {
  for (let failures = 0; ; failures++) {
    try {
      const cause = await enter();
      if (!cause && (await serve())) failures = 0;
      link.set(cause ? { state: "refused", cause } : { state: "lost" });
    } catch {
      link.set({ state: "lost" });
    }
    await new Promise((wake) => setTimeout(wake, backoff(failures)));
  }
}

export function call<Name extends string>(
  operation: Name,
  args?: object,
  on?: Target,
): Promise<Name extends keyof Results ? Results[Name] : unknown> {
  const id = ++lastId;
  return new Promise((resolve, reject) => {
    const take = ({ result, error }: Answer<unknown>) => {
      waiting.delete(id);
      if (error) reject(new Error(error.message));
      else resolve(result as never);
    };
    waiting.set(id, { take });
    if (!send({ call: [id, { operation, arguments: args, on }] })) take(lost("nothing was done"));
  });
}

/** Gives `take` the result, and each change to it, until the returned function is called. */
export function watch(asked: Call, take: (answer: Answer<unknown>) => void): () => void {
  const id = ++lastId;
  waiting.set(id, { watch: asked, take });
  send({ watch: [id, asked] });
  return () => {
    waiting.delete(id);
    send({ cancel: id });
  };
}
