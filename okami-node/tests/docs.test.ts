// The examples of the package's README, which scripts/test-node has compiled beside these tests.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { PROJECT, run, test } from "./support.js";

const examples = readdirSync(PROJECT).filter((name) => /^example-\d+\.js$/.test(name));
assert.ok(examples.length > 0);

for (const name of examples) {
  test(`${name} runs`, async () => {
    assert.equal(await run(join(PROJECT, name)), "");
  });
}
