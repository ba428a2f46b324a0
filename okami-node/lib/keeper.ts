// The `okami` program that comes with this package.

import { join } from "node:path";

/** Its path. It keeps the jobs, unless the option `keeper` or `OKAMI_KEEPER` names another. */
export const program = join(__dirname, "..", "bin", "okami");

export function defaultKeeper(): string {
  return process.env.OKAMI_KEEPER || program;
}
