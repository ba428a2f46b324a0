// The `model` that the examples in the docs take as given.

import type { LanguageModel } from "ai";
import { scripted } from "./model.js";

declare global {
  var model: LanguageModel;
}

globalThis.model = scripted(["run_shell", { cmd: "echo 2 passed" }]);
