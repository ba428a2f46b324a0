// Terminal and process supervision that an agent framework can embed. Start at `Workspace.open`.

export type { Cell, Color } from "./cell.js";
export { type ErrorFields, OkamiError } from "./error.js";
export * from "./generated/handles.js";
export type * from "./generated/options.js";
export type * from "./generated/types.js";
export { program } from "./keeper.js";
export type { CallOptions } from "./operation.js";
export { Stream } from "./stream.js";
