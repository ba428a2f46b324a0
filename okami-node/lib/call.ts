// Calling an operation on the object that a class's instance stands for.

import { decode } from "./decode.js";
import { encode } from "./encode.js";
import { invalid } from "./error.js";
import { submit } from "./loop.js";
import { type Call, type Handle, native } from "./native.js";
import type { CallOptions, Operation } from "./operation.js";

const handles = new WeakMap<object, Handle>();

/** What the operations that need no object are called on. */
export const library = adopt({}, native.library());

/** Has `instance` stand for a handle. */
export function adopt<T extends object>(instance: T, handle: Handle): T {
  handles.set(instance, handle);
  return instance;
}

/** Makes an instance for a handle, with no call of its constructor. */
export function wrap<T extends object>(kind: { prototype: T }, handle: Handle): T {
  return adopt(Object.create(kind.prototype), handle);
}

export function prepare(on: object, operation: Operation, positional = {}, options?: object): Call {
  const handle = handles.get(on);
  if (!handle) throw invalid("this method was called without its object; bind it first");
  return [handle, operation.name, ...encode(operation, positional, options)];
}

/** Runs an operation that never waits. */
export function compute<T>(on: object, operation: Operation, positional = {}, options?: object): T {
  return decode(native.compute(...prepare(on, operation, positional, options)), operation.shape);
}

/** Runs an operation off the event loop. */
export async function call<T>(
  on: object,
  operation: Operation,
  positional = {},
  options?: CallOptions,
): Promise<T> {
  const outcome = await submit(prepare(on, operation, positional, options), [options?.signal]);
  return decode(outcome, operation.shape);
}
