// A state in a word or two, with its colour.

import type { ReactNode } from "react";
import type { Process } from "../server/results";

export type Tone = "plain" | "good" | "busy" | "warn" | "bad" | "needs";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function StateBadge({ process }: { process: Process }) {
  const { state, exit_code, signal, survivors } = process;
  if (process.needs_person) return <Badge tone="needs">needs you</Badge>;
  if (state === "running") {
    return <Badge tone="busy">{process.waiting_for_input ? "waits for input" : state}</Badge>;
  }
  if (state !== "exited") return <Badge tone="warn">{state}</Badge>;
  return (
    <Badge tone={exit_code === 0 ? "good" : "bad"}>
      exited {exit_code}
      {signal && ` (${signal})`}
      {survivors > 0 && `, ${survivors} left`}
    </Badge>
  );
}

const OUTCOMES: Record<string, Tone> = {
  completed: "good",
  approved: "good",
  running: "busy",
  pending: "warn",
  interrupted: "warn",
  missed: "warn",
  failed: "bad",
  blocked: "bad",
  denied: "bad",
};

export function OutcomeBadge({ of }: { of: { outcome: string; exit_code: number | null } }) {
  return (
    <Badge tone={OUTCOMES[of.outcome]}>
      {of.outcome}
      {of.outcome === "failed" && of.exit_code !== null && ` ${of.exit_code}`}
    </Badge>
  );
}
