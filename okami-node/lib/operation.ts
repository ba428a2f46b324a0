// What the generated table says of an operation.

/** How a result differs from its JSON. Where there is no shape, it does not. */
export type Shape =
  | "date"
  | "seconds"
  | { list: Shape }
  | { map: Shape }
  /** An object of any of these types. */
  | { object: readonly string[] };

export interface Operation {
  /** As the core spells it. */
  name: string;
  /** Its options, as Node spells them. */
  options?: readonly string[];
  /** The argument that goes as bytes. */
  bytes?: string;
  /** That of its result, or of each item of its stream. */
  shape?: Shape;
}

/** What every call that can wait takes. */
export interface CallOptions {
  /** Ends the waiting, and rejects with the signal's reason. */
  signal?: AbortSignal;
}
