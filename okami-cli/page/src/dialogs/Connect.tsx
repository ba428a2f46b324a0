// Making, changing or removing a connection, with what that gives agents in sight beforehand.

import { useState } from "react";
import { call } from "../server/calls";
import type { Connection, Kind } from "../server/results";
import { useWatch } from "../server/useWatch";
import { Action } from "../ui/Action";
import { notice } from "../ui/Notices";
import { question } from "../view";
import { gains, NOUNS, sentence, visible } from "../words";
import { useWorkspace } from "../workspace";
import { Dialog } from "./Dialog";

const PARTNERS: Record<Kind, Kind[]> = {
  terminal: ["agent", "file", "spec", "schedule"],
  agent: ["terminal", "agent", "file", "spec"],
  file: ["terminal", "agent"],
  spec: ["terminal", "agent"],
  schedule: ["terminal"],
};

export function Connect({ a, given }: { a: string; given?: string }) {
  const { nodes = [], connections = [] } = useWorkspace().graph ?? {};
  const kindOf = (name?: string) => nodes.find((node) => node.name === name)?.kind;
  const partners = PARTNERS[kindOf(a) ?? "agent"].flatMap((kind) =>
    nodes.filter((node) => node.kind === kind && node.name !== a),
  );
  const [chosen, setChosen] = useState(given);
  const b = chosen ?? partners[0]?.name;
  const joins = (one: Connection) => (one.a === a && one.b === b) || (one.a === b && one.b === a);
  const old = connections.find(joins);
  const kinds = [kindOf(a), kindOf(b)];
  const takesGuardrail = kinds.includes("terminal") && kinds.includes("agent");
  const takesVariable =
    kinds.includes("terminal") && (kinds.includes("file") || kinds.includes("spec"));

  const checked = useWatch("check_connection", b ? { a, b } : null);
  const foreseen = checked.result && !checked.isStale ? gains(checked.result) : [];
  // With a variable of its own, a connection that is refused here can still be made.
  const refusal = checked.isStale ? undefined : checked.error?.message;

  async function connect(field: (name: string) => string) {
    const guardrail = field("guardrail") || undefined;
    // Only a disconnect lifts a guardrail.
    if (old?.guardrail && !guardrail) await call("disconnect", { a, b });
    const connected = await call("connect", { a, b, guardrail, env: field("env") || undefined });
    if (!old && connected.gains.length) notice(gains(connected).join(" "));
  }

  async function disconnect() {
    await call("disconnect", { a, b });
    question.set(null);
  }

  const ends = visible(given ? `${a} and ${given}` : a);
  return (
    <Dialog
      title={old && given ? `Connection of ${ends}` : `Connect ${ends}`}
      verb={old ? "Save" : "Connect"}
      act={connect}
      disabled={!b || checked.isStale || (refusal !== undefined && !takesVariable)}
      other={
        old && (
          <Action className="danger" act={disconnect}>
            Disconnect
          </Action>
        )
      }
    >
      {!b && <p className="callout warn">There is nothing yet that it can be connected to.</p>}
      {b && !given && (
        <label>
          To
          <select value={b} onChange={(event) => setChosen(event.target.value)}>
            {partners.map(({ name, kind }) => (
              <option key={name} value={name}>
                {NOUNS[kind]} {visible(name)}
              </option>
            ))}
          </select>
        </label>
      )}
      {takesGuardrail && (
        <label className="check" key={b}>
          <input
            type="checkbox"
            name="guardrail"
            value="terminal_read_only"
            defaultChecked={Boolean(old?.guardrail)}
          />
          Read-only: the agent sees this terminal, and can change nothing in it
        </label>
      )}
      {takesVariable && (
        <label key={b}>
          Variable for its path
          <input name="env" defaultValue={old?.env ?? ""} placeholder="Its name, in capitals" />
        </label>
      )}
      {kinds.includes("agent") && <p>An agent reaches everything that a path leads to.</p>}
      {old?.guardrail && (
        <p>Disconnecting lifts the guardrail, though another path may still lead there.</p>
      )}
      <div aria-live="polite" className="foreseen">
        {refusal && <p className="callout bad">{sentence(refusal)}</p>}
        {foreseen.map((gain) => (
          <p key={gain} className="callout warn">
            {gain}
          </p>
        ))}
      </div>
    </Dialog>
  );
}
