// Adding a schedule.

import { useState } from "react";
import { call } from "../server/calls";
import { showNode } from "../view";
import { NOUNS, visible } from "../words";
import { useWorkspace } from "../workspace";
import { Dialog } from "./Dialog";

const UNITS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86400 };

/** The seconds in text such as "90s" or "1h 30m". */
function seconds(text: string): number | undefined {
  if (!/^(\s*\d+\s*[smhd])+\s*$/.test(text)) return undefined;
  const parts = [...text.matchAll(/(\d+)\s*(\w)/g)];
  return parts.reduce(
    (sum, [, amount, unit]) => sum + Number(amount) * (UNITS[unit ?? ""] ?? 0),
    0,
  );
}

export function AddSchedule() {
  const nodes = useWorkspace().graph?.nodes ?? [];
  const targets = ["terminal", "agent"].flatMap((kind) => nodes.filter((it) => it.kind === kind));
  const [chosen, setChosen] = useState<string>();
  const target = targets.find(({ name }) => name === chosen) ?? targets[0];
  const prompts = target?.kind === "agent";

  async function add(field: (name: string) => string) {
    const [name, every, timeout] = [field("name").trim(), seconds(field("when")), field("timeout")];
    if (timeout && seconds(timeout) === undefined) {
      throw new Error("the timeout is no duration; write it as 90s, 10m or 2h");
    }
    const [to, cmd] = [target?.name, field("cmd")];
    const common = { name, ...(every === undefined ? { cron: field("when") } : { every }) };
    if (prompts) await call("add_prompt", { ...common, agent: to, text: cmd });
    else await call("add_schedule", { ...common, terminal: to, cmd, timeout: seconds(timeout) });
    showNode(name);
  }

  return (
    <Dialog title="New schedule" verb="Add" act={add} disabled={!target}>
      {!target && <p className="callout warn">Add a terminal or an agent first.</p>}
      <label>
        Name
        <input name="name" required />
      </label>
      <label>
        Deliver to
        <select value={target?.name} onChange={(event) => setChosen(event.target.value)}>
          {targets.map(({ name, kind }) => (
            <option key={name} value={name}>
              {NOUNS[kind]} {visible(name)}
            </option>
          ))}
        </select>
      </label>
      <label>
        {prompts ? "Prompt" : "Command"}
        <input name="cmd" required />
      </label>
      <label>
        When
        <input name="when" required placeholder="An interval such as 10m, or a cron expression" />
      </label>
      {!prompts && (
        <label>
          Timeout
          <input name="timeout" placeholder="None, or such as 5m" />
        </label>
      )}
      <p>It is paused until you resume it.</p>
    </Dialog>
  );
}
