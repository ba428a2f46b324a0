// The one class of error.

import type { ErrorCode } from "./generated/types.js";

/** The `error` object of the JSON tools. */
export type ErrorFields = Pick<
  OkamiError,
  "code" | "message" | "rule" | "path" | "approval" | "errno" | "written"
>;

/** A refusal or a failure. Its message names the cause and the way out. */
export class OkamiError extends Error {
  /** The kind of error, such as `not_found`. */
  declare readonly code: ErrorCode;
  /** For `policy_denied`, the rule that refused, such as `env_file`. */
  declare readonly rule?: string;
  /** For `policy_denied`, the path that the rule is about, if there is one. */
  declare readonly path?: string;
  /** For `approval_required`, the id by which the person approves or denies the call. */
  declare readonly approval?: string;
  /** For a file or a `cwd` that the system has refused, its number for the cause. */
  declare readonly errno?: number;
  /** For a write that failed part of the way, the bytes that were delivered. */
  declare readonly written?: number;

  static {
    OkamiError.prototype.name = "OkamiError";
  }

  constructor({ message, ...details }: ErrorFields) {
    super(message);
    Object.assign(this, details);
  }

  /** Its fields and its message, to hand to a model. */
  toJSON(): ErrorFields {
    return { ...this, message: this.message };
  }
}

export function invalid(message: string): OkamiError {
  return new OkamiError({ code: "invalid_argument", message });
}
