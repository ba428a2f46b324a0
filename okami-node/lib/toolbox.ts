// A toolbox's call, which loses no output to an abort.

import { randomUUID } from "node:crypto";
import { call } from "./call.js";
import { OPERATIONS } from "./generated/tables.js";
import type { CallOptions, Operation } from "./operation.js";

/** As `call`. What an aborted one would have shown comes in a later one. */
export async function callTool<T>(
  toolbox: object,
  operation: Operation,
  positional: object,
  options?: CallOptions & { callId?: string | null },
): Promise<T> {
  const callId = options?.callId ?? randomUUID();
  try {
    return await call(toolbox, operation, { ...positional, callId }, options);
  } catch (error) {
    // It may have finished just as it was aborted. If this fails too, the abort is still the news.
    if (options?.signal?.aborted) {
      await call(toolbox, OPERATIONS.toolbox.retract, { callId }).catch(() => {});
    }
    throw error;
  }
}
