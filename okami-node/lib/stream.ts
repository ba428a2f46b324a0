// Items as they come.

import { adopt, call, compute, prepare } from "./call.js";
import { decode } from "./decode.js";
import { OPERATIONS } from "./generated/tables.js";
import { submit } from "./loop.js";
import type { Handle } from "./native.js";
import type { CallOptions, Operation } from "./operation.js";

const { close, fill, hasEnded, take } = OPERATIONS.stream;

/** Items as they come. Leaving a `for await` closes it, as does the signal that it was made with. */
export class Stream<T> implements AsyncIterableIterator<T>, AsyncDisposable {
  readonly #take: Operation;
  readonly #signal: AbortSignal | undefined;
  readonly #closed = new AbortController();
  /** Nobody awaits this, and the reader gets the signal's reason whatever comes of it. */
  readonly #onAbort = () => void this.close().catch(() => {});

  /** Get one from a method such as `Workspace.events`. */
  constructor(handle: Handle, madeBy: Operation, signal?: AbortSignal) {
    adopt(this, handle);
    this.#take = { ...take, shape: madeBy.shape };
    this.#signal = signal;
    if (signal?.aborted) this.#onAbort();
    else signal?.addEventListener("abort", this.#onAbort);
  }

  /** Waits for the next item. A signal given here ends only this wait, and no item is lost. */
  async next(options?: CallOptions): Promise<IteratorResult<T, undefined>> {
    const closed = this.#closed.signal;
    for (;;) {
      this.#signal?.throwIfAborted();
      options?.signal?.throwIfAborted();
      const value = closed.aborted ? null : compute<T | null>(this, this.#take);
      if (value !== null) return { done: false, value };
      if (closed.aborted || compute(this, hasEnded)) break;
      try {
        // The wait takes nothing, since it may be aborted as it ends.
        decode(
          await submit(prepare(this, fill, {}, options), [options?.signal, closed]),
          undefined,
        );
      } catch (error) {
        if (!closed.aborted) throw error;
      }
    }
    this.#signal?.removeEventListener("abort", this.#onAbort);
    return { done: true, value: undefined };
  }

  /** Ends it, and any wait for it. That kills the command of `execStream`, if it still runs. */
  async close(): Promise<void> {
    if (this.#closed.signal.aborted) return;
    this.#signal?.removeEventListener("abort", this.#onAbort);
    this.#closed.abort();
    await call(this, close);
  }

  async return(): Promise<IteratorResult<T, undefined>> {
    await this.close();
    return { done: true, value: undefined };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
