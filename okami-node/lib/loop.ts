// The calls that are under way on this thread's event loop.

import { MessageChannel } from "node:worker_threads";
import { type Call, type Calls, native, type Outcome } from "./native.js";

const waiting = new Map<number, (outcome: Outcome) => void>();
/** It carries nothing. Node stays alive while it is referenced, which is while a call waits. */
const { port1: keepAlive } = new MessageChannel();
/** Made at the first call, so that loading the package starts no thread. */
let calls: Calls | undefined;

function onFinish(id: number, outcome: Outcome): void {
  const resolve = waiting.get(id);
  if (resolve) resolve(outcome);
  // It was aborted as it finished, and the command of a stream must not run on unread.
  else if (outcome.handle) native.release(outcome.handle);
}

/** Runs a call on the library's threads. Any of `signals` cancels it. */
export function submit(call: Call, signals: (AbortSignal | undefined)[]): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    for (const signal of signals) signal?.throwIfAborted();
    calls ??= native.newCalls(onFinish);
    const [own, id] = [calls, native.submit(...call, calls)];
    const forget = () => {
      for (const signal of signals) signal?.removeEventListener("abort", abort);
      waiting.delete(id);
      if (waiting.size === 0) keepAlive.unref();
    };
    const abort = () => {
      forget();
      native.cancel(id, own);
      reject(signals.find((signal) => signal?.aborted)?.reason);
    };
    for (const signal of signals) signal?.addEventListener("abort", abort);
    waiting.set(id, (outcome) => {
      forget();
      resolve(outcome);
    });
    keepAlive.ref();
  });
}
